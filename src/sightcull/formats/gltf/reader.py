"""The bytes of a .gltf or .glb file to a document."""

import codecs
import re

import numpy as np

from sightcull.assets.document import Document
from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.gltf.accessors import Accessors
from sightcull.formats.gltf.buffers import Buffers
from sightcull.formats.gltf.container import MAGIC, split_glb
from sightcull.formats.gltf.materials import Materials
from sightcull.formats.gltf.meshes import Meshes
from sightcull.formats.gltf.models import Models
from sightcull.formats.gltf.parsing import parse
from sightcull.formats.gltf.references import check_references
from sightcull.formats.gltf.source import Source
from sightcull.formats.gltf.support import warn_of_unsupported
from sightcull.formats.gltf.textures import Textures
from sightcull.formats.gltf.tree import Tree
from sightcull.formats.resources import Resources
from sightcull.formats.wording import Warnings

# An opening brace, perhaps after a byte-order mark, and with the zero bytes of UTF-16.
_JSON_OBJECT = re.compile(rb"(?:%b|%b|%b)?[\s\0]*\{" % (codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE))


def is_gltf(content: bytes, suffix: str) -> bool:
    if content.startswith(MAGIC) or suffix in (".gltf", ".glb"):
        return True
    # Other JSON scene formats have "asset" and "nodes" too.
    return bool(_JSON_OBJECT.match(content)) and b'"accessors"' in content


def read_gltf(content: bytes, root_name: str, resources: Resources, *, as_level: bool = False) -> Document:
    is_binary = content.startswith(MAGIC)
    if not is_binary and not _JSON_OBJECT.match(content):
        found = f"starts with {content[:24]!r}" if content else "is empty"
        raise FormatError(f"it is neither glTF's JSON nor GLB: the file {found}")
    text, binary_chunk = split_glb(content) if is_binary else (content, None)
    warnings = Warnings()
    gltf = parse(text, warnings)
    check_references(gltf)
    warn_of_unsupported(gltf, warnings)

    source = Source(gltf, binary_chunk, resources, Allowance(len(content), resources), warnings, as_level)
    buffers = Buffers(source)
    accessors = Accessors(source, buffers)
    models = Models(source, Meshes(source, buffers, accessors), Materials(source, Textures(source, buffers)))
    # Damaged numbers overflow on their way to the checks that name them.
    with np.errstate(all="ignore"):
        return Tree(source, accessors, models).document("glb" if is_binary else "gltf", root_name)
