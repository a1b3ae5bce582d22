"""A node that counts down by the scene's steps."""

from typing import NamedTuple, Unpack

from sightcull._kernels.node_layout import PROCESSING
from sightcull.geometry import checks
from sightcull.scene.home import assign, read_state, write_state
from sightcull.scene.node import Node, NodeOptions
from sightcull.scene.stepping.conduct import PHYSICS, PROCESS
from sightcull.scene.stepping.signals import Signal
from sightcull.scene.tree import Tree

# Sums of `dt` are rounded, and six steps of 1/60 must end a wait of 0.1.
_SLACK = 1e-9
_MOST_TIMEOUTS = 1000  # in one step


class _Countdown(NamedTuple):
    seconds: float = 1.0
    repeat: bool = False
    left: float | None = 1.0  # None while it is stopped


class Timer(Node):
    """Emits `timeout` after `seconds`, in its own group, counting only while it is processed.

    With `physics` it counts physics ticks, and not the `dt` of steps.
    """

    __slots__ = ()

    _sc_kind = Node._sc_kind | PROCESSING
    _sc_ticks_in = PROCESS
    _sc_countdown = _Countdown()

    timeout = Signal()
    """Emitted with no arguments at the end of each wait."""

    def __init__(
        self,
        seconds: float = 1.0,
        *,
        repeat: bool = False,
        running: bool = True,
        physics: bool = False,
        **options: Unpack[NodeOptions],
    ) -> None:
        seconds = _checked_seconds(seconds)
        left = seconds if checks.flag(running, "running") else None
        _change(self, seconds=seconds, repeat=checks.flag(repeat, "repeat"), left=left)
        if checks.flag(physics, "physics"):
            assign(self, "_sc_ticks_in", PHYSICS)
        super().__init__(**options)

    @property
    def seconds(self) -> float:
        """The length of a wait. Setting it leaves the present one as it is."""
        return _countdown(self).seconds

    @seconds.setter
    def seconds(self, value: float) -> None:
        _change(self, seconds=_checked_seconds(value))

    @property
    def repeat(self) -> bool:
        """Whether each wait is followed by another, with no drift."""
        return _countdown(self).repeat

    @repeat.setter
    def repeat(self, value: bool) -> None:
        _change(self, repeat=checks.flag(value, "repeat"))

    @property
    def running(self) -> bool:
        """Whether it is counting. Switching it on begins a new wait."""
        return _countdown(self).left is not None

    @running.setter
    def running(self, value: bool) -> None:
        seconds, _, left = _countdown(self)
        _change(self, left=None if not checks.flag(value, "running") else seconds if left is None else left)

    @property
    def time_left(self) -> float:
        """The seconds until `timeout`, or 0 while it is stopped."""
        return max(_countdown(self).left or 0.0, 0.0)

    def start(self, seconds: float | None = None) -> None:
        """Begin a new wait."""
        seconds = _countdown(self).seconds if seconds is None else _checked_seconds(seconds)
        _change(self, seconds=seconds, left=seconds)

    def stop(self) -> None:
        """End the wait with no `timeout`."""
        _change(self, left=None)

    def _sc_tick(self, dt: float) -> None:
        seconds, repeat, left = _countdown(self)
        if left is None:
            return
        write_state(self, "_sc_countdown", tuple.__new__(_Countdown, (seconds, repeat, left - dt)))
        if left - dt <= _SLACK:
            _time_out(self)


def _time_out(timer: Timer) -> None:
    """A listener may stop, start, pause or remove the timer."""
    for count in range(1, _MOST_TIMEOUTS + 1):
        seconds, repeat, left = _countdown(timer)
        if left is None or left > _SLACK:
            return
        _change(timer, left=None if not repeat else seconds if count == _MOST_TIMEOUTS else left + seconds)
        Timer.timeout._of(timer).emit()
        home = timer._sc_home
        if not (repeat and isinstance(home, Tree) and home.zones.runs(timer._sc_row)):
            return


def _checked_seconds(value: float) -> float:
    return checks.number(value, "seconds", above=0)


def _countdown(timer: Timer) -> _Countdown:
    countdown: _Countdown = read_state(timer, "_sc_countdown")
    return countdown


def _change(timer: Timer, **change: object) -> None:
    write_state(timer, "_sc_countdown", _countdown(timer)._replace(**change))  # type: ignore[arg-type]
