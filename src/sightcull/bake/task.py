"""One model to the bytes of its levels. This is all that a worker does: it writes no file."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sightcull.assets.content import Part, content_of
from sightcull.bake.distance import Surface
from sightcull.bake.glb import write_glb
from sightcull.bake.report import BakedLevel
from sightcull.bake.settings import QUALITIES, Settings
from sightcull.bake.simplifying import simplified
from sightcull.bake.sources import digest, read_source
from sightcull.bake.texturing import Texturing
from sightcull.errors import FormatError, MissingFileError, SightcullError
from sightcull.formats.access import Access
from sightcull.formats.level_files import read_level
from sightcull.formats.limits import DEFAULT_LIMITS, Limits
from sightcull.formats.resources import Folder, read_file
from sightcull.geometry.areas import surface_area

_SHARED = "workers must see the models at the same paths, on shared storage"
_ROUNDING = 1e-7  # of the model's size
_OVER_LIMIT = 1.1


class Task(NamedTuple):
    path: str
    digest: str
    name: str
    settings: Settings
    limits: Limits = DEFAULT_LIMITS
    threads: int = 1


class Baked(NamedTuple):
    levels: list[BakedLevel]
    contents: list[bytes]
    bounds: list[list[float]]
    origin: tuple[float, ...]
    files: dict[str, str]
    warnings: list[str]


def level_file(name: str, quality: str) -> str:
    return f"{name}-{quality.lower()}.glb"


def run_task(task: Task) -> Baked | str:
    """Or else what is wrong with the model. So what a future raises is a fault of the worker."""
    try:
        return _baked(task)
    except SightcullError as error:
        return str(error)
    except MemoryError:
        raise
    except Exception as error:  # one bad model must not stop the rest, whatever it trips over
        return f"it cannot be baked: {type(error).__name__}: {error}"


def _content(task: Task) -> bytes:
    try:
        content = read_file(Path(task.path), task.limits)
    except MissingFileError:
        raise FormatError(f"the worker finds no such file; {_SHARED}") from None
    if digest(content) != task.digest:
        raise FormatError(
            f"it changed during the bake, or the worker has another file by its name; {_SHARED}"
        )
    return content


def _baked(task: Task) -> Baked:
    settings, folder = task.settings, Path(task.path).parent
    source = read_source(_content(task), folder, task.limits)
    bounds = content_of(source.parts).bounds
    shapes = simplified(source.parts, settings.triangles, lock_borders=settings.keep_coordinates)
    with ThreadPoolExecutor(task.threads) as pool:
        textured = pool.submit(Texturing, shapes[-1], settings.texture_sizes, task.threads)
        surface = pool.submit(_surface, source.parts).result()
        whole = _elements(source.parts)
        errors = pool.map(lambda s: 0.0 if _elements(s) == whole else surface.distance(_surface(s)), shapes)
        # No level is called better than a finer one, which would be the luck of the samples.
        worst = np.maximum.accumulate(list(errors)[::-1])[::-1]
        worst[worst < _ROUNDING * np.ptp(bounds, axis=0).max()] = 0
        texturing = textured.result()
    levels, contents, warnings = [], [], source.warnings
    for number, (quality, shape) in enumerate(zip(QUALITIES, shapes, strict=True)):
        content = write_glb(texturing.dressed(shape, number))
        loaded = content_of(read_level(content, Folder(folder, Access(limits=task.limits))))
        spacing = _color_spacing(shape) if _elements(shape) < whole else 0.0
        contents.append(content)
        levels.append(
            BakedLevel(
                quality=quality,
                file=level_file(task.name, quality),
                byte_size=len(content),
                triangles=loaded.triangles,
                image_size=texturing.image_size(number),
                error=float(worst[number]),
                texel_size=max(texturing.texel_size(number), spacing),
                resident_bytes=loaded.cost,
            )
        )
        if loaded.triangles > _OVER_LIMIT * settings.triangles[number]:
            warnings.append(
                f"{quality} has {loaded.triangles:,} triangles, not {settings.triangles[number]:,}: "
                "fewer would open its seams or wreck its shape"
            )
    return Baked(levels, contents, bounds.tolist(), source.origin, source.files, warnings)


def _surface(parts: Sequence[Part]) -> Surface:
    return Surface([mesh for mesh, _ in parts])


def _elements(parts: Sequence[Part]) -> int:
    return sum(len(mesh.indices) for mesh, _ in parts)


def _color_spacing(parts: Sequence[Part]) -> float:
    """A vertex is the texel of vertex colours. Without this, a flat mural would never be refined."""
    painted = [
        mesh
        for mesh, _ in parts
        if mesh.triangle_count and mesh.colors is not None and np.ptp(mesh.colors, axis=0).any()
    ]
    triangles = sum(mesh.triangle_count for mesh in painted)
    area = sum(surface_area(mesh.positions, mesh.indices) for mesh in painted)
    return math.sqrt(2 * area / triangles) if painted else 0.0
