"""Keyframes that any number of animators can share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from sightcull.assets.keyframes import Animated, Interpolation, Track
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks

_WIDTHS = {"position": 3, "rotation": 4, "scale": 3}
_LARGEST = float(np.finfo(np.float32).max)  # as in files, so that no curve through the keys overflows


class Target(NamedTuple):
    """The `nth` 3D node with this name below an animator's parent, in tree order."""

    name: str
    nth: int


PARENT = Target(".", -1)


class Clip:
    """An animation: how properties of named nodes change over time. A clip is immutable.

    `tracks` is like `{"door": {"rotation": (times, values)}}`, and the name "." is the animator's parent.
    The properties are "position", "rotation", "scale" and "morph_weights". `values` has a row for each time.
    For "cubic" it has three: the slope coming in, the value, and the slope going out. A third item after
    `values` gives a track its own interpolation.
    """

    __slots__ = ("__weakref__", "_duration", "_loaded", "_name", "_targets", "_tracks")

    def __init__(
        self,
        name: str,
        tracks: Mapping[str, Mapping[Animated, Sequence[Any]]],
        *,
        interpolation: Interpolation = "linear",
    ) -> None:
        checks.choice(interpolation, "interpolation", get_args(Interpolation))
        targets, checked = [], []
        for node, properties in _mapping(tracks, "tracks").items():
            checks.instance(node, "a node's name in tracks", str)
            for animated, keys in _mapping(properties, f"tracks[{node!r}]").items():
                checks.choice(animated, f"a property in tracks[{node!r}]", get_args(Animated))
                targets.append(PARENT if node == PARENT.name else Target(node, 0))
                checked.append(_track(animated, keys, interpolation, f"tracks[{node!r}][{animated!r}]"))
        self._fill(checks.instance(name, "name", str), targets, checked, loaded=False)

    def _fill(self, name: str, targets: Sequence[Target], tracks: Sequence[Track], *, loaded: bool) -> Self:
        self._loaded = loaded
        self._name, self._targets, self._tracks = name, tuple(targets), tuple(tracks)
        self._duration = max((float(track.times[-1]) for track in tracks), default=0.0)
        return self

    @property
    def name(self) -> str:
        """What `Animator.play` knows it by."""
        return self._name

    @property
    def duration(self) -> float:
        """The time of the last key, in seconds."""
        return self._duration

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Clip {self._name!r}, {self._duration:g} s>"


def _mapping(value: Any, name: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise BadTypeError(f"{name} must be a dict, not {checks.describe(value)}")
    return value


def _track(animated: Animated, keys: Any, interpolation: Interpolation, place: str) -> Track:
    if not isinstance(keys, tuple | list) or len(keys) not in (2, 3):
        raise BadTypeError(f"{place} must be (times, values), not {checks.describe(keys)}")
    if len(keys) == 3:
        interpolation = checks.choice(keys[2], f"the interpolation of {place}", get_args(Interpolation))
    times = checks.finite_array(keys[0], f"the times of {place}", (None,)).copy()
    if not len(times) or times[0] < 0 or (np.diff(times) < 0).any():
        raise BadValueError(f"the times of {place} must not be empty, negative or falling")
    shape = len(times), *[3] * (interpolation == "cubic"), _WIDTHS.get(animated)
    values = checks.finite_array(keys[1], f"the values of {place}", shape).copy()
    if animated == "rotation":
        rotations = values[:, 1] if interpolation == "cubic" else values
        largest = abs(rotations).max(axis=1, keepdims=True)
        if not largest.all():
            raise BadValueError(f"rotation {largest.argmin()} of {place} must not have length zero")
        rotations /= largest
        rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    if max(times[-1], abs(values).max(initial=0)) > _LARGEST:
        raise BadValueError(f"the times and values of {place} must not be larger than {_LARGEST:.2g}")
    return Track(animated, interpolation, checks.read_only(times), checks.read_only(values))
