import numpy as np
import pytest
from bake.samples import noise, open_edges, sheet

import sightcull as sc
from sightcull.bake.distance import Surface, _squared_to_triangles
from sightcull.bake.settings import TRIANGLES
from sightcull.bake.simplifying import simplified

TEXTURED = sc.Material(texture=sc.Texture(noise(2)))
LIMITS = (200, 400, 800, 1600)


def levels_of(*parts, limits=LIMITS, lock_borders=False):
    return simplified(parts, limits, lock_borders=lock_borders)


def counts(levels):
    return [sum(len(mesh.indices) for mesh, _ in level) for level in levels]


def test_levels_meet_their_limits_and_stay_closed_with_no_unused_vertex():
    levels = levels_of((sc.sphere(segments=48), TEXTURED))
    for [(mesh, _)], limit in zip(levels, LIMITS, strict=True):
        assert 0.25 * limit < mesh.triangle_count <= limit
        assert mesh._used_vertices().all()
        assert not open_edges([(mesh, None)])
        # A triangle across the seam would span nearly all of U.
        assert np.ptp(mesh.uvs[mesh.indices][..., 0], axis=1).max() < 0.6


def test_a_small_source_steps_down_but_a_box_stays_whole():
    sphere = sc.sphere(segments=48)
    thumb, low, medium, high = counts(levels_of((sphere, None), limits=(3000, *TRIANGLES[1:])))
    assert thumb < low < medium < high == sphere.triangle_count
    assert counts(levels_of((sc.box(), TEXTURED), limits=(1, 2, 3, 4))) == [12] * 4


@pytest.mark.parametrize("column", [None, "normals", "colors"])
def test_a_soup_of_triangles_is_welded_even_if_each_has_its_own_look(column):
    sphere = sc.sphere(segments=48)
    corners = sphere.positions[sphere.indices]
    facing = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facing = (facing / np.linalg.norm(facing, axis=1, keepdims=True)).repeat(3, axis=0)
    columns = {None: {}, "normals": {"normals": facing}, "colors": {"colors": facing / 2.1 + 0.5}}[column]
    [(thumb, _)], *_ = levels_of((sc.Mesh(corners.reshape(-1, 3), **columns), None))
    assert thumb.triangle_count <= 200
    assert not open_edges([(thumb, None)])
    if column == "normals":
        assert np.quantile(np.einsum("ij,ij->i", thumb.normals, 2 * thumb.positions), 0.05) > 0.9


def test_no_crack_opens_between_parts():
    sphere = sc.sphere(segments=48)
    upper = sphere.positions[sphere.indices].mean(axis=1) @ (0.3, 1, 0) > 0
    halves = [
        (sc.Mesh(sphere.positions, sphere.indices[upper], normals=sphere.normals), sc.Material()),
        (sc.Mesh(sphere.positions, sphere.indices[~upper]), sc.Material()),
    ]
    levels = levels_of(*halves)
    assert counts(levels)[0] <= 200
    for level in levels:
        assert [material for _, material in level] == [material for _, material in halves]
        assert not open_edges(level)


def test_locked_borders_keep_every_edge_of_a_tile():
    tile = sheet(24, bumps=0.02), None
    assert open_edges(levels_of(tile, lock_borders=True)[0]) == open_edges([tile])
    assert open_edges(levels_of(tile)[0]) != open_edges([tile])


def test_specks_are_dropped_to_meet_a_limit_but_not_if_they_are_the_model():
    box, places = sc.box(0.004), np.random.default_rng(0).random((60, 1, 3))
    indices = box.indices + 24 * np.arange(60)[:, None, None]
    uvs = np.tile(box.uvs, (60, 1))
    specks = sc.Mesh((box.positions + places).reshape(-1, 3), indices.reshape(-1, 3), uvs=uvs), TEXTURED
    assert counts(levels_of(specks, (sc.box(), TEXTURED)))[0] <= 200
    assert counts(levels_of(specks))[0] == 720


def test_points_are_thinned_and_lines_stay():
    cloud = np.random.default_rng(0).random((1000, 3))
    levels = levels_of((sc.Mesh(cloud, mode="points"), None), (sc.Mesh(cloud[:8], mode="lines"), None))
    thumb, low, _, high = (len(points.indices) for (points, _), _ in levels)
    assert 50 < thumb <= 200 and low <= 400 and high == 1000
    assert [len(lines.indices) for _, (lines, _) in levels] == [4] * 4


def test_the_distance_between_a_sphere_and_the_octahedron_in_it_is_as_geometry_says():
    sphere, octahedron = Surface([sc.sphere(1, segments=64)]), Surface([sc.sphere(1, segments=4)])
    assert sphere.distance(octahedron) == pytest.approx(1 - 3**-0.5, rel=0.02)


def test_distance_counts_both_ways():
    floor, pole = sheet(4), sc.Mesh([(0.5, 0.5, 0), (0.5, 0.5, 3)], mode="lines")
    bare, both = Surface([floor]), Surface([floor, pole])
    assert bare.distance(both) == both.distance(bare) == pytest.approx(3)
    assert bare.distance(Surface([sheet(7)])) < 1e-7


def test_the_tree_finds_what_trying_every_triangle_does():
    random = np.random.default_rng(1)
    corners = (random.random((150, 1, 3)) + random.normal(0, 0.05, (150, 3, 3))).astype(np.float32)
    surface, points = Surface([sc.Mesh(corners.reshape(-1, 3))]), random.random((600, 3))
    nearest = [_squared_to_triangles(np.tile(point, (150, 1)), corners).min() ** 0.5 for point in points]
    assert surface.farthest(points) == pytest.approx(max(nearest))
    assert [surface.farthest(point[None]) for point in points[:20]] == pytest.approx(nearest[:20])
