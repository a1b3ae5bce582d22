import gc
import tracemalloc

import numpy as np
import pytest

import sightcull as sc

XYZ = np.arange(18.0).reshape(6, 3)


@pytest.fixture(params=["add_many", "one by one", "free"])
def nodes(request, scene):
    if request.param == "add_many":
        return scene.add_many(sc.Model(sc.box()), positions=XYZ)
    made = [sc.Model(sc.box(), position=position) for position in XYZ]
    return sc.Nodes(made if request.param == "free" else map(scene.add, made))


def test_integers_give_the_same_node_and_other_indexes_give_nodes(nodes):
    assert nodes[1] is nodes[1] is nodes[-5] is nodes[np.int32(1)] is nodes[1:][0]
    for index in (slice(None, None, -2), [5, 0, 0], np.array([-1], np.int8), XYZ[:, 0] > 7, [], slice(9, 9)):
        assert np.array_equal(nodes[index].positions, XYZ[index])
    assert (nodes[2] in nodes[1:], nodes[0] in nodes[1:], "text" in nodes) == (True, False, False)
    assert (nodes.index(nodes[4]), nodes[[1, 1]].count(nodes[1])) == (4, 2)


@pytest.mark.parametrize("index", [6, -7, 2**70, [0, 6], [True, False], np.array([2**64 - 1], np.uint64)])
def test_an_index_out_of_range_is_refused(nodes, index):
    with pytest.raises(IndexError, match="cannot index 6 nodes"):
        nodes[index]


@pytest.mark.parametrize(
    "index", [1.5, "a", None, [[0]], (0, 1), [0.0], np.True_, slice(1.5), slice(0, 1, 0)]
)
def test_an_index_of_another_type_is_refused(nodes, index):
    with pytest.raises(sc.SightcullError, match="index"):
        nodes[index]


def test_bulk_edits_reach_the_nodes(nodes):
    nodes[:2].positions = [(1, 1, 1), (2, 2, 2)]
    nodes[1:].rotations = (0, 3, 0, 4)
    nodes[[1, 3]].scales = [[2], [3]]
    nodes[:2].colors = [(1, 0, 0), (0, 1, 0)]
    nodes[1::2].visible = False
    nodes.layers = range(6)
    node = nodes[1]
    assert (node.position, node.rotation, node.scale) == ((2, 2, 2), (0, 0.6, 0, 0.8), (2, 2, 2))
    assert (node.color, node.visible, node.layers) == ((0, 1, 0, 1), False, 1)
    assert nodes.visible.tolist() == [True, False] * 3
    assert np.array_equal(nodes.world_positions, nodes.positions)


def test_augmented_assignment_works_but_writing_into_a_copy_raises(nodes):
    nodes.positions += (0, 1, 0)
    nodes.visible &= XYZ[:, 0] < 4
    assert np.array_equal(nodes.positions, np.add(XYZ, (0, 1, 0)))
    assert nodes.visible.sum() == 2
    nodes.layers <<= 2
    nodes.layers &= ~2
    assert nodes.layers.tolist() == [4] * 6
    with pytest.raises(ValueError, match="read-only"):
        nodes.positions[:, 1] += 1
    mine = nodes.positions.copy()
    alias = mine
    mine += 1
    assert alias is mine
    assert type(nodes.positions + 1) is np.ndarray


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("positions", np.zeros((5, 3)), r"shape \(6, 3\) or \(3,\), not \(5, 3\)"),
        ("positions", np.where(XYZ == 16, np.nan, 0), r"positions\[5, 1\] is nan"),
        ("rotations", np.eye(6, 4), r"rotations\[4\] must not have length zero"),
        ("scales", np.ones(6), "shape"),
        ("colors", np.full((6, 3), 255), "between 0 and 1"),
        ("visible", np.full(6, 0.5), "booleans"),
        ("layers", [1, 1, 1, 1, 1, -1], "between 0 and"),
    ],
)
def test_a_bad_array_changes_no_node_and_adds_none(scene, nodes, name, value, cause):
    before, count = getattr(nodes, name), len(scene.root.children)
    with pytest.raises(sc.SightcullError, match=cause):
        setattr(nodes, name, value)
    with pytest.raises(sc.SightcullError, match=cause):
        scene.add_many(sc.Model(sc.box()), count=6, **{name: value})
    assert np.array_equal(getattr(nodes, name), before)
    assert len(scene.root.children) == count


def test_rotations_of_any_length_are_normalised(nodes):
    nodes.rotations = np.outer([1e-300, 1e-5, 1, 2, 1e150, 1e300], (0, 3, 0, 4))
    assert np.allclose(nodes.rotations, (0, 0.6, 0, 0.8))


def test_one_removed_node_stops_a_bulk_edit_whole(scene, nodes):
    nodes.positions = XYZ
    nodes[4].remove()
    newcomer = scene.add(sc.Model(sc.box()))
    for use in (
        lambda: setattr(nodes, "positions", (7, 7, 7)),
        lambda: nodes.colors,
        nodes.remove,
        nodes[4:].remove,
    ):
        with pytest.raises(sc.RemovedNodeError):
            use()
    assert np.array_equal(nodes[~nodes.is_removed].positions, XYZ[[0, 1, 2, 3, 5]])
    assert newcomer.position == (0, 0, 0)


def test_a_loop_passes_removed_nodes_in_their_places(nodes):
    everyone = list(nodes)
    nodes[1].remove()
    assert [node.is_removed for node in nodes] == [False, True, False, False, False, False]
    assert [node for node in reversed(nodes) if not node.is_removed] == [*everyone[:1:-1], everyone[0]]
    with pytest.raises(sc.RemovedNodeError, match=r"nodes\[1\] was removed"):
        nodes[1]
    with pytest.raises(sc.RemovedNodeError):
        [node.position for node in nodes]


def test_nodes_gathered_while_free_follow_them_into_a_scene(scene):
    nodes = sc.Nodes(sc.Node3D() for _ in range(3))[::-1]
    for node in nodes:
        scene.add(node)
        nodes.positions += (1, 0, 0)
    assert (nodes, nodes.positions[:, 0].tolist()) == (scene.root.children, [3, 3, 3])
    assert nodes._tree is scene._tree, "bulk edits take the fast way from now on"


def test_removal_takes_repeats_and_descendants(nodes):
    nodes[0].add(nodes[1]).add(nodes[2])
    nodes[[1, 0, 0, 5]].remove()
    assert nodes.is_removed.tolist() == [True, True, True, False, False, True]


def test_a_node_without_the_property_is_named(top):
    for node in (sc.Model(sc.box()), sc.Node3D(), sc.Node(name="script")):
        top.add(node)
    with pytest.raises(TypeError, match=r"nodes\[2\], Node 'script', has no positions"):
        top.children.positions = (1, 1, 1)
    with pytest.raises(TypeError, match=r"nodes\[1\], this Node3D, has no colors"):
        top.children.colors = "#ff0000"
    assert top.children[:2].positions.tolist() == [[0, 0, 0]] * 2


def test_add_many_copies_class_subtree_and_attributes_shallowly(scene, camera):
    class Enemy(sc.Node3D):
        __slots__ = ("speed", "unset")

        def __init__(self):
            super().__init__(name="enemy", scale=2)
            self.speed, self.loot = 3, ["coin"]
            self.add(sc.Model(sc.box(), name="hat", position=(0, 1, 0)))

    prototype, group = Enemy(), scene.add(sc.Node3D(position=(0, 0, -1)))
    enemies = scene.add_many(prototype, positions=[(0, 0, 0), (1, 0, 0)], parent=group)
    prototype.speed = enemies[0].speed = 9
    assert (type(enemies[1]), enemies[1].speed, enemies[1].name) == (Enemy, 3, "enemy")
    assert enemies[1].loot is prototype.loot
    assert enemies[1].find("hat").world_position == (1, 2, -1)
    assert scene.cull(camera).visible == group.find_all(sc.Model)
    assert (prototype.parent, group.children) == (None, enemies)


def test_add_many_needs_to_know_how_many_and_where(scene):
    model = sc.Model(sc.box())
    assert len(scene.add_many(model, positions=[])) == len(scene.add_many(model, count=0)) == 0
    assert scene.add_many(model, scales=2, visible=[True, False]).scales.tolist() == [[2, 2, 2]] * 2
    for options, cause in (
        ({"positions": (1, 2, 3)}, "count="),
        ({"count": 1, "parent": sc.Node()}, "parent"),
    ):
        with pytest.raises(ValueError, match=cause):
            scene.add_many(model, **options)
    with pytest.raises(TypeError, match="Node3D has no colors"):
        scene.add_many(sc.Node3D(), colors=[(1, 0, 0)])


def test_bulk_work_makes_no_node_objects_and_a_node_takes_under_400_bytes(scene, camera):
    positions = np.random.default_rng(0).uniform(-500, 500, (100_000, 3))
    tracemalloc.start()
    nodes = scene.add_many(sc.Model(sc.box()), positions=positions)
    scene.cull(camera)
    nodes[::100].positions += 1
    scene.cull(camera).visible.colors = (1, 0, 0)
    assert scene.root.find("absent") is None
    gc.collect()
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used < 400 * len(nodes)
    assert len(scene._tree._nodes) == 2
