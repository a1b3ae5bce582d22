"""The order of one step."""

import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from sightcull._interrupts import shielded
from sightcull.errors import BadValueError
from sightcull.scene.animation.animator import animate, is_animating
from sightcull.scene.home import is_gone
from sightcull.scene.nodes import Nodes
from sightcull.scene.sights import Sights
from sightcull.scene.stepping import off_screen
from sightcull.scene.stepping.conduct import PHYSICS, PROCESS
from sightcull.scene.stepping.input import Input, Inputs
from sightcull.scene.stepping.spans import Span
from sightcull.scene.stepping.turns import Phase
from sightcull.scene.tree import Tree

# In ticks. Sums of `dt` are rounded, and sixty steps of 1/60 must make sixty ticks of one each.
_SLACK = 1e-6


class Stepper:
    def __init__(self, tree: Tree, sights: Sights) -> None:
        self._tree, self._sights = tree, sights
        self.physics_rate, self.max_physics_steps = 60.0, 8
        self.owed = 0.0  # the part of a physics tick that has passed since the last
        self.inputs = Inputs()
        self._busy = threading.Lock()
        self._closes_after = False

    def give_input(self, snapshot: Input) -> None:
        """From any thread. A step that is running keeps the one that it has."""
        self.inputs.arrived.append(snapshot)
        if not self._busy.locked() and self._tree.guard.on_main_thread():
            self.inputs.take_in()

    def close(self) -> None:
        """During a step, that waits for its end."""
        if self._busy.locked():
            self._closes_after = True
        elif not self._tree.closed:
            self._tree.guard.take_over()
            self._tree.close()

    @shielded
    def step(self, dt: float) -> None:
        if self._tree.guard.in_hook or not self._busy.acquire(blocking=False):
            raise BadValueError("step() cannot be called while a step is running, or from a hook")
        try:
            self._step(dt)
        finally:
            self._busy.release()
            self.inputs.spend(PROCESS)
            self.inputs.take_in()
            if self._closes_after:
                self.close()

    def _step(self, dt: float) -> None:
        tree = self._tree
        tree.guard.take_over()
        self.inputs.take_in()
        self._sights.steps += 1
        if not tree.zones.paused:
            tree.clock += dt
        if tree.zones.watching and self._sights.cameras:
            self._timed("off-screen", off_screen.review, tree, self._sights)
        for _ in range(self._ticks(dt)):
            if not self._tick():
                break
        if tree.rigs is not None and is_animating(tree):
            self._timed("animate", animate, tree, dt)
        self._run("process", PROCESS, dt)
        if tree.mail.removals:
            self._timed("remove", self._remove_queued)

    def _ticks(self, dt: float) -> int:
        """Time beyond the cap is dropped, or a slow step would make the next one slower."""
        owed = self.owed + dt * self.physics_rate
        if owed >= self.max_physics_steps + 1:
            self.owed = 0.0
            return self.max_physics_steps
        ticks = int(owed + _SLACK)
        self.owed = owed - ticks
        return min(ticks, self.max_physics_steps)

    def _tick(self) -> bool:
        try:
            self.inputs.phase = PHYSICS
            return self._run("physics", PHYSICS, 1 / self.physics_rate)
        finally:
            self.inputs.phase = PROCESS
            self.inputs.spend(PHYSICS)

    def _run(self, name: str, phase: int, dt: float) -> bool:
        """Returns whether there was anything to do. Mail alone does not call for a physics tick."""
        tree = self._tree
        tree.hooks.announce_all()
        tree.roster.refresh()
        tree.mail.sort()
        if not (tree.roster.stages(phase) or (phase == PROCESS and tree.mail.waiting())):
            return False
        self._timed(name, Phase(tree, phase, dt).run)
        return True

    def _remove_queued(self) -> None:
        mail = self._tree.mail
        while mail.removals:
            doomed = mail.removals.popleft()
            if isinstance(doomed, Nodes):
                doomed[~doomed.is_removed].remove()
            elif doomed._sc_home is self._tree:
                self._tree.remove(doomed._sc_row)
            elif not is_gone(doomed):  # it has moved to another scene
                doomed._sc_home.post((doomed, None, ()))
            if not mail.removals:
                mail.sort()  # `exit_tree` may have queued more

    def _timed(self, name: str, stage: Callable[..., None], *arguments: Any) -> None:
        started = perf_counter()
        stage(*arguments)
        if self._tree.spans is not None:
            self._tree.spans.append(Span(name, "stage", threading.get_ident(), started, perf_counter()))
