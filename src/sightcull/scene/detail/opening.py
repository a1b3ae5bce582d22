"""From the levels that a user gives a model to their ladder."""

import warnings
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from sightcull.assets.levels import MOST_LEVELS, Ladder, Level
from sightcull.errors import BadTypeError, BadValueError, FormatError, SightcullWarning
from sightcull.geometry import checks
from sightcull.lod.loads import fault_of


def ladder_of(value: Any) -> Ladder:
    """It loads the first level that can be loaded, unless some model has the same levels."""
    if not isinstance(value, list | tuple):
        raise BadTypeError(f"levels must be a list of Level objects, not {checks.describe(value)}")
    levels = tuple(checks.instance(level, "each of levels", Level) for level in value)
    if not 0 < len(levels) <= MOST_LEVELS:
        raise BadValueError(f"a model takes 1 to {MOST_LEVELS} levels, not {len(levels)}")
    if (known := Ladder.known(levels)) is not None:
        return known
    for place, (coarser, finer) in enumerate(pairwise(levels)):
        if finer._flaw >= coarser._flaw:
            raise BadValueError(
                "levels go from the coarsest to the finest, so their error or texel_size must fall, "
                f"but {coarser!r} at {place} is followed by {finer!r}"
            )
    for level in levels:
        if isinstance(level._source, Path):
            level._load = partial(_read, level._source)
    return _opened(levels)


def _read(path: Path) -> Any:
    from sightcull.formats.level_files import read_level_file  # here, as generated scenes need no reader

    return read_level_file(path)


def _opened(levels: tuple[Level, ...]) -> Ladder:
    faults: list[tuple[str, Exception]] = []
    for place, level in enumerate(levels):
        try:
            base = level._content()
            base.unpack()
        except Exception as error:
            faults.append((f"{level.name or f'level {place}'}: {fault_of(error)}", error))
        else:
            for fault, _ in faults:
                warnings.warn(f"{fault}; this level of detail is passed over", SightcullWarning, 5)
            return Ladder(levels, base, place, base.bounds)
    fault, first = faults[0]
    raise type(first)(fault) if isinstance(first, FormatError) else first
