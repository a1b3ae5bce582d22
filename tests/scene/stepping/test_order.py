import threading

import numpy as np
import pytest
from scene.stepping.actors import DT, Actor, on_main, stepped

import sightcull as sc


def test_nodes_run_in_tree_order_while_they_are_in_the_tree(scene):
    log = []
    a, b = scene.add(Actor(log, "a")), scene.add(sc.Node3D(visible=False)).add(Actor(log, "b"))
    scene.add_many(Actor(log, "c"), count=2, parent=a)
    for edit in (lambda: None, lambda: b.add(a), a.detach, b.parent.remove):
        edit()
        scene.step(0.1)
        log.append(" ")
    assert "".join(log) == "accb bacc b  "


def test_a_callback_may_change_the_tree(scene):
    log = []
    scene.add(Actor(log, "a", Actor.remove))
    scene.add(Actor(log, "b", lambda node: (scene.root.find("c").remove(), scene.add(Actor(log, "n")))))
    scene.add(Actor(log, "c"))
    scene.add(Actor(log, "d", lambda node: scene.root.find("e").detach()))
    scene.add(Actor(log, "e"))
    scene.step(0.1)
    scene.step(0.1)
    assert "".join(log) == "abdbdn"


def test_an_exception_comes_out_of_step_and_the_scene_goes_on(scene):
    log = []
    scene.add(Actor(log, "a", lambda node: scene.step(0.1)))
    with pytest.raises(sc.SightcullError, match="while a step is running"):
        scene.step(0.1)
    scene.step(0.1)
    assert log == ["a", "a"]


def test_priorities_0_minus_1_and_1_run_in_ascending_order(scene):
    log = []
    for name, priority in zip("abc", (0, -1, 1), strict=True):
        scene.add(Actor(log, name, process_priority=priority))
    assert stepped(scene, log) == "bac"


def test_a_priority_that_is_set_while_processing_is_off_holds(scene):
    log = []
    scene.add(Actor(log, "a"))
    late = scene.add(Actor(log, "b", process_enabled=False))
    late.process_priority = -1
    assert stepped(scene, log) == "a"
    late.process_enabled = True
    assert stepped(scene, log) == "ba"


def test_groups_run_by_order_and_the_threaded_ones_first(scene):
    log = []
    groups = (
        on_main(1),
        None,
        sc.ProcessGroup(1),
        on_main(),
        sc.ProcessGroup(),
        on_main(-1),
        sc.ProcessGroup(-5),
    )
    for name, group in zip("gdfecba", groups, strict=True):
        scene.add(Actor(log, name, process_group=group))
    assert stepped(scene, log) == "abcdefg"


def test_one_object_is_one_group_and_an_equal_one_is_another(scene):
    log, shared = [], on_main()
    scene.add(Actor(log, "b", process_group=shared))
    scene.add(Actor(log, "c", process_group=on_main(), process_priority=-9))
    scene.add(Actor(log, "a", process_group=shared, process_priority=-1))
    assert stepped(scene, log) == "abc"


def test_threaded_groups_run_side_by_side_on_threads_that_last():
    meeting, threads = threading.Barrier(3, timeout=20), []

    class Meeter(sc.Node):
        def process(self, dt):
            threads.append(threading.current_thread())
            meeting.wait()

    with sc.Scene(threads=3) as scene:
        for _ in range(3):
            scene.add(Meeter(process_group=sc.ProcessGroup()))
        for _ in range(5):
            scene.step(DT)
        assert len(set(threads)) == 3
    assert [thread for thread in set(threads) if thread.is_alive()] == [threading.current_thread()]


def test_main_thread_groups_and_a_scene_of_one_thread_stay_on_the_caller(scene):
    threads = set()
    for _ in range(20):
        group = sc.ProcessGroup(threaded=scene.threads == 1)
        scene.add(Actor([], "a", lambda _: threads.add(threading.get_ident()), process_group=group))
    scene.step(DT)
    assert threads == {threading.get_ident()}


def test_thousands_of_small_groups_each_run_once(scene):
    log = []
    for actor in scene.add_many(Actor(log, "a"), count=2000):
        actor.process_group = sc.ProcessGroup()
    assert stepped(scene, log) == "a" * 2000


@pytest.mark.parametrize("old_order", [-1, 0, 1])
@pytest.mark.parametrize("new_order", [-1, 1, 2])
def test_three_levels_that_change_group_while_running_all_move_and_run_once(scene, old_order, new_order):
    log, new = [], sc.ProcessGroup(new_order)
    top = scene.add(Actor(log, "a", process_group=sc.ProcessGroup(old_order)))
    leaf = top.add(Actor(log, "b")).add(sc.Node()).add(Actor(log, "c", lambda node: node.look_at((1, 2, 3))))
    scene.add(Actor([], "mover", lambda _: top.set_deferred("process_group", new)))
    scene.add(Actor([], "fence", process_group=new))
    assert [stepped(scene, log) for _ in range(3)] == ["abc"] * 3
    scene.add(Actor([], "peer", lambda _: setattr(leaf, "position", (1, 0, 0)), process_group=new))
    scene.step(DT)
    assert leaf.position == (1, 0, 0)


@pytest.mark.parametrize("old_order", [-1, 1])
@pytest.mark.parametrize("new_order", [-2, 2])
def test_a_subtree_that_is_moved_between_groups_during_a_step_runs_once(scene, old_order, new_order):
    log = []
    old, new = (scene.add(sc.Node(process_group=sc.ProcessGroup(order))) for order in (old_order, new_order))
    top = old.add(Actor(log, "a"))
    top.add(Actor(log, "b", lambda node: setattr(node, "scale", 2)))
    scene.add(Actor([], "mover", lambda _: new.add(top)))
    assert [stepped(scene, log) for _ in range(2)] == ["ab"] * 2


def test_a_node_that_changes_its_own_group_goes_on_writing_itself(scene):
    def leave(node):
        node.process_group = sc.ProcessGroup(5)
        node.position = node.children[0].position = (1, 0, 0)

    for group in (None, sc.ProcessGroup()):
        log = []
        top = scene.add(Actor(log, "a", leave, process_group=group, children=[Actor(log, "b")]))
        assert (stepped(scene, log), top.children[0].world_position) == ("ab", (2, 0, 0))


def test_groups_whose_children_were_reordered_all_run_in_the_new_order(scene):
    logs = [[] for _ in range(6)]
    tops = [scene.add(sc.Node(process_group=sc.ProcessGroup())) for _ in logs]
    for top, log in zip(tops, logs, strict=True):
        for name in "abcdef":
            top.add(Actor(log, name))
    scene.step(DT)
    for place, top in enumerate(tops):
        top.add(top.children[place])
    scene.step(DT)
    assert ["".join(log[6:]) for log in logs] == ["bcdefa", "acdefb", "abdefc", "abcefd", "abcdfe", "abcdef"]


def test_a_node_that_removes_itself_leaves_its_siblings_to_run_once(scene):
    log = []
    for group, leave in ((None, Actor.remove), (sc.ProcessGroup(), Actor.queue_remove)):
        top = scene.add(sc.Node(process_group=group))
        for name in "abc":
            top.add(Actor(log, name, leave if name != "c" else None))
        assert (stepped(scene, log), stepped(scene, log)) == ("abc", "c")
        top.remove()


def expected_order(scene):
    """The documented rules, in plain Python."""
    due, groups = [], [None]

    def visit(node, group, mode):
        group = node.process_group or group
        mode = mode if node.process_mode == "inherit" else node.process_mode
        groups.extend([group] * (group not in groups))
        runs = mode in ("always", "when_paused" if scene.paused else "pausable")
        if isinstance(node, Actor) and runs and node.process_enabled:
            rank = (group.order, not group.threaded) if group else (0, True)
            due.append(((*rank, groups.index(group), node.process_priority), node.name))
        for child in node.children:
            visit(child, group, mode)

    visit(scene.root, None, "pausable")
    return [name for _, name in sorted(due, key=lambda each: each[0])]


@pytest.mark.parametrize("seed", range(2))
def test_the_order_follows_the_rules_under_random_edits(seed):
    random, log, scene, loose, ran = np.random.default_rng(seed), [], sc.Scene(threads=1), [], 0
    groups = [None] * 4 + [sc.ProcessGroup(order, threaded=bool(k)) for order in (-1, 0, 0) for k in (0, 1)]
    settings = {
        "process_group": groups,
        "process_mode": ["inherit"] * 4 + ["pausable", "always", "when_paused", "disabled"],
        "process_enabled": [True, True, False],
        "process_priority": [-1, 0, 0, 1],
    }

    def one_of(options):
        return options[random.integers(len(options))]

    for step in range(300):
        nodes, chance = [scene.root, *scene.root.find_all()], random.random()
        a, b, name = one_of(nodes), one_of(nodes), one_of(list(settings))
        if a is scene.root or chance < 0.35:
            kind = Actor(log, str(step)) if random.random() < 0.7 else sc.Node()
            setattr(kind, name, one_of(settings[name]))
            a.add(kind)
        elif chance < 0.6:
            setattr(a, name, one_of(settings[name]))
        elif chance < 0.75 and b is not a and b not in a.find_all():
            b.add(a)
        elif chance < 0.8:
            scene.paused = not scene.paused
        elif chance < 0.85 and loose:
            a.add(loose.pop())
        elif len(a.find_all()) < 5:
            one_of(
                [a.remove, lambda a=a: loose.append(a) or a.detach(), lambda a=a: scene.add_many(a, count=2)]
            )()
        log.clear()
        scene.step(DT)
        assert log == expected_order(scene)
        ran += len(log)
    assert ran > 3000


def test_ordering_visits_only_the_nodes_that_process_and_their_ancestors(scene):
    actor = scene.add_many(sc.Node3D(), count=1000)[500].add(Actor([], "a"))
    assert len(scene._tree.in_tree_order(np.array([actor._sc_row]))) == 2


def test_a_node_that_is_moved_earlier_in_its_own_group_s_turn_runs_in_the_new_one(scene):
    log, car = [], scene.add(sc.Node3D(process_group=sc.ProcessGroup()))
    scene.add(Actor(log, "a", lambda _: car.add(rider)))
    rider = scene.add(Actor(log, "r", lambda node: setattr(node.parent, "scale", 2)))
    scene.add(Actor(log, "b"))
    assert (stepped(scene, log), car.scale.x) == ("abr", 2)
