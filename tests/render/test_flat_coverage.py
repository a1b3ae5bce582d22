import numpy as np
import pytest
from flat_oracle import WHITE, as_frame, clips_of, flat_list, paint, quads, rasterise, triangles
from render.flat_lists import drawn, noise, random_clips, random_pieces

from sightcull._drawlist.flatlist import REPEATED
from sightcull.errors import GpuError

SIZE = (61, 47)
HALF = (255, 255, 255, 128)


def assert_exact(renderer, flat):
    """For opaque colours, which leave nothing to round."""
    expected = rasterise(flat)
    assert len(np.unique(expected.view("<u4"))) > 1, "the picture is too plain to prove anything"
    np.testing.assert_array_equal(renderer.render(as_frame(flat)), expected)


def opaque(pieces):
    pieces["color"] |= 0xFF000000
    return pieces


@pytest.mark.parametrize("background", [(0, 0, 0, 0), (9, 99, 199, 255), (200, 100, 50, 3)])
def test_an_empty_list_is_its_background(renderer, background):
    assert (drawn(renderer, size=SIZE, background=background) == np.full((47, 61, 4), background)).all()
    assert (renderer.stats.draw_calls, renderer.stats.uploaded_bytes) == (0, 0)


@pytest.mark.parametrize("rect", [(1.5, 2.5, 3, 2), (4.5, 4.5, -3, -2), (1.5, 4.5, 3, -2)])
def test_a_centre_on_an_edge_belongs_to_the_piece_right_of_or_below_it(renderer, rect):
    expected = np.zeros((8, 8), bool)
    expected[2:4, 1:4] = True
    np.testing.assert_array_equal(drawn(renderer, quads(rect), size=(8, 8))[..., 3] == 255, expected)


@pytest.mark.parametrize("seed", range(4))
def test_pieces_and_nested_clips_cover_exactly_what_the_oracle_says(renderer, seed):
    random = np.random.default_rng(seed)
    pieces = opaque(random_pieces(random, 120, SIZE, paints=1, clips=12))
    assert_exact(renderer, flat_list(pieces, size=SIZE, clips=random_clips(random, 12, SIZE)))


@pytest.mark.parametrize("reach", [40, 700, 5000, 3e6])
def test_triangles_that_share_corners_leave_no_seam_and_blend_once(renderer, reach):
    """At the middle reaches, some are huge and some are not."""
    random = np.random.default_rng(0)
    for _ in range(6):
        angles = (np.arange(40) + random.random(40)) * (2 * np.pi / 40)
        middle = random.integers(20, 60, 2) / 2
        rim = (
            middle
            + np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(2, 3, (40, 1)) * reach / 1.5
        )
        fan = np.stack([np.broadcast_to(middle, rim.shape), rim, np.roll(rim, 1, axis=0)], axis=1)
        assert (drawn(renderer, triangles(np.rint(fan * 2) / 2, color=HALF), size=(40, 30)) == HALF).all()


def test_turned_tiles_leave_no_seam_and_blend_once(renderer):
    for angle in (0, 0.01, np.pi / 4, 2):
        x, y = (np.indices((41, 41)) - 20) * 3.3
        grid = (
            np.stack([x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle)], -1)
            + 20.5
        )
        tiles = quads(np.zeros((1600, 4)), color=HALF)
        tiles["corners"] = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[:-1, 1:], grid[1:, 1:]], 2).reshape(
            -1, 4, 2
        )
        assert (drawn(renderer, tiles, size=SIZE) == HALF).all()


@pytest.mark.parametrize("length", [2e4, 4e6])
def test_huge_pieces_keep_their_edges(renderer, length):
    random = np.random.default_rng(1)
    widths = random.choice([0.7, 3, 11], 30)
    rects = np.column_stack(
        [np.full(30, -length / 2), random.uniform(-20, 70, 30), np.full(30, length), widths]
    )
    angles = random.choice([0, 1e-3, 0.4, np.pi / 2, 2.9], 30)
    lines = opaque(quads(rects, angle=angles, color=noise(random, 30, 1), clip=random.integers(-1, 4, 30)))
    beside = triangles([(-length, 10), (length, -3 * length), (-length, -length)], color=(9, 9, 9, 255))
    floor = quads((-1e30, 20.5, 2e30, 1e30), color=(1, 2, 3, 255))
    assert_exact(renderer, flat_list(floor, lines, beside, size=SIZE, clips=random_clips(random, 4, SIZE)))


def test_a_huge_piece_keeps_its_texels(renderer):
    image = noise(np.random.default_rng(2), 7, 5, least_alpha=255)
    far = 35 * 100_000
    repeated = quads((-far, -far, 2 * far, 2 * far), (0, 0, 2 * far, 2 * far), form=REPEATED)
    for filter in ("nearest", "linear"):
        pixels = drawn(renderer, repeated, size=(28, 15), paints=[paint(image, filter=filter)])
        np.testing.assert_array_equal(pixels, np.tile(image, (3, 4, 1)))
    for angle in (0, 0.5):
        enlarged = quads((30 - 3e6, 20 - 2e6, 6e6, 4e6), (0, 0, 6, 4), angle=angle)
        assert_exact(renderer, flat_list(enlarged, size=SIZE, paints=[paint(image)]))


def test_pieces_with_no_area_or_no_finite_place_draw_nothing(renderer):
    flawed = quads(
        [(5, 5, 0, 9), (5, 5, 9, 0), (5.5, 5.5, 0, 0), (5.5, 5.5, 1e-6, 1e-6), *[(2, 2, 9, 9)] * 3]
    )
    flawed["corners"][4:, 3, 0] = np.nan, np.inf, -np.inf
    line = triangles([(0.5, 0.5), (9.5, 9.5), (20.5, 20.5)], [(0, 0), (5, 0), (0, 5)])
    paints = [paint(np.ones((8, 8)), filter="linear", mipmaps=True)]
    assert not drawn(renderer, flawed, line, paints=paints).any()
    assert renderer.stats.draw_calls == 0


def test_uvs_that_are_not_finite_still_read_the_pieces_own_image(renderer):
    pieces = quads(
        [(0, 8 * row, 32, 8) for row in range(4)], (0, 0, 4, 4), form=[0, 0, REPEATED, REPEATED], paint=1
    )
    pieces["uvs"][:, 1, 0] = np.nan, 3e38, np.inf, 3e38
    paints = [paint(np.full((4, 4), shade), filter="linear", mipmaps=True) for shade in (0, 255)]
    assert (drawn(renderer, quads((0, 0, 32, 32)), pieces, paints=paints) == WHITE).all()


def test_a_clip_covers_what_a_piece_with_its_corners_does(renderer):
    for clip in random_clips(np.random.default_rng(3), 12, SIZE):
        clip["parent"], piece = -1, quads((0, 0, 1, 1))
        piece["corners"] = clip["corners"]
        clipped = drawn(renderer, quads((0, 0, *SIZE), clip=0), size=SIZE, clips=clip[None])
        np.testing.assert_array_equal(clipped, drawn(renderer, piece, size=SIZE))


def test_empty_huge_and_mirrored_clips(renderer):
    rects = [
        (9, 9, 0, 20),
        (99, 0, 9, 9),
        (-4e6, 9, 8e6, 4e6),
        (30, 40, -20, -30),
        (0, 0, 61, 47),
        (0, 0, 9, 9),
    ]
    clips = clips_of(rects, [-1, -1, -1, 2, 1, -1], angle=[0.3, 0.3, 1e-6, 1, 0.2, 0])
    clips["corners"][5, 0] = np.nan
    colors = noise(np.random.default_rng(4), 6, 1, least_alpha=255)
    assert_exact(
        renderer, flat_list(quads([(0, 0, *SIZE)] * 6, clip=range(6), color=colors), size=SIZE, clips=clips)
    )


def test_clips_nest_to_any_depth(renderer):
    depth = 3000
    angles = np.linspace(0, 3, depth) * (np.arange(depth) % 3 > 0)
    clips = clips_of([(4, 5, 24, 22)] * depth, np.arange(depth) - 1, angle=angles)
    colors = noise(np.random.default_rng(5), 4, 1, least_alpha=255)
    assert_exact(
        renderer,
        flat_list(quads([(0, 0, 32, 32)] * 4, clip=[0, 300, 600, depth - 1], color=colors), clips=clips),
    )


def test_thousands_of_clips_take_one_draw_call(renderer):
    random, count = np.random.default_rng(6), 2000
    rects = np.hstack([random.uniform(-4, 32, (count, 2)), random.uniform(1, 9, (count, 2))])
    clips = clips_of(rects, angle=random.random(count))
    pieces = opaque(quads(rects, color=noise(random, count, 1), clip=range(count)))
    assert_exact(renderer, flat_list(pieces, clips=clips))
    assert renderer.stats.draw_calls == 1


def test_a_picture_may_be_as_wide_as_the_device_allows_and_no_wider(renderer):
    width = renderer._driver.gpu.max_texture_size
    pieces = quads([(-3, 0.5, 9, 2), (width - 6, 0.5, 9, 2), (width / 2, 0.5, 9, 2)], angle=0.2)
    assert_exact(renderer, flat_list(pieces, size=(width, 3)))
    with pytest.raises(GpuError, match=f"{width + 1}x3 is too large"):
        drawn(renderer, pieces, size=(width + 1, 3))


def test_more_rows_of_rotated_clips_than_the_device_holds_are_refused(renderer, monkeypatch):
    monkeypatch.setattr(renderer._driver.gpu, "max_texture_size", 16)
    piece, clips = quads((0, 0, 16, 16), clip=0), clips_of([(0, 0, 16, 16)] * 9000, angle=1)
    with pytest.raises(GpuError, match="rotated clips of this picture have 144001 rows"):
        drawn(renderer, piece, size=(16, 16), clips=clips)
    assert_exact(renderer, flat_list(piece, size=(16, 16), clips=clips[:8000]))
