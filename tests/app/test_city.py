"""`demo:city`, and how the stages of a frame help each other in it."""

import itertools

import numpy as np
import pytest

import sightcull as sc
from sightcull.app.demos import DEMOS
from sightcull.app.demos.city import life, plan

SIZE = 160, 90
NO_OCCLUSION = sc.Culling(occlusion="off")
# A room in the museum's south-west corner, and a place in the street whose view of it the front wall shuts.
ROOM = np.array([-plan.ROOM, 0, plan.ROOM - plan.PITCH])
OUTSIDE = ROOM + np.array([0, 2, 9.5])


@pytest.fixture(scope="module")
def city():
    with DEMOS["city"](2) as scene:
        yield scene


@pytest.fixture
def camera(city):
    own = city.add(sc.Camera3D(position=OUTSIDE, near=0.3, far=1000))
    yield own
    own.remove()
    city.culling = sc.Culling()


def nearest(nodes, place):
    return nodes[int(np.linalg.norm(nodes.world_positions - place, axis=1).argmin())]


def test_it_has_something_of_everything(city):
    find_all = city.root.find_all
    lamps, (sun,) = find_all(sc.PointLight | sc.SpotLight), find_all(sc.SunLight)
    assert len(find_all(sc.Model)) > 100_000
    assert len(lamps) == 64 and all(light.shadows for light in (sun, *lamps))
    assert [animator.playing for animator in find_all(sc.Animator)] == [True] * 200
    assert [len(statue.levels) for statue in city.root.find("statues").children] == [4] * 45


def test_the_people_are_in_threaded_groups_and_the_same_at_any_number_of_threads():
    places = []
    for threads in (1, 4):
        with sc.Scene(threads=threads) as scene:
            life.add_people(scene, np.random.default_rng(0))
            people = sc.Nodes(animator.parent for animator in scene.root.find_all(sc.Animator))
            assert all(person.parent.process_group.threaded for person in people)
            before = people.positions
            for _ in range(5):
                scene.step(0.1)
            assert (people.positions != before).any(axis=1).sum() > 150
            places.append(scene.root.find_all(sc.Node3D).world_positions)
    np.testing.assert_array_equal(*places)


def test_the_route_meets_nothing_and_goes_through_both_halls(city):
    eyes = [np.array(plan.pose_at(distance)[0]) for distance in np.linspace(0, plan.ROUTE.length, 300)]
    for before, after in itertools.pairwise(eyes):
        assert city.pick(before, after - before, max_distance=np.linalg.norm(after - before)) is None, before
    indoors = [eye for eye in eyes if plan.hall_at(*eye[::2])]
    assert {plan.hall_at(*eye[::2]) for eye in indoors} == {plan.MUSEUM, plan.LIBRARY}
    assert all(city.pick(eye, (0, 1, 0), max_distance=5) for eye in indoors)


def test_the_overlay_names_the_place(city):
    own, guide, names = city.root.find("camera"), city.root.find("guide"), []
    for distance in range(5, int(plan.ROUTE.length), 20):
        own.position, own.rotation = plan.pose_at(distance)
        city.step(0)
        names.append(guide.place.text)
    assert list(dict.fromkeys(names)) == ["Victory Square", "The Museum", "The Old Town", "The Library"]


def test_an_occluded_lamp_draws_no_shadow_map(city, camera):
    lamp = nearest(city.root.find_all(sc.PointLight), ROOM + np.array([0, 0, -plan.ROOM]))
    camera.look_at(lamp)
    passes = []
    with sc.Renderer(shadow_cache=False) as renderer:
        for culling, shadows in itertools.product((sc.Culling(), NO_OCCLUSION), (False, True)):
            lamp.shadows, camera.far = shadows, 25
            frame = city.cull(camera, size=SIZE, culling=culling, passive=True)
            assert frame.why(lamp) == ("drawn" if culling is NO_OCCLUSION else "occluded")
            renderer.render(frame)
            passes.append(renderer.stats.shadow_passes)
    assert passes[0] == passes[1] < passes[2] < passes[3]


def test_an_occluded_statue_loads_no_detail(city, camera):
    statue = nearest(sc.Nodes(city.root.find("statues").children), OUTSIDE)
    camera.look_at(np.add(statue.position, (0, 1, 0)))
    camera.fov_y = 0.2
    city.wait_for_detail(camera, size=(1280, 720))
    assert (city.cull(camera, size=(1280, 720)).why(statue), statue.level) == ("occluded", 0)
    city.culling = NO_OCCLUSION
    city.wait_for_detail(camera, size=(320, 180))
    assert statue.level > 0, "the test tells nothing unless even a far smaller picture needs more"


def test_the_screen_costs_a_view_only_while_it_is_seen(city, camera):
    screen = city.root.find("screen")
    for place, reason, views in (((21, 3, 5), "drawn", 1), (ROOM + np.array([0, 2, 0]), "occluded", 0)):
        camera.position = place
        camera.look_at(screen)
        frame = city.cull(camera, size=SIZE, passive=True)
        assert (frame.why(screen), frame.stats.camera_textures) == (reason, views)
