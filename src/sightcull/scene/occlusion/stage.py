"""One cull's occlusion stage: from the rows in the frustum to those that may be seen."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.questions import Questions
from sightcull._kernels import cells as cell_kernels
from sightcull._kernels import compiler, large
from sightcull._kernels.node_layout import LOOK_SHIFT
from sightcull.assets.partition import Partition
from sightcull.cull import depth
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.batching import Batched
from sightcull.scene.lighting.search import Receivers
from sightcull.scene.occlusion.history import History
from sightcull.scene.occlusion.layout import NO_CELLS, NO_VERDICTS, Layout
from sightcull.scene.occlusion.occluders import Chooser
from sightcull.scene.occlusion.parts import Judges, Parts
from sightcull.scene.sights import Viewer

if TYPE_CHECKING:
    from sightcull.scene.node import Node
    from sightcull.scene.tree import Tree

# It pays if it removes this share of the objects or of the triangles.
_PAYING_SHARE = 0.2
_GRACE = {"cpu": 1, "gpu": 16}  # answers take some culls to come, and to climb the tree


class Occluded(NamedTuple):
    """What a frame remembers of the stage."""

    ids: NDArray[np.int64]
    occluder_triangles: int
    cells_in_view: int
    cell_queries: int
    leaves: NDArray[np.void]  # the cells and their verdicts last until the camera's next cull
    verdicts: NDArray[np.void]
    buffer: depth.DepthBuffer | None

    def counts(self) -> dict[str, int]:
        """For `FrameStats`."""
        cells = {"cells": self.cells_in_view, "cell_queries": self.cell_queries}
        return {"culled_occlusion": len(self.ids), "occluder_triangles": self.occluder_triangles, **cells}

    def cells(self) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """The (N, 2, 3) boxes of the cells in view, and which are visible."""
        is_leaf = self.leaves["end"] == np.arange(len(self.leaves)) + 1
        verdicts = self.verdicts[is_leaf & self.verdicts["in_view"]]
        return verdicts["box"].reshape(-1, 2, 3), ~verdicts["hidden"]

    def depths(self) -> NDArray[np.float32] | None:
        return None if self.buffer is None else self.buffer.depths()


class Occlusion:
    """All of a scene's occlusion culling, as the tree sees it. Making one loads the kernels."""

    def __init__(self, tree: "Tree") -> None:
        compiler.load(cell_kernels, large, *depth.KERNELS)
        self.tree, self.layout, self.chooser = tree, Layout(tree), Chooser(tree)
        self.buffer, self.blank = depth.DepthBuffer(), depth.DepthBuffer()
        self._histories: dict[int, History] = {}  # by the identity of a camera

    def partitions(self) -> list[tuple["Node", Partition]]:
        return [(self.tree.node_at(row), each) for row, each in self.layout.partitions().items()]

    def begin(self, viewer: Viewer, cell_size: float | None, count: int) -> "Stage | None":
        """None if it is switched off or resting, or if the frustum holds no objects."""
        camera, sights, viewpoint, layers, culling, passive = viewer
        if passive:
            is_on = count and culling.frustum and culling.occlusion == "cpu"
            return Stage(self, viewer, None, None) if is_on else None
        if self.chooser.dead:
            self.chooser.let_go()
        if culling.occlusion == "off" or not culling.frustum:
            self._histories.pop(camera, None)
            return None
        if camera not in self._histories:
            active = sights.identities(self.tree)
            self._histories = {key: each for key, each in self._histories.items() if key in active}
            self._histories[camera] = History()
        history = self._histories[camera]
        self.layout.age += 1
        is_due = history.is_due(viewpoint, (culling, layers, viewpoint.size), count)
        return Stage(self, viewer, history, cell_size) if is_due else None


class Stage:
    def __init__(
        self, owner: Occlusion, viewer: Viewer, history: History | None, cell_size: float | None
    ) -> None:
        self._owner, self._viewer, self._history = owner, viewer, history
        self._frustum = viewer.viewpoint.planes(padded=True)
        self._by_gpu = viewer.culling.occlusion == "gpu"
        self._cells, self._verdicts = NO_CELLS, NO_VERDICTS
        # Cells only make the CPU's way quicker, so they wait until there is something to gain.
        if history is not None and (self._by_gpu or (history.has_paid and viewer.culling.hierarchy)):
            owner.layout.tend(cell_size)
            self._cells = owner.layout.cells
            self._verdicts = history.verdicts_on(self._cells)
        self._visit = history.now if history is not None and self._by_gpu else 0
        self._triangles = self._queries = self._in_view = 0
        self.buffer = owner.blank if self._by_gpu else owner.buffer

    def sift(self, rows: NDArray[np.int32], *, all_on_layers: bool) -> NDArray[np.int32]:
        owner, history, (viewpoint, layers) = self._owner, self._history, self._viewer[2:4]
        tree, layout, still = owner.tree, owner.layout, np.empty(len(rows), np.bool_)
        boxes = tree.index.boxes_of(rows, still).reshape(-1, 6)
        if history is not None:
            history.distance = _usual_distance(boxes, viewpoint)
        if history is not None and self._by_gpu:
            history.recall(self._frustum)
        else:
            occluders = owner.chooser.choose(rows, boxes, viewpoint, layers)
            view = _clip_matrix(viewpoint), np.array(viewpoint.eye, np.float64), viewpoint.size
            pool = None if tree.guard.parallel else tree.pool
            self._triangles = self.buffer.draw(*view, owner.chooser.shapes, occluders, pool=pool)
            self._queries, self._in_view = cell_kernels.survey(
                self._cells, self._verdicts, self._frustum, self.buffer.state, history.now if history else 0
            )
        hidden = np.empty(len(rows), np.int32)
        objects = tree.resolved, 0 if all_on_layers else layers, rows, boxes, still, layout.homes
        judges = self._cells, self._verdicts, layout.largest, self._frustum, self.buffer.state, self._visit
        kept, hidden_count, strays = cell_kernels.sift(*objects, *judges, hidden)
        layout.note_strays(strays, len(rows))
        self.hidden, self._rows, self._boxes = hidden[:hidden_count], rows[:kept].copy(), boxes[:kept]
        return self._rows

    def judges(self) -> Judges:
        known = (self._cells, self._verdicts, self._visit) if self._by_gpu else ()
        return Judges(self.buffer, *known)

    def receivers(self, drawn: Batched, parts: Parts) -> Receivers:
        if not parts.seen:
            return Receivers(self._boxes, self.buffer)
        whole = ~np.isin(self._rows, drawn.rows[list(parts.seen)], kind="sort")
        return Receivers(np.concatenate([*parts.seen.values(), self._boxes[whole]]), self.buffer)

    def end(self, drawn: Batched, parts: Parts, has_saved: bool) -> tuple[Occluded, Questions | None]:
        """`has_saved` says that it spared a later stage work: a shadow, or a level of detail."""
        history, questions = self._history, None
        if history is not None:
            if self._by_gpu:
                questions, self._in_view = history.ask(self._frustum)
                self._queries = 0 if questions is None else len(questions.boxes)
            history.judge(has_saved or self._has_paid(drawn, parts), _GRACE[self._viewer.culling.occlusion])
        counts = self._owner.tree.ids_of(self.hidden), self._triangles, self._in_view, self._queries
        buffer = None if self._by_gpu else self.buffer
        return Occluded(*counts, self._cells, self._verdicts, buffer), questions

    def _has_paid(self, drawn: Batched, parts: Parts) -> bool:
        if len(self.hidden) >= _PAYING_SHARE * (len(self.hidden) + len(drawn.rows)):
            return True
        tree = self._owner.tree
        looks = tree.resolved["batch"][self.hidden] >> LOOK_SHIFT
        saved = int(tree.looks.shapes["triangles"][looks].sum()) + parts.occluded
        return saved > _PAYING_SHARE * (saved + drawn.triangles - parts.left_out)


def _usual_distance(boxes: NDArray[np.float32], viewpoint: Viewpoint) -> float:
    """To the far corner of the middle one of a few."""
    some = boxes[:: len(boxes) // 15 + 1].reshape(-1, 2, 3)
    return float(np.sort(np.abs(some - np.array(viewpoint.eye)).max(axis=(1, 2)))[len(some) // 2])


def _clip_matrix(viewpoint: Viewpoint) -> NDArray[np.float64]:
    """From the world, with the eye as its origin."""
    turn = np.eye(4)
    turn[:3, :3] = viewpoint.right, viewpoint.up, viewpoint.back
    return viewpoint.lens.projection(viewpoint.size) @ turn
