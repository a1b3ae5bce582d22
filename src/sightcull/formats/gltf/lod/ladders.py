"""Plans as ladders: the coarsest level of each is read, and the others are described."""

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress

from sightcull.assets.content import NOTHING, Content, Part, content_of
from sightcull.assets.flattening import bytes_of_copy
from sightcull.assets.levels import Ladder, Level
from sightcull.errors import FormatError
from sightcull.formats.allowance import PASSING_SHARE
from sightcull.formats.gltf.lod.estimates import Header, Headers, declared_bounds, images_cost
from sightcull.formats.gltf.lod.flaws import flaws_of
from sightcull.formats.gltf.lod.links import Links
from sightcull.formats.gltf.lod.loading import KeptFile, LevelLoader, read_pieces
from sightcull.formats.gltf.lod.plans import Plan
from sightcull.formats.gltf.lod.stages import Stage, stages_of
from sightcull.formats.gltf.models import Loaded, Models
from sightcull.formats.gltf.source import Source
from sightcull.geometry.checks import read_only
from sightcull.geometry.decomposition import Floats

_LARGEST_COST = 2**50  # counts in a damaged level can be anything


class Ladders:
    def __init__(
        self, source: Source, links: Links, models: Models, plans: Iterable[Plan], name: str, size: int
    ) -> None:
        """`models` must have read the ordinary nodes by now. `name` and `size` are the file's."""
        self._source = source
        self._models = models
        self._name = name
        users = Counter(models.textures.images.keys())
        self._stages = {plan: stages_of(source, links, plan) for plan in dict.fromkeys(plans)}
        self._bases = {plan: self._read(stages[0]) for plan, stages in self._stages.items()}
        for stages in self._stages.values():
            users.update(_images(stages))
        self._shared = {image for image, count in users.items() if count > 1}
        for image in sorted(self._shared):
            with suppress(FormatError):  # then only finer levels use it, and each fails when it is loaded
                models.textures.keep_packed(image)
        self._headers = Headers(source.gltf, models.buffers)
        for index, texture in models.textures.images.items():
            self._headers[index] = Header(None if texture is None else texture.size, 0)
        self._file = KeptFile.of(source, models.buffers, size)

    def get(self, plan: Plan) -> Ladder:
        stages, parts = self._stages[plan], self._bases[plan]
        loaded = self._loaded(stages, parts)
        shared = frozenset(each._image for at, each in loaded.images.items() if each and at in self._shared)
        base = content_of(parts, shared)
        base.unpack()
        loaders = [
            LevelLoader(self._file, loaded, each.tier.pieces, each.step, _place(each)) for each in stages
        ]
        declared = declared_bounds(self._source.gltf, stages[-1].tier.pieces)
        if base is NOTHING:  # which a scene would take for a level that failed, and replace at any distance
            base = Content(NOTHING.parts, 0, self._bounds_above(stages, loaders))
        flaws = flaws_of(stages, self._headers, base, base.bounds if declared is None else declared)
        levels = []
        for stage, loader, (error, texel_size) in zip(stages, loaders, flaws, strict=True):
            cost = base.cost if stage is stages[0] else self._cost(stage, loaded.images)
            name = f"{self._name}: {_place(stage)}" if self._name else _place(stage)
            if stage.step:
                name += f" with material level {stage.step}"
            level = Level(loader, cost=max(cost, 1), error=error, texel_size=texel_size, name=name)
            level._is_file = True
            level._triangles, level._shared = stage.geometry.triangles, shared
            levels.append(level)
        return Ladder(tuple(levels), base, 0, base.bounds)

    def _read(self, stage: Stage) -> list[Part]:
        return read_pieces(self._source, self._models, stage.tier.pieces, stage.step, _place(stage))

    def _loaded(self, stages: list[Stage], base: list[Part]) -> Loaded:
        """No more than this ladder can use, so that it keeps nothing of the file's other models alive."""
        materials = {index for stage in stages for index in stage.materials}
        return self._models.loaded(_images(stages), materials, [mesh for mesh, _ in base])

    def _cost(self, stage: Stage, in_memory: Collection[int]) -> int:
        own = [use for use in stage.uses if use.image not in in_memory]
        return min(stage.geometry.cost + images_cost(own, self._headers), _LARGEST_COST)

    def _bounds_above(self, stages: list[Stage], loaders: list[LevelLoader]) -> Floats:
        """A model that starts as nothing needs a box, or no camera would ever want more of it."""
        for stage in stages[:0:-1]:
            if (bounds := declared_bounds(self._source.gltf, stage.tier.pieces)) is not None:
                return read_only(bounds)
        for loader in loaders[1:]:
            if (content := content_of(loader())) is not NOTHING:
                # It is dropped again, but any number of nodes could ask for the same work.
                size = sum(bytes_of_copy(mesh) for mesh, _ in content.parts)
                self._source.allowance.spend(int(PASSING_SHARE * size), f"{loader.place}: finding its bounds")
                return content.bounds
        return NOTHING.bounds


def _images(stages: list[Stage]) -> set[int]:
    return {use.image for stage in stages for use in stage.uses}


def _place(stage: Stage) -> str:
    return f"nodes[{stage.tier.node}]"
