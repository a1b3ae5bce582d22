import numpy as np
import pytest

import sightcull as sc

STRIP = [(4 * place, 0, 4, 4) for place in range(4)]


@pytest.fixture
def atlas():
    return sc.Texture(np.ones((8, 16)))


@pytest.fixture
def play(scene, see):
    def play(sprite, steps, dt=1.0):
        """Its frames now and after each step, as the picture, the property and the bulk column all say."""
        frames = ""
        for step in range(steps + 1):
            scene.step(dt if step else 0)
            frame = see()
            drawn = frame._draw_list.pieces[frame.visible.index(sprite)]["uvs"][0, 0] / 4
            assert drawn == sprite.frame == sc.Nodes([sprite]).frames[0]
            assert sprite.region == STRIP[sprite.frame]
            frames += str(sprite.frame)
        return frames

    return play


def test_a_region_sets_the_size_and_a_flip_keeps_the_rectangle(scene, see, atlas):
    sprite = scene.add(sc.Sprite(atlas, region=(2, 1, 6, 4), position=(50, 50), pivot=(0, 1)))
    (piece,) = see()._draw_list.pieces
    assert piece["corners"].tolist() == [[50, 46], [56, 46], [50, 50], [56, 50]]
    assert piece["uvs"].tolist() == [[2, 1], [8, 1], [2, 5]]
    sprite.flip_x, sprite.size = True, (12, 4)
    assert see()._draw_list.pieces["corners"].tolist() == [[[62, 46], [50, 46], [62, 50], [50, 50]]]
    sprite.region = sprite.size = None
    assert sprite.size == (16, 8)


def test_a_region_is_cut_to_a_texture_that_shrinks_and_returns_when_it_grows(scene, see, atlas):
    sprite = scene.add(sc.Sprite(atlas, region=(8, 0, 8, 8)))
    for shape, uvs in [((4, 12), [12, 4]), ((2, 2), [2, 2]), ((8, 16), [16, 8])]:
        atlas.update(np.ones(shape))
        (piece,) = see()._draw_list.pieces
        assert piece["uvs"].max(axis=0).tolist() == uvs
        assert tuple(np.ptp(piece["corners"], axis=0)) == sprite.size
    assert sprite.region == (8, 0, 8, 8)


def test_a_frame_keeps_the_pixels_and_filter_of_its_moment(scene, see, atlas):
    sprite, old = scene.add(sc.Sprite(atlas)), see()
    atlas.update(np.zeros((8, 16)))
    sprite.filter = "nearest"
    paints = [frame._draw_list.paints[0] for frame in (old, see())]
    assert [(paint.version.pixels()[0, 0, 0], paint.sampling.magnify) for paint in paints] == [
        (255, "linear"),
        (0, "nearest"),
    ]


def test_frames_may_come_from_other_textures(scene, see, atlas):
    other = sc.Texture(np.ones((3, 3)))
    regions = (STRIP[1], other, (other, (1, 1, 2, 2)))
    sprite = scene.add(sc.Sprite(atlas, regions=regions, fps=1))
    assert (sprite.regions, sprite.size) == (regions, (4, 4))
    for texture, far_corner in [(atlas, [8, 4]), (other, [3, 3]), (other, [3, 3]), (atlas, [8, 4])]:
        draw_list = see()._draw_list
        assert [paint.image for paint in draw_list.paints] == [texture._image]
        assert draw_list.pieces["uvs"][0].max(axis=0).tolist() == far_corner
        scene.step(1)


@pytest.mark.parametrize(
    ("options", "frames"),
    [
        ({}, "0000000"),
        ({"fps": 1}, "0123012"),
        ({"fps": 0.5, "frame": 2}, "2233001"),
        ({"fps": 1, "loop": False}, "0123333"),
        ({"fps": -1, "frame": 1}, "1032103"),
        ({"fps": -1, "frame": 3, "loop": False}, "3210000"),
        ({"fps": 1, "durations": (2, 0, 1, 2)}, "0023300"),
        ({"fps": 1, "durations": (2, 1, 1, 2), "frame": 2}, "2330012"),
    ],
)
def test_an_animation_follows_the_clock_from_when_it_joins(scene, play, atlas, options, frames):
    sprite = sc.Sprite(atlas, regions=STRIP, **options)
    scene.step(1234.567)
    assert play(scene.add(sprite), 6) == frames


def test_steps_that_add_up_to_a_beat_never_fall_short_of_it(scene, play, atlas):
    sprite = scene.add(sc.Sprite(atlas, regions=STRIP, fps=10))
    assert play(sprite, 39, 0.1) == "0123" * 10


def test_an_animation_goes_on_from_its_frame_in_a_copy_and_in_another_scene(scene, play, atlas):
    other = sc.Scene()
    other.step(100.5)
    group = other.add(sc.Node(children=[sc.Sprite(atlas, regions=STRIP, fps=1)]))
    other.step(2)
    scene.step(7)
    assert play(scene.add_many(group, count=2)[1].children[0], 2) == "230"
    assert play(scene.add(group).children[0], 2) == "230"
    assert play(scene.add_many(group.children[0], frames=[3, 1])[1], 2) == "123"


def test_an_animation_goes_on_while_it_is_hidden_or_outside(scene, play, atlas):
    sprite = scene.add(sc.Sprite(atlas, regions=STRIP, fps=1, visible=False, position=(900, 0)))
    scene.step(3)
    sprite.visible, sprite.position = True, (0, 0)
    assert play(sprite, 1) == "30"


@pytest.mark.parametrize(
    ("loop", "name", "value", "frames"),
    [
        (True, "fps", 2, "1313"),
        (True, "fps", 0, "1111"),
        (True, "frame", 3, "3012"),
        (True, "loop", False, "1233"),
        (True, "regions", STRIP[:2], "0101"),
        (True, "durations", (1, 3, 1, 1), "1112"),
        (False, "frame", 0, "0123"),
        (False, "fps", -1, "3321"),
        (False, "loop", True, "0123"),
    ],
)
def test_a_change_goes_on_from_what_shows_however_long_it_has_played(
    scene, play, atlas, loop, name, value, frames
):
    sprite = scene.add(sc.Sprite(atlas, regions=STRIP, fps=1, loop=loop))
    scene.step(41)
    setattr(sprite, name, value)
    assert play(sprite, 3) == frames


def test_setting_one_region_ends_the_animation(scene, play, atlas):
    sprite = scene.add(sc.Sprite(atlas, regions=STRIP, durations=(1, 2, 3, 4), fps=1))
    sprite.region = STRIP[0]
    assert (play(sprite, 2), sprite.regions, sprite.durations) == ("000", (STRIP[0],), (1,))


def test_a_repeating_sprite_covers_the_view_anywhere_in_step_with_its_texture(scene, see, eye, atlas):
    sprite = scene.add(sc.Sprite(atlas, repeat=(True, False), position=(0, 50), pivot=(0, 0)))
    eye.position = (16e8 + 53, 50)
    (piece,) = see()._draw_list.pieces
    assert piece["corners"].tolist() == [[-3, 50], [109, 50], [-3, 58], [109, 58]]
    assert piece["uvs"].tolist() == [[0, 0], [112, 0], [0, 8]]
    with pytest.raises(sc.SightcullError, match="whole texture"):
        sprite.region = STRIP[0]


def frames_played(scene, sprite, steps, before_each=lambda: None):
    frames = []
    for _ in range(steps):
        before_each()
        frames.append(sprite.frame)
        scene.step(1 / 8)
    return frames


def test_played_backward_a_frame_that_is_set_lasts_its_whole_time(scene):
    sprite = scene.add(sc.Sprite(regions=STRIP, fps=-4, frame=3, loop=False))
    assert frames_played(scene, sprite, 9) == [3, 3, 2, 2, 1, 1, 0, 0, 0]


def test_setting_the_same_regions_again_does_not_rewind(scene):
    sprite = scene.add(sc.Sprite(regions=STRIP, fps=8))
    assert frames_played(scene, sprite, 4, lambda: setattr(sprite, "regions", STRIP)) == [0, 1, 2, 3]
    sprite.frame = 2
    sprite.regions = STRIP[:3]
    assert sprite.frame == 0
