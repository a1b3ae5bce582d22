import math

import numpy as np
import pytest
from render.lists import camera, frame, group, head_on, lights, quad_with, records, sun, turn, unit
from render.oracle import assert_shows, decode, sunlight

from sightcull._drawlist.drawlist import Facing
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import sphere, unit_quad
from sightcull.assets.texture import Texture
from sightcull.geometry.transforms import compose

CLAY = np.array([200, 140, 90])
# Three colours from three sides, so that a pixel tells all three components of its normal.
PROBES = lights(sun((3, 0.5, 2), (2, 0, 0)), sun((-0.5, 3, 2), (0, 2, 0)), sun((-2, -1, 3), (0, 0, 2)))
HALF_TURN = turn((0, 1, 0), math.pi)


def flat_map(*texel):
    return Texture(np.array([[texel]]))


def assert_has_normal(renderer, surface, normal):
    assert_shows(renderer.render(frame(surface, lighting=PROBES))[3:5, 3:5], sunlight(PROBES.suns, normal))


@pytest.mark.parametrize("metallic", [0.0, 0.4, 1.0])
@pytest.mark.parametrize("roughness", [0.25, 0.6, 1.0])
def test_sunlight_follows_the_gltf_brdf_across_a_perspective_view(renderer, metallic, roughness):
    view = camera((3, -1, 2), size=(9, 9))
    lighting = lights(sun((-2, 1, 2), (1.5, 1.2, 1)), sun((1, 1, 1), 0.5), sun((0, 1, -1)))
    material = Material(color=CLAY / 255, metallic=metallic, roughness=roughness)
    pixels = renderer.render(frame(group(material, records(scale=400)), view=view, lighting=lighting))
    for y, x in np.ndindex(9, 6):
        towards_eye = -np.array(view.ray(x + 3.5, y + 0.5)[1])
        expected = sunlight(lighting.suns, (0, 0, 1), towards_eye, decode(CLAY), metallic, roughness)
        assert_shows(pixels[y, x + 3], expected)


@pytest.mark.parametrize("count", [0, 1, 40])
def test_any_number_of_suns_add_up(renderer, count):
    suns = [sun((math.sin(k), math.cos(k), 1), (2 / count, 1 / count, k / count**2)) for k in range(count)]
    pixels = renderer.render(frame(group(Material()), lighting=lights(*suns)))
    assert_shows(pixels, sunlight(suns, (0, 0, 1)))


@pytest.mark.parametrize("metallic", [0.0, 1.0])
def test_even_ambient_light_shows_a_rough_surface_in_its_own_colour(renderer, metallic):
    ball = group(
        Material(color=CLAY / 255, metallic=metallic, roughness=1), records(scale=1.5), mesh=sphere()
    )
    assert_shows(renderer.render(frame(ball, lighting=lights(sky=1))), decode(CLAY))


@pytest.mark.parametrize("height", [-0.8, 0.0, 0.6])
def test_ambient_light_goes_from_ground_to_sky_with_the_normal(renderer, height):
    mesh = quad_with(normals=[(0, height, math.sqrt(1 - height**2))] * 4)
    lighting = lights(sky=(0, 0.2, 1), ground=(1, 0.2, 0))
    pixels = renderer.render(frame(group(Material(roughness=1), mesh=mesh), lighting=lighting))
    assert_shows(pixels, ((1 - height) / 2, 0.2, (1 + height) / 2))


def test_a_polished_metal_mirrors_the_sky_above_and_the_ground_below(renderer):
    ball = group(Material(metallic=1, roughness=0), mesh=sphere())
    lighting = lights(sky=(0.1, 0.3, 0.9), ground=(0.4, 0.2, 0.1))
    pixels = renderer.render(frame(ball, view=head_on(size=(16, 16)), lighting=lighting))
    assert_shows(pixels[3:7, 6:10], lighting.sky)
    assert_shows(pixels[9:13, 6:10], lighting.ground)


@pytest.mark.parametrize("scale", [(3, 1, 0.5), (-3, 1, 0.5), (-1, -2, 3), (2, 2, 0)])
def test_normals_stay_perpendicular_under_any_scale(renderer, scale):
    normal, rotation = unit((0.3, 0.4, 1)), turn((1, 1, 1), 0.4)
    mesh = quad_with(normals=[normal] * 4)
    matrix = compose((0, 0, 0), rotation, np.add(scale, 1e-9))[:3, :3]
    surface = group(Material(), records(rotation=rotation, scale=scale), mesh=mesh)
    assert_has_normal(renderer, surface, np.linalg.inv(matrix).T @ normal)


@pytest.mark.parametrize("scale", [1e-15, 1e15])
def test_normals_survive_extreme_scales(renderer, scale):
    mesh = Mesh(unit_quad().positions / scale, unit_quad().indices, normals=[(0.6, 0, 0.8)] * 4)
    assert_has_normal(renderer, group(Material(), records(scale=scale), mesh=mesh), (0.6, 0, 0.8))


@pytest.mark.parametrize("scale", [(2, 2, 2), (-2, 2, 2)])
def test_triangles_without_normals_are_shaded_flat(renderer, scale):
    rotation = turn((1, 2, 0), 0.6)
    surface = group(Material(), records(rotation=rotation, scale=scale), mesh=quad_with(normals=None))
    assert_has_normal(renderer, surface, compose((0, 0, 0), rotation, (1, 1, 1))[:3, 2])


@pytest.mark.parametrize("instance", [records(rotation=HALF_TURN), records(scale=(1, 1, -1))])
def test_a_back_face_is_lit_with_its_normal_reversed(renderer, instance):
    material = Material(double_sided=True)
    tilted = quad_with(normals=[(0, 0.6, 0.8)] * 4)
    assert_has_normal(renderer, group(material, instance, mesh=tilted), (0, -0.6, 0.8))
    assert_has_normal(renderer, group(material, instance, mesh=quad_with(normals=None)), (0, 0, 1))


@pytest.mark.parametrize("width", [1, -1])
def test_a_lit_billboard_faces_the_eye(renderer, width):
    board = records(rotation=turn((1, 0, 0), 2), scale=(width, 1, 1))
    assert_has_normal(renderer, group(Material(), board, facing=Facing.CAMERA), (0, 0, 1))


def test_lines_with_normals_are_lit(renderer):
    line = Mesh([(-9, 1.5, 0), (9, 1.5, 0)], mode="lines", normals=[(0.6, 0, 0.8)] * 2)
    pixels = renderer.render(frame(group(Material(), mesh=line), view=head_on(height=8), lighting=PROBES))
    assert_shows(pixels[2], sunlight(PROBES.suns, (0.6, 0, 0.8)))


BUMP = np.array([170, 200, 220])


@pytest.mark.parametrize(
    "attributes",
    [{}, {"normals": None}, {"tangents": [(1, 0, 0, 1)] * 4}],
    ids=["derived", "flat", "tangents"],
)
@pytest.mark.parametrize(
    ("instance", "signs"),
    [
        (records(), (1, 1, 1)),
        (records(scale=(-1, 1, 1)), (-1, 1, 1)),
        (records(rotation=turn((0, 0, 1), math.pi)), (-1, -1, 1)),
        (records(rotation=HALF_TURN), (1, -1, 1)),
    ],
    ids=["plain", "mirrored", "upside down", "from behind"],
)
def test_a_normal_map_has_red_to_the_right_and_green_up(renderer, attributes, instance, signs):
    material = Material(normal_texture=flat_map(*BUMP), normal_scale=0.7, double_sided=True)
    expected = (BUMP / 127.5 - 1) * (0.7, 0.7, 1) * signs
    assert_has_normal(renderer, group(material, instance, mesh=quad_with(**attributes)), expected)


def test_vertex_tangents_overrule_the_uvs(renderer):
    mesh = quad_with(tangents=[(0, 1, 0, -1)] * 4)
    expected = (BUMP / 127.5 - 1)[[1, 0, 2]]
    assert_has_normal(renderer, group(Material(normal_texture=flat_map(*BUMP)), mesh=mesh), expected)


def test_a_normal_map_without_uvs_leaves_the_normal_alone(renderer):
    surface = group(Material(normal_texture=flat_map(*BUMP)), mesh=quad_with(uvs=None))
    assert_has_normal(renderer, surface, (0, 0, 1))


def test_roughness_is_read_from_green_and_metalness_from_blue(renderer):
    material = Material(metallic=0.9, roughness=0.8, metallic_roughness_texture=flat_map(10, 153, 204))
    expected = sunlight(PROBES.suns, (0, 0, 1), metallic=0.9 * 0.8, roughness=0.8 * 0.6)
    assert_shows(renderer.render(frame(group(material), lighting=PROBES)), expected)


def test_occlusion_dims_ambient_light_only(renderer):
    material = Material(roughness=1, occlusion_texture=flat_map(51, 255, 255), occlusion_strength=0.75)
    lighting = lights(sun((0, 1, 1), 1), sky=0.5)
    expected = 0.5 * (1 - 0.75 * 0.8) + sunlight(lighting.suns, (0, 0, 1), roughness=1)
    assert_shows(renderer.render(frame(group(material), lighting=lighting)), expected)


def test_baked_light_replaces_ambient_light_and_suns_add_to_it(renderer):
    material = Material(
        color=CLAY / 255, roughness=1, light_texture=flat_map(40, 128, 200), light_strength=1.5
    )
    lighting = lights(sun((0, 1, 1), 1), sky=0.5)
    baked = 1.5 * decode(CLAY) * decode((40, 128, 200))
    direct = sunlight(lighting.suns, (0, 0, 1), (0, 0, 1), decode(CLAY), 0, 1)
    assert_shows(renderer.render(frame(group(material), lighting=lighting)), baked + direct)
    assert_shows(renderer.render(frame(group(material), lighting=lighting._replace(is_studio=True))), baked)


def test_emission_is_added_to_reflected_light(renderer):
    glow = {"emissive": CLAY / 255, "emissive_strength": 1.5, "emissive_texture": flat_map(128, 180, 255)}
    pixels = renderer.render(frame(group(Material(roughness=1, **glow)), lighting=lights(sky=0.1)))
    assert_shows(pixels, 0.1 + 1.5 * decode(CLAY) * decode((128, 180, 255)))


def test_an_enormous_emission_is_clipped_channel_by_channel(renderer):
    material = Material(emissive=(1, 0, 0.5), emissive_strength=1e300)
    assert_shows(renderer.render(frame(group(material))), (1, 0, 1))


def test_an_unlit_material_ignores_lights_and_emission(renderer):
    material = Material(unlit=True, color=CLAY / 255, emissive=(1, 1, 1), emissive_texture=flat_map(9, 9, 9))
    assert (renderer.render(frame(group(material), lighting=PROBES))[..., :3] == CLAY).all()


def test_one_image_serves_as_colour_and_as_data(renderer):
    image = flat_map(128, 128, 128)
    material = Material(roughness=1, texture=image, occlusion_texture=image)
    assert_shows(renderer.render(frame(group(material), lighting=lights(sky=1))), decode(128) * 128 / 255)
