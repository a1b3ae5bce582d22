"""Each library's cases run in a process of their own, since each takes over the GPU in its own way."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from render.processes import run

HERE = Path(__file__).parent
_PROBES = {
    "pygfx": "import wgpu; assert wgpu.gpu.enumerate_adapters_sync()",
    "panda3d": "import peers.panda3d_stage as stage; assert stage.window()",
}


@pytest.mark.parametrize("library", ["pygfx", "panda3d"])
def test_the_cases_of(library):
    environment = os.environ | {"PYTHONPATH": str(HERE.parent), "RENDERCANVAS_FORCE_OFFSCREEN": "1"}
    environment = {name: value for name, value in environment.items() if not name.startswith("PYTEST_")}

    def python(*arguments):
        return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)

    cases = sorted(map(str, HERE.glob(f"{library}_*_cases.py")))
    done = python("-m", "pytest", "-q", "-p", "no:cacheprovider", *cases)
    if done.returncode and not os.environ.get("CI") and python("-c", _PROBES[library]).returncode:
        pytest.skip(f"{library} cannot draw here")
    assert cases and done.returncode == 0, done.stdout + done.stderr


def test_a_missing_library_names_its_extra():
    program = """
        import importlib, sys, sightcull as sc

        for name in ("pygfx", "panda3d"):
            sys.modules[name] = None
            try:
                importlib.import_module(f"sightcull.adapters.{name}")
            except ImportError as error:
                print(isinstance(error, sc.SightcullError) and f"'sightcull[{name}]'" in str(error))
    """
    assert run(program).split() == ["True", "True"]
