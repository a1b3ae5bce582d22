import tracemalloc

import numpy as np
import pytest
from render.lists import BLUE, frame, group, head_on

from sightcull.assets.material import Material
from sightcull.assets.texture import Texture
from sightcull.render.renderer import Renderer

BLOCK_BYTES = 8 * 8 * 4 + 16  # the least that a patch uploads, and its place for the mipmaps
VIEW_BYTES = 512


def showing(material, side):
    blended = material.alpha_mode == "blend"
    return frame(group(material, blended=blended), view=head_on((side, side)), background=BLUE)


def test_patching_between_pictures_never_copies_the_image(renderer):
    texture = Texture(np.full((1024, 1024, 4), 200, np.uint8))
    material = Material(unlit=True, texture=texture, alpha_mode="blend")
    frames = [showing(material, 8)]
    renderer.render(frames[0])
    tracemalloc.start()
    try:
        for step in range(5):
            for place in (step, 1023 - step):
                texture.update([[0]], at=(place, place))
            frames.append(showing(material, 8))
            renderer.render(frames[-1])
            assert renderer.stats.uploaded_bytes < 2 * BLOCK_BYTES + VIEW_BYTES
        renderer.render(frames[0])
        assert renderer.stats.uploaded_bytes < 2 * BLOCK_BYTES + VIEW_BYTES
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1024 * 1024 * 4 / 8


def test_thousands_of_patches_upload_about_what_changed(renderer):
    random, texture = np.random.default_rng(0), Texture(np.zeros((1024, 1024), np.uint8))
    material = Material(unlit=True, texture=texture)
    renderer.render(showing(material, 8))
    places = random.integers(0, 1024, (200, 2))
    for place in places[random.integers(0, 200, 3000)]:
        texture.update(random.random((1, 1)), at=place)
    pixels = renderer.render(showing(material, 256))
    assert renderer.stats.uploaded_bytes < 200 * BLOCK_BYTES + VIEW_BYTES
    with Renderer() as fresh:
        assert pixels[..., :3].any() and (pixels == fresh.render(showing(material, 256))).all()


def test_patches_all_over_an_image_go_up_in_one_piece(renderer):
    texture = Texture(np.zeros((1040, 1040), np.uint8), mipmaps=False)
    material = Material(unlit=True, texture=texture)
    renderer.render(showing(material, 8))
    for x, y in np.ndindex(65, 65):
        texture.update(np.full((8, 8), 255, np.uint8), at=(16 * x, 16 * y))
    assert (renderer.render(showing(material, 130))[::2, ::2] == 255).all()
    assert renderer.stats.uploaded_bytes > texture.pixels.nbytes


@pytest.mark.parametrize("alpha_mode", ["opaque", "blend"])
@pytest.mark.parametrize("shape", [(255, 191), (128, 300), (3, 511)])
def test_every_mipmap_of_a_patched_image_is_what_a_fresh_renderer_makes(renderer, shape, alpha_mode):
    random = np.random.default_rng(shape)
    texture = Texture(random.random((*shape, 3)), filter="nearest")
    material, versions = Material(unlit=True, texture=texture, alpha_mode=alpha_mode), []
    for _ in range(6):
        for _ in range(3):
            size = random.integers(1, np.minimum(shape, 70))
            texture.update(random.random((*size, 4)), at=random.integers(0, shape - size + 1)[::-1])
        versions.append([showing(material, side) for side in (511, 255, 127, 63, 31, 15, 7, 3, 1)])
    for number in (0, 1, 2, 5, 3, 4):
        with Renderer() as fresh:
            for shown in versions[number]:
                np.testing.assert_array_equal(renderer.render(shown), fresh.render(shown))
