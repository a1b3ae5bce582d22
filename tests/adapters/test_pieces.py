"""Every kind of piece, against the plain rasteriser."""

import itertools
import tracemalloc

import numpy as np
import pytest
from adapters.surfaces import noise, picture
from flat_oracle import CLEAR, assert_alike, clips_of, flat_list, paint, quads, rasterise, triangles
from render.processes import run

from sightcull._drawlist.flatlist import NO_CLIP, PATCH, REPEATED

SIZE = (45, 38)
NAVY = (10, 20, 90, 255)
FILTERS = ("nearest", "linear")
WRAPS = ("clamp", "repeat", "mirror")


def random_rects(rng, count):
    """Many have edges on pixel centres, and some are mirrored or empty."""
    rects = rng.uniform((-10, -10, -30, -30), (50, 45, 40, 40), (count, 4))
    grid = rng.choice([1, 2, 4096], (count, 1))
    return np.rint(rects * grid) / grid


def random_angles(rng, count):
    return np.where(rng.random(count) < 0.4, rng.uniform(0, 7, count), rng.choice(8, count) // 3 * np.pi / 2)


def random_clips(rng, count=4):
    rects = np.rint(2 * rng.uniform((-5, -5, 20, 20), (15, 15, 45, 40), (count, 4))) / 2
    return clips_of(rects, [rng.integers(NO_CLIP, k) for k in range(count)], angle=random_angles(rng, count))


def random_piece(rng, size, **fields):
    kind, corner = rng.integers(5), rng.integers(0, size)
    region = [*corner, *rng.integers(1, size - corner + 1)]
    if kind == 0:
        return triangles(rng.uniform(-15, 60, (3, 2)), rng.uniform(-1, 2, (3, 2)) * size, **fields)
    rect, angle = random_rects(rng, 1)[0], random_angles(rng, 1)
    if kind == 1:
        region = np.tile(size, 2) * (*rng.uniform(-2, 2, 2), *rng.uniform(0.2, 4, 2))
    elif kind == 2:  # at 1:1 or a whole multiple, perhaps mirrored
        rect[2:] = np.multiply(region[2:], rng.choice([1, 1, -1, 2, 3], 2))
    elif kind == 3:
        region = region + rng.uniform(-1, 1, 4)
    piece = quads(rect, region, angle=angle, form=REPEATED if kind == 1 else PATCH, **fields)
    if rng.random() < 0.15:
        piece["corners"][:, 2:, 0] += 7.25
    return piece


@pytest.mark.parametrize("seed", range(12))
def test_coverage_is_exact(seed):
    rng = np.random.default_rng(seed)
    clips = random_clips(rng)
    shapes = quads(random_rects(rng, 30), angle=random_angles(rng, 30))
    shapes = np.concatenate([shapes, triangles(np.rint(2 * rng.uniform(-10, 50, (15, 3, 2))) / 2)])
    shapes["clip"], shapes["paint"] = rng.integers(NO_CLIP, 4, 45), rng.integers(0, 2, 45)
    paints = paint(), paint(np.full((3, 3), 255), filter="linear")
    for shape in shapes.reshape(-1, 1):
        flat = flat_list(shape, size=SIZE, clips=clips, paints=paints)
        np.testing.assert_array_equal(picture(flat), rasterise(flat))


@pytest.mark.parametrize("mipmaps", [False, True])
@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize("filter", FILTERS)
def test_texels_are_read_as_the_oracle_reads_them(filter, wrap, mipmaps):
    rng = np.random.default_rng([FILTERS.index(filter), WRAPS.index(wrap), mipmaps])
    for size in [(1, 1), (16, 16), (64, 32), (13, 50), (90, 3)]:
        paints = [paint(noise(rng, *size), filter=filter, wrap=wrap, mipmaps=mipmaps)]
        for _ in range(25):
            flat = flat_list(random_piece(rng, np.array(size)), size=SIZE, paints=paints, background=NAVY)
            assert_alike(picture(flat), rasterise(flat), tolerance=3)


@pytest.mark.parametrize("background", [NAVY, CLEAR, (250, 90, 0, 120)])
@pytest.mark.parametrize("seed", range(6))
def test_heaps_of_tinted_and_clipped_pieces(seed, background):
    rng = np.random.default_rng(seed)
    paints = [paint()] + [
        paint(noise(rng, 20, 20, opaque=opaque), filter=filter, mipmaps=True)
        for opaque, filter in itertools.product((False, True), FILTERS)
    ]
    pieces = [
        random_piece(
            rng, np.array((20, 20)), paint=rng.integers(5), clip=rng.integers(NO_CLIP, 4), color=color
        )
        for color in noise(rng, 40, 1)[0]
    ]
    flat = flat_list(*pieces, size=SIZE, paints=paints, clips=random_clips(rng), background=background)
    assert_alike(picture(flat), rasterise(flat), tolerance=4)


@pytest.mark.parametrize("filter", FILTERS)
def test_a_sprite_on_whole_pixels_keeps_its_bytes(filter):
    pixels = noise(np.random.default_rng(0), 43, 70, opaque=True)
    paints = [paint(pixels, filter=filter, mipmaps=True)]
    for rect, expected in [
        ((0, 0, 43, 70), pixels),
        ((43, 0, -43, 70), pixels[:, ::-1]),
        ((0, 70, 43, -70), pixels[::-1]),
    ]:
        flat = flat_list(quads(rect, (0, 0, 43, 70)), size=(43, 70), paints=paints)
        np.testing.assert_array_equal(picture(flat), expected)


@pytest.mark.parametrize("angle", [0, 0.3])
@pytest.mark.parametrize("zoom", [0.37, 1, 1.01, 1.5, 2.718])
@pytest.mark.parametrize("filter", FILTERS)
def test_tiles_leave_no_seam_and_show_nothing_of_their_neighbours(filter, zoom, angle):
    atlas = np.full((24, 24, 4), (255, 0, 0, 255), np.uint8)
    atlas[8:16, 8:16] = (0, 255, 0, 128)  # translucent, so that an overlap shows too
    tiles = quads([(8 * x, 8 * y, 8, 8) for x in range(-20, 20) for y in range(-20, 20)], (8, 8, 8, 8))
    turn = zoom * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    tiles["corners"] = tiles["corners"] @ turn + (20.5, 17.3)
    pixels = picture(flat_list(tiles, size=SIZE, paints=[paint(atlas, filter=filter, mipmaps=True)]))
    assert (pixels == (0, 255, 0, 128)).all()


@pytest.mark.parametrize("angle", [0, 0.5])
def test_a_huge_piece_costs_no_more_memory_than_a_small_one(angle):
    paints = [paint(noise(np.random.default_rng(0), 4, 4), filter="linear")]
    ground = quads((-1e6, -1e6, 2e6, 2e6), (0, 0, 4e5, 4e5), form=REPEATED, angle=angle)
    veil = quads((-1e9, -1e9, 2e9, 2e9), (0, 0, 4, 4), angle=angle, color=(255, 255, 255, 99))
    flat = flat_list(ground, veil, size=SIZE, paints=paints, background=NAVY)
    tracemalloc.start()
    pixels = picture(flat)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000
    assert_alike(pixels, rasterise(flat), tolerance=3)


@pytest.mark.parametrize("wild", [np.nan, np.inf, -np.inf, 3e38, -3e38])
def test_wild_numbers_stay_within_their_piece(wild):
    rng = np.random.default_rng(0)
    for filter, wrap, form, angle in itertools.product(FILTERS, WRAPS, (PATCH, REPEATED), (0, 1)):
        paints = [paint(noise(rng, 5, 7), filter=filter, wrap=wrap, mipmaps=True)]
        sound = quads((10, 10, 20, 15), (0, 0, 5, 7), form=form, angle=angle)
        outside = rasterise(flat_list(sound, size=SIZE))[..., 3] == 0
        for place in np.ndindex(3, 2):
            piece = sound.copy()
            piece["uvs"][0][place] = wild
            assert not picture(flat_list(piece, size=SIZE, paints=paints))[outside].any()
            piece = sound.copy()
            piece["corners"][0][place] = wild
            assert not picture(flat_list(piece, size=SIZE, paints=paints)).any() or np.isfinite(wild)


def test_pieces_that_are_out_of_sight_change_nothing():
    rng = np.random.default_rng(0)
    paints = [paint(noise(rng, 9, 9), filter="linear")]
    rects = np.column_stack([rng.uniform(-60, 100, (400, 2)), np.full((400, 2), 9)])
    pieces = quads(rects, (0, 0, 9, 9), angle=random_angles(rng, 400))
    seen = ((pieces["corners"].max(axis=1) > 0) & (pieces["corners"].min(axis=1) < SIZE)).all(axis=1)
    assert 10 < seen.sum() < 100
    np.testing.assert_array_equal(
        *(picture(flat_list(each, size=SIZE, paints=paints)) for each in (pieces, pieces[seen]))
    )


def test_a_machine_without_avx2_shuffles_alike():
    program = """
        import numba, numpy as np
        from sightcull._kernels import raster_lanes as lanes

        @numba.njit
        def shuffled(words, places):
            lanes.store(words, 0, lanes.permute(lanes.load(words, 0), lanes.load(places, 0)))
            return words

        print(shuffled(np.arange(10, 18, dtype=np.int32), np.int32([7, 7, 0, 1, 5, 2, 2, 3])))
    """
    assert run(program, NUMBA_CPU_NAME="generic") == "[17 17 10 11 15 12 12 13]"
