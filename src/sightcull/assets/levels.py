"""Levels of detail: what is known of each before it is loaded, and the ladder that models share."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Content, Part, content_of
from sightcull.assets.image import Image
from sightcull.assets.mesh import Mesh
from sightcull.errors import BadTypeError, FormatError
from sightcull.geometry import checks

MOST_LEVELS = 32

Loader: TypeAlias = Callable[[], Mesh | Part | Sequence[Mesh | Part]]


class Level:
    """One level of detail of a `Model`. It is immutable.

    `source` is the path of a glTF file, or a function that a worker thread calls each time that the level is
    needed. That returns a `Mesh`, a mesh and a `Material`, or a list of those. `cost` is the bytes that the
    level is expected to take in memory; it is measured again once loaded. `error` is how far its surface is
    from the true one, and `texel_size` how wide one texel is on it, both in the model's own units.
    """

    __slots__ = (
        "_cost",
        "_error",
        "_is_file",
        "_ladders",
        "_load",
        "_name",
        "_shared",
        "_source",
        "_texel_size",
        "_triangles",
    )

    def __init__(
        self,
        source: Loader | str | os.PathLike[str],
        *,
        cost: int | str | None = None,
        error: float = 0.0,
        texel_size: float = 0.0,
        name: str | None = None,
    ) -> None:
        self._load: Loader | None = None  # a path gets one from the scene, since assets read no files
        self._source: Loader | Path
        if isinstance(source, str | os.PathLike):
            self._source, default_name = Path(source).absolute(), os.fspath(source)
        elif callable(source):
            self._source = self._load = source
            default_name = ""
        else:
            raise BadTypeError(
                f"a level's source must be a path or a function, not {checks.describe(source)}"
            )
        self._cost = None if cost is None else checks.byte_size(cost, "cost")
        self._error = checks.number(error, "error", low=0)
        self._texel_size = checks.number(texel_size, "texel_size", low=0)
        self._name = default_name if name is None else checks.instance(name, "name", str)
        self._is_file = isinstance(self._source, Path)  # its images then come packed, and take little room
        self._triangles: int | None = None  # as a file declares them
        self._shared: frozenset[Image] = frozenset()  # images that its file keeps loaded for other models too
        # Those that start with this level, so that models with the same levels share their memory.
        self._ladders: WeakValueDictionary[tuple[int, ...], Ladder] = WeakValueDictionary()

    @property
    def cost(self) -> int | None:
        """The bytes that it is expected to take, or None for those of the coarsest level."""
        return self._cost

    @property
    def error(self) -> float:
        """How far its surface is from the true one, in the model's own units."""
        return self._error

    @property
    def texel_size(self) -> float:
        """How wide a texel is on its surface, in the model's own units."""
        return self._texel_size

    @property
    def name(self) -> str:
        """What warnings call it."""
        return self._name

    @property
    def _flaw(self) -> float:
        """The two errors as one. Unlike their maximum, it falls if only one of them does."""
        return math.hypot(self._error, self._texel_size)

    def _content(self, beside: Content | None = None) -> Content:
        """Call the loader. What it shares with `beside` costs nothing more."""
        assert self._load is not None
        return content_of(self._load(), self._shared | (set() if beside is None else beside.images))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._source, self._cost, self._error, self._texel_size, self._name)

    def __repr__(self) -> str:
        name = f" {self._name!r}" if self._name else ""
        return f"<Level{name} error={self._error:.3g} texel_size={self._texel_size:.3g}>"


def _rebuilt(source: Any, cost: int | None, error: float, texel_size: float, name: str) -> Level:
    return Level(source, cost=cost, error=error, texel_size=texel_size, name=name)


@dataclass(frozen=True, eq=False)
class Ladder:
    """A model's levels, the coarsest first. `base` stays in memory, and each scene streams those above it."""

    levels: tuple[Level, ...]
    base: Content  # unpacked
    first: int  # the level that `base` is. If that is `NOTHING`, the one before the first that may yet load.
    bounds: NDArray[np.float64]  # those of `base`, or else as declared

    def __post_init__(self) -> None:
        if len(self.levels) > MOST_LEVELS:
            raise FormatError(
                f"a model has {len(self.levels)} levels of detail, past the limit of {MOST_LEVELS}"
            )
        if self.levels:
            self.levels[0]._ladders[tuple(map(id, self.levels))] = self

    @staticmethod
    def known(levels: Sequence[Level]) -> "Ladder | None":
        return levels[0]._ladders.get(tuple(map(id, levels)))
