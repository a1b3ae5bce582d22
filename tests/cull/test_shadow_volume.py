import itertools
import math

import numpy as np
import pytest
from oracles import depth_inside, random_boxes, random_view

import sightcull as sc

VIEW = sc.View.perspective(eye=(0, 0, 0), target=(0, 0, -1), size=(400, 300), near=0.5, far=50)


def seen_points(view, random, count, deepest=0.0):
    """Points in a view, with its corners, edges and faces among them. Depth 1 is near and 0 is far."""
    clip = random.uniform((-1, -1, 0), (1, 1, 1), (count, 3))
    clip[:, 2] **= 6
    clip = np.where(random.random((count, 3)) < 0.4, np.where(clip > (0, 0, 0.5), 1, (-1, -1, 0)), clip)
    clip[:, 2] = np.maximum(clip[:, 2], deepest if len(view.planes) == 6 else 1e-4)
    points = np.linalg.solve(view.matrix, np.column_stack([clip, np.ones(count)]).T).T
    points = points[:, :3] / points[:, 3:]
    # The inverse is rounded, and a point that it puts outside is no receiver.
    return points[(points @ view.planes[:, :3].T + view.planes[:, 3] >= 0).all(axis=1)]


def needed_casters(view, light, random, count=200):
    """Points that lie between the light and something that it lights in the view."""
    receivers = seen_points(view, random, count)
    if "position" not in light:
        towards = -np.array(light["direction"]) / np.linalg.norm(light["direction"])
        return receivers + towards * random.choice([0, 1, 1e3], (len(receivers), 1)) * random.random()
    rays = receivers - light["position"]
    lengths = np.linalg.norm(rays, axis=1)
    lit = lengths <= light.get("range", math.inf)
    if "half_angle" in light:
        axis = np.array(light["direction"]) / np.linalg.norm(light["direction"])
        lit &= rays @ axis >= lengths * math.cos(light["half_angle"])
    shares = random.uniform(-0.2, 1.2, (lit.sum(), 1)).clip(0, 1)
    return light["position"] + rays[lit] * shares


def assert_none_dropped(view, light, random):
    points = needed_casters(view, light, random)
    rounding = 4 * np.spacing(abs(points).max(axis=1, keepdims=True))  # of the points themselves
    boxes = np.stack([points - rounding, points + rounding], axis=1)
    assert len(sc.cull_boxes(boxes, sc.shadow_volume(view, **light))) == len(boxes), light
    return len(boxes)


def random_light(random, centre=0.0):
    position, direction = random.uniform(-100, 100, 3) + centre, random.normal(size=3)
    return [
        {"direction": direction},
        {"position": position},
        {"position": position, "range": random.uniform(10, 200)},
        {"position": position, "direction": direction, "half_angle": random.uniform(0, math.pi)},
        {"position": position, "direction": direction, "half_angle": random.uniform(0, 2), "range": 150},
    ][random.integers(5)]


def exact_hull(view, light):
    """Every plane through three of the corners and the light that has all the others on one side."""
    clip = np.array([(*corner, 1) for corner in itertools.product((-1, 1), (-1, 1), (0, 1))], float)
    points = np.linalg.solve(view.matrix, clip.T).T
    light = (*light["position"], 1) if "position" in light else (*-light["direction"], 0)
    points = np.vstack([points, light])
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    planes = np.linalg.svd(points[[*itertools.combinations(range(9), 3)]])[2][:, 3]
    planes = np.concatenate([planes, -planes])
    return planes[(planes @ points.T > -1e-12).all(axis=1)]


@pytest.mark.parametrize("centre", [0.0, 1e7])
def test_no_needed_caster_is_dropped(centre):
    random = np.random.default_rng(0)
    views = (random_view(random, centre=centre) for _ in range(300))
    assert sum(assert_none_dropped(view, random_light(random, centre), random) for view in views) > 20_000


def test_no_more_are_kept_than_by_the_exact_hull():
    random, kept, exact = np.random.default_rng(1), 0, 0
    boxes = random_boxes(random, 500)
    for number in range(80):
        view = random_view(random)
        light = (
            {"direction": random.normal(size=3)} if number % 2 else {"position": random.uniform(-99, 99, 3)}
        )
        rows = sc.cull_boxes(boxes, sc.shadow_volume(view, **light))
        by_hull = np.flatnonzero(depth_inside(boxes, exact_hull(view, light)) >= -1e-9)
        assert set(rows) <= set(by_hull)
        kept, exact = kept + len(rows), exact + len(by_hull)
    assert 5000 < kept <= exact < 30_000


def test_an_index_and_a_sweep_agree():
    random = np.random.default_rng(2)
    boxes = random_boxes(random, 2000).astype(np.float32)
    index = sc.Index3D(boxes)
    for _ in range(40):
        volume = sc.shadow_volume(random_view(random), margin=random.choice([0, 2]), **random_light(random))
        np.testing.assert_array_equal(index.query(volume), sc.cull_boxes(boxes, volume))


def test_a_point_light_may_sweep_across_the_line_of_a_frustum_edge():
    random = np.random.default_rng(3)
    corner = np.linalg.solve(VIEW.matrix, (1, 1, 0, 1))
    for along, power, sign in itertools.product((-1, 1e-3, 0.5, 1, 2), range(0, 18, 2), (-1, 0, 1)):
        position = corner[:3] / corner[3] * along + sign * 10.0**-power * np.array((1, -0.3, 0))
        assert assert_none_dropped(VIEW, {"position": position}, random) > 100


@pytest.mark.parametrize("lift", [0, 1, -1], ids=["at the eye", "on the top plane", "on the bottom plane"])
def test_a_torch_keeps_the_same_casters_wherever_the_camera_goes(lift):
    random, counts = np.random.default_rng(4), set()
    around = random.uniform(-30, 30, (300, 1, 3)) + np.array([[-0.1], [0.1]])
    for eye in random.uniform(-1000, 1000, (30, 3)):
        view = sc.View.perspective(eye=eye, target=eye - (0, 0, 1), far=50)
        position = eye + abs(lift) * np.array((0, lift * math.tan(0.5), -1))
        light = {"position": position, "direction": (0, 0, -1), "half_angle": 0.6, "range": 40}
        assert assert_none_dropped(view, light, random)
        counts.add(len(sc.cull_boxes(around + eye, sc.shadow_volume(view, **light))))
    assert len(counts) == 1


def test_a_sun_with_a_far_plane_of_a_million_metres_keeps_casters_and_culls_the_rest():
    random, light = np.random.default_rng(5), {"direction": (0.2, -1, 0.1)}
    for turn in np.linspace(0, 2 * math.pi, 37):
        ahead = np.array((math.sin(turn), 0, math.cos(turn)))
        view = sc.View.perspective(eye=(0, 0, 0), target=ahead, far=1e6)
        assert assert_none_dropped(view, light, random)
        points = [ahead * 20 - np.multiply(light["direction"], 500), ahead * -20, ahead * 20 - (0, 99, 0)]
        assert sc.cull_boxes(np.stack([points] * 2, axis=1), sc.shadow_volume(view, **light)).tolist() == [0]


@pytest.mark.parametrize(
    "view", [VIEW, sc.View.orthographic(eye=(0, 0, 0), target=(0, 0, -1), height=9, far=50)]
)
def test_a_sun_may_be_parallel_to_frustum_planes(view):
    random = np.random.default_rng(6)
    for first, second in itertools.permutations(view.planes[:, :3], 2):
        if np.cross(first, second).any():
            assert assert_none_dropped(view, {"direction": np.cross(first, second)}, random)


def test_a_wide_spot_lights_what_is_behind_its_apex():
    beside, behind = [(9, 0, -5)] * 2, [(0, 0, -5)] * 2
    spot = {"position": (0, 0, -1), "direction": (0, 0, 1), "range": 30}
    wide = sc.View.perspective(eye=(0, 0, -2), target=(0, 0, -3), fov_y=2.8)
    assert sc.cull_boxes([beside, behind], sc.shadow_volume(wide, half_angle=2.1, **spot)).tolist() == [0]
    assert not len(sc.cull_boxes([beside, behind], sc.shadow_volume(wide, half_angle=1.5, **spot)))


def test_range_is_a_ball_margin_grows_it_and_a_light_that_misses_the_view_has_no_casters():
    points = np.array([[(0, 0, -20)], [(0, 0, -24.9)], [(4, 4, -20)], [(0, 0, 9)]]).repeat(2, axis=1)

    def kept(**light):
        return sc.cull_boxes(points, sc.shadow_volume(VIEW, **light)).tolist()

    assert kept(position=(0, 0, -20), range=5) == [0, 1]
    assert kept(position=(0, 0, -20), range=5, margin=1) == [0, 1, 2]
    assert (kept(position=(0, 0, 10), range=10), kept(position=(0, 0, 10), range=11)) == ([], [3])


@pytest.mark.parametrize(
    ("light", "cause"),
    [
        ({}, "needs a light"),
        ({"direction": (0, 0, 0)}, "direction"),
        ({"direction": (0, 1, 0), "range": 5}, "need a position"),
        ({"position": (0, 1, 0), "half_angle": 1}, "both direction and half_angle"),
        ({"position": (0, 1, 0), "direction": (0, 1, 0), "half_angle": 30}, "half_angle"),
        ({"position": (0, math.nan, 0)}, "position"),
        ({"position": (0, 1, 0), "range": -1}, "range"),
        ({"position": (0, 1, 0), "margin": -1}, "margin"),
    ],
)
def test_a_bad_light_is_refused(light, cause):
    with pytest.raises(sc.SightcullError, match=cause):
        sc.shadow_volume(VIEW, **light)
