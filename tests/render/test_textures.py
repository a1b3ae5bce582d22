import io
import math

import numpy as np
import pytest
from PIL import Image
from render.lists import BLUE, GREEN, RED, WHITE, frame, group, head_on, lights, quad_with, records
from render.oracle import assert_shows, decode

from sightcull.assets.material import Material
from sightcull.assets.shapes import unit_quad
from sightcull.assets.texture import Texture
from sightcull.errors import SightcullWarning
from sightcull.render.renderer import Renderer

FOUR = np.array([[RED, GREEN], [BLUE, WHITE]])
CHECKS = np.indices((64, 64)).sum(axis=0) % 2 * 255


def showing(texture, size=(2, 2), mesh=None):
    """A frame that the texture fills."""
    stretched = records(scale=(size[0] / size[1], 1, 1))
    return frame(group(Material(unlit=True, texture=texture), stretched, mesh=mesh), view=head_on(size))


def noise(seed, height, width):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 4)) | (0, 0, 0, 255)


def test_a_texture_starts_at_the_top_left(renderer):
    assert (renderer.render(showing(Texture(FOUR, filter="nearest"))) == FOUR).all()


@pytest.mark.parametrize(
    ("mapping", "expected"),
    [
        ({"offset": (0.5, 0)}, FOUR[:, ::-1]),
        ({"scale": (1, 0.5)}, FOUR[[0, 0]]),
        ({"rotation": math.pi / 2}, np.rot90(FOUR, -1)),  # glTF: the image turns clockwise
    ],
)
def test_a_uv_transform_moves_the_image(renderer, mapping, expected):
    assert (renderer.render(showing(Texture(FOUR, filter="nearest").mapped(**mapping))) == expected).all()


def test_each_map_has_its_own_uv_set(renderer):
    image = Texture(np.array([[(255, 255, 255), (0, 0, 0)]]), filter="nearest")
    material = Material(
        color=(1, 0, 0),
        roughness=1,
        texture=image,
        emissive=(0, 0, 1),
        emissive_texture=image.mapped(uv_set=1),
    )
    mesh = quad_with(uvs2=1 - unit_quad().uvs)
    pixels = renderer.render(frame(group(material, mesh=mesh), view=head_on((2, 2)), lighting=lights(sky=1)))
    assert (pixels == [RED, BLUE]).all()


@pytest.mark.parametrize(("wrap", "order"), [("repeat", [0, 1]), ("clamp", [1, 1]), ("mirror", [1, 0])])
def test_u_and_v_wrap_separately(renderer, wrap, order):
    for modes, expected in (((wrap, "repeat"), FOUR[:, order]), (("repeat", wrap), FOUR[order])):
        texture = Texture(FOUR, filter="nearest", wrap=modes).mapped(offset=(1, 1))
        assert (renderer.render(showing(texture)) == expected).all()


def test_linear_filtering_mixes_linear_light(renderer):
    pixels = renderer.render(showing(Texture([[0, 255]], wrap="clamp"), size=(4, 4)))
    assert_shows(pixels, np.array([[0], [0.25], [0.75], [1]]))


def test_mipmaps_of_colour_average_linear_light(renderer):
    assert_shows(renderer.render(showing(Texture(CHECKS, filter="nearest"), size=(5, 5))), 0.5, tolerance=1.5)


def test_mipmaps_of_data_average_the_bytes(renderer):
    material = Material(roughness=1, occlusion_texture=Texture(CHECKS, filter="nearest"))
    assert_shows(renderer.render(frame(group(material), lighting=lights(sky=1))), 0.5)


def test_a_texture_without_mipmaps_is_read_at_full_size(renderer):
    pixels = renderer.render(showing(Texture(CHECKS, filter="nearest", mipmaps=False), size=(5, 5)))
    assert set(pixels[..., :3].ravel()) == {0, 255}


@pytest.mark.parametrize("shape", [(7, 13), (1, 5), (12, 3)])
def test_the_last_mipmap_of_any_size_is_the_mean_of_all_texels(renderer, shape):
    pixels = noise(2, *shape)
    tiny = Texture(pixels).mapped(scale=(64, 64))
    assert_shows(renderer.render(showing(tiny)), decode(pixels[..., :3]).mean(axis=(0, 1)), tolerance=2)


def test_a_patch_uploads_only_its_own_pixels(renderer):
    expected = noise(3, 64, 64)
    texture = Texture(expected, filter="nearest")
    renderer.render(showing(texture, size=(64, 64)))
    for seed, (x, y) in enumerate([(3, 50), (59, 0)]):
        expected[y : y + 7, x : x + 5] = patch = noise(seed, 7, 5)
        texture.update(patch, at=(x, y))
    assert (renderer.render(showing(texture, size=(64, 64))) == expected).all()
    assert renderer.stats.uploaded_bytes < 1300  # three blocks of 8x8, the view and the material


@pytest.mark.parametrize("side", [3, 7, 15, 30])
def test_patches_reach_every_mipmap(renderer, side):
    texture, random = Texture(noise(4, 61, 63)), np.random.default_rng(side)
    for seed in range(6):
        texture.update(noise(seed, 3, 2), at=random.integers(0, 58, 2))
        pixels = renderer.render(showing(texture, size=(side, side)))
    with Renderer() as fresh:
        assert (pixels == fresh.render(showing(texture, size=(side, side)))).all()


def test_a_renderer_that_missed_many_patches_catches_up(renderer):
    expected = noise(5, 8, 8)
    texture = Texture(np.zeros((8, 8)), filter="nearest")
    renderer.render(showing(texture))
    for y, x in np.ndindex(8, 8):
        texture.update(expected[y : y + 1, x : x + 1], at=(x, y))
    assert (renderer.render(showing(texture, size=(8, 8))) == expected).all()


@pytest.mark.parametrize("change", [{"pixels": [[BLUE]], "at": (0, 0)}, {"pixels": [[BLUE] * 3] * 2}])
def test_each_frame_shows_its_own_version_of_an_image(renderer, change):
    texture = Texture([[RED]])
    material = Material(unlit=True, texture=texture)
    old = group(material, records((-0.5, 0, 0)))
    texture.update(**change)
    new = group(material, records((0.5, 0, 0)))
    for groups, x, expected in [([new], 7, BLUE), ([old], 0, RED), ([new, old], [0, 7], [RED, BLUE])] * 2:
        assert (renderer.render(frame(*groups))[:, x] == expected).all()
    renderer.render(frame(old, new))
    assert renderer.stats.uploaded_bytes < 400


def test_decoded_pixels_are_dropped_after_upload_and_another_renderer_still_gets_them(renderer):
    file = io.BytesIO()
    Image.fromarray(FOUR.astype(np.uint8)).save(file, "PNG")
    texture = Texture(file.getvalue(), filter="nearest")
    assert texture.pixels is texture.pixels
    renderer.render(showing(texture))
    assert texture.pixels is not texture.pixels
    with Renderer() as other:
        assert (other.render(showing(texture)) == FOUR).all()


def test_a_texture_above_the_device_limit_is_scaled_down_with_one_warning(renderer):
    stripes = np.zeros((1, 2 * renderer._driver.gpu.max_texture_size, 3), np.uint8)
    half = stripes.shape[1] // 2
    stripes[:, :half:2, 0] = stripes[:, half:, 2] = 255
    texture = Texture(stripes, filter="nearest", mipmaps=False)
    with pytest.warns(SightcullWarning, match=f"{2 * half}x1 texture is scaled down") as caught:
        before = renderer.render(showing(texture))
        texture.update(np.full((1, half, 4), GREEN), at=(half, 0))
        after = renderer.render(showing(texture))
    assert len(caught) == 1
    assert_shows(before, [(0.5, 0, 0), (0, 0, 1)])
    assert_shows(after, [(0.5, 0, 0), (0, 1, 0)])
