"""Any number of rectangles as a layer of the report's map, whose size has a limit."""

import base64
import io
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Rects: TypeAlias = NDArray[np.float64]  # (N, 2, 2): min and max corners
_Columns: TypeAlias = NDArray[np.float64]  # the same as (2, 2, N)

_STEPS = 2**16 - 1


class Fineness(NamedTuple):
    most_shapes: int
    side: int  # of the picture
    alphas: bytes  # of a pixel, by the number of outlines that cross it


def layer(rects: Rects, limit: NDArray[np.float64], fineness: Fineness) -> dict[str, Any]:
    """The largest stay shapes, and the rest go into a picture. All are cut to the rectangle `limit`.

    Each of the two has its own area, so what lies close together keeps its detail.
    """
    most_shapes, side, alphas = fineness
    columns = np.ascontiguousarray(rects.transpose(1, 2, 0))  # NumPy is slow along short axes
    low, high = limit[..., None]
    columns = columns.compress(((columns[0] <= high) & (columns[1] >= low)).all(axis=0), axis=2)
    columns.clip(low, high, out=columns)
    if (count := columns.shape[2]) <= most_shapes:
        return {"shapes": _shapes(columns) if count else None, "picture": None}
    is_large = np.zeros(count, np.bool_)
    is_large[(columns[0] - columns[1]).sum(axis=0).argpartition(most_shapes)[:most_shapes]] = True
    large, small = columns.compress(is_large, axis=2), columns.compress(~is_large, axis=2)
    return {"shapes": _shapes(large), "picture": _picture(small, side, alphas)}


def _shapes(columns: _Columns) -> dict[str, Any]:
    low, span = _square_around(columns)
    steps = ((columns.transpose(2, 0, 1) - low) * (_STEPS / span)).round().astype("<u2")
    return {"corner": low.tolist(), "step": span / _STEPS, "bytes": _text(steps.tobytes())}


def _picture(columns: _Columns, side: int, alphas: bytes) -> dict[str, Any]:
    """Of outlines, or a floor would hide all that stands on it."""
    low, span = _square_around(columns)
    starts, stops = ((columns - low[:, None]) * (side / span)).astype(np.int32).clip(0, side - 1)
    stops += 1
    size, hollow = stops.max(axis=1), (stops - starts > 2).all(axis=0)
    counts = _coverage(starts, stops, size) - _coverage(starts[:, hollow] + 1, stops[:, hollow] - 1, size)
    image = Image.fromarray(counts.clip(0, len(alphas) - 1).astype(np.uint8))
    image.putpalette(bytes(3 * len(alphas)))
    image.save(file := io.BytesIO(), "PNG", transparency=alphas)
    return {"corner": low.tolist(), "step": span / side, "bytes": _text(file.getvalue())}


def _coverage(starts: NDArray[np.int32], stops: NDArray[np.int32], size: NDArray[np.int32]) -> NDArray[Any]:
    """How many rectangles hold each pixel, at a cost that does not grow with their areas."""
    width, height = size + 1

    def corners(x: NDArray[np.int32], y: NDArray[np.int32]) -> NDArray[Any]:
        return np.bincount(y[1] * width + x[0], minlength=width * height)

    steps = corners(starts, starts) + corners(stops, stops) - corners(starts, stops) - corners(stops, starts)
    return np.asarray(steps.reshape(height, width).cumsum(axis=0).cumsum(axis=1)[:-1, :-1])


def _square_around(columns: _Columns) -> tuple[NDArray[np.float64], float]:
    low = columns[0].min(axis=1)
    return low, max(float((columns[1].max(axis=1) - low).max()), 1e-100)


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
