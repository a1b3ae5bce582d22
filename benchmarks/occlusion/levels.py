"""The levels, filled with props, and the walks through them."""

import itertools
import os
import sys
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import sightcull as sc
from benchmarks.measure import DATA
from sightcull._kernels.node_layout import ROW_MASK
from sightcull.app.solid.open_space import OpenSpace
from sightcull.app.solid.scatter import scatter
from sightcull.app.solid.walks import Walks

PROPS, SIZE = 20_000, (640, 360)
LEVEL_LAYER, _PROP_LAYER = 1, 2
CPU, GPU, FRUSTUM = (sc.Culling(occlusion=each) for each in ("cpu", "gpu", "off"))

_GAME = Path(os.environ.get("SIGHTCULL_OPENARENA", "/usr/share/games/openarena/baseoa"))
_ARCHIVE, _EVERY = _GAME / "pak1-maps.pk3", 5
_FRAMES_A_WALK = 40


def files(name: str | None) -> list[Path]:
    """Those of the benchmark, or the one of that name, which may be any map in the archive."""
    if _ARCHIVE.is_file():
        with zipfile.ZipFile(_ARCHIVE) as archive:
            names = sorted((each for each in archive.namelist() if each.endswith(".bsp")), key=str.lower)
        maps = [_ARCHIVE / each for each in names[:: 1 if name else _EVERY]]
    else:
        print(
            f"no {_ARCHIVE}: the test data's maps stand in. Install openarena-081-maps and its textures, "
            "or set SIGHTCULL_OPENARENA to a baseoa folder",
            file=sys.stderr,
        )
        maps = sorted(DATA.glob("bsp/openarena-*/*.bsp"))
    found = [*maps, *DATA.glob("gltf/godot/zdm2/zdm2.glb")]
    if not found:
        print(f"no test data at {DATA}: the levels are left out", file=sys.stderr)
    if name and name not in (stems := [each.stem for each in found]):
        sys.exit(f"no level {name!r}; there are {', '.join(['dungeon', 'field', *stems])}")
    return [each for each in found if name in (None, each.stem)]


class Level:
    def __init__(self, file: Path) -> None:
        self.file, self.scene = file, sc.Scene()
        with warnings.catch_warnings(action="ignore", category=sc.SightcullWarning):  # of missing textures
            self.models = self.scene.load(file).find_all(sc.Model)
        self._walks = Walks(OpenSpace(self.scene))
        self.props = scatter(self.scene, PROPS).children
        self.props.layers = _PROP_LAYER

    def walks(self, count: int) -> Iterator[sc.Camera3D]:
        """A new camera, which jumps from the end of one walk to the start of the next."""
        for walk in itertools.islice(self._walks.stops(sc.Camera3D(), frames=_FRAMES_A_WALK), count):
            yield from walk

    def cull(self, camera: sc.Camera3D, culling: sc.Culling, *, passive: bool = False) -> sc.Frame:
        return self.scene.cull(camera, size=SIZE, culling=culling, passive=passive)

    def boxes_of_props(self) -> NDArray[np.float32]:
        return self.scene._tree.index.boxes_of((self.props._members & ROW_MASK).astype(np.int32))

    def props_in(self, frame: sc.Frame) -> NDArray[np.bool_]:
        return np.isin(self.props._members, frame.visible._members)
