"""What the viewer needs of a camera, whether that is 2D or 3D."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import Any, ClassVar, Protocol

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull.formats.wording import one_line
from sightcull.geometry.vectors import Vec2
from sightcull.scene.camera import Camera3D
from sightcull.scene.culling import Culling, Reason
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.frame import Frame
from sightcull.scene.node import Node

TURN_A_PIXEL = 0.006
NOTCHES_A_SECOND = 5
BOUNDS_COLOR, VIEW_COLOR, CHOSEN_COLOR = "#ffe14d", "#ff4de1", "#3dffd8"
_LONGEST_NAME = 40


class Drag(Enum):
    LEFT = auto()
    RIGHT = auto()
    PAN = auto()


class Probe(Protocol):
    """Questions about the locked scene's last frame. `shown` is the rig's kind of list."""

    def with_culled(self, shown: Any) -> DrawList | FlatList:
        """With a ghost of each object in the window that the frame lacks."""

    def pick(self, pixel: Vec2, skipped: Sequence[Node]) -> Node | None:
        """The nearest of the other objects at a pixel of the window, be it drawn or a ghost."""

    def marked(self, shown: Any, node: Node) -> DrawList | FlatList:
        """With the bounds that the node is culled by."""

    def cause(self, node: Node, reason: Reason, culling: Culling) -> str:
        """More about a node that is drawn, outside or occluded."""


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

    def probe(self, frame: Frame, *, frozen: bool, ghosts: bool) -> Probe:
        """For the same frame. Only a frozen one has `ghosts`."""


def name_of(node: Node) -> str:
    return type(node).__name__ + (f' "{one_line(node.name[:_LONGEST_NAME])}"' if node.name else "")


def is_in_scene(node: Node, frame: Frame) -> bool:
    return not node.is_removed and node.scene is frame._tree.scene


def widening(notches: float) -> float:
    """How many times as much is seen after so many notches of the wheel."""
    return float(1.15 ** max(-20, min(notches, 20)))
