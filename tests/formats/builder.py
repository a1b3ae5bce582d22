"""Small glTF files, made in code."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

from sightcull.formats.reading import read_document

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
SQUARE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
FOLLOWING = {"JOINTS_0": [(1, 0, 0, 0)] * 3, "WEIGHTS_0": [(1, 0, 0, 0)] * 3}
COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


def image_bytes(color=(255, 0, 0), format="PNG", size=(2, 2), mode="RGB"):
    stream = io.BytesIO()
    Image.new(mode, size, color).save(stream, format, lossless=True)
    return stream.getvalue()


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


def glb_bytes(text, binary):
    chunks = b""
    for kind, content, padding in ((b"JSON", text, b" "), (b"BIN\0", binary, b"\0")):
        content += padding * (-len(content) % 4)
        chunks += struct.pack("<I", len(content)) + kind + content
    return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks


class Builder:
    """Methods that add a part return its index. `json` may be edited at will."""

    def __init__(self, folder):
        self.folder = folder
        self.json = {"asset": {"version": "2.0"}, "buffers": [{"byteLength": 0}]}
        self.binary = b""

    def add(self, kind, **part):
        self.json.setdefault(kind, []).append(part)
        return len(self.json[kind]) - 1

    def append_bytes(self, content):
        self.binary += b"\0" * (-len(self.binary) % 4)
        span = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content)}
        self.binary += content
        self.json["buffers"][0]["byteLength"] = len(self.binary)
        return span

    def view(self, content, **more):
        return self.add("bufferViews", **self.append_bytes(content), **more)

    def declare(self, count, type="VEC3", dtype="f4", **more):
        return self.add("accessors", count=count, type=type, componentType=COMPONENT_TYPES[dtype], **more)

    def accessor(self, values, dtype="f4", **more):
        array = np.array(values, dtype)
        type = "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}"
        return self.declare(len(array), type, dtype, bufferView=self.view(array.tobytes()), **more)

    def primitive(self, POSITION=TRIANGLE, *, indices=None, **more):
        """Upper-case keywords are attributes. They and `indices` take values, or an accessor's index."""

        def stored(values, dtype):
            return values if isinstance(values, int) else self.accessor(values, dtype)

        attributes = {"POSITION": POSITION} | {key: more.pop(key) for key in list(more) if key.isupper()}
        primitive = {"attributes": {key: stored(values, "f4") for key, values in attributes.items()}, **more}
        return primitive if indices is None else primitive | {"indices": stored(indices, "u2")}

    def mesh(self, *primitives):
        return self.add("meshes", primitives=list(primitives) or [self.primitive()])

    def model(self, *args, **keywords):
        """A node with a mesh of one primitive."""
        return self.add("nodes", mesh=self.mesh(self.primitive(*args, **keywords)))

    def image(self, content=None):
        return self.add("images", bufferView=self.view(content or image_bytes()))

    def textured_model(self, **texture):
        use = {"index": self.add("textures", **texture)}
        material = self.add("materials", pbrMetallicRoughness={"baseColorTexture": use})
        return self.model(material=material, TEXCOORD_0=self.declare(3, "VEC2"))

    def instances(self, mesh, attributes, **node):
        extensions = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        return self.add("nodes", mesh=mesh, extensions=extensions, **node)

    def light(self, type="point", **more):
        """The `extensions` of a node that has this light."""
        extension = self.json.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {"lights": []})
        extension["lights"].append({"type": type, **more})
        return {"KHR_lights_punctual": {"light": len(extension["lights"]) - 1}}

    def skin(self, count=2, **more):
        """Its joints are new nodes."""
        return self.add("skins", joints=[self.add("nodes") for _ in range(count)], **more)

    def matrices(self, matrices):
        content = np.array(matrices, "f4").transpose(0, 2, 1).tobytes()
        return self.declare(len(matrices), "MAT4", bufferView=self.view(content))

    def skinned_model(self, *args, skin=None, **keywords):
        """Its vertices follow joint 1, unless the keywords say otherwise."""
        node = self.model(*args, **FOLLOWING | keywords)
        self.json["nodes"][node]["skin"] = self.skin() if skin is None else skin
        return node

    def channel(self, node, path="translation", values=((0, 0, 0), (1, 2, 3)), times=(0, 1), **sampler):
        """A target and its sampler, for `clip`. `values` and `times` may be an accessor's index."""
        input, output = (each if isinstance(each, int) else self.accessor(each) for each in (times, values))
        return {"node": node, "path": path}, {"input": input, "output": output, **sampler}

    def clip(self, *channels, **more):
        uses = [{"sampler": order, "target": target} for order, (target, _) in enumerate(channels)]
        return self.add("animations", channels=uses, samplers=[sampler for _, sampler in channels], **more)

    def levels(self, finest, *lower, kind="nodes", coverages=None):
        """Give a node or material its lower levels of detail, from fine to coarse."""
        part = self.json[kind][finest]
        part["extensions"] = part.get("extensions", {}) | {"MSFT_lod": {"ids": list(lower)}}
        if coverages is not None:
            part["extras"] = {"MSFT_screencoverage": coverages}
        return finest

    def grid(self, side, **more):
        """A mesh of `2 * side**2` triangles that fill the unit square, with UVs and declared bounds."""
        uvs = np.mgrid[: side + 1, : side + 1].reshape(2, -1).T / side
        corners = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
        indices = (corners + np.array([0, side + 1, 1, 1, side + 1, side + 2])).ravel()
        positions = self.accessor(np.pad(uvs, ((0, 0), (0, 1))), min=[0, 0, 0], max=[1, 1, 0])
        return self.mesh(self.primitive(positions, indices=indices, TEXCOORD_0=uvs, **more))

    def picture(self, side, color=(255, 0, 0)):
        return self.image(image_bytes(color, size=(side, side)))

    def painted(self, image):
        """A material with this image."""
        use = {"index": self.add("textures", source=image)}
        return self.add("materials", pbrMetallicRoughness={"baseColorTexture": use})

    def require(self, *names):
        self.json["extensionsUsed"] = self.json["extensionsRequired"] = list(names)

    def glb(self):
        return glb_bytes(json.dumps(self.json).encode(), self.binary)

    def text(self, uri=None):
        """The JSON of a .gltf file whose buffer is at `uri`, or else embedded."""
        first, *others = self.json["buffers"]
        buffers = [first | {"uri": uri or data_uri(self.binary)}, *others]
        return json.dumps(self.json | {"buffers": buffers}, indent=1, ensure_ascii=False)

    def save(self, content=None, name="scene.glb"):
        content = self.glb() if content is None else content
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, content=None, name="scene.glb", **options):
        return read_document(self.save(content, name), **options)

    def read_mesh(self):
        ((mesh, _),) = self.read().models
        return mesh

    def read_material(self):
        ((_, material),) = self.read().models
        return material
