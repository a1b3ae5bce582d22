"""Callbacks on two threads against one, and what the engine adds to callbacks and setters."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import sightcull as sc
from benchmarks.measure import Row, in_new_process, median_round, medians, seconds, short_run
from sightcull._store import fields

_NODES = 1000
_CALLBACK_SECONDS = 20e-6
_DT = 1 / 60
_BARE = "with no scene"
_TURN = sc.Quat.from_euler(y=1)
_FREE_THREADED = Path(os.environ.get("SIGHTCULL_FREE_THREADED", ".venv-free/bin/python"))


class Thinker(sc.Node3D):
    rounds = 100

    def process(self, dt):
        x, y, z = self.position
        for _ in range(self.rounds):
            x, y = x * 0.99 + dt, y * 0.99 - x * dt
        self.position = x, y, z


class Idler(sc.Node3D):
    def process(self, dt):
        pass


class Unguarded(sc.Node3D):
    """The cheapest setter that is plain Python, less its guard and staging. It is not safe in a group."""

    @sc.Node3D.rotation.setter
    def rotation(self, value):
        _write_unguarded(self, fields.ROTATION, *(value if type(value) is sc.Quat else sc.Quat(*value)))


def _write_unguarded(node, field, *values):
    desk, row = node._sc_desk, node._sc_row
    field.pack(desk.records, row * fields.RECORD_BYTES + field.offset, *values)
    desk.touched.add(row)


def _scene(kind: type, *, count: int = _NODES, groups: int = 0, threads: int = 1) -> sc.Scene:
    scene = sc.Scene(threads=threads)
    tops = [scene.add(sc.Node(process_group=sc.ProcessGroup())) for _ in range(groups)] or [scene.root]
    for top in tops:
        scene.add_many(kind(), count=count // len(tops), parent=top)
    scene.step(_DT)
    return scene


def _steps(scene: sc.Scene, frames: int) -> Callable[[], float]:
    return short_run(partial(seconds, partial(scene.step, _DT)), frames)


def _on_bare_threads(count: int) -> Callable[[], float]:
    """As many callbacks with no scene, to show what the machine and the interpreter allow."""

    def think():
        thinker = Thinker()
        for _ in range(_NODES // count):
            thinker.process(_DT)

    def frame():
        others = [threading.Thread(target=think) for _ in range(count - 1)]
        for other in others:
            other.start()
        think()
        for other in others:
            other.join()

    return short_run(partial(seconds, frame), 3)


def _thinking() -> dict[str, tuple[float, float]]:
    """Milliseconds for all callbacks on two threads and on one."""
    thinker = Thinker()
    for _ in range(3):
        (took,) = medians(500, partial(seconds, partial(thinker.process, _DT)))
        Thinker.rounds = round(Thinker.rounds * _CALLBACK_SECONDS / took)
    ways = {
        f"in {groups:,} groups": [
            _steps(_scene(Thinker, groups=groups, threads=count), 3) for count in (2, 1)
        ]
        for groups in (100, _NODES)
    }
    ways[_BARE] = [_on_bare_threads(count) for count in (2, 1)]
    return {way: median_round(41, *contenders) for way, contenders in ways.items()}


def _thinking_rows() -> Iterator[Row]:
    runs = [("ordinary CPython", _thinking(), 0.9)]
    if _FREE_THREADED.exists():
        # With no .pyc file, threads contend for the reference count of the callback's 0.99.
        subprocess.run([_FREE_THREADED, "-m", "py_compile", __file__], check=True)
        runs.append(("free-threaded", in_new_process(__name__, python=_FREE_THREADED), 1.7))
    else:
        print(f"no free-threaded Python at {_FREE_THREADED}: its rows are left out", file=sys.stderr)
    for python, times, target in runs:
        for way, (two, one) in times.items():
            name = f"1,000 callbacks of 20 µs {way}, {python}, 2 threads"
            yield Row(name, two, "1 thread", one, "ms", faster=None if way == _BARE else target)


def _empty_rows() -> Iterator[Row]:
    count = 10 * _NODES
    for name, groups, target in (
        ("the root's group", 0, 3),
        ("100 groups", 100, 3),
        ("a group each", count, None),
    ):
        scene = _scene(Idler, count=count, groups=groups, threads=2)
        methods = [node.process for node in scene.root.find_all(Idler)]

        def loop(methods=methods):
            for method in methods:
                method(_DT)

        ours, bare = (
            ms * 1e6 / count for ms in medians(15, _steps(scene, 5), short_run(partial(seconds, loop), 5))
        )
        yield Row(f"an empty callback, 10,000 in {name}", ours, "a bare loop", bare, "ns", within=target)


def _setting(nodes: list, name: str, *, scene: sc.Scene | None = None) -> Callable[[], float]:
    """Nanoseconds to set a property once on each node, within a step if there is a scene."""
    times = []

    def positions():
        for node in nodes:
            node.position = 1.0, 2.0, 3.0

    def rotations():
        for node in nodes:
            node.rotation = _TURN

    def timed(*_):
        times.append(seconds(positions if name == "position" else rotations) * 1e9 / len(nodes))

    if scene is not None:
        nodes[0].parent.add(sc.BatchProcessor(nodes[:1], timed))
    return lambda: (timed() if scene is None else scene.step(_DT)) or times.pop()


def _guard_rows() -> Iterator[Row]:
    def placed(kind, name, groups):
        scene = _scene(kind, groups=groups)
        return _setting(list(scene.root.find_all(kind)), name, scene=scene)

    baselines = {
        "position": ("a node in no scene", _setting([sc.Node3D() for _ in range(_NODES)], "position")),
        "rotation": ("with no guard", placed(Unguarded, "rotation", 0)),
    }
    for name, (other, baseline) in baselines.items():
        bare, *times = medians(301, baseline, placed(sc.Node3D, name, 0), placed(sc.Node3D, name, 1))
        for place, ours in zip(
            ("on the main thread", "first in a threaded group's turn"), times, strict=True
        ):
            yield Row(f"setting a {name}, {place}", ours, other, bare, "ns", within=1.25)


def measure() -> Iterator[Row]:
    yield from _thinking_rows()
    yield from _empty_rows()
    yield from _guard_rows()


if __name__ == "__main__":
    result = _thinking()
    assert not sys._is_gil_enabled()
    print(json.dumps(result))
