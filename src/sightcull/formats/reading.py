"""From a path to a document, by whichever reader fits the file."""

import os
from pathlib import Path

from sightcull.assets.document import Document
from sightcull.errors import BadTypeError, FormatError
from sightcull.formats.gltf.reader import is_gltf, read_gltf
from sightcull.formats.resources import Folder, read_file, refuse_address
from sightcull.formats.wording import one_line
from sightcull.geometry import checks


def read_document(path: str | os.PathLike[str]) -> Document:
    """What the file holds. Any fault in it raises a `FormatError` of one line that starts with the path."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str):
        raise BadTypeError(f"path must be text or a Path, not {checks.describe(path)}")
    try:
        if "://" in name:
            refuse_address(name)
        return _read(Path(name))
    except FormatError as error:
        raise type(error)(one_line(f"{name}: {error}")) from error.__cause__
    except MemoryError:
        raise FormatError(one_line(f"{name}: there is not enough memory to read it")) from None


def _read(path: Path) -> Document:
    content = read_file(path)
    if is_gltf(content, path.suffix.lower()):
        return read_gltf(content, path.stem, Folder(path.parent))
    raise FormatError("this kind of file is not supported; sightcull reads glTF 2.0 (.gltf) and GLB (.glb)")
