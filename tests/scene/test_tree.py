import copy
import gc
import weakref

import numpy as np
import pytest

import sightcull as sc


def test_add_returns_the_child_and_takes_it_from_its_parent(top):
    a, b, c = (top.add(sc.Node3D(name=name, position=(1, 0, 0))) for name in "abc")
    assert a.add(b) is b
    assert (top.children, a.children, b.parent) == ([a, c], [b], a)
    assert (b.position, b.world_position) == ((1, 0, 0), (2, 0, 0))
    top.add(a)
    assert top.children == [c, a]


def test_parent_and_children_are_keywords_too(top):
    wheel = top.add(sc.Node3D())
    car = sc.Node3D(parent=top, children=[wheel, sc.Node(name="horn")])
    assert (top.children, car.children) == ([car], [wheel, top.find("horn")])


def test_a_constructor_that_raises_takes_no_node_and_leaves_none(top):
    child = top.add(sc.Node())
    for options in ({"position": (0, 0)}, {"children": [child, 5]}, {"children": [child, top]}, {"name": 5}):
        with pytest.raises(sc.SightcullError):
            sc.Model(sc.box(), parent=top, **options)
    assert top.find_all() == [child]


def test_find_searches_descendants_in_tree_order(top):
    deep = top.add(sc.Node()).add(sc.Model(sc.box(), name="twin"))
    shallow, sun = top.add(sc.Node3D(name="twin")), top.add(sc.SunLight())
    assert (top.find("twin"), top.find("absent"), deep.find("twin")) == (deep, None, None)
    assert (top.find_all(sc.Node3D), top.find_all(sc.Model | sc.SunLight)) == (
        [deep, shallow, sun],
        [deep, sun],
    )
    deep.name = "renamed"
    assert top.find("twin") is shallow
    with pytest.raises(TypeError, match="node class"):
        top.find_all("Model")


def test_a_cycle_is_refused(top):
    child = top.add(sc.Node3D(name="child"))
    grandchild = child.add(sc.Node())
    for parent in (child, grandchild):
        with pytest.raises(ValueError, match="Node3D 'child' cannot be added below itself"):
            parent.add(child)
    assert (child.parent, top.find_all()) == (top, [child, grandchild])


def test_the_root_stays(scene):
    child = scene.add(sc.Node())
    both = sc.Nodes([child, scene.root])
    for action in (scene.root.remove, scene.root.detach, both.remove, lambda: sc.Node().add(scene.root)):
        with pytest.raises(ValueError, match="root"):
            action()
    assert scene.root.children == [child]


def test_a_removed_subtree_raises_and_never_aliases_new_nodes(top):
    model = top.add(sc.Node3D()).add(sc.Model(sc.box(), name="crate"))
    model.parent.remove()
    newcomers = [top.add(sc.Model(sc.box())) for _ in range(3)]
    names = ("name", "parent", "children", "position", "world_matrix", "color", "mesh", "custom_bounds")
    uses = [lambda name=name: getattr(model, name) for name in names]
    uses += [model.remove, model.detach, lambda: top.add(model), lambda: model.add(sc.Node())]
    for use in (*uses, lambda: setattr(model, "position", (1, 2, 3))):
        with pytest.raises(sc.RemovedNodeError, match="Model 'crate' was removed"):
            use()
    assert (model.is_removed, repr(model)) == (True, "<Model 'crate', removed>")
    assert [node.position for node in newcomers] == [(0, 0, 0)] * 3


def test_a_detached_node_can_be_edited_and_added_again(scene, camera):
    nodes = scene.add_many(sc.Model(sc.box()), count=2)
    nodes[0].detach()
    nodes.positions = (1, 0, 0)
    assert (scene.cull(camera).visible, nodes[0].parent) == ([nodes[1]], None)
    group = sc.Node3D(position=(1, 0, 0))
    group.add(nodes[0])
    scene.add(group)
    assert scene.cull(camera).visible == nodes
    assert nodes.world_positions[:, 0].tolist() == [2, 1]


def test_a_subtree_moves_to_another_scene_whole(scene, camera):
    other, bounds = sc.Scene(), [[-1, -2, -3], [1, 2, 3]]
    part = sc.Model(sc.sphere(), name="part", color=(1, 0, 0), custom_bounds=bounds)
    old = other.add_many(sc.Node3D(position=(1, 0, 0), children=[part]), count=2)
    moved = scene.add(old[0]).find("part")
    assert (moved.mesh, moved.color, moved.world_position) == (sc.sphere(), (1, 0, 0, 1), (1, 0, 0))
    assert moved.custom_bounds.tolist() == bounds
    assert (scene.cull(camera).visible, other.root.children) == ([moved], [old[1]])
    with pytest.raises(sc.RemovedNodeError, match="moved to another scene"):
        old[0]


def test_closing_a_scene_ends_all_its_nodes(scene, camera):
    nodes, frame = scene.add_many(sc.Model(sc.box()), count=3), scene.cull(camera)
    detached = nodes[0]
    detached.detach()
    scene.close()
    for use in (
        lambda: detached.position,
        lambda: nodes[1],
        lambda: nodes.positions,
        lambda: scene.cull(camera),
    ):
        with pytest.raises(sc.SightcullError, match="closed"):
            use()
    assert (frame.pick((640, 360)), len(frame.exited)) == (None, 0)


def test_a_cycle_is_found_however_the_subtree_is_shaped(top):
    random, nodes = np.random.default_rng(0), [top]
    for _ in range(25):
        nodes.append(nodes[random.integers(max(0, len(nodes) - 4), len(nodes))].add(sc.Node()))
    for _ in range(300):
        parent, child = nodes[random.integers(26)], nodes[random.integers(1, 26)]
        if parent is child or parent in child.find_all():
            with pytest.raises(ValueError, match="cycle"):
                parent.add(child)
        else:
            assert parent.add(child).parent is parent


def test_a_node_that_loses_its_custom_bounds_between_scenes_has_none(scene, camera):
    node = sc.Scene().add(sc.Model(sc.box(), custom_bounds=[(500, 0, 0), (501, 1, 1)]))
    free = node._sc_home.export(node._sc_row).node
    free.custom_bounds = None
    assert (scene.add(free).custom_bounds, scene.cull(camera).visible) == (None, [node])


@pytest.mark.parametrize("way", ["downward", "upward", "free"])
def test_a_chain_of_100_000_nodes_works(scene, camera, way):
    nodes = [sc.Node3D(position=(0, 2**-16, 0)) for _ in range(99_999)] + [sc.Model(sc.box(), name="tip")]
    if way == "downward":
        scene.add(nodes[0])
    for place in range(99_999)[:: -1 if way == "upward" else 1]:
        nodes[place].add(nodes[place + 1])
    scene.add(nodes[0])
    assert nodes[-1].world_position == (0, 99_999 * 2**-16, 0)
    assert scene.cull(camera).visible == [scene.root.find("tip")]
    nodes[0].visible = False
    assert scene.cull(camera).why(nodes[-1]) == "hidden"
    with pytest.raises(ValueError, match="cycle"):
        nodes[-1].add(nodes[0])
    nodes[0].remove()
    assert scene.cull(camera).stats.nodes == 1


def test_the_scene_keeps_a_users_object_alive_and_lets_go_on_removal(scene, camera):
    mesh = sc.Mesh(np.eye(3))
    scene.add(sc.Model(mesh, name="mine")).health = 3
    scene.add_many(sc.Model(mesh), count=100)
    watched = [weakref.ref(mesh), weakref.ref(scene.root.find("mine"))]
    del mesh
    gc.collect()
    assert scene.root.find("mine").health == 3
    scene.root.find_all(sc.Model).remove()
    gc.collect()
    assert [each() for each in watched] == [None, None]


def test_a_forgotten_scene_is_collected():
    scene = sc.Scene()
    prototype = sc.Model(sc.box())
    prototype.scene = scene
    scene.add_many(prototype, count=5)
    scene.cull(scene.add(sc.Camera3D()))
    tree = weakref.ref(scene._tree)
    del scene, prototype
    gc.collect()
    assert tree() is None


def test_churn_reuses_rows(scene, camera):
    for _ in range(50):
        scene.add_many(sc.Model(sc.Mesh(np.eye(3))), count=100).remove()
        scene.cull(camera)
    assert (scene._tree.counts["rows_used"], len(scene._tree.looks.items)) == (102, 1)


def test_nothing_that_a_subclass_defines_breaks_the_engine(scene, camera):
    class Contrary(sc.Model):
        position = parent = children = name = mesh = visible = color = add = remove = "mine"
        __hash__ = None

        def __eq__(self, other):
            raise AssertionError

        __bool__ = __len__ = __eq__

        def process(self, dt):
            self._home = self._row = self._tree = dt

    node = scene.add(Contrary(sc.box(), position=(1, 0, 0), name="odd", color=(1, 0, 0)))
    copies = scene.add_many(node, count=2)
    scene.step(0.5)
    frame = scene.cull(camera)
    assert frame.visible == [node, *copies]
    assert (frame.why(node), node._row, copies[0].position) == ("drawn", 0.5, "mine")
    assert scene.root.find("odd") is node
    frame.visible.remove()
    assert node.is_removed


def test_a_subclass_may_take_over_attribute_access(scene):
    class Sealed(sc.Camera3D):
        def __getattr__(self, name):
            raise KeyError(name)

        def __setattr__(self, name, value):
            raise AssertionError(name)

    model, camera = scene.add(sc.Model(sc.box())), scene.add(Sealed(name="eye", position=(0, 0, 5), far=9))
    for each in (camera, *scene.add_many(camera, count=1)):
        assert scene.cull(each).entered == [model]
        each.remove()


def test_properties_set_before_the_base_constructor_stay():
    class Early(sc.Camera3D):
        def __init__(self):
            assert self.layers == 2**32 - 1
            self.layers, self.fov_y = 2, 0.5
            super().__init__(far=9)

    assert (Early().layers, Early().fov_y, Early().far) == (2, 0.5, 9)


def test_a_subclass_that_skips_its_base_is_told_so(scene):
    class Forgetful(sc.Model):
        def __init__(self):
            self.position = (1, 2, 3)

    for add in (
        scene.add,
        lambda node: scene.add_many(node, count=1),
        lambda node: scene.add(sc.Node(children=[node])),
    ):
        with pytest.raises(ValueError, match=r"super\(\).__init__"):
            add(Forgetful())
    assert not scene.root.children


def test_copying_a_node_is_refused_because_the_copy_would_share_its_row(top):
    for duplicate in (copy.copy, copy.deepcopy):
        with pytest.raises(TypeError, match="add_many"):
            duplicate(top)
