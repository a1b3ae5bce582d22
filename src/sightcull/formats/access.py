"""What one load may fetch, how patiently, and who hears of it. Its levels of detail keep to the same."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from sightcull.errors import FormatError
from sightcull.formats.limits import DEFAULT_LIMITS, Limits
from sightcull.formats.spellings import Spellings

Progress: TypeAlias = Callable[[str, int, int | None], object]

_FILES_TO_GIVE_UP = 4  # fewer may be the fault of those files


class PassingError(FormatError):
    """The network or a server has failed in a way that a later try may not."""


class Silences:
    """Servers that have stopped answering, so that not every file has to wait for its own time-out.

    Threads share it without a lock: a lost update costs one more wait.
    """

    def __init__(self) -> None:
        self._times: dict[str, dict[str, float]] = {}  # by server and URL, since that server's last answer

    def note_time_out(self, server: str, url: str) -> None:
        self._times[server] = self._times.get(server, {}) | {url: time.monotonic()}

    def note_answer(self, server: str) -> None:
        self._times.pop(server, None)

    def is_silent(self, server: str, pause: float) -> bool:
        """It is asked again `pause` seconds after its last time-out."""
        times = self._times.get(server, {})
        return len(times) >= _FILES_TO_GIVE_UP and time.monotonic() < max(times.values()) + pause

    def forget(self) -> None:
        self._times.clear()


@dataclass(frozen=True)
class Access:
    allow_network: bool | None = None  # whether a local file may refer to a URL; None where nobody can say
    timeout: float = 30.0
    limits: Limits = DEFAULT_LIMITS
    progress: Progress | None = None
    silences: Silences = field(default_factory=Silences)
    spellings: Spellings = field(default_factory=Spellings)

    def report(self, name: str, received: int, total: int | None) -> None:
        if self.progress is not None:
            self.progress(name, received, total)
