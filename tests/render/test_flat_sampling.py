import numpy as np
import pytest
from flat_oracle import as_frame, assert_alike, flat_list, paint, quads, rasterise, triangles
from render.flat_lists import ALONE, drawn, noise, random_paint, random_pieces
from render.lists import BLACK, BLUE, GREEN, RED

from sightcull._drawlist.flatlist import REPEATED
from sightcull.errors import SightcullWarning
from sightcull.render.renderer import Renderer

FILTERS = ("nearest", "linear")


def numbered(width, height):
    """Red is the column and green the row."""
    rows, columns = np.indices((height, width))
    return np.dstack([columns, rows, 0 * rows])


@pytest.mark.parametrize("filter", FILTERS)
def test_an_image_at_its_own_size_comes_back_with_its_bytes_at_every_alpha(renderer, filter):
    alpha, value = np.indices((256, 256))
    image = np.dstack([value, 255 - value, value * 7 % 256, alpha]).astype(np.uint8)
    paints = [paint(image, filter=filter, mipmaps=True)]
    pixels = drawn(renderer, quads((3, 0, 256, 256), (0, 0, 256, 256)), size=(259, 256), paints=paints)
    np.testing.assert_array_equal(pixels[1:, 3:], image[1:])
    assert not pixels[0].any() and not pixels[:, :3].any()


def test_blending_and_tinting_happen_in_srgb_values(renderer):
    veil = quads((0, 0, 32, 32), color=(255, 255, 255, 128))
    assert (drawn(renderer, veil, background=BLACK) == (128, 128, 128, 255)).all()
    tinted = quads((0, 0, 32, 32), color=(128, 51, 255, 255))
    assert (drawn(renderer, tinted, paints=[paint([[(200, 100, 7)]])]) == (100, 20, 7, 255)).all()


@pytest.mark.parametrize("background", [(0, 0, 0, 0), (30, 60, 90, 255)])
@pytest.mark.parametrize("seed", range(4))
def test_every_way_to_sample_gives_what_the_oracle_does(renderer, seed, background):
    random, size = np.random.default_rng(seed), (96, 80)
    sizes = [(64, 32), (37, 51), (1, 1), (80, 80), (ALONE, 6), (16, 16), (5, 64)]
    paints = [paint(), *(random_paint(random, each) for each in sizes)]
    flat = flat_list(
        random_pieces(random, 70, size, paints=8), size=size, paints=paints, background=background
    )
    assert_alike(renderer.render(as_frame(flat)), rasterise(flat), 3)


@pytest.mark.parametrize("mipmaps", [False, True])
@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_centred_sprite_of_odd_size_shows_each_texel_once(renderer, mirror, turns, mipmaps):
    image, size = numbered(201, 33), (1500, 220)
    sprite = quads(
        (1380 - mirror * 100.5, 110 - 16.5, mirror * 201, 33), (0, 0, 201, 33), angle=turns * np.pi / 2
    )
    pixels = drawn(renderer, sprite, size=size, paints=[paint(image, mipmaps=mipmaps)])
    expected = np.rot90(image[:, ::mirror], -turns)
    np.testing.assert_array_equal(pixels[pixels[..., 3] > 0][:, :3], expected.reshape(-1, 3))


@pytest.mark.parametrize(("scale", "start"), [(0.5, 0), (0.25, 0), (2, 0.5), (3, 0.5), (7, 0.5), (1, 0.4999)])
def test_ties_between_texels_go_one_way_all_over_a_sprite(renderer, scale, start):
    width, paints = int(240 * scale), [paint(numbered(250, 1), mipmaps=True)]
    row = drawn(renderer, quads((start, 0, width, 1), (3, 0, 240, 1)), size=(width, 1), paints=paints)[
        0, :, 0
    ]
    np.testing.assert_array_equal(row, 3 + (np.arange(width) + 0.5 - round(start, 1)) // scale)


@pytest.mark.parametrize("side", [60.3, 17, 5.1, 1.2])
def test_the_colour_of_clear_texels_makes_no_fringe(renderer, side):
    image = np.where(np.random.default_rng(0).random((24, 24, 1)) < 0.5, RED, (0, 255, 0, 0))
    paints = [paint(image, filter="linear", mipmaps=True)]
    pixels = drawn(renderer, quads((1.3, 1.2, side, side), (0, 0, 24, 24)), size=(64, 64), paints=paints)
    seen = pixels[pixels[..., 3] > 0]
    assert (seen[:, :3] == (255, 0, 0)).all() and (seen[:, 3] < 255).any()


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("seed", range(3))
def test_a_patch_never_shows_its_neighbours_at_any_scale(renderer, seed, filter):
    random, size = np.random.default_rng(seed), (128, 128)
    paints, regions = [], []
    for _ in range(60):
        shape = random.integers(1, 140, 2)
        grid = random.choice([1, 4, 16])
        first = random.integers(0, shape) // grid * grid
        stop = np.minimum(-(-random.integers(first + 1, shape + 1) // grid) * grid, shape)
        atlas = np.full((*shape[::-1], 4), RED, np.uint8)
        atlas[first[1] : stop[1], first[0] : stop[0]] = GREEN
        paints.append(paint(atlas, filter=filter, wrap="repeat", mipmaps=True))
        regions.append((*first, *(stop - first)))
    which = random.integers(0, 60, 1500)
    rects = np.hstack([random.uniform(0, 128, (1500, 2)), 2 ** random.uniform(-1, 3, (1500, 2))])
    rects[:10, 2:] *= 9
    angles = random.choice([0, 1], 1500)
    pixels = drawn(
        renderer,
        quads(rects, np.take(regions, which, 0), angle=angles, paint=which),
        size=size,
        paints=paints,
    )
    assert (pixels[..., 3] > 0).mean() > 0.3 and (pixels[pixels[..., 3] > 0] == GREEN).all()


@pytest.mark.parametrize(
    ("filter", "region"),
    [("nearest", (32, 32, 64, 64)), ("linear", (32, 32, 64, 64)), ("linear", (13, 7, 77, 77))],
)
def test_a_shrunk_patch_is_averaged_only_if_its_paint_has_mipmaps(renderer, filter, region):
    specks = np.zeros((101, 101))
    specks[::2, ::2] = 1
    for mipmaps in (True, False):
        paints = [paint(specks, filter=filter, mipmaps=mipmaps)]
        grey = drawn(renderer, quads((0, 0, 9, 9), region), size=(9, 9), paints=paints)[..., 0].astype(int)
        assert (abs(grey - 64).max() <= 1) == mipmaps


def test_an_image_that_repeats_one_way_does_not_show_its_far_edge_the_other_way(renderer):
    paints = [paint([[RED, BLUE], [GREEN, GREEN]], filter="linear")]
    pixels = drawn(renderer, quads((0, 0, 32, 32), (0, 0, 4, 2), form=REPEATED), paints=paints)
    assert not pixels[0, :, 1].any() and (pixels[-1] == GREEN).all()
    assert (pixels[:, :16] == pixels[:, 16:]).all() and pixels[0, 0, 2] > 100


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize(("wrap", "mode"), [("clamp", "edge"), ("repeat", "wrap"), ("mirror", "symmetric")])
def test_a_triangle_wraps_as_its_paint_says(renderer, wrap, mode, filter):
    image, corners = (
        noise(np.random.default_rng(1), 6, 6, least_alpha=1),
        np.array([(0, 0), (64, 0), (0, 64)]),
    )
    pixels = drawn(
        renderer, triangles(corners, corners - 13), paints=[paint(image, filter=filter, wrap=wrap)]
    )
    np.testing.assert_array_equal(pixels[:31], np.pad(image, [(13, 12), (13, 13), (0, 0)], mode))


def test_an_image_too_large_for_the_device_is_scaled_down_without_fringes(renderer):
    width = 2 * renderer._driver.gpu.max_texture_size
    image = np.zeros((1, width, 4), np.uint8)
    image[:, : width // 2 : 2], image[:, width // 2 :] = RED, BLUE
    with pytest.warns(SightcullWarning, match="scaled down"):
        pixels = drawn(renderer, quads((0, 0, 32, 32), (width // 2 - 16, 0, 32, 1)), paints=[paint(image)])
    assert (pixels[:, :16] == (255, 0, 0, 128)).all() and (pixels[:, 16:] == BLUE).all()


@pytest.mark.parametrize("background", [(0, 0, 0, 0), BLACK])
def test_antialiasing_leaves_a_2d_picture_alone(renderer, background):
    pieces = random_pieces(np.random.default_rng(2), 20, (32, 32), paints=1)
    with Renderer(antialias=True) as smoothing:
        pixels = drawn(smoothing, pieces, background=background)
    np.testing.assert_array_equal(pixels, drawn(renderer, pieces, background=background))
