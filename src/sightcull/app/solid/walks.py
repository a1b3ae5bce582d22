"""The stops of a tour on foot, which sees a level as its players do."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sightcull.app.solid.open_space import ELBOW_ROOM, OpenSpace
from sightcull.geometry.vectors import Quat
from sightcull.scene.camera import Camera3D

FRAMES_A_WALK = 9

_METRES_A_FRAME, _MOST_TURN_A_FRAME = 5 / 60, 3 / 60  # a run, and a turn about in a second
_FOV_Y, _NEAR = 1.1, 0.1
# Players seldom face a wall, so a walk takes the most open of a few headings.
_HEADINGS_TRIED = 4
_PLACES = 256


class Walks:
    """They start in turn at one of the scene's cameras and at eye height somewhere in the open space."""

    def __init__(self, space: OpenSpace) -> None:
        self._space = space
        self._eyes = space.eye_places(_PLACES, np.random.default_rng(0))

    def __bool__(self) -> bool:
        """False if there is nowhere to stand."""
        return len(self._eyes) > 0

    def stops(self, camera: Camera3D, *, frames: int = FRAMES_A_WALK) -> Iterator[Iterator[Camera3D]]:
        """Endless. Each stop moves `camera` through its frames."""
        random = np.random.default_rng(1)
        views = [self._space.views[number] for number in random.permutation(len(self._space.views))]
        for number, eye in enumerate(itertools.cycle(self._eyes)):
            turn = random.uniform(-1, 1) * _MOST_TURN_A_FRAME
            # A few cameras are not visited over and over: they get one walk in four.
            if views and number % (2 if len(views) > 2 else 4) == 1:
                views.append(view := views.pop(0))
                heading, pitch = (
                    math.atan2(view.back[0], view.back[2]),
                    -math.asin(np.clip(view.back[1], -1, 1)),
                )
                yield self._walk(camera, np.array(view.eye), heading, pitch, turn, frames)
            else:
                headings = random.uniform(0, math.tau, _HEADINGS_TRIED)
                runs = [self._space.clear_run(eye, _ahead(each)) for each in headings]
                yield self._walk(
                    camera, eye, headings[np.argmax(runs)], random.uniform(-0.2, 0.1), turn, frames
                )

    def _walk(
        self,
        camera: Camera3D,
        eye: NDArray[np.float64],
        heading: float,
        pitch: float,
        turn: float,
        frames: int,
    ) -> Iterator[Camera3D]:
        way = _ahead(heading)
        run = max(0.0, self._space.clear_run(eye, way) - ELBOW_ROOM)
        camera.ortho_height, camera.far = None, math.inf
        camera.fov_y, camera.near = _FOV_Y, _NEAR
        for frame in range(frames):
            camera.position = eye + way * min(run, frame * _METRES_A_FRAME)
            camera.rotation = Quat.from_euler(x=pitch, y=heading + frame * turn)
            yield camera


def _ahead(heading: float) -> NDArray[np.float64]:
    return np.array([-math.sin(heading), 0, -math.cos(heading)])
