"""What the command line calls a SOURCE: a file, or a generated scene."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from sightcull.app.demos import DEMOS
from sightcull.assets.summary import Summary, summarize
from sightcull.errors import BadValueError, SightcullWarning
from sightcull.formats.reading import read_document
from sightcull.scene.camera import Camera3D
from sightcull.scene.extents import extents
from sightcull.scene.looks import Look
from sightcull.scene.scene import Scene

_DEMO = "demo:"


class Opened(NamedTuple):
    scene: Scene
    warnings: list[str]


def open_source(source: str) -> Opened:
    if source.startswith(_DEMO):
        build = DEMOS.get(source.removeprefix(_DEMO))
        if build is None:
            known = ", ".join(_DEMO + name for name in DEMOS)
            raise BadValueError(f"{source}: no such demo; there is {known}")
        return Opened(build(), [])
    scene = Scene()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SightcullWarning)
        scene.load(source)
    told = [str(each.message) for each in caught if issubclass(each.category, SightcullWarning)]
    return Opened(scene, [message.removeprefix(f"{source}: ") for message in told])


def describe_source(source: str) -> dict[str, Any]:
    """What `inspect` reports. A file needs no scene, and so no compiled kernels."""
    if source.startswith(_DEMO):
        kind, summary, told = "demo", _summarize_scene(open_source(source).scene), []
    else:
        document = read_document(source)
        kind, summary, told = document.format, summarize(document), document.warnings
    bounds = None if summary.bounds is None else summary.bounds.tolist()
    return {"format": kind, **summary._asdict(), "bounds": bounds, "tile_layers": [], "warnings": told}


def _summarize_scene(scene: Scene) -> Summary:
    boxes, triangles = extents(scene)
    looks = [look for look in scene._tree.looks.items if isinstance(look, Look)]
    materials = {look.material for look in looks if look.material is not None}
    textures = [texture for material in materials for texture in material._values.textures if texture]
    return Summary(
        nodes=len(scene.root.find_all()),
        models=len(boxes),
        triangles=int(triangles.sum()),
        bounds=np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]) if len(boxes) else None,
        meshes=len({look.mesh for look in looks}),
        materials=len(materials),
        textures=len({texture._image for texture in textures}),
        cameras=len(scene.root.find_all(Camera3D)),
    )
