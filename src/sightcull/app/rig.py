"""What the viewer needs of a camera, whether that is 2D or 3D."""

from collections.abc import Collection
from enum import Enum, auto
from typing import ClassVar, Protocol

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull.geometry.vectors import Vec2
from sightcull.scene.camera import Camera3D
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.frame import Frame

TURN_A_PIXEL = 0.006
NOTCHES_A_SECOND = 5
BOUNDS_COLOR, VIEW_COLOR = "#ffe14d", "#ff4de1"


class Drag(Enum):
    LEFT = auto()
    RIGHT = auto()
    PAN = auto()


class Rig(Protocol):
    """Every move starts from where the camera is, so a script can move it too."""

    HELP: ClassVar[str]

    def drag(self, kind: Drag, moved: Vec2, density: float) -> None:
        """`moved` is in the window's units, each of which is `density` pixels of the picture."""

    def zoom(self, notches: float, pixel: Vec2) -> None:
        """Positive is outward."""

    def advance(self, keys: Collection[str], seconds: float, size: tuple[int, int]) -> None:
        """Obey the keys that are held, and get ready for a picture of `size`."""

    def reset(self) -> None: ...

    def freeze(self) -> Camera2D | Camera3D:
        """A twin of the camera as it is now, in no scene."""

    def shown(self, frame: Frame, *, bounds: bool, frozen: bool) -> DrawList | FlatList:
        """What to draw of the scene's last frame, which is the twin's if `frozen`. The scene is locked."""


def widening(notches: float) -> float:
    """How many times as much is seen after so many notches of the wheel."""
    return float(1.15 ** max(-20, min(notches, 20)))
