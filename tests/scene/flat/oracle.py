"""What a 2D view shows and in what order, by plain recursion over twins. It never asks the engine anything.

Points are complex numbers. The rules:

- Order is ascending z, then tree order: children with `behind_parent`, the item, its other children.
- A y-sorter orders itself and its children by Y in its own space, and descends through children that sort.
- A top-level item inherits visibility only, and follows the other items of its topmost 2D ancestor.
- A screen-fixed item is top-level. It and its descendants are in the picture's space, after all others.
- Any other node acts as a default Node2D, but is no root.
- A drawable is listed if the upright rectangle around its bounds touches the picture, narrowed by the upright
  rectangles around its own and its ancestors' clips.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

import sightcull as sc

DEFAULTS = {
    "position": (0, 0),
    "rotation": 0,
    "scale": (1, 1),
    "visible": True,
    "layers": 1,
    "z_index": 0,
    "tint": (1, 1, 1, 1),
    "color": (1, 1, 1, 1),
    "z_relative": True,
    "bounds_margin": 0,
    "parallax": (1, 1),
    "parallax_origin": (0, 0),
    "screen_anchor": (0, 0),
    "pivot": (0.5, 0.5),
}


class Space(NamedTuple):
    origin: complex = 0j
    x: complex = 1
    y: complex = 1j
    collapsed: bool = False  # by a scale of zero

    def along(self, step):
        return self.x * step.real + self.y * step.imag

    def at(self, point):
        return self.along(point) + self.origin

    def holding(self, inner):
        axes = self.along(inner.x), self.along(inner.y)
        return Space(self.at(inner.origin), *axes, self.collapsed or inner.collapsed)

    def back(self, point):
        area, step = (self.x.conjugate() * self.y).imag, point - self.origin
        return complex((step.conjugate() * self.y).imag, (self.x.conjugate() * step).imag) / area


class Item(NamedTuple):
    twin: object
    space: Space  # to the picture
    z: int = 0
    tint: tuple = (1, 1, 1, 1)
    clips: tuple = ()  # upright rectangles in the picture
    on_screen: bool = False


def get(twin, name):
    applies = name == "visible" or issubclass(twin.kind, sc.Node2D)
    return twin.values.get(name, DEFAULTS.get(name)) if applies else DEFAULTS.get(name)


def is_free(twin):
    return bool(get(twin, "top_level") or get(twin, "screen_fixed"))


def lineage(twin):
    return [twin] if twin.parent is None else [twin, *lineage(twin.parent)]


def _is_loose(bone, polygon):
    """Whether the bone moves with a detached subtree that the polygon does not."""
    top, own_top = (next(filter(is_free, lineage(twin)), lineage(twin)[-1]) for twin in (bone, polygon))
    return top is not own_top and not is_free(top) and top.node is not top.scene.root


def local_space(twin):
    turn, (wide, tall) = cmath.rect(1, get(twin, "rotation")), get(twin, "scale")
    return Space(complex(*get(twin, "position")), turn * wide, turn * 1j * tall, not wide * tall)


def world_space(twin):
    above = Space() if twin.parent is None or is_free(twin) else world_space(twin.parent)
    return above.holding(local_space(twin))


def camera_space(position, zoom, rotation, size):
    turn = cmath.rect(zoom, -rotation)
    return Space(complex(*size) / 2, turn, turn * 1j).holding(Space(-complex(*position)))


def draw_order(top, camera, size):
    """Every shown drawable below `top`. `camera` is the space of the world."""
    items = []
    for root in _roots(top):
        for head in [root, *filter(is_free, _shown_below(root))]:
            fixed = any(get(twin, "screen_fixed") for twin in lineage(head))
            items += _block(head, Item(None, Space() if fixed else camera, on_screen=fixed), size)
    drawables = [item for item in items if item.twin.kind in (sc.Sprite, sc.Polygon)]
    return sorted(drawables, key=lambda item: (item.on_screen, item.z))


def _shown_children(twin):
    return [child for child in twin.children if get(child, "visible")]


def _shown_below(twin):
    return [each for child in _shown_children(twin) for each in (child, *_shown_below(child))]


def _roots(twin):
    for child in _shown_children(twin):
        yield from [child] if issubclass(child.kind, sc.Node2D) else _roots(child)


def _followers(twin):
    return [child for child in _shown_children(twin) if not is_free(child)]


def _block(twin, above, size):
    item = _item(twin, above, size)
    if get(twin, "y_sort"):
        members = sorted(_members(item, Space(), size), key=lambda member: member[0])
        return [each for _, block in members for each in block]
    behind, in_front = [], []
    for child in _followers(twin):
        (behind if get(child, "behind_parent") else in_front).extend(_block(child, item, size))
    return [*behind, item, *in_front]


def _members(item, in_sorter, size):
    yield in_sorter.origin.imag, [item]
    for child in _followers(item.twin):
        place = in_sorter.holding(local_space(child))
        if get(child, "y_sort"):
            yield from _members(_item(child, item, size), place, size)
        else:
            yield place.origin.imag, _block(child, item, size)


def _each_axis(point, factors):
    return complex(point.real * factors[0], point.imag * factors[1])


def _item(twin, above, size):
    local, shift = local_space(twin), 0
    if get(twin, "parallax") != (1, 1) and not (above.on_screen or above.space.collapsed):
        away = above.space.back(complex(*size) / 2) - complex(*get(twin, "parallax_origin"))
        shift = away - _each_axis(away, get(twin, "parallax"))
    space, clips = above.space.holding(local._replace(origin=local.origin + shift)), above.clips
    if above.on_screen:
        space = space._replace(origin=space.origin + _each_axis(complex(*size), get(twin, "screen_anchor")))
    if get(twin, "clip") is not None:
        clips = (*clips, upright(map(space.at, corners(*np.ravel(get(twin, "clip")).tolist()))))
    z = get(twin, "z_index") + (above.z if get(twin, "z_relative") else 0)
    tint = tuple(a * b for a, b in zip(above.tint, get(twin, "tint"), strict=True))
    return Item(twin, space, z, tint, clips, above.on_screen)


def corners(left, top, right, bottom):
    return [complex(x, y) for y in (top, bottom) for x in (left, right)]


def upright(points):
    xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def sprite_rect(twin):
    texture = get(twin, "texture")
    width, height = get(twin, "size") or (texture.size if texture else (1, 1))
    across, down = get(twin, "pivot")
    return -across * width, -down * height, (1 - across) * width, (1 - down) * height


def posed_points(twin):
    """A bone carries each point along from where it held it at rest. One that is gone does nothing."""
    rest, own = [complex(*point) for point in get(twin, "points")], world_space(twin)
    posed = list(rest)
    for bone, weights, held in twin.skin:
        if bone.scene is twin.scene and not _is_loose(bone, twin):
            carried = [own.back(world_space(bone).at(point)) for point in held]
            posed = [p + w * (c - r) for p, w, c, r in zip(posed, weights, carried, rest, strict=True)]
    return posed


def depth_in_view(item, size, *, clipped=True):
    """By how many pixels a drawable overlaps what is left of the picture. Negative means culled."""
    twin, margin = item.twin, get(item.twin, "bounds_margin")
    if get(twin, "custom_bounds") is not None:
        left, top, right, bottom = np.ravel(get(twin, "custom_bounds")).tolist()
    elif twin.skin and world_space(twin).collapsed:
        return 0.0  # there is no way into its space, and it covers no pixel
    else:
        left, top, right, bottom = (
            sprite_rect(twin) if twin.kind is sc.Sprite else upright(posed_points(twin))
        )
    rect = upright(map(item.space.at, corners(left - margin, top - margin, right + margin, bottom + margin)))
    if get(twin, "repeat") and get(twin, "custom_bounds") is None:
        rect = -math.inf, -math.inf, math.inf, math.inf
    regions = [(0, 0, *size), *(item.clips if clipped else ())]
    left, top, right, bottom = (
        pick(side) for pick, side in zip((max, max, min, min), zip(*regions, strict=True), strict=True)
    )
    depth = min(rect[2] - left, right - rect[0], rect[3] - top, bottom - rect[1])
    return min(depth, right - left, bottom - top)


def color_bytes(item):
    return [255 * a * b for a, b in zip(item.tint, get(item.twin, "color"), strict=True)]
