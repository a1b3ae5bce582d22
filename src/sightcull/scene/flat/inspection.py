"""Checking and showing the cached 2D bounds. Callers hold the tree's lock and have committed it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import flat_layout as layout
from sightcull._kernels.lanes import WIDTH
from sightcull._kernels.node_layout import FLAT, NONE
from sightcull.cull.box_tree import checked_tree, require
from sightcull.errors import SightcullError
from sightcull.scene.flat.looks import FlatLook
from sightcull.scene.flat.skin import Skin
from sightcull.scene.tree import Tree

_EMPTY = (np.inf, np.inf, -np.inf, -np.inf)
_ENDLESS = (-np.inf, -np.inf, np.inf, np.inf)


def validate(tree: Tree) -> None:
    """Each bound is checked against the node's content and its children's bounds, with no kernel's help."""
    if tree.flat is None:
        return
    bounds, records = tree.flat.hierarchy, tree.looks.flat.records
    tree.flat.take_in()
    bounds.refit(records, whole=True)
    count = min(int(tree.counts["rows_used"]), len(bounds.branches))
    nodes, branches, parents = tree.flats[:count], bounds.branches[:count], tree.links["parent"][:count]
    flat = nodes["kind"] & FLAT != 0
    looks = records[np.where(flat, nodes["look"] + 1, 0)]
    known = (bounds.marks.marks[:count] & layout.KNOWN != 0) & (nodes["kind"] != 0)

    def check(holds: NDArray[np.bool_], what: str) -> None:
        if len(wrong := np.flatnonzero(~holds)):
            raise SightcullError(f"{_path(tree, int(wrong[0]))}: {what}; this is a fault in sightcull")

    check(known | ~flat, "it was never marked")
    check((branches["holder"] == parents + 1) | ~known, "its bound is kept by another parent")
    stale = [number for number, look in enumerate(tree.looks.items) if _is_stale(tree, number, look)]
    check(~(flat & np.isin(nodes["look"], stale)), "its bound has not followed its content")

    entries, listed = branches["boxes"].astype(np.float64), _listed(tree, count)
    below = np.tile(np.array(_EMPTY), (count, 2, 1))
    for track in (0, 1):
        children = np.flatnonzero(listed[:, track])
        np.minimum.at(below[:, track, :2], parents[children], entries[children, track, :2])
        np.maximum.at(below[:, track, 2:], parents[children], entries[children, track, 2:])
    with np.errstate(all="ignore"):
        content = _union(_own_rects(nodes, looks), below[:, 0])
        clipped = (looks["traits"] & layout.CLIPS != 0) & _holds(branches["bound"], looks["clip"])
        check(_holds(branches["bound"], content) | clipped | ~known, "its bound is too small")

        along = _in_parent(nodes, flat, looks, np.where(_exists(content)[:, None], branches["bound"], _EMPTY))
        free = flat & (
            (nodes["flags"] & layout.TOP_LEVEL != 0) | (looks["traits"] & layout.SCREEN_FIXED != 0)
        )
        apart = np.where(free[:, None], _union(along, below[:, 1]), below[:, 1])
        for track, needed in enumerate((np.where(free[:, None], _EMPTY, along), apart)):
            wanted = _exists(needed) & nodes["visible"] & (parents != NONE) & known
            check(
                listed[:, track] == wanted, "its parent's index lacks it, or has it though it draws nothing"
            )
            check(_holds(entries[:, track], needed) | ~wanted, "its box in its parent's index is too small")


def _is_stale(tree: Tree, number: int, look: Any) -> bool:
    if not isinstance(look, FlatLook) or look.content is None:
        return False
    if isinstance(look.content, Skin):
        look.content.pose(tree, look.content.figure().parts.copy())
    record, rect = tree.looks.flat.records[number + 1], look.content.figure().rect
    replaced = look.custom_bounds is not None or any(look.repeat)
    return not (replaced or np.array_equal(record["rect"], rect, equal_nan=True))


def _listed(tree: Tree, count: int) -> NDArray[np.bool_]:
    """Which rows are in their parent's index on each track, once the indexes are found consistent."""
    bounds = tree.flatland().hierarchy
    branches, listed = bounds.branches[:count], np.zeros(2 * count, bool)
    for row, index in np.argwhere(branches["roots"]).tolist():
        items = np.array(checked_tree(bounds.blocks, bounds.places, int(branches["roots"][row, index]))[0])
        require(len(items) == branches["held"][row, index], "the count of items")
        require(
            (tree.links["parent"][items >> 1] == row).all()
            and (branches["index"][items >> 1, items & 1] == index).all(),
            "an item",
        )
        listed[items] = True
    places = bounds.places[: 2 * count]
    require(np.array_equal(listed, places != 0), "an item's place")
    stored = bounds.blocks["bounds"][places[listed] // WIDTH, :, places[listed] % WIDTH]
    require(
        np.array_equal(stored[:, [0, 1, 3, 4]], branches["boxes"].reshape(-1, 4)[listed]), "an item's box"
    )
    return listed.reshape(count, 2)


def _exists(rects: NDArray[Any]) -> Any:
    return rects[:, 0] <= rects[:, 2]


def _union(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    return np.hstack([np.minimum(a[:, :2], b[:, :2]), np.maximum(a[:, 2:], b[:, 2:])])


def _holds(outer: NDArray[Any], inner: NDArray[Any]) -> Any:
    return (_union(outer, inner) == outer).all(axis=1) | ~_exists(inner)


def _own_rects(nodes: NDArray[np.void], looks: NDArray[np.void]) -> NDArray[Any]:
    sizes = np.where(nodes["size"][:, :1] < 0, looks["size"], nodes["size"])
    sized = np.hstack([-looks["pivot"] * sizes, sizes - looks["pivot"] * sizes])
    rects = np.where(looks["traits"][:, None] & layout.SIZED, sized, looks["rect"])
    return np.where(looks["form"][:, None], rects + looks["margin"][:, None] * (-1, -1, 1, 1), _EMPTY)


def _in_parent(nodes: Any, flat: Any, looks: Any, rects: NDArray[Any]) -> NDArray[Any]:
    x, y = (
        rects[:, sides] * nodes["scale"][:, [axis]] for axis, sides in enumerate(([0, 2, 0, 2], [1, 1, 3, 3]))
    )
    cos, sin = nodes["rotation"][:, [1]], nodes["rotation"][:, [2]]
    corners = np.stack([cos * x - sin * y, sin * x + cos * y], axis=2) + nodes["position"][:, None]
    moved = np.where(flat[:, None], np.hstack([corners.min(axis=1), corners.max(axis=1)]), rects)
    endless = (
        looks["traits"] & (layout.PARALLAX | layout.SCREEN_FIXED | layout.ANCHORED) != 0
    ) | ~np.isfinite(moved).all(axis=1)
    return np.where(_exists(rects)[:, None], np.where(endless[:, None], _ENDLESS, moved), _EMPTY)


def _path(tree: Tree, row: int) -> str:
    names = []
    while row != NONE:
        node = tree.node_at(row)
        names.append(node._sc_name or type(node).__name__)
        row = int(tree.links["parent"][row])
    return "/".join(reversed(names))


def dump(tree: Tree, top: int, max_children: int | None) -> str:
    """Bounds are shown as they are cached: nothing is refitted."""
    if tree.flat is not None:
        tree.flat.take_in()
        tree.flat.hierarchy.mark_ancestors()
    lines = []
    waiting: list[tuple[int, int | str]] = [(0, top)]
    while waiting:
        depth, row = waiting.pop()
        lines.append("  " * depth + (row if isinstance(row, str) else _line(tree, row)))
        if isinstance(row, int):
            children = tree.rows_below(row, deep=False)
            if max_children is not None and len(children) > max_children:
                waiting.append((depth + 1, f"... and {len(children) - max_children:,} more"))
            waiting += [(depth + 1, child) for child in children[:max_children][::-1].tolist()]
    return "\n".join(lines)


def _line(tree: Tree, row: int) -> str:
    node = tree.node_at(row)
    words = [type(node).__name__, *([repr(node._sc_name)] if node._sc_name else [])]
    if not tree.authored["visible"][row]:
        words.append("hidden")
    if tree.flat is not None and (mark := tree.flat.hierarchy.marks.marks[row]) & layout.KNOWN:
        branch = tree.flat.hierarchy.branches[row]
        left, top, right, bottom = (f"{round(side, 2) + 0.0:.10g}" for side in branch["bound"].tolist())
        if branch["bound"].any() and branch["bound"][0] <= branch["bound"][2]:
            words.append(f"({left}, {top}) to ({right}, {bottom})")
        words += ["*"] if mark & (layout.DIRTY | layout.BACKLOG) else []
    return " ".join(words)
