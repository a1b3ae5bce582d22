"""The records of a scene's skinned and morphed models."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.node_layout import NONE, ROW_MASK
from sightcull._kernels.rig_layout import BONE, DEFORMER, FOUR, REACH
from sightcull._store.table import Table
from sightcull.assets.mesh import Mesh
from sightcull.scene.animation.rigging import Bend, Places
from sightcull.scene.animation.runs import Runs
from sightcull.scene.looks import Armature, Look

Form: TypeAlias = tuple[Mesh, Armature | None]


class Tables(NamedTuple):
    """Where a form's records are. These are fields of a deformer."""

    first_bone: int
    bones: int
    first_reach: int
    targets: int


class _Survey(NamedTuple):
    """What a pass over a mesh's vertices finds, whichever armature it has."""

    needed: int  # the fewest joints that an armature must have, or 0 if it follows none
    followed: NDArray[np.uint16]
    bones: NDArray[np.void]  # of those joints, with only their boxes and shares
    reaches: NDArray[np.void]


class Forms(Table[Form]):
    """What all models with the same mesh and armature share."""

    def __init__(self) -> None:
        super().__init__()
        self.bones, self.reaches = Runs(BONE), Runs(REACH)
        self.tables: dict[int, Tables] = {}
        self._surveys: WeakKeyDictionary[Mesh, _Survey] = WeakKeyDictionary()

    def _added(self, number: int, item: Form) -> None:
        mesh, armature = item
        if mesh not in self._surveys:
            self._surveys[mesh] = _survey(mesh)
        bones, reaches = _bones(self._surveys[mesh], armature), self._surveys[mesh].reaches
        self.tables[number] = Tables(
            self.bones.add(bones), len(bones), self.reaches.add(reaches), len(reaches)
        )

    def _removing(self, number: int) -> None:
        tables = self.tables.pop(number)
        self.bones.give_back(tables.first_bone, tables.bones)
        self.reaches.give_back(tables.first_reach, tables.targets)


def _bones(survey: _Survey, armature: Armature | None) -> NDArray[np.void]:
    """None at all if the mesh cannot follow the armature."""
    if armature is None or not 0 < survey.needed <= len(armature.above):
        return np.zeros(0, BONE)
    bones = np.zeros(len(armature.above), BONE)
    bones[survey.followed] = survey.bones
    bones["inverse_bind"], bones["above"] = armature.inverse_binds, armature.above
    return bones


def _survey(mesh: Mesh) -> _Survey:
    used = mesh._used_vertices()
    influences, reaches = mesh._influences, _reaches(mesh, used)
    if influences is None or not used.any():
        return _Survey(0, np.zeros(0, np.uint16), np.zeros(0, BONE), reaches)
    pulls = (influences.weights > 0) & used[:, None]
    joints = influences.joints[pulls]
    order = joints.argsort(kind="stable")
    followed, starts = np.unique(joints[order], return_index=True)
    points, bones = mesh.positions[np.nonzero(pulls)[0][order]], np.zeros(len(followed), BONE)
    bones["share"] = np.bincount(joints, influences.weights[pulls])[followed]
    bones["box"] = np.hstack([each.reduceat(points, starts) for each in (np.minimum, np.maximum)])
    return _Survey(int(influences.joints.max()) + 1, followed, bones, reaches)


def _reaches(mesh: Mesh, used: NDArray[np.bool_]) -> NDArray[np.void]:
    reaches = np.zeros(mesh._target_count, REACH)
    if mesh._morphs is not None and used.any():
        for reach, moves in zip(reaches["box"], mesh._morphs.positions, strict=True):
            axes = moves.T.compress(used, axis=1)  # NumPy is far quicker along rows than down columns
            reach[:3], reach[3:] = axes.min(axis=1), axes.max(axis=1)
    return reaches


class Deformers:
    def __init__(self) -> None:
        self.forms = Forms()
        self.records, self.joints, self.weights = Runs(DEFORMER), Runs(np.int64), Runs(FOUR)

    def arrays(self) -> tuple[Any, Any, Any, Any, Any]:
        """In the order that kernels take them."""
        forms = self.forms
        return (
            self.records.array,
            self.joints.array,
            forms.bones.array,
            forms.reaches.array,
            self.weights.array,
        )

    def add(self, bend: Bend, look: Look, ids: NDArray[np.int64], place: int) -> NDArray[np.int64]:
        """Add the model at `place` of each copy. `ids` has a row for each, with a 0 at its end."""
        joints = bend.joints
        if look.armature is not None and not len(joints):
            joints = np.full(len(look.armature.above), NONE)
        form = self.forms.acquire((look.mesh, look.armature), len(ids))
        tables, records = self.forms.tables[form], np.zeros(len(ids), DEFORMER)
        records["row"], records["form"], records["joints"] = ids[:, place] & ROW_MASK, form, len(joints)
        for name, value in tables._asdict().items():
            records[name] = value
        weights = np.zeros((tables.targets + 3) // 4, FOUR)
        if len(bend.weights) == tables.targets:
            weights.view(np.float64)[: tables.targets] = bend.weights
        records["first_joint"] = self.joints.add_each(ids[:, joints])
        records["first_weight"] = self.weights.add_each(np.tile(weights, (len(ids), 1)))
        return self.records.add_each(records[:, None])

    def remove(self, numbers: NDArray[np.int32]) -> None:
        records = self.records.array[numbers]
        self.records.array["row"][numbers] = 0
        self.records.give_back_each(numbers, np.ones_like(numbers))
        self.joints.give_back_each(records["first_joint"], records["joints"])
        self.weights.give_back_each(records["first_weight"], (records["targets"] + 3) // 4)
        self.forms.release_all(records["form"])

    def form_of(self, number: int) -> Form:
        form: Form = self.forms.items[self.records.array["form"][number]]
        return form

    def joints_of(self, number: int) -> NDArray[np.int64]:
        record = self.records.array[number]
        return self.joints.array[record["first_joint"] :][: record["joints"]]

    def weights_of(self, number: int) -> NDArray[np.float64]:
        """The stored ones themselves."""
        record = self.records.array[number]
        return self.weights.array[record["first_weight"] :].view(np.float64)[: record["targets"]]

    def set_weights(self, number: int, weights: Sequence[float]) -> None:
        stored = self.weights_of(number)
        if len(stored) == len(weights):  # else its mesh has changed since they were given
            stored[:] = weights

    def bend(self, number: int, subtree: Places) -> Bend:
        """A model as a part of a subtree."""
        return Bend(subtree.of(self.joints_of(number)), self.weights_of(number).tolist())
