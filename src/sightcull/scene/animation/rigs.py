"""All of a scene's animation, as the tree sees it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import compiler, rig_jobs, rig_plan, rig_skinning, tickets
from sightcull._kernels.node_layout import ROW_MASK
from sightcull._kernels.rig_layout import REST
from sightcull.scene.animation.deformers import Deformers
from sightcull.scene.animation.passes import Passes
from sightcull.scene.animation.playback import Playback
from sightcull.scene.animation.players import Players
from sightcull.scene.animation.rigging import Bend, Places, Rigging
from sightcull.scene.looks import Look, is_deformed
from sightcull.scene.stepping.zones import LOOSE

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree


Skins = tuple[Any, Any, Any, Any, Any, Any]


class Rigs:
    """Making one loads the kernels. Whoever changes anything here holds the tree's lock."""

    def __init__(self, tree: "Tree") -> None:
        compiler.load(rig_jobs, rig_plan, rig_skinning, tickets)
        self._tree = tree
        self.players, self.deformers = Players(tree), Deformers()
        self.passes = Passes(tree, self.players, self.deformers)

    def install(self, rigging: Rigging, ids: NDArray[np.int64]) -> None:
        """Rig new copies of a subtree. `ids` has a row for each."""
        ids = np.column_stack([ids, np.zeros(len(ids), np.int64)])  # the place NONE is the id of no node
        roles = self.passes.reserve()
        self.passes.forget_plan()
        for place, bend in rigging.bends.items():
            rows = ids[:, place] & ROW_MASK
            roles["deformer"][rows] = self.deformers.add(bend, self._look_at(int(rows[0])), ids, place)
        for place, part in rigging.parts.items():
            roles["player"][ids[:, place] & ROW_MASK] = numbers = self.players.add(part, ids, place)
            if part.playback.clip != REST if part.places is None else part.playback.show:
                self.passes.show(numbers.astype(np.int32))

    def _look_at(self, row: int) -> Look:
        look = self._tree.stored_look(row)
        assert isinstance(look, Look)
        return look

    def rigging_of(self, rows: Sequence[int]) -> Rigging | None:
        """Of the subtree that has these rows, its top first. What ties it to other nodes is left out."""
        ids = self._tree.ids_of(np.array(rows, np.int32))
        roles = self.passes.reserve()[ids & ROW_MASK]
        subtree = Places(ids)
        players, deformers = (enumerate(roles[name].tolist()) for name in ("player", "deformer"))
        parts = {place: self.players.part(number, subtree) for place, number in players if number}
        bends = {place: self.deformers.bend(number, subtree) for place, number in deformers if number}
        return Rigging(parts, bends) if parts or bends else None

    def note_removed(self, rows: NDArray[Any]) -> None:
        roles = self.passes.reserve()
        gone = roles[rows]
        for name, table in (("player", self.players), ("deformer", self.deformers)):
            if gone[name].any():
                table.remove(gone[name][gone[name] != 0])
                roles[name][rows] = 0
                self.passes.forget_plan()
        if gone["planned"].any():
            self.passes.forget_plan()

    def note_moved(self, row: int) -> None:
        """A node has been given another parent, or none."""
        role = self.passes.reserve()[row]
        if role["planned"] or role["player"]:
            self.passes.forget_plan()
        if role["player"]:
            self.players.bind(int(role["player"]))

    def note_look(self, row: int) -> None:
        """A model keeps its joints, and its weights if the new mesh has as many targets."""
        deformers, roles, look = self.deformers, self.passes.reserve(), self._look_at(row)
        number = int(roles["deformer"][row])
        if deformers.form_of(number) == (look.mesh, look.armature) if number else not is_deformed(look):
            return
        ids = np.append(deformers.joints_of(number), self._tree.id_of(row))
        bend = Bend(np.arange(len(ids) - 1), deformers.weights_of(number).tolist())
        roles["deformer"][row] = deformers.add(bend, look, ids[None], -1)[0] if is_deformed(look) else 0
        if number:
            deformers.remove(np.array([number], np.int32))
        self.passes.forget_plan()

    def playback_at(self, row: int) -> Playback:
        return self.players.playback(self.passes.roles["player"].item(row))

    def set_playback(self, row: int, playback: Playback) -> None:
        players, passes, old = self.players, self.passes, self.playback_at(row)
        numbers = passes.roles["player"][[row]]
        number = numbers.item()
        if old.repertoire != playback.repertoire:
            players.playbacks[number] = old.stopped()[1:-1]
            self._show(numbers)
            players.give_clips(number, playback.repertoire)
            passes.forget_plan()
        players.playbacks[number] = playback[1:-1]
        if playback.status != old.status or bool(playback.fade) != bool(old.fade):
            passes.forget_playing()
        if playback.show:
            if players.bind(number):
                passes.forget_plan()
            self._show(numbers)

    def _show(self, numbers: NDArray[np.int32]) -> None:
        """Any thread may command a detached animator, but must not reach the tree's nodes through it."""
        tree, ids = self._tree, self.players.nodes_of(numbers.item())
        if not tree.guard.on_main_thread():
            rows = ids[(ids != 0) & tree.are_alive(ids)] & ROW_MASK
            if (tree.zones.numbers[rows] != LOOSE).any():
                return
        self.passes.show(numbers)

    def weights_at(self, row: int) -> list[float]:
        weights: list[float] = self.deformers.weights_of(self.passes.roles["deformer"][row]).tolist()
        return weights

    def set_weights(self, row: int, weights: Sequence[float]) -> None:
        self.deformers.set_weights(self.passes.reserve()["deformer"][row], weights)
        self._tree.touched.add(row)

    def skins(self) -> Skins:
        """What the kernels that read poses take first."""
        records, joints, bones, _, weights = self.deformers.arrays()
        return self._tree.resolved, self.passes.reserve(), records, joints, bones, weights

    def placements(self, rows: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[Any], NDArray[Any]]:
        """Which drawn rows are posed, their (N, 3, 4) matrices, and their (N, 2, 3) boxes under those."""
        numbers = self.passes.reserve()["deformer"][rows]
        records = self.deformers.records.array[numbers[numbers != 0]]
        return numbers != 0, records["matrix"], records["box"].reshape(-1, 2, 3)
