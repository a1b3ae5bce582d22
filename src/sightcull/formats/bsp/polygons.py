"""The faces of Quake and Quake 2: rings of edges, with textures and light projected on them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.bsp.atlas import LARGEST_BLOCK
from sightcull.formats.bsp.entities import Entity, numbers_in
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.lumps import Lumps, check_numbers, check_runs, runs, starts
from sightcull.formats.bsp.space import check_positions
from sightcull.formats.bsp.surfaces import BakedLight, Finish, Surfaces, afford, faces_of_models, within_range

_TEXELS_PER_SAMPLE = 16
_NO_STYLE, _FIRST_SWITCHED_STYLE = 255, 32
_STARTS_OFF = 1  # a light's spawn flag


class Painted(NamedTuple):
    finish: Finish
    size: tuple[int, int]  # of the texture, as mappings count it


class Samples(NamedTuple):
    colors: NDArray[np.uint8]  # (N, 3)
    stride: int  # what one of them adds to a face's offset


def polygon_surfaces(
    lumps: Lumps,
    entities: list[Entity],
    samples: Samples,
    paint_of: NDArray[Any],
    paint: Callable[[int], Painted],
    game: Game,
) -> Surfaces:
    """`paint_of` has a number for each of the map's mappings, and `paint` is asked once for each in use."""
    faces, model_of = faces_of_models(lumps, game.allowance)
    check_runs(faces["first"], faces["count"], len(lumps["face_edges"]), "a face", "edges")
    has_area = faces["count"] >= 3
    faces, model_of = faces[has_area], model_of[has_area]
    counts = faces["count"].astype(np.intp)
    afford(game.allowance, counts, counts - 2)

    face_of, place = runs(counts)
    edges = lumps["face_edges"][faces["first"][face_of] + place].astype(np.int64)
    ends = lumps.look_up("edges", np.abs(edges), "a face")["ends"]
    positions = lumps.look_up("vertices", np.where(edges < 0, ends[:, 1], ends[:, 0]), "an edge")["position"]
    check_positions(positions)
    axes = lumps.look_up("mappings", faces["mapping"], "a face")["axes"].astype(np.float64)[face_of]
    # Summed wide and then rounded, as the compilers did, or some light maps come out a sample too wide.
    texels = (np.einsum("vai,vi->va", axes[..., :3], positions) + axes[..., 3]).astype(np.float32)
    texels[~np.isfinite(texels)] = 0

    used, finish_of = np.unique(paint_of[faces["mapping"]], return_inverse=True)
    paints = [paint(number) for number in used.tolist()]
    sizes = np.array([each.size for each in paints]).reshape(-1, 2)
    lit = np.array([each.finish.lit and not each.finish.hidden for each in paints], bool)[finish_of]
    lit &= len(samples.colors) > 0  # a map that was never lit is left to the scene's lights
    light = _light(faces, lit, face_of, texels, samples, _styles_shining(entities, game), game)

    owner, step = runs(counts - 2)
    triangles = starts(counts)[owner, None] + np.column_stack([0 * step, step + 1, step + 2])
    uvs, finishes = texels / sizes[finish_of[face_of]], [each.finish for each in paints]
    return Surfaces(positions, None, uvs, light, triangles, model_of[owner], finish_of[owner], finishes)


def _light(
    faces: NDArray[Any],
    lit: NDArray[np.bool_],
    face_of: NDArray[np.intp],
    texels: NDArray[np.float32],
    samples: Samples,
    shining: NDArray[np.bool_],
    game: Game,
) -> BakedLight:
    """A face has up to four light maps, one after another, for lights that flicker or can be switched."""
    places = texels / _TEXELS_PER_SAMPLE
    firsts = starts(faces["count"])
    low, high = np.floor(np.minimum.reduceat(places, firsts)), np.ceil(np.maximum.reduceat(places, firsts))
    faces, spans = faces[lit], (high - low + 1)[lit]
    layers = np.logical_and.accumulate(faces["styles"] != _NO_STYLE, axis=1) & (faces["light"] != -1)[:, None]
    spans[~layers[:, 0]] = 1  # no light reaches it
    if (spans > LARGEST_BLOCK).any():
        raise FormatError(
            f"a face's light map is {spans.max():g} samples across, and {LARGEST_BLOCK} is the most"
        )
    sizes = spans.astype(np.intp)
    areas, offsets = sizes.prod(axis=1), faces["light"] // samples.stride
    check_numbers(offsets[layers[:, 0]], len(samples.colors), "a face", "samples of light")
    check_runs(offsets, areas * layers.sum(axis=1), len(samples.colors), "a face", "samples of light")
    game.allowance.spend(80 * int(areas.sum()), "the light maps")

    total, targets = np.zeros((int(areas.sum()), 3), np.uint16), starts(areas)
    for layer, is_on in enumerate((layers & shining[faces["styles"]]).T):
        block, place = runs(areas * is_on)
        total[targets[block] + place] += samples.colors[(offsets + layer * areas)[block] + place]
    block_of = np.where(lit, lit.cumsum() - 1, -1)
    return BakedLight(sizes, within_range(total), block_of[face_of], places - low[face_of])


def _styles_shining(entities: list[Entity], game: Game) -> NDArray[np.bool_]:
    """Which styles of light are on when the map starts."""
    shining = np.ones(_NO_STYLE + 1, bool)
    for entity in entities:
        if entity.get("classname", "").startswith("light") and "style" in entity:
            (style,), (flags,) = (numbers_in(entity, key, 1, game) or [0] for key in ("style", "spawnflags"))
            if _FIRST_SWITCHED_STYLE <= style < _NO_STYLE and int(flags) & _STARTS_OFF:
                shining[int(style)] = False
    return shining
