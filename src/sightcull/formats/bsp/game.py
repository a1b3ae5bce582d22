"""A game's folder: its loose files and its archives, as one set of names in which case means nothing."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.access import Access
from sightcull.formats.allowance import Allowance
from sightcull.formats.bsp.archives import ARCHIVE_SUFFIXES, Archive, open_archive
from sightcull.formats.bsp.names import is_twin, name_of, plain_name
from sightcull.formats.limits import LimitError, check_limit
from sightcull.formats.resources import quoted_path, read_file
from sightcull.formats.wording import Warnings

# A mod's folder lies beside one of these, and takes from it whatever it lacks.
_BASE_GAMES = ("id1", "baseq2", "baseq3", "baseoa")


class _Loose:
    """Files are found only through listings, so no name in a map can lead out of the folder.

    Folders whose names differ in case alone, as unpacked archives leave them, are one.
    """

    def __init__(self, *paths: Path) -> None:
        self.paths = list(paths)

    def find(self, name: str) -> "_Loose | None":
        found = self
        for part in filter(None, name.split("/")):
            if part not in found.inside:
                return None
            found = found.inside[part]
        return found

    @cached_property
    def inside(self) -> dict[str, "_Loose"]:
        listing: dict[str, _Loose] = {}
        for folder in self.paths:
            with suppress(OSError, ValueError):
                for path in sorted(folder.iterdir()):
                    if not is_twin(path.name):
                        name = plain_name(name_of(os.fsencode(path.name)))
                        listing.setdefault(name, _Loose()).paths.append(path)
        return listing


class _Layer(NamedTuple):
    """One folder of a game."""

    loose: _Loose
    packed: dict[str, Archive]  # the archive that wins for each name, in the order in which archives win


class Game:
    """A loose file wins over any archive, a later archive over an earlier one, and a mod over its base."""

    def __init__(self, folder: Path, access: Access) -> None:
        self.access = access
        self._folder = Path(os.path.normpath(folder.absolute()))
        self._credit: dict[Path, int] = {}
        self.bytes_fetched = 0
        self.allowance = Allowance(0, self)
        self.warnings = Warnings()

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
        for loose, packed in self._layers:
            below = loose.find(folder)
            names += sorted((f"{folder}/{name}" for name in (below.inside if below else ())), reverse=True)
            inside = (name for name in packed if name.startswith(f"{folder}/"))
            for _, own in groupby(inside, packed.get):
                names += sorted(own, reverse=True)
        return [name for name in dict.fromkeys(names) if name.endswith(suffix)]

    def read_loose(self, path: Path) -> bytes:
        content = read_file(path, self.access.limits)
        self._count(path.resolve(), len(content), len(content))
        return content

    def unpack(self, archive: Archive, name: str) -> bytes:
        entry = archive.entries[name]
        check_limit(self.access.limits, "file_size", entry.size, f"it has {entry.size:,} bytes")
        self._count(archive.path.resolve(), entry.packed_size, archive.size)
        self.allowance.spend(entry.size, f"its {entry.size:,} bytes")
        return archive.read(entry)

    def pass_over(self, name: str, error: FormatError, result: str = ", so it is passed over") -> None:
        """A damaged file gives a warning. One that is past a limit stops the load, as in any format."""
        if isinstance(error, LimitError):
            with naming(name):
                raise error
        self.warnings.add(quoted_path(name), f"{error}{result}")

    def _count(self, path: Path, size: int, whole: int) -> None:
        """Entries can overlap or lie about their size, so a file counts for no more bytes than it has."""
        left = self._credit.get(path, whole)
        self._credit[path] = max(left - size, 0)
        self.bytes_fetched += min(size, left)

    def _holder(self, name: str) -> Path | Archive | None:
        for loose, packed in self._layers:
            if found := loose.find(name):
                return found.paths[-1]
            if name in packed:
                return packed[name]
        return None

    @cached_property
    def _layers(self) -> list[_Layer]:
        folders = [_Loose(self._folder)]
        if self._folder.name.lower() not in _BASE_GAMES:
            folders += filter(None, map(_Loose(self._folder.parent).find, _BASE_GAMES))
        return [_Layer(loose, self._packed_in(loose)) for loose in folders]

    def _packed_in(self, folder: _Loose) -> dict[str, Archive]:
        packed: dict[str, Archive] = {}
        paths = [each.paths[-1] for name, each in folder.inside.items() if name.endswith(ARCHIVE_SUFFIXES)]
        for path in sorted(paths, key=_archive_order, reverse=True):
            try:
                archive = open_archive(path)
            except FormatError as error:
                self.pass_over(path.name, error)
                continue
            for name in archive.entries:
                packed.setdefault(name, archive)
        return packed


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
