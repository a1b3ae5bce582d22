"""How much memory a model takes to bake, and what this computer has to bake with."""

import json
import math
from contextlib import suppress
from pathlib import Path

from sightcull._machine import usable_ram
from sightcull.assets.image import declared_size
from sightcull.bake.texturing import PIXELS_AT_ONCE
from sightcull.formats.access import Access
from sightcull.formats.gltf.container import MAGIC, split_glb
from sightcull.formats.json_limits import check_json
from sightcull.formats.limits import Limits
from sightcull.formats.resources import Folder, decode_data_uri, is_data_uri

# Peaks that were measured, in bytes, and rounded up.
_PROCESS, _PER_FILE_BYTE, _PER_TRIANGLE, _PER_PIXEL = 200_000_000, 3, 450, 28
_ASSUMED_MEMORY = 8 * 10**9


def memory_to_bake(content: bytes, folder: Path, limits: Limits) -> int:
    """From the counts and image headers in a glTF file."""
    triangles, pixels, access = 0, [0], Access(limits=limits)
    with suppress(Exception):  # nothing is checked here; the worker names the fault
        text, binary = split_glb(content) if content.startswith(MAGIC) else (content, None)
        check_json(text, limits)
        gltf = json.loads(text)
        for mesh in (node["mesh"] for node in gltf.get("nodes", ()) if "mesh" in node):
            for primitive in gltf["meshes"][mesh]["primitives"]:
                accessor = primitive.get("indices", primitive["attributes"].get("POSITION", 0))
                triangles += max(int(gltf["accessors"][accessor]["count"]), 0) // 3
        for image in gltf.get("images", ()):
            with suppress(Exception):
                if uri := image.get("uri"):
                    encoded = decode_data_uri(uri) if is_data_uri(uri) else Folder(folder, access).fetch(uri)
                else:
                    view = gltf["bufferViews"][image["bufferView"]]
                    encoded = bytes((binary or b"")[view.get("byteOffset", 0) :][: view["byteLength"]])
                pixels.append(math.prod(declared_size(encoded)))
    at_once = max(*pixels, min(sum(pixels), PIXELS_AT_ONCE))
    return _PROCESS + _PER_FILE_BYTE * len(content) + _PER_TRIANGLE * triangles + _PER_PIXEL * at_once


def memory_for_workers() -> int:
    """Half of what the computer or its container has."""
    return usable_ram(_ASSUMED_MEMORY) // 2
