import weakref
from functools import partial

import pytest
from scene.stepping.actors import DT, Actor, run_in, run_outside, stepped

import sightcull as sc


class Bell(sc.Node3D):
    rung = sc.Signal()

    def hear(self, x):
        self.position += (x, 0, 0)


def test_each_node_and_each_copy_has_its_own_signal(scene):
    log, bell = [], scene.add(Bell())
    bell.rung.connect(log.append)
    bell.rung.connect(log.append)
    for number, each in enumerate([Bell(), scene.add_many(bell, count=1)[0], bell]):
        each.rung.emit(number)
    bell.rung.disconnect(log.append)
    bell.rung.emit(3)
    assert log == [2]


def test_a_method_is_called_at_once_in_its_own_group_and_else_by_message(scene):
    group = sc.ProcessGroup()
    bell, near = (scene.add(Bell(process_group=group)) for _ in range(2))
    far, other = (scene.add(Bell(process_group=sc.ProcessGroup(1))) for _ in range(2))
    bell.rung.connect(near.hear)
    bell.rung.connect(partial(far.hear))
    bell.rung.connect(lambda x: other.hear(x), node=other)
    assert run_in(scene, group, lambda: bell.rung.emit(2) or (near.position.x, far.position.x)) == (2, 0)
    assert (far.position.x, other.position.x) == (2, 2)


def test_other_callbacks_run_on_the_main_thread_in_the_order_of_the_senders(scene):
    log, signal = [], sc.Signal()
    signal.connect(lambda name: log.append(scene.add(sc.Node(name=name)).name))
    signal.connect(lambda name: log.append("!"), once=True)
    for name in "abcd":
        scene.add(Actor([], name, lambda node: signal.emit(node.name), process_group=sc.ProcessGroup()))
    assert stepped(scene, log) == "a!bcd"


def test_deferred_connections_and_outside_threads_wait_for_a_step(scene):
    log, bell = [], Bell()
    bell.rung.connect(log.append, deferred=True)
    bell.rung.emit("free")
    scene.add(bell).rung.emit("main")
    bell.rung.connect(lambda text: log.append(text.upper()))
    run_outside(lambda: bell.rung.emit("x"))
    assert log == []
    scene.step(DT)
    assert sorted(log) == ["X", "free", "main", "x"]
    lone = sc.Signal()
    lone.connect(print, deferred=True)
    with pytest.raises(sc.SightcullError, match="node="):
        lone.emit()


def test_a_threaded_group_s_connection_reaches_others_at_the_barrier(scene):
    log, signal = [], sc.Signal()

    def connect(node):
        signal.connect(log.append, node=node)
        signal.emit("own")

    scene.add(Actor([], "a", connect, process_group=sc.ProcessGroup()))
    scene.add(Actor([], "b", lambda _: signal.emit("beside"), process_group=sc.ProcessGroup()))
    scene.add(Actor([], "c", lambda _: signal.emit("later")))
    assert (stepped(scene, log), stepped(scene, log)) == ("own", "later")


def test_a_connection_ends_with_its_node(scene):
    log, signal, bell = [], sc.Signal(), scene.add(Bell())
    signal.connect(bell.hear)
    signal.connect(log.append)
    bell.remove()
    signal.emit(1)
    assert log == [1]
    with pytest.raises(sc.RemovedNodeError):
        signal.connect(bell.hear)
    with pytest.raises(TypeError, match="callback"):
        signal.connect("hear")


def test_an_emit_lets_go_of_removed_listeners(scene):
    signal, bell = sc.Signal(), scene.add(Bell())
    signal.connect(bell.hear)
    bell.remove()
    bell = weakref.ref(bell)
    signal.emit(1)
    assert bell() is None
