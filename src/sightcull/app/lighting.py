"""What `--exposure` and `--shadows` do to a scene."""

import itertools
from dataclasses import dataclass

import numpy as np

from sightcull.app.cameras import default_camera, is_flat
from sightcull.app.solid.framing import subject_box
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Quat
from sightcull.scene.extents import extents
from sightcull.scene.lights import LightNode, SunLight
from sightcull.scene.scene import Scene

# Shadows fade before their distance ends, and a viewer backs away.
_SHADOW_ROOM = 1.5


@dataclass(frozen=True)
class Relighting:
    size: tuple[int, int]  # of the picture
    exposure: float | None
    shadows: bool

    def __post_init__(self) -> None:
        if self.exposure is not None:
            checks.number(self.exposure, "--exposure", low=0)

    def apply(self, scene: Scene) -> list[str]:
        """Returns any warnings."""
        if (self.shadows or self.exposure is not None) and is_flat(scene):
            option = "--shadows" if self.shadows else "--exposure"
            raise BadValueError(f"{option} is for the lights of a 3D scene, and this scene is 2D")
        if self.shadows:
            _switch_on_shadows(scene, self.size)
        if self.exposure is None:
            return []
        scene.exposure = self.exposure
        return [] if scene.root.find_all(LightNode) else ["--exposure changes nothing: there is no light"]


def _switch_on_shadows(scene: Scene, size: tuple[int, int]) -> None:
    if not scene.root.find_all(LightNode):
        # From the left, so that the framing camera, which is on the right, sees the shadows.
        scene.add(SunLight(name="sun", rotation=Quat.from_euler(x=-0.85, y=-0.8), intensity=3))
    for light in scene.root.find_all(LightNode):
        if isinstance(light, SunLight) and not light.shadows:
            light.shadow_distance, light.shadow_size = _SHADOW_ROOM * _farthest_seen(scene, size), 2048
        light.shadows = True


def _farthest_seen(scene: Scene, size: tuple[int, int]) -> float:
    """From the default camera to the far corner of what is worth seeing."""
    corners = np.array(list(itertools.product(*subject_box(extents(scene)).T)))
    return float(np.linalg.norm(corners - default_camera(scene, size).world_position, axis=1).max())
