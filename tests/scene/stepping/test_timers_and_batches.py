import numpy as np
import pytest
from scene.stepping.actors import DT, Actor, run_in, stepped

import sightcull as sc


def counted(scene, **options):
    log, timer = [], scene.add(sc.Timer(**options))
    timer.timeout.connect(lambda: log.append("t"))
    return log, timer


def test_a_timer_ends_once_in_the_step_that_reaches_its_time(scene):
    log, timer = counted(scene, seconds=0.1)
    assert [stepped(scene, log) for _ in range(13)] == [""] * 5 + ["t"] + [""] * 7
    assert (timer.running, timer.time_left) == (False, 0)
    timer.start(0.5)
    scene.step(0.2)
    assert (timer.running, timer.time_left, timer.seconds) == (True, pytest.approx(0.3), 0.5)
    timer.stop()
    assert stepped(scene, log, 9) == ""


def test_a_repeating_timer_neither_drifts_nor_hangs(scene):
    log, timer = counted(scene, seconds=0.1, repeat=True, process_group=sc.ProcessGroup())
    assert [stepped(scene, log, dt) for dt in (0.35, 0.04, 0.01)] == ["ttt", "", "t"]
    assert (len(stepped(scene, log, 1e9)), timer.time_left) == (1000, 0.1)


def test_a_timer_counts_only_while_it_is_processed(scene):
    log, timer = counted(scene, seconds=1, running=False)
    ticks, _ = counted(scene, seconds=3 * DT, physics=True)
    scene.step(2 * DT)
    timer.running = scene.paused = True
    scene.step(5)
    scene.paused = False
    assert (stepped(scene, log, 0.5), stepped(scene, log, 0.5), ticks) == ("", "t", ["t"])


def test_a_listener_may_restart_or_remove_the_timer_and_a_subclass_may_process(scene):
    class Chatty(sc.Timer):
        def process(self, dt):
            log.append("p")

    log, timer = [], scene.add(Chatty(1, repeat=True))
    timer.timeout.connect(lambda: (log.append("t"), timer.start(5)), once=True, node=timer)
    assert (stepped(scene, log, 3), timer.time_left) == ("tp", 5)
    timer.timeout.connect(timer.remove)
    assert (stepped(scene, log, 20), timer.is_removed) == ("", True)


def test_a_group_restarts_its_own_timer_and_others_read_the_barrier_s_value(scene):
    group, seen = sc.ProcessGroup(), []
    timer = scene.add(sc.Timer(1, running=False, process_group=group))
    scene.add(Actor([], "a", lambda _: seen.append(timer.running), process_group=sc.ProcessGroup()))
    assert (run_in(scene, group, lambda: timer.start() or timer.running), seen) == (True, [False])


def test_a_batch_gets_the_nodes_that_would_run_and_their_places(scene):
    top = scene.add(sc.Node(process_group=sc.ProcessGroup()))
    nodes, speeds = scene.add_many(sc.Node3D(), count=5, parent=top), np.arange(1, 6)[:, None] * (1, 0, 0)

    def drift(moving, dt):
        moving.positions += speeds[batch.places] * dt

    batch = top.add(sc.BatchProcessor(nodes, drift))
    scene.step(1)
    nodes[0].remove()
    nodes[1].detach()
    nodes[2].process_mode = "disabled"
    scene.step(1)
    assert nodes[1:].positions[:, 0].tolist() == [2, 3, 8, 10]
    nodes[2].process_mode = "inherit"
    assert batch.places.tolist() == [2, 3, 4]


def test_a_batch_runs_by_its_own_phase_and_priority_and_not_when_empty(scene):
    log, free = [], sc.Node()
    scene.add(Actor(log, "a"))
    batch = scene.add(sc.BatchProcessor([free], lambda nodes, dt: log.append("b"), process_priority=-1))
    scene.add(sc.BatchProcessor([scene.root], lambda nodes, dt: log.append("p"), physics=True))
    assert stepped(scene, log, 2 * DT) == "ppa"
    scene.add(free)
    assert stepped(scene, log) == "pba"
    batch.nodes = []
    assert stepped(scene, log) == "pa"


def test_bad_timers_and_batches_are_refused():
    for make, cause in [
        (lambda: sc.Timer(0), "seconds"),
        (lambda: sc.Timer().start(-1), "seconds"),
        (lambda: sc.BatchProcessor([], None), "callback"),
        (lambda: sc.BatchProcessor([1], print), "only nodes"),
    ]:
        with pytest.raises(sc.SightcullError, match=cause):
            make()


def test_a_timer_that_its_listener_detaches_times_out_no_more(scene):
    log, timer = counted(scene, seconds=0.1, repeat=True)
    timer.timeout.connect(timer.detach)
    assert stepped(scene, log, 1) == "t"
