"""Draco and meshopt parts for a `Builder`."""

import DracoPy
import numpy as np
from formats.builder import SQUARE

SQUARE_FACES = [(0, 1, 2), (2, 1, 3)]


def draco_bytes(faces=SQUARE_FACES, **options):
    return DracoPy.encode(np.array(SQUARE, "f4"), faces and np.array(faces), **options)


def position_id(content):
    return DracoPy.decode(content).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]


def draco_model(gltf, content, accessors=None, ids=None, **primitive):
    """`accessors` and `ids` are by attribute name, for those beyond POSITION."""
    extension = {"bufferView": gltf.view(content), "attributes": {"POSITION": 0} | (ids or {})}
    extensions = {"KHR_draco_mesh_compression": extension}
    return gltf.model(gltf.declare(4), extensions=extensions, **(accessors or {}), **primitive)


def meshopt_view(gltf, packed, count, stride, extension="EXT_meshopt_compression", fallback=None, **more):
    """A compressed view. Its own buffer is only a placeholder, unless `fallback` gives that a URI."""
    size = count * stride
    buffer = gltf.add("buffers", byteLength=size, **({"uri": fallback} if fallback else {}))
    packing = gltf.append_bytes(packed) | {"count": count, "byteStride": stride, "mode": "ATTRIBUTES"} | more
    return gltf.add("bufferViews", buffer=buffer, byteLength=size, extensions={extension: packing})
