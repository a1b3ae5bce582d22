"""Holding the frames of a mirrored scene against the oracle."""

import numpy as np
from scene.flat import oracle

import sightcull as sc

ITEM_MODE = sc.Culling(hierarchy=False)
SIZE = (161, 89)
# In pixels. Bounds are widened by what float32 corners can be off by.
EDGE = 0.01


def flat_list(frame):
    """What a frame draws in 2D. It is None for a 3D view with no overlay."""
    return getattr(frame._draw_list, "overlay", frame._draw_list)


def first_pieces(nodes):
    """Where each of these sprites and polygons starts in the pieces of them all."""
    return np.cumsum([0, *(len(node.triangles) if isinstance(node, sc.Polygon) else 1 for node in nodes)])[
        :-1
    ]


def same_picture(one, other):
    """Whether two lists draw the same pieces in the same clips. A clip that nothing uses may be missing."""

    def unfolded(draw_list):
        pieces, clips, chains = draw_list.pieces.copy(), draw_list.clips, {-1: b""}
        for number, clip in enumerate(clips):
            chains[number] = chains[clip["parent"]] + clip["corners"].tobytes()
        used, pieces["clip"] = [chains[number] for number in pieces["clip"].tolist()], 0
        return pieces.tobytes(), used, draw_list.paints

    return unfolded(one._draw_list) == unfolded(other._draw_list)


def cull_both_ways(scene, camera, size=SIZE, passive=False):
    """The default frame, which item mode must equal."""
    frame = scene.cull(camera, size=size, passive=passive)
    walked = scene.cull(camera, size=size, culling=ITEM_MODE, passive=True)
    assert frame.visible == walked.visible
    assert frame.stats.culled_frustum == walked.stats.culled_frustum
    assert same_picture(frame, walked)
    return frame


def check_flat_frame(root, options, passive=False):
    """Through a Camera2D with these keywords. Returns the frame."""
    camera = sc.Camera2D(**options)
    frame = cull_both_ways(root.scene, camera, passive=passive)
    space = oracle.camera_space(options["position"], options["zoom"], options["rotation"], SIZE)
    items = oracle.draw_order(root, space, SIZE)
    eligible = [item for item in items if oracle.get(item.twin, "layers") & options["layers"]]
    unculled = root.scene.cull(camera, size=SIZE, culling=sc.Culling.OFF, passive=True)
    assert unculled.visible == [item.twin.node for item in eligible]
    assert unculled.stats.culled_frustum == unculled.stats.tested == 0

    listed = _check_list(frame, frame.visible, eligible)
    _check_reasons(frame, root, options["layers"], eligible)
    stats = frame.stats
    assert (stats.nodes, stats.drawn) == (len(root.subtree()) - 1, len(listed))
    assert stats.culled_frustum == len(eligible) - len(listed)
    return frame


def check_solid_frame(root, layers):
    """Through a Camera3D that has every model in view."""
    frame = root.scene.cull(sc.Camera3D(position=(0, 0, 9), layers=layers), size=SIZE)
    models = [
        twin.node
        for twin in root.subtree()
        if twin.kind is sc.Model and _is_shown(twin) and twin.values.get("layers", 1) & layers
    ]
    assert set(frame.visible[: len(models)]) == set(models)
    items = oracle.draw_order(root, oracle.Space(), SIZE)
    eligible = [item for item in items if item.on_screen and oracle.get(item.twin, "layers") & layers]
    listed = _check_list(frame, frame.visible[len(models) :], eligible)
    _check_reasons(frame, root, layers, eligible)
    assert frame.stats.culled_frustum == len(eligible) - len(listed)


def _is_shown(twin):
    while twin.parent is not None and oracle.get(twin, "visible"):
        twin = twin.parent
    return twin.parent is None and twin.node is twin.scene.root


def _check_list(frame, visible, eligible):
    found, listed = set(visible), []
    for item in eligible:
        depth = oracle.depth_in_view(item, SIZE)
        if depth > EDGE or (depth >= -EDGE and item.twin.node in found):
            listed.append(item)
    assert visible == [item.twin.node for item in listed]
    if listed:
        _check_pieces(flat_list(frame).pieces[first_pieces(visible)], listed)
    return listed


def _check_pieces(pieces, items):
    colors = pieces["color"].copy().view(np.uint8).reshape(-1, 4)
    assert abs(colors - np.array([oracle.color_bytes(item) for item in items])).max() < 0.501
    for piece, item in zip(pieces, items, strict=True):
        if item.twin.kind is sc.Sprite and not oracle.get(item.twin, "repeat"):
            left, top, right, bottom = oracle.sprite_rect(item.twin)
            left, right = (right, left) if oracle.get(item.twin, "flip_x") else (left, right)
            top, bottom = (bottom, top) if oracle.get(item.twin, "flip_y") else (top, bottom)
            for (x, y), corner in zip(
                piece["corners"].tolist(), oracle.corners(left, top, right, bottom), strict=True
            ):
                assert abs(complex(x, y) - item.space.at(corner)) < EDGE


def _check_reasons(frame, root, layers, eligible):
    items, visible = {item.twin: item for item in eligible}, set(frame.visible)
    drawables = [twin for twin in root.subtree() if twin.kind in (sc.Sprite, sc.Polygon, sc.Model)]
    for twin in drawables[:: 1 + len(drawables) // 25]:
        if twin.node in visible:
            allowed = ["drawn"]
        elif not _is_shown(twin):
            allowed = ["hidden"]
        elif twin not in items:
            allowed = ["other layer"]
        else:
            depth = oracle.depth_in_view(items[twin], SIZE, clipped=False)
            allowed = ["clipped"] * (depth >= -EDGE) + ["outside"] * (depth <= EDGE)
        assert frame.why(twin.node) in allowed
