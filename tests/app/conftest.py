import json
from typing import NamedTuple

import pytest
from app.maps import load_kernels
from formats.builder import Builder

import sightcull as sc
from sightcull.app import cli


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def sightcull(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    load_kernels()  # so that no command is the one that prints the kernels' progress line

    def run(*arguments):
        capsys.readouterr()
        code = cli.run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def left_open(monkeypatch):
    """Commands close their scenes. With this they cannot, so that a test may look at one afterwards."""
    monkeypatch.setattr(sc.Scene, "close", lambda scene: None)


@pytest.fixture
def gltf(tmp_path):
    return Builder(tmp_path)


@pytest.fixture
def grid(gltf):
    """Saves 64 upright triangles in 8 rows, which by default fill (0, 0, 0) to (15, 1, 14)."""

    def save(*, scale=1.0, offset=0.0, name="grid.glb"):
        mesh = gltf.mesh()
        for number in range(64):
            place = [number % 8 * 2 * scale + offset, 0, number // 8 * 2 * scale + offset]
            gltf.add("nodes", mesh=mesh, translation=place, scale=[scale] * 3)
        return gltf.save(name=name)

    return save
