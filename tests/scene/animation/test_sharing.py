"""What a file uses many times is stored, and worked out, once."""

import tracemalloc
from dataclasses import replace

import numpy as np
from scene.animation.puppets import arm, plant, track

from sightcull.assets.deformation import Skeleton
from sightcull.assets.keyframes import Animation
from sightcull.scene.animation import deformers
from sightcull.scene.animation.rigging import armatures_of


def test_keys_that_tracks_and_clips_share_are_stored_once(scene, puppet):
    long = track("position", np.arange(20_000), np.arange(60_000).reshape(-1, 3))
    clips = [Animation(str(number), (2, 3, 4), (long,) * 3) for number in range(20)]
    document = replace(arm(), animations=clips)
    tracemalloc.start()
    try:
        *_, wrist, animator = plant(scene, document)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()
    animator.play("19", start=2)
    assert wrist.position == (6, 7, 8)


def test_a_mesh_is_surveyed_once_for_all_its_skins(scene, monkeypatch):
    surveyed, survey = [], deformers._survey
    monkeypatch.setattr(deformers, "_survey", lambda mesh: surveyed.append(mesh) or survey(mesh))
    document = arm()
    for _ in range(3):
        plant(scene, document)
    assert len(surveyed) == 1
    scene.validate()


def test_each_joint_knows_the_nearest_joint_above_it():
    random = np.random.default_rng(2)
    parents = np.array([-1, *(random.integers(max(0, node - 4), node) for node in range(1, 60))], np.int32)
    skins = {
        1 + n: Skeleton(random.permutation(60)[: 1 + 3 * n], np.zeros((1 + 3 * n, 3, 4))) for n in range(12)
    }
    for skeleton, armature in armatures_of(replace(arm(), parents=parents, skins=skins)).items():
        joints = skeleton.joints.tolist()
        for node, above in zip(parents[joints], armature.above, strict=True):
            while node >= 0 and node not in joints:
                node = parents[node]
            assert above == (joints.index(node) if node >= 0 else -1)
