"""What is culled, and following edits."""

import numpy as np
import pytest
from panda3d import core
from peers.panda3d_stage import BEHIND_WALL, IN_SIGHT, OUTSIDE, Stage, card, model

import sightcull as sc
from sightcull.adapters.panda3d import Culler


@pytest.fixture
def stage():
    with Stage() as stage:
        yield stage


def test_what_is_culled_is_never_drawn(stage):
    for place in (IN_SIGHT, OUTSIDE, BEHIND_WALL):
        stage.add(place)
    stage.picture()
    assert stage.geoms_drawn() == 2
    assert stage.counts() == (2, 1, 1) and stage.geoms_drawn() == 3
    stage.culler.culling = sc.Culling(occlusion="off", hierarchy=False)
    assert stage.counts() == (3, 1, 0)


def test_each_edit_of_the_tree_shows_in_the_next_frame(stage):
    group = core.NodePath("group")
    cube = stage.add(BEHIND_WALL, parent=group)
    assert stage.counts() == (1, 0, 0)
    group.reparent_to(stage.root)
    assert stage.counts() == (1, 0, 1)
    group.set_y(-5)
    assert stage.counts() == (2, 0, 0)
    group.hide()
    assert stage.counts() == (1, 0, 0)
    cube.show_through()
    assert stage.counts() == (2, 0, 0)
    cube.reparent_to(stage.root)
    assert stage.counts() == (1, 0, 1)
    stage.wall.stash()
    assert stage.counts() == (1, 0, 0)
    stage.wall.unstash()
    stage.wall.hide(core.BitMask32.bit(3))
    assert stage.counts() == (1, 0, 1)
    stage.camera.node().camera_mask = core.BitMask32.bit(3)
    assert stage.counts() == (1, 0, 0)


def test_a_branch_that_changes_out_of_view_is_caught_up_with(stage):
    stage.add(BEHIND_WALL)
    group = stage.root.attach_new_node("outer").attach_new_node("inner")
    stage.wall.reparent_to(group)
    leaver = stage.add(IN_SIGHT, parent=group)
    assert stage.counts() == (2, 0, 1)
    stage.wall.set_y(-5)
    leaver.remove_node()
    stage.add((0, -3, 0), parent=group)
    assert stage.counts() == (1, 2, 0)
    stage.camera.set_h(180)
    assert stage.counts() == (2, 1, 0)
    stage.camera.set_h(0)
    stage.add((3, -3, 0), parent=group)
    stage.check()
    group.get_parent().set_h(180)
    assert stage.counts() == (3, 0, 1)


def test_vertices_are_followed_with_or_without_their_nodes_knowing(stage):
    shape = model(sc.box())
    held = shape.node().modify_geom(0).modify_vertex_data()
    shape.reparent_to(stage.root)
    shape.set_pos(BEHIND_WALL)
    assert stage.counts() == (1, 0, 1)
    held.transform_vertices(core.Mat4.translate_mat(0, -5, 0))
    assert stage.counts() == (2, 0, 0)
    shape.node().modify_geom(0).modify_vertex_data().transform_vertices(core.Mat4.translate_mat(0, 5, 0))
    assert stage.counts() == (1, 0, 1)
    stage.wall.node().modify_geom(0).transform_vertices(core.Mat4.scale_mat(0.1))
    assert stage.counts() == (2, 0, 0)


def test_the_graph_is_left_as_it_was(stage):
    hidden, seen = stage.add(BEHIND_WALL), stage.add(IN_SIGHT, parent=stage.root.attach_new_node("group"))
    stage.check()
    stage.picture()
    assert not hidden.is_hidden() and not stage.root.node().bounds_stale
    assert [each.node().get_num_parents() for each in (hidden, seen, stage.wall)] == [1, 1, 1]
    assert str(seen) == "render/group/model"
    ray, hits = stage.root.attach_new_node(core.CollisionNode("ray")), core.CollisionHandlerQueue()
    ray.node().add_solid(core.CollisionRay(0.1, 6, 0.2, 0, 1, 0))
    ray.node().from_collide_mask = core.GeomNode.get_default_collide_mask()
    traverser = core.CollisionTraverser()
    traverser.add_collider(ray, hits)
    hidden.set_y(9)
    traverser.traverse(stage.root)  # which also brings all bounds up to date
    assert hits.entries[0].get_into_node_path() == hidden
    assert stage.counts() == (2, 0, 1)


def test_draw_order_is_kept_and_instances_are_each_drawn(stage):
    stage.add(BEHIND_WALL)
    pictures, groups = set(), [stage.root.attach_new_node("group") for _ in range(3)]
    panes = [stage.add(IN_SIGHT, card(1, 1), parent=group) for group in groups]
    for pane, color in zip(panes, np.eye(3).tolist(), strict=True):
        pane.set_color(*color, 0.5)
        pane.set_transparency(True)
        pane.set_depth_write(False)
        pane.set_bin("unsorted", 0)
    for edit in (
        lambda: None,
        lambda: groups[2].reparent_to(stage.root, -1),
        lambda: panes[0].instance_to(groups[1]),
    ):
        edit()
        assert stage.check().culled_occlusion == 1
        pictures.add(stage.seen.tobytes())
    assert len(pictures) == 3


def test_occluders_can_be_chosen(stage):
    stage.add(BEHIND_WALL)
    stage.culler.set_occluder(stage.root, False)
    assert stage.counts() == (2, 0, 0)
    stage.culler.set_occluder(stage.wall, True)
    assert stage.counts() == (1, 0, 1)
    stage.culler.set_occluder(stage.wall, None)
    assert stage.counts() == (2, 0, 0)
    stage.culler.set_occluder(stage.root, None)
    assert stage.counts() == (1, 0, 1)


def test_a_crowd_with_little_hidden_is_left_to_panda3d(stage):
    stage.add(BEHIND_WALL)
    for x in np.linspace(-1, 1, 1001):
        stage.add((x, 3, -1.5))
    assert stage.counts() == (1003, 0, 0)


@pytest.mark.parametrize(("seed", "offset"), [(0, 0), (1, 0), (2, 3000)])
def test_random_edits_never_change_the_picture(stage, seed, offset):
    chance, world = np.random.default_rng(seed), stage.root.attach_new_node("world")
    world.set_x(offset)
    stage.camera.reparent_to(world)
    groups = [world.attach_new_node("group") for _ in range(8)]
    nodes, shapes = list(groups), [stage.cube, stage.cube, card(5, 4)]
    flat = core.OrthographicLens()
    flat.set_film_size(10, 6)
    flat.set_near_far(0, 30)
    lenses = [flat, *[stage.camera.node().get_lens().make_copy()] * 3]

    def pick(items):
        return items[chance.integers(len(items))]

    def place():
        return chance.uniform(-7, 7, 3) * (1, 1, 0.2)

    def edit(kind, node):
        if kind == 0:
            parent = pick([pick(groups), pick(groups), node])
            parent = pick([parent, parent.attach_new_node(core.ModelRoot("file"))])
            nodes.append(stage.add(place(), pick(shapes), parent=parent, color=chance.random(3)))
        elif kind == 1:
            node.set_pos(*place())
        elif kind == 2:
            node.set_hpr_scale(*chance.uniform(-40, 40, 3) * (9, 1, 1), pick([1, 2, -1]), 1, 1)
        elif kind == 3:
            pick(
                [node.hide, node.show, node.show, node.show_through, node.clear_transform][
                    : 4 + (node in groups)
                ]
            )()
        elif kind == 4:
            node.set_two_sided(chance.random() < 0.5)
            node.set_transparency(chance.random() < 0.3)
            node.set_alpha_scale(0.6)
        elif node not in groups and not node.is_ancestor_of(parent := pick([*nodes, core.NodePath("away")])):
            node.reparent_to(parent)

    for _ in range(80):
        edit(0, pick(nodes))
    totals = np.zeros(3)
    for _ in range(60):
        for _ in range(4):
            edit(chance.integers(6), pick(nodes))
        # Never quite level: Mesa may give a stray depth to a face that is seen exactly edge-on.
        stage.camera.set_pos_hpr(*place(), chance.uniform(0, 360), *chance.uniform(-9, 9, 2))
        stage.camera.node().set_lens(pick(lenses))
        totals += stage.counts()
    assert totals.min() > 60


def test_closing_gives_the_region_back(stage):
    stage.add(BEHIND_WALL)
    stage.culler.close()
    stage.picture()
    assert stage.region.get_cull_callback() is None and stage.geoms_drawn() == 2
    with Culler(stage.camera) as again:
        stage.picture()
        assert again.stats.culled_occlusion == 1


def test_bad_arguments_are_named(stage):
    for error, words, attempt in [
        (TypeError, "camera must be a NodePath", lambda: Culler(stage.region)),
        (TypeError, "must lead to a Camera", lambda: Culler(stage.root)),
        (ValueError, "empty", lambda: Culler(core.NodePath())),
        (ValueError, "no display region", lambda: Culler(core.NodePath(core.Camera("new")))),
        (ValueError, "already has a cull callback", lambda: Culler(stage.camera)),
        (TypeError, "occluder must be", lambda: stage.culler.set_occluder(stage.wall, "yes")),
    ]:
        with pytest.raises(error, match=words):
            attempt()
