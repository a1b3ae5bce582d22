"""The array types that kernels declare, and arrays that start on a cache line."""

import mmap
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

CACHE_LINE = 64
_OWN_PAGES = 2**20

# Kernels widen what they read from narrow fields, so that each helper is compiled for one set of types.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
# An index that is known not to be negative saves Numba's wrap-around, a quarter of a tight loop.
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]


def array_type(dtype: DTypeLike, dimensions: int = 1, *, read_only: bool = False) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", readonly=read_only)


# A kernel only reads an argument whose type ends in `In`, so the array may be read-only.
Bools: TypeAlias = Annotated[NDArray[np.bool_], array_type(np.bool_)]
Words: TypeAlias = Annotated[NDArray[np.uint64], array_type(np.uint64)]
Uint16s: TypeAlias = Annotated[NDArray[np.uint16], array_type(np.uint16)]
Int32s: TypeAlias = Annotated[NDArray[np.int32], array_type(np.int32)]
Int64s: TypeAlias = Annotated[NDArray[np.int64], array_type(np.int64)]
Int64sIn: TypeAlias = Annotated[NDArray[np.int64], array_type(np.int64, read_only=True)]
IntTable: TypeAlias = Annotated[NDArray[np.int64], array_type(np.int64, 2)]
Floats: TypeAlias = Annotated[NDArray[np.float64], array_type(np.float64)]
FloatsIn: TypeAlias = Annotated[NDArray[np.float64], array_type(np.float64, read_only=True)]
Table32: TypeAlias = Annotated[NDArray[np.float32], array_type(np.float32, 2)]
Table32In: TypeAlias = Annotated[NDArray[np.float32], array_type(np.float32, 2, read_only=True)]
Table64: TypeAlias = Annotated[NDArray[np.float64], array_type(np.float64, 2)]
Table64In: TypeAlias = Annotated[NDArray[np.float64], array_type(np.float64, 2, read_only=True)]


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeroed records that straddle no more cache lines than they must. Untouched pages take no memory."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype)


def passing_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """The same, for a large array that will soon go. The C library would keep its memory from the system."""
    size = count * np.dtype(dtype).itemsize
    if size < _OWN_PAGES:
        return aligned_zeros(count, dtype)
    try:
        return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype)
    except OSError as error:
        raise MemoryError(f"cannot allocate {size} bytes") from error


def with_room(
    array: NDArray[Any], count: int, zeros: Callable[[int, Any], NDArray[Any]] = aligned_zeros
) -> NDArray[Any]:
    """`array` if it holds `count` records, or else a longer copy whose new records are zero."""
    if count <= len(array):
        return array
    # Growing by a quarter keeps appends cheap on average and wastes little.
    longer = zeros(max(count + 64, len(array) * 5 // 4), array.dtype)
    longer[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # bytes copy much faster than fields
    return longer
