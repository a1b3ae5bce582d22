"""Small glTF files that between them use all that is read. Each fills a `Builder` and returns it."""

from importlib.util import find_spec

import numpy as np
from formats.builder import SQUARE, image_bytes
from formats.compressing import SQUARE_FACES, draco_bytes, draco_model, meshopt_view
from formats.soundness import read


def rich(gltf):
    """A file that uses nearly everything."""
    sampler = gltf.add("samplers", magFilter=9728, minFilter=9987, wrapS=33071)
    transform = {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1, "scale": [2, 2], "texCoord": 1}}
    png, jpeg, webp = (
        {"index": gltf.add("textures", source=gltf.image(image_bytes(format=kind)), sampler=sampler)}
        for kind in ("PNG", "JPEG", "WEBP")
    )
    material = gltf.add(
        "materials",
        pbrMetallicRoughness={"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": png | {"texCoord": 0}},
        normalTexture=jpeg | {"scale": 1, "extensions": transform},
        occlusionTexture=webp | {"strength": 1},
        emissiveFactor=[1, 1, 0],
        alphaCutoff=0.5,
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
    )
    changes = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\1"), "componentType": 5121, "byteOffset": 0},
        "values": {"bufferView": gltf.view(bytes(12))},
    }
    whole = gltf.primitive(
        gltf.accessor(SQUARE, sparse=changes, byteOffset=0, min=[0, 0, 0], max=[1, 1, 0]),
        indices=np.ravel(SQUARE_FACES),
        NORMAL=gltf.accessor([(0, 0, 127)] * 4, "i1", normalized=True),
        TANGENT=[(1, 0, 0, 1)] * 4,
        TEXCOORD_0=[(0, 1)] * 4,
        TEXCOORD_1=[(1, 0)] * 4,
        COLOR_0=[(1, 1, 0)] * 4,
        material=material,
        mode=4,
    )
    mesh = gltf.mesh(whole, gltf.primitive(SQUARE, mode=6))
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1.0, "znear": 1.0, "zfar": 9.0})
    shear = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    gltf.add("nodes", name="top", mesh=mesh, camera=camera, matrix=shear, children=[1, 2])
    attributes = {"SCALE": gltf.accessor(SQUARE), "ROTATION": gltf.accessor(np.eye(4))}
    gltf.instances(mesh, attributes, rotation=[0, 0, 0, 1], scale=[1, 2, 3], translation=[4, 5, 6])
    draco_model(gltf, draco_bytes(), mode=4)
    if find_spec("meshoptimizer"):
        from meshoptimizer import encode_index_buffer, encode_vertex_buffer

        vertices = meshopt_view(
            gltf, encode_vertex_buffer(np.array(SQUARE, "u4")), 4, 12, filter="EXPONENTIAL"
        )
        faces = meshopt_view(gltf, encode_index_buffer(np.arange(3, dtype="u4")), 3, 2, mode="TRIANGLES")
        indices = gltf.declare(3, "SCALAR", "u2", bufferView=faces)
        gltf.json["nodes"][0]["children"].append(
            gltf.model(gltf.declare(4, bufferView=vertices), indices=indices)
        )
    gltf.json |= {"scene": 0, "scenes": [{"nodes": [0]}]}
    assert gltf.read().warnings == []
    return gltf


def animated(gltf):
    """A file with skins, morph targets and every kind of channel."""
    offsets = gltf.accessor(SQUARE)
    whole = gltf.primitive(
        SQUARE,
        indices=[3, 1, 2],
        NORMAL=[(0, 0, 1)] * 4,
        TANGENT=[(1, 0, 0, 1)] * 4,
        JOINTS_0=gltf.accessor([(0, 1, 0, 9)] * 4, "u1"),
        WEIGHTS_0=gltf.accessor([(100, 55, 1, 0)] * 4, "u1", normalized=True),
        JOINTS_1=[(1, 0, 1, 0)] * 4,
        WEIGHTS_1=np.eye(4)[::-1] + 1,
        targets=[{"POSITION": offsets, "NORMAL": offsets}, {"TANGENT": offsets}],
    )
    mesh = gltf.mesh(whole, whole | {"mode": 1, "indices": gltf.accessor([0, 1, 2, 3], "u1")})
    gltf.json["meshes"][mesh] |= {"weights": [0, 1], "extras": {"targetNames": ["a", "b"]}}
    skin = gltf.add("skins", joints=[1, 2], skeleton=1, inverseBindMatrices=gltf.matrices([np.eye(4)] * 2))
    gltf.add("nodes", mesh=mesh, skin=skin, weights=[1, 0.5], children=[1, 3])
    gltf.add("nodes", children=[2], scale=[1, 2, 3])
    gltf.add("nodes", matrix=[1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1])
    gltf.instances(mesh, {"SCALE": offsets})
    times, turns = gltf.accessor([0, 1]), gltf.accessor(np.eye(6, 4) * 127, "i1", normalized=True)
    gltf.clip(
        gltf.channel(1, "rotation", [(0, 0, 0, 1), (1, 0, 0, 0)], times, interpolation="STEP"),
        gltf.channel(2, times=times),
        gltf.channel(3, "weights", [0, 1, 1, 0], times),
        name="wave",
    )
    gltf.clip(
        gltf.channel(0, "weights", np.arange(12), times, interpolation="CUBICSPLINE"),
        gltf.channel(0, "scale", interpolation="LINEAR"),
        gltf.channel(1, "rotation", turns, times, interpolation="CUBICSPLINE"),
    )
    gltf.json |= {"scene": 0, "scenes": [{"nodes": [0]}]}
    assert len(gltf.read().animations) == 2
    return gltf


def lit(gltf):
    """A file with every kind of light, alone and beside a mesh or a camera."""
    cone = {"innerConeAngle": 0.2, "outerConeAngle": 0.6}
    spot = gltf.light("spot", color=[1, 0.5, 0], intensity=40.0, range=9.0, spot=cone)
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1.0, "znear": 1.0})
    gltf.add(
        "nodes",
        extensions=gltf.light("directional", color=[1, 1, 1], intensity=2),
        children=[1],
        scale=[1, 1, 1],
    )
    gltf.add("nodes", extensions=gltf.light(range=5.0), mesh=gltf.mesh(), scale=[2, 2, 2])
    gltf.add("nodes", extensions=spot, camera=camera, translation=[0.3, 0.3, 3], scale=[1, 1, 1])
    gltf.add("nodes", extensions=spot)
    assert len(gltf.read().lights) == 4
    return gltf


def detailed(gltf):
    """A file with levels of detail of nodes, of materials and of both."""
    atlas = gltf.painted(gltf.picture(2))
    paint = gltf.painted(gltf.picture(8))
    gltf.levels(paint, gltf.painted(gltf.picture(4)), atlas, kind="materials", coverages=[0.4, 0.1, 0])
    fine, coarse = gltf.grid(2, material=paint), gltf.grid(1, material=atlas)
    leaves = gltf.instances(coarse, {"TRANSLATION": gltf.accessor(SQUARE)}, scale=[1, -1, 1])
    tree = gltf.add("nodes", mesh=fine, children=[leaves], translation=[1, 2, 3], scale=[2, 2, 2])
    shear = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    gltf.levels(
        tree, gltf.add("nodes", mesh=coarse, matrix=shear), gltf.add("nodes"), coverages=[0.5, 0.2, 0]
    )
    gltf.levels(gltf.add("nodes", mesh=fine), gltf.add("nodes", mesh=coarse))
    gltf.add("nodes", mesh=fine)
    gltf.clip(gltf.channel(tree))
    assert len(read(gltf).ladders) == 3
    return gltf
