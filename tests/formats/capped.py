"""Reading in a process that has little memory and time to spend."""

import subprocess
import sys

import pytest

_SCRIPT = """
import resource, sys
import DracoPy, PIL.PngImagePlugin
from sightcull.errors import FormatError
from sightcull.formats.reading import read_document

with open("/proc/self/statm") as figures:
    memory = int(figures.read().split()[0]) * resource.getpagesize() + 600 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 30
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
for path in sys.argv[1:]:
    try:
        read_document(path)
        print(path, "was read")
    except FormatError as error:
        print(error)
"""


def assert_refused_under_caps(cases):
    """Each case is a path, the default limit that it is past (or None), and some words with the figure."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's caps, and files with holes")
    cases = list(cases)
    paths = [path for path, _, _ in cases]
    try:
        told = subprocess.check_output([sys.executable, "-c", _SCRIPT, *paths], text=True)
    finally:
        for path in paths:  # some are large
            path.unlink(missing_ok=True)
    for (_, name, figure), line in zip(cases, told.splitlines(), strict=True):
        assert figure in line, line
        assert name is None or f"sc.Limits({name}=...) or --limit {name}=..." in line, line
