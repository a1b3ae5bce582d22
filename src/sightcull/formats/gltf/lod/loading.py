"""Reading one level: the coarsest when the file is opened, and the others on any thread at any later time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from sightcull.assets.content import Part
from sightcull.assets.flattening import Matrices, Placed, bytes_of_copy, merge
from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.gltf.buffers import Buffers
from sightcull.formats.gltf.lod.subtrees import Piece
from sightcull.formats.gltf.models import Loaded, Models
from sightcull.formats.gltf.poses import instance_count, instance_poses
from sightcull.formats.gltf.schema import Gltf
from sightcull.formats.gltf.source import Source
from sightcull.formats.resources import Resources
from sightcull.formats.wording import Warnings, one_line
from sightcull.geometry.transforms import compose

_BYTES_PER_INSTANCE = 400


def read_pieces(source: Source, models: Models, pieces: Iterable[Piece], step: int, place: str) -> list[Part]:
    """With the materials that are `step` levels below their finest."""
    placed = list(_placed(source, models, pieces, step))
    try:
        return merge(placed)
    except FormatError as error:
        raise FormatError(f"{place}: {error}") from None


def _placed(source: Source, models: Models, pieces: Iterable[Piece], step: int) -> Iterator[Placed]:
    users: dict[int, list[tuple[int, Matrices]]] = {}  # by mesh
    for node, number, matrix, instancing in pieces:
        matrices = matrix[None]
        if instancing is not None:
            place = f"nodes[{node}].extensions.EXT_mesh_gpu_instancing"
            count = instance_count(models.accessors, instancing, place)
            source.allowance.spend(count * _BYTES_PER_INSTANCE, f"{place}: {count:,} instances")
            matrices = matrix @ compose(*instance_poses(source, models.accessors, instancing, count, place))
        users.setdefault(number, []).append((node, matrices))
    for number, nodes in users.items():
        place, matrices = f"nodes[{nodes[0][0]}].mesh", np.concatenate([each for _, each in nodes])
        for mesh, material in models.parts(number, place, step):
            size = len(matrices) * bytes_of_copy(mesh)
            source.allowance.spend(size, f"{place}: {len(matrices):,} copies in a level")
            yield Placed(mesh, material, matrices)


@dataclass(frozen=True, eq=False)
class KeptFile:
    """What stays of a file for its levels. Nothing changes it, so threads need no lock."""

    gltf: Gltf
    size: int
    embedded: dict[int, memoryview]  # the buffers that have no file of their own to be fetched from
    resources: Resources  # only ever asked for a fresh one

    @staticmethod
    def of(source: Source, buffers: Buffers, size: int) -> "KeptFile":
        embedded = buffers.embedded()
        # A data: URI that has been decoded is not kept as text too.
        kept = (
            replace(each, uri=None) if at in embedded else each for at, each in enumerate(source.gltf.buffers)
        )
        gltf = replace(source.gltf, buffers=tuple(kept), nodes=(), scenes=(), skins=(), animations=())
        return KeptFile(gltf, size, embedded, source.resources.fresh())

    def __reduce__(self) -> tuple[Any, ...]:
        embedded = {index: bytes(content) for index, content in self.embedded.items()}
        return _rebuilt, (self.gltf, self.size, embedded, self.resources)


def _rebuilt(gltf: Gltf, size: int, embedded: dict[int, bytes], resources: Resources) -> KeptFile:
    return KeptFile(
        gltf, size, {index: memoryview(content) for index, content in embedded.items()}, resources
    )


@dataclass(frozen=True, eq=False)
class LevelLoader:
    file: KeptFile
    loaded: Loaded  # what this level has in common with what is in memory anyway
    pieces: tuple[Piece, ...]
    step: int
    place: str

    def __call__(self) -> list[Part]:
        file, resources = self.file, self.file.resources.fresh()
        allowance = Allowance(file.size, resources)
        source = Source(file.gltf, file.embedded, resources, allowance, Warnings(), True)
        try:
            with np.errstate(all="ignore"):
                return read_pieces(source, Models(source, self.loaded), self.pieces, self.step, self.place)
        except FormatError as error:
            raise type(error)(one_line(str(error))) from error.__cause__
