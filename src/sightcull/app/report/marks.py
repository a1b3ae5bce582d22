"""Any number of rectangles as a layer of the report's map, whose size has a limit."""

import base64
import io
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Rects: TypeAlias = NDArray[np.float64]  # (N, 2, 2): min and max corners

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
    rects = rects[((rects[:, 0] <= limit[1]) & (rects[:, 1] >= limit[0])).all(axis=1)].clip(*limit)
    if len(rects) <= most_shapes:
        return {"shapes": _shapes(rects) if len(rects) else None, "picture": None}
    order = (rects[:, 0] - rects[:, 1]).sum(axis=1).argpartition(most_shapes)
    return {
        "shapes": _shapes(rects[order[:most_shapes]]),
        "picture": _picture(rects[order[most_shapes:]], side, alphas),
    }


def _shapes(rects: Rects) -> dict[str, Any]:
    low, span = _square_around(rects)
    steps = ((rects - low) * (_STEPS / span)).round().astype("<u2")
    return {"corner": low.tolist(), "step": span / _STEPS, "bytes": _text(steps.tobytes())}


def _picture(rects: Rects, side: int, alphas: bytes) -> dict[str, Any]:
    """Of outlines, or a floor would hide all that stands on it."""
    low, span = _square_around(rects)
    pixels = ((rects - low) * (side / span)).astype(np.int64).clip(0, side - 1)
    starts, stops = pixels[:, 0], pixels[:, 1] + 1
    size, hollow = stops.max(axis=0), (stops - starts > 2).all(axis=1)
    counts = _coverage(starts, stops, size) - _coverage(starts[hollow] + 1, stops[hollow] - 1, size)
    image = Image.fromarray(counts.clip(0, len(alphas) - 1).astype(np.uint8))
    image.putpalette(bytes(3 * len(alphas)))
    image.save(file := io.BytesIO(), "PNG", transparency=alphas)
    return {"corner": low.tolist(), "step": span / side, "bytes": _text(file.getvalue())}


def _coverage(starts: NDArray[np.int64], stops: NDArray[np.int64], size: NDArray[np.int64]) -> NDArray[Any]:
    """How many rectangles hold each pixel, at a cost that does not grow with their areas."""
    width, height = size + 1

    def corners(x: NDArray[np.int64], y: NDArray[np.int64]) -> NDArray[Any]:
        return np.bincount(y[:, 1] * width + x[:, 0], minlength=width * height)

    steps = corners(starts, starts) + corners(stops, stops) - corners(starts, stops) - corners(stops, starts)
    return np.asarray(steps.reshape(height, width).cumsum(axis=0).cumsum(axis=1)[:-1, :-1])


def _square_around(rects: Rects) -> tuple[NDArray[np.float64], float]:
    low = rects[:, 0].min(axis=0)
    return low, max(float((rects[:, 1].max(axis=0) - low).max()), 1e-100)


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
