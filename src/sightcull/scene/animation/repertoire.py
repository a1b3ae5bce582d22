"""An animator's clips, and their keys as a scene stores them for the kernels."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import rig_layout
from sightcull._kernels.rig_layout import CHANNEL, FOUR, REEL, TRACK
from sightcull._store.table import Table
from sightcull.assets.clip import Clip, Target
from sightcull.assets.keyframes import Track
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.scene.animation.runs import Runs

_PROPERTIES = {
    "position": rig_layout.POSITION,
    "rotation": rig_layout.ROTATION,
    "scale": rig_layout.SCALE,
    "morph_weights": rig_layout.WEIGHTS,
}
_INTERPOLATIONS = {"step": rig_layout.STEP, "linear": rig_layout.LINEAR, "cubic": rig_layout.CUBIC}


class Channel(NamedTuple):
    target: Target
    property: int
    four: int  # which four of the morph weights


class Repertoire:
    """It never changes, and equals any other with the same clips."""

    def __init__(self, clips: tuple[Clip, ...]) -> None:
        self.clips = clips
        self._numbers: dict[str | Clip, int] = {}
        for number, clip in reversed(list(enumerate(clips))):
            self._numbers[clip] = self._numbers[clip.name] = number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Repertoire) and self.clips == other.clips

    def __hash__(self) -> int:
        return hash(self.clips)

    def number_of(self, clip: Any) -> int:
        if not isinstance(clip, (str, Clip)):
            raise BadTypeError(f"clip must be a Clip or its name, not {checks.describe(clip)}")
        number = self._numbers.get(clip)
        if number is None:
            names = [each.name for each in self.clips]
            raise BadValueError(f"{clip!r} is not among this animator's clips, which are {names}")
        return number

    @cached_property
    def channels(self) -> dict[Channel, int]:
        """All that any clip sets, numbered so that those of one node are together."""
        found: dict[Target, set[Channel]] = {}
        for clip in self.clips:
            for channel, _ in _parts(clip):
                found.setdefault(channel.target, set()).add(channel)
        return {
            channel: n for n, channel in enumerate(each for own in found.values() for each in sorted(own))
        }

    @cached_property
    def replaceable(self) -> NDArray[np.bool_]:
        """For each channel, whether a namesake may take the place of its node once that is removed."""
        named = {target for clip in self.clips if not clip._loaded for target in clip._targets}
        return np.array([channel.target in named for channel in self.channels], np.bool_)

    def unbound_channels(self) -> NDArray[np.void]:
        records = np.zeros(len(self.channels), CHANNEL)
        records["property"] = [channel.property for channel in self.channels]
        records["four"] = [channel.four for channel in self.channels]
        return records


def _parts(clip: Clip) -> Iterator[tuple[Channel, Track]]:
    for target, track in zip(clip._targets, clip._tracks, strict=True):
        for four in range((track.values.shape[-1] + 3) // 4):
            yield Channel(target, _PROPERTIES[track.property], four), track


def _fours(values: NDArray[np.float64]) -> NDArray[np.void]:
    """Rows of up to four numbers as records."""
    records = np.zeros(len(values), FOUR)
    records["value"][:, : values.shape[1]] = values
    return records


class Library(Table[Repertoire]):
    """The repertoires of a scene's animators, each stored once."""

    def __init__(self) -> None:
        super().__init__()
        self.reels, self.tracks = Runs(REEL), Runs(TRACK)
        self.times, self.keys = Runs(np.float64), Runs(FOUR)
        self.first_reels: dict[int, int] = {}
        self._held: dict[int, list[tuple[Runs, int, int]]] = {}

    def _added(self, number: int, item: Repertoire) -> None:
        layout = _Layout()
        for clip in item.clips:
            layout.add(clip, item.channels)
        held = self._held[number] = []

        def store(runs: Runs, records: NDArray[Any]) -> int:
            held.append((runs, runs.add(records), len(records)))
            return held[-1][1]

        tracks, reels = np.array(layout.tracks, TRACK), np.array(layout.reels, REEL)
        tracks["first_time"] += store(self.times, np.frombuffer(layout.times))
        tracks["first_key"] += store(self.keys, np.frombuffer(layout.keys, FOUR))
        first = store(self.tracks, tracks)
        reels["first_track"] += first
        reels["last_track"] += first
        self.first_reels[number] = store(self.reels, reels)

    def _removing(self, number: int) -> None:
        for runs, start, length in self._held.pop(number):
            runs.give_back(start, length)


class _Layout:
    """Clips as the kernels read them. An array that many tracks share is laid out once."""

    def __init__(self) -> None:
        self.reels: list[tuple[float, int, int]] = []
        self.tracks: list[tuple[int, int, int, int, int]] = []
        self.times, self.keys = bytearray(), bytearray()
        self._first_times: dict[int | bytes, int] = {}  # by an array's id, and by its content
        self._first_keys: dict[tuple[int, int], int] = {}

    def add(self, clip: Clip, channels: dict[Channel, int]) -> None:
        first = len(self.tracks)
        for channel, track in sorted(_parts(clip), key=lambda part: channels[part[0]]):
            starts = self._first_time(track.times), self._first_key(track.values, channel.four)
            self.tracks.append(
                (channels[channel], _INTERPOLATIONS[track.interpolation], len(track.times), *starts)
            )
        self.reels.append((clip.duration, first, len(self.tracks)))

    def _first_time(self, times: NDArray[np.float64]) -> int:
        known = self._first_times
        if id(times) not in known:
            if (content := times.tobytes()) not in known:
                known[content] = len(self.times) // times.itemsize
                self.times += content
            known[id(times)] = known[content]
        return known[id(times)]

    def _first_key(self, values: NDArray[np.float64], four: int) -> int:
        if (id(values), four) not in self._first_keys:
            self._first_keys[id(values), four] = len(self.keys) // FOUR.itemsize
            self.keys += _fours(values.reshape(-1, values.shape[-1])[:, 4 * four :][:, :4]).tobytes()
        return self._first_keys[id(values), four]
