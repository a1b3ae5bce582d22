import contextlib
import dataclasses
import os
import signal
import subprocess
import sys
import threading
import time
import traceback

import pytest
from scene.stepping.actors import DT, Actor, stepped

import sightcull as sc

pytestmark = pytest.mark.usefixtures("usual_ctrl_c")


def raising(error, delay=0.0):
    def fail(node):
        node.position = (1, 0, 0)
        node.scene.root.call_deferred(node.log.append, "m")
        time.sleep(delay)
        raise error

    return fail


@pytest.mark.parametrize("kind", [KeyError, SystemExit])
def test_the_first_exception_in_group_order_comes_out_as_itself(scene, kind):
    log, first = [], kind("first")
    level = scene.add(sc.Node(name="level"))
    slow = level.add(Actor(log, "a", raising(first, 0.02), process_group=sc.ProcessGroup()))
    slow.add(Actor(log, "b"))
    level.add(Actor(log, "c", raising(ValueError("second")), process_group=sc.ProcessGroup()))
    level.add(Actor(log, "d", process_group=sc.ProcessGroup()))
    level.add(Actor(log, "e"))
    with pytest.raises(kind) as caught:
        scene.step(DT)
    assert caught.value is first
    assert "fail" in [frame.name for frame in traceback.extract_tb(first.__traceback__)]
    assert first.__notes__ == [
        "in process() of Actor /root/level/a",
        "also raised: ValueError('second') in process() of Actor /root/level/c",
    ]
    assert (sorted(log), slow.position) == (["a", "c", "d"], (1, 0, 0))
    assert sorted(stepped(scene, log)) == sorted("abcdemm")


def test_a_node_that_removes_itself_and_then_raises_is_still_named(scene):
    scene.add(Actor([], "a", lambda node: (node.remove(), node.position)))
    with pytest.raises(sc.RemovedNodeError, match="Actor 'a', which has left the scene"):
        scene.step(DT)


def test_a_second_thread_cannot_step_at_the_same_time(scene):
    errors = []

    def step_too():
        try:
            scene.step(DT)
        except sc.SightcullError as error:
            errors.append(str(error))

    other = threading.Thread(target=step_too)
    scene.add(Actor([], "a", lambda _: (other.start(), other.join())))
    scene.step(DT)
    assert errors == ["step() cannot be called while a step is running, or from a hook"]


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal to a thread")
@pytest.mark.parametrize("stuck_on", ["a worker", "both"])
def test_ctrl_c_gets_past_a_stuck_callback_which_can_then_write_nothing(stuck_on):
    meeting, release, ended, main = threading.Barrier(2), threading.Event(), [], threading.main_thread()

    def hang(node):
        node.position = (1, 0, 0)
        meeting.wait()
        if threading.current_thread() is main:
            return release.wait(60) if stuck_on == "both" else None
        time.sleep(0.05)
        signal.pthread_kill(main.ident, signal.SIGINT)
        try:
            release.wait(60)
        except KeyboardInterrupt:
            with pytest.raises(sc.ThreadGuardError):
                node.position = (2, 0, 0)
            ended.append(threading.current_thread())
        return None

    log = []
    with sc.Scene(threads=2) as scene:
        nodes = sc.Nodes(scene.add(Actor(log, "a", hang, process_group=sc.ProcessGroup())) for _ in range(2))
        with pytest.raises(KeyboardInterrupt):
            scene.step(DT)
        assert stepped(scene, log) == "aa"
        release.set()
        deadline = time.monotonic() + 20
        while not ended and time.monotonic() < deadline:
            time.sleep(0.01)
        ended[0].join()
        for node in nodes:
            node.action = lambda _: meeting.wait(20)
        assert (stepped(scene, log), nodes.positions[:, 0].tolist()) == ("aa", [1, 1])


def test_an_exception_that_takes_no_note_still_comes_out_as_itself(scene):
    @dataclasses.dataclass(frozen=True)
    class GameOverError(Exception):
        score: int

    scene.add(Actor([], "a", raising(GameOverError(3))))
    with pytest.raises(GameOverError):
        scene.step(DT)


class Busybody(sc.Node3D):
    """Makes much work for the engine, and counts the mail that it has surely sent."""

    def process(self, dt):
        self.position += (1, 0, 0)
        self.process_group = sc.ProcessGroup(int(self.position.x) % 2)
        self.sent += 1
        self.scene.root.call_deferred(self.log.append, self)
        self.surely_sent += 1


def test_ctrl_c_at_any_point_of_the_engine_s_work_leaves_the_scene_whole(scene):
    log, nodes, interrupts = [], scene.add_many(Busybody(), count=2), 0
    for node in nodes:
        node.log, node.sent, node.surely_sent = log, 0, 0

    def interrupt_at(count):
        def profile(frame, event, _):
            nonlocal count, interrupts
            # Numba shows a profiler a frame with no caller for a kernel, which no signal can meet.
            if event == "call" and frame.f_back and (count := count - 1) == 0:
                interrupts += 1
                signal.getsignal(signal.SIGINT)(signal.SIGINT, frame)

        return profile

    for count in range(8, 500, 3):
        doomed, before = scene.add(Actor([], "doomed")), interrupts
        doomed.queue_remove()
        with contextlib.suppress(KeyboardInterrupt):
            sys.setprofile(interrupt_at(count))
            try:
                scene.step(DT)
            finally:
                sys.setprofile(None)
            assert interrupts == before, "the interrupt was swallowed"
        steps = nodes.positions[:, 0]
        scene.step(DT)
        assert (nodes.positions[:, 0] - steps).tolist() == [1, 1]
        assert doomed.is_removed
    scene.paused = True
    scene.step(DT)
    assert all(node.surely_sent <= log.count(node) <= node.sent for node in nodes)
    assert (interrupts > 50, signal.getsignal(signal.SIGINT)) == (True, signal.default_int_handler)


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_ends_a_callback_that_spends_its_time_in_the_engine(scene):
    def spin(node):
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            node.look_at((1, 2, 3))

    scene.add(Actor([], "a", spin))
    with pytest.raises(KeyboardInterrupt):
        scene.step(DT)


FORGETFUL = """
import gc, os, threading, time
import sightcull as sc

class Meeter(sc.Node):
    def process(self, dt):
        meeting.wait(20)

def make():
    scene = sc.Scene(threads=2)
    for _ in range(2):
        scene.add(Meeter(process_group=sc.ProcessGroup()))
    scene.step(0.1)
    return scene

meeting = threading.Barrier(2)
make()
while threading.active_count() > 1:
    gc.collect()
    time.sleep(0.01)
kept = make()
if hasattr(os, "fork"):
    if not os.fork():
        kept.step(0.1)
        kept.close()
        os._exit(0)
    assert os.wait()[1] == 0
"""


def test_workers_end_with_a_forgotten_scene_come_anew_after_a_fork_and_never_hold_up_the_exit():
    subprocess.run([sys.executable, "-c", FORGETFUL], check=True, timeout=120)
