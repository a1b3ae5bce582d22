"""Real files against the oracle."""

import numpy as np
import pytest
from scene.animation import oracle
from scene.animation.puppets import plant

import sightcull as sc
from sightcull.formats.reading import read_document

FILES = ["AnimatedMorphCube", "BoxAnimated", "CesiumMan", "Fox", "InterpolationTest", "MorphStressTest"]
FILES += ["RiggedSimple", "SimpleMorph", "SimpleSkin", "robot_player"]


def path_of(data, name):
    return min(path for path in data.glob(f"gltf/*/{name}/**/*") if path.suffix in (".glb", ".gltf"))


@pytest.mark.parametrize("name", FILES)
def test_vertices_match_the_oracle_in_clips_and_fades(scene, data, name):
    document, random = read_document(path_of(data, name)), np.random.default_rng(4)
    *nodes, animator = plant(scene, document)
    nodes[0].position, nodes[0].rotation = (1e7, 5, -3), random.normal(size=4)
    durations = [clip.duration for clip in animator.clips]

    def check(pose):
        drawn = oracle.drawn_vertices(scene)
        for node, expected in oracle.document_vertices(document, pose, nodes[0].world_matrix).items():
            oracle.check_vertices(nodes[node], drawn[nodes[node]], expected)

    def pose_at(clip, time):
        return oracle.clip_pose(document, clip, time % (durations[clip] or 1))

    check(oracle.rest_pose(document))
    for old, clip in enumerate(animator.clips):
        new, (start, dt, other_start) = (old + 1) % len(durations), random.uniform(0, 3, 3)
        animator.play(clip, start=start)
        scene.step(dt)
        check(pose_at(old, start + dt))
        animator.play(animator.clips[new], start=other_start, fade=1, speed=-1)
        scene.step(0.3)
        check(oracle.blend(pose_at(old, start + dt + 0.3), pose_at(new, other_start - 0.3), 0.3))
    scene.validate()


@pytest.mark.parametrize("name", ["Fox", "CesiumMan", "robot_player"])
def test_bounds_are_close_to_the_pose(scene, data, name):
    root = scene.load(path_of(data, name))
    assert isinstance(root.children[-1], sc.Animator) and not root.children[-1].playing
    root.children[-1].play(start=0.4)
    model, vertices = max(oracle.drawn_vertices(scene).items(), key=lambda item: len(item[1]))
    assert np.linalg.norm(np.ptp(oracle.box_of(model), axis=0)) < 1.25 * np.linalg.norm(
        np.ptp(vertices, axis=0)
    )


def test_a_file_without_clips_has_no_animator_and_loads_no_kernel_for_one(scene, data):
    assert not scene.load(path_of(data, "Box")).find_all(sc.Animator)
    assert scene._tree.rigs is None
