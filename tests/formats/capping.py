"""Files that must be refused with the default limits, in a process that has little memory and time."""

import subprocess
import sys

import pytest
from formats.test_limits import CAPPED


def assert_refused_under_a_cap(cases):
    """Each case is a path, and words of its error."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's caps")
    told = subprocess.check_output([sys.executable, "-c", CAPPED, *(path for path, _ in cases)], text=True)
    for (path, words), line in zip(cases, told.splitlines(), strict=True):
        assert line.startswith(f"{path}: ") and words in line, line
