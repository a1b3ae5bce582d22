"""Skins as skeletons. Those with the same joints and matrices are one."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.deformation import Skeleton
from sightcull.errors import FormatError
from sightcull.formats.gltf.accessors import Accessors
from sightcull.formats.gltf.schema import Skin
from sightcull.formats.gltf.source import Source
from sightcull.geometry.checks import read_only

_BYTES_PER_MATRIX = 96


class Skeletons:
    def __init__(self, source: Source, accessors: Accessors, row_of: Mapping[int, int]) -> None:
        """`row_of` gives the row that has the whole transform of a node of the file."""
        self._source = source
        self._accessors = accessors
        self._row_of = row_of
        self._by_index: dict[int, Skeleton] = {}
        self._by_content: dict[object, Skeleton] = {}
        self._matrices: dict[object, NDArray[np.float64]] = {}

    def get(self, index: int) -> Skeleton:
        if index not in self._by_index:
            skin = self._source.gltf.skins[index]
            content = (skin.joints, skin.inverse_bind_matrices)
            if content not in self._by_content:
                self._by_content[content] = self._skeleton(skin, f"skins[{index}]")
            self._by_index[index] = self._by_content[content]
        return self._by_index[index]

    def _skeleton(self, skin: Skin, place: str) -> Skeleton:
        count = len(skin.joints)
        key = (skin.inverse_bind_matrices, count)
        if key not in self._matrices:
            self._source.allowance.spend(count * _BYTES_PER_MATRIX, f"{place}: {count:,} joints")
            self._matrices[key] = read_only(self._inverse_binds(*key, place))
        joints = np.array([self._row_of[joint] for joint in skin.joints], np.int32)
        return Skeleton(read_only(joints), self._matrices[key])

    def _inverse_binds(self, accessor: int | None, count: int, place: str) -> NDArray[np.float64]:
        if accessor is None:
            return np.tile(np.eye(3, 4), (count, 1, 1))
        values = self._accessors.read(accessor, ("MAT4",), f"{place}.inverseBindMatrices")
        if values.stored.dtype.kind != "f":
            raise FormatError(f"{values.place}: matrices must be floats, not integers")
        if len(values.stored) < count:
            raise FormatError(
                f"{values.place}: it has {len(values.stored):,} matrices, but the skin has {count:,} joints"
            )
        columns = values._replace(stored=values.stored[:count]).finite_floats().reshape(-1, 4, 4)
        if (np.abs(columns[:, :, 3] - (0, 0, 0, 1)) > 1e-4).any():
            self._source.warnings.add(values.place, "the last row of each matrix is taken as 0, 0, 0, 1")
        return np.ascontiguousarray(columns[:, :, :3].transpose(0, 2, 1), np.float64)
