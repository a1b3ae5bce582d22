"""Nodes with any affine matrix, as a document's columns, which cannot hold a shear."""

from dataclasses import dataclass

import numpy as np

from sightcull.assets.document import ColoredLight, Document
from sightcull.assets.levels import Ladder
from sightcull.formats.svx.hierarchy import Matrix
from sightcull.geometry.decomposition import decompose
from sightcull.geometry.viewpoint import Lens


@dataclass(frozen=True)
class Row:
    name: str
    parent: int  # an earlier row, or -1 for the root
    matrix: Matrix
    content: Ladder | Lens | ColoredLight | None = None
    visible: bool = True


def document_of(rows: list[Row], warnings: list[str]) -> Document:
    """A sheared row gets a nameless parent, and keeps only a rotation itself."""
    matrices = np.array([row.matrix for row in rows])
    parts = decompose(matrices[:, :3, :3])
    places = np.cumsum(1 + parts.sheared) - 1
    outer, inner, count = places - parts.sheared, places[parts.sheared], places[-1] + 1
    positions, rotations, scales = np.zeros((count, 3)), np.zeros((count, 4)), np.ones((count, 3))
    positions[outer], rotations[outer], scales[outer] = matrices[:, :3, 3], parts.rotations, parts.scales
    rotations[inner] = parts.inner_rotations
    parents = np.empty(count, np.int32)
    parents[outer], parents[inner], parents[0] = places[[row.parent for row in rows]], inner - 1, -1
    placed: dict[int, Row] = dict(zip(places.tolist(), rows, strict=True))
    contents = [(place, row.content) for place, row in placed.items()]
    return Document(
        format="svx",
        names=[placed[place].name if place in placed else "" for place in range(count)],
        parents=parents,
        positions=positions,
        rotations=rotations,
        scales=scales,
        model_of=np.full(count, -1, np.int32),
        models=[],
        cameras={place: each for place, each in contents if isinstance(each, Lens)},
        warnings=warnings,
        lights={place: each for place, each in contents if isinstance(each, ColoredLight)},
        hidden=[place for place, row in placed.items() if not row.visible],
        ladders={place: each for place, each in contents if isinstance(each, Ladder)},
    )
