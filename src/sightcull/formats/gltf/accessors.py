"""Accessors as arrays: interleaved, sparse, quantised, or with no bytes behind them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.gltf.buffers import Buffers
from sightcull.formats.gltf.schema import Accessor, Sparse, SparseIndices, SparseValues
from sightcull.formats.gltf.source import Source, look_up

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Values(NamedTuple):
    """An accessor's elements, one a row, still in the type that they are stored in."""

    stored: NDArray[Any]
    normalized: bool
    place: str

    def floats(self) -> NDArray[np.float32]:
        if self.normalized and self.stored.dtype.kind != "f":
            fractions = np.divide(self.stored, np.iinfo(self.stored.dtype).max, dtype=np.float32)
            clamped: NDArray[np.float32] = np.maximum(fractions, -1)  # -128 and -127 both stand for -1
            return clamped
        return np.ascontiguousarray(self.stored, np.float32)

    def finite_floats(self) -> NDArray[np.float32]:
        floats = self.floats()
        finite = np.isfinite(floats)
        if not finite.all():
            raise FormatError(f"{self.place}: it holds {floats[~finite][0]}, but numbers must be finite")
        return floats


class Accessors:
    def __init__(self, source: Source, buffers: Buffers) -> None:
        self._source = source
        self._buffers = buffers
        self._read: dict[int, NDArray[Any]] = {}

    def describe(self, index: int, types: tuple[str, ...] | None, referrer: str) -> Accessor:
        accessor = look_up(self._source.gltf.accessors, "accessors", index, referrer)
        if types and accessor.type not in types:
            wanted = " or ".join(types)
            raise FormatError(f"{referrer}: accessors[{index}] must be {wanted}, not {accessor.type}")
        return accessor

    def read(self, index: int, types: tuple[str, ...], referrer: str) -> Values:
        accessor = self.describe(index, types, referrer)
        place = f"accessors[{index}]"
        if index not in self._read:
            self._read[index] = self._elements(accessor, place)
        return Values(self._read[index], accessor.normalized, f"{place} (for {referrer})")

    def _elements(self, accessor: Accessor, place: str) -> NDArray[Any]:
        component = np.dtype(COMPONENTS[accessor.component_type])
        shape = (accessor.count, WIDTHS[accessor.type])
        stored = None if accessor.buffer_view is None else self._in_view(accessor, shape, component, place)
        if stored is not None and accessor.sparse is None:
            return stored
        size = shape[0] * shape[1] * component.itemsize
        self._source.allowance.spend(size, f"{place}: {accessor.count:,} elements")
        elements = np.zeros(shape, component) if stored is None else stored.copy()
        if accessor.sparse is not None:
            self._substitute(elements, accessor.sparse, f"{place}.sparse")
        return elements

    def _substitute(self, elements: NDArray[Any], sparse: Sparse, place: str) -> None:
        count, width = elements.shape
        if sparse.count > count:
            raise FormatError(f"{place}: its count is {sparse.count:,}, but the accessor's is {count:,}")
        component = np.dtype(COMPONENTS[sparse.indices.component_type])
        rows = self._in_view(sparse.indices, (sparse.count, 1), component, f"{place}.indices")[:, 0]
        values = self._in_view(sparse.values, (sparse.count, width), elements.dtype, f"{place}.values")
        if len(rows) and rows.max() >= count:
            raise FormatError(f"{place}.indices: index {rows.max()} is out of range for {count:,} elements")
        elements[rows] = values

    def _in_view(
        self,
        part: Accessor | SparseIndices | SparseValues,
        shape: tuple[int, int],
        component: np.dtype[Any],
        place: str,
    ) -> NDArray[Any]:
        """An array over the bytes of the part's buffer view, without a copy."""
        index, (count, width) = part.buffer_view, shape
        assert index is not None
        content = self._buffers.view(index, f"{place}.bufferView")
        if count == 0:
            return np.empty(shape, component)
        size = width * component.itemsize
        view = self._source.gltf.buffer_views[index]
        stride = view.byte_stride or size
        if stride < size:
            raise FormatError(
                f"{place}: its elements have {size} bytes, but bufferViews[{index}].byteStride is {stride}"
            )
        end = part.byte_offset + (count - 1) * stride + size
        if end > len(content):
            raise FormatError(
                f"{place}: its {count:,} elements end at byte {end:,}, "
                f"but bufferViews[{index}] has {len(content):,} bytes"
            )
        # NumPy reads from any address, but an offset that glTF forbids is often a wrong one.
        if any(step % component.itemsize for step in (view.byte_offset + part.byte_offset, stride)):
            self._source.warnings.add(place, "its data is misaligned, and is read where it lies")
        return np.ndarray(shape, component, content, part.byte_offset, (stride, component.itemsize))
