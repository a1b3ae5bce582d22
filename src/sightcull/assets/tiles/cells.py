"""A cell is 32 bits, as in Tiled: a tile's number, or 0 for none, under four bits that flip and turn it."""

from sightcull.geometry import checks

FLIP_X = 1 << 31
FLIP_Y = 1 << 30
FLIP_DIAGONAL = 1 << 29  # it swaps X and Y, before the other flips; in a hexagonal layout it is TURN_60
TURN_60 = FLIP_DIAGONAL  # turns are clockwise, and come after the flips
TURN_120 = 1 << 28  # only a hexagonal layout reads it
NUMBER = TURN_120 - 1
ALL_BITS = 2**32 - 1

# Columns and rows are 32-bit integers, so that float64 holds the place of every cell exactly.
FIRST, LAST = -(2**31), 2**31 - 1


def checked_cell(column: int, row: int) -> tuple[int, int]:
    return (
        checks.integer(column, "the column", low=FIRST, high=LAST),
        checks.integer(row, "the row", low=FIRST, high=LAST),
    )
