"""What a folder remembers of each model that was baked into it. Every later release must read these."""

import hashlib
import re
import unicodedata
from pathlib import Path

import msgspec

from sightcull.bake.report import BakedLevel
from sightcull.bake.settings import QUALITIES
from sightcull.bake.task import level_file

VERSION = 1
_LONGEST_NAME = 80

Point = tuple[float, float, float]


class Record(msgspec.Struct, frozen=True):
    """One without levels only claims its name, for files that are being written."""

    version: int
    name: str  # that its files start with
    source: str  # relative to the folder, where it can be
    order: int
    source_digest: str = ""
    files: dict[str, str] = {}  # the digests of the source's buffers and images, by URI
    settings: dict[str, object] = {}
    levels: tuple[BakedLevel, ...] = ()
    digests: tuple[str, ...] = ()  # of the levels
    bounds: tuple[Point, Point] = ((0, 0, 0), (0, 0, 0))
    origin: Point = (0, 0, 0)
    warnings: tuple[str, ...] = ()


def level_files(name: str) -> list[str]:
    return [level_file(name, quality) for quality in QUALITIES]


def file_digest(path: Path) -> str | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def plain_name(stem: str) -> str:
    """Only letters that are safe in any file name, and need no escape in a URI."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", stem) if not unicodedata.combining(each))
    return re.sub(r"[^A-Za-z0-9_-]+", "-", letters)[:_LONGEST_NAME].strip("-") or "model"
