"""Working a `Viewer` that has no window."""

import sightcull as sc

SIZE = (200, 100)
LEFT, RIGHT, MIDDLE = 1, 2, 3
BOUNDS, OUTLINE = (255, 225, 77, 255), (255, 77, 225, 255)


def send(viewer, event_type, **fields):
    viewer.handle({"event_type": event_type, "x": 100, "y": 50, "buttons": (), **fields}, 1)


def drag(viewer, button, dx, dy, modifiers=()):
    for key in modifiers:
        send(viewer, "key_down", key=key)
    send(viewer, "pointer_down", x=50, y=50, buttons=(button,))
    send(viewer, "pointer_move", x=50 + dx, y=50 + dy, buttons=(button,))
    send(viewer, "pointer_up", x=50 + dx, y=50 + dy)
    for key in modifiers:
        send(viewer, "key_up", key=key)


def click(viewer, x, y):
    """What the viewer then tells of the object that is chosen."""
    send(viewer, "pointer_down", x=x, y=y, buttons=(LEFT,))
    send(viewer, "pointer_up", x=x, y=y)
    viewer.advance(0, SIZE)
    return viewer.clicked.line


def press(viewer, *keys, seconds=0.0):
    for key in keys:
        send(viewer, "key_down", key=key)
    picture = viewer.advance(seconds, SIZE)
    for key in keys:
        send(viewer, "key_up", key=key)
    return picture


def shows(picture, color):
    with sc.Renderer() as renderer:
        return (renderer.render(picture) == color).all(axis=2).any()
