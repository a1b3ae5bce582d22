"""Programs run in a process of their own, for what is decided at start-up or shows at exit."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path


def run(program, *, launcher=(), **environment):
    """The program's output. It must succeed and write nothing to stderr. None removes a variable."""
    merged = {**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent), **environment}
    done = subprocess.run(
        [*launcher, sys.executable, "-c", textwrap.dedent(program)],
        env={name: value for name, value in merged.items() if value is not None},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout.strip()
