"""The pieces of `demo:gallery`: its scans, their places, the room and the route."""

import math
import threading

import numpy as np
import pytest

import sightcull as sc
from sightcull.app.demos.gallery.catalogue import COUNT, exhibit
from sightcull.app.demos.gallery.plan import places
from sightcull.app.demos.gallery.room import build_room
from sightcull.app.demos.gallery.route import Route
from sightcull.app.demos.gallery.scans import levels_of, scan
from sightcull.assets.cancelling import Cancelled, cancelled_by
from sightcull.assets.content import content_of

EACH_KIND = pytest.mark.parametrize("number", range(10), ids=lambda number: exhibit(number).name)


def light(number, level):
    return (np.arange(256, dtype=np.float32) / 255)[scan(number, level)[1].texture.pixels[..., :3]] ** 2.2


def averaged(picture, side):
    return picture.reshape(side, len(picture) // side, side, -1, 3).mean(axis=1).mean(axis=2)


@EACH_KIND
def test_each_level_costs_what_it_declares_and_is_finer_than_the_last(number):
    levels = levels_of(number)
    for level, triangles, side in zip(levels, (2e3, 1e4, 4e4, 1e5), (128, 512, 2048, 4096), strict=True):
        content = content_of(level._load())
        assert (content.cost, content.triangles) == (level.cost, level._triangles)
        assert content.triangles == pytest.approx(triangles, rel=0.03)
        assert content.parts[0][1].texture.size == (side, side)
        assert abs(content.bounds[0, 1]) < 0.025 and abs(content.bounds[:, ::2].sum(axis=0)).max() < 0.08
    assert (np.diff([level._flaw for level in levels]) < 0).all()


@EACH_KIND
def test_faces_look_outward_and_the_texel_size_is_that_of_the_surface(number):
    mesh, _ = scan(number, 1)
    a, b, c = mesh.positions[mesh.indices].transpose(1, 0, 2).astype(np.float64)
    faces = np.cross(b - a, c - a)
    assert (faces * (a - mesh.bounds.mean(axis=0))).sum() > 0  # six times the volume
    assert ((faces * mesh.normals[mesh.indices].sum(axis=1)).sum(axis=1) >= 0).mean() > 0.98
    area = np.linalg.norm(faces, axis=1).sum() / 2
    assert levels_of(number)[1].texel_size == pytest.approx(math.sqrt(area) / 512, rel=0.12)


@pytest.mark.parametrize("number", [0, 3, 5])
def test_the_declared_error_is_how_far_rays_find_the_thumb_from_a_fine_level(number):
    coarse, fine = (scan(number, level)[0] for level in (0, 2))
    with sc.Scene() as scene:
        scene.add(sc.Model(coarse, sc.Material(double_sided=True)))
        apart = []
        for vertex in np.random.default_rng(1).integers(len(fine.positions), size=500):
            hits = [scene.pick(fine.positions[vertex], way * fine.normals[vertex]) for way in (1, -1)]
            apart.append(min((hit.distance for hit in hits if hit), default=np.nan))
    assert 0.5 < np.nanmax(apart) / levels_of(number)[0].error < 1.5


@EACH_KIND
def test_a_coarse_texture_is_the_average_of_a_finer_one(number):
    difference = averaged(light(number, 1), 128) - light(number, 0)
    assert abs(difference.mean(axis=(0, 1))).max() < 0.005 and abs(difference).mean() < 0.012


def test_the_finest_texture_has_detail_that_the_next_lacks():
    finest = scan(0, 3)[1].texture.pixels
    patch = finest[1500:1756, :256, :3].astype(float)
    blurred = averaged(patch, 128).repeat(2, axis=0).repeat(2, axis=1)
    assert abs(patch - blurred).mean() > 2


def test_pixels_are_made_late_the_same_each_time_and_not_once_cancelled():
    version = scan(4, 1)[1].texture._image.current
    assert version.kept_bytes == 0 and not version.translucent
    first = version.pixels()
    version.drop_decoded()
    assert np.array_equal(first, version.pixels())
    (signal := threading.Event()).set()
    with cancelled_by(signal), pytest.raises(Cancelled):
        version.pixels()


def test_the_scans_differ_and_keep_clear_of_each_other():
    positions, _, extents = places()
    assert len(np.unique(extents, axis=0)) == COUNT == 200
    assert extents.max(axis=1).min() >= 0.3 and extents.max() <= 1.5
    apart = np.linalg.norm((positions[:, None] - positions)[..., ::2], axis=2) + 9 * np.eye(COUNT)
    assert apart.min() > extents[:, ::2].max()


def test_the_route_is_a_smooth_loop_that_comes_close_to_scans_and_runs_into_nothing():
    route, (positions, _, extents) = Route(), places()
    middles = positions + extents * (0, 0.5, 0)
    poses = [route.pose(time) for time in np.arange(-1, route.seconds + 1, 0.5)]
    eyes, aheads = np.array([(eye, rotation * (0, 0, -1)) for eye, rotation in poses]).transpose(1, 0, 2)
    assert np.linalg.norm(np.diff(eyes, axis=0), axis=1).max() < 0.75
    assert (aheads[1:] * aheads[:-1]).sum(axis=1).min() > math.cos(0.45)
    assert (abs(eyes[:, None] - middles) - extents / 2).max(axis=2).min() > 0.15
    for number, time in route.visits.items():
        eye, rotation = route.pose(time)
        way = middles[number] - eye
        assert np.linalg.norm(way) < 1.05 and way @ (rotation * (0, 0, -1)) > 0.97 * np.linalg.norm(way)
    with sc.Scene() as scene:
        build_room(scene)
        for eye, step in zip(eyes[::2], np.diff(eyes[::2], axis=0), strict=False):
            assert scene.pick(eye, step, max_distance=np.linalg.norm(step) + 0.1) is None
