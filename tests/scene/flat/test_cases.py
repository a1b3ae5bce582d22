"""Faults that other engines have had, and the rules of draw order one by one. The view is 0..100."""

import numpy as np
import pytest

import sightcull as sc

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


def dot(name="", y=50, **options):
    return sc.Sprite(name=name, size=2, **{"position": (50, y), **options})


def below(name, y=0, **options):
    return dot(name, position=(0, y), **options)


def names(frame):
    return "".join(node.name for node in frame.visible)


def test_a_top_level_child_of_a_parent_outside_is_drawn_when_it_moves_inside(scene, see):
    child = scene.add(sc.Node2D(position=(-500, 0))).add(dot(position=(-500, 50), top_level=True))
    assert see().visible == []
    child.position = (50, 50)
    assert see().visible == [child]


def test_top_level_children_stay_put_while_ordinary_ones_follow_their_parent(scene, see):
    parent = scene.add(sc.Node2D(children=[dot("a", top_level=True), dot("b")]))
    assert names(see()) == "ba"
    parent.position = (500, 0)
    assert names(see()) == "a"
    assert parent.children.world_positions.tolist() == [[50, 50], [550, 50]]


def test_a_bone_elsewhere_in_the_tree_pulls_a_polygon_into_that_very_frame(scene, see):
    arm = scene.add(sc.Node2D(children=[sc.Node2D(name="bone")]))
    polygon = sc.Polygon(SQUARE, position=(-500, 50), bones=[arm.find("bone")], parent=scene.add(sc.Node2D()))
    assert see().visible == []
    for mover in (arm.find("bone"), arm):
        mover.position = (550, 0)
        assert see().visible == [polygon]
        mover.position = (0, 0)
        assert see().visible == []


def test_a_bulk_edit_after_the_first_frame_moves_sprites_into_the_next(scene, see):
    sprites = scene.add_many(dot(), count=200, positions=(-500, 0), parent=scene.add(sc.Node2D()))
    assert see().visible == []
    sprites[::7].positions = (50, 50)
    assert see().visible == sprites[::7]


@pytest.mark.parametrize("change", ["texture", "pixels", "size", "sizes", "region", "pivot"])
def test_a_sprite_outside_is_drawn_once_it_reaches_inside(scene, see, change):
    sprite = scene.add(sc.Node2D()).add(sc.Sprite(sc.Texture(np.ones((4, 4))), position=(-100, 50)))
    assert see().visible == []
    match change:
        case "texture":
            sprite.texture = sc.Texture(np.ones((4, 400)))
        case "pixels":
            sprite.texture.update(np.ones((4, 400)))
        case "size":
            sprite.size = (400, 4)
        case "sizes":
            sc.Nodes([sprite]).sizes = (400, 4)
        case "region":
            sprite.regions = [(sc.Texture(np.ones((4, 900))), (500, 0, 400, 4))]
        case "pivot":
            sprite.pivot = (-30, 0)
    assert see().visible == [sprite]


def test_a_sprite_outside_is_kept_while_its_margin_or_custom_bounds_reach_inside(scene, see):
    sprite = scene.add(sc.Node2D()).add(dot("a", y=-30, bounds_margin=30))
    assert names(see()) == "a"
    sprite.bounds_margin = 28
    assert names(see()) == ""
    sprite.custom_bounds = ((0, 0), (1, 3))
    assert names(see()) == "a"


def test_the_child_of_a_nested_sorter_at_a_lower_z_precedes_every_item_at_zero(scene, see):
    inner = sc.Node2D(y_sort=True, z_index=-1, children=[dot("c", y=90)])
    scene.add(dot("a"))
    scene.add(sc.Node2D(y_sort=True, children=[dot("b", y=10), inner]))
    assert names(see()) == "cab"


def test_the_first_order_returns_when_a_parents_y_sort_goes_on_and_off(scene, see):
    sorter = dot("s", y=64, y_sort=True, children=[below("a", 10), below("b", -30)])
    parent = scene.add(sc.Node2D(children=[sorter, dot("c", y=50)]))
    assert names(see()) == "bsac"
    parent.y_sort = True
    assert names(see()) == "bcsa"
    parent.y_sort = False
    assert names(see()) == "bsac"


@pytest.mark.parametrize(("y", "order"), [(-5, "as"), (500, "s")])
def test_a_nested_sorter_that_is_a_sprite_is_drawn(scene, see, y, order):
    scene.add(sc.Node2D(y_sort=True, children=[dot("s", y_sort=True, children=[below("a", y)])]))
    assert names(see()) == order


def test_nothing_is_drawn_of_a_huge_child_whose_clipping_parent_is_outside(scene, see):
    child = scene.add(sc.Node2D(position=(-200, 0), clip=((0, 0), (50, 50)))).add(sc.Sprite(size=5000))
    frame = see()
    assert (frame.visible, frame.why(child)) == ([], "clipped")


def test_tree_order_holds_for_sprites_that_are_reparented_in_different_frames(scene, see):
    sprites = [scene.add(dot(name)) for name in "ab"]
    parent = scene.add(sc.Node2D(children=[dot("c")]))
    scene.add_many(dot(y=900), count=100, parent=parent)
    for sprite, order in zip(sprites[::-1], ("acb", "cba"), strict=True):
        parent.add(sprite)
        assert names(see()) == order


def test_removing_one_sprite_of_300_000_touches_only_a_path_of_the_index(scene, eye):
    positions = np.random.default_rng(0).uniform(-5000, 5000, (300_000, 2))
    sprites = scene.add_many(sc.Sprite(size=8), positions=positions, parent=scene.add(sc.Node2D()))
    tested, bounds = scene.cull(eye, size=(100, 100)).stats.tested, scene._tree.flat.hierarchy
    arrays = bounds.blocks, bounds.branches, bounds.places, scene._tree.links
    before = [array.view(np.uint8).copy() for array in arrays]
    sprites[123_456].remove()
    assert scene.cull(eye, size=(100, 100)).stats.tested <= tested
    arrays = bounds.blocks, bounds.branches, bounds.places, scene._tree.links
    for old, new in zip(before, arrays, strict=True):
        changed = np.flatnonzero(old != new.view(np.uint8)[: len(old)]) // new.itemsize
        assert 0 < len(set(changed.tolist())) < 20


def test_children_behind_come_first_then_the_item_then_the_others(scene, see):
    behind = below("b", behind_parent=True, children=[below("c"), below("a", behind_parent=True)])
    scene.add(dot("e", children=[below("f"), behind, below("d", behind_parent=True)]))
    scene.add(dot("g", behind_parent=True))
    assert names(see()) == "abcdefg"


def test_z_is_added_to_the_parents_unless_it_is_absolute(scene, see):
    scene.add(dot("d", z_index=5, children=[below("c", z_index=-1), below("b", z_index=3, z_relative=False)]))
    scene.add(dot("a", z_index=2))
    assert names(see()) == "abcd"


def test_a_sum_of_z_beyond_its_range_does_not_wrap_around(scene, see):
    most = 2**31 - 1
    scene.add(dot("d", z_index=most, children=[below("e", z_index=most)]))
    scene.add(dot("a", z_index=-most, behind_parent=True, children=[below("b", z_index=-most)]))
    scene.add(dot("f", z_index=-most, screen_fixed=True))
    scene.add(dot("c"))
    assert names(see()).replace("ba", "ab") == "abcdef"


def test_a_sorter_orders_in_its_own_space_and_moves_other_subtrees_as_blocks(scene, see):
    block = below("b", -5, children=[below("c", 30), below("a", 30, behind_parent=True)])
    members = [below("f", 9, behind_parent=True), below("e", 0, behind_parent=True), block]
    scene.add(dot("d", y_sort=True, scale=(1, -1), children=members))
    assert names(see()) == "abcdef"


def test_top_level_items_follow_their_roots_others_and_precede_the_next_root(scene, see):
    first = dot("c", top_level=True, children=[dot("e", top_level=True), below("d")])
    scene.add(dot("a", children=[first, below("b")]))
    scene.add(dot("f"))
    assert names(see()) == "abcdef"


def test_a_top_level_item_inherits_visibility_only(scene, see):
    parent = scene.add(sc.Node2D(scale=0, z_index=9, tint=(0, 0, 0, 0), clip=((0, 0), (1, 1))))
    parent.add(dot("a", top_level=True))
    scene.add(dot("b"))
    frame = see()
    assert (names(frame), frame.pick((50, 50)).node.name) == ("ab", "b")
    assert frame._draw_list.pieces[["color", "clip"]].tolist() == [(2**32 - 1, -1)] * 2
    parent.visible = False
    assert names(see()) == "b"
