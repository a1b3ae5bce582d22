"""Where cells lie, and in what order they are drawn, as in Tiled.

In every orientation the cells form horizontal *lines*, of which every other one may be shifted by half a
cell. Tiled draws line after line, so grids store a cell by its line and its *place* in that line, and only
this file knows one orientation from another.
"""

import math
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from numpy.typing import NDArray

from sightcull.assets.figure import Rect
from sightcull.errors import BadValueError
from sightcull.geometry import checks

Orientation: TypeAlias = Literal["orthogonal", "isometric", "staggered", "hexagonal"]
RenderOrder: TypeAlias = Literal["right-down", "right-up", "left-down", "left-up"]
StaggerAxis: TypeAlias = Literal["x", "y"]
StaggerIndex: TypeAlias = Literal["odd", "even"]

N = TypeVar("N", int, NDArray[Any])


class Layout:
    """It never changes. As in Tiled, an option that the orientation has no use for is ignored.

    The box around cell (0, 0), before any stagger, has its top left at `origin`. An isometric cell (0, 0) has
    its top corner there, which in a Tiled map is at `(rows * cell width / 2, 0)`.
    """

    def __init__(
        self,
        cell_size: tuple[int, int] | int,
        *,
        orientation: Orientation = "orthogonal",
        render_order: RenderOrder = "right-down",
        stagger_axis: StaggerAxis = "y",
        stagger_index: StaggerIndex = "odd",
        hex_side: int | None = None,
        origin: tuple[float, float] = (0, 0),
    ) -> None:
        self.cell_size = width, height = checks.square_or_size(cell_size, "cell_size")
        self.orientation: Orientation = checks.choice(orientation, "orientation", get_args(Orientation))
        self.render_order: RenderOrder = checks.choice(render_order, "render_order", get_args(RenderOrder))
        self.stagger_axis: StaggerAxis = checks.choice(stagger_axis, "stagger_axis", get_args(StaggerAxis))
        self.stagger_index: StaggerIndex = checks.choice(
            stagger_index, "stagger_index", get_args(StaggerIndex)
        )
        if hex_side is None:  # as in a regular hexagon, which may be squashed
            length = width if stagger_axis == "x" else height
            hex_side = length - 2 * (length // 4) if orientation == "hexagonal" else 0
        self.hex_side = checks.integer(hex_side, "hex_side", low=0, high=2**31 - 1)
        self.origin = origin

        # `box` is the size of the rectangle around a cell, and `pitch` the step to the next place and line.
        self.box: tuple[float, float] = (width, height)
        self.pitch: tuple[float, float] = (width, height)
        self.shift = 0.0  # of the lines for which `line + parity` is odd
        self.parity = 0
        self.left, self.top = origin
        self.leftward = orientation == "orthogonal" and render_order.startswith("left")
        self.upward = orientation == "orthogonal" and render_order.endswith("up")
        if orientation == "isometric":
            self.pitch, self.shift = (width, height / 2), width / 2
            self.left -= width / 2
        elif orientation != "orthogonal":
            self._stagger(width, height)

    def _stagger(self, width: int, height: int) -> None:
        if min(width, height) < 2:
            raise BadValueError(f"{self.orientation} cells must be at least 2x2, not {width}x{height}")
        side = self.hex_side if self.orientation == "hexagonal" else 0
        side_x, side_y = (side, 0) if self.stagger_axis == "x" else (0, side)
        # Tiled keeps these cells on whole pixels, by shrinking one that would not be.
        tip_x, tip_y = math.trunc((width - side_x) / 2), math.trunc((height - side_y) / 2)
        self.box = (2 * tip_x + side_x, 2 * tip_y + side_y)
        self.shift = tip_x + side_x
        self.pitch = (2 * self.shift, tip_y + side_y)
        self.parity = int(self.stagger_index == "even")

    def to_line(self, column: N, row: N) -> tuple[N, N]:
        """The place and the line of a cell."""
        if self.orientation == "isometric":
            return (column - row) >> 1, column + row
        if self.orientation != "orthogonal" and self.stagger_axis == "x":
            return column >> 1, 2 * row + ((column + self.parity) & 1)
        return column, row

    def from_line(self, place: N, line: N) -> tuple[N, N]:
        """The column and the row of a cell."""
        if self.orientation == "isometric":
            return ((line + 1) >> 1) + place, (line >> 1) - place
        if self.orientation != "orthogonal" and self.stagger_axis == "x":
            return 2 * place + ((line + self.parity) & 1), line >> 1
        return place, line

    def anchor(self, place: Any, line: Any) -> tuple[Any, Any]:
        """The bottom left of the box around a cell, or arrays of them. A tile stands there."""
        x = self.left + ((line + self.parity) & 1) * self.shift + place * self.pitch[0]
        return x, self.top + self.box[1] + line * self.pitch[1]

    def center(self, column: int, row: int) -> tuple[float, float]:
        x, y = self.anchor(*self.to_line(column, row))
        return x + self.box[0] / 2, y - self.box[1] / 2

    def rect(self, column: int, row: int, columns: int, rows: int) -> Rect:
        """What holds the boxes of a block of cells, which is not empty."""
        # With a stagger, the second column or row may stick out farther than the first.
        xs = {column + min(max(step, 0), columns - 1) for step in (0, 1, columns - 2, columns - 1)}
        ys = {row + min(max(step, 0), rows - 1) for step in (0, 1, rows - 2, rows - 1)}
        lefts, bottoms = zip(*(self.anchor(*self.to_line(x, y)) for x in xs for y in ys), strict=True)
        return min(lefts), min(bottoms) - self.box[1], max(lefts) + self.box[0], max(bottoms)

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        """The column and the row of the cell whose outline holds a point."""
        (width, height), pitch_y = self.box, self.pitch[1]
        x, y = x - self.origin[0], y - self.origin[1]
        if self.orientation == "orthogonal":
            return int(x // width), int(y // height)
        if self.orientation == "isometric":
            return math.floor(y / height + x / width), math.floor(y / height - x / width)
        if self.stagger_axis == "y":
            return self._staggered_at(x, y, width, pitch_y, tip=height - pitch_y)
        row, column = self._staggered_at(y, x, height, self.shift, tip=width - self.shift)
        return column, row

    def _staggered_at(
        self, along: float, across: float, length: float, pitch: float, tip: float
    ) -> tuple[int, int]:
        """The cell and the strip at a point. The tips of cells reach in between those of the strip before."""
        strip, depth = divmod(across, pitch)
        cell, within = divmod(along / length - (strip + self.parity) % 2 / 2, 1)
        if depth < tip * abs(2 * within - 1):
            strip -= 1
            cell = (along / length - (strip + self.parity) % 2 / 2) // 1
        return int(cell), int(strip)
