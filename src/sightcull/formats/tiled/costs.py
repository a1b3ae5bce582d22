"""What a map will take of the allowance at the least, so that a hopeless load stops before its slow part."""

from typing import Any, NamedTuple

from sightcull.formats.tiled.schema import Map, Raw

ITEM_BYTES = 4000  # with its node and their attributes
_STORED_SIDE = 32  # a grid keeps squares of about this many cells a side


class Cost(NamedTuple):
    nodes: int
    size: int


def cell_bytes(width: int, height: int) -> int:
    """Once as they are read, and once in a grid."""
    return 4 * width * height + 4 * (width + _STORED_SIDE) * (height + _STORED_SIDE)


def least_cost(map: Map) -> Cost:
    """The layers are not checked yet. Whatever is malformed counts for nothing, and is refused later."""
    nodes, total, waiting = 1, 0, map.layers.copy()
    while waiting:
        layer = waiting.pop()
        waiting += _parts(layer.get("layers"))
        nodes += 1 + len(_parts(layer.get("objects")))
        for block in _parts(layer.get("chunks")) or [layer]:
            width, height, data = (
                block.get("width", map.width),
                block.get("height", map.height),
                block.get("data"),
            )
            if _is_side(width) and _is_side(height) and isinstance(data, str) and data.strip():
                total += cell_bytes(width, height)
    return Cost(nodes, total + ITEM_BYTES * nodes)


def _parts(value: Any) -> list[Raw]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _is_side(value: Any) -> bool:
    # A block with a longer side gets an error of its own, which names it.
    return isinstance(value, int) and 0 <= value <= 2**13
