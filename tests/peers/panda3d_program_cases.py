"""What whole programs do: actors that carry things, fog, and filters that move the camera."""

import gc
import weakref

import pytest
from panda3d import core
from peers.panda3d_stage import BEHIND_WALL, IN_SIGHT, OUTSIDE, Stage

from sightcull.adapters.panda3d import Culler


@pytest.fixture
def stage():
    with Stage() as stage:
        yield stage


@pytest.mark.parametrize("in_a_group", [False, True])
def test_what_a_joint_swings_into_view_is_drawn_in_that_frame(stage, in_a_group):
    character = core.Character("actor")
    bundle = character.get_bundle(0)
    skeleton = core.PartGroup(bundle, "<skeleton>")
    joint = core.CharacterJoint(character, bundle, skeleton, "hand", core.Mat4.ident_mat())
    stage.add((2, 4, 0), parent=stage.root.attach_new_node(character))
    hand = (stage.root.attach_new_node("group") if in_a_group else stage.root).attach_new_node("hand")
    stage.add((0, 0, 0), parent=hand)
    joint.add_net_transform(hand.node())
    control, pictures = core.NodePath("control"), []
    bundle.control_joint("hand", control.node())
    for place in (OUTSIDE, (0, -40, 0), (0, -50, 0), IN_SIGHT):
        control.set_pos(place)
        stage.check()
        pictures.append(stage.seen)
    assert (pictures[-1] != pictures[0]).any()


def test_fog_in_the_graph_gets_no_second_parent(stage, capfd):
    fog = core.Fog("fog")
    fog.set_linear_range(0, 9)
    stage.root.attach_new_node(fog)
    stage.root.set_fog(fog)
    stage.add(BEHIND_WALL)
    assert stage.counts() == (1, 0, 1)
    assert "parents" not in capfd.readouterr().err


def test_a_camera_is_followed_to_another_region(stage):
    stage.add(BEHIND_WALL)
    tasks, first = core.AsyncTaskManager.get_global_ptr(), stage.region
    assert stage.counts() == (1, 0, 1)
    stage.picture()
    first.camera = core.NodePath()
    tasks.poll()
    assert stage.culler.stats.objects == 0 and first.get_cull_callback() is None
    stage.window.remove_display_region(first)
    stage.region = stage.window.make_display_region()
    stage.region.camera = stage.camera
    tasks.poll()
    assert stage.counts() == (1, 0, 1)


def test_a_culler_outlives_its_window(stage):
    buffer = stage.window.make_texture_buffer("buffer", 16, 16)
    camera = stage.root.attach_new_node(core.Camera("second"))
    buffer.make_display_region().camera = camera
    with Culler(camera) as culler:
        stage.picture()
        assert culler.stats.drawn == 1
        stage.window.engine.remove_window(buffer)
        del buffer
        stage.picture()
        core.AsyncTaskManager.get_global_ptr().poll()
        assert culler.stats.drawn == 0


def test_a_closed_culler_leaves_no_task_and_is_freed():
    with Stage() as stage:
        stage.picture()
    culler, stage = weakref.ref(stage.culler), None
    gc.collect()
    assert culler() is None and not core.AsyncTaskManager.get_global_ptr().find_tasks("sightcull")
