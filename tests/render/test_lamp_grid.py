import math

import numpy as np
import pytest
from render.lists import camera
from render.lit_lists import lamp, scattered_lamps
from render.oracle import lamps_as_suns

from sightcull.render.lamp_grid import list_lamps

LENSES = [{}, {"far": math.inf}, {"near": 4, "far": 9}, {"height": 12}, {"height": 5, "near": -30, "far": 3}]


def listed_at(lists, view, point):
    """As the shader finds them."""
    (scale, start, counts, knee), starts, lamps = lists
    x, y, z = np.array([view.right, view.up, view.back]) @ (point - view.eye)
    shrink = -z if view.lens.ortho_height is None else 1
    place = np.array([x / shrink, y / shrink, math.log2(1 + max(-z - start, 0) / knee)]) * scale
    place[:2] += np.divide(counts[:2], 2)
    cell = np.ravel_multi_index(place.astype(int)[::-1], counts[::-1], mode="clip")
    return lamps[starts[cell] : starts[cell + 1]]


def points_in(view, random, count):
    """Some are on the sides of the view."""
    for x, y in random.uniform(-0.1, 1.1, (count, 2)).clip(0, 1) * view.size:
        origin, ray = view.ray(x, y)
        yield np.array(origin + ray * np.clip(random.uniform(-5, 20), view.lens.near, view.lens.far))


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize(("count", "ranges"), [(1, (15, 20)), (60, (1, 8)), (400, (0.5, 30))])
def test_a_cell_lists_every_lamp_that_lights_a_point_of_it_once_and_in_order(lens, count, ranges):
    random = np.random.default_rng(count)
    lamps = scattered_lamps(random, count, ranges=ranges)
    lamps["half_angle"][0], lamps["cone_scale"][0], lamps["cone_offset"][0] = math.pi, 0, 1
    view = camera(random.uniform(0, 3, 3), (0, 1, -4), size=(90, 50), **lens)
    lists, lit = list_lamps(lamps, view), 0
    for point in points_in(view, random, 150):
        listed = listed_at(lists, view, point)
        assert (np.diff(listed) > 0).all()
        wanted = len(lamps_as_suns(lamps, point))
        assert len(lamps_as_suns(lamps[listed], point)) == wanted
        lit += wanted > 0
    assert lit > 10


@pytest.mark.parametrize("lens", [{}, {"height": 40}])
def test_a_cell_lists_few_of_many_small_lamps(lens):
    random = np.random.default_rng(0)
    lamps, view = scattered_lamps(random, 1000, spread=40, ranges=(1, 2)), camera((0, 6, 30), **lens)
    lengths = np.diff(list_lamps(lamps, view).starts)
    assert lengths.any() and lengths[lengths > 0].mean() < 10


def test_lamps_that_light_everything_get_a_coarse_grid_and_not_long_lists():
    lamps = np.repeat(lamp((0, 0, 0), range=1e300), 3000)
    lists = list_lamps(lamps, camera(far=math.inf))
    assert len(lists.lamps) < 100 * 3000
    assert (listed_at(lists, camera(), np.zeros(3)) == np.arange(3000)).all()


def test_lamps_outside_the_view_are_in_no_cell():
    places = [(0, 0, 9), (0, 0, -200), (30, 0, 0), (0, -30, 0)]
    lamps = np.concatenate([lamp(place, range=2) for place in places])
    for some in (lamps, lamps[:1], lamps[:0]):
        assert not len(list_lamps(some, camera()).lamps)
