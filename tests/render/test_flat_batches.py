import sys

import numpy as np
import pytest
from flat_oracle import as_frame, clips_of, flat_list, paint, quads, rasterise
from render.flat_lists import ALONE, drawn, noise, random_clips, random_paint, random_pieces
from render.lists import BLACK

from sightcull.render.flat import batches, painter
from sightcull.render.renderer import Renderer


def grid(count, side, cell=1):
    rows, columns = np.divmod(np.arange(count), side)
    return np.column_stack([columns, rows, np.ones((count, 2))]) * cell


def crowded(random, size, background):
    sizes = [(ALONE, 9), (ALONE, 70), (40, 40), (64, 64), (9, 70)]
    paints = [paint(), *(random_paint(random, each) for each in sizes)]
    pieces = random_pieces(random, 150, size, paints=len(paints), clips=5)
    return flat_list(
        pieces, size=size, paints=paints, clips=random_clips(random, 5, size), background=background
    )


@pytest.mark.parametrize("background", [(0, 0, 0, 0), BLACK])
@pytest.mark.parametrize("seed", range(2))
def test_pieces_that_cannot_be_seen_change_no_pixel(renderer, seed, background):
    random, size = np.random.default_rng(seed), (64, 48)
    seen = crowded(random, size, background)
    others = [random_paint(random, (ALONE if number % 2 else 30, 20)) for number in range(24)]
    unseen = random_pieces(random, 600, size, paints=len(others))
    unseen["corners"][:300] += random.choice([-1e7, -200, 200, 9000], (300, 1, 2)).astype(np.float32)
    unseen["clip"][300:] = len(seen.clips)
    sliver = clips_of((0, 0, 1, 1))  # it runs between the centres of pixels
    sliver["corners"] = [(0.6, 0.4), (40.6, 40.4), (0.7, 0.4), (40.7, 40.4)]
    moved = seen.pieces.copy()
    moved["paint"] += len(others)
    whole = seen._replace(
        pieces=np.insert(unseen, np.sort(random.integers(0, 600, len(moved))), moved),
        paints=(*others, *seen.paints),
        clips=np.concatenate([seen.clips, sliver]),
    )
    with Renderer() as other:
        pixels = other.render(as_frame(whole))
        assert other.stats.draw_calls > 3
    np.testing.assert_array_equal(renderer.render(as_frame(seen)), pixels)


@pytest.mark.parametrize("background", [(0, 0, 0, 0), BLACK])
def test_the_cheapest_shader_for_each_piece_gives_the_bits_of_one_for_all(renderer, background, monkeypatch):
    flat = as_frame(crowded(np.random.default_rng(2), (64, 48), background))
    together = renderer.render(flat)
    assert renderer.stats.draw_calls == 1
    monkeypatch.setattr(batches, "_HEAVY_PIXELS", 0)
    monkeypatch.setattr(batches, "_HEAVY_SHARE", 0)
    np.testing.assert_array_equal(renderer.render(flat), together)
    assert renderer.stats.draw_calls > 80


def test_real_gpus_which_do_not_gather_get_the_same_bits(renderer, monkeypatch):
    random = np.random.default_rng(3)
    rects = np.hstack([random.uniform(0, 32, (40, 2)), random.uniform(5, 20, (40, 2))])
    pieces = quads(
        rects, random.integers(1, 9, (40, 4)), angle=random.random(40), paint=random.integers(0, 2, 40)
    )
    paints = [paint(noise(random, width, 11), filter="linear") for width in (13, ALONE)]
    pictures = []
    for software in (True, False):
        monkeypatch.setattr(renderer._driver.gpu.programs, "software", software)
        pictures.append(drawn(renderer, pieces, paints=paints))
    np.testing.assert_array_equal(*pictures)


@pytest.mark.parametrize(
    ("count", "width", "calls"), [(1, 1, 1), (3000, 1, 1), (8, ALONE, 1), (30, ALONE, 375)]
)
def test_tiles_that_alternate_among_textures_keep_their_order_in_few_draw_calls(
    renderer, count, width, calls
):
    colors = noise(np.random.default_rng(4), count, 1, least_alpha=255)[0]
    paints = [paint(np.full((1, width, 4), color)) for color in colors]
    which = np.arange(3000) % count
    pixels = drawn(
        renderer, quads(np.tile(grid(1000, 40), (3, 1)), paint=which), size=(40, 25), paints=paints
    )
    np.testing.assert_array_equal(pixels.reshape(-1, 4), colors[which[2000:]])
    assert renderer.stats.draw_calls == calls


def test_long_runs_among_many_sheets_share_draw_calls(renderer):
    random = np.random.default_rng(5)
    paints = [paint(), *(paint(noise(random, ALONE, 1, least_alpha=255)) for _ in range(12))]
    which = np.repeat(np.arange(13), 60) * (np.arange(780) % 7 > 0)
    flat = flat_list(quads(grid(780, 30), paint=which), paints=paints)
    np.testing.assert_array_equal(renderer.render(as_frame(flat)), rasterise(flat))
    assert renderer.stats.draw_calls == 2


def test_a_large_backdrop_is_drawn_apart_only_if_that_saves_work(renderer):
    backdrop, sprites = quads((0, 0, 256, 256)), quads(grid(50, 10, 4), paint=1)
    for width, calls in ((1, 1), (ALONE, 2)):
        drawn(renderer, backdrop, sprites, size=(256, 256), paints=[paint(np.ones((1, width))), paint([[0]])])
        assert renderer.stats.draw_calls == calls


def test_a_million_pieces_take_one_draw_call_and_no_python_each(renderer):
    colors = noise(np.random.default_rng(6), 1000, 1000, least_alpha=255)
    pieces = quads((0, 0, 1, 1)).repeat(1_000_000)
    pieces["corners"] += grid(1_000_000, 1000).astype(np.float32)[:, None, :2]
    pieces["color"] = colors.view("<u4").ravel()
    lines = []

    def count(frame, event, argument):
        lines.append(None)
        return (
            count
            if frame.f_code.co_filename.startswith(painter.__file__.removesuffix("painter.py"))
            else None
        )

    drawn(renderer, pieces[:1], background=BLACK)
    before = sys.gettrace()
    sys.settrace(count)
    try:
        pixels = drawn(renderer, pieces, size=(1000, 1000), background=BLACK)
    finally:
        sys.settrace(before)
    assert (pixels == colors).all() and 0 < len(lines) < 100_000
    assert (renderer.stats.draw_calls, renderer.stats.uploaded_bytes) == (1, 96_000_000)
