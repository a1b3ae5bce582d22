"""`demo:lights`."""

import numpy as np
import pytest
from app.hands import RIGHT, SIZE, drag, press

import sightcull as sc
from sightcull.app.demos import DEMOS
from sightcull.app.demos.lights import plan
from sightcull.app.solid.open_space import OpenSpace
from sightcull.app.viewer.state import Viewer
from sightcull.scene.extents import extents
from sightcull.scene.lights import LightNode


@pytest.fixture
def street():
    with DEMOS["lights"](1) as scene:
        yield scene


def test_it_has_64_shadowed_lights_of_which_the_headlights_move(street):
    lights, models = street.root.find_all(LightNode), street.root.find_all(sc.Model)
    assert len(lights) == 64 and all(light.shadows for light in lights) and len(models) >= 20_000
    walkers = sc.Nodes(animator.parent for animator in street.root.find_all(sc.Animator))
    lights_before, walkers_before = lights.world_positions, walkers.positions
    street.step(0.5)
    moved = (lights.world_positions != lights_before).any(axis=1)
    assert [light.name for light in lights[moved]] == ["headlight"] * 12
    assert len(walkers) == 28 and (walkers.positions != walkers_before).any(axis=1).all()
    assert street.cull(street.root.find("camera"), culling=sc.Culling.OFF).stats.shadows == 64


def test_it_is_the_same_every_time(street):
    with DEMOS["lights"](2) as other:
        np.testing.assert_array_equal(extents(street).boxes, extents(other).boxes)


def test_no_light_is_shut_in_by_a_caster(street):
    models = street.root.find_all(sc.Model)
    models[~models.casts_shadow].visible = False
    for halo in street.root.find_all(sc.Billboard):
        halo.visible = False
    for light in street.root.find_all(LightNode):
        ways = [-light.world_matrix[:3, 2]] if isinstance(light, sc.SpotLight) else [*np.eye(3), *-np.eye(3)]
        assert not any(street.pick(light.world_position, way, max_distance=0.3) for way in ways), light.name


def test_the_camera_goes_round_and_meets_nothing(street):
    camera = street.root.find("camera")
    start, places = camera.position, []
    for _ in range(100):
        before = camera.position
        street.step(plan.lane(0, rounding=9).length / 4 / 100)
        assert street.pick(before, camera.position - before, max_distance=5) is None
        places.append(camera.position)
    assert camera.position == pytest.approx(start)
    assert (np.ptp(places, axis=0) > (90, -1, 90)).all()


def test_the_camera_stops_for_the_user_and_r_sets_it_off_again(street):
    viewer = Viewer(street, None, SIZE)
    start = viewer.camera.position
    viewer.advance(0.5, SIZE)
    taken_at = viewer.camera.position
    drag(viewer, RIGHT, 5, 0)
    viewer.advance(0.5, SIZE)
    assert viewer.camera.position == taken_at != start
    press(viewer, "r")
    viewer.advance(0.5, SIZE)
    assert viewer.camera.position == pytest.approx(taken_at)


def test_its_hollow_houses_do_not_make_it_an_interior(street):
    assert not OpenSpace(street).is_interior
