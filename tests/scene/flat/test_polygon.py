import numpy as np
import pytest
from scene.flat.agreement import first_pieces

import sightcull as sc

SQUARE = np.array([(0.0, 0), (10, 0), (10, 10), (0, 10)])
HOLE = SQUARE * 0.4 + 3


def area(corners):
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    return abs(ax * by - ay * bx).sum() / 2


@pytest.fixture
def drawn(scene, eye):
    def drawn(polygon):
        """Where each point is in the picture, which is also the world."""
        frame, triangles = scene.cull(eye, size=(100, 100), culling=sc.Culling.OFF), polygon.triangles
        pieces = frame._draw_list.pieces[first_pieces(frame.visible)[frame.visible.index(polygon)] :][
            : len(triangles)
        ]
        points = np.full((triangles.max() + 1, 2), np.nan)
        points[triangles] = pieces["corners"][:, :3]
        scene.validate()
        return points

    return drawn


@pytest.mark.parametrize("direction", [1, -1])
def test_a_rim_in_either_direction_is_filled_less_its_holes(scene, see, direction):
    notched = [(0, 0), (10, 0), (10, 10), (5, 8), (0, 10)][::direction]
    polygon = scene.add(sc.Polygon(notched, holes=[HOLE]))
    assert area(see()._draw_list.pieces["corners"]) == 90 - 16
    assert [scene.pick(point) is not None for point in [(1, 1), (5, 5), (5, 9)]] == [True, False, False]
    polygon.points = SQUARE * 2
    assert np.array_equal(polygon.holes, [HOLE])
    assert area(see()._draw_list.pieces["corners"]) == 400 - 16
    polygon.holes = ()
    assert (area(see()._draw_list.pieces["corners"]), see().stats.triangles) == (400, 2)


def test_given_triangles_are_kept_and_decide_the_bounds(scene, see):
    polygon = scene.add(sc.Polygon([(50, 50), (-9, 0), (-9, 9), (-5, 5)], triangles=[(1, 2, 3)]))
    assert see().visible == []
    polygon.points = polygon.points + 20
    assert (see().visible, polygon.triangles.tolist()) == ([polygon], [[1, 2, 3]])
    with pytest.raises(sc.SightcullError, match="triangles must name points 0 to 2"):
        polygon.points = SQUARE[:3]
    polygon.triangles = None
    polygon.points = SQUARE[:3]
    assert area(see()._draw_list.pieces["corners"]) == 50


def test_uvs_are_the_points_unless_given(scene, see):
    polygon = scene.add(sc.Polygon(SQUARE, texture=sc.Texture(np.ones((4, 4))), position=(20, 20)))
    assert np.array_equal(see()._draw_list.pieces["uvs"], SQUARE[polygon.triangles])
    polygon.uvs = HOLE
    assert np.array_equal(see()._draw_list.pieces["uvs"], HOLE[polygon.triangles])
    with pytest.raises(sc.SightcullError, match="clear its uvs"):
        polygon.holes = [HOLE]
    assert polygon.holes == ()


@pytest.mark.parametrize("points", [(), np.zeros((5, 2)), [(0, 0), (1, 1), (2, 2)]])
def test_a_polygon_with_no_area_draws_nothing(scene, see, points):
    scene.add(sc.Polygon(points, bones=[scene.add(sc.Node2D())]))
    sprite = scene.add(sc.Sprite(size=4))
    frame = see()
    assert (frame.stats.triangles, frame.pick((0, 0)).node) == (2, sprite)
    scene.validate()


@pytest.mark.parametrize("seed", range(4))
def test_bones_anywhere_bend_points_as_their_world_matrices_say(scene, drawn, seed):
    random, nodes = np.random.default_rng(seed), [scene.add(sc.Node2D())]

    def shake(node):
        node.position, node.rotation = random.uniform(-20, 20, 2), random.uniform(-3, 3)
        node.scale, node.top_level = (
            random.uniform(0.7, 1.3, 2) * random.choice([1, -1], 2),
            random.random() < 0.1,
        )

    for place in range(9):
        nodes.append(
            random.choice(nodes).add(sc.Polygon(SQUARE, holes=[HOLE]) if place == 4 else sc.Node2D())
        )
        shake(nodes[-1])
    polygon, bones, weights = nodes[5], random.choice(nodes, 3).tolist(), random.random((8, 3)) * 0.6
    polygon.bind(bones, weights)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    rest = np.vstack([np.vstack([SQUARE, HOLE]).T, np.ones(8)])
    held = [np.linalg.solve(bone.world_matrix, polygon.world_matrix @ rest) for bone in bones]
    for _ in range(40):
        node, parent = random.choice(nodes, 2)
        if random.random() < 0.7 or parent is node or parent in node.find_all():
            shake(node)
        else:
            parent.add(node)
        expected = polygon.world_matrix @ rest * (1 - weights.sum(axis=1))
        for bone, points, shares in zip(bones, held, weights.T, strict=True):
            expected += bone.world_matrix @ points * shares
        assert np.allclose(drawn(polygon), expected[:2].T, atol=1e-3)


def test_the_rest_pose_is_taken_at_binding_and_survives_other_edits(scene, drawn):
    bone = scene.add(sc.Node2D(position=(30, 30), rotation=1))
    polygon = sc.Polygon(SQUARE, bones=[bone], position=(5, 5), parent=scene.root)
    bone.position += (20, 0)
    assert np.allclose(drawn(polygon) - SQUARE, (25, 5))
    polygon.points, polygon.texture, polygon.clip = HOLE, sc.Texture(np.ones((2, 2))), ((0, 0), (99, 99))
    polygon.weights = [0.5] * 4
    assert np.allclose(drawn(polygon) - HOLE, (15, 5))
    polygon.bones = [bone]
    bone.position += (0, 10)
    assert np.allclose(drawn(polygon) - HOLE, (5, 10))
    with pytest.raises(sc.SightcullError, match="clear its bones"):
        polygon.points = SQUARE[:3]
    polygon.bones = ()
    assert (np.allclose(drawn(polygon), HOLE + 5), polygon.weights) == (True, None)


@pytest.mark.parametrize("order", [1, -1])
def test_the_rest_pose_waits_until_polygon_and_bone_are_in_one_scene(scene, drawn, order):
    bone = sc.Node2D()
    polygon = sc.Polygon(SQUARE, bones=[bone])
    for node in [polygon, bone][::order]:
        bone.position += (7, 7)
        scene.add(node)
        if node is not [polygon, bone][::order][-1]:
            scene.cull(sc.Camera2D())
    bone.position += (20, 0)
    assert np.allclose(drawn(polygon) - SQUARE, (20, 0))


def test_a_rig_that_is_made_at_a_scale_of_zero_has_its_rest_pose(scene, holder, drawn):
    holder.scale = 0
    polygon = sc.Polygon(SQUARE, bones=[holder.add(sc.Node2D(position=(30, 0)))], parent=holder)
    scene.add(holder).scale = 1
    assert np.allclose(drawn(polygon), SQUARE)


def test_a_polygon_that_is_collapsed_and_turned_does_not_explode(scene, drawn):
    bone, flat = scene.add(sc.Node2D()), scene.add(sc.Node2D(rotation=0.3))
    polygon = sc.Polygon(SQUARE, rotation=0.7, bones=[bone], parent=flat)
    flat.scale, bone.position = (0, 1), (5, 5)
    assert area(drawn(polygon)[polygon.triangles]) < 1e-3


def test_a_bone_that_leaves_lets_go_and_one_that_returns_holds_again(scene, drawn):
    bone, polygon = scene.add(sc.Node2D()), scene.add(sc.Polygon(SQUARE))
    polygon.bind([bone])
    bone.position = (20, 0)
    for place, shift in [(sc.Scene(), 0), (scene, 20)]:
        place.add(bone)
        assert np.allclose(drawn(polygon) - SQUARE, (shift, 0))
    bone.remove()
    scene.add(sc.Node2D(position=(40, 0)))  # takes its row
    assert np.allclose(drawn(polygon), SQUARE)
    with pytest.raises(sc.RemovedNodeError):
        polygon.bind([bone])


def test_a_rig_goes_to_another_scene_in_its_pose(scene, drawn):
    body = sc.Scene().add(sc.Node2D(children=[sc.Node2D(name="bone")]))
    polygon = sc.Polygon(SQUARE, bones=[body.find("bone")], parent=body)
    body.find("bone").position = (20, 0)
    scene.add(body)
    assert np.allclose(drawn(polygon) - SQUARE, (20, 0))


@pytest.mark.parametrize("bound", [True, False])
def test_each_copy_of_a_rig_follows_its_own_bones(scene, holder, drawn, bound):
    bone = holder.add(sc.Node2D(name="bone", position=(3, 3)))
    holder.add(sc.Polygon(SQUARE, name="skin", bones=[bone], parent=holder if bound else None))
    copies = scene.add_many(holder, positions=[(0, 20), (0, 40)])
    copies[1].find("bone").position += (20, 0)
    bone.position = (70, 70)
    for copy, shift in zip(copies, [(0, 20), (20, 40)], strict=True):
        assert copy.find("skin").bones == (copy.find("bone"),)
        assert np.allclose(drawn(copy.find("skin")), SQUARE + shift)


def test_copies_that_share_a_bone_each_rest_where_they_are_put(scene, holder, drawn):
    wind = scene.add(sc.Node2D())
    blades = scene.add_many(sc.Polygon(SQUARE, bones=[wind], parent=holder), positions=[(0, 20), (0, 40)])
    wind.position = (5, 0)
    for blade, shift in zip(blades, [(5, 20), (5, 40)], strict=True):
        assert np.allclose(drawn(blade) - SQUARE, shift)


@pytest.mark.parametrize("weights", [np.ones((4, 3)), -np.ones((4, 2)), np.full((4, 2), np.nan), None])
def test_bad_weights_leave_the_old_binding(weights):
    bone = sc.Node2D()
    polygon = sc.Polygon(SQUARE, bones=[bone])
    with pytest.raises(sc.SightcullError, match="weights"):
        polygon.bind([bone, bone], weights)
    assert (polygon.bones, polygon.weights.tolist()) == ((bone,), [[1]] * 4)


def test_a_detached_bone_moves_nothing_until_it_is_back(scene, drawn):
    body = scene.add(sc.Node2D(position=(30, 0)))
    bone = body.add(sc.Node2D())
    polygon = sc.Polygon(SQUARE, bones=[bone], parent=body)
    bone.position = (0, 7)
    bone.detach()
    assert np.allclose(drawn(polygon) - SQUARE, (30, 0))
    body.add(bone)
    assert np.allclose(drawn(polygon) - SQUARE, (30, 7))
