"""Which subtrees that pause off screen an active camera can see.

It makes its own frustum test, from where the cameras are now, so the answer does not depend on `Culling`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import DRAWABLE, FLAT, NONE, ROW_MASK, SPATIAL
from sightcull._store import fields
from sightcull.errors import BadValueError
from sightcull.scene.camera import Camera3D, viewpoint_of
from sightcull.scene.culling import Culling
from sightcull.scene.draft import Draft
from sightcull.scene.flat import placing
from sightcull.scene.flat.camera import world_to_picture
from sightcull.scene.flat.flatland import FlatView
from sightcull.scene.home import read
from sightcull.scene.screens.feed import Feed
from sightcull.scene.screens.finding import feeds_at, feeds_in
from sightcull.scene.sights import Sights
from sightcull.scene.stepping.zones import LOOSE
from sightcull.scene.tree import Tree


def review(tree: Tree, sights: Sights) -> None:
    zones = tree.zones
    watchers = np.fromiter(zones.watching, np.int64, len(zones.watching))
    heads = np.fromiter(zones.watching.values(), np.int64, len(watchers))
    seen, origin_seen = np.zeros(len(zones.watchers), np.bool_), np.zeros(len(heads), np.bool_)
    with tree.lock:
        tree.commit()
        try:
            for rows, origins in _looks(tree, sights, heads):
                seen[zones.watchers.take(zones.numbers.take(rows))] = True
                origin_seen |= origins
        except BadValueError:  # a camera with no direction; unknown means visible
            seen[:] = True
        for place in np.flatnonzero(origin_seen & ~seen[watchers]).tolist():
            seen[watchers[place]] = not _draws_anything(tree, int(heads[place]))
    seen[LOOSE] = True
    while not seen[outer := zones.outer_watchers[watchers[seen[watchers]]]].all():
        seen[outer] = True
    tree.roster.wake_or_stop(zones.see(seen))


def _looks(
    tree: Tree, sights: Sights, heads: NDArray[np.int64]
) -> Iterator[tuple[NDArray[Any], NDArray[np.bool_]]]:
    """Through each active camera, and through those of the screens that are in the frustum of any."""
    views, met = list(sights.active(tree)), set[Feed]()
    while views:
        rows, origins, feeds = _look(tree, *views.pop(), heads)
        yield rows, origins
        for feed in feeds - met:
            if feed._sc_home is tree or isinstance(feed._sc_home, Draft):
                views.append((feed.camera, feed.current.size))
        met |= feeds


def _look(
    tree: Tree, camera: Any, size: tuple[int, int], heads: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[np.bool_], set[Feed]]:
    """The rows of the drawables in a camera's frustum, which heads have their origin there, and its feeds."""
    kinds, (layers,) = tree.authored["kind"][heads], read(camera, fields.LAYERS)
    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(camera, Camera3D):
            planes, to_picture = viewpoint_of(camera, size).planes(padded=True), None
            rows = tree.index.query(planes)[0]
            distances = tree.resolved["world"][heads, :, 3] @ planes[:, :3].T + planes[:, 3]
            origins = (distances >= 0).all(axis=1) & (kinds & FLAT == 0)
        else:
            rows, to_picture = np.zeros(0, np.int32), world_to_picture(camera, size)
            matrix = np.reshape(to_picture, (2, 3))
            pixels = placing.world_positions(tree, heads) @ matrix[:, :2].T + matrix[:, 2]
            origins = ((pixels >= 0) & (pixels <= size)).all(axis=1) & (kinds & SPATIAL == 0)
    feeds = set(feeds_at(tree, rows, layers))
    if tree.flat is not None:
        sight = tree.flat.see(FlatView(to_picture, size, layers), Culling(), (0.0,) * 4, passive=True)
        rows = np.concatenate([rows, sight.haul.ids & ROW_MASK])
        feeds.update(feeds_in(sight.draw_list))
    return rows, origins, feeds


def _draws_anything(tree: Tree, head: int) -> bool:
    """A subtree that shows nothing counts as a point, so that one which hides itself can come back."""
    rows = tree.subtree_rows(head)
    if (tree.resolved["batch"][rows] != NONE).any():
        return True
    visible = tree.authored["visible"]
    flats = rows[tree.authored["kind"][rows] & (FLAT | DRAWABLE) == FLAT | DRAWABLE].tolist()
    return any(all(visible[above] for above in tree.rows_up_from(row)) for row in flats)
