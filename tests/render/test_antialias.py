import numpy as np
import pytest
from render.lists import frame, group, head_on, records, turn
from render.oracle import decode

from sightcull.render.renderer import Renderer


@pytest.fixture
def smoothing(backend):
    with Renderer(antialias=True) as opened:
        yield opened


def tilted(angle, side=48, **options):
    square = records(rotation=turn((0, 0, 1), angle), scale=0.7, color=options.pop("color", (255,) * 4))
    return frame(group(None, square), view=head_on((side, side)), **options)


@pytest.mark.parametrize("angle", [0.1, 0.3, 0.6, 1.4])
def test_slanted_edges_come_closer_to_their_true_coverage(renderer, smoothing, angle):
    coverage = (
        renderer.render(tilted(angle, side=8 * 48))[..., 0].reshape(48, 8, 48, 8).mean(axis=(1, 3)) / 255
    )
    hard, smooth = (decode(each.render(tilted(angle))[..., 0]) - coverage for each in (renderer, smoothing))
    assert (smooth**2).sum() < 0.4 * (hard**2).sum()


def test_flat_areas_and_level_edges_keep_their_exact_bytes(renderer, smoothing):
    band = group(None, records(scale=(2, 0.5, 1), color=(201, 77, 3, 255)))
    shown = frame(band, view=head_on((32, 32)), background=(12, 34, 56, 255))
    np.testing.assert_array_equal(smoothing.render(shown), renderer.render(shown))


@pytest.mark.parametrize("color", [(0, 0, 0, 255), (250, 120, 10, 255)])
def test_edges_against_transparency_fade_in_alpha_and_keep_their_colour(smoothing, color):
    pixels = smoothing.render(tilted(0.2, color=color, background=(0, 0, 0, 0)))
    fringe = pixels[(pixels[..., 3] > 0) & (pixels[..., 3] < 255)]
    assert len(fringe) > 80
    assert (fringe[:, :3] == color[:3]).all()
