"""What each kind of caster puts in a shadow map."""

import math

import numpy as np
import pytest
from render.lists import camera, frame, group, quad_with, records, turn
from render.lit_lists import MATT, boxes, casters_in, casters_of, ground, lit_by, one_light, unshaded
from render.posed_lists import bent_ball, oracle_frame, posed_frame, random_pose

from sightcull._drawlist.drawlist import Facing
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture

VIEW = camera((0, 9, 0), size=(64, 64), height=6, up=(0, 0, -1))
LEVEL = turn((1, 0, 0), -math.pi / 2)
HALF_CLEAR = Texture([[(255, 255, 255, 255), (255, 255, 255, 0)]], filter="nearest")


def shadow_of(renderer, casters, kind="point", place=(0, 4, 0)):
    """On ground that is all that is drawn."""
    lighting = one_light(kind, place, casters)
    return renderer.render(frame(ground(), view=VIEW, lighting=lighting))[..., 0].astype(int)


def assert_alike(shadow, wanted):
    """Apart from a few texels at the edge."""
    assert (wanted == 0).sum() > 40
    assert np.abs(shadow - wanted).sum() < 3 * (wanted == 0).sum()


def roof(material=MATT, *, mesh=None, **options):
    return casters_of(group(material, records((0, 2, 0), rotation=LEVEL, **options), mesh=mesh))


def test_both_sides_and_mirror_images_cast(renderer):
    wanted = shadow_of(renderer, roof())
    for scale in ((1, -1, -1), (-1, 1, 1)):
        assert_alike(shadow_of(renderer, roof(scale=scale)), wanted)


@pytest.mark.parametrize("kind", ["sun", "point"])
def test_a_masked_caster_shades_where_its_texture_is_solid(renderer, kind):
    cut_out = roof(Material(texture=HALF_CLEAR, alpha_mode="mask"), scale=2)
    left_half = casters_of(group(MATT, records((-0.5, 2, 0), rotation=LEVEL, scale=(1, 2, 1))))
    assert_alike(shadow_of(renderer, cut_out, kind), shadow_of(renderer, left_half, kind))


def test_the_alphas_of_material_instance_and_vertices_multiply(renderer):
    whole, none = shadow_of(renderer, roof()), shadow_of(renderer, casters_of())
    mesh = quad_with(colors=np.tile((1, 1, 1, 0.8), (4, 1)))
    for cutoff, wanted in ((0.5, whole), (0.52, none)):
        material = Material(color=(1, 1, 1, 0.8), alpha_mode="mask", alpha_cutoff=cutoff)
        casters = roof(material, mesh=mesh, color=(255, 255, 255, 204))
        np.testing.assert_array_equal(shadow_of(renderer, casters), wanted)


def test_the_alpha_of_a_material_that_is_not_masked_does_not_matter(renderer):
    material = Material(color=(1, 1, 1, 0), texture=HALF_CLEAR, alpha_mode="opaque")
    np.testing.assert_array_equal(shadow_of(renderer, roof(material)), shadow_of(renderer, roof()))


def test_posed_casters_in_several_maps_shade_as_their_deformed_meshes_do(renderer):
    random = np.random.default_rng(0)
    mesh = bent_ball(random)
    sets = [
        [
            (boxes((x, 1, 2), 0.5), None),
            (
                group(MATT, records([(x, 1, -1), (x, 1.5, 0.5)]), mesh=mesh),
                [random_pose(random) for _ in "ab"],
            ),
        ]
        for x in (-1, 1)
    ]
    pictures = []
    for build in (lambda *pairs: posed_frame(*pairs, gap=3), oracle_frame):
        lights = [one_light("spot", (0, 6, 0), casters_in(build(*pairs)), strength=0.5) for pairs in sets]
        lighting = lit_by(*(each.lamps for each in lights), shadows=[each.lamp_shadows[0] for each in lights])
        pictures.append(renderer.render(frame(ground(), view=VIEW, lighting=lighting))[..., 0].astype(int))
    plain = renderer.render(frame(ground(), view=VIEW, lighting=unshaded(lighting)))[..., 0]
    assert (plain - pictures[1] > 20).sum() > 300
    assert (np.abs(pictures[0] - pictures[1]) > 1).sum() < 10


@pytest.mark.parametrize("facing", [Facing.CAMERA, Facing.UPRIGHT])
@pytest.mark.parametrize("kind", ["sun", "point"])
def test_a_billboard_casts_turned_to_the_light(renderer, kind, facing):
    """The lamp sees it across the seam of two faces."""
    place, middle = np.array([3.0, 3, 0]), np.array([1.0, 1, 0])
    corner = Mesh([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0)], [(0, 1, 2)])
    up = (0, 1, 0) if facing == Facing.UPRIGHT else np.array([-1, 1, 0]) / math.sqrt(2)
    for width in (2, -2):
        instance = records(middle, rotation=turn((1, 2, 3), 1), scale=(width, 1.5, 1))
        card = group(MATT, instance, mesh=corner, facing=facing)
        card = card._replace(batch=card.batch._replace(mirrored=False))
        turned = Mesh(middle + corner.positions[:, :2] * (width, 1.5) @ [(0, 0, -1), up], corner.indices)
        shadows = [shadow_of(renderer, casters_of(each), kind, place) for each in (card, group(mesh=turned))]
        assert_alike(*shadows)


@pytest.mark.parametrize("facing", [Facing.CAMERA, Facing.UPRIGHT])
@pytest.mark.parametrize("kind", ["sun", "point"])
def test_a_billboard_is_shaded_by_others_but_not_by_itself(renderer, kind, facing):
    card, place = group(MATT, records(scale=2), facing=facing), (4, 2, 3)
    lightings = [
        one_light(kind, place, casters_of(card, *more)) for more in ([], [boxes((2.4, 1.2, 1.8), 0.5)])
    ]
    alone, behind, plain = (
        renderer.render(frame(card, view=camera(height=1.9), lighting=each))[..., 0]
        for each in (*lightings, unshaded(lightings[0]))
    )
    np.testing.assert_array_equal(alone, plain)
    assert plain.all() and behind[16, 16] == 0
