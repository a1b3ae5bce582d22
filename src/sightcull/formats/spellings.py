"""Names as Windows and macOS find them, to which letter case and the form of accents mean nothing."""

import os
import time
import unicodedata
from contextlib import suppress
from pathlib import Path

from sightcull.errors import FormatError
from sightcull.formats.wording import quoted

Listing = dict[str, list[str]]  # the names in a folder, by their folded form

_SETTLED_NS = 50_000_000  # two changes to a folder that are closer than this may get the same time


class Spellings:
    """It lists a folder again only if that has changed. Threads share it: a lost update costs one listing."""

    def __init__(self) -> None:
        self._listings: dict[Path, tuple[int, Listing]] = {}

    def find(self, folder: Path, name: str) -> Path | None:
        path = folder
        for part in Path(name).parts:
            found = [part] if os.path.lexists(path / part) else self._listing(path).get(_folded(part))
            if not found:
                return None
            if len(found) > 1:
                raise FormatError(f"no such file, and it could mean {' or '.join(map(quoted, found))}")
            path /= found[0]
        return path

    def _listing(self, folder: Path) -> Listing:
        listing: Listing = {}
        with suppress(OSError, ValueError):
            changed = folder.stat().st_mtime_ns
            if (known := self._listings.get(folder)) and known[0] == changed:
                return known[1]
            is_settled = abs(time.time_ns() - changed) > _SETTLED_NS
            for name in sorted(path.name for path in folder.iterdir()):
                listing.setdefault(_folded(name), []).append(name)
            if is_settled:
                self._listings[folder] = changed, listing
        return listing


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
