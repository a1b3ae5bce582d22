"""Baked light, as the page that each vertex reads."""

import numpy as np
import pytest
from formats.bsp.writer import Bsp2, Quake1, Quake2, Quake3, entity

from sightcull.geometry.color import to_linear

SAMPLES = 5 * 3  # of the floor


def gains(document):
    """By a corner's X and Y in the map: what its light multiplies the texture by."""
    found = {}
    for mesh, material in document.models:
        page = material.light_texture
        columns, rows = (mesh.uvs2 * page.size).astype(int).T
        light = to_linear(page.pixels[rows, columns, :3] / 255) * material.light_strength
        found |= {(x * 32, -z * 32): each for (x, _, z), each in zip(mesh.positions, light, strict=True)}
    return found


@pytest.mark.parametrize(("kind", "channels"), [(Quake1, 1), (Bsp2, 1), (Quake2, 3)])
def test_each_corner_reads_its_own_sample_and_128_changes_nothing(game, kind, channels):
    level, samples = kind(), np.zeros((3, 5), np.uint8)
    samples[0, 4], samples[2, 0] = 128, 255
    level.light = bytes(2 * channels) + samples.repeat(channels).tobytes()
    level.face(light=2 * channels)
    light = gains(game.read(level))
    assert light[0, 0].tolist() == light[64, 32].tolist() == [0, 0, 0]
    assert light[64, 0] == pytest.approx(1, abs=0.01)
    assert light[0, 32].min() > 3


@pytest.mark.parametrize(("flags", "is_dark"), [(0, False), (1, True)])
def test_styles_add_up_unless_their_light_starts_off(game, flags, is_dark):
    level = Quake1()
    level.light = bytes([64] * 2 * SAMPLES)
    level.face(light=0, styles=(0, 32, 255, 255))
    level.entities += entity("light", style=32, spawnflags=flags)
    assert gains(game.read(level))[0, 0] == pytest.approx(0.28 if is_dark else 1, abs=0.01)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (b"QLIT\1\0\0\0" + bytes([128, 0, 0] * SAMPLES), None),
        (b"QLIT\1\0\0\0" + bytes(3 * SAMPLES + 3), "does not fit this map"),
        (b"QLIT\2\0\0\0" + bytes(3 * SAMPLES), "version 1"),
    ],
)
def test_a_lit_file_colours_the_light_if_it_fits(game, content, warning):
    level = Quake1()
    level.light = bytes([128] * SAMPLES)
    level.face(light=0)
    game.put("maps/LEVEL.LIT", content)
    light = gains(game.read(level, *filter(None, [warning])))[0, 0]
    assert light == pytest.approx((1, 1, 1) if warning else (1, 0, 0), abs=0.01)


def test_quake_3_has_light_maps_and_vertex_light(game):
    level, pages = Quake3(), np.zeros((2, 128, 128, 3), np.uint8)
    pages[1, :, :, 1] = 64
    level.light = pages.tobytes()
    level.face(light=1)
    level.face([(200, 0, 0), (200, 32, 0), (232, 0, 0)], color=64)
    light = gains(game.read(level))
    assert light[64, 32] == pytest.approx((0, 1, 0), abs=0.01)
    assert light[200, 32] == pytest.approx((1, 1, 1), abs=0.01)


def test_a_light_map_that_is_not_there_warns(game):
    level = Quake3()
    level.light = bytes(3 * 128 * 128)
    level.face(light=5)
    assert gains(game.read(level, "light map 5"))[0, 0] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("kind", "dark"), [(Quake1, {}), (Quake2, {}), (Quake3, {"color": 0})])
def test_a_map_that_was_never_lit_takes_the_scenes_light(game, kind, dark):
    level = kind()
    level.face(**dark)
    ((_, material),) = game.read(level).models
    assert (material.light_texture, material.unlit) == (None, False)
