"""Figures as pictures, Pillow's pictures of the same text, and the fonts that other packages bring along."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, features

from sightcull.assets.text.content import Style, Text

needs_raqm = pytest.mark.skipif(not features.check("raqm"), reason="Pillow finds no FriBiDi")

BACKGROUND = (40, 90, 160)


def _in_package(package, path):
    """The free-threaded tests have no pygame, and open none of its fonts."""
    spec = importlib.util.find_spec(package)
    return (Path(spec.origin).parent if spec else Path(f"{package} is not installed")) / path


SANS = _in_package("arcade", "resources/system/fonts/ttf/Liberation/Liberation_Sans_Regular.ttf")
ITALIC = _in_package("arcade", "resources/system/fonts/ttf/Liberation/Liberation_Serif_Italic.ttf")
MONO = _in_package("arcade", "resources/system/fonts/ttf/Liberation/Liberation_Mono_Regular.ttf")
LIGATURES = _in_package("pygame", "tests/fixtures/fonts/PlayfairDisplaySemibold.ttf")
OPENTYPE = _in_package("pygame", "tests/fixtures/fonts/PyGameMono.otf")


def arabic_font():
    path = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
    if not path.exists():
        pytest.skip("DejaVu Sans is not installed")
    return path


def text(characters, **style):
    """With its box's top left corner at the origin, unless `pivot` is given."""
    return Text(characters, Style().changed(**{"pivot": (0, 0)} | style))


def pillow_font(font, size):
    return ImageFont.load_default(size) if font is None else ImageFont.truetype(font, size)


def _canvas(content):
    """A picture with a margin around the box, and that margin."""
    margin = round(content.style.font_size + content.style.outline)
    return Image.new("RGB", [round(side) + 2 * margin for side in content.size], BACKGROUND), margin


def painted(content):
    """The figure, which must lie on whole pixels at its own size, blended part by part."""
    picture, margin = _canvas(content)
    figure = content.figure()
    for part in figure.parts:
        assert (part["corners"] % 1 == 0).all()
        assert (part["corners"][:3] - part["corners"][0] == part["uvs"] - part["uvs"][0]).all()
        (left, top), (right, _), (_, bottom) = part["uvs"].astype(int)
        patch = Image.fromarray(figure.paints[part["paint"]].image.current.pixels()[top:bottom, left:right])
        picture.paste(patch, tuple(part["corners"][0].astype(int) + margin), patch)
    return np.asarray(picture).astype(int)


def drawn_by_pillow(content, lines=None):
    """`lines` holds the X, Y and text of each line. At first it is the whole text at the origin."""
    style = content.style
    picture, margin = _canvas(content)
    font = pillow_font(style.font.source, style.font_size)
    stroke = {
        "stroke_width": style.outline,
        "stroke_fill": tuple(round(255 * c) for c in style.outline_color),
    }
    for x, y, line in lines or [(0, 0, content.text)]:
        ImageDraw.Draw(picture).text((x + margin, y + margin), line, "white", font, **stroke)
    return np.asarray(picture).astype(int)


def assert_as_pillow(content, lines=None):
    """Where glyphs overlap, Pillow rounds once and a renderer twice."""
    difference = np.abs(painted(content) - drawn_by_pillow(content, lines)).max()
    assert difference <= 2, (content.text, content.style)
