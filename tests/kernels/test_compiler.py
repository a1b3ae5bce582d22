"""The cache and the progress line, each in a new process. These compile the two sweep kernels only."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numba.core import event

import sightcull as sc
from sightcull._kernels import compiler, sweep

CULL = """
import sightcull as sc
print(sc.cull_boxes([[[0, 0, 0], [1, 1, 1]]], sc.View.perspective(eye=(0, 0, 5), target=(0, 0, 0))))
"""


def progress_of(cache, **environment):
    environment = {**os.environ, "SIGHTCULL_CACHE_DIR": str(cache), **environment}
    done = subprocess.run([sys.executable, "-c", CULL], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "[0]\n"), done.stderr
    return done.stderr


def test_kernels_compile_once_with_progress_and_again_if_the_cache_is_damaged(tmp_path):
    assert progress_of(tmp_path) == "sightcull: compiling 2 kernels for this machine, once: 1 done\n"
    assert progress_of(tmp_path) == ""
    for cached in tmp_path.rglob("*.nb[ic]"):
        cached.write_bytes(cached.read_bytes()[:20])
    assert "compiling" in progress_of(tmp_path)
    assert progress_of(tmp_path) == ""


def test_a_changed_helper_in_another_file_is_noticed(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(Path(sc.__file__).parent, source / "sightcull")
    progress_of(tmp_path, PYTHONPATH=str(source))
    with (source / "sightcull" / "_kernels" / "planes.py").open("a") as helpers:
        helpers.write("# changed\n")
    assert "compiling" in progress_of(tmp_path, PYTHONPATH=str(source))


def test_two_processes_compile_at_once_from_a_read_only_install(tmp_path):
    install, cache = tmp_path / "install", tmp_path / "cache"
    shutil.copytree(Path(sc.__file__).parent, install / "sightcull")
    files = sorted(install.rglob("*"))
    for path in files:
        path.chmod(0o555)
    # Root may write all the same, so the files are compared too.
    environment = {"PYTHONPATH": str(install), "PYTHONDONTWRITEBYTECODE": "1"}
    with ThreadPoolExecutor() as pool:
        messages = list(pool.map(lambda _: progress_of(cache, **environment), range(2)))
    assert "compiling" in "".join(messages) and "cannot" not in "".join(messages)
    assert progress_of(cache, **environment) == ""
    assert sorted(install.rglob("*")) == files


def test_kernels_work_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "set SIGHTCULL_CACHE_DIR" in progress_of(tmp_path / "file")


def test_nothing_compiles_after_a_scene_is_made():
    scene = sc.Scene()
    with event.install_recorder("numba:compile") as compiles:
        glass = sc.Model(sc.box(), color=(1, 1, 1, 0.5), custom_bounds=[(-1, -1, -1), (1, 1, 1)])
        nodes = scene.add_many(glass, positions=np.random.default_rng(0).normal(size=(2000, 3)))
        camera = scene.add(sc.Camera3D(position=(0, 0, 9)))
        for step in range(40):
            nodes[:9].positions += 1
            nodes[100 + step].remove()
            nodes[0].add(nodes[200 + step])
            assert scene.cull(camera).pick((640, 360))
    assert compiles.buffer == []


def test_a_kernel_refuses_arrays_of_another_type():
    compiler.load(sweep)
    with pytest.raises(TypeError, match="No matching definition"):
        sweep.sweep64(
            np.zeros((64, 6), np.float32), np.zeros((1, 4)), 0, np.zeros((6, 16)), np.zeros(64, int)
        )


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="only with NUMBA_BOUNDSCHECK=1")
def test_vector_loads_are_bounds_checked_too():
    compiler.load(sweep)
    with pytest.raises(IndexError):
        sweep.sweep64(np.zeros((63, 6)), np.zeros((1, 4)), 0, np.zeros((6, 16)), np.zeros(64, np.int64))
