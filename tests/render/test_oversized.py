"""Textures that are larger than the device allows, as scenes use them."""

import numpy as np
import pytest
from lod.stand_ins import let_loads_end
from render.lists import BLUE, RED

import sightcull as sc
from sightcull.assets.patchwork import Region
from sightcull.render.shrinking import Shrinker

TILE = 16
COLORS = np.array([RED, (0, 255, 0, 255), BLUE, (255, 255, 255, 255), (0, 0, 0, 255)], np.uint8)


@pytest.fixture
def strip(renderer):
    """A row of plain tiles. It shrinks by 3, so most of their edges fall within a texel."""
    count = 5 * renderer._driver.gpu.max_texture_size // (2 * TILE)
    return COLORS[np.arange(count) % len(COLORS)][None].repeat(2, axis=0).repeat(TILE, axis=1)


def drawn_with_one_warning(renderer, *frames):
    with pytest.warns(sc.SightcullWarning, match="texture is scaled down") as caught:
        pictures = [renderer.render(frame) for frame in frames]
    assert len(caught) == 1
    return pictures


@pytest.mark.parametrize(("filter", "tall"), [("nearest", False), ("linear", True)])
def test_tiles_and_regions_show_nothing_of_their_neighbours(renderer, strip, filter, tall):
    turned = slice(None, None, -1 if tall else 1)
    scene, last = sc.Scene(), strip.shape[1] // TILE - 1
    texture = sc.Texture(strip.swapaxes(0, 1) if tall else strip, filter=filter)
    tiles, size = np.array([1, 2, 700, last - 1]), (TILE, 2)[turned]
    scene.add(sc.TileLayer(sc.Tileset(texture, tile_size=size), tiles.reshape((1, -1)[turned]) + 1))
    region = *(last * TILE, 0)[turned], *size
    scene.add(sc.Sprite(texture, region=region, position=(4.5 * TILE, 1)[turned]))
    frame = scene.cull(sc.Camera2D(position=(2.5 * TILE, 1)[turned]), size=(5 * TILE, 2)[turned])
    (pixels,) = drawn_with_one_warning(renderer, frame)
    expected = COLORS[np.append(tiles, last) % len(COLORS)].repeat(TILE, axis=0)
    assert ((pixels.swapaxes(0, 1) if tall else pixels) == expected).all()


@pytest.mark.parametrize("flat", [False, True])
def test_a_patch_costs_its_own_size_and_ends_as_a_whole_upload_would(renderer, strip, flat):
    scene, texture = sc.Scene(), sc.Texture(strip)
    scene.add(sc.Sprite(texture, position=(strip.shape[1] / 2 - 20, 0)))
    scene.add(sc.Billboard(texture.mapped(scale=(40 / strip.shape[1], 1)), position=(0, 0, -1)))
    camera = sc.Camera2D() if flat else sc.Camera3D()
    before = scene.cull(camera, size=(40, 40))
    texture.update(np.random.default_rng(0).integers(0, 256, (1, 9, 4)), at=(13, 1))
    after = scene.cull(camera, size=(40, 40))
    old, new = drawn_with_one_warning(renderer, before, after)
    assert renderer.stats.uploaded_bytes < 1000 and (old != new).any()
    with sc.Renderer() as other:
        np.testing.assert_array_equal(new, *drawn_with_one_warning(other, after))


def test_a_streamed_level_is_scaled_down_too(renderer, strip):
    def finest():
        return sc.box(), sc.Material(texture=sc.Texture(np.full_like(strip, BLUE)), unlit=True)

    with sc.Scene() as scene:
        model = scene.add(sc.Model(levels=[sc.Level(sc.box, error=1), sc.Level(finest)], position=(0, 0, -1)))
        camera = sc.Camera3D()
        with pytest.warns(sc.SightcullWarning, match="scaled down") as caught:
            while model.level == 0:
                pixels = renderer.render(scene.cull(camera, size=(16, 16)))
                let_loads_end(scene)
    assert len(caught) == 1 and (pixels == BLUE).all()


def test_a_camera_texture_that_is_too_large_is_refused_only_when_it_is_drawn(renderer):
    scene, side = sc.Scene(background=(1, 0, 0)), renderer._driver.gpu.max_texture_size
    texture = sc.CameraTexture(sc.Camera3D(), size=(side + 1, 2))
    scene.add(sc.Sprite(texture, size=(8, 8)))
    renderer.render(scene.cull(sc.Camera2D(position=(99, 0)), size=(8, 8)))
    with pytest.raises(sc.GpuError, match=f"CameraTexture of {side + 1}x2 is too large.*at most {side}"):
        renderer.render(scene.cull(sc.Camera2D(), size=(8, 8)))
    texture.size, scene.background = (side, 1), (0, 0, 1)
    frame = scene.cull(sc.Camera2D(), size=(8, 8))
    assert frame.stats.camera_textures == 1 and (renderer.render(frame) == BLUE).all()


def test_any_part_shrinks_to_the_means_of_its_own_pixels():
    random = np.random.default_rng(0)
    for _ in range(50):
        width, height, limit = random.integers(1, 40, 3).tolist()
        pixels = random.integers(0, 256, (height, width, 4), np.uint8)
        shrinker = Shrinker((width, height), limit, srgb=False, by_alpha=False)
        x, y = int(random.integers(width)), int(random.integers(height))
        patch = Region(x, y, int(random.integers(width - x)) + 1, int(random.integers(height - y)) + 1)
        texels = shrinker.texels_of(patch)
        left, top, across, down = shrinker.pixels_of(texels)
        assert left <= x and x + patch.width <= left + across and top <= y and y + patch.height <= top + down
        part = shrinker.shrink(pixels[top : top + down, left : left + across], texels)
        left, top, across, down = shrinker.pixels_of(texels._replace(width=1, height=1))
        mean = pixels[top : top + down, left : left + across].mean(axis=(0, 1))
        np.testing.assert_allclose(part[0, 0], mean, atol=0.501)
        whole = shrinker.shrink(pixels, Region(0, 0, *shrinker.size))
        assert max(shrinker.size) <= limit
        np.testing.assert_array_equal(part, whole[texels.y :, texels.x :][: texels.height, : texels.width])
