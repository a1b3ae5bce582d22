"""The switches of the culling stages, and the reasons that they give."""

from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Literal

from sightcull.geometry import checks


@dataclass(frozen=True, kw_only=True)
class Culling:
    """Which stages run. They change what a picture costs, not its pixels. `Culling.OFF` has all off.

    `frustum` drops what is outside the view, and `hierarchy` lets it decide for whole regions at once.
    `casters` drops the lights and the shadow casters that cannot change the view. `occlusion` drops what is
    behind other things, and needs `frustum`. Only its "gpu" can change the picture, by being late.
    """

    frustum: bool = True
    hierarchy: bool = True
    casters: bool = True
    occlusion: Literal["cpu", "gpu", "off"] = "cpu"

    OFF: ClassVar["Culling"]
    """Every stage off: all that is shown is drawn."""

    def __post_init__(self) -> None:
        for name in ("frustum", "hierarchy", "casters"):
            object.__setattr__(self, name, checks.flag(getattr(self, name), name))
        checks.choice(self.occlusion, "occlusion", ("cpu", "gpu", "off"))


Culling.OFF = Culling(frustum=False, hierarchy=False, casters=False, occlusion="off")


class Reason(StrEnum):
    """Why a node is or is not in a frame. Of several reasons against it, the first here is given."""

    DRAWN = "drawn"
    """It is in the frame, or it lights the frame."""
    HIDDEN = "hidden"
    """It or an ancestor is not `visible`, or it is detached."""
    OTHER_LAYER = "other layer"
    """It shares no layer with the camera, or is in the space, 2D or 3D, that the camera does not see."""
    OUTSIDE = "outside"
    """It is outside the view, or its light does not reach the view."""
    CLIPPED = "clipped"
    """It is a 2D node outside a `clip` of its own or of an ancestor."""
    OCCLUDED = "occluded"
    """It, or all that it lights, is behind other things."""
