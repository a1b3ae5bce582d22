"""Every way to write a node: refused from outside its group, and from inside it unseen until the barrier."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scene.flat.test_properties import SQUARE, TABLE, TEXTURE
from scene.stepping.actors import DT, Actor, on_main, run_in, run_outside
from scene.stepping.test_phases import SETTINGS

import sightcull as sc
from sightcull.scene.home import write_state

TILESET = sc.Tileset(TEXTURE, tile_size=8)
MAKERS = {
    sc.Node2D: sc.Node2D,
    sc.Sprite: sc.Sprite,
    sc.Polygon: sc.Polygon,
    sc.Camera2D: sc.Camera2D,
    sc.Label: sc.Label,
    sc.TileLayer: lambda: sc.TileLayer(TILESET, [[1]]),
    sc.Model: lambda: sc.Model(sc.box()),
    sc.Billboard: sc.Billboard,
    sc.Camera3D: sc.Camera3D,
    sc.SunLight: sc.SunLight,
    sc.SpotLight: sc.SpotLight,
    sc.Timer: lambda: sc.Timer(process_enabled=False),
    sc.Animator: lambda: sc.Animator(clips=[sc.Clip("still", {})]),
    sc.BatchProcessor: lambda: sc.BatchProcessor([], print),
}
VALUES = {kind: {name: row[1] for name, row in rows.items()} for kind, rows in TABLE.items()} | {
    sc.Label: {"text": "hi", "font_size": 9, "align": "left", "max_width": 50, "outline": 1},
    sc.TileLayer: {"tileset": sc.Tileset(TEXTURE, tile_size=4), "filter": "nearest"},
    sc.Model: {name: good for name, (good, _) in SETTINGS.items()}
    | {"name": "x", "mesh": sc.sphere(), "material": sc.Material(), "color": "#123456", "visible": False}
    | {"position": (1, 2, 3), "rotation": (0, 1, 0, 0), "scale": 2, "layers": 6, "world_position": (4, 5, 6)}
    | {"world_matrix": np.diag([2, 3, 4, 1]), "custom_bounds": np.eye(2, 3).cumsum(0), "bounds_margin": 2}
    | {"occluder": True},
    sc.Billboard: {
        "size": 3,
        "texture": TEXTURE,
        "upright": True,
        "alpha_mode": "mask",
        "casts_shadow": True,
    },
    sc.Camera3D: {"fov_y": 2, "ortho_height": 3, "near": 1, "far": 9},
    sc.SunLight: {"intensity": 7, "shadows": True, "shadow_distance": 9, "cascades": 2},
    sc.SpotLight: {"range": 3, "half_angle": 1, "inner_angle": 0.5}
    | {"shadow_size": 128, "shadow_bias": 2, "caster_layers": 5},
    sc.Timer: {"seconds": 3, "repeat": True, "running": False},
    sc.BatchProcessor: {"nodes": [sc.Node()], "callback": repr},
}
METHODS = [
    (sc.Model, "look_at", [(1, 2, 3)]),
    (sc.Node2D, "look_at", [(1, 2)]),
    (sc.TileLayer, "set_cell", [(5, 5), 2]),
    (sc.TileLayer, "set_cells", [[[2, 1]]]),
    (sc.TileLayer, "clear", []),
    (sc.Polygon, "bind", [[sc.Node2D()]]),
    (sc.Timer, "start", [5]),
    (sc.Timer, "stop", []),
]
WRITES = [(kind, name, setattr, [name, value]) for kind in VALUES for name, value in VALUES[kind].items()]
WRITES += [(kind, name, getattr(kind, name), arguments) for kind, name, arguments in METHODS]


def properties(kind):
    return [name for name in dir(kind) if hasattr(getattr(kind, name), "__set__") and name[0] != "_"]


def state(node):
    values = {name: repr(getattr(node, name)) for name in properties(type(node)) if name != "parent"}
    return values | ({"cells": node.get_cells().tolist()} if isinstance(node, sc.TileLayer) else {})


def test_every_property_of_every_node_refuses_a_stranger_even_the_value_that_it_has(scene):
    kinds = {each for each in vars(sc).values() if isinstance(each, type) and issubclass(each, sc.Node)}
    nodes = [scene.add(MAKERS.get(kind, kind)()) for kind in kinds]

    def attempt():
        tried = 0
        for node in nodes:
            for name in properties(type(node)):
                if getattr(getattr(type(node), name), "fset", True):
                    with pytest.raises(
                        sc.ThreadGuardError, match=f"cannot set {name} on {type(node).__name__}"
                    ):
                        setattr(node, name, getattr(node, name))
                    tried += 1
        return tried

    assert run_in(scene, sc.ProcessGroup(), attempt) == run_outside(attempt) > 300


def test_a_group_s_writes_show_to_itself_at_once_and_to_others_after_the_barrier(scene):
    for kind, name, write, arguments in WRITES:
        group, direct, seen = sc.ProcessGroup(), scene.add(MAKERS[kind]()), {}
        top = scene.add(sc.Node(process_group=group))
        node, before = top.add(MAKERS[kind]()), state(direct)
        write(direct, *arguments)

        def own(_, node=node, write=write, arguments=arguments, seen=seen):
            write(node, *arguments)
            seen["own"] = state(node)

        def stranger(_, node=node, write=write, arguments=arguments, seen=seen, name=name):
            seen["stranger"] = state(node)
            with pytest.raises(sc.ThreadGuardError, match=f"cannot (set|call) {name}"):
                write(node, *arguments)

        top.add(Actor([], "own", own))
        top.add(Actor([], "stranger", stranger, process_group=sc.ProcessGroup()))
        scene.step(0)
        assert seen == {"own": state(direct), "stranger": before}, name
        assert state(node) == state(direct), name
        scene.validate()
        scene.root.children.remove()


BULK_3D = {
    "positions": (1, 2, 3),
    "rotations": (1, 0, 0, 0),
    "scales": 2,
    "colors": "#abcdef",
    "visible": False,
}
BULK_2D = {"positions": (1, 2), "rotations": 1, "scales": 2, "tints": "#abcdef", "z_indexes": 3, "layers": 2}
BULK = [(sc.Model(sc.box()), *item) for item in BULK_3D.items()] + [
    (sc.Sprite(regions=[(0, 0, 1, 1)] * 3), *item) for item in (BULK_2D | {"sizes": 4, "frames": 2}).items()
]


@pytest.mark.parametrize(("prototype", "name", "value"), BULK)
def test_bulk_edits_follow_the_same_rules_and_change_all_or_none(scene, prototype, name, value):
    group, seen = sc.ProcessGroup(), {}
    top = scene.add(sc.Node(process_group=group))
    own, direct = scene.add_many(prototype, count=3, parent=top), scene.add_many(prototype, count=3)
    own[2].detach()

    def looks(nodes):
        return getattr(nodes, name).tolist(), nodes.world_positions.tolist()

    def write(_):
        with pytest.raises(sc.ThreadGuardError, match=f"cannot set {name} .*call_deferred"):
            setattr(sc.Nodes([*own, direct[0]]), name, value)
        assert looks(own) == before
        setattr(own, name, value)
        seen["own"] = looks(own)

    before = looks(direct)
    setattr(direct, name, value)
    top.add(Actor([], "own", write))
    scene.add(
        Actor([], "other", lambda _: seen.update(other=looks(own[:2])), process_group=sc.ProcessGroup())
    )
    scene.step(0)
    assert seen == {"own": looks(direct), "other": (before[0][:2], before[1][:2])}
    assert looks(own) == looks(direct)


def test_the_error_names_the_node_the_operation_both_groups_and_what_to_use(scene):
    level = scene.add(sc.Node(name="level", process_group=sc.ProcessGroup(2, name="props")))
    crate = scene.add_many(sc.Model(sc.box()), count=2, parent=level)[1]
    with pytest.raises(sc.ThreadGuardError) as refusal:
        run_in(scene, on_main(), lambda: setattr(crate, "position", (1, 0, 0)))
    assert str(refusal.value) == (
        "cannot set position on Model /root/level/Model[1]: it is in group 'props' (order 2, threaded) "
        "and the caller is group '/root/caller' (order 0, main thread). "
        "Use node.set_deferred('position', value)"
    )


def test_only_the_main_thread_changes_the_tree_or_the_scene(scene, tmp_path):
    group, camera, free = sc.ProcessGroup(), scene.add(sc.Camera3D()), sc.Node()
    node = scene.add(sc.Node(process_group=group))
    changes = {
        "add": [lambda: node.add(free), lambda: free.add(node), lambda: scene.add(free)],
        "remove.*queue_remove": [node.remove, sc.Nodes([node]).remove, sc.Nodes([free, node]).remove],
        "detach": [node.detach],
        "parent": [lambda: setattr(node, "parent", None)],
        "Node": [lambda: sc.Node(parent=node, children=[free]), lambda: sc.Node(children=[free, node])],
        "add_many": [lambda: scene.add_many(free, count=1)],
        "load": [lambda: scene.load(tmp_path / "a.glb")],
        "paused": [lambda: setattr(scene, "paused", True)],
        "background": [lambda: setattr(scene, "background", "#000000")],
    }

    def attempt():
        for name, calls in changes.items():
            for call in calls:
                with pytest.raises(sc.ThreadGuardError, match=f"cannot (set|call) {name}"):
                    call()
        return free.parent, node.parent

    assert run_in(scene, group, attempt) == run_outside(attempt) == (None, scene.root)
    with pytest.raises(sc.ThreadGuardError, match="cull"):
        run_in(scene, group, lambda: scene.cull(camera))


def test_a_main_thread_group_may_set_up_what_it_adds_until_its_turn_ends(scene):
    enemies = scene.add(sc.Node3D(process_group=sc.ProcessGroup(1)))

    def spawn():
        enemies.add(sc.Node3D()).position = (1, 0, 0)
        scene.add_many(sc.Node3D(), positions=[(2, 0, 0)], parent=enemies).scales = 2
        with pytest.raises(sc.ThreadGuardError):
            enemies.scale = 2

    run_in(scene, None, spawn)
    assert enemies.children.positions[:, 0].tolist() == [1, 2]
    with pytest.raises(sc.ThreadGuardError):
        run_in(scene, None, lambda: setattr(enemies.children[0], "scale", 2))


@pytest.mark.parametrize(
    "run", [lambda scene, act: run_in(scene, sc.ProcessGroup(), act), lambda _, act: run_outside(act)]
)
def test_nodes_outside_a_tree_are_free(scene, run):
    pooled = scene.add(sc.Model(sc.box(), children=[sc.Node(), sc.Node()]))
    pooled.detach()

    def build():
        top = sc.Node3D(children=[sc.Polygon(SQUARE)], process_group=sc.ProcessGroup())
        pooled.position, pooled.mesh, pooled.name = (1, 0, 0), sc.sphere(), "reused"
        pooled.children[0].remove()
        top.add(pooled).add(sc.Node())
        scene.root.call_deferred(scene.add, top)

    run(scene, build)
    scene.step(DT)
    assert (scene.root.find("reused").position, len(pooled.children)) == ((1, 0, 0), 2)


def test_a_group_animates_its_own_sprite_and_an_empty_2d_callback_is_no_error(scene):
    class Idle(sc.Node2D):
        def process(self, dt):
            pass

    class Walker(sc.Sprite):
        def process(self, dt):
            self.regions, self.fps, self.flip_x = [(x, 0, 1, 1) for x in range(4)], 1, self.frame == 2

    walker = scene.add(Idle(process_group=sc.ProcessGroup())).add(Walker(TEXTURE))
    for _ in range(3):
        scene.step(1)
    assert (walker.frame, walker.flip_x, scene.cull(sc.Camera2D()).visible) == (2, True, [walker])


def test_a_thread_that_steps_or_outlives_the_main_one_takes_over():
    scene = run_outside(sc.Scene)
    node = scene.add(sc.Node3D())
    assert run_outside(lambda: scene.step(DT) or setattr(node, "scale", 2) or node.scale) == (2, 2, 2)


def test_a_threaded_group_may_write_no_other_scene_but_one_that_it_made(scene):
    label, own = sc.Scene().add(sc.Node3D()), []
    label.position = (1, 0, 0)

    def trespass(node):
        with pytest.raises(sc.ThreadGuardError, match="caller is group"):
            label.position = (2, 0, 0)
        own.append(sc.Scene().add(sc.Node3D()))
        own[-1].scale = 2

    for _ in range(4):
        scene.add(Actor([], "a", trespass, process_group=sc.ProcessGroup()))
    scene.step(DT)
    own[0].scale = 3
    with pytest.raises(sc.ThreadGuardError):
        run_in(scene, sc.ProcessGroup(), lambda: setattr(own[0], "scale", 4))


def test_a_stepping_thread_keeps_the_scene_even_if_it_has_the_id_of_the_ended_one():
    def intrude(node):
        with pytest.raises(sc.ThreadGuardError):
            run_outside(lambda: setattr(node, "scale", 2))

    scene = run_outside(lambda: sc.Scene().add(Actor([], "a", intrude)).scene)
    run_outside(lambda: scene.step(DT))


def test_staged_writes_land_in_the_order_of_their_last_values(scene):
    group, landed = sc.ProcessGroup(), []
    node = scene.add(sc.Node(process_group=group))

    def write():
        for name in "aba":
            write_state(node, f"_sc_{name}", 1, lambda _, name=name: landed.append(name))

    run_in(scene, group, write)
    assert landed == ["b", "a"]


def test_a_loader_thread_hands_over_what_it_built_in_a_scene_of_its_own(scene):
    def build():
        workshop = sc.Scene()
        level = workshop.add(sc.Node3D())
        workshop.add_many(sc.Model(sc.box()), count=3, parent=level)
        level.detach()
        scene.root.call_deferred(scene.add, level)

    with ThreadPoolExecutor(1) as loader:
        loader.submit(build).result()
        scene.step(DT)
    assert len(scene.root.find_all(sc.Model)) == 3
