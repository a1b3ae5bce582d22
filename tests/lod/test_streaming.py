import gc
import threading
import warnings
import weakref

import numpy as np
import pytest
from lod.stand_ins import COSTS, Clock, Scan, add, let_loads_end, painted, settle, until
from render.processes import run

import sightcull as sc
from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.assets.image import ImageVersion


def counted(frame):
    return frame.stats.resident_bytes + frame.stats.loading_bytes


def cull_after_loads(scene, camera):
    let_loads_end(scene)
    return scene.cull(camera)


def test_the_old_level_stays_while_a_worker_loads_the_new(scene, camera):
    model = add(scene, (0, 0, -20))
    settle(scene, camera)
    gate, camera.position = model.scan.hold(3), (0, 0, -17)
    for _ in range(3):
        stats = scene.cull(camera).stats
        assert (model.level, stats.pending_loads, stats.loading_bytes) == (2, 1, COSTS[3])
    assert not scene.wait_for_detail(timeout=0.01)
    gate.set()
    assert settle(scene, camera).stats.resident_bytes == COSTS[0] + COSTS[3]


def test_of_loads_that_end_out_of_order_the_stale_one_is_dropped(scene, camera):
    model = add(scene, (0, 0, -20))
    gate = model.scan.hold(2)
    scene.cull(camera)
    until(lambda: 2 in model.scan.calls)
    camera.position = (0, 0, -17)
    settle(scene, camera)
    assert model.level == 3
    gate.set()
    assert (counted(cull_after_loads(scene, camera)), model.level) == (COSTS[0] + COSTS[3], 3)


def test_a_load_that_is_no_longer_wanted_is_cancelled_and_counts_until_it_ends(scene, camera):
    model = add(scene, (0, 0, -3))
    gate = model.scan.hold(3)
    scene.cull(camera)
    until(lambda: 3 in model.scan.calls)
    camera.position = (0, 0, 500)
    stats = scene.cull(camera).stats
    assert (stats.pending_loads, stats.loading_bytes) == (0, COSTS[3])
    gate.set()
    assert (counted(cull_after_loads(scene, camera)), model.level) == (COSTS[0], 0)


@pytest.mark.parametrize("end", ["remove", "close"])
def test_slow_work_stops_when_its_model_or_scene_ends(scene, camera, end):
    started = threading.Event()

    def endless():
        started.set()
        until(stop_if_cancelled)

    model = scene.add(sc.Model(levels=[sc.Level(sc.box, error=1), sc.Level(endless)]))
    scene.cull(camera)
    assert started.wait(20)
    (load,) = scene._tree.detail.streamer.loads
    model.remove() if end == "remove" else scene.close()
    until(lambda: load.has_ended)
    assert load.fault is None
    if end == "remove":
        assert counted(scene.cull(camera)) == 0


def test_a_failed_level_is_retried_with_back_off_and_then_passed_over_with_one_warning(scene, camera):
    model = add(scene, (0, 0, -3))
    clock, model.scan.faults[3], tries = Clock(scene), 4, []
    with pytest.warns(sc.SightcullWarning, match="scan 3: OSError: the disk is away") as told:
        for clock.now in (0, 0.2, 0.3, 1.2, 1.4, 50, 70):
            for _ in range(3):
                cull_after_loads(scene, camera)
            tries.append(model.scan.calls.count(3))
    assert (tries, model.level) == ([1, 1, 2, 2, 3, 3, 4], 2)
    assert [each.filename for each in told] == [__file__]
    assert settle(scene, camera).stats.resident_bytes == COSTS[0] + COSTS[2]
    clock.now = 1000
    settle(scene, camera)
    assert model.level == 3


def test_a_neighbour_stands_in_while_a_level_waits_for_its_retry(scene, camera):
    model = add(scene, (0, 0, -3))
    Clock(scene)
    model.scan.faults[3] = 1
    for _ in range(4):
        stats = cull_after_loads(scene, camera).stats
    assert (model.level, model.scan.calls, stats.pending_loads) == (2, [0, 3, 2], 1)


@pytest.mark.filterwarnings("error")
def test_a_level_that_fails_once_loads_with_no_warning(scene, camera):
    model = add(scene, (0, 0, -3))
    clock, model.scan.faults[3] = Clock(scene), 1
    assert [cull_after_loads(scene, camera).stats.pending_loads for _ in range(3)] == [1, 1, 1]
    clock.now = 1
    settle(scene, camera)
    assert model.level == 3


def test_a_middle_level_that_fails_gives_way_to_the_finer_one_even_if_warnings_are_errors(scene, camera):
    model = add(scene, (0, 0, -20))
    clock, model.scan.faults[2] = Clock(scene), 9
    with warnings.catch_warnings(action="error"), pytest.raises(sc.SightcullWarning):
        for clock.now in range(9):
            cull_after_loads(scene, camera)
    settle(scene, camera)
    assert model.level == 3


def test_a_level_that_costs_more_than_was_said_is_not_unpacked_past_the_budget(scene, camera):
    def huge():
        version = ImageVersion.made_by(lambda: pytest.fail("it was unpacked"), (4096, 4096))
        return sc.box(), sc.Material(texture=sc.Texture._of(version))

    scene.memory_budget = "1MB"
    levels = [*Scan((0, 2)).levels, sc.Level(huge, cost=1)]
    model = scene.add(sc.Model(levels=levels, position=(0, 0, -3)))
    assert (settle(scene, camera).stats.starved_models, model.level) == (1, 1)


@pytest.mark.parametrize("costs", [[None] * 4, [10 * cost for cost in COSTS]])
def test_the_measured_cost_replaces_the_declared_one(scene, camera, costs):
    scene.add(sc.Model(levels=Scan(costs=costs).levels, position=(0, 0, -3)))
    assert counted(settle(scene, camera)) == COSTS[0] + COSTS[3]


def test_a_lower_budget_holds_from_the_next_frame(scene, camera):
    models = [add(scene, (x, 0, -4)) for x in (0, 2)]
    settle(scene, camera)
    scene.memory_budget = budget = 2 * COSTS[0] + COSTS[3] + COSTS[1]
    assert counted(scene.cull(camera)) <= budget
    assert [model.level for model in models].count(3) <= 1
    assert counted(settle(scene, camera)) <= budget


def test_the_room_for_the_old_level_beside_the_new_is_borrowed_from_what_is_unseen(scene, camera):
    scene.memory_budget = 2 * COSTS[0] + COSTS[3] + COSTS[2]
    model, behind = add(scene, (0, 0, -20)), add(scene, (0, 0, 8))
    settle(scene, camera)
    camera.position, seen = (0, 0, -17), set()
    while cull_after_loads(scene, camera).stats.pending_loads:
        seen.add(model.level)
    assert (min(seen), model.level, behind.level) == (2, 3, 2)


def test_a_level_that_only_just_fits_is_reached_all_the_same(scene, camera):
    scene.memory_budget = COSTS[0] + COSTS[3]
    model = add(scene, (0, 0, -20))
    for camera.position in [(0, 0, 0), (0, 0, -17)]:
        settle(scene, camera)
    assert model.level == 3


@pytest.mark.filterwarnings("ignore::sightcull.SightcullWarning")
@pytest.mark.parametrize("trouble", ["missing", "too large", "none"])
def test_a_file_is_read_once_before_anything_is_given_up_for_it(scene, camera, trouble):
    scan = Scan(costs=[*COSTS[:3], COSTS[3] - 9])
    scan.levels[3]._is_file, scan.faults[3] = True, 99 * (trouble == "missing")
    scene.memory_budget = COSTS[0] + COSTS[3] - (trouble == "too large")
    model, seen = scene.add(sc.Model(levels=scan.levels, position=(0, 0, -20))), []
    settle(scene, camera)
    clock, camera.position = Clock(scene), (0, 0, -17)
    for clock.now in range(0, 200, 10):
        assert counted(cull_after_loads(scene, camera)) <= scene.memory_budget
        seen.append(model.level)
    if trouble == "none":
        assert (seen[-1], scan.calls) == (3, [0, 2, 3])
    else:
        assert set(seen) == {2}


def test_a_cull_on_another_thread_changes_no_level_until_a_barrier_has_ended(scene, camera, monkeypatch):
    class Mover(sc.Model):
        def process(self, dt):
            self.position += (0, 0, 0.1)

    model = scene.add(Mover(levels=Scan().levels, position=(0, 0, -3), process_group=sc.ProcessGroup()))
    scene.cull(camera)
    let_loads_end(scene)
    merge, culler = scene._tree.staging.merge, threading.Thread(target=scene.cull, args=(camera,))

    def merge_late(*arguments):
        culler.start()
        culler.join(0.05)
        merge(*arguments)

    monkeypatch.setattr(scene._tree.staging, "merge", merge_late)
    scene.step(0.1)
    culler.join()
    assert (settle(scene, camera).stats.drawn, model.level) == (1, 3)


def test_an_evicted_level_is_freed_once_no_frame_holds_it(scene, camera):
    scene.add(sc.SunLight(shadows=True))
    model = add(scene, (0, 0, -1))
    frame = settle(scene, camera)
    watched = weakref.ref(model.mesh), weakref.ref(model.material.texture._image)
    scene.memory_budget = COSTS[0]
    gc.disable()
    try:
        scene.cull(camera)
        assert all(each() is not None for each in watched)
        del frame
        assert all(each() is None for each in watched)
    finally:
        gc.enable()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore::sightcull.SightcullWarning")
def test_the_budget_holds_through_random_edits_and_all_settles(scene, camera, seed):
    random, scene.memory_budget = np.random.default_rng(seed), 4 * COSTS[3]
    models = [add(scene, at) for at in random.uniform(-9, 9, (12, 3))]
    clock, streamer = Clock(scene), scene._tree.detail.streamer
    for clock.now in range(120):
        model, chance = models[random.integers(len(models))], random.random()
        camera.position, camera.rotation = random.uniform(-9, 9, 3), random.normal(size=4)
        if chance < 0.1:
            models.append(scene.add_many(model, positions=random.uniform(-9, 9, (1, 3)))[0])
        elif chance < 0.2 and len(models) > 3:
            models.remove(model)
            model.remove()
        elif chance < 0.3:
            model.scan.faults[int(random.integers(1, 4))] = int(random.integers(5))
        elif chance < 0.4:
            model.scan = Scan(costs=[cost // 2 for cost in COSTS])
            model.levels = model.scan.levels
        elif chance < 0.5:
            let_loads_end(scene)
            scene.memory_budget = int(random.integers(COSTS[3], 6 * COSTS[3]))
        elif chance < 0.8:
            let_loads_end(scene)
        assert counted(scene.cull(camera)) <= scene.memory_budget
    for clock.now in range(120, 400):
        if not (stats := cull_after_loads(scene, camera).stats).pending_loads:
            break
    held = [content for stock in streamer.stocks.values() for content in stock.contents.values()]
    assert (stats.pending_loads, stats.resident_bytes) == (0, sum(content.cost for content in held))
    assert all(any(model.mesh is content.parts[0][0] for content in held) for model in models)
    assert (streamer.tops >= streamer.wanted).all()
    scene.validate()
    for model in models:
        model.remove()
    assert counted(cull_after_loads(scene, camera)) == 0


def test_a_loader_that_hangs_does_not_hang_the_exit():
    scene = sc.Scene()
    scene.add(sc.Model(levels=[sc.Level(lambda: painted(1, (0, 0, 0)))]))  # fills the kernel cache
    program = """
        import threading, sightcull as sc
        scene = sc.Scene()
        scene.add(sc.Model(levels=[sc.Level(sc.box, error=1), sc.Level(threading.Event().wait)]))
        print(scene.wait_for_detail(sc.Camera3D(), timeout=0.01))
    """
    assert run(program) == "False"
