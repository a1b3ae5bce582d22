"""The `ids` of MSFT_lod, checked, and the screen coverages that go with them."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise

from sightcull.errors import FormatError
from sightcull.formats.gltf.hierarchy import depth_first
from sightcull.formats.gltf.parsing import parse_extras
from sightcull.formats.gltf.schema import Extras, Gltf, Material, Node
from sightcull.formats.gltf.source import look_up
from sightcull.formats.wording import Warnings

Ids = dict[int, tuple[int, ...]]  # by the finest level, the others from fine to coarse

_BAD_COVERAGES = "it needs a number from 0 to 1 for each level, none above the one before, and is ignored"


class Links:
    def __init__(self, gltf: Gltf, text: bytes, warnings: Warnings) -> None:
        self._gltf = gltf
        self._text = text
        self._warnings = warnings
        self.nodes = _checked_ids(gltf.nodes, "nodes")
        self.materials = _checked_ids(gltf.materials, "materials")
        self.lower_nodes = {index for ids in self.nodes.values() for index in ids}

    def refuse_nesting(self) -> None:
        """For nodes that are known to form trees. Any cycle through children and ids has such a nesting."""
        for main, ids in self.nodes.items():
            for lower in ids:
                if (inner := self._first_main_below.get(lower)) is not None:
                    fault = "the node itself, in a cycle" if inner == main else f"nodes[{inner}] with levels"
                    raise FormatError(f"{_place('nodes', main)}: nodes[{lower}] holds {fault}")

    @cached_property
    def _first_main_below(self) -> dict[int, int]:
        found = {}
        for lower in self.lower_nodes:
            for index in depth_first(self._gltf, [lower], self.lower_nodes):
                if index in self.nodes:
                    found[lower] = index
                    break
        return found

    def coverages(self, kind: str, index: int) -> tuple[float, ...] | None:
        """For each of its `ids`, the share of the screen from which the next finer level is wanted."""
        extras = getattr(self._extras, kind)[index].extras
        given = extras.get("MSFT_screencoverage") if isinstance(extras, dict) else None
        if given is None:
            return None
        count = len(getattr(self, kind)[index])
        if isinstance(given, list) and len(given) >= count and _is_falling(given[:count]):
            return tuple(given[:count])
        self._warnings.add(f"{kind}[{index}].extras.MSFT_screencoverage", _BAD_COVERAGES)
        return None

    @cached_property
    def _extras(self) -> Extras:
        return parse_extras(self._text)


def _is_falling(values: Collection[object]) -> bool:
    numbers = [value for value in values if isinstance(value, int | float)]
    return len(numbers) == len(values) and all(high >= low for high, low in pairwise((1, *numbers, 0)))


def _place(kind: str, index: int) -> str:
    return f"{kind}[{index}].extensions.MSFT_lod.ids"


def _checked_ids(parts: Sequence[Node | Material], kind: str) -> Ids:
    ids = {index: lod.ids for index, part in enumerate(parts) if (lod := part.extensions.lod) and lod.ids}
    for index, lower_ones in ids.items():
        place = _place(kind, index)
        for lower in lower_ones:
            look_up(parts, kind, lower, place)
            if lower == index:
                raise FormatError(f"{place}: {kind}[{index}] cannot be a level of itself")
            if lower in ids:
                fault = "names it in turn, in a cycle" if index in ids[lower] else "has levels of its own"
                raise FormatError(f"{place}: {kind}[{lower}] {fault}")
    return ids
