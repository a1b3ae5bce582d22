"""How glyphs are shared, kept and freed, and how fonts are read."""

import collections
import gc
import os
import pickle
import random
import string
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from assets.text_oracle import MONO, SANS, assert_as_pillow, painted, text
from PIL import ImageFont
from render.processes import run

from sightcull.assets.text import atlas, page
from sightcull.errors import FormatError, MissingFileError

LETTERS = [chr(code) for code in (*range(0x21, 0x7F), *range(0xC0, 0x17F), *range(0x410, 0x450))]


@pytest.fixture
def small_pages(monkeypatch):
    for module in (atlas, page):
        monkeypatch.setattr(module, "LONGEST_SIDE", 64)
    monkeypatch.setattr(atlas, "_atlases", weakref.WeakValueDictionary())
    monkeypatch.setattr(atlas, "_recent", collections.deque(maxlen=0))


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def image_of(content):
    (paint,) = content.figure().paints
    return paint.image


def test_texts_of_one_font_and_size_share_one_paint():
    first = text("first", font=SANS)
    others = [text("Second", font=font, align="right") for font in (str(SANS), SANS.read_bytes())]
    assert all(other.figure().paints == first.figure().paints for other in others)
    assert image_of(text("first", font=SANS, filter="nearest")) is image_of(first)
    assert image_of(text("first", font=SANS, font_size=17)) is not image_of(first)


def test_equal_texts_are_equal_keys():
    assert len({text("a"), text("a", font_size=16.0), text("b"), text("a", align="right")}) == 3


def test_a_score_counts_without_touching_the_atlas():
    score = text("Score: 0", font_size=18.25, outline=1)
    version = image_of(score).current
    for points in range(120):
        score = text(f"Score: {points}", font_size=18.25, outline=1)
        assert image_of(score).current is version


def test_a_new_glyph_is_a_small_patch_that_leaves_old_versions_alone():
    first = text("a", font_size=18.5)
    old = image_of(first).current
    pixels = old.pixels().copy()
    new = image_of(text("b", font_size=18.5)).current
    assert 0 < sum(region.width * region.height for region in new.differences(old.number)) <= 32 * 32
    assert np.array_equal(old.pixels(), pixels)


def test_a_page_grows_and_earlier_text_stays_right():
    first = text("early", font=SANS, font_size=18.75)
    size = image_of(first).current.size
    later = text(" ".join(LETTERS), font=SANS, font_size=18.75)
    assert image_of(later) is image_of(first) and image_of(first).current.size > size
    assert_as_pillow(first)
    assert_as_pillow(later)


def test_the_picture_does_not_depend_on_what_came_before(small_pages):
    style = {"font": SANS, "outline": 1, "max_width": 90}
    wanted = painted(text("Wavy office, 12 jam", **style))
    rng = random.Random(6)
    for _ in range(10):
        earlier = [text("".join(rng.choices(LETTERS, k=rng.randrange(30))), **style) for _ in range(3)]
        assert np.array_equal(painted(text("Wavy office, 12 jam", **style)), wanted)
        del earlier


def test_a_figure_holds_only_the_pages_that_it_shows(small_pages):
    many = text(string.ascii_letters, font_size=30)
    assert len(many.figure().paints) > 3
    assert_as_pillow(many)
    assert image_of(text("Z", font_size=30)) is many.figure().paints[-1].image


@pytest.mark.parametrize(("size", "kept"), [(21, 4), (70, 0)])
def test_only_the_newest_small_atlases_outlive_their_text(no_collector, size, kept):
    images = [weakref.ref(image_of(text("12 ab", font=SANS, font_size=size + step / 8))) for step in range(9)]
    assert [image() is not None for image in images] == [False] * (9 - kept) + [True] * kept


def test_a_stream_of_new_glyphs_takes_bounded_memory(small_pages, no_collector):
    first = text("first", font=SANS, font_size=30)
    images, most = weakref.WeakSet(), 0
    for letter in LETTERS:
        images.add(image_of(text(letter, font=SANS, font_size=30)))
        most = max(most, len(images))
    assert most <= 6
    assert_as_pillow(first)


def test_a_text_that_needs_many_pages_is_not_drawn_again_for_each_new_glyph(small_pages):
    long = text(string.ascii_letters, font_size=40)
    assert len(long.figure().paints) > 4
    assert text(long.text + "?", font_size=40).figure().paints[0] == long.figure().paints[0]


def test_threads_share_an_atlas(small_pages):
    def work(seed):
        rng = random.Random(seed)
        return [text(" ".join(rng.choices(LETTERS, k=5)), font=SANS, outline=1) for _ in range(25)]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            made = [content for contents in pool.map(work, range(4)) for content in contents]
    finally:
        sys.setswitchinterval(interval)
    assert len({id(content._atlas) for content in made}) == 1
    for content in made:
        assert_as_pillow(content)


@pytest.mark.parametrize("font", [None, SANS])
def test_text_can_be_pickled(font):
    content = text("kept", font=font)
    copy = pickle.loads(pickle.dumps(content))
    assert copy == content and image_of(copy) is image_of(content)


def test_a_font_file_is_read_again_only_when_it_has_changed(tmp_path):
    path = tmp_path / "font.ttf"
    path.write_bytes(SANS.read_bytes())
    first = text("iii", font=path)
    assert text("iii", font=path) == first
    path.write_bytes(MONO.read_bytes())
    assert text("iii", font=path).size == text("iii", font=MONO).size != first.size


def test_bad_font_files_are_named(tmp_path):
    (tmp_path / "notes.ttf").write_text("not a font")
    (tmp_path / "cut.ttf").write_bytes(SANS.read_bytes()[:200])
    with pytest.raises(MissingFileError, match="arial.ttf: no such font file"):
        text("", font=tmp_path / "arial.ttf")
    for font, message in [
        (tmp_path / "notes.ttf", "notes.ttf: this is not a TrueType or OpenType file"),
        (tmp_path / "cut.ttf", "cut.ttf: the font is damaged"),
        (tmp_path, f"{tmp_path.name}: "),
        (os.devnull, "not a TrueType"),
        ("a\0b", "null byte"),
        (b"", "font: this is not a TrueType"),
        (b"OTTO" + bytes(99), "font: the font is damaged"),
    ]:
        with pytest.raises(FormatError, match=message):
            text("", font=font)


def test_a_damaged_font_draws_or_raises_a_format_error():
    whole, rng, refused = ImageFont.load_default(10).font_bytes, random.Random(7), 0
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(40):
            damaged[rng.randrange(4, len(whole))] = rng.randrange(256)
        try:
            content = text("Quick fig 12", font=damaged, outline=1, max_width=50)
        except FormatError:
            refused += 1
        else:
            assert min(content.size) >= 0 and np.isfinite(content.figure().rect).all()
    assert 0 < refused < 60


def test_a_font_whose_glyphs_are_absurdly_large_is_refused():
    data = bytearray(SANS.read_bytes())
    head = int.from_bytes(data[data.index(b"head") + 8 :][:4])
    data[head + 18 : head + 20] = (64).to_bytes(2)  # its units to the em
    with pytest.raises(FormatError, match=r"cannot draw 'W' \(it would be \d+x\d+ pixels"):
        text("W", font=data, font_size=500)


def test_pillow_is_imported_by_the_first_text():
    program = """
        import sys
        from sightcull.assets.text.content import Style, Text
        before = "PIL" in sys.modules
        Text("a", Style())
        print(before, "PIL" in sys.modules)
    """
    assert run(program) == "False True"
