"""What frames and edits cost, by counts, and the tools that show the cached bounds."""

import gc
import weakref

import numpy as np
import pytest
from memory import leaked_by

import sightcull as sc


def grid(side, step=20.0):
    """Points whose middle is at the origin."""
    return (np.indices((side, side)).reshape(2, -1).T - side // 2) * step


def populate(scene, shape, side):
    """Sprites that are as dense around the view whatever their number."""
    parent, sprite = scene.add(sc.Node2D()), sc.Sprite(size=8, top_level=shape == "top-level")
    if shape == "nested":
        group = sc.Node2D(children=[sc.Sprite(size=8, position=place) for place in grid(5)])
        scene.add_many(group, positions=grid(side // 5, 100), parent=parent)
    else:
        scene.add_many(sprite, positions=grid(side), parent=scene.root if shape == "roots" else parent)
    if shape == "hidden":
        scene.add_many(sprite, count=side**2, positions=(50, 50), visible=False, parent=parent)
    if shape == "screen-fixed":
        parent.screen_fixed = True
    return parent


def dirty(scene):
    return [line.split()[1].strip("'") for line in scene.dump(max_children=None).splitlines() if "*" in line]


@pytest.mark.parametrize("shape", ["flat", "roots", "nested", "hidden", "top-level", "screen-fixed"])
def test_the_tests_made_follow_what_is_in_view_and_not_what_exists(eye, shape):
    counts = []
    for side in (25, 250):
        with sc.Scene() as scene:
            populate(scene, shape, side)
            stats = scene.cull(eye, size=(100, 100)).stats
            assert (stats.drawn, stats.culled_frustum) == (36, side**2 - 36)
            counts.append(stats.tested)
            assert (
                scene.cull(eye, size=(100, 100), culling=sc.Culling(hierarchy=False)).stats.tested == side**2
            )
    assert counts[1] < min(3 * counts[0], 600)


def test_a_branch_wholly_inside_or_outside_takes_no_more_tests(scene):
    parent = populate(scene, "nested", 50)
    assert scene.cull(sc.Camera2D(zoom=0.1)).stats.tested == 1
    parent.position = (1e5, 0)
    stats = scene.cull(sc.Camera2D(zoom=0.1)).stats
    assert (stats.tested, stats.culled_frustum) == (1, 2500)


def test_a_clip_narrows_the_search_below_it(scene):
    populate(scene, "flat", 100).clip = ((-5, -5), (25, 25))
    stats = scene.cull(sc.Camera2D(zoom=0.1)).stats
    assert stats.drawn == 4
    assert stats.tested < 300


def test_a_3d_view_does_not_search_the_2d_world_for_its_overlay(scene):
    populate(scene, "flat", 100).add(sc.Sprite(screen_fixed=True))
    stats = scene.cull(sc.Camera3D()).stats
    assert (stats.drawn, stats.culled_frustum) == (1, 0)
    assert stats.tested < 100


@pytest.mark.parametrize("speed", [5, 2000])
def test_movers_leave_a_quick_index_and_no_marks_when_they_stop(scene, eye, speed):
    sprites, random = populate(scene, "flat", 100).children, np.random.default_rng(0)
    fresh, movers = scene.cull(eye, size=(100, 100)).stats.tested, sprites[::10]
    steps = random.normal(size=(1000, 2)) * speed
    for frame in range(100):
        if frame < 50:
            movers.positions = (movers.positions + steps + 1000) % 2000 - 1000
        tested = scene.cull(eye, size=(100, 100)).stats.tested
    assert tested < 3 * fresh
    assert dirty(scene) == []


@pytest.fixture
def family(scene, see):
    """Three levels that have just been culled."""
    for name in "ab":
        leaves = [
            sc.Sprite(name=f"{name}1{leaf}", size=4, position=(x, 0)) for leaf, x in [("x", 0), ("y", 10)]
        ]
        scene.add(sc.Node2D(name=name, children=[sc.Node2D(name=f"{name}1", children=leaves)]))
    assert len(dirty(scene)) == 9
    see()
    return scene.root


def test_moving_a_parent_or_the_camera_marks_nothing_below_it(scene, family):
    camera = scene.add(sc.Camera2D(name="camera", children=[sc.Sprite(name="badge")]))
    scene.cull(camera)
    assert dirty(scene) == []
    camera.position, camera.zoom, camera.rotation = (5, 5), 2, 1
    assert dirty(scene) == ["root", "camera"]
    scene.cull(camera)
    parent = family.find("a")
    parent.position, parent.rotation, parent.scale, parent.tint = (9, 9), 1, 2, (1, 0, 0)
    assert dirty(scene) == ["root", "a"]


@pytest.mark.parametrize("in_bulk", [False, True])
def test_hiding_and_showing_dirty_only_the_ancestors(scene, see, family, in_bulk):
    for visible in (False, True):
        (family.find("b").children if in_bulk else family.find("b1")).visible = visible
        assert dirty(scene) == ["root", "b", "b1"]
        assert see().stats.drawn == 2 + 2 * visible


def test_moving_a_whole_rig_bends_nothing_and_a_bone_dirties_its_polygon(scene, see, family):
    body = family.find("a")
    sc.Polygon([(0, 0), (9, 0), (0, 9)], name="skin", bones=[family.find("a1")], parent=body)
    see()
    body.position = (7, 7)
    assert dirty(scene) == ["root", "a"]
    family.find("a1").rotation = 1
    assert dirty(scene) == ["root", "a", "a1", "skin"]


def test_an_animation_dirties_nothing(scene, see):
    scene.add(sc.Sprite(regions=[(0, 0, 4, 4), (4, 0, 4, 4)], fps=10))
    see()
    scene.step(0.1)
    assert dirty(scene) == []


def test_a_dump_shows_names_bounds_and_marks(scene, family):
    family.find("a1y").visible = False
    assert scene.dump(family.find("a1")).splitlines() == [
        "Node2D 'a1' (-2, -2) to (12, 2) *",
        "  Sprite 'a1x' (-2, -2) to (2, 2)",
        "  Sprite 'a1y' hidden (-2, -2) to (2, 2) *",
    ]
    scene.validate()
    assert scene.dump(family.find("a1"), max_children=1).splitlines() == [
        "Node2D 'a1' (-2, -2) to (2, 2)",
        "  Sprite 'a1x' (-2, -2) to (2, 2)",
        "  ... and 1 more",
    ]


@pytest.mark.parametrize(
    ("array", "field", "value", "cause"),
    [
        ("branches", "bound", (0, 0, 1, 1), "root/b/b1: its bound is too small"),
        ("branches", "boxes", 0, "an item's box"),
        ("branches", "holder", 1, "another parent"),
        ("branches", "held", 7, "count"),
        ("flats", "position", 50, "root/b/b1: its box in its parent's index is too small"),
        ("flats", "visible", False, "root/b/b1: its parent's index"),
    ],
)
def test_validation_finds_a_corrupted_bound_and_an_edit_that_was_missed(
    scene, family, array, field, value, cause
):
    scene.validate()
    owner = scene._tree if array == "flats" else scene._tree.flat.hierarchy
    getattr(owner, array)[field][family.find("b1")._sc_row] = value
    with pytest.raises(sc.SightcullError, match=cause):
        scene.validate()


def test_validation_finds_a_sprite_that_has_not_followed_its_texture(scene):
    sprite = scene.add(sc.Sprite(sc.Texture(np.ones((2, 2)))))
    sprite.texture.update(np.ones((9, 9)))
    scene._tree.looks.flat.followers.pushed.clear()
    with pytest.raises(sc.SightcullError, match="not followed"):
        scene.validate()


@pytest.mark.parametrize("hierarchy", [True, False])
def test_memory_is_flat_under_churn(scene, eye, hierarchy):
    parent, random = populate(scene, "flat", 30), np.random.default_rng(0)

    def churn():
        for _ in range(20):
            texture, corner = sc.Texture(np.ones((2, 2))), random.random(2)
            group = parent.add(sc.Node2D(clip=(corner, corner + 500)))
            sprites = scene.add_many(
                sc.Sprite(texture), positions=random.uniform(0, 99, (40, 2)), parent=group
            )
            sc.Polygon([(0, 0), (9, 0), (0, 9)], bones=[sprites[0]], texture=texture, parent=group)
            scene.cull(eye, culling=sc.Culling(hierarchy=hierarchy))
            group.remove()

    assert leaked_by(churn) < 1000


def test_a_scene_lets_go_of_a_texture_and_a_texture_of_a_scene():
    scene, kept, dropped = sc.Scene(), sc.Texture(np.ones((2, 2))), sc.Texture(np.ones((2, 2)))
    scene.add(sc.Sprite(kept))
    scene.add(sc.Sprite(dropped)).remove()
    watched = weakref.ref(dropped._image), weakref.ref(scene._tree)
    del dropped
    gc.collect()
    assert watched[0]() is None
    del scene
    gc.collect()
    assert watched[1]() is None
    kept.update(np.ones((3, 3)))


def count_tests(scene, eye, **options):
    return scene.cull(eye, size=(100, 100), **options).stats.tested


def test_the_bounds_catch_up_with_a_mass_change_over_some_frames(scene, eye, see):
    sprites, random = populate(scene, "flat", 120).children, np.random.default_rng(0)
    fresh = count_tests(scene, eye)
    sprites.positions = random.permutation(sprites.positions)
    counts = []
    for _ in range(6):
        sprites[random.integers(len(sprites), size=9)].positions = random.uniform(0, 100, (9, 2))
        counts.append(count_tests(scene, eye))
        items = scene.cull(eye, size=(100, 100), culling=sc.Culling(hierarchy=False), passive=True)
        assert scene.cull(eye, size=(100, 100), passive=True).visible == items.visible
    assert counts[:3] == [len(sprites)] * 3
    assert counts[-1] < 5 * fresh
    scene.validate()


@pytest.mark.parametrize("column", ["colors", "tints", "z_indexes", "frames"])
def test_what_no_bound_depends_on_marks_nothing(scene, see, column):
    sprites = populate(scene, "flat", 3).children
    see()
    setattr(sprites, column, (1, 0, 0) if column in ("colors", "tints") else 0)
    sprites[0].color, sprites[0].tint, sprites[0].z_index, sprites[0].fps = "#ff0000", "#00ff00", 3, 2
    assert "*" not in scene.dump()


def test_passive_culls_do_not_count_an_edit_again(scene, eye):
    sprites = populate(scene, "flat", 80).children
    fresh = count_tests(scene, eye)
    for _ in range(5):
        sprites[:500].positions += (1, 0)
        scene.pick((0, 0))
    assert count_tests(scene, eye) < 3 * fresh


def test_passive_culls_alone_come_back_to_the_bounds(scene, eye):
    sprites = populate(scene, "flat", 50).children
    fresh = count_tests(scene, eye)
    sprites.positions += (1, 0)
    counts = [count_tests(scene, eye, passive=True) for _ in range(40)]
    assert counts[0] == len(sprites)
    assert counts[-1] < 3 * fresh


def test_branches_on_other_layers_are_passed_over(scene, eye):
    populate(scene, "nested", 50)
    icon = scene.add(sc.Sprite(layers=2, position=(50, 50)))
    eye.layers, eye.zoom = 2, 0.05
    frame = scene.cull(eye, size=(100, 100))
    assert frame.visible == [icon]
    assert frame.stats.tested < 10


def test_reparenting_marks_nothing_below_the_node(scene, family):
    family.find("b").add(family.find("a1"))
    assert dirty(scene) == ["root", "a", "b", "a1"]
