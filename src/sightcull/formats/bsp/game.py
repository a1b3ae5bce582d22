"""A game's folder: its loose files and its archives, as one set of names in which case means nothing."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.access import Access
from sightcull.formats.allowance import Allowance
from sightcull.formats.bsp.archives import ARCHIVE_SUFFIXES, Archive, open_archive, plain_name
from sightcull.formats.resources import quoted_path, read_file
from sightcull.formats.wording import Warnings

# A mod's folder lies beside one of these, and takes from it whatever it lacks.
_BASE_GAMES = ("id1", "baseq2", "baseq3", "baseoa")


class _Loose:
    """Files are found only through listings, so no name in a map can lead out of the folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[Path, dict[str, Path]] = {}

    def find(self, name: str) -> Path | None:
        path = self._root
        for part in filter(None, name.split("/")):
            if (below := self._listing(path).get(part)) is None:
                return None
            path = below
        return path

    def inside(self, name: str) -> dict[str, Path]:
        folder = self.find(name)
        return {} if folder is None else self._listing(folder)

    def _listing(self, folder: Path) -> dict[str, Path]:
        if folder not in self._listings:
            self._listings[folder] = {}
            with suppress(OSError, ValueError):
                self._listings[folder] = {path.name.lower(): path for path in sorted(folder.iterdir())}
        return self._listings[folder]


class Game:
    """A loose file wins over any archive, a later archive over an earlier one, and a mod over its base."""

    def __init__(self, folder: Path, access: Access) -> None:
        self.access = access
        self._folder = Path(os.path.normpath(folder.absolute()))
        self._open = ExitStack()
        self._credit: dict[Path, int] = {}
        self.bytes_fetched = 0
        self.allowance = Allowance(0, self)
        self.warnings = Warnings()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def has(self, name: str) -> bool:
        return self._holder(plain_name(name)) is not None

    def fetch(self, name: str) -> bytes:
        holder = self._holder(plain_name(name))
        if holder is None:
            raise MissingFileError("no such file")
        if isinstance(holder, Path):
            return self.read_loose(holder)
        with naming(holder.path.name):
            return self.unpack(holder, plain_name(name))

    def names_in(self, folder: str, suffix: str) -> list[str]:
        """The plain names of such files in a folder. Those whose holders win come first."""
        names: list[str] = []
        for layer in self._layers:
            if isinstance(layer, Archive):
                own = [name for name in layer.entries if name.startswith(f"{folder}/")]
            else:
                own = [f"{folder}/{name}" for name in layer.inside(folder)]
            names += sorted((name for name in own if name.endswith(suffix)), reverse=True)
        return list(dict.fromkeys(names))

    def open(self, path: Path) -> Archive:
        archive = open_archive(path)
        self._open.callback(archive.close)
        return archive

    def read_loose(self, path: Path) -> bytes:
        content = read_file(path, self.access.limits)
        self._count(path.resolve(), len(content), len(content))
        return content

    def unpack(self, archive: Archive, name: str) -> bytes:
        entry = archive.entries[name]
        self._count(archive.path.resolve(), entry.packed_size, archive.size)
        self.allowance.spend(entry.size, f"its {entry.size:,} bytes")
        return archive.read(entry)

    def _count(self, path: Path, size: int, whole: int) -> None:
        """Entries can overlap or lie about their size, so a file counts for no more bytes than it has."""
        left = self._credit.get(path, whole)
        self._credit[path] = max(left - size, 0)
        self.bytes_fetched += min(size, left)

    def _holder(self, name: str) -> Path | Archive | None:
        for layer in self._layers:
            if isinstance(layer, Archive):
                if name in layer.entries:
                    return layer
            elif path := layer.find(name):
                return path
        return None

    @cached_property
    def _layers(self) -> list[_Loose | Archive]:
        folders = [self._folder]
        if self._folder.name.lower() not in _BASE_GAMES:
            folders += filter(None, map(_Loose(self._folder.parent).find, _BASE_GAMES))
        layers: list[_Loose | Archive] = []
        for loose in map(_Loose, folders):
            layers.append(loose)
            paths = [path for name, path in loose.inside("").items() if name.endswith(ARCHIVE_SUFFIXES)]
            for path in sorted(paths, key=_archive_order, reverse=True):
                try:
                    layers.append(self.open(path))
                except FormatError as error:
                    self.warnings.add(quoted_path(path.name), f"{error}, so it is passed over")
        return layers


def _archive_order(path: Path) -> tuple[int, int, str]:
    """Quake counts pak0.pak, pak1.pak and so on, and Quake 3 sorts by the alphabet."""
    numbered = re.fullmatch(r"pak([0-9]+)\.pak", path.name.lower())
    return (0, int(numbered[1]), "") if numbered else (1, 0, path.name.lower())


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name before any fault in it."""
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{quoted_path(name)}: {error}") from error.__cause__
