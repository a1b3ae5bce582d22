"""glTF and Voyager files that each grow along one axis."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Json = dict[str, Any]

_ARRAYS = [
    ("VEC3", np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "<f4")),
    ("VEC4", np.zeros((3, 4), "u1")),
    ("VEC4", np.array([(1, 0, 0, 0)] * 3, "<f4")),
    ("SCALAR", np.arange(3, dtype="<f4")),
]
_CORNERS, _JOINTS, _WEIGHTS, _TIMES = range(4)
_PLAIN = {"attributes": {"POSITION": _CORNERS}}
_SKINNED = {"attributes": {"POSITION": _CORNERS, "JOINTS_0": _JOINTS, "WEIGHTS_0": _WEIGHTS}}
_SAMPLER = {"input": _TIMES, "output": _CORNERS}


def _gltf(folder: Path, *arrays: tuple[str, np.ndarray], name: str = "scene.gltf", **parts: Any) -> Path:
    """Its `accessors` follow the usual four and those of `arrays`. It has a mesh unless `parts` give some."""
    views, accessors, content = [], [], b""
    for kind, array in [*_ARRAYS, *arrays]:
        component = 5126 if array.dtype.kind == "f" else 5121
        accessors.append(
            {"bufferView": len(views), "type": kind, "count": len(array), "componentType": component}
        )
        views.append({"buffer": 0, "byteOffset": len(content), "byteLength": array.nbytes})
        content += array.tobytes()
    (folder / "data.bin").write_bytes(content)
    whole = {"asset": {"version": "2.0"}, "meshes": [{"primitives": [_PLAIN]}], "bufferViews": views} | parts
    whole["buffers"] = [{"uri": "data.bin", "byteLength": len(content)}]
    whole["accessors"] = accessors + parts.get("accessors", [])
    (folder / name).write_text(json.dumps(whole))
    return folder / name


def _spread(count: int, **each: Any) -> list[Json]:
    return [{"translation": [number % 100, number // 100, 0], **each} for number in range(count)]


def _chain(count: int, **each: Any) -> list[Json]:
    return [{"children": [at + 1], "translation": [0.01, 0, 0], **each} for at in range(count - 1)] + [each]


def _one_for_each(folder: Path, primitives: list[Json], **parts: Any) -> Path:
    nodes = [node | {"mesh": number} for number, node in enumerate(_spread(len(primitives)))]
    return _gltf(folder, nodes=nodes, meshes=[{"primitives": [each]} for each in primitives], **parts)


def _channel(node: int, path: str = "translation", sampler: int = 0) -> Json:
    return {"sampler": sampler, "target": {"node": node, "path": path}}


def roots(folder: Path, count: int) -> Path:
    return _gltf(folder, nodes=_spread(count, mesh=0))


def siblings(folder: Path, count: int) -> Path:
    return _gltf(folder, nodes=[*_spread(count, mesh=0, name="the same"), {"children": list(range(count))}])


def depth(folder: Path, count: int) -> Path:
    return _gltf(folder, nodes=_chain(count, mesh=0))


def long_name(folder: Path, count: int) -> Path:
    return _gltf(folder, nodes=[{"mesh": 0, "name": "é\\" * count}], extensionsUsed=["\n" * count])


def vertices(folder: Path, count: int) -> Path:
    points = np.random.default_rng(0).random((count // 3 * 3, 3), np.float32) / 100
    points += np.linspace(0, 9, len(points), dtype=np.float32)[:, None]
    meshes = [{"primitives": [{"attributes": {"POSITION": 4}}]}]
    return _gltf(folder, ("VEC3", points), nodes=[{"mesh": 0}], meshes=meshes)


def meshes(folder: Path, count: int) -> Path:
    accessors = [{"bufferView": 0, "type": "VEC3", "count": 3, "componentType": 5126}] * count
    return _one_for_each(
        folder, [{"attributes": {"POSITION": 4 + at}} for at in range(count)], accessors=accessors
    )


def primitives(folder: Path, count: int) -> Path:
    return _gltf(folder, nodes=[{"mesh": 0}], meshes=[{"primitives": [_PLAIN] * count}])


def materials(folder: Path, count: int) -> Path:
    paints = [{"emissiveFactor": [at / count, 0, 0]} for at in range(count)]
    return _one_for_each(folder, [_PLAIN | {"material": at} for at in range(count)], materials=paints)


def images(folder: Path, count: int) -> Path:
    """Each is named in the wrong case."""
    Image.new("RGB", (4, 4)).save(stream := io.BytesIO(), "PNG")
    for at in range(count):
        (folder / f"image{at}.png").write_bytes(stream.getvalue())
    return _one_for_each(
        folder,
        [_PLAIN | {"material": at} for at in range(count)],
        materials=[{"emissiveTexture": {"index": at}} for at in range(count)],
        textures=[{"source": at} for at in range(count)],
        images=[{"uri": f"Image{at}.PNG"} for at in range(count)],
    )


def lights(folder: Path, count: int) -> Path:
    nodes = _spread(count, mesh=0, extensions={"KHR_lights_punctual": {"light": 0}})
    lamps = {"lights": [{"type": "point", "range": 2}]}
    return _gltf(folder, nodes=nodes, extensions={"KHR_lights_punctual": lamps})


def cameras(folder: Path, count: int) -> Path:
    lenses = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]
    return _gltf(folder, nodes=_chain(count, camera=0), cameras=lenses)


def clips(folder: Path, count: int) -> Path:
    each = [{"name": "the same", "samplers": [_SAMPLER], "channels": [_channel(at)]} for at in range(count)]
    return _gltf(folder, nodes=_spread(count, mesh=0), animations=each)


def channels(folder: Path, count: int) -> Path:
    clip = {"samplers": [_SAMPLER], "channels": [_channel(at) for at in range(count)]}
    return _gltf(folder, nodes=_chain(count, mesh=0), animations=[clip])


def keys(folder: Path, count: int) -> Path:
    arrays = ("SCALAR", np.arange(count, dtype="<f4")), ("VEC3", np.ones((count, 3), "<f4"))
    clip = {"samplers": [{"input": 4, "output": 5}], "channels": [_channel(0)]}
    return _gltf(folder, *arrays, nodes=[{"mesh": 0}], animations=[clip])


def skins(folder: Path, count: int) -> Path:
    nodes = _chain(count) + [{"mesh": 0, "skin": at} for at in range(count)]
    each = [{"joints": [at]} for at in range(count)]
    return _gltf(folder, nodes=nodes, meshes=[{"primitives": [_SKINNED]}], skins=each)


def joints(folder: Path, count: int) -> Path:
    nodes, skin = [*_chain(count), {"mesh": 0, "skin": 0}], {"joints": list(range(count))}
    clip = {"samplers": [_SAMPLER], "channels": [_channel(at) for at in range(count)]}
    return _gltf(folder, nodes=nodes, meshes=[{"primitives": [_SKINNED]}], skins=[skin], animations=[clip])


def morph_targets(folder: Path, count: int) -> Path:
    mesh = {"primitives": [_PLAIN | {"targets": [{"POSITION": _CORNERS}] * count}], "weights": [1] * count}
    return _gltf(folder, nodes=[{"mesh": 0}], meshes=[mesh])


def warnings(folder: Path, count: int) -> Path:
    return _gltf(folder, nodes=[{"mesh": 0}], extensionsUsed=[f"ACME_{at}" for at in range(count)])


def lod_nodes(folder: Path, count: int) -> Path:
    """No two are alike, so none share their levels."""
    finest = [
        node | {"mesh": 0, "extensions": {"MSFT_lod": {"ids": [count + at]}}}
        for at, node in enumerate(_spread(count))
    ]
    return _gltf(folder, nodes=finest + [{"mesh": 0}] * count)


def _voyager(folder: Path, nodes: list[Json], **parts: Any) -> Path:
    _gltf(folder, name="level.gltf", nodes=[{"mesh": 0}])
    below = {child for node in nodes for child in node.get("children", ())}
    scene = {"units": "m", "nodes": [at for at in range(len(nodes)) if at not in below]}
    whole = {"asset": {"type": "application/si-dpo-3d.document+json", "version": "1.0"}, "scene": 0}
    whole |= {"scenes": [scene], "nodes": nodes, "models": [_model("level.gltf")]} | parts
    (folder / "scene.svx.json").write_text(json.dumps(whole))
    return folder / "scene.svx.json"


def _model(*uris: str) -> Json:
    assets = ([{"type": "Model", "uri": uri, "numFaces": 1}] for uri in uris)
    return {"derivatives": [{"usage": "Web3D", "quality": "Thumb", "assets": each} for each in assets]}


def voyager_depth(folder: Path, count: int) -> Path:
    lenses = [{"type": "perspective", "perspective": {"yfov": 50, "znear": 1}}]
    nodes = _chain(count, model=0, camera=0, light=0)
    return _voyager(folder, nodes, cameras=lenses, lights=[{"type": "point", "point": {"distance": 0.1}}])


def voyager_models(folder: Path, count: int, uri: str = "level{}.gltf") -> Path:
    content = _gltf(folder, nodes=[{"mesh": 0}]).read_bytes()
    for at in range(count):
        (folder / f"level{at}.gltf").write_bytes(content)
    nodes = [node | {"model": at} for at, node in enumerate(_spread(count))]
    return _voyager(folder, nodes, models=[_model(uri.format(at)) for at in range(count)])


def voyager_wrong_case(folder: Path, count: int) -> Path:
    return voyager_models(folder, count, "LEVEL{}.GLTF")


def voyager_absent(folder: Path, count: int) -> Path:
    return voyager_models(folder, count, "absent{}.gltf")


def derivatives(folder: Path, count: int) -> Path:
    return _voyager(folder, [{"model": 0}], models=[_model(*["level.gltf"] * count)])


# What is counted, how to write it, and the smaller count.
AXES: dict[str, tuple[Callable[[Path, int], Path], int]] = {
    "glTF roots": (roots, 5000),
    "glTF siblings of one name": (siblings, 5000),
    "glTF nodes in one chain": (depth, 5000),
    "letters in glTF names": (long_name, 500_000),
    "glTF vertices": (vertices, 100_000),
    "glTF meshes and accessors": (meshes, 300),
    "primitives of one glTF mesh": (primitives, 2000),
    "glTF materials": (materials, 300),
    "glTF images named in the wrong case": (images, 100),
    "glTF lights": (lights, 500),
    "glTF cameras in one chain": (cameras, 1000),
    "glTF clips of one name": (clips, 300),
    "glTF channels": (channels, 1000),
    "glTF keys": (keys, 100_000),
    "glTF skins on one chain": (skins, 200),
    "animated glTF joints": (joints, 1000),
    "glTF morph targets": (morph_targets, 1000),
    "glTF warnings": (warnings, 2000),
    "MSFT_lod nodes": (lod_nodes, 50),
    "Voyager nodes in one chain": (voyager_depth, 100),
    "Voyager models": (voyager_models, 50),
    "Voyager models named in the wrong case": (voyager_wrong_case, 50),
    "Voyager models without their files": (voyager_absent, 100),
    "Voyager derivatives": (derivatives, 2000),
}
