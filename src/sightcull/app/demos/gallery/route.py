"""The walk through the gallery: up and down its aisles, stepping close to a scan every few metres."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos.gallery.plan import AISLES, HALF_LENGTH, IN_A_ROW, SPACING, places
from sightcull.geometry.vectors import Quat, Vec3

FOV_Y, NEAR = 0.9, 0.05

_EYE_HEIGHT, _SPEED = 1.6, 1.4
_VISITED = (2, 6, 13, 18, 22)  # along an aisle, on its two sides in turn
_CLOSEST, _SECONDS_A_VISIT = 0.5, 4.0
_TURN_A_SECOND = 0.8
_TICK, _SMOOTHING_TICKS = 0.05, 41


class Route:
    """A loop that takes `seconds`. At the times in `visits`, by scan, it is closest to one."""

    def __init__(self) -> None:
        marks = list(_marks())
        eyes, targets = (np.array([mark[part] for mark in (*marks, marks[0])]) for part in (0, 1))
        x, y, z = (targets - eyes).T
        headings, pitches = np.unwrap(np.arctan2(-x, -z)), np.arctan2(y, np.hypot(x, z))
        walks = np.linalg.norm(np.diff(eyes, axis=0), axis=1) / _SPEED
        takes = np.maximum(walks, abs(np.diff(headings)) / _TURN_A_SECOND)
        visits = {place: mark[2] for place, mark in enumerate(marks) if mark[2] is not None}
        takes[list(visits)] = _SECONDS_A_VISIT
        times = np.r_[0, takes.cumsum()]
        self.seconds = float(times[-1])
        self.visits = {number: float(times[place]) + _SECONDS_A_VISIT / 2 for place, number in visits.items()}
        # Corners are rounded by averaging over time, with the laps before and after for the ends.
        self._ticks = np.arange(-_SMOOTHING_TICKS, self.seconds / _TICK + _SMOOTHING_TICKS) * _TICK
        (laps, within), window = np.divmod(self._ticks, self.seconds), np.hanning(_SMOOTHING_TICKS)
        self._tracks = [
            np.convolve(
                np.interp(within, times, each) + laps * (each[-1] - each[0]), window / window.sum(), "same"
            )
            for each in (*eyes.T, pitches, headings)
        ]

    def pose(self, seconds: float) -> tuple[Vec3, Quat]:
        """A camera's position and rotation."""
        time = seconds % self.seconds
        x, y, z, pitch, heading = (float(np.interp(time, self._ticks, track)) for track in self._tracks)
        return Vec3(x, y, z), Quat.from_euler(x=pitch, y=heading)


def _marks() -> Iterator[tuple[NDArray[np.float64], NDArray[np.float64], int | None]]:
    """Each eye, what it looks at, and the scan whose visit starts there."""
    tops, _, extents = places()
    end = HALF_LENGTH - 2.2
    for aisle, z in enumerate(AISLES):
        way = (-1) ** aisle
        ahead = np.array([way, -0.08, 0])
        yield (eye := np.array([-way * (end - 1), _EYE_HEIGHT, z])), eye + ahead, None
        for turn, along in enumerate(_VISITED[::way]):
            side = (turn + aisle) % 2
            number = (2 * aisle + side) * IN_A_ROW + along
            middle = tops[number] + (0, 0.55 * extents[number, 1], 0)
            reach, out = _CLOSEST + max(extents[number, ::2].mean() / 2, 0.2), 1 - 2 * side
            yield (eye := np.array([middle[0] - way * 1.4 * SPACING, _EYE_HEIGHT, z])), eye + ahead, None
            for angle, visited in ((-0.6, number), (0.1, None)):
                offset = np.array([way * math.sin(angle), 0.25, out * math.cos(angle)])
                yield middle + reach * offset, middle, visited
            yield (eye := np.array([middle[0] + way * 0.6 * SPACING, _EYE_HEIGHT, z])), eye + ahead, None
        yield (eye := np.array([way * (end - 1), _EYE_HEIGHT, z])), eye + ahead, None
        following = AISLES[(aisle + 1) % len(AISLES)]
        across = math.copysign(1, following - z)
        for corner in (z + across, following - across):
            yield (
                (eye := np.array([way * end, _EYE_HEIGHT, corner])),
                eye + np.array([-0.3 * way, -0.08, across]),
                None,
            )
