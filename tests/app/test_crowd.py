import numpy as np
import pytest

import sightcull as sc
from sightcull.app.demos import DEMOS
from sightcull.app.demos.crowd.grounds import HALF_WIDTH, RADII


def people_in(scene):
    return sc.Nodes(animator.parent for animator in scene.root.find_all(sc.Animator))


def clips_in(scene):
    return np.array([animator.clip.name for animator in scene.root.find_all(sc.Animator)])


def stroll(scene):
    for _ in range(40):
        scene.step(0.05)


@pytest.fixture(scope="module")
def park():
    """After two seconds, with the clips that it began with."""
    with DEMOS["crowd"](1) as scene:
        first_clips = clips_in(scene)
        stroll(scene)
        yield scene, first_clips


def test_a_thousand_people_change_their_gaits_and_keep_to_the_paths_and_apart(park):
    scene, first_clips = park
    places, clips = people_in(scene).positions[:, ::2], clips_in(scene)
    assert len(places) == 1_000 and set(clips) == {"walk", "run", "idle", "wave"}
    assert 100 < (clips != first_clips).sum() < 400
    assert (abs(np.linalg.norm(places, axis=1)[:, None] - RADII).min(axis=1) < HALF_WIDTH).all()
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(1_000)
    assert (gaps.min(axis=1) < 0.3).sum() < 20


def test_the_crowd_is_the_same_at_any_number_of_threads(park):
    with DEMOS["crowd"](8) as scene:
        stroll(scene)
        alone, together = (each.root.find_all(sc.Node3D).world_positions for each in (park[0], scene))
        np.testing.assert_array_equal(alone, together)


def test_inspect_lists_each_clip_once(sightcull, park, monkeypatch):
    monkeypatch.setitem(DEMOS, "crowd", lambda threads: park[0])
    result = sightcull("inspect", "demo:crowd", "--json").json
    assert [clip["name"] for clip in result["clips"]] == ["walk", "run", "idle", "wave"]
    assert (result["skins"], result["morph_targets"]) == (50, 0)
