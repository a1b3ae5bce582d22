import threading
import time
from functools import partial

import pytest
from scene.stepping.actors import DT, Actor, on_main, run_in, run_outside, stepped

import sightcull as sc


def test_a_group_receives_others_mail_before_its_turn_and_its_own_after(scene):
    log = []

    def send(node):
        receiver.call_deferred(log.append, f"<{node.name}>")

    receiver = scene.add(Actor(log, "r", send, process_group=sc.ProcessGroup()))
    receiver.add(Actor(log, "s"))
    for name, order in (("early", -1), ("beside", 0), ("late", 1)):
        scene.add(Actor([], name, send, process_group=sc.ProcessGroup(order)))
    receiver.call_deferred(log.append, "<outside>")
    assert (stepped(scene, log), stepped(scene, log)) == ("<outside><early>rs<r>", "<beside><late>rs")


def test_mail_comes_by_sender_and_sequence_whoever_is_quickest(scene):
    log = []

    def send(node):
        time.sleep(0.002 * (5 - int(node.name)))
        for letter in "ab":
            scene.root.call_deferred(log.append, node.name + letter)

    groups = [sc.ProcessGroup() for _ in range(5)]
    for number in range(5):
        scene.add(Actor([], str(number), send, process_group=groups.pop()))
    assert stepped(scene, log) == "0a0b1a1b2a2b3a3b4a4b"


def test_a_call_that_defers_itself_does_not_hold_up_the_step(scene):
    log = []

    def again():
        log.append("a")
        scene.root.call_deferred(again)

    scene.root.call_deferred(again)
    assert [stepped(scene, log) for _ in range(2)] == ["aa", "aa"]


@pytest.mark.parametrize(
    "fate",
    [
        lambda node: None,
        lambda node: setattr(node, "process_group", None),
        lambda node: setattr(node, "process_group", sc.ProcessGroup(-3)),
        lambda node: setattr(node, "process_mode", "disabled"),
        sc.Node.detach,
        sc.Node.remove,
    ],
)
def test_mail_is_delivered_to_a_group_that_is_idle_or_dissolved(scene, fate):
    log, node = [], scene.add(sc.Node3D(process_group=sc.ProcessGroup(-1)))

    def send(text):
        node.call_deferred(log.append, text)
        node.set_deferred("scale", 2)

    run_in(scene, sc.ProcessGroup(), lambda: send("a"))
    send("b")
    fate(node)
    assert (list(log), stepped(scene, log), stepped(scene, log)) == ([], "ab", "")
    assert node.is_removed or node.scale == (2, 2, 2)


def test_mail_follows_a_node_that_an_earlier_call_moves(scene):
    log, node = [], scene.add(sc.Node3D())
    home = scene.add(sc.Node(process_group=sc.ProcessGroup(1)))
    node.call_deferred(home.add, node)
    node.call_deferred(lambda: log.append(node.call_thread_safe(log.append, "own") or "!"))
    assert stepped(scene, log) == "own!"


def test_mail_waits_for_a_scene_and_follows_a_node_to_another(scene):
    log, node = [], sc.Node()
    node.call_deferred(log.append, "a")
    scene.add(node).call_deferred(log.append, "b")
    other = sc.Scene()
    other.add(node).call_deferred(log.append, "c")
    assert (stepped(other, log), stepped(scene, log)) == ("abc", "")


def test_a_call_that_finds_its_node_removed_ends_quietly(scene):
    node = scene.add(sc.Node3D())
    node.call_deferred(node.look_at, (1, 0, 0))
    node.call_deferred(lambda: 1 / 0)
    node.remove()
    with pytest.raises(ZeroDivisionError):
        scene.step(DT)
    with pytest.raises(sc.RemovedNodeError):
        node.call_deferred(print)


def test_mail_behind_a_call_that_raises_is_kept(scene):
    log, node = [], scene.add(sc.Node3D(name="n", process_group=sc.ProcessGroup()))
    node.set_deferred("position", "far")
    node.call_deferred(log.append, "a")
    with pytest.raises(sc.SightcullError, match="deferred call to Node3D /root/n"):
        scene.step(DT)
    assert (list(log), stepped(scene, log)) == ([], "a")


def test_thread_safe_calls_act_at_once_only_where_the_caller_may_write(scene):
    log, group = [], sc.ProcessGroup()
    own, foreign, free = scene.add(sc.Node3D(process_group=group)), scene.add(sc.Node3D()), sc.Node3D()

    def act():
        for name, node in (("foreign", foreign), ("own", own), ("free", free)):
            node.call_thread_safe(log.append, name)
            node.set_thread_safe("scale", 2)
        return own.scale.x, foreign.scale.x, free.scale.x

    assert (run_in(scene, group, act), log, foreign.scale.x) == ((2, 1, 2), ["own", "free", "foreign"], 2)
    own.set_thread_safe("scale", 3)
    assert own.scale.x == 3


def test_an_outside_thread_is_refused_and_its_deferred_calls_all_come(scene):
    log, node = [], scene.add(Actor([], "a", process_group=sc.ProcessGroup()))
    with pytest.raises(sc.ThreadGuardError, match="thread 'loader', which is outside the engine"):
        run_outside(lambda: setattr(node, "position", (1, 0, 0)))

    def send(number):
        for count in range(300):
            node.call_thread_safe(log.append, (number, count))

    senders = [threading.Thread(target=send, args=(number,)) for number in range(3)]
    for sender in senders:
        sender.start()
    while any(sender.is_alive() for sender in senders):
        scene.step(DT)
    scene.step(DT)
    assert sorted(log, key=lambda each: each[0]) == [
        (number, count) for number in range(3) for count in range(300)
    ]


def test_a_queued_removal_waits_for_the_end_of_the_step(scene):
    log = []
    doomed = scene.add(Actor(log, "d", process_group=on_main(1)))
    run_in(scene, sc.ProcessGroup(), doomed.queue_remove)
    assert (log, doomed.is_removed) == (["d"], True)
    with pytest.raises(sc.SightcullError, match="root cannot be removed"):
        scene.root.queue_remove()


def test_bad_messages_are_refused_by_the_sender(scene):
    for send in (
        scene.root.call_deferred,
        scene.root.call_thread_safe,
        partial(scene.root.set_deferred, value=1),
    ):
        with pytest.raises(TypeError, match=r"callable|name"):
            send(5)


def test_mail_to_other_scenes_and_to_free_nodes_keeps_the_order_of_the_senders(scene):
    log, hud, free = [], sc.Scene(), sc.Node()

    def send(node):
        time.sleep(0.002 * (3 - int(node.name)))
        hud.root.call_deferred(log.append, node.name)
        free.call_deferred(log.append, node.name)

    for name in "012":
        scene.add(Actor([], name, send, process_group=sc.ProcessGroup()))
    scene.step(DT)
    hud.add(free)
    assert stepped(hud, log) == "012012"
