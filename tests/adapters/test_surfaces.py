"""What `draw` does with each kind of surface, and with wrong arguments."""

import numpy as np
import pygame
import pytest
from adapters.surfaces import noise, picture, pixels_of
from flat_oracle import CLEAR, as_frame, assert_alike, flat_list, paint, quads, rasterise
from render.processes import run

import sightcull as sc
from sightcull.adapters.pygame import draw

SIZE = (30, 20)
NAVY, GREY, BLACK = (10, 20, 90, 255), (90, 100, 110, 255), (0, 0, 0, 255)
KINDS = {
    "usual": lambda size: pygame.Surface(size),
    "alpha": lambda size: pygame.Surface(size, pygame.SRCALPHA),
    "24 bits": lambda size: pygame.Surface(size, 0, 24),
    "red lowest": lambda size: pygame.Surface(size, 0, 32, (0xFF, 0xFF00, 0xFF0000, 0)),
    "RGBA bytes": lambda size: pygame.image.frombuffer(bytearray(4 * size[0] * size[1]), size, "RGBA"),
    "ARGB bytes": lambda size: pygame.image.frombuffer(bytearray(4 * size[0] * size[1]), size, "ARGB"),
    "padded rows": lambda size: pygame.image.frombuffer(
        bytearray((4 * size[0] + 12) * size[1]), size, "BGRA", 4 * size[0] + 12
    ),
}


@pytest.fixture(params=KINDS)
def new_surface(request):
    def new(size=SIZE):
        surface = KINDS[request.param](size)
        surface.fill(GREY)
        return surface

    return new


def sample(background=NAVY, size=SIZE):
    return flat_list(
        quads((-3.3, -2, 14, 12), (0, 0, 9, 9), paint=1),
        quads((12, 4, 25, 9), (0, 0, 9, 9), paint=1, angle=0.7),
        quads((2, 15, 40, 9), color=(255, 128, 0, 100)),
        size=size,
        paints=[paint(), paint(noise(np.random.default_rng(0), 9, 9), filter="linear")],
        background=background,
    )


def test_every_format_shows_the_same_picture(new_surface):
    surface, flat = new_surface(), sample()
    draw(as_frame(flat), surface)
    np.testing.assert_array_equal(pixels_of(surface), picture(flat))
    assert not surface.get_locked()


def test_without_the_background_it_goes_over_what_is_there(new_surface):
    surface, flat = new_surface(), sample()
    draw(as_frame(flat), surface, background=False)
    assert_alike(pixels_of(surface), rasterise(flat, under=np.array(GREY)), tolerance=3)
    assert (pixels_of(surface)[rasterise(sample(CLEAR))[..., 3] == 0] == GREY).all()


@pytest.mark.parametrize("background", [CLEAR, (250, 90, 0, 120)])
def test_a_translucent_picture_keeps_its_alpha_or_goes_over_black(new_surface, background):
    surface, flat = new_surface(), sample(background)
    draw(as_frame(flat), surface)
    expected = rasterise(flat)
    if not surface.get_masks()[3]:
        expected = np.dstack([expected[..., :3] * (expected[..., 3:] / 255), np.full(SIZE[::-1], 255)])
    assert_alike(pixels_of(surface), expected)


def test_a_clear_surface_becomes_a_layer():
    surface = pygame.Surface(SIZE, pygame.SRCALPHA)
    draw(as_frame(sample()), surface, background=False)
    assert_alike(pixels_of(surface), rasterise(sample(CLEAR)))


@pytest.mark.parametrize("background", [True, False])
@pytest.mark.parametrize("clip", [(3, 2, 13, 15), (27, 0, 3, 20), (0, 0, 2, 2), (5, 5, 0, 0), (99, 99, 5, 5)])
def test_the_surfaces_clip_holds(new_surface, clip, background):
    whole, clipped = new_surface(), new_surface()
    clipped.set_clip(clip)
    before = clipped.get_clip()
    for surface in (whole, clipped):
        draw(as_frame(sample()), surface, background=background)
    expected, (x, y, width, height) = pixels_of(new_surface()), clip
    expected[y : y + height, x : x + width] = pixels_of(whole)[y : y + height, x : x + width]
    np.testing.assert_array_equal(pixels_of(clipped), expected)
    assert clipped.get_clip() == before


@pytest.mark.parametrize("rect", [(5, 3, 17, 11), (21, 12, 9, 8), (29, 19, 1, 1), (0, 0, 7, 20)])
def test_a_subsurface_is_a_picture_of_its_own(new_surface, rect):
    parent, (x, y, width, height) = new_surface(), rect
    expected, flat = pixels_of(parent), sample(size=(width, height))
    draw(as_frame(flat), parent.subsurface(rect))
    expected[y : y + height, x : x + width] = picture(sample())[:height, :width]
    np.testing.assert_array_equal(pixels_of(parent), expected)


def test_a_surface_that_is_packed_for_its_colour_key_is_drawn_on_too():
    surface = pygame.Surface(SIZE)
    surface.set_colorkey(BLACK, pygame.RLEACCEL)
    pygame.Surface(SIZE).blit(surface)  # which packs it
    draw(as_frame(sample()), surface)
    np.testing.assert_array_equal(pixels_of(surface), picture(sample()))
    assert surface.get_colorkey() == BLACK


@pytest.mark.parametrize("background", [True, False])
def test_sixteen_bits_get_the_nearest_colours(background):
    surface = pygame.Surface(SIZE, 0, 16)
    surface.fill(NAVY)
    draw(as_frame(sample()), surface, background=background)
    assert_alike(pixels_of(surface), picture(sample()), tolerance=16)


def test_wrong_arguments_are_named_and_change_nothing():
    surface, frame = pygame.Surface(SIZE), as_frame(sample())
    for error, message, arguments, options in [
        (TypeError, r"draw\(frame, surface\)", (surface, frame), {}),
        (TypeError, "frame must be a Frame from scene.cull", (sc.Scene(), surface), {}),
        (TypeError, "surface must be a Surface, not None", (frame, None), {}),
        (TypeError, "background must be True or False", (frame, surface), {"background": (0, 0, 0)}),
        (ValueError, "Camera3D", (sc.Scene().cull(sc.Camera3D(), size=SIZE), surface), {}),
        (ValueError, "frame is 8x9 but the surface is 30x20", (as_frame(sample(size=(8, 9))), surface), {}),
    ]:
        with pytest.raises(error, match=message) as caught:
            draw(*arguments, **options)
        assert isinstance(caught.value, sc.SightcullError)
    assert (pixels_of(surface) == BLACK).all()


def test_it_needs_neither_wgpu_nor_a_display():
    program = """
        import sys, pygame
        from adapters.surfaces import picture
        from flat_oracle import flat_list, quads
        print(picture(flat_list(quads((0, 0, 9, 9))))[0, 0], "wgpu" in sys.modules, pygame.display.get_init())
    """
    assert run(program, DISPLAY=None, PYGAME_HIDE_SUPPORT_PROMPT="1") == "[255 255 255 255] False False"


def test_without_pygame_the_import_names_the_extra():
    program = """
        import sys, sightcull as sc
        sys.modules["pygame"] = None
        try:
            import sightcull.adapters.pygame
        except ImportError as error:
            print(isinstance(error, sc.SightcullError), "sightcull[pygame]" in str(error))
    """
    assert run(program) == "True True"
