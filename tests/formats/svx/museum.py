"""Small Voyager documents and their files, made in code."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
from formats import soundness
from formats.builder import Builder, image_bytes

from sightcull.assets.summary import world_matrices
from sightcull.formats.reading import read_document

ASSET = {"type": "application/si-dpo-3d.document+json", "version": "1.0"}
SIZES = {"Thumb": 8, "Low": 16, "Medium": 32, "High": 64}
PERSPECTIVE = {"type": "perspective", "perspective": {"yfov": 52, "znear": 0.1, "zfar": 100000}}
CORNERS = [(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, 1, 0)]


def scan(image_size=8, image=None):
    """A square of side 2 that faces +Z and uses the whole of its texture, if it has one."""
    gltf, more = Builder(None), {}
    if image_size:
        source = gltf.add("images", uri=image) if image else gltf.image(image_bytes(size=(image_size,) * 2))
        use = {"baseColorTexture": {"index": gltf.add("textures", source=source)}}
        more["material"] = gltf.add("materials", pbrMetallicRoughness=use)
    gltf.model(CORNERS, indices=[0, 1, 2, 2, 1, 3], TEXCOORD_0=[(0, 0), (1, 0), (0, 1), (1, 1)], **more)
    return gltf


def derivative(quality, uri, **declared):
    return {"usage": "Web3D", "quality": quality, "assets": [{"uri": uri, "type": "Model", **declared}]}


def world_of(document, name):
    return world_matrices(document)[document.names.index(name)]


def ladder_of(document):
    (ladder,) = document.ladders.values()
    return ladder


def names_of(ladder):
    return [level.name for level in ladder.levels]


def assert_sound(document):
    """No loader is called."""
    soundness.assert_sound(replace(document, ladders={}))
    assert np.isfinite(world_matrices(document)).all()
    assert not document.ladders.keys() & {*document.cameras, *document.lights}
    for ladder in document.ladders.values():
        assert -1 <= ladder.first < len(ladder.levels)
        assert all(coarse._flaw > fine._flaw for coarse, fine in pairwise(ladder.levels))


def assert_warns(document, *warnings):
    """Just these, each given by some of its words."""
    assert len(document.warnings) == len(warnings), document.warnings
    for words, line in zip(warnings, document.warnings, strict=True):
        assert words in line


class Museum:
    """Methods that add a part return its index. `json` may be edited at will."""

    def __init__(self, folder):
        self.folder = folder
        self.scene = {"units": "m", "nodes": []}
        self.json = {"asset": dict(ASSET), "scene": 0, "scenes": [self.scene], "nodes": []}

    def add(self, kind, **part):
        self.json.setdefault(kind, []).append(part)
        return len(self.json[kind]) - 1

    def node(self, name=None, parent=None, **more):
        index = self.add("nodes", **({"name": name} if name else {}), **more)
        siblings = (
            self.scene["nodes"] if parent is None else self.json["nodes"][parent].setdefault("children", [])
        )
        siblings.append(index)
        return index

    def level(self, quality, stem="a", **declared):
        uri = f"{stem}-{quality}.glb"
        (self.folder / uri).write_bytes(scan(SIZES[quality]).glb())
        return derivative(quality, uri, **{"numFaces": 2, "imageSize": SIZES[quality]} | declared)

    def model(self, *derivatives, **more):
        return self.add(
            "models", derivatives=list(derivatives) or [self.level("Thumb")], **{"units": "m"} | more
        )

    def exhibit(self, *qualities, stem="a", **more):
        return self.node(stem, model=self.model(*(self.level(each, stem) for each in qualities), **more))

    def camera(self, lens=PERSPECTIVE, name="camera", **more):
        return self.node(name, camera=self.add("cameras", **lens), **more)

    def light(self, type, name="light", node=None, **more):
        return self.node(name, light=self.add("lights", type=type, **more), **node or {})

    def navigation(self, **navigation):
        self.scene["setup"] = self.add("setups", navigation=navigation)

    def save(self, name="scene.svx.json", encoding="utf-8"):
        path = self.folder / name
        path.write_bytes(json.dumps(self.json, ensure_ascii=False).encode(encoding, "backslashreplace"))
        return path

    def read(self, *warnings, path=None, **options):
        document = read_document(path or self.save(), **options)
        assert_sound(document)
        assert_warns(document, *warnings)
        return document
