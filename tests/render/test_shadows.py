"""Where shadows fall, and where they must not."""

import math
from itertools import product

import numpy as np
import pytest
from render.lists import camera, frame, group, lights, quad_with, records, sun, turn, unit
from render.lit_lists import (
    MATT,
    boxes,
    casters_of,
    ground,
    lamp,
    lamp_shadow,
    lit_by,
    one_light,
    shaded_sun,
    sun_map,
    unshaded,
)
from render.oracle import decode, ground_points, meets_box

from sightcull._drawlist.shadows import Cascade, SunShadow, footprint
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import sphere
from sightcull.assets.texture import Texture

KINDS = ["sun", "point", "spot"]
FROM_ABOVE = camera((0, 9, 0), size=(96, 96), height=6, up=(0, 0, -1))


def both_pictures(renderer, lighting, *groups, view=FROM_ABOVE):
    """With its maps, and with none."""
    return [
        renderer.render(frame(*groups, view=view, lighting=each)) for each in (lighting, unshaded(lighting))
    ]


def lit_share(renderer, lighting, *groups, view=FROM_ABOVE):
    """NaN where there is too little light to tell."""
    shaded, plain = (decode(each[..., 0]) for each in both_pictures(renderer, lighting, *groups, view=view))
    return shaded / np.where((plain > 0.03) & (plain < 1), plain, np.nan)


def texel_at(lighting, points):
    """In metres, as `footprint` counts it."""
    if lighting.suns:
        seen = lighting.suns[0].shadow.cascades[0].map.viewpoint
        return np.full(np.shape(points)[:-1], seen.lens.ortho_height / seen.size[0])
    lens, size, *_ = lighting.lamp_shadows[0]
    distances = np.linalg.norm(points - lighting.lamps["position"][0], axis=-1)
    return distances * 2 * math.tan(lens.fov_y / 2) / size


@pytest.mark.parametrize("origin", [0.0, 1e7])
@pytest.mark.parametrize("kind", KINDS)
def test_a_shadow_lies_where_rays_to_the_light_meet_the_caster(renderer, kind, origin):
    origin, place = np.full(3, origin), np.array([2.5, 4, 1.5])
    middle, half = origin + np.array([0.6, 1.2, 0.2]), np.array([0.8, 0.3, 0.5])
    floor, view = ground(origin), FROM_ABOVE._replace(eye=tuple(origin + FROM_ABOVE.eye))
    lighting = one_light(kind, place, casters_of(floor, boxes(middle, 2 * half)), size=256, origin=origin)
    share, points = lit_share(renderer, lighting, floor, view=view), ground_points(view, origin[1])
    margin = 3.5 * texel_at(lighting, points)[..., None]
    hits = []
    for shift in product((-0.6, 0.6), repeat=3):
        starts = points + margin * shift
        ends = starts + 9 * place if kind == "sun" else origin + place
        hits.append(meets_box(starts, ends, middle - half, middle + half))
    dark, lit = np.all(hits, axis=0), ~np.any(hits, axis=0) & ~np.isnan(share)
    assert dark.sum() > 300 and (share[dark] == 0).all()
    assert lit.sum() > 3000 and (share[lit] == 1).all()
    assert len(np.unique(share[(share > 0) & (share < 1)].round(1))) > 8, "the edge is soft"


def test_every_face_of_a_turned_lamp_shades_its_own_side(renderer):
    record = lamp((0, 0, 0), 20, towards=(1, -2, 0.5), half_angle=3.1, inner_angle=3)
    for axis in np.concatenate([record["axes"][0], -record["axes"][0]]):
        aside = unit(np.cross(axis, (1, 2, 3)))
        wall = group(MATT, records(3 * axis, rotation=(*unit(np.subtract((0, 0, 1), axis)), 0), scale=9))
        view = camera((0, 0, 0), axis, height=4, up=np.cross(aside, axis))
        shadow = lamp_shadow(record, casters_of(boxes(1.5 * axis + 0.5 * aside, 0.3)))
        share = lit_share(renderer, lit_by(record, shadows=[shadow]), wall, view=view)
        assert (share[16, 24], share[16, 8], share[8, 16], share[24, 16]) == (0, 1, 1, 1)


@pytest.mark.parametrize("bias", [0, 1, 5])
def test_the_seams_of_a_lamp_let_no_light_out_of_a_closed_box(renderer, bias):
    lighting = one_light("point", (0, 1.5, 0), casters_of(boxes((0, 1.5, 0), 0.5)), bias=bias, strength=1e5)
    shaded, plain = both_pictures(renderer, lighting, ground())
    assert plain[..., :3].all() and not shaded[..., :3].any()


@pytest.mark.parametrize("height", [0.02, 0.2, 1, 30])
@pytest.mark.parametrize("kind", KINDS)
def test_a_plane_never_shades_itself(renderer, kind, height):
    bumps = Texture(np.random.default_rng(0).uniform((0.1, 0.1, 0.8), (0.9, 0.9, 1), (16, 16, 3)))
    floor = ground(material=Material(roughness=1, normal_texture=bumps))
    lighting = one_light(kind, 3 * unit((1, height, 0.4)), casters_of(floor))
    shaded, plain = both_pictures(renderer, lighting, floor, view=camera((1, 3, 5), size=(64, 64)))
    assert plain[..., 0].max() > 40
    np.testing.assert_array_equal(shaded, plain)


def test_a_far_narrow_spot_has_no_acne_from_the_rounding_of_depth(renderer):
    record = lamp((30, 20, 0), 4000, 50, towards=(-3, -2, 0), half_angle=0.01, inner_angle=0)
    lighting = lit_by(record, shadows=[lamp_shadow(record, casters_of(ground()), size=1024)])
    shaded, plain = both_pictures(renderer, lighting, ground(), view=camera((0, 1, 0.5), size=(64, 64)))
    assert plain[..., 0].max() > 100
    np.testing.assert_array_equal(shaded, plain)


@pytest.mark.parametrize("size", [128, 1024])
@pytest.mark.parametrize("kind", KINDS)
def test_a_ball_does_not_shade_its_lit_side(renderer, kind, size):
    ball = group(MATT, records(scale=2), mesh=sphere())
    lighting = one_light(kind, (4, 3, 1), casters_of(ball), size=size)
    shaded, plain = both_pictures(renderer, lighting, ball, view=camera((0, 1, 3), size=(64, 64)))
    bright = plain[..., 0] > 90
    assert bright.sum() > 300
    np.testing.assert_array_equal(shaded[bright], plain[bright])


@pytest.mark.parametrize("height", [0.15, 1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_no_light_gets_under_or_through_a_wall_of_two_texels(renderer, kind, height):
    place = 3 * unit((1, height, 0.2))
    thickness = 2 * texel_at(one_light(kind, place, casters_of()), np.array([0, 0, -0.5]))
    wall = boxes((thickness / 2, 2, 0), (thickness, 4, 9))
    lighting = one_light(kind, place, casters_of(ground(), wall))
    view = camera((0, 9, 0), size=(128, 128), height=1, up=(0, 0, -1))
    share, x = lit_share(renderer, lighting, ground(), view=view), ground_points(view)[..., 0]
    assert (share[x < 0] == 0).all()
    assert (share[x > 2 * thickness] == 1).all() and share[x > thickness].min() > 0.4


@pytest.mark.parametrize("bias", [0, 1, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_casters_just_outside_the_footprint_change_no_pixel(renderer, kind, bias):
    """A tube stands round the way from a tiny patch to the light, and is closed behind the patch."""
    random = np.random.default_rng(bias)
    for _ in range(6):
        place, normal = 3 * unit(random.normal(size=3)), unit(random.normal(size=3))
        normal *= np.sign(normal @ place)
        origin = random.uniform(-0.1, 0.1, 3)
        patch = group(MATT, records(rotation=(*unit(np.add((0, 0, 1), normal)), 0)))
        view = camera(normal, height=1e-3, size=(4, 4), up=(1, 2, 3))
        options = {"bias": bias, "origin": origin, "strength": 0.5 / (normal @ unit(place))}
        place -= origin * (kind != "sun")
        reach = (
            footprint(bias) * texel_at(one_light(kind, place, casters_of(), **options), np.zeros(3)) + 1e-3
        )
        axis = unit(place + origin * (kind != "sun"))
        pictures = []
        for radius in (reach, reach / (20 + 20 * bias)):
            tube = _tube(axis, radius, 0 if kind != "sun" else radius)
            lighting = one_light(kind, place, casters_of(group(MATT, mesh=tube)), **options)
            pictures += both_pictures(renderer, lighting, patch, view=view)
        np.testing.assert_array_equal(pictures[0], pictures[1])
        assert pictures[2][..., 0].max() < pictures[3][..., 0].min(), "a tube inside the footprint shades"


def _tube(axis, radius, end_radius):
    """A tube with a wide rim, round balls of `radius` at the origin and `end_radius` 3 m along `axis`."""
    sides = 32
    right = unit(np.cross(axis, (3, 1, 2)))
    angles = np.arange(sides)[:, None] * 2 * math.pi / sides
    ring = (np.cos(angles) * right + np.sin(angles) * np.cross(axis, right)) / math.cos(math.pi / sides)
    sine = (radius - end_radius) / 3
    rings = [
        axis * along + ring * ((radius - sine * along) / math.sqrt(1 - sine**2) + extra)
        for along, extra in ((-radius, 0), (2, 0), (2, 5))
    ]
    here, after = np.arange(sides), (np.arange(sides) + 1) % sides
    triangles = [np.column_stack([here, after, np.zeros(sides, int)])]
    for first in (0, sides):
        triangles += [
            first + np.column_stack(corners)
            for corners in ((here, after, here + sides), (after, after + sides, here + sides))
        ]
    return Mesh(np.concatenate(rings), np.concatenate(triangles))


def test_a_caster_nearer_the_sun_than_the_map_reaches_still_shades_and_is_not_tilted(renderer):
    """The ramp crosses the map's near plane, and passes through the ground at X = 1."""
    ramp = boxes((1, 0, 0), (80, 0.001, 2), rotation=turn((0, 0, 1), -1.0))
    lighting = lights(shaded_sun((0, 1, 0), casters_of(ramp), 2, near=-1, size=256))
    share, points = lit_share(renderer, lighting, ground()), ground_points(FROM_ABOVE)
    under = np.abs(points[..., 2]) < 0.8
    assert (share[under & (points[..., 0] < 0.8)] == 0).all()
    assert (share[under & (points[..., 0] > 1.1)] == 1).all()


def test_a_point_reads_the_cascade_of_its_depth_and_fades_to_the_next(renderer):
    roof = sun_map((0, 1, 0), casters_of(ground((0, 5, 0))), width=40)
    cascades = (7, 8, 9, roof), (8, 10, 11, None), (10, 12, 13, roof), (14, math.inf, math.inf, roof)
    shaded = sun((0, 1, 0), 2)._replace(shadow=SunShadow(128, 1, tuple(Cascade(*each) for each in cascades)))
    view = camera((0, 7, 7), size=(4, 128), height=9)
    share = lit_share(renderer, lights(shaded), ground(), view=view)
    depths = (view.eye - ground_points(view)) @ view.back
    wanted = np.interp(depths, (7, 7, 8, 9, 10, 11, 12, 13, 14, 14), (1, 0, 0, 1, 1, 0, 0, 1, 1, 0))
    assert depths.min() < 6 and depths.max() > 14.2
    np.testing.assert_allclose(share, wanted, atol=0.015)


def test_each_sun_has_its_own_shadow_or_none(renderer):
    block = casters_of(boxes((0, 2, 0)))
    red, blue = shaded_sun((1, 1, 0), block, (2, 0, 0)), shaded_sun((-1, 1, 0), block, (0, 0, 2), size=256)
    lighting = lights(red, sun((0, 1, 0), (0, 2, 0)), blue)
    pixels = renderer.render(frame(ground(), view=FROM_ABOVE, lighting=lighting))
    assert (pixels[48, [16, 48, 80], :3] > 0).tolist() == [[0, 1, 1], [1, 1, 1], [1, 1, 0]]


@pytest.mark.parametrize("receiver", ["no normals", "back face", "blended", "points"])
def test_other_surfaces_receive_the_shadow_that_plain_ground_does(renderer, receiver):
    floor = ground()
    if receiver == "no normals":
        other = group(MATT, floor.instances, mesh=quad_with(normals=None))
    elif receiver == "back face":
        upside_down = records(rotation=turn((1, 0, 0), math.pi / 2), scale=40)
        other = group(Material(roughness=1, double_sided=True), upside_down)
    elif receiver == "blended":
        other = group(MATT, floor.instances, blended=True)
    else:
        points = ground_points(FROM_ABOVE).reshape(-1, 3)
        other = group(MATT, mesh=Mesh(points, mode="points", normals=np.tile((0, 1, 0), (len(points), 1))))
    lighting = one_light("point", (2, 4, 1), casters_of(floor, boxes((0.5, 1, 0))))
    wanted, pixels = (
        renderer.render(frame(each, view=FROM_ABOVE, lighting=lighting)) for each in (floor, other)
    )
    assert (wanted[..., 0] == 0).sum() > 300
    np.testing.assert_allclose(pixels, wanted, atol=1)
