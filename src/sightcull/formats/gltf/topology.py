"""glTF's seven primitive modes as plain lists of points, lines or triangles."""

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.mesh import Mode
from sightcull.errors import FormatError

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)

_LISTS: dict[int, tuple[Mode, int]] = {
    POINTS: ("points", 1),
    LINES: ("lines", 2),
    TRIANGLES: ("triangles", 3),
}


def as_list(mode: int, indices: NDArray[np.uint32], place: str) -> tuple[Mode, NDArray[np.uint32]]:
    """The kind of element, and a row of vertex numbers for each."""
    if mode in _LISTS:
        kind, corners = _LISTS[mode]
        if len(indices) % corners:
            raise FormatError(f"{place}: {kind} need a multiple of {corners} corners, not {len(indices):,}")
        return kind, indices.reshape(-1, corners)
    if mode in (LINE_LOOP, LINE_STRIP):
        if mode == LINE_LOOP and len(indices) > 1:
            indices = np.append(indices, indices[0])
        return "lines", np.stack([indices[:-1], indices[1:]], axis=1)
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    if mode == TRIANGLE_FAN:
        triangles[:, 0] = indices[:1]
    else:  # every other triangle of a strip runs clockwise
        triangles[1::2] = triangles[1::2][:, (0, 2, 1)]
    return "triangles", triangles
