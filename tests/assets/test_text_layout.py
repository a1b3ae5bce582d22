"""Lines, wrapping, alignment and the box."""

import math
import random

import numpy as np
import pytest
from assets.text_oracle import (
    ITALIC,
    LIGATURES,
    MONO,
    SANS,
    arabic_font,
    assert_as_pillow,
    needs_raqm,
    painted,
    pillow_font,
    text,
)

from sightcull.assets.text.clusters import clusters
from sightcull.assets.text.face import PIXEL, Face
from sightcull.assets.text.font import checked_font
from sightcull.assets.text.lines import set_lines

HEBREW = "\u05d0\u05d1", "\u05d2\u05d3", "\u05d4\u05d5"


def lines_of(characters, columns, *, justify=False):
    """In a font whose every character is one column wide."""
    face = Face(checked_font(MONO), 20)
    return set_lines(characters, face, columns * face.advance("a"), justify=justify)


def wrapped(characters, columns):
    return ["".join(line.units) for line in lines_of(characters, columns)]


def plainly_wrapped(words, font, max_width):
    lines = [words[0]]
    for word in words[1:]:
        if font.getlength(f"{lines[-1]} {word}") <= max_width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@pytest.mark.parametrize("font", [None, SANS])
@pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1)])
def test_wrapped_and_aligned_lines_are_pillows(font, align, share):
    rng = random.Random(3)
    for _ in range(8):
        words = ["".join(rng.choices("AVTWaeijlmoy.,", k=rng.randint(1, 5))) for _ in range(12)]
        max_width, spacing = rng.randint(90, 220), rng.choice([1, 1.3, 2])
        content = text(" ".join(words), font=font, max_width=max_width, align=align, line_spacing=spacing)
        pillow = pillow_font(font, 16)
        lines = plainly_wrapped(words, pillow, max_width)
        widths = [math.ceil(pillow.getlength(line)) for line in lines]
        height = sum(pillow.getmetrics())
        pitch = round(height * spacing)
        assert content.size == (max(widths), height + pitch * (len(lines) - 1))
        xs = [int((max(widths) - width) * share) for width in widths]
        assert_as_pillow(content, [(xs[row], row * pitch, line) for row, line in enumerate(lines)])


@pytest.mark.parametrize(
    ("characters", "columns", "wanted"),
    [
        ("one two three", 7, ["one two", "three"]),
        ("one two   three", 7, ["one two", "three"]),
        ("a abcdefghij k", 4, ["a", "abcd", "efgh", "ij k"]),
        ("  abcdef", 5, ["  abc", "def"]),
        ("ab ", 5, ["ab "]),
        ("ab      ", 5, ["ab"]),
        ("       ", 2, [""]),
        ("well-known", 7, ["well-", "known"]),
        ("at -12", 5, ["at", "-12"]),
        ("a 10\xa0kg", 6, ["a", "10\xa0kg"]),
        ("abc\u200bdef", 5, ["abc", "def"]),
        ("a\tb c\td", 7, ["a\tb c", "d"]),
        ("ab c", 0, ["a", "b", "c"]),
        ("a b\n\nc d\n", 1, ["a", "b", "", "c", "d", ""]),
        ("e\u0301e\u0301e\u0301", 2, ["e\u0301e\u0301", "e\u0301"]),
        ("a 日本語です", 4, ["a 日本", "語です"]),
        ("日本語。です", 3, ["日本", "語。で", "す"]),
        ("日本「語」で", 3, ["日本", "「語」", "で"]),
        ("日本abc語", 4, ["日本", "abc語"]),
        ("한국 한국어", 4, ["한국", "한국어"]),
    ],
)
def test_where_lines_end(characters, columns, wanted):
    composed = [line.replace("e\u0301", "\xe9") for line in wrapped(characters, columns)]
    assert composed == [line.replace("e\u0301", "\xe9") for line in wanted]


@pytest.mark.parametrize(
    "cluster",
    [
        "\U0001f469\U0001f3fd\u200d\U0001f680",
        "\U0001f1eb\U0001f1f7",
        "1\ufe0f\u20e3",
        "\u1112\u1161\u11ab",
        "\u0915\u094d\u0937\u093f",
        "\u0e19\u0e49\u0e33",
        "\u0e40\u0e02\u0e32",
    ],
    ids=ascii,
)
def test_what_reads_as_one_character_is_never_split(cluster):
    assert clusters(cluster * 3, shaped=True) == [cluster] * 3


@pytest.mark.parametrize("font", [None, LIGATURES, SANS], ids=lambda font: font and font.stem)
def test_random_text_keeps_its_characters_and_its_limit(font):
    rng = random.Random(4)
    face = Face(checked_font(font), 16)
    pieces = [*"AVTfffil   \t\n-(1", "\xe9", "日", "。", "\u200b", *HEBREW]
    for _ in range(300):
        characters, limit = "".join(rng.choices(pieces, k=30)), rng.randint(0, 120) * PIXEL
        lines = set_lines(characters, face, limit, justify=rng.random() < 0.5)
        assert all(line.pens[-1] <= limit or len(line.units) == 1 for line in lines)
        shown = "".join("".join(line.units) for line in lines).replace(")", "(").replace("\u200b", "")
        assert sorted("".join(shown.split())) == sorted("".join(characters.replace("\u200b", "").split()))


def test_right_to_left_lines_wrap_in_reading_order():
    first, second = lines_of(" ".join(HEBREW), 5)
    assert first.units[-1][0] == HEBREW[0][0] and set("".join(second.units)) == set(HEBREW[2])


@needs_raqm
def test_a_shaped_word_that_is_too_long_is_broken():
    word = "\u0628\u0633\u0645" * 30
    assert 80 < text(word, font=arabic_font(), max_width=100).size[0] <= 100
    assert len(text(word, font=arabic_font()).figure().parts) == 3


def test_justified_lines_fill_the_width_but_the_last_does_not():
    first, second, third = lines_of(" a b c defg hi jk", 8, justify=True)
    column = first.pens[1]
    assert [pen / column for pen in first.pens] == [0, 1, 2, 4, 5, 7, 8]
    assert (second.pens[-1], third.pens[-1]) == (8 * column, 2 * column)


def test_the_last_justified_line_starts_where_its_script_does():
    def last_glyph(characters, align):
        return text(characters, font=MONO, max_width=48, align=align).figure().parts["corners"][-1]

    for characters, like in [("ab cd ef", "left"), (" ".join(HEBREW), "right")]:
        assert np.array_equal(last_glyph(characters, "justify"), last_glyph(characters, like))


@pytest.mark.parametrize("end", ["\r\n", "\r", "\u2028", "\f"])
def test_every_line_end_is_one(end):
    assert np.array_equal(painted(text(f"a{end}b")), painted(text("a\nb")))


def test_tabs_stop_every_four_digits_and_leave_a_gap():
    tab = 4 * int(pillow_font(None, 16).getlength("0"))
    lines = [(0, 0, "i"), (tab, 0, "j"), (0, 20, "000ii"), (2 * tab, 20, "j"), (2 * tab, 40, "j")]
    assert_as_pillow(text("i\tj\n000ii\tj\n\t\tj"), lines)


def test_the_box_does_not_follow_the_ink():
    boxes = [text(each, font=MONO, pivot=(0.5, 0.5)) for each in "ag_'A "]
    assert len({box.size for box in boxes}) == 1
    baselines = {
        text(f"x{each}", font=MONO, pivot=(0.5, 0.5)).figure().parts[0].tobytes() for each in "ag_'A "
    }
    assert len(baselines) == 1


@pytest.mark.parametrize("blank", ["", " \t", "\n\n", "\0"])
def test_blank_text_has_a_box_and_no_figure(blank):
    content = text(blank, outline=1)
    assert content.size[1] == 20 * (blank.count("\n") + 1)
    rect, parts, paints = content.figure()
    assert (rect, len(parts), paints) == ((0, 0, 0, 0), 0, ())


def test_the_pivot_moves_the_box_by_whole_pixels_and_the_rect_holds_all():
    rng = random.Random(5)
    for _ in range(50):
        characters = "j" + "".join(rng.choices(["f", "j", "\u1ea4", "q\u0308\u0308\u0308", " ", "\n"], k=5))
        pivot = rng.uniform(-1, 2), rng.uniform(-1, 2)
        style = {"font": ITALIC, "outline": rng.choice([0, 3]), "line_spacing": rng.choice([0, 1])}
        content = text(characters, pivot=pivot, **style)
        corners = content.figure().parts["corners"]
        shift = corners - text(characters, **style).figure().parts["corners"]
        assert (shift == -np.floor(np.multiply(pivot, content.size))).all()
        low, high = np.reshape(content.figure().rect, (2, 2))
        assert (low <= corners).all() and (corners <= high).all()


@pytest.mark.parametrize("font_size", [16, 13.3, 700.7, 2.9])
def test_a_texts_own_width_does_not_wrap_it(font_size):
    free = text("To be or not", font=SANS, font_size=font_size)
    assert text(free.text, font=SANS, font_size=font_size, max_width=free.size[0]).size == free.size
    assert text(free.text, font=SANS, font_size=font_size, max_width=1e308).size == free.size
    assert (
        text(free.text, font=SANS, font_size=font_size, max_width=free.size[0] - 0.1).size[1] > free.size[1]
    )


def test_a_long_text_is_whole_and_exact_to_its_end():
    line = text("word" * 25_000).figure().parts["corners"]
    assert len(line) == 100_000
    assert np.array_equal(line[-4:], line[:4] + np.array([24_999 * text("word").size[0], 0]))
    assert text("word " * 20_000, max_width=50).size[1] == 20 * 20_000
