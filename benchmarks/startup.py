"""From starting Python to the first picture, with kernels cached."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.measure import Row, medians, seconds

_FIRST_PICTURE = """
import sightcull as sc
scene = sc.Scene()
scene.add(sc.Model(sc.box()))
sc.Renderer().render(scene.cull(scene.add(sc.Camera3D(position=(1, 1, 3))), size=(640, 360)))
"""
_IMPORTS = """
import numpy, numba, wgpu
wgpu.gpu.request_adapter_sync().request_device_sync()
"""


def _run(program: str) -> float:
    return seconds(lambda: subprocess.run([sys.executable, "-c", program], check=True, capture_output=True))


def measure() -> Iterator[Row]:
    _run(_FIRST_PICTURE)
    first, imports = medians(5, partial(_run, _FIRST_PICTURE), partial(_run, _IMPORTS))
    yield Row("start to first picture", first, "imports and a device", imports, "s", within=3)
