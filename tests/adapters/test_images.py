"""The adapter's copies of textures."""

import gc
import io
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from adapters.surfaces import noise, picture
from flat_oracle import assert_alike, flat_list, paint, quads, rasterise
from PIL import Image

import sightcull as sc
from sightcull._kernels import raster_texels
from sightcull.adapters._images import Images


def at_three_sizes(texture):
    width, height = texture.size
    rects = [(0, 0, width, height), (70, 0, width / 2.5, height / 2.5), (70, 30, width / 7, height / 7)]
    return flat_list(quads(rects, (0, 0, width, height)), size=(100, 50), paints=[paint(texture)])


@pytest.mark.parametrize("size", [(64, 32), (67, 45), (1, 9)])
def test_updates_show_and_earlier_frames_keep_the_old_pixels(size):
    rng = np.random.default_rng(size)
    texture = sc.Texture(noise(rng, *size, opaque=True))
    history = []
    for step in range(25):
        flat = at_three_sizes(texture)
        history.append((flat, picture(at_three_sizes(sc.Texture(texture.pixels)))))
        for flat, expected in (history[-1], history[rng.integers(len(history))]):
            np.testing.assert_array_equal(picture(flat), expected)
        if step % 8 == 7:
            texture.update(noise(rng, size[0] + step // 12, size[1]))
        else:
            corner = rng.integers(0, texture.size)
            texture.update(noise(rng, *rng.integers(1, texture.size - corner + 1)), at=tuple(corner))


def test_one_picture_can_show_an_image_in_two_versions_and_with_and_without_mipmaps():
    rng = np.random.default_rng(0)
    texture = sc.Texture(noise(rng, 16, 16), mipmaps=False)
    paints = [paint(texture)]
    paints.append(paints[0]._replace(sampling=paints[0].sampling._replace(between_mipmaps="linear")))
    texture.update(noise(rng, 9, 9), at=(2, 2))
    paints.append(paint(texture))
    pieces = quads([(0, 0, 6, 6), (8, 0, 6, 6), (16, 0, 6, 6)], (0, 0, 16, 16), paint=[0, 1, 2])
    flat = flat_list(pieces, paints=paints)
    for _ in range(2):
        assert_alike(picture(flat), rasterise(flat))


def test_only_what_changed_is_converted_again(monkeypatch):
    written, write = [], raster_texels.write_texels
    monkeypatch.setattr(
        raster_texels, "write_texels", lambda *args: (written.append(args[2].shape[:2]), write(*args))
    )
    images, texture = Images(1 << 20), sc.Texture(np.zeros((256, 256)))
    for _ in range(3):
        images.paints([paint(texture)])
    texture.update(np.ones((3, 3)), at=(17, 17))
    images.paints([paint(texture)])
    assert written == [(256, 256), (8, 8)]


def copies_of(images, *textures):
    return [weakref.ref(copy) for copy in images.paints([paint(each) for each in textures])[1]]


def test_a_copy_goes_with_its_texture():
    images, texture = Images(1 << 20), sc.Texture(np.zeros((8, 8)))
    [copy] = copies_of(images, texture)
    assert copy()
    del texture
    gc.collect()
    assert not copy()


def test_copies_that_are_long_out_of_sight_give_way():
    images, textures = Images(100_000), [sc.Texture(np.zeros((100, 100)), mipmaps=False) for _ in range(9)]
    copies = [copies_of(images, textures[0], each) for each in textures[1:]]
    assert [bool(each()) for _, each in copies] == [False] * 5 + [True] * 3
    assert copies[0][0]() is copies[-1][0]()
    everything = copies_of(images, *textures)
    assert [each() for each in copies_of(images, *textures)] == [each() for each in everything]


def test_a_files_pixels_are_not_kept_twice():
    file = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(file, "PNG")
    texture = sc.Texture(file.getvalue())
    flat = flat_list(quads((0, 0, 32, 32), (0, 0, 8, 8)), paints=[paint(texture)])
    assert (picture(flat) == (255, 0, 0, 255)).all()
    assert texture._image.current._patchwork is None


def test_threads_can_draw_different_versions_at_once():
    rng = np.random.default_rng(0)
    texture, lists = sc.Texture(noise(rng, 64, 48)), []
    for _ in range(4):
        texture.update(noise(rng, 60, 40), at=(1, 1))
        lists.append(at_three_sizes(texture))
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(picture, lists * 30)), [*map(picture, lists)] * 30)
