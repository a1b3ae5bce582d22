"""An animation's samplers as tracks. What the file shares is read once and stays shared."""

import numpy as np

from sightcull.assets.keyframes import Animated, Interpolation, Track
from sightcull.errors import FormatError
from sightcull.formats.gltf.accessors import Accessors, Values
from sightcull.formats.gltf.poses import ZERO_ROTATION
from sightcull.formats.gltf.schema import AnimationSampler
from sightcull.formats.gltf.source import Source
from sightcull.geometry.checks import read_only
from sightcull.geometry.decomposition import Floats, unit_quaternions

_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
_TYPES = {"position": "VEC3", "rotation": "VEC4", "scale": "VEC3", "morph_weights": "SCALAR"}
_BYTES_PER_NUMBER = 16  # once here, and once in a scene


class Tracks:
    def __init__(self, source: Source, accessors: Accessors) -> None:
        self._source = source
        self._accessors = accessors
        self._times: dict[tuple[int, float], Floats] = {}
        self._values: dict[object, Floats] = {}
        self._tracks: dict[object, Track] = {}

    def times(self, sampler: AnimationSampler, delay: float, place: str) -> Floats:
        """The times of the keys, `delay` later than in the file. There may be none."""
        key = (sampler.input, delay)
        if key not in self._times:
            values = self._accessors.read(sampler.input, ("SCALAR",), f"{place}.input")
            times = self._numbers(values)[:, 0]
            falls = np.flatnonzero(times[1:] < times[:-1])
            if len(falls):
                before, after = times[falls[0] :][:2]
                raise FormatError(
                    f"{values.place}: times must not fall, but {after:.9g} follows {before:.9g}"
                )
            self._times[key] = read_only(times + delay)
        return self._times[key]

    def get(
        self, sampler: AnimationSampler, property: Animated, width: int, delay: float, place: str
    ) -> Track:
        if sampler.interpolation not in _INTERPOLATIONS:
            self._source.warnings.add(place, "its interpolation is unknown, so it is linear")
        interpolation = _INTERPOLATIONS.get(sampler.interpolation, "linear")
        key = (sampler.input, sampler.output, interpolation, property, width, delay)
        if key not in self._tracks:
            times = self.times(sampler, delay, place)
            shape = (len(times), 3, width) if interpolation == "cubic" else (len(times), width)
            values = self._output(sampler.output, property, shape, f"{place}.output")
            self._tracks[key] = Track(property, interpolation, times, values)
        return self._tracks[key]

    def _output(self, accessor: int, property: Animated, shape: tuple[int, ...], referrer: str) -> Floats:
        key = (accessor, _TYPES[property], shape)
        if key not in self._values:
            values = self._accessors.read(accessor, (_TYPES[property],), referrer)
            count, each = len(values.stored), int(np.prod(shape[1:])) // values.stored.shape[1]
            if count != shape[0] * each:
                raise FormatError(
                    f"{values.place}: it has {count:,} elements, but {shape[0]:,} keys need {each:,} each"
                )
            if property in ("rotation", "morph_weights"):  # as integers, these can only be fractions
                values = values._replace(normalized=True)
            padding = int(np.prod(shape[:-1])) * (-shape[-1] % 4)  # a scene stores keys as fours
            numbers = self._numbers(values, padding).reshape(shape)
            if property == "rotation":
                rotations = numbers[:, 1] if numbers.ndim == 3 else numbers
                rotations[:], zero = unit_quaternions(rotations)
                if zero.any():
                    self._source.warnings.add(values.place, ZERO_ROTATION)
            self._values[key] = read_only(numbers)
        return self._values[key]

    def _numbers(self, values: Values, padding: int = 0) -> Floats:
        size = (values.stored.size + padding) * _BYTES_PER_NUMBER
        self._source.allowance.spend(size, f"{values.place}: {len(values.stored):,} elements")
        return values.finite_floats().astype(np.float64)
