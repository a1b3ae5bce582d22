"""How wrong each level looks, which decides when the next one is wanted."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sightcull.assets.content import Content
from sightcull.formats.gltf.lod.estimates import Headers
from sightcull.formats.gltf.lod.stages import Stage
from sightcull.geometry.areas import surface_area
from sightcull.geometry.decomposition import Floats
from sightcull.geometry.view import DEFAULT_SIZE

_FOV_Y = 1.0  # a camera's default
_LEAST_COVERAGE = 1e-6  # about a pixel
# How far a simplified surface strays, as a share of the side of a square as large as its mean triangle.
_ERROR_PER_SIDE = 0.15
_PLAIN_PIXELS = 32**2  # what a level without images counts as, if the finest has some
_FIRST_GUESS, _GROWTH, _LARGEST_GUESS = 256**2, 4, 8192**2  # pixels of images whose headers are not at hand
_LEAST_RATIO = 1.1  # of a level's flaw to the next one's
_SMALLEST_FLAW = 1e-3  # times the model's radius, where nothing tells two levels apart
_SMALLEST_SIDE = 1e-30  # keeps products of sizes above 0


class Flaw(NamedTuple):
    error: float
    texel_size: float

    @property
    def size(self) -> float:
        return math.hypot(*self)

    def resized(self, size: float) -> "Flaw":
        return (
            Flaw(self.error / self.size * size, self.texel_size / self.size * size)
            if self.size
            else Flaw(size, 0.0)
        )


def flaws_of(stages: Sequence[Stage], headers: Headers, base: Content, bounds: Floats) -> list[Flaw]:
    """Their sizes fall strictly, and only the last can be 0."""
    sides: list[float] = np.maximum(bounds[1] - bounds[0], _SMALLEST_SIDE).tolist()
    flaws = list(_estimated(stages, headers, base, sides))
    if any(stage.coverage is not None for stage in stages):
        flaws = list(_as_authored(stages, flaws, sides))
    for order in reversed(range(len(flaws) - 1)):
        size, finer = flaws[order].size, flaws[order + 1].size
        wanted = (
            max(size, _LEAST_RATIO * finer) if size else 2 * finer or _SMALLEST_FLAW * math.hypot(*sides) / 2
        )
        flaws[order] = flaws[order].resized(wanted)
    return flaws


def _estimated(
    stages: Sequence[Stage], headers: Headers, base: Content, sides: list[float]
) -> Iterator[Flaw]:
    x, y, z = sides
    # The base may be a mere card, so it counts for no less than half the surface of the box, or of a rod.
    area = max(_area(base), x * y + y * z + z * x, max(sides) ** 2 / 100)
    for stage, pixels in zip(stages, _pixels(stages, headers), strict=True):
        elements = stage.geometry.elements
        error = _ERROR_PER_SIDE * math.sqrt(area / elements) if elements else math.hypot(*sides) / 2
        yield Flaw(
            0.0 if stage.tier is stages[-1].tier else error, math.sqrt(area / pixels) if pixels else 0.0
        )


def _as_authored(stages: Sequence[Stage], estimates: list[Flaw], sides: list[float]) -> Iterator[Flaw]:
    """A stage without a coverage is kept between its neighbours, so that it moves none of their switches."""
    before = math.inf
    for stage, estimate in zip(stages[:-1], estimates, strict=False):
        if stage.coverage is not None:
            flaw = Flaw(_pixel_at(stage.coverage, sides), 0.0)
        else:
            error = 0.0 if stage.tier.coverage is None else _pixel_at(stage.tier.coverage, sides)
            flaw = Flaw(error, estimate.texel_size)
            if math.isfinite(before):
                flaw = flaw.resized(min(flaw.size or before / 2, before / _LEAST_RATIO))
        before = flaw.size or math.inf
        yield flaw
    yield Flaw(0.0, 0.0)


def _pixel_at(coverage: float, sides: list[float]) -> float:
    """A pixel's width at the near side of a box, when the sphere round it covers this share of the screen."""
    width, height = DEFAULT_SIZE
    focal = height / 2 / math.tan(_FOV_Y / 2)
    radius_on_screen = math.sqrt(max(coverage, _LEAST_COVERAGE) * width * height / math.pi)
    distance = math.hypot(*sides) / 2 * focal / radius_on_screen
    return (distance - min(sides) / 2) / focal


def _pixels(stages: Sequence[Stage], headers: Headers) -> list[int]:
    """Of each stage's largest image, or 0 where none is missed."""
    guesses: dict[int, int] = {}
    counts: list[int] = []
    for stage in stages:
        guess = min(_GROWTH * counts[-1], _LARGEST_GUESS) if counts and counts[-1] else _FIRST_GUESS
        sizes = {use.image: headers[use.image].size for use in stage.uses}
        each = (math.prod(size) if size else guesses.setdefault(at, guess) for at, size in sizes.items())
        counts.append(max(each, default=0))
    return [count or _PLAIN_PIXELS * (counts[-1] > 0) for count in counts]


def _area(content: Content) -> float:
    return sum(surface_area(mesh.positions, mesh.indices) for mesh, _ in content.parts if mesh.triangle_count)
