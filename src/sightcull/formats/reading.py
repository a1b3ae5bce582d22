"""From a path to a document, by whichever reader fits the file."""

import os
from collections.abc import Callable
from pathlib import Path

from sightcull.assets.document import Document
from sightcull.assets.document2d import Document2D
from sightcull.errors import BadTypeError, FormatError
from sightcull.formats.bsp.locating import names_a_map
from sightcull.formats.bsp.lumps import is_bsp
from sightcull.formats.bsp.reader import read_map
from sightcull.formats.gltf.reader import is_gltf, read_gltf
from sightcull.formats.resources import Folder, read_file, refuse_address
from sightcull.formats.tiled.parsing import TILED_SUFFIXES, is_tiled
from sightcull.formats.tiled.reader import read_tiled
from sightcull.formats.wording import one_line
from sightcull.geometry import checks


def read_document(
    path: str | os.PathLike[str],
    *,
    allow_network: bool = False,
    timeout: float = 30.0,
    max_download: int | str = "2GB",
    progress: Callable[[str, int, int | None], object] | None = None,
    check_files: bool = False,
) -> Document | Document2D:
    """What the file holds. Any fault in it raises a `FormatError` of one line that starts with the path."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        raise BadTypeError(f"path must be text or a Path, not {checks.describe(path)}")
    checks.flag(allow_network, "allow_network")
    checks.number(timeout, "timeout", above=0)
    checks.byte_size(max_download, "max_download")
    checks.flag(check_files, "check_files")
    if progress is not None:
        checks.callback(progress, "progress")
    try:
        if "://" in name:
            refuse_address(name)
        return _read(Path(name))
    except FormatError as error:
        raise type(error)(one_line(f"{name}: {error}")) from error.__cause__
    except MemoryError:
        raise FormatError(one_line(f"{name}: there is not enough memory to read it")) from None


def _read(path: Path) -> Document | Document2D:
    if names_a_map(path):
        return read_map(path)
    content = read_file(path)
    suffix, resources = path.suffix.lower(), Folder(path.parent)
    # A map may have a layer or a property named "accessors".
    if suffix not in TILED_SUFFIXES and is_gltf(content, suffix):
        return read_gltf(content, path.stem, resources)
    if suffix in (*TILED_SUFFIXES, ".json") or is_tiled(content):
        return read_tiled(content, path, resources)
    if is_bsp(content):
        return read_map(path)
    raise FormatError(
        "this kind of file is not supported; sightcull reads glTF 2.0 (.gltf, .glb), "
        "Tiled's maps (.tmx, .tmj, .json) and worlds (.world), and Quake's maps (.bsp, .pak, .pk3)"
    )
