"""From a path to a map's bytes and the game round it. The path may run through an archive."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.access import Access
from sightcull.formats.bsp.archives import ARCHIVE_SUFFIXES, Archive, open_archive
from sightcull.formats.bsp.game import Game, naming
from sightcull.formats.bsp.names import plain_name
from sightcull.formats.wording import shortened

_MOST_LISTED = 100


class MapFile(NamedTuple):
    content: bytes
    name: PurePosixPath  # inside the game
    game: Game


def names_a_map(path: Path) -> bool:
    return path.suffix.lower() in (".bsp", *ARCHIVE_SUFFIXES) or _archive_in(path) is not None


def find_map(path: Path, access: Access) -> MapFile:
    path = Path(os.path.normpath(path.absolute()))
    if holder := _archive_in(path):
        game, archive = Game(holder.parent, access), open_archive(holder)
        name = _map_in(archive, plain_name(path.relative_to(holder).as_posix()))
        with naming(name):
            return MapFile(game.unpack(archive, name), PurePosixPath(name), game)
    folder = next((above.parent for above in path.parents if above.name.lower() == "maps"), path.parent)
    game, name = Game(folder, access), path.relative_to(folder).as_posix()
    try:
        content = game.read_loose(path)
    except MissingFileError:
        if not game.has(name):
            raise MissingFileError("no such file" + _listed(game.names_in("maps", ".bsp"))) from None
        content = game.fetch(name)
    return MapFile(content, PurePosixPath(name), game)


def _archive_in(path: Path) -> Path | None:
    named = (each for each in (path, *path.parents) if each.suffix.lower() in ARCHIVE_SUFFIXES)
    # Unlike Path.is_file, this raises for no path.
    return next(filter(os.path.isfile, named), None)


def _map_in(archive: Archive, name: str) -> str:
    maps = [each for each in archive.entries if each.endswith(".bsp")]
    if name:
        if name not in archive.entries:
            raise MissingFileError("the archive has no such file" + _listed(maps))
        return name
    if not maps:
        raise FormatError("the archive holds no map")
    if len(maps) > 1:
        example = f"{archive.path.name}/{shortened(min(maps))}"
        raise FormatError(f"the archive holds {len(maps)} maps, so name one, as in {example}{_listed(maps)}")
    return maps[0]


def _listed(maps: list[str]) -> str:
    if not maps:
        return ""
    shown = ", ".join(shortened(name.removeprefix("maps/")) for name in sorted(maps)[:_MOST_LISTED])
    more = f" and {len(maps) - _MOST_LISTED} more" if len(maps) > _MOST_LISTED else ""
    return f"; the maps are {shown}{more}"
