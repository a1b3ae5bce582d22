import math

import numpy as np
import pytest
from render.lists import camera, frame, group, records, sun
from render.lit_lists import ground, lamp, lit_by, scattered_lamps
from render.oracle import assert_shows, decode, ground_points, lamps_as_suns, sunlight

from sightcull.assets.material import Material
from sightcull.errors import GpuError

FINISH = {"metallic": 0.3, "roughness": 0.5}
COLOR = (230, 200, 160)
FLOOR = Material(color=np.divide(COLOR, 255), **FINISH)


def floor_light(view, lamps, suns=(), height=0.0):
    points = ground_points(view, height)
    light = np.zeros(points.shape)
    for pixel in np.ndindex(points.shape[:2]):
        towards_eye = view.back if view.lens.ortho_height else view.eye - points[pixel]
        shining = [*suns, *lamps_as_suns(lamps, points[pixel])]
        light[pixel] = sunlight(shining, (0, 1, 0), towards_eye, decode(COLOR), **FINISH)
    return light


@pytest.mark.parametrize(
    ("lens", "centre"),
    [({}, 0), ({"far": math.inf}, 0), ({"height": 9, "near": -20}, 0), ({}, 1e7)],
    ids=["plain", "endless", "orthographic", "far out"],
)
def test_lamps_follow_their_formula_through_the_brdf(renderer, lens, centre):
    centre = np.full(3, centre + 0.0)
    lamps = scattered_lamps(np.random.default_rng(0), 120, centre=centre)
    view = camera(centre + np.array([1, 7, 6]), centre, size=(28, 20), **lens)
    lighting = lit_by(lamps, suns=[sun((1, 2, 0), 0.05)])
    pixels = renderer.render(frame(ground(centre, material=FLOOR), view=view, lighting=lighting))
    assert np.ptp(pixels[..., 0]) > 80
    assert_shows(pixels, floor_light(view, lamps, lighting.suns, centre[1]), tolerance=1.5)


def test_a_blended_surface_gets_the_lamps_of_its_own_depth(renderer):
    view, lamps = camera((0, 9, 1), size=(12, 12)), lamp((0, 6, 0.5), 2, range=2)
    glass = ground((0, 5, 0), material=Material(color=(*np.divide(COLOR, 255), 0.5), **FINISH))
    glass = glass._replace(batch=glass.batch._replace(blended=True))
    pixels = renderer.render(frame(ground(material=FLOOR), glass, view=view, lighting=lit_by(lamps)))
    assert pixels[..., 0].max() > 100
    assert_shows(pixels, floor_light(view, lamps, height=5) / 2, tolerance=1.5)


def test_each_of_thousands_of_lamps_in_one_place_adds_its_light(renderer):
    view, one = camera((0, 4, 1), size=(8, 8)), lamp((0, 2, 0), 4)
    many = np.repeat(lamp((0, 2, 0), 4 / 5000), 5000)
    pixels = renderer.render(frame(ground(material=FLOOR), view=view, lighting=lit_by(many)))
    assert_shows(pixels, floor_light(view, one))


def test_lamps_that_light_nothing_in_view_change_no_bit(renderer):
    random = np.random.default_rng(1)
    lamps, view = scattered_lamps(random, 600, spread=25), camera((0, 5, 4), size=(64, 48))
    planes = view.planes(padded=True)
    seen = (lamps["position"] @ planes[:, :3].T + planes[:, 3] > -lamps["range"][:, None]).all(axis=1)
    lamps["intensity"][~seen] = 1e38
    extreme = lamp(view.eye, 0), lamp((0, -1, 0), 1e300, 1e300), lamp((1e200, 0, 0), 1e300, 1e-200)
    pictures = [
        renderer.render(frame(ground(material=FLOOR), view=view, lighting=lit_by(*each)))
        for each in ([lamps[seen]], [lamps], [*extreme, lamps])
    ]
    assert 5 < seen.sum() < 128 and pictures[0][..., :3].any()
    np.testing.assert_array_equal(pictures[1], pictures[0])
    np.testing.assert_array_equal(pictures[2], pictures[0])


def test_a_picture_whose_lamps_were_all_culled_has_its_other_light(renderer):
    pixels = renderer.render(frame(group(Material(roughness=1), records()), lighting=lit_by(sky=0.5)))
    assert_shows(pixels, 0.5)


def test_more_lamps_in_a_region_than_a_software_driver_would_loop_over_are_refused(renderer, monkeypatch):
    monkeypatch.setattr(renderer._driver.gpu.programs, "software", True)
    lighting = lit_by(np.repeat(lamp((0, 0, 1)), 30_001))
    with pytest.raises(GpuError, match=r"30001 point and spot lights reach one region.*at most 30000"):
        renderer.render(frame(ground(), lighting=lighting))
