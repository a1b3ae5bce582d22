import copy
import io
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import sightcull as sc


def png(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", **options)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(3))
def test_patches_leave_earlier_versions_and_arrays_as_they_were(seed):
    random = np.random.default_rng(seed)
    expected = random.integers(0, 256, (150, 203, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    texture = sc.Texture(png(expected))
    texture._image.current.drop_decoded()
    history, arrays = [(texture._image.current, expected.copy())], []
    for _ in range(40):
        height, width = random.integers(1, random.choice([3, 150]), 2)
        y, x = random.integers(0, (151 - height, 204 - width))
        expected[y : y + height, x : x + width] = patch = random.integers(0, 256, (height, width, 4))
        texture.update(patch, at=(x, y))
        history.append((texture._image.current, expected.copy()))
        if random.random() < 0.2:
            arrays.append((texture.pixels, expected.copy()))
    assert all((given == then).all() and not given.flags.writeable for given, then in arrays)
    for one, other in random.choice(len(history), (40, 2)):
        (version, then), pixels = history[one], history[other][1].copy()
        regions = version.differences(history[other][0].number)
        for (x, y, width, height), part in zip(regions, version.read(regions), strict=True):
            pixels[y : y + height, x : x + width] = part
        assert (pixels == then).all()
    assert all((version.pixels() == then).all() for version, then in history)


def test_an_image_is_translucent_until_its_last_hole_is_patched():
    texture, translucent = sc.Texture(np.ones((100, 100))), []
    for alpha, width, x in [(0, 3, 62), (254, 1, 63), (255, 2, 62), (255, 1, 64)]:
        texture.update(np.full((1, width, 4), alpha), at=(x, 70))
        translucent.append(texture._image.current.translucent)
    assert translucent == [True, True, True, False]


def test_patches_pile_up_no_memory_even_while_an_old_version_lives():
    texture = sc.Texture(np.zeros((1024, 1024), np.uint8))
    first = texture._image.current
    tracemalloc.start()
    try:
        for step in range(2000):
            texture.update([[255]], at=(step % 100, step // 100))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < first.pixels().nbytes / 10
    assert not first.pixels()[..., 0].any()


def test_patches_from_several_threads_all_land():
    texture = sc.Texture(np.zeros((40, 100), np.uint8))

    def paint(y):
        for x in range(100):
            texture.update([[255]], at=(x, y))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(paint, range(40)))
    assert (texture.pixels == 255).all()


def test_a_patched_texture_can_be_copied_and_pickled():
    texture = sc.Texture([[1, 2]]).mapped(offset=(3, 4))
    texture.update([[9]], at=(0, 0))
    for other in (copy.deepcopy(texture), pickle.loads(pickle.dumps(texture))):
        other.update([[7]], at=(1, 0))
        assert (other.pixels[0, :, 0].tolist(), other.offset) == ([9, 7], (3, 4))
    assert texture.pixels[0, :, 0].tolist() == [9, 2]


def test_mapped_keeps_what_it_is_not_given():
    plain = sc.Texture([[0]])
    first = plain.mapped(offset=(1, 2), rotation=0.5, scale=(3, 4), uv_set=1)
    moved = first.mapped(offset=first.offset + np.array([0.5, 0]))
    assert (moved.offset, moved.rotation, moved.scale, moved.uv_set) == ((1.5, 2), 0.5, (3, 4), 1)
    assert moved._uv_matrix == plain.mapped(offset=(1.5, 2), rotation=0.5, scale=(3, 4))._uv_matrix
    reset = first.mapped(rotation=0, uv_set=0)
    assert (reset.offset, reset.rotation, reset.scale, reset.uv_set) == ((1, 2), 0, (3, 4), 0)
    assert (plain.offset, plain.rotation, plain.scale, plain.uv_set) == ((0, 0), 0, (1, 1), 0)


def test_a_texture_tells_its_settings_and_refuses_to_change_them():
    plain, other = (
        sc.Texture([[0]]),
        sc.Texture([[0]], filter="nearest", wrap=("clamp", "mirror"), mipmaps=False),
    )
    assert (plain.filter, plain.wrap, plain.mipmaps) == ("linear", ("repeat", "repeat"), True)
    assert (other.filter, other.wrap, other.mipmaps) == ("nearest", ("clamp", "mirror"), False)
    for name in ("offset", "rotation", "scale", "uv_set", "filter", "wrap", "mipmaps"):
        with pytest.raises(AttributeError):
            setattr(plain, name, getattr(other, name))


@pytest.mark.parametrize(("clear", "alphas"), [(0x1234, [255, 0, 255, 255]), (0, [0, 255, 255, 255])])
def test_a_16_bit_grey_png_keeps_its_transparent_value(clear, alphas):
    file = png(np.array([[0, 0x1234, 0x1235, 0xFFFF]], np.uint16), transparency=clear)
    assert sc.Texture(file).pixels[0, :, 2:].T.tolist() == [[0, 0x12, 0x12, 0xFF], alphas]


@pytest.mark.parametrize("shape", [(), (4,), (2, 3, 2), (2, 3, 4, 1)])
def test_a_wrong_shape_is_refused_in_words_of_height_and_width(shape):
    with pytest.raises(ValueError, match=r"\(height, width\)"):
        sc.Texture(np.zeros(shape))


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("RGB", "JPEG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("L", "JPEG", {}),
        ("RGB", "PNG", {}),
        ("RGB", "PNG", {"transparency": (0, 0, 0)}),
        ("RGBA", "PNG", {}),
        ("P", "PNG", {"transparency": 0}),
        ("RGBA", "TGA", {}),
    ],
)
def test_a_large_image_decodes_as_pillow_alone_would(mode, format, options):
    noise = np.random.default_rng(0).integers(0, 2, (21, 25, 4), np.uint8).repeat(16, 0).repeat(16, 1) * 255
    Image.fromarray(noise).convert(mode).save(file := io.BytesIO(), format, **options)
    assert np.array_equal(sc.Texture(file.getvalue()).pixels, Image.open(file).convert("RGBA"))
    with pytest.raises(sc.FormatError):
        sc.Texture(file.getvalue()[: len(file.getvalue()) // 2])
