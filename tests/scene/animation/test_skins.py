"""Skins follow their joints, whatever is done to either."""

import weakref

import numpy as np
import pytest
from memory import leaked_by
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.animation import oracle
from scene.animation.puppets import Puppet, arm, arm_mesh, plant, turn

import sightcull as sc
from sightcull.scene.extents import extents


def tip(scene, model):
    scene.validate()
    return tuple(oracle.drawn_vertices(scene)[model][-2:].mean(axis=0).round(5))


def test_a_hat_follows_a_joint_and_a_script_needs_no_animator(scene, puppet):
    hat = puppet.wrist.add(sc.Model(sc.box(0.1), position=(0, 1, 0)))
    puppet.animator.play("wave")
    scene.step(0.7)
    assert hat.world_position == pytest.approx(tip(scene, puppet.skin), abs=1e-5)
    assert oracle.box_of(hat).mean(axis=0) == pytest.approx(hat.world_position, abs=1e-5)
    puppet.animator.remove()
    puppet.shoulder.rotation, puppet.elbow.rotation = turn(0), turn(-np.pi / 2)
    assert tip(scene, puppet.skin) == (2, 1, 0)


def test_the_root_moves_a_skin_and_its_own_node_does_not(scene, puppet):
    puppet.skin.position, puppet.skin.scale = (5, 5, 5), (0, -1, 2)
    puppet.root.position = (1, 0, 0)
    assert tip(scene, puppet.skin) == (1, 3, 0)
    assert not scene.cull(sc.Camera3D(position=(0, 0, 9)))._draw_list.batches[0].mirrored


def test_a_lost_joint_is_stood_in_for_by_the_one_above_and_at_last_by_the_model(scene, puppet):
    puppet.elbow.rotation, puppet.wrist.position, puppet.skin.position = (
        turn(-np.pi / 2),
        (0, 5, 0),
        (0, 0, 7),
    )
    puppet.wrist.detach()
    assert tip(scene, puppet.skin) == (2, 1, 0)
    puppet.elbow.add(puppet.wrist)
    assert tip(scene, puppet.skin) == (6, 1, 0)
    puppet.elbow.remove()
    scene.add_many(sc.Node3D(position=(50, 0, 0)), count=2)  # they take over the joints' rows
    assert tip(scene, puppet.skin) == (0, 3, 0)
    assert tip(scene, scene.add_many(puppet.skin, count=1)[0]) == (0, 3, 7)
    puppet.shoulder.remove()
    assert tip(scene, puppet.skin) == (0, 3, 7)


def test_a_skin_keeps_its_joints_for_any_mesh_that_can_follow_them(scene, puppet):
    puppet.shoulder.position, puppet.skin.morph_weights = (1, 0, 0), (0, 10)
    puppet.skin.mesh, puppet.skin.material = arm_mesh(), None
    assert tip(scene, puppet.skin) == (1, 3, 3)
    puppet.skin.mesh = sc.box()
    assert extents(scene).boxes[0] == pytest.approx(sc.box().bounds)
    puppet.skin.mesh = arm_mesh()
    assert tip(scene, puppet.skin) == (1, 3, 0)


def test_a_character_takes_its_fade_to_its_copies_and_to_another_scene(scene, puppet):
    for clip in ("wave", "puff", "reach"):
        puppet.animator.play(clip, fade=1)
        scene.step(0.3)
    puppet.root.detach()
    twin, traveller = puppet.copies(scene, 2)
    with sc.Scene() as other:
        other.add(traveller.root)
        for dt in (0.3, 1):
            scene.step(dt)
            other.step(dt)
            assert np.array_equal(
                oracle.drawn_vertices(scene)[twin.skin], oracle.drawn_vertices(other)[traveller.skin]
            )
        traveller.animator.stop()
        assert tip(other, traveller.skin) == (0, 3, 0)
    assert puppet.animator.time == 0.3


def test_copies_share_a_batch_and_get_no_objects_and_only_what_is_seen_is_posed(scene, puppet, camera):
    puppet.animator.play("wave")
    objects = len(scene._tree._nodes)
    scene.add_many(puppet.root, positions=[(x, 0, 0) for x in (1, 2, *range(100, 300))])
    scene.step(0.5)
    frame = scene.cull(camera)
    (batch,), poses = frame._draw_list.batches, frame._draw_list.poses.copy()
    assert (batch.stop, len(poses), len(scene._tree._nodes)) == (3, 3 * batch.posing.rows, objects)
    scene.step(0.5)
    scene.cull(camera)
    assert np.array_equal(frame._draw_list.poses, poses)


def test_still_characters_run_no_kernel(scene, puppet, camera):
    puppet.animator.play("reach", loop=False)
    scene.step(2)
    scene.cull(camera)
    scene._tree.spans = spans = []
    camera.position += (1, 0, 0)
    scene.step(1)
    scene.cull(camera)
    assert spans == []


def test_custom_bounds_and_the_margin_are_in_the_models_space(scene, puppet):
    puppet.skin.scale, puppet.skin.bounds_margin, puppet.shoulder.position = 2, 0.5, (10, 0, 0)
    scene.validate()
    assert oracle.box_of(puppet.skin) == pytest.approx(np.array([(8.8, -1, -1), (11.2, 4, 1)]), abs=1e-3)
    puppet.skin.custom_bounds = ((0, 0, 0), (1, 1, 1))
    puppet.animator.play("wave")
    scene.step(1)
    assert oracle.box_of(puppet.skin) == pytest.approx(np.array([(-1, -1, -1), (3, 3, 3)]), abs=1e-3)


def test_a_pose_that_overflows_is_visible(scene, puppet, camera):
    puppet.root.position, puppet.shoulder.scale, puppet.elbow.scale = (0, 0, 500), 1e200, 1e200
    frame = scene.cull(camera)
    assert frame.visible == [puppet.skin]
    assert frame.pick((0, 0)) is None


def test_picks_and_extents_use_the_pose(scene, puppet, camera):
    puppet.animator.play("reach", start=0.5)
    puppet.skin.morph_weights = (0, 5)
    x, y, z = oracle.drawn_vertices(scene)[puppet.skin][-4:].mean(axis=0)
    hit = scene.pick((x, y, 9), (0, 0, -1))
    assert (hit.node, hit.distance) == (puppet.skin, pytest.approx(9 - z, abs=1e-5))
    assert scene.pick((0, 2.8, 9), (0, 0, -1)) is None
    assert extents(scene).boxes[0] == pytest.approx(oracle.box_of(puppet.skin), abs=1e-3)
    camera.position = (x, y, 9)
    frame = scene.cull(camera, size=(9, 9))
    puppet.animator.stop()
    scene.cull(camera)
    assert frame.pick((4, 4)).distance == pytest.approx(9 - z, abs=1e-5)


def test_blended_skins_are_sorted_by_their_poses(scene, puppet, camera):
    puppet.skin.color = (1, 1, 1, 0.5)
    (other,) = puppet.copies(scene, 1)
    other.root.position, other.shoulder.position = (0, 0, 1), (0, 0, -2)
    assert scene.cull(camera).visible == [other.skin, puppet.skin]


def test_a_limb_that_reaches_into_view_is_drawn_alike_far_away_and_mirrored(renderer):  # noqa: F811
    pictures = []
    for origin, side in ((0, 1), (1e7, 1), (0, -1)):
        scene = sc.Scene()
        puppet, seen = Puppet.added_to(scene), []
        puppet.root.position, puppet.root.scale = (origin, 0, origin), (8 * side, 8, 8)
        camera = sc.Camera3D(position=(origin + 24 * side, -8, origin + 12))
        puppet.animator.play("reach", loop=False)
        for _ in range(5):
            frames = [
                scene.cull(camera, size=(40, 40), culling=each) for each in (sc.Culling(), sc.Culling.OFF)
            ]
            picture = renderer.render(frames[0])
            assert np.array_equal(picture, renderer.render(frames[1]))
            seen.append(frames[0].stats.drawn)
            scene.step(0.25)
        assert (seen[0], seen[-1]) == (0, 1)
        pictures.append(picture[:, ::side])
    assert (pictures[0][..., 0] == 255).sum() > 20
    assert np.array_equal(pictures[0], pictures[1]) and np.array_equal(pictures[0], pictures[2])


def test_memory_is_flat_when_characters_come_and_go(scene, camera):
    assets = []

    def churn():
        for _ in range(10):
            root, *_, animator = plant(scene, arm())
            animator.play("wave")
            crowd = scene.add_many(root, count=30)
            scene.step(0.1)
            scene.cull(camera, passive=True)
            assets[:] = weakref.ref(animator.clip), weakref.ref(root.find("skin").mesh)
            crowd.remove()
            root.remove()

    assert leaked_by(churn) < 3000
    assert [each() for each in assets] == [None, None]
