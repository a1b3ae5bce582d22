"""The bytes of a .gltf or .glb file to a document."""

import codecs
import re
from dataclasses import replace
from functools import cache

import numpy as np

from sightcull.assets.document import Document
from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.gltf.container import MAGIC, split_glb
from sightcull.formats.gltf.hierarchy import scene_nodes
from sightcull.formats.gltf.lod.ladders import Ladders
from sightcull.formats.gltf.lod.links import Links
from sightcull.formats.gltf.lod.plans import Plans
from sightcull.formats.gltf.models import Models
from sightcull.formats.gltf.parsing import parse
from sightcull.formats.gltf.references import check_references
from sightcull.formats.gltf.source import Source
from sightcull.formats.gltf.support import warn_of_unsupported
from sightcull.formats.gltf.tree import Tree
from sightcull.formats.json_limits import check_json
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
    """With `as_level`, images stay packed, and a model that has levels of detail is read as its finest."""
    is_binary = content.startswith(MAGIC)
    if not is_binary and not _JSON_OBJECT.match(content):
        found = f"starts with {content[:24]!r}" if content else "is empty"
        raise FormatError(f"it is neither glTF's JSON nor GLB: the file {found}")
    text, binary_chunk = split_glb(content) if is_binary else (content, None)
    warnings = Warnings()
    allowance = Allowance(len(content), resources)
    check_json(text, allowance.limits)
    gltf = parse(text, warnings)
    allowance.add_nodes(len(gltf.nodes), "nodes: the list")
    check_references(gltf)
    warn_of_unsupported(gltf, warnings)
    links = Links(gltf, text, warnings)
    in_scene, parents = scene_nodes(gltf, links.lower_nodes)
    links.refuse_nesting()

    embedded = {} if binary_chunk is None else {0: binary_chunk}
    source = Source(gltf, embedded, resources, allowance, warnings, as_level)
    models = Models(source)
    # Damaged numbers overflow on their way to the checks that name them.
    with np.errstate(all="ignore"):
        is_streamed = not as_level and (links.nodes or links.materials)
        tree = Tree(source, models, Plans(source, links, in_scene, parents) if is_streamed else None)
        document = tree.document("glb" if is_binary else "gltf", root_name, in_scene, parents)
        if not tree.streamed:
            return document
        ladders = Ladders(source, links, models, tree.streamed.values(), root_name, len(content))
        get = cache(ladders.get)
        by_row = {row: get(plan) for row, plan in tree.streamed.items()}
        return replace(document, ladders=by_row, warnings=warnings.lines())
