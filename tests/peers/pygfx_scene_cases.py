"""What is culled, and following edits."""

import gc
import runpy
import weakref

import numpy as np
import pygfx as gfx
import pytest
from peers.manual import REPOSITORY, run_page
from peers.pygfx_stage import BEHIND_WALL, IN_SIGHT, OUTSIDE, Stage
from pygfx.renderers.wgpu.engine import renderer as engine

import sightcull as sc
from sightcull.adapters.pygfx import Culler


@pytest.fixture
def stage():
    stage = Stage()
    with stage.culler:
        yield stage


def test_what_is_culled_is_never_given_to_pygfx(stage):
    meshes = [stage.add(place) for place in (IN_SIGHT, OUTSIDE, BEHIND_WALL)]
    stage.picture()
    assert [mesh.uniform_buffer._wgpu_object is not None for mesh in meshes] == [True, False, False]
    assert stage.counts() == (2, 1, 1)
    stage.culler.culling = sc.Culling(occlusion="off", hierarchy=False)
    assert stage.counts() == (3, 1, 0)
    stage.culler.culling = sc.Culling(frustum=False)
    assert stage.counts() == (4, 0, 0)


def test_each_edit_of_the_tree_shows_in_the_next_frame(stage):
    group = gfx.Group()
    mesh = stage.add(BEHIND_WALL, parent=group)
    assert stage.counts() == (1, 0, 0)
    stage.scene.add(group)
    assert stage.counts() == (1, 0, 1)
    group.local.z = 5
    assert stage.counts() == (2, 0, 0)
    group.visible = False
    assert stage.counts() == (1, 0, 0)
    stage.scene.add(mesh)
    assert stage.counts() == (1, 0, 1)
    stage.wall.visible = False
    assert stage.counts() == (1, 0, 0)
    stage.wall.visible = True
    gfx.Group().add(stage.scene).local.z = 100
    assert stage.counts() == (1, 1, 0) and not stage.seen.any()  # one is drawn, or pygfx would not clear


def test_a_buffer_that_was_never_uploaded_is_followed(stage):
    mesh = stage.add(OUTSIDE, geometry=gfx.box_geometry())
    for step, drawn in ((1, 1), (-34, 2)):
        mesh.geometry.positions.data[:, 2] += step
        mesh.geometry.positions.update_full()
        stage.picture()
        assert stage.culler.stats.drawn == drawn
    mesh.geometry.positions = gfx.Buffer(mesh.geometry.positions.data - np.float32([0, 0, 5]))
    assert stage.counts() == (1, 0, 1)
    stage.wall.geometry.indices.draw_range = 0, 1
    assert stage.counts() == (2, 0, 0)


def test_a_slit_is_judged_at_the_size_that_is_drawn(stage):
    stage.wall.local.x = -2.5 + 0.01
    stage.add((2.5 + 0.045, 0, -5), geometry=stage.wall.geometry, color="#888")
    stage.add(BEHIND_WALL)
    hidden = []
    for size, scale, rect in (((80, 48), 1, None), ((80, 48), 2, None), ((240, 144), 1, (8, 8, 80, 48))):
        stage.renderer.target.set_logical_size(*size)
        stage.renderer.pixel_scale = scale
        hidden.append(stage.check(rect=rect).culled_occlusion)
    assert hidden == [1, 0, 1]


def test_a_move_in_a_before_render_handler_is_seen(stage):
    mesh = stage.add(OUTSIDE)

    def arrive(_):
        mesh.local.position = IN_SIGHT

    stage.renderer.add_event_handler(arrive, "before_render")
    assert stage.counts() == (2, 0, 0)
    stage.renderer.remove_event_handler(arrive, "before_render")


def test_occluders_can_be_chosen(stage):
    stage.add(BEHIND_WALL)
    stage.culler.set_occluder(stage.scene, False)
    assert stage.counts() == (2, 0, 0)
    stage.culler.set_occluder(stage.scene, None)
    stage.wall.geometry = gfx.plane_geometry(5, 4, 60, 60)  # too fine to be worth it
    assert stage.counts() == (2, 0, 0)
    stage.culler.set_occluder(stage.wall, True)
    assert stage.counts() == (1, 0, 1)


@pytest.mark.parametrize(("seed", "offset"), [(0, 0), (1, 3000)])
def test_random_edits_never_change_the_picture(stage, seed, offset):
    chance = np.random.default_rng(seed)
    materials = [
        gfx.MeshBasicMaterial(color=tuple(chance.random(3)), side=side, alpha_mode=mode)
        for side, mode in [("front", "solid"), ("both", "auto"), ("back", "solid"), ("both", "auto")]
    ]
    world = gfx.Group().add(stage.camera)
    world.local.x = offset
    stage.scene.add(world)
    nodes = [world]

    def pick(items):
        return items[chance.integers(len(items))]

    def edit(kind, node):
        if kind == 0:
            mesh = gfx.Mesh(pick([stage.cube, stage.cube, stage.wall.geometry]), pick(materials))
            mesh.local.position = chance.uniform(-6, 6, 3) * (1, 0.2, 1)
            nodes.append(mesh)
            pick([world, world, node]).add(mesh)
        elif node is world:
            pick(materials).opacity = pick([1, 1, 0.5])
        elif kind == 1:
            node.local.position = chance.uniform(-6, 6, 3) * (1, 0.2, 1)
        elif kind == 2:
            node.local.euler_y, node.local.scale = chance.uniform(0, 7), (pick([1, 2, -1]), 1, 1)
        elif kind == 3:
            node.visible, node.material = chance.random() < 0.8, pick(materials)
        elif (parent := pick([world, *nodes, gfx.Group()])) not in list(node.iter()):
            parent.add(node)

    for _ in range(40):
        edit(0, pick(nodes))
    totals = np.zeros(3)
    for step in range(30):
        for _ in range(3):
            edit(chance.integers(5), pick(nodes))
        stage.camera.local.position = chance.uniform(-7, 7, 3) * (1, 0.1, 1)
        stage.camera.look_at((offset, 0, 0))
        stage.camera.fov, stage.camera.width, stage.camera.height = 60 * (step % 4 > 0), 6, 6
        totals += stage.counts()
    assert totals.min() > 30


def test_closing_leaves_the_renderer_as_it_was_and_keeps_nothing_alive():
    stage = Stage()
    mesh = weakref.ref(stage.add(OUTSIDE, geometry=gfx.box_geometry()))
    stage.culler.set_occluder(mesh(), True)
    with stage.culler, Culler(stage.renderer, other := gfx.Scene()) as second:
        other.add(stage.add(OUTSIDE), stage.add(IN_SIGHT))
        stage.renderer.render(other, stage.camera)
        assert (stage.counts(), second.stats.culled_frustum) == ((1, 1, 0), 1)
        stage.scene.remove(mesh())
        stage.picture()
        gc.collect()
        assert mesh() is None
    assert not {"render", "dispatch_event"} & set(vars(stage.renderer))
    assert engine.FlatScene.__module__ == engine.__name__
    with pytest.raises(RuntimeError, match="closed"):
        stage.culler.set_occluder(stage.wall, True)


def test_bad_arguments_are_named(stage):
    for error, words, attempt in [
        (TypeError, "renderer comes first", lambda: Culler(stage.scene, stage.renderer)),
        (TypeError, "scene must be", lambda: Culler(stage.renderer, sc.Culling())),
        (ValueError, "already has a Culler", lambda: Culler(stage.renderer, stage.scene)),
        (ValueError, "gpu", lambda: setattr(stage.culler, "culling", sc.Culling(occlusion="gpu"))),
        (TypeError, "node must be", lambda: stage.culler.set_occluder("wall", True)),
    ]:
        with pytest.raises(error, match=words):
            attempt()


def test_the_example():
    yard = runpy.run_path(str(REPOSITORY / "examples" / "pygfx_culling.py"))["Yard"](crates=60, size=(80, 48))
    yard.draw()
    seen, stats = yard.renderer.snapshot().copy(), yard.culler.stats
    assert stats.drawn and stats.culled_frustum and stats.culled_occlusion
    yard.culler.close()
    yard.renderer.render(yard.scene, yard.camera)
    assert (seen == yard.renderer.snapshot()).all()


def test_the_manual():
    assert run_page("pygfx.md")["stats"].culled_occlusion == 1
