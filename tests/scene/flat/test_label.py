import gc
import weakref

import numpy as np
import pytest
from assets.text_oracle import MONO, SANS, pillow_font
from flat_oracle import assert_alike, rasterise
from PIL import Image, ImageDraw
from render.conftest import renderer  # noqa: F401  # a fixture, found by name

import sightcull as sc
from sightcull.errors import BadTypeError, BadValueError
from sightcull.scene.flat.label import Label

SIZE = (160, 60)
BACKGROUND = "#285aa0"
SETTINGS = {
    "text": "two words",
    "font": SANS,
    "font_size": 21.5,
    "align": "right",
    "pivot": (0.25, 1),
    "max_width": 70,
    "line_spacing": 1.25,
    "outline": 2,
    "outline_color": (1, 1, 0.5, 1),
    "filter": "nearest",
    "color": (0.1, 0.2, 0.3, 0.9),
}


@pytest.fixture
def scene():
    with sc.Scene(background=BACKGROUND) as made:
        yield made


def frame_of(scene, **options):
    """World and picture coincide."""
    return scene.cull(sc.Camera2D(position=np.divide(SIZE, 2)), size=SIZE, **options)


def picture_of(scene):
    return rasterise(frame_of(scene)._draw_list)


def by_pillow(corner, text, fill="white", **stroke):
    picture = Image.new("RGB", SIZE, BACKGROUND)
    ImageDraw.Draw(picture).text(corner, text, fill, pillow_font(SANS, 21), **stroke)
    return np.asarray(picture.convert("RGBA"))


def settings_of(label):
    return {name: getattr(label, name) for name in SETTINGS}


def test_defaults():
    label = Label()
    assert settings_of(label) == {
        "text": "",
        "font": None,
        "font_size": 16,
        "align": "left",
        "pivot": (0.5, 0.5),
        "max_width": None,
        "line_spacing": 1,
        "outline": 0,
        "outline_color": (0, 0, 0, 1),
        "filter": None,
        "color": (1,) * 4,
    }
    assert label.size == (0, 20) and isinstance(label.size, sc.Vec2) and isinstance(label.pivot, sc.Vec2)
    with pytest.raises(AttributeError):
        label.size = (1, 1)


@pytest.mark.parametrize("order", [list, reversed])
def test_each_keyword_is_a_property(scene, order):
    made = scene.add(Label(position=(50, 58), **SETTINGS))
    wanted = picture_of(scene)
    made.visible = False
    edited = scene.add(Label(position=(50, 58)))
    for name in order(SETTINGS):
        setattr(edited, name, SETTINGS[name])
    assert settings_of(made) == settings_of(edited) == SETTINGS
    assert np.array_equal(picture_of(scene), wanted)


@pytest.mark.parametrize("text", ["AVATAR 1", "Wavy jug"])
def test_a_label_is_centred_and_crisp(scene, text):
    label = scene.add(Label(text, font=SANS, font_size=21, position=(80, 31), color="#ffc040"))
    corner = tuple(np.subtract(label.position, np.floor(label.size / 2)))
    assert_alike(picture_of(scene), by_pillow(corner, text, "#ffc040"))


@pytest.mark.parametrize(
    ("color", "rim"), [("#000000", "#ffffff"), ("#ff0000", "#000000"), ("#00ff80", "#8000ff")]
)
def test_letters_and_outline_each_have_their_own_colour(scene, color, rim):
    options = {"font": SANS, "font_size": 21, "pivot": (0, 0), "position": (9, 9)}
    label = scene.add(Label("Outline", color=color, outline=2, outline_color=rim, **options))
    assert_alike(picture_of(scene), by_pillow((9, 9), "Outline", color, stroke_width=2, stroke_fill=rim))
    label.outline = 0
    assert_alike(picture_of(scene), by_pillow((9, 9), "Outline", color))


@pytest.mark.parametrize("style", [{}, {"outline": 1}])
def test_colours_share_an_atlas(scene, style):
    for red in (0, 0.5, 1):
        scene.add(Label("a", color=(red, 0, 0), position=(9, 9), **style))
    assert len(frame_of(scene)._draw_list.paints) == 1


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("text", 12, BadTypeError),
        ("text", b"bytes", BadTypeError),
        ("font", 12, BadTypeError),
        ("font", "no-such-font.ttf", FileNotFoundError),
        ("font", b"OTTO" + bytes(99), sc.FormatError),
        ("font_size", 0, BadValueError),
        ("font_size", float("nan"), BadValueError),
        ("font_size", 1e30, BadValueError),
        ("font_size", "12", BadTypeError),
        ("align", "centre", BadValueError),
        ("pivot", (1, 2, 3), BadValueError),
        ("pivot", (1e308, 0), BadValueError),
        ("max_width", -1, BadValueError),
        ("line_spacing", -1, BadValueError),
        ("outline", 1000, BadValueError),
        ("outline_color", (255, 0, 0), BadValueError),
        ("color", "red", BadValueError),
        ("filter", "cubic", BadValueError),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_value_is_named_and_changes_nothing(scene, name, value, error):
    label = scene.add(Label(position=(50, 58), **SETTINGS))
    before = frame_of(scene)._draw_list.pieces.tobytes()
    with pytest.raises(error, match=name):
        setattr(label, name, value)
    with pytest.raises(error, match=name):
        Label(parent=scene.root, **{name: value})
    assert settings_of(label) == SETTINGS and len(scene.root.children) == 1
    assert frame_of(scene)._draw_list.pieces.tobytes() == before


def test_culling_follows_the_text(scene):
    label = scene.add(Label("short", pivot=(0, 0), position=(-100, 10)))
    assert frame_of(scene).why(label) == "outside"
    label.text = "now long enough to reach in"
    assert frame_of(scene).why(label) == "drawn"
    label.max_width = 80
    assert frame_of(scene).why(label) == "outside"


def test_ink_beyond_the_box_is_not_culled(scene):
    label = scene.add(Label("Wj", outline=6, pivot=(1, 0), position=(-2, 10)))
    picture = picture_of(scene)
    assert frame_of(scene).why(label) == "drawn" and len(np.unique(picture[:, 0], axis=0)) > 1
    assert np.array_equal(picture, rasterise(frame_of(scene, culling=sc.Culling.OFF)._draw_list))


def test_a_frame_keeps_its_text(scene):
    label = scene.add(Label("old", font=SANS, position=(80, 30)))
    frame, wanted = frame_of(scene), picture_of(scene)
    label.text = "".join(map(chr, range(0xC0, 0x180)))
    label.remove()
    assert np.array_equal(rasterise(frame._draw_list), wanted)
    with pytest.raises(sc.RemovedNodeError):
        label.text = "gone"


def test_copies_change_apart(scene):
    labels = scene.add_many(Label("same", font=MONO, outline=1), positions=[(40, 15), (40, 45)])
    labels[0].text = "other"
    assert [label.text for label in labels] == ["other", "same"] and labels[1].font == MONO
    assert len(frame_of(scene)._draw_list.pieces) == 2 * 9


def test_a_label_is_picked_on_its_ink(scene):
    label = scene.add(Label("I  I", font_size=50, position=(80, 30)))
    inked = np.flatnonzero(picture_of(scene)[30, :, 0] == 255)
    assert frame_of(scene).pick((inked[0] + 0.5, 30.5)).node is label
    assert frame_of(scene).pick((80, 30)) is None


def test_a_subclass_may_set_properties_before_init_and_shadow_them():
    class Caption(Label):
        size = "mine"

        def __init__(self):
            self.font_size, self.text, self.color = 30, "early", (1, 0, 0)
            super().__init__(align="center")

    caption = Caption()
    assert (caption.font_size, caption.text, caption.align) == (30, "early", "center")
    assert caption.color == (1, 0, 0, 1) and caption.size == "mine"


def test_a_scene_frees_the_atlases_of_an_animated_size(scene):
    label, images = scene.add(Label("12 ab", position=(80, 30))), weakref.WeakSet()
    gc.disable()
    try:
        for step in range(20):
            label.font_size = 72.1 + step / 4
            images.add(frame_of(scene)._draw_list.paints[0].image)
            assert len(images) == 1
        label.remove()
        assert not images
    finally:
        gc.enable()


def test_many_labels_are_one_draw_and_a_score_uploads_no_glyph(scene, renderer):  # noqa: F811
    labels = [scene.add(Label("x0", position=(20 * (i % 8), 12 * (i // 8)), outline=1)) for i in range(40)]
    renderer.render(frame_of(scene))
    renderer.render(frame_of(scene))
    pieces_alone = renderer.stats.uploaded_bytes
    for score in range(1, 10):
        labels[score].text = f"x{score}"
        frame = frame_of(scene)
        pixels = renderer.render(frame)
        assert renderer.stats.draw_calls == 1 and renderer.stats.uploaded_bytes <= pieces_alone
    assert_alike(pixels, rasterise(frame._draw_list), 3)


def test_no_pixel_depends_on_where_a_glyph_lies_in_the_atlas(renderer):  # noqa: F811
    def drawn(earlier):
        with sc.Scene() as scene:
            style = {"font": SANS, "font_size": 69.25, "outline": 1}
            scene.add(Label(earlier, visible=False, **style))
            for scale, rotation in [(0.3, 0), (1, 0), (2.7, 0.4)]:
                scene.add(Label("Wavy 12", position=(80.3, 30.6), scale=scale, rotation=rotation, **style))
            frame = frame_of(scene)
            return frame._draw_list.pieces["uvs"], renderer.render(frame)

    uvs, pixels = drawn("")
    gc.collect()
    other_uvs, other_pixels = drawn("".join(map(chr, range(0xC0, 0x180))))
    assert not np.array_equal(uvs, other_uvs)
    assert np.array_equal(pixels, other_pixels)
