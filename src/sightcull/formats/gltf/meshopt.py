"""EXT_meshopt_compression and KHR_meshopt_compression, through the optional meshoptimizer package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.gltf.schema import Meshopt

_ANY_STRIDE = range(4, 257, 4)
# The C library trusts its caller about these.
_STRIDES = {
    ("TRIANGLES", "NONE"): (2, 4),
    ("INDICES", "NONE"): (2, 4),
    ("ATTRIBUTES", "NONE"): _ANY_STRIDE,
    ("ATTRIBUTES", "EXPONENTIAL"): _ANY_STRIDE,
    ("ATTRIBUTES", "OCTAHEDRAL"): (4, 8),
    ("ATTRIBUTES", "COLOR"): (4, 8),
    ("ATTRIBUTES", "QUATERNION"): (8,),
}


def is_installed() -> bool:
    try:
        import meshoptimizer  # noqa: F401
    except (ImportError, OSError):
        return False
    return True


def unpack(packed: memoryview, packing: Meshopt, place: str) -> memoryview:
    count, stride, mode = packing.count, packing.byte_stride, packing.mode
    if stride not in _STRIDES.get((mode, packing.filter), ()):
        raise FormatError(f"{place}: meshopt {mode} with filter {packing.filter} cannot have stride {stride}")
    if mode == "TRIANGLES" and count % 3:
        raise FormatError(f"{place}: meshopt TRIANGLES need a count that is a multiple of 3, not {count}")
    try:
        values = _attributes(packed, packing) if mode == "ATTRIBUTES" else _indices(packed, packing)
    except (RuntimeError, ValueError) as error:
        raise FormatError(f"{place}: the meshopt data cannot be decoded ({error})") from error
    return values.reshape(-1).view(np.uint8).data


def _indices(packed: memoryview, packing: Meshopt) -> NDArray[Any]:
    from meshoptimizer import decode_index_buffer, decode_index_sequence

    decode = decode_index_buffer if packing.mode == "TRIANGLES" else decode_index_sequence
    # The binding's output array is 32-bit whatever size it is asked for.
    return np.asarray(decode(packing.count, 4, packed), f"<u{packing.byte_stride}")


def _attributes(packed: memoryview, packing: Meshopt) -> NDArray[Any]:
    import meshoptimizer

    count, stride = packing.count, packing.byte_stride
    values: NDArray[Any] = meshoptimizer.decode_vertex_buffer(count, stride, packed)
    if packing.filter == "NONE":
        return values
    if packing.filter == "COLOR":  # which the binding lacks
        return _rgba_from_ycocg(values.reshape(-1).view(f"<u{stride // 4}").reshape(count, 4))
    unfilter = {
        "OCTAHEDRAL": meshoptimizer.decode_filter_oct,
        "QUATERNION": meshoptimizer.decode_filter_quat,
        "EXPONENTIAL": meshoptimizer.decode_filter_exp,
    }[packing.filter]
    return np.asarray(unfilter(values, count, stride))


def _rgba_from_ycocg(stored: NDArray[Any]) -> NDArray[Any]:
    """Each row is luma, two signed chromas, and alpha below a leading one that marks the row's bit depth."""
    luma, marked_alpha = stored[:, ::3].astype(np.int32).T
    orange, green = stored[:, 1:3].view(f"<i{stored.itemsize}").T
    white = (1 << np.maximum(np.frexp(marked_alpha)[1], 1)) - 1
    alpha = (marked_alpha << 1) & white | marked_alpha & 1
    channels = np.stack([luma + orange - green, luma + green, luma - orange - green, alpha], axis=1)
    fractions = np.divide(channels, white[:, None], dtype=np.float32).clip(0, 1)
    colors: NDArray[Any] = np.rint(fractions * np.iinfo(stored.dtype).max).astype(stored.dtype)
    return colors
