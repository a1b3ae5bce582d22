import dataclasses
import gc
import json
import math
import pickle
import sys

import numpy as np
import pytest

import sightcull as sc

AWAY = (500, 0, 0)


def model(**options):
    return sc.Model(sc.box(), **options)


def test_why_gives_the_first_reason_and_stats_add_up(scene, camera):
    camera.layers = 1
    hidden_group = scene.add(sc.Node3D(visible=False))
    nodes = [
        scene.add(model()),
        scene.add(model(position=AWAY)),
        scene.add(model(position=AWAY, layers=2)),
        hidden_group.add(sc.Node()).add(model(position=AWAY, layers=2)),
    ]
    frame = scene.cull(camera)
    assert [frame.why(node) for node in nodes] == ["drawn", "outside", "other layer", "hidden"]
    assert frame.why(nodes[0]) is sc.Reason.DRAWN
    stats = frame.stats
    assert (stats.nodes, stats.tested, stats.drawn, stats.culled_frustum, stats.triangles) == (7, 3, 1, 1, 12)
    assert list(stats.ms) == ["update", "cull", "occlusion", "batch", "lights", "detail"]
    assert nodes[3].visible, "the node's own switch is untouched"


def test_stats_are_read_only_and_can_be_stored(scene, camera):
    stats = scene.cull(camera).stats
    assert json.loads(json.dumps(dataclasses.asdict(stats)))["ms"] == pickle.loads(pickle.dumps(stats)).ms
    with pytest.raises(TypeError):
        stats.ms["cull"] = 0


def test_why_answers_for_the_frames_moment_or_raises(scene, camera):
    drawn, moved, hidden = (
        scene.add(model()),
        scene.add(model(position=AWAY)),
        scene.add(model(position=AWAY)),
    )
    frame = scene.cull(camera)
    drawn.visible = hidden.visible = False
    moved.position = (0, 0, 0)
    later = scene.add(model())
    assert frame.why(hidden) == "outside"
    scene.cull(camera)
    assert (frame.why(drawn), frame.why(moved)) == ("drawn", "outside")
    for node in (hidden, later, scene.add(model())):
        with pytest.raises(sc.StaleFrameError):
            frame.why(node)
    for node, cause in ((camera, "draws nothing"), (model(), "not in this frame's scene"), (5, "Node")):
        with pytest.raises(sc.SightcullError, match=cause):
            frame.why(node)


def test_entered_and_exited_belong_to_each_camera_and_ignore_passive_culls(scene, camera):
    here, there, doomed = scene.add(model()), scene.add(model(position=AWAY)), scene.add(model())
    other = scene.add(sc.Camera3D(position=(500, 0, 10)))
    first = scene.cull(camera)
    assert (first.entered, first.exited, scene.cull(other).entered) == ([here, doomed], [], [there])
    here.position, there.position = AWAY, (0, 0, 0)
    doomed.remove()
    heir = scene.add(model())
    for passive in (True, False):
        frame = scene.cull(camera, passive=passive)
        assert (frame.entered, frame.exited) == ([there, heir], [here])
    frame = scene.cull(camera)
    assert (frame.entered, frame.exited, scene.cull(other).exited) == ([], [], [there])


@pytest.mark.parametrize(
    "edit",
    [
        {"bounds_margin": 30},
        {"custom_bounds": [(-40, 0, 0), (-39, 1, 1)]},
        {"scale": 70},
        {"mesh": sc.box(70)},
        {"position": (0, 0, 0)},
    ],
)
def test_an_edit_that_reaches_into_view_counts_in_that_frame(scene, camera, edit):
    scene.add_many(model(), positions=np.random.default_rng(0).uniform(100, 200, (2000, 3)))
    node = scene.add(model(position=(40, 0, 0)))
    assert not scene.cull(camera).visible
    for name, value in edit.items():
        setattr(node, name, value)
    assert scene.cull(camera).visible == [node]


def test_a_camera_follows_its_parent_and_ignores_scale(scene):
    ahead, _ = scene.add(model(position=(-20, 0, 0))), scene.add(model(position=(0, 0, -20)))
    rig = scene.add(sc.Node3D(rotation=sc.Quat.from_euler(y=math.pi / 2), scale=0.001))
    camera = rig.add(sc.Camera3D())
    assert scene.cull(camera).visible == [ahead]
    rig.scale = 0
    with pytest.raises(ValueError, match="scale"):
        scene.cull(camera)


def test_a_matrix_that_overflows_is_kept_and_harms_no_neighbour(scene, camera):
    huge = scene.add(sc.Node3D(scale=1e300)).add(sc.Node3D(scale=1e300)).add(model(position=(1, 0, 0)))
    others = scene.add_many(model(), positions=np.arange(2000)[:, None] * AWAY)
    frame = scene.cull(camera)
    assert frame.visible == [huge, others[0]]
    assert frame.pick((640, 360)).node is others[0]


def test_a_frame_tests_what_is_near_the_view_however_large_the_world(scene, camera):
    grid = np.mgrid[-1000:1000:4, 0:1, -1000:1000:4].reshape(3, -1).T
    scene.add_many(model(), positions=grid)
    culled, swept, off = (
        scene.cull(camera, culling=culling).stats
        for culling in (
            sc.Culling(occlusion="off"),
            sc.Culling(hierarchy=False, occlusion="off"),
            sc.Culling.OFF,
        )
    )
    assert culled.tested < 2 * culled.drawn < 1500
    assert (swept.tested, swept.drawn, off.tested, off.drawn) == (250_000, culled.drawn, 0, 250_000)


@pytest.mark.parametrize(("occlusion", "most"), [("off", 500), ("cpu", 1500), ("gpu", 1500)])
def test_a_frame_runs_no_python_for_each_node(scene, camera, occlusion, most):
    scene.culling = sc.Culling(occlusion=occlusion)

    def calls_in_a_frame(count):
        nodes = scene.add_many(model(), positions=np.random.default_rng(0).uniform(-3, 3, (count, 3)))
        for _ in range(2):
            scene.cull(camera)
        calls = []
        gc.collect()  # or the finalisers of other tests' garbage are counted
        sys.setprofile(lambda *event: calls.append(event))
        nodes.positions += 0.1
        scene.cull(camera)
        sys.setprofile(None)
        return len(calls)

    assert calls_in_a_frame(2000) < 1.3 * calls_in_a_frame(600) < most


def test_an_interrupted_frame_loses_no_edit(scene, camera, monkeypatch):
    nodes = scene.add_many(model(), count=5000)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(scene._tree.index, "put", interrupt)
        with pytest.raises(KeyboardInterrupt):
            scene.cull(camera)
    frame = scene.cull(camera)
    assert (frame.visible, frame.stats.culled_frustum) == (nodes, 0)


def test_counts_stay_right_through_many_layer_masks(scene, camera):
    nodes = scene.add_many(model(position=AWAY), layers=np.arange(100))
    for mask in [*range(1, 80), 1, 78]:
        camera.layers = mask
        nodes[mask].visible = False
        assert scene.cull(camera).stats.culled_frustum == (nodes.visible & (nodes.layers & mask != 0)).sum()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda scene, camera: scene.cull(scene.root), "camera must be a Camera2D or Camera3D"),
        (lambda scene, camera: sc.Scene().cull(camera), "another scene"),
        (lambda scene, camera: scene.cull(camera, size=(0, 10)), "width"),
        (lambda scene, camera: scene.cull(camera, size=(10, 2**70)), "height"),
        (lambda scene, camera: scene.cull(camera, culling="off"), "Culling"),
        (lambda scene, camera: sc.Culling(occlusion=True), "occlusion"),
        (lambda scene, camera: sc.Scene(threads=0), "threads"),
        (lambda scene, camera: sc.Scene(memory_budget="plenty"), "memory_budget"),
        (lambda scene, camera: scene.add(sc.box()), "must be a Node"),
        (lambda scene, camera: scene.step(math.nan), "dt"),
    ],
)
def test_bad_arguments_are_refused_by_name(scene, camera, call, cause):
    with pytest.raises(sc.SightcullError, match=cause):
        call(scene, camera)
