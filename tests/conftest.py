import os
import signal
import sys
import sysconfig
from pathlib import Path

import pytest

import sightcull as sc

REPOSITORY = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def data():
    """The folder of real files, which licences keep out of this repository."""
    folder = Path(os.environ.get("SIGHTCULL_TEST_DATA", REPOSITORY.parent / "shared" / "data"))
    if not folder.is_dir():
        message = f"no test data at {folder}; set SIGHTCULL_TEST_DATA"
        if os.environ.get("CI"):
            pytest.fail(message)
        pytest.skip(message)
    return folder


@pytest.fixture(autouse=bool(sysconfig.get_config_var("Py_GIL_DISABLED")))
def gil_stays_off():
    """Importing one extension that is not ready for free threading switches the GIL on for good."""
    yield
    assert not sys._is_gil_enabled()


@pytest.fixture
def usual_ctrl_c():
    """A process that a shell starts in the background ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(params=["vulkan", "gl"])
def backend(request, monkeypatch):
    monkeypatch.setenv("SIGHTCULL_BACKEND", request.param)
    try:
        sc.Renderer().close()
    except sc.GpuError as error:
        if os.environ.get("CI") or "no graphics adapter" not in str(error):
            raise
        pytest.skip(f"no {request.param} adapter")
    return request.param
