"""One sequence of levels from those of a node and those of its materials."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sightcull.assets.levels import MOST_LEVELS
from sightcull.formats.gltf.lod.estimates import (
    Geometry,
    ImageUse,
    geometry_of,
    image_uses,
    materials_of,
)
from sightcull.formats.gltf.lod.links import Links
from sightcull.formats.gltf.lod.plans import Plan, Tier
from sightcull.formats.gltf.materials import coarser_material
from sightcull.formats.gltf.source import Source

_BYTES_PER_STAGE, _BYTES_PER_MATERIAL = 4096, 400


class Stage(NamedTuple):
    tier: Tier
    step: int  # how many levels below their finest its materials are
    materials: frozenset[int | None]
    uses: frozenset[ImageUse]
    geometry: Geometry
    coverage: float | None  # from which the next stage is wanted


def stages_of(source: Source, links: Links, plan: Plan) -> list[Stage]:
    """The coarsest first."""
    gltf, stages = source.gltf, []
    used = [materials_of(gltf, tier.pieces) for tier in plan.tiers]
    chains = [
        {
            index: len(links.materials[index])
            for index in each
            if index is not None and index in links.materials
        }
        for each in used
    ]
    for tier, finest, chained, steps in zip(plan.tiers, used, chains, _steps(chains), strict=True):
        geometry = geometry_of(gltf, tier.pieces)
        size = len(steps) * (_BYTES_PER_STAGE + len(finest) * _BYTES_PER_MATERIAL)
        source.allowance.spend(size, f"nodes[{tier.node}]: its levels")
        for step in steps:
            materials = frozenset(coarser_material(gltf, index, step) for index in finest)
            uses = frozenset(use for index in materials for use in image_uses(gltf, index))
            coverage = tier.coverage if step == steps[-1] else None
            if step and len(plan.tiers) == 1:
                coverage = min(_coverages(links, chained, step), default=None)
            stages.append(Stage(tier, step, materials, uses, geometry, coverage))
    if len(stages) <= MOST_LEVELS:
        return stages
    source.warnings.add(f"nodes[{plan.tiers[-1].node}]", f"only {MOST_LEVELS} of its levels are used")
    return [stages[order * (len(stages) - 1) // (MOST_LEVELS - 1)] for order in range(MOST_LEVELS)]


def _steps(chains: list[dict[int, int]]) -> Iterator[range]:
    """Those of each tier, given the coarsest step of each of its materials that has levels.

    Tiers with the same material divide its steps among them, so that it never gets coarser on the way up.
    """
    users = Counter(index for chained in chains for index in chained)
    reached: dict[int, int] = {}
    for chained in chains:
        first = min(
            (reached[index] for index in chained if index in reached),
            default=max(chained.values(), default=0),
        )
        share = (first + 1) // max((users[index] for index in chained), default=1)
        yield range(first, first - max(share, 1), -1)
        reached |= dict.fromkeys(chained, max(first - share, 0))
        users.subtract(chained.keys())


def _coverages(links: Links, materials: Iterable[int], step: int) -> Iterator[float]:
    for index in materials:
        if (given := links.coverages("materials", index)) and step <= len(given):
            yield given[step - 1]
