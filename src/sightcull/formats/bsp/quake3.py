"""Quake 3's faces as triangles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.formats.bsp.finishes import Finishes
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.lumps import Lumps, check_numbers, check_runs, runs, starts
from sightcull.formats.bsp.names import name_of
from sightcull.formats.bsp.patches import control_points, tessellate
from sightcull.formats.bsp.space import check_positions
from sightcull.formats.bsp.surfaces import BakedLight, Surfaces, afford, faces_of_models, within_range

POLYGON, PATCH, MESH, FLARE = 1, 2, 3, 4

_FIELDS = ("position", "uv", "light_uv", "normal", "color")
_POSITION, _UV, _LIGHT_UV, _NORMAL, _COLOR = slice(3), slice(3, 5), slice(5, 7), slice(7, 10), slice(10, 13)
_PAGE = 128
_OVERBRIGHT = 2  # the file's 64 leaves a texture as it is


def quake3_surfaces(lumps: Lumps, game: Game) -> Surfaces:
    faces, model_of = faces_of_models(lumps, game.allowance)
    check_numbers(faces["kind"], FLARE + 1, "a face", "kinds of face")
    drawn = np.isin(faces["kind"], (POLYGON, PATCH, MESH))
    faces, model_of = faces[drawn], model_of[drawn]
    used, finish_of = np.unique(faces["shader"], return_inverse=True)
    shaders = lumps.look_up("shaders", used, "a face").tolist()
    vertices, face_of, triangles = _triangles(lumps, faces, game)
    library = Finishes(game)
    finishes = [library.finish(name_of(name), flags, contents) for name, flags, contents in shaders]

    lit = np.array([finish.lit and not finish.hidden for finish in finishes], bool)[finish_of]
    page_of = np.where(lit, faces["light_map"], -1)
    if (lacking := page_of >= len(lumps["light"])).any():
        page_of[lacking] = -1
        if len(lumps["light"]):
            game.warnings.add(
                f"light map {faces['light_map'][lacking][0]}", "the map lacks it, so vertex light is used"
            )
    face_of_triangle = face_of[triangles[:, 0]]
    # A map that was never lit is left to the scene's lights.
    was_lit = len(lumps["light"]) > 0 or vertices[:, _COLOR].any()
    by_vertex = (lit & (page_of < 0) & was_lit)[face_of_triangle]
    vertices, triangles, light = _with_light(lumps, vertices, triangles, page_of[face_of], by_vertex, game)
    return Surfaces(
        vertices[:, _POSITION],
        vertices[:, _NORMAL],
        vertices[:, _UV],
        light,
        triangles,
        model_of[face_of_triangle],
        finish_of[face_of_triangle],
        finishes,
    )


def _triangles(
    lumps: Lumps, faces: NDArray[Any], game: Game
) -> tuple[NDArray[np.float32], NDArray[np.intp], NDArray[np.intp]]:
    """Vertices as rows of all their attributes, the face of each, and the triangles."""
    check_runs(faces["first_vertex"], faces["vertex_count"], len(lumps["vertices"]), "a face", "vertices")
    is_patch = faces["kind"] == PATCH
    index_counts = np.where(is_patch, 0, faces["index_count"])
    check_runs(faces["first_index"], index_counts, len(lumps["indices"]), "a face", "indices")
    afford(game.allowance, faces["vertex_count"], index_counts // 3)

    vertex_counts = np.where(is_patch, 0, faces["vertex_count"])
    face_of, place = runs(vertex_counts)
    vertices = _attributes(lumps, faces["first_vertex"][face_of] + place)
    owner, place = runs(index_counts // 3 * 3)
    corners = lumps["indices"][faces["first_index"][owner] + place]
    check_numbers(corners, vertex_counts[owner], "a face", "vertices")
    triangles = (starts(vertex_counts)[owner] + corners).reshape(-1, 3)

    numbers, patch_of = control_points(faces[is_patch])
    curved = tessellate(_attributes(lumps, numbers), patch_of, game.allowance)
    return (
        np.concatenate([vertices, curved.vertices]),
        np.concatenate([face_of, np.flatnonzero(is_patch)[curved.patch_of]]),
        np.concatenate([triangles, curved.triangles + len(vertices)]),
    )


def _attributes(lumps: Lumps, numbers: NDArray[np.intp]) -> NDArray[np.float32]:
    records = lumps["vertices"].take(numbers)
    check_positions(records["position"])
    rows = np.concatenate([records[field] for field in _FIELDS], axis=-1, dtype=np.float32)
    rows[~np.isfinite(rows)] = 0  # compilers leave such numbers in what the game does not read
    return rows


def _with_light(
    lumps: Lumps,
    vertices: NDArray[np.float32],
    triangles: NDArray[np.intp],
    page_of: NDArray[np.int32],
    by_vertex: NDArray[np.bool_],
    game: Game,
) -> tuple[NDArray[np.float32], NDArray[np.intp], BakedLight]:
    """A triangle with vertex light gets its own corners and 2x2 texels.

    As vertex colours, that light would also darken whatever a light node adds.
    """
    pages = np.unique(page_of[page_of >= 0])
    count = int(by_vertex.sum())
    afford(game.allowance, np.array(3 * count), np.array(0))
    game.allowance.spend(40 * _PAGE**2 * len(pages), "the light maps")
    corners = _middle_first(triangles[by_vertex], vertices[:, _COLOR].sum(axis=1))
    colors = within_range(_OVERBRIGHT * vertices[corners, _COLOR].astype(np.uint16)).astype(np.int16)
    # With this fourth texel, bilinear filtering is linear across the triangle.
    fourth = np.clip(colors[:, 1] + colors[:, 2] - colors[:, 0], 0, 255)
    squares = np.concatenate([colors, fourth[:, None]], axis=1).astype(np.uint8)
    paged = within_range(_OVERBRIGHT * lumps["light"]["texels"][pages].astype(np.uint16))
    light = BakedLight(
        np.repeat([[_PAGE, _PAGE], [2, 2]], [len(pages), count], axis=0),
        np.concatenate([paged.reshape(-1, 3), squares.reshape(-1, 3)]),
        np.concatenate(
            [np.where(page_of < 0, -1, pages.searchsorted(page_of)), len(pages) + np.arange(count).repeat(3)]
        ),
        np.concatenate([vertices[:, _LIGHT_UV] * _PAGE - 0.5, np.tile([[0, 0], [1, 0], [0, 1]], (count, 1))]),
    )
    triangles = triangles.copy()
    triangles[by_vertex] = len(vertices) + np.arange(3 * count).reshape(-1, 3)
    return np.concatenate([vertices, vertices[corners.ravel()]]), triangles, light


def _middle_first(triangles: NDArray[np.intp], brightness: NDArray[np.float32]) -> NDArray[np.intp]:
    """Then the fourth texel lies between the darkest and the brightest corner."""
    middle = brightness[triangles].argsort(axis=1)[:, 1:2]
    return np.take_along_axis(triangles, (middle + np.arange(3)) % 3, axis=1)
