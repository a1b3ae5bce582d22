import numpy as np
import pytest

import sightcull as sc


def test_it_is_the_box_round_the_vertices_of_the_boxes_below(scene):
    rng = np.random.default_rng(0)
    nodes = [scene.add(sc.Node3D())]
    for number in range(30):
        place = {"position": rng.normal(size=3), "rotation": rng.normal(size=4), "scale": rng.normal(size=3)}
        node = sc.Model(sc.box((1, 2, 3)), **place) if number % 3 else sc.Node3D(**place)
        nodes.append(nodes[rng.integers(len(nodes))].add(node))
    corners = np.column_stack([sc.box((1, 2, 3)).positions, np.ones(24)])
    for _ in range(2):
        for node in nodes:
            models = sc.Nodes([node, *node.find_all()]).of_type(sc.Model)
            points = np.reshape([corners @ model.world_matrix[:3].T for model in models], (-1, 3))
            if models:
                assert node.measure_bounds() == pytest.approx(
                    np.array([points.min(0), points.max(0)]), abs=1e-5
                )
            else:
                assert node.measure_bounds() is None
        nodes[0].position += (5, 0, 0)


def test_it_holds_every_part_of_a_level_and_a_billboard_whichever_way_it_turns(scene):
    parts = [sc.box(), (sc.box((1, 6, 1)), sc.Material())]
    scan = scene.add(sc.Model(levels=[sc.Level(lambda: parts)]))
    assert scan.measure_bounds().tolist() == [[-0.5, -3, -0.5], [0.5, 3, 0.5]]
    assert scene.add(sc.Billboard(size=(6, 8))).measure_bounds().tolist() == [[-5] * 3, [5] * 3]


def test_what_is_not_shown_does_not_count(scene):
    top = sc.Model(sc.box(2), children=[sc.Model(sc.box(9), visible=False), sc.Sprite(size=99)])
    assert top.measure_bounds() is None
    assert scene.add(top).measure_bounds().tolist() == [[-1] * 3, [1] * 3]
    top.detach()
    assert top.measure_bounds() is None
    top.remove()
    with pytest.raises(sc.RemovedNodeError):
        top.measure_bounds()
