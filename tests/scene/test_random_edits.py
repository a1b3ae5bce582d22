import numpy as np
import pytest
from oracles import depth_inside
from scene.mirror import Mirror, world_box

import sightcull as sc


def check_frame(mirror, slack):
    camera = mirror.random_camera()
    frame = mirror.scene.cull(camera, size=(640, 360), culling=sc.Culling(occlusion="off"))
    visible, states = {id(node) for node in frame.visible}, list(mirror.states())
    drawables = [
        (twin, shown, box) for twin, world, shown in states if (box := world_box(twin, world)) is not None
    ]
    depths = depth_inside(np.reshape([box for _, _, box in drawables], (-1, 2, 3)), frame.view.planes)
    eligible = set()
    for (twin, shown, _), depth in zip(drawables, depths, strict=True):
        if not shown:
            allowed = ["hidden"]
        elif not twin.values.get("layers", 1) & camera.layers:
            allowed = ["other layer"]
        else:
            eligible.add(id(twin.node))
            allowed = ["drawn"] if depth >= 0 else ["outside"] if depth < -slack else ["drawn", "outside"]
        if id(twin.node) in visible:
            assert "drawn" in allowed
        else:
            assert frame.why(twin.node) in set(allowed) - {"drawn"}
    assert visible <= eligible
    stats = frame.stats
    assert (stats.nodes, stats.drawn, stats.culled_frustum) == (
        len(states),
        len(visible),
        len(eligible - visible),
    )

    swept = mirror.scene.cull(camera, size=(640, 360), culling=sc.Culling(hierarchy=False, occlusion="off"))
    unculled = mirror.scene.cull(camera, size=(640, 360), culling=sc.Culling.OFF).visible
    assert swept.visible == frame.visible
    assert {id(node) for node in unculled} == eligible
    assert frame.visible == [node for node in unculled if id(node) in visible], (
        "culling changed the draw order"
    )
    return len(visible)


@pytest.mark.parametrize(("seed", "count", "origin"), [(0, 20, 0), (1, 60, 0), (2, 900, 0), (3, 900, 1e7)])
def test_frames_agree_with_a_plain_copy_of_the_scene(seed, count, origin):
    mirror, seen = Mirror(seed, count, origin), 0
    for _ in range(25 if count > 100 else 60):
        for _ in range(mirror.choose([1, 4, 15])):
            mirror.edit()
        for _ in range(mirror.choose([0, 0, 40])):
            mirror.scene.cull(mirror.random_camera())
        seen += check_frame(mirror, slack=4 if origin else 0.02)
        mirror.scene._tree.index.validate()
    assert seen > 200


@pytest.mark.parametrize("seed", range(4))
def test_nodes_agree_with_a_plain_copy_before_and_after_a_frame(seed):
    mirror = Mirror(seed, 20)
    for _ in range(25):
        for _ in range(8):
            mirror.edit()
        states = list(mirror.states())
        spatial = [(twin.node, world) for twin, world, _ in states if isinstance(twin.node, sc.Node3D)]
        before = [node.world_matrix for node, _ in spatial]
        mirror.scene.cull(sc.Camera3D())
        assert np.array_equal(before, [node.world_matrix for node, _ in spatial])
        assert np.allclose(before, [world for _, world in spatial])
        for twin in mirror.twins:
            assert twin.node.parent is (twin.parent.node if twin.parent else None)
            assert twin.node.children == [child.node for child in twin.children]
        assert mirror.root.node.find_all() == [twin.node for twin in mirror.root.subtree()[1:]]
        assert all(node.is_removed for node in mirror.removed)
