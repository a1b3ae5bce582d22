import pickle
import subprocess
import sys
import threading
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from bake.samples import deadly_task, names_in, noise, save, statuses

import sightcull as sc
from sightcull.bake import dispatch
from sightcull.bake.collection import bake_levels
from sightcull.bake.footprint import memory_to_bake
from sightcull.bake.settings import Settings
from sightcull.bake.task import Task, run_task


@pytest.fixture
def models(tmp_path):
    return [save(tmp_path / f"{name}.glb") for name in ("deadly", "fine")]


def test_a_script_needs_no_main_guard_and_loads_nothing_heavy_until_it_bakes(tmp_path, models, out):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys\nfrom sightcull.bake.collection import bake_levels\n"
        "print({'PIL', 'msgspec', 'meshoptimizer', 'distributed'} & set(sys.modules))\n"
        "print(bake_levels('fine.glb', 'out').models[0].status)"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("set()\nbaked\n", "")


def test_a_model_that_kills_its_worker_stops_no_other(models, out, monkeypatch):
    monkeypatch.setattr(dispatch, "run_task", deadly_task)
    with pytest.warns(sc.SightcullWarning, match="deadly.glb: its worker process exited with code 9"):
        assert statuses(bake_levels(models, out, workers=1)) == ["failed", "baked"]
    assert names_in(out) == ["fine"]


class Failing(ThreadPoolExecutor):
    """Fails its first task, and pickles the others as a process would."""

    def __init__(self, error):
        super().__init__(1)
        self.errors = [error]

    def submit(self, *call):
        if self.errors:
            future = Future()
            future.set_exception(self.errors.pop())
            return future
        function, task = pickle.loads(pickle.dumps(call))
        return super().submit(lambda: pickle.loads(pickle.dumps(function(task))))


def test_a_task_whose_worker_failed_is_tried_again(models, out):
    with Failing(MemoryError()) as executor:
        assert statuses(bake_levels(models, out, executor=executor)) == ["baked"] * 2


def test_local_workers_take_over_from_a_broken_executor(models, out, monkeypatch):
    monkeypatch.setattr(dispatch, "Processes", ThreadPoolExecutor)
    with Failing(BrokenExecutor()) as executor, pytest.warns(sc.SightcullWarning, match="executor broke"):
        assert statuses(bake_levels(models, out, executor=executor)) == ["baked"] * 2


def test_local_workers_take_over_from_a_cluster_whose_scheduler_is_lost(models, out, monkeypatch):
    class Orphaned(Executor):
        """As Dask's then is."""

        _client = SimpleNamespace(status="running")

        def submit(self, *call):
            self._client.status = "closed"
            return Future()

    monkeypatch.setattr(dispatch, "Processes", ThreadPoolExecutor)
    monkeypatch.setattr(dispatch, "_GLANCE", 0.01)
    with pytest.warns(sc.SightcullWarning, match="executor broke"):
        assert statuses(bake_levels(models, out, executor=Orphaned())) == ["baked"] * 2


@pytest.mark.parametrize(("memory", "abreast", "threads"), [(10, 4, 1), (50, 2, 2), (500, 1, 4)])
def test_as_many_run_at_once_as_fit_and_they_share_the_cores(monkeypatch, memory, abreast, threads):
    together, room = threading.Barrier(abreast, timeout=10), threading.Semaphore(abreast)

    def task(task):
        assert room.acquire(blocking=False)
        together.wait()
        room.release()
        return task.threads

    monkeypatch.setattr(dispatch, "Processes", ThreadPoolExecutor)
    monkeypatch.setattr(dispatch, "run_task", task)
    monkeypatch.setattr(dispatch, "memory_for_workers", lambda: 100)
    jobs = [dispatch.Job(Task("", "", "", Settings()), memory)] * 4
    results = [result for _, result in dispatch.outcomes(jobs, None, 4, print)]
    assert len(results) == 4 and results[0] == threads


def test_the_memory_of_a_model_is_told_from_its_headers(tmp_path):
    def memory(*part):
        return memory_to_bake(save(tmp_path / "a.glb", *part).read_bytes(), tmp_path, sc.Limits())

    plain = memory(sc.box())
    assert memory(sc.box(), sc.Material(texture=sc.Texture(noise(256)))) > plain + 20 * 256**2
    assert memory(sc.sphere()) > plain + 300 * sc.sphere().triangle_count
    assert memory_to_bake(b"junk", tmp_path, sc.Limits()) > 0


@pytest.mark.parametrize("name", ["absent.glb", "fine.glb"])
def test_a_worker_that_lacks_the_storage_says_so(tmp_path, models, name):
    assert "on shared storage" in run_task(Task(str(tmp_path / name), "other", "a", Settings()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": []}, "no models"),
        ({"models": [3]}, "a model must be a path"),
        ({"folder": None}, "folder must be a path"),
        ({"executor": 4}, "must be a concurrent.futures.Executor"),
        ({"workers": 0}, "workers"),
        ({"progress": True}, "progress"),
        ({"triangles": (1, 2, 3)}, "triangles"),
        ({"texture_sizes": (8, 4, 4, 4)}, "must not fall"),
    ],
)
def test_bad_arguments_are_named(models, out, arguments, message):
    with pytest.raises(sc.SightcullError, match=message):
        bake_levels(**{"models": models, "folder": out} | arguments)
    assert not out.exists()
