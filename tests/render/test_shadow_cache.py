import gc

import numpy as np
import pytest
from render.costs import live
from render.lists import camera, frame, group
from render.lit_lists import (
    boxes,
    casters_of,
    ground,
    lamp,
    lamp_shadow,
    lit_by,
    shaded_sun,
    unshaded,
    with_maps,
)

from sightcull.errors import BadTypeError, GpuError
from sightcull.render.renderer import Renderer

VIEW = camera((0, 6, 5), size=(48, 32))


def clear_sun():
    return shaded_sun((1, 2, 0), casters_of(), 0.3)


def clutter(random):
    return casters_of(ground(), boxes(random.uniform((-3, 0.5, -3), (3, 1.5, 3), (5, 3)), 0.6))


def spots(seed, count=1, size=128):
    """Each has one map, with two draws of six casters."""
    random = np.random.default_rng(seed)
    lamps = [lamp((x, 5, z), 20 / count, towards=(0, -1, 0)) for x, z in random.uniform(-1, 1, (count, 2))]
    shadows = [lamp_shadow(each, clutter(random), size=size) for each in lamps]
    return lit_by(*lamps, suns=[clear_sun()], shadows=shadows)


def draw(renderer, lighting):
    return renderer.render(frame(ground(), view=VIEW, lighting=lighting))


def passes(renderer, lighting):
    """The number that it takes, once the picture is known to be right."""
    with Renderer(shadow_cache=False) as fresh:
        np.testing.assert_array_equal(draw(renderer, lighting), draw(fresh, lighting))
    return renderer.stats.shadow_passes


def redone(lighting, seed):
    """Other casters in the same homes."""
    random = np.random.default_rng(seed)
    return with_maps(lighting, lambda each: each._replace(casters=clutter(random), version=object()))


def atlas_area(renderer):
    atlas = renderer._driver._painter.shadows._cache.atlas
    return 0 if atlas is None else atlas.texture.width * atlas.texture.height


def test_a_map_is_drawn_only_while_its_home_holds_another_version(renderer):
    old = spots(0, 3)
    assert passes(renderer, old) == 3
    assert (renderer.stats.shadow_casters, renderer.stats.draw_calls) == (18, 7)
    assert passes(renderer, old) == 0
    assert (renderer.stats.shadow_casters, renderer.stats.draw_calls) == (0, 1)
    new = old._replace(lamp_shadows=old.lamp_shadows | {1: redone(old, 1).lamp_shadows[1]})
    assert [passes(renderer, each) for each in (new, new, old, unshaded(old), old)] == [1, 0, 1, 0, 0]


def test_maps_without_a_home_or_a_cache_are_drawn_every_time_in_the_same_room(renderer):
    lighting = spots(0, 3)
    with Renderer(shadow_cache=False) as forgetful:
        homeless = with_maps(lighting, lambda each: each._replace(home=None))
        for each, shown in ((renderer, homeless), (forgetful, lighting)):
            assert [passes(each, shown) for _ in range(4)] == [3] * 4
            assert atlas_area(each) < 9 * 128**2


def test_only_a_cache_draws_maps_in_advance(renderer):
    lighting = spots(0, 2)
    early = with_maps(lighting, lambda each: each._replace(in_advance=True))
    with Renderer(shadow_cache=False) as forgetful:
        for each, wanted in ((forgetful, 0), (renderer, 2)):
            draw(each, early)
            assert each.stats.shadow_passes == wanted
    assert passes(renderer, lighting) == 0


def test_no_map_an_empty_one_and_one_whose_casters_shade_nothing_give_the_same_bits(renderer):
    point = lamp((0, 3, 0))
    lighting = lit_by(point, suns=[clear_sun()], shadows=[lamp_shadow(point, casters_of())])
    harmless = casters_of(ground((0, -1, 0)), boxes((9, 4, 9)))
    wanted = draw(renderer, unshaded(lighting))
    for same in (lighting._replace(lamp_shadows={}), lighting):
        np.testing.assert_array_equal(draw(renderer, same), wanted)
        assert renderer.stats.shadow_passes == 0
    np.testing.assert_array_equal(
        draw(renderer, with_maps(lighting, lambda m: m._replace(casters=harmless))), wanted
    )
    assert renderer.stats.shadow_passes == 7


def test_growing_moves_maps_without_drawing_them_or_changing_a_bit(renderer):
    scenes = [spots(0), spots(1, 5), spots(2, 2, 256), spots(3, 1, 1024), spots(4, 30)]
    assert [passes(renderer, each) for each in scenes] == [1, 5, 2, 1, 30]
    assert [passes(renderer, each) for each in scenes] == [0] * 5


def test_a_warm_renderer_draws_what_a_fresh_one_does_while_maps_come_and_go(renderer):
    random, scenes = np.random.default_rng(0), [spots(0)] * 4
    for seed in range(30):
        place, size = random.integers(4), int(random.choice([128, 256, 512]))
        match random.integers(5):
            case 0:
                scenes[place] = spots(seed, random.integers(1, 6), size)
            case 1:
                scenes[place] = redone(scenes[place], seed)
            case 2:
                scenes[place] = with_maps(scenes[place], lambda each: each._replace(home=None))
            case 3:  # one home for all, which may have had another size
                home = scenes[place].lamp_shadows[0].faces[0].home
                scenes[place] = with_maps(
                    spots(seed, 2, size), lambda each, home=home: each._replace(home=home)
                )
        passes(renderer, scenes[place])
        passes(renderer, scenes[random.integers(4)])


def test_memory_shrinks_when_a_large_scene_has_gone_and_goes_with_the_last(renderer):
    draw(renderer, unshaded(spots(0)))
    renderer.render(frame(boxes((0, 0, 0))))
    before = live("Texture"), live("Buffer")
    small, large = spots(0), spots(1, 8, 512)
    assert (passes(renderer, small), passes(renderer, large)) == (1, 8)
    del large
    gc.collect()
    assert passes(renderer, small) == 0 and atlas_area(renderer) < 4 * 128**2
    small = redone(small, 2)
    assert passes(renderer, small) == 2
    del small
    assert (live("Texture"), live("Buffer")) == before


def test_the_room_of_maps_without_a_home_goes_after_some_pictures(backend):
    with Renderer(shadow_cache=False) as renderer:
        draw(renderer, spots(0, 4, 256))
        areas = []
        for _ in range(12):
            renderer.render(frame(group()))
            areas.append(atlas_area(renderer))
    assert areas[0] > 0 and areas[-1] == 0


def test_closing_frees_the_maps_while_their_homes_live(backend):
    lighting, before = spots(0, 2), (live("Texture"), live("Buffer"))
    with Renderer() as renderer:
        draw(renderer, lighting)
    assert (live("Texture"), live("Buffer")) == before


@pytest.mark.parametrize("step", ["write_texture", "write_buffer", "submit"])
def test_an_interrupted_picture_leaves_no_map_marked_as_drawn(renderer, monkeypatch, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    old = spots(0, 2)
    draw(renderer, old)
    for broken in (redone(old, 1), spots(2, 6, 256)):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(renderer._driver.gpu.device.queue, step, interrupt)
            draw(renderer, broken)
        assert passes(renderer, broken) >= len(broken.lamps)
        passes(renderer, old)


def test_maps_that_do_not_fit_push_out_others_or_else_are_refused(renderer, monkeypatch):
    monkeypatch.setattr("sightcull.render.shadow_cache.LARGEST_ATLAS", 512)
    first, second = spots(0, 3, 256), spots(1, 8)
    assert [passes(renderer, each) for each in (first, second, second, first)] == [3, 8, 0, 1]
    with pytest.raises(GpuError, match=r"take 1,310,720 bytes.*room for 1,048,576.*shadow_budget"):
        draw(renderer, spots(2, 5, 256))
    assert passes(renderer, first) == 0


def test_shadow_cache_must_be_a_flag():
    with pytest.raises(BadTypeError, match="shadow_cache"):
        Renderer(shadow_cache="no")
