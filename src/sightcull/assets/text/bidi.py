"""The order of text that mixes directions: Unicode Standard Annex 9, without explicit embeddings.

A level is even for what runs left to right. Comments name the annex's rules.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

_PAIRS = "()[]{}<>\xab\xbb\u2039\u203a\u2264\u2265"
_OPENERS = {")": "(", "]": "[", "}": "{"}
_DEEPEST_BRACKET = 63
_SIDES = {"L": "L", "R": "R", "EN": "R", "AN": "R"}  # how each kind pulls on the neutrals beside it

MIRRORED = {character: _PAIRS[place ^ 1] for place, character in enumerate(_PAIRS)}


def levels_of(clusters: Sequence[str]) -> tuple[int, list[int]] | None:
    """The level of a paragraph and of each of its clusters, or None if all runs left to right."""
    kinds = [unicodedata.bidirectional(cluster[0]) or "L" for cluster in clusters]
    if {"R", "AL", "AN"}.isdisjoint(kinds):
        return None
    base = "L" if next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") == "L" else "R"
    _resolve_numbers(kinds, base)
    _resolve_brackets(kinds, base, clusters)
    _resolve_neutrals(kinds, base)
    base_level = int(base == "R")
    level = {"L": 2 * base_level, "R": 1, "EN": 2, "AN": 2}
    return base_level, [level[kind] for kind in kinds]


def visual_order(levels: Sequence[int]) -> list[int]:
    """The places of a line's units, from left to right (L2)."""
    order = list(range(len(levels)))
    for lowest in (2, 1):
        for start, stop in _runs([levels[place] >= lowest for place in order]):
            order[start:stop] = reversed(order[start:stop])
    return order


def _runs(flags: list[bool]) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of true flags."""
    start = 0
    for flag, run in groupby(flags):
        stop = start + len(list(run))
        if flag:
            yield start, stop
        start = stop


def _resolve_numbers(kinds: list[str], base: str) -> None:
    strong = base
    for place, kind in enumerate(kinds):  # W1 to W3
        if kind in ("NSM", "BN"):
            kinds[place] = kinds[place - 1] if place else base
        elif kind in ("L", "R", "AL"):
            strong, kinds[place] = kind, "L" if kind == "L" else "R"
        elif kind == "EN" and strong == "AL":
            kinds[place] = "AN"
    for place in range(1, len(kinds) - 1):  # W4
        around = kinds[place - 1]
        if around == kinds[place + 1] and (kinds[place], around) in (
            ("ES", "EN"),
            ("CS", "EN"),
            ("CS", "AN"),
        ):
            kinds[place] = around
    for start, stop in _runs([kind == "ET" for kind in kinds]):  # W5
        if "EN" in kinds[max(start - 1, 0) : stop + 1]:
            kinds[start:stop] = ["EN"] * (stop - start)
    strong = base
    for place, kind in enumerate(kinds):  # W7
        if kind in ("L", "R"):
            strong = kind
        elif kind == "EN" and strong == "L":
            kinds[place] = "L"


def _resolve_brackets(kinds: list[str], base: str, clusters: Sequence[str]) -> None:
    for start, end in _bracket_pairs(clusters):  # N0
        inside = {_SIDES[kind] for kind in kinds[start:end] if kind in _SIDES}
        if inside:
            earlier = (_SIDES[kinds[place]] for place in reversed(range(start)) if kinds[place] in _SIDES)
            kinds[start] = kinds[end] = base if base in inside else next(earlier, base)


def _bracket_pairs(clusters: Sequence[str]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    unclosed: list[int] = []
    for place, cluster in enumerate(clusters):
        if cluster in _OPENERS.values():
            if len(unclosed) == _DEEPEST_BRACKET:
                break
            unclosed.append(place)
        elif cluster in _OPENERS:
            depths = [depth for depth, start in enumerate(unclosed) if clusters[start] == _OPENERS[cluster]]
            if depths:
                pairs.append((unclosed[depths[-1]], place))
                del unclosed[depths[-1] :]
    return sorted(pairs)


def _resolve_neutrals(kinds: list[str], base: str) -> None:
    for start, stop in _runs([kind not in _SIDES for kind in kinds]):  # N1 and N2
        before = _SIDES[kinds[start - 1]] if start else base
        after = _SIDES[kinds[stop]] if stop < len(kinds) else base
        kinds[start:stop] = [before if before == after else base] * (stop - start)
