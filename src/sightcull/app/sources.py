"""What the command line calls a SOURCE: a file, a URL, or a generated scene."""

import re
import warnings
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from sightcull.app.cameras import is_flat
from sightcull.app.demos import DEMOS
from sightcull.app.detail import is_streamed
from sightcull.app.flat.framing import subject_rect
from sightcull.assets.document2d import Document2D, Summary2D, summarize2d
from sightcull.assets.sheet import Sheet
from sightcull.assets.summary import ClipSummary, Summary, summarize
from sightcull.assets.tiles.grid import TileGrid
from sightcull.errors import BadValueError, SightcullWarning
from sightcull.formats.reading import read_document
from sightcull.formats.web_addresses import without_password
from sightcull.formats.wording import one_line
from sightcull.scene.animation.animator import Animator
from sightcull.scene.camera import Camera3D
from sightcull.scene.drawables import Model
from sightcull.scene.extents import extents
from sightcull.scene.flat.extents import world_rects
from sightcull.scene.flat.label import Label
from sightcull.scene.flat.looks import FlatLook
from sightcull.scene.flat.node2d import Node2D
from sightcull.scene.flat.sprite import Sprite
from sightcull.scene.flat.tile_layer import TileLayer
from sightcull.scene.lights import LightNode
from sightcull.scene.looks import Look
from sightcull.scene.scene import Scene

_DEMO = "demo:"


class Opened(NamedTuple):
    scene: Scene
    warnings: list[str]
    map_rect: NDArray[np.float64] | None = None  # the min and max corners of a map or world


def title_of(source: str) -> str:
    """The file's own name, or else the host's."""
    if "://" not in source:
        return PurePath(source).name
    return one_line(unquote(re.split("[?#]", without_password(source))[0].rstrip("/").rpartition("/")[2]))


def open_source(source: str, *, threads: int | None = None, **access: Any) -> Opened:
    """`access` is the options of `Scene.load` for the network and the limits."""
    if source.startswith(_DEMO):
        build = DEMOS.get(source.removeprefix(_DEMO))
        if build is None:
            known = ", ".join(_DEMO + name for name in DEMOS)
            raise BadValueError(f"{source}: no such demo; there are {known}")
        return Opened(build(threads), [])
    scene = Scene(threads=threads)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", SightcullWarning)
            top = scene.load(source, **access)
    except BaseException:
        scene.close()
        raise
    told = [str(each.message) for each in caught if issubclass(each.category, SightcullWarning)]
    told = [message.removeprefix(f"{without_password(source)}: ") for message in told]
    if not isinstance(top, Node2D):
        return Opened(scene, told)
    notes = vars(top)
    scene.background = notes["background"] or scene.background
    return Opened(scene, told, np.array(notes["map_rect"], np.float64))


def describe_source(source: str, *, threads: int | None = None, **access: Any) -> dict[str, Any]:
    """What `inspect` reports. A file needs no scene, and so no compiled kernels."""
    summary: Summary | Summary2D
    if source.startswith(_DEMO):
        kind, told = "demo", []
        with open_source(source, threads=threads).scene as scene:
            summary = _summarize_flat_scene(scene) if is_flat(scene) else _summarize_scene(scene)
    else:
        document = read_document(source, check_files=True, **access)
        kind, told = document.format, document.warnings
        summary = summarize2d(document) if isinstance(document, Document2D) else summarize(document)
    result = {"format": kind, **summary._asdict()}
    result["bounds"] = None if summary.bounds is None else np.asarray(summary.bounds).tolist()
    if isinstance(summary, Summary2D):
        result["triangles"] = 2 * (summary.sprites + sum(layer["tiles"] for layer in summary.tile_layers))
    return result | {"tile_layers": result.get("tile_layers", []), "warnings": told}


def _summarize_flat_scene(scene: Scene) -> Summary2D:
    find_all, tree = scene.root.find_all, scene._tree
    low, high = subject_rect(world_rects(tree), (0, 0)).tolist()
    contents = [look.content for look in tree.looks.items if isinstance(look, FlatLook)]
    pictures = [each.figure() for each in contents if isinstance(each, Sheet | TileGrid)]
    return Summary2D(
        nodes=len(find_all()),
        bounds=(low, high),
        tile_layers=[{"name": layer.name, "tiles": layer.tile_count} for layer in find_all(TileLayer)],
        sprites=len(find_all(Sprite)),
        labels=len(find_all(Label)),
        textures=len({paint.image for figure in pictures for paint in figure.paints} - {None}),
    )


def _summarize_scene(scene: Scene) -> Summary:
    boxes, triangles = extents(scene)
    looks = [look for look in scene._tree.looks.items if isinstance(look, Look)]
    materials = {look.material for look in looks if look.material is not None}
    textures = [texture for material in materials for texture in material._values.textures if texture]
    meshes = {look.mesh for look in looks}
    clips = [(clip.name, clip.duration) for each in scene.root.find_all(Animator) for clip in each.clips]
    streamed = [model for model in scene.root.find_all(Model) if model.levels] if is_streamed(scene) else []
    ladders = {tuple(model.levels) for model in streamed}
    finest = [(model.levels[-1]._triangles, model.mesh.triangle_count) for model in streamed]
    unloaded = sum(declared - loaded for declared, loaded in finest if declared is not None)
    return Summary(
        nodes=len(scene.root.find_all()),
        models=len(boxes),
        triangles=int(triangles.sum()) + unloaded,
        bounds=np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]) if len(boxes) else None,
        meshes=len(meshes),
        materials=len(materials),
        textures=len({texture._image for texture in textures}),
        cameras=len(scene.root.find_all(Camera3D)),
        lights=len(scene.root.find_all(LightNode)),
        skins=len({look.armature for look in looks} - {None}),
        morph_targets=sum(mesh._target_count for mesh in meshes),
        clips=tuple(ClipSummary(name=name, duration=duration) for name, duration in dict.fromkeys(clips)),
        streamed_models=len(streamed),
        levels=sum(map(len, ladders)),
        coarsest_bytes=sum(levels[0].cost or 0 for levels in ladders),
        finest_bytes=sum(levels[-1].cost or 0 for levels in ladders),
    )
