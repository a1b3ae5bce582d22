"""A virtual X display, and programs that are driven on it."""

import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager

import numpy as np
from PIL import ImageGrab

from sightcull.app.flat.rig import FlatRig
from sightcull.app.solid.rig import SolidRig
from sightcull.app.viewer.state import _SWITCHES

PATIENCE = 120
CONTROLS = re.compile("|".join(re.escape(f"{rig.HELP}\n{_SWITCHES}\n") for rig in (FlatRig, SolidRig)))


@contextmanager
def virtual_display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "400x300x24", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Program:
    """With no window manager, a window opens at the top left, and gets the keys while under the pointer."""

    def __init__(self, display, arguments):
        self.display = display
        self.environment = os.environ | {"DISPLAY": display, "XDG_SESSION_TYPE": "x11"}
        self.environment.pop("WAYLAND_DISPLAY", None)
        # A child inherits an ignored SIGINT, as in a background job, but starts afresh from a handled one.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            self.process = subprocess.Popen(
                [sys.executable, *(textwrap.dedent(str(argument)) for argument in arguments)],
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        finally:
            signal.signal(signal.SIGINT, handler)

    def xdotool(self, command):
        done = subprocess.run(
            ["xdotool", *command.split()], env=self.environment, capture_output=True, timeout=PATIENCE
        )
        return done.stdout.decode(errors="replace").strip()

    def on_window(self, command):
        return self.xdotool(f"search --name fps {command}")

    def pixels(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display))

    def wait_for(self, look, is_right):
        deadline = time.monotonic() + PATIENCE
        while not is_right(seen := look()):
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < deadline, seen
            time.sleep(0.03)
        return seen

    def wait_for_title(self, *parts):
        return self.wait_for(
            lambda: self.on_window("getwindowname").split(" | "), lambda title: set(parts) <= set(title)
        )

    def wait_for_patch(self, color, is_right):
        """`is_right` is given the left, top, right and bottom of all that has this colour."""

        def patch():
            rows, columns = np.nonzero((abs(self.pixels() - np.array(color)) < 3).all(axis=2))
            return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else None

        return self.wait_for(patch, lambda edges: edges is not None and is_right(edges))

    def outcome(self):
        """The exit code, stdout, and what stderr holds besides the list of controls."""
        out, err = self.process.communicate(timeout=PATIENCE)
        return self.process.returncode, out, CONTROLS.sub("", err)
