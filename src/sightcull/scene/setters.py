"""Putting the compiled position setter in front of the plain ones. Only the speed changes."""

from functools import cache

from sightcull._kernels.setter import position_setter
from sightcull._store.store import Records
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.home import Handle
from sightcull.scene.node3d import Node3D

_PLAIN = {kind: (vars(kind)["position"], axes) for kind, axes in ((Node2D, 2), (Node3D, 3))}


@cache
def load_position_setters() -> None:
    slots = (
        vars(Handle)["_sc_home"],
        vars(Handle)["_sc_row"],
        vars(Records)["records"],
        vars(Records)["touched"],
    )
    for kind, (plain, axes) in _PLAIN.items():
        setattr(kind, "position", plain.setter(position_setter(plain.fset, axes, *slots)))  # noqa: B010
