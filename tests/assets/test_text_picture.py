"""What text looks like, with Pillow's own drawing as the oracle."""

import random
import string

import numpy as np
import pytest
from assets.text_oracle import (
    ITALIC,
    LIGATURES,
    MONO,
    OPENTYPE,
    SANS,
    arabic_font,
    assert_as_pillow,
    needs_raqm,
    painted,
    pillow_font,
    text,
)
from PIL import ImageFont

from sightcull._kernels.piece_layout import PATCH
from sightcull.assets.text import atlas, page

WORDS = "AVATAR To Wave office fi. quick jumps 1117 affluent Type, Yo! f(x) [j] 11.5% fjord “Tea” ->".split()  # noqa: SIM905
HEBREW = "\u05e9\u05dc\u05d5\u05dd"
ARABIC = "\u0645\u0631\u062d\u0628\u0627"


@pytest.fixture
def without_raqm(monkeypatch):
    monkeypatch.setattr(ImageFont.core, "HAVE_RAQM", False)
    monkeypatch.setattr(atlas, "_atlases", {})


def assert_random_lines_as_pillow(font, outline):
    rng = random.Random(1)
    for _ in range(10):
        style = {"font": font, "font_size": rng.choice([9, 12, 13.5, 16, 31, 64]), "outline": outline}
        assert_as_pillow(text(" ".join(rng.choices(WORDS, k=3)), outline_color="#c03010", **style))
        assert_as_pillow(text("".join(rng.choices(string.printable[:95], k=10)), **style))


@pytest.mark.parametrize("outline", [0, 2])
@pytest.mark.parametrize("font", [None, SANS, ITALIC, MONO, LIGATURES], ids=lambda font: font and font.stem)
def test_a_line_is_what_pillow_draws(font, outline):
    assert_random_lines_as_pillow(font, outline)


def test_a_line_is_what_pillow_draws_without_raqm(without_raqm):
    assert_random_lines_as_pillow(ITALIC, 1)


def test_opentype_outlines_are_drawn():
    assert_as_pillow(text("ABCD", font=OPENTYPE, font_size=24))


@needs_raqm
def test_pairs_are_kerned_and_ligatures_are_one_part():
    assert text("AV", font=SANS, font_size=64).size[0] < 2 * text("A", font=SANS, font_size=64).size[0] - 3
    assert len(text("fin", font=LIGATURES).figure().parts) == 2


def test_each_inked_glyph_is_one_patch_and_an_outline_is_another():
    plain, outlined = (text("a b\tc\nd", outline=outline).figure() for outline in (0, 1))
    assert plain.parts["form"].tolist() == [PATCH] * 4
    assert len(outlined.parts) == 8
    assert len(plain.paints) == len(outlined.paints) == 1


@pytest.mark.parametrize("outline", [0.3, 0.5, 1.5, 2.5, 2.8])
def test_a_fractional_outline_is_even_and_whole(outline):
    rim, fill = (part["corners"] for part in text("o", font_size=40, outline=outline).figure().parts)
    margins = np.array([fill[0] - rim[0], rim[3] - fill[3]])
    assert (np.floor(outline) <= margins).all() and (margins <= np.ceil(outline)).all()

    def ink(width):
        figure = text("o", font_size=40, outline=width).figure()
        (left, top), (right, _), (_, bottom) = figure.parts["uvs"][0].astype(int)
        alpha = figure.paints[0].image.current.pixels()[top:bottom, left:right, 3].astype(int)
        return alpha.sum()

    below, above = ink(np.floor(outline)), ink(np.ceil(outline))
    assert ink(outline) == pytest.approx(below + (above - below) * (outline % 1), rel=0.01)


def test_an_outline_can_be_translucent():
    clear, half, solid = (painted(text("l", outline=3, outline_color=(0, 0, 0, a))) for a in (0, 0.5, 1))
    assert np.abs(half - (clear + solid) / 2).max() <= 1.5
    assert (clear != solid).any()


def test_every_patch_has_a_clear_border_in_its_own_colour():
    figure = text("Wg|_", font=ITALIC, outline=1, outline_color="#ff0000").figure()
    pixels = figure.paints[0].image.current.pixels()
    for number, ((left, top), (right, _), (_, bottom)) in enumerate(figure.parts["uvs"].astype(int)):
        patch = pixels[top:bottom, left:right]
        assert not patch[[0, -1], :, 3].any() and not patch[:, [0, -1], 3].any()
        assert (patch[..., :3] == ((255, 0, 0) if number < 4 else (255, 255, 255))).all()
    assert figure.paints[0].sampling.between_mipmaps is None


@pytest.mark.parametrize("word", ["e\u0301", "a\u0323\u0302", "q\u0308", "\u0301"])
def test_marks_sit_on_their_letter(word):
    content = text(word, font=SANS, font_size=30)
    assert len(content.figure().parts) == 1
    assert_as_pillow(content)


def test_marks_are_composed_without_raqm(without_raqm):
    assert np.array_equal(painted(text("A\u030a\ufe0f", font=SANS)), painted(text("\xc5", font=SANS)))


def test_a_heap_of_marks_is_drawn_in_bounded_pieces():
    assert len(text("a" + "\u0301" * 319, font=SANS).figure().parts) <= 10


@pytest.mark.parametrize("font", [None, SANS])
@pytest.mark.parametrize("missing", ["\u4e2d", "\U0001f600", "\ud800"])
def test_a_missing_glyph_is_the_fonts_box(font, missing):
    content = text(f"a{missing}b", font=font)
    assert len(content.figure().parts) == 3
    assert_as_pillow(content)


@pytest.mark.parametrize("font", [None, SANS])
def test_invisible_characters_draw_no_box(font):
    wanted = painted(text("in mm", font=font))
    for same in ["i\0n\x1b mm", "\ufeffin m\xadm", "in\xa0mm", "i\u200bn m\u200dm\ufe0f", "\u200ein mm"]:
        assert np.array_equal(painted(text(same, font=font)), wanted), same


@needs_raqm
def test_arabic_is_joined():
    content = text(ARABIC, font=arabic_font(), font_size=30, outline=1)
    assert len(content.figure().parts) == 2
    assert_as_pillow(content)


@needs_raqm
def test_mixed_directions_are_in_pillows_order():
    """Its letters are equally wide, in whole pixels, so a word looks the same wherever it starts."""
    font = arabic_font().with_name("DejaVuSansMono.ttf")
    size = next(s / 64 for s in range(1280, 1500) if pillow_font(font, s / 64).getlength("a") % 1 == 0)
    pieces = [ARABIC + " ", ARABIC + ".", "ab", "12", "\u0661\u0662", *"   ,.:+-%$!()[]<\u200e\u200f"]
    rng = random.Random(2)
    for _ in range(300):
        assert_as_pillow(text("".join(rng.choices(pieces, k=8)), font=font, font_size=size))


def test_right_to_left_text_is_in_order_without_raqm(without_raqm):
    content = text(f"{HEBREW} (12) ab", font=SANS)
    assert_as_pillow(content, [(0, 0, f"ab (12) {HEBREW[::-1]}")])


def test_a_large_size_is_still_exact():
    assert_as_pillow(text("Wg", font_size=512))


@pytest.mark.parametrize(("size", "drawn"), [(1024, 512), (1e6, 512), (1, 4), (1e-300, 4)])
def test_an_extreme_size_is_a_scaled_copy(size, drawn):
    scale = size / drawn
    scaled, model = text("Wg\nx", font_size=size), text("Wg\nx", font_size=drawn)
    assert scaled.size == (model.size[0] * scale, model.size[1] * scale)
    assert np.array_equal(scaled.figure().parts["corners"], model.figure().parts["corners"] * scale)
    assert scaled.figure().rect == tuple(side * scale for side in model.figure().rect)
    assert scaled.figure().paints == model.figure().paints


def test_an_outline_keeps_its_width_on_scaled_text():
    rim, fill = text("l", font_size=2048, outline=20).figure().parts["corners"]
    assert (fill[0] - rim[0]).tolist() == [20, 20]


def test_a_glyph_larger_than_a_page_is_cut_into_parts(monkeypatch):
    for module in (atlas, page):
        monkeypatch.setattr(module, "LONGEST_SIDE", 32)
    content = text("Wg", font_size=71, outline=2)
    assert len(content.figure().parts) > 8
    assert_as_pillow(content)
