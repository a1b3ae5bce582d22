"""From a path or URL to a document, by whichever reader fits the file."""

import os
import re
from pathlib import Path

from sightcull._interrupts import abandonable
from sightcull.assets.document import Document
from sightcull.assets.document2d import Document2D
from sightcull.errors import BadTypeError, FormatError
from sightcull.formats.access import Access, Progress
from sightcull.formats.bsp.archives import ARCHIVE_SUFFIXES
from sightcull.formats.bsp.locating import names_a_map
from sightcull.formats.bsp.lumps import is_bsp
from sightcull.formats.bsp.reader import read_map
from sightcull.formats.gltf.reader import is_gltf, read_gltf
from sightcull.formats.limits import DEFAULT_LIMITS, Limits
from sightcull.formats.resources import Origin, open_file
from sightcull.formats.svx.parsing import is_svx
from sightcull.formats.svx.reader import read_svx
from sightcull.formats.tiled.parsing import TILED_SUFFIXES, is_tiled
from sightcull.formats.tiled.reader import read_tiled
from sightcull.formats.web import open_url
from sightcull.formats.web_addresses import file_name, is_web, without_password
from sightcull.formats.wording import one_line
from sightcull.geometry import checks

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_UNSUPPORTED = (
    "this kind of file is not supported; sightcull reads glTF 2.0 (.gltf, .glb), "
    "Voyager's scenes (.svx.json), Tiled's maps (.tmx, .tmj, .json) and worlds (.world), "
    "and Quake's maps (.bsp, .pak, .pk3)"
)
_MAP_ON_THE_WEB = "a Quake map is not read from a URL, since it needs the game round it; download it first"


@abandonable
def read_document(
    path: str | os.PathLike[str],
    *,
    allow_network: bool = False,
    timeout: float = 30.0,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress | None = None,
    check_files: bool = False,
) -> Document | Document2D:
    """What a file or http(s) URL holds. Any fault raises a `FormatError` of one line that starts with it.

    `allow_network` lets a local file refer to URLs. `timeout`, in seconds, holds for each
    file from the web. `progress(name, received, total)` is called from whichever thread loads a file.
    `check_files` adds a warning for each local level of detail that is absent.
    """
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        raise BadTypeError(f"path must be text or a Path, not {checks.describe(path)}")
    access = Access(
        checks.flag(allow_network, "allow_network"),
        checks.number(timeout, "timeout", above=0),
        checks.instance(limits, "limits", Limits),
        None if progress is None else checks.callback(progress, "progress"),
    )
    check_files, shown = checks.flag(check_files, "check_files"), without_password(name)
    try:
        if is_web(name):
            return _read_url(name, access)
        if _URL.match(name):
            raise FormatError("such URLs are not fetched; give a path, or an http(s) URL")
        return _read_file(Path(name), access, check_files)
    except FormatError as error:
        raise type(error)(one_line(f"{shown}: {error}")) from error.__cause__
    except MemoryError:
        raise FormatError(one_line(f"{shown}: there is not enough memory to read it")) from None


def _read_file(path: Path, access: Access, check_files: bool) -> Document | Document2D:
    if names_a_map(path):
        return read_map(path, access)
    content, folder = open_file(path, access)
    if (document := _read(content, path, folder, check_files)) is not None:
        return document
    if is_bsp(content):
        return read_map(path, access)
    raise FormatError(_UNSUPPORTED)


def _read_url(url: str, access: Access) -> Document | Document2D:
    asked = Path(file_name(url))
    if asked.suffix.lower() in (".bsp", *ARCHIVE_SUFFIXES):
        raise FormatError(_MAP_ON_THE_WEB)
    content, site = open_url(url, access)
    name = asked if asked.suffix else Path(file_name(site.url))
    if (document := _read(content, name, site, check_files=False)) is not None:
        return document
    raise FormatError(_MAP_ON_THE_WEB if is_bsp(content) else _UNSUPPORTED)


def _read(content: bytes, path: Path, origin: Origin, check_files: bool) -> Document | Document2D | None:
    suffix = path.suffix.lower()
    if is_svx(content, path.name, origin.access.limits):
        return read_svx(content, path.name, origin, check_files=check_files)
    # A map may have a layer or a property named "accessors".
    if suffix not in TILED_SUFFIXES and is_gltf(content, suffix):
        return read_gltf(content, path.stem, origin)
    if suffix in (*TILED_SUFFIXES, ".json") or is_tiled(content):
        return read_tiled(content, path, origin)
    return None
