"""Putting the compiled position setter in front of the plain ones. Only the speed changes."""

from functools import cache

from sightcull._kernels.setter import position_setter, stager
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.home import Desk, Handle
from sightcull.scene.node3d import Node3D

_PLAIN = {kind: (vars(kind)["position"], axes) for kind, axes in ((Node2D, 2), (Node3D, 3))}


@cache
def load_position_setters() -> None:
    slots = [vars(Handle)[name] for name in ("_sc_desk", "_sc_row")]
    slots += [vars(Desk)[name] for name in ("records", "target", "touched", "writer")]
    Desk.stage_row = stager(*slots)
    for kind, (plain, axes) in _PLAIN.items():
        setattr(kind, "position", plain.setter(position_setter(plain.fset, axes, *slots)))  # noqa: B010
