"""The progress of tours and downloads, which shows on a terminal only."""

import threading
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from sightcull.app.reports import size_text
from sightcull.formats.wording import one_line

T = TypeVar("T")

_SECONDS_A_REFRESH = 0.1
_LONGEST_NAME = 32


class Bars:
    """They are drawn by whoever makes progress, since a thread of their own would disturb a frame's times."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[amount]}"),
            TimeRemainingColumn(),
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._is_shown = console.is_terminal
        self._lock = threading.Lock()  # levels are fetched by several threads
        self._download: TaskID | None = None
        self._drawn_at = 0.0

    def counted(self, items: Iterable[T], total: int, doing: str) -> Generator[T]:
        if not self._is_shown:
            yield from items
            return
        with self._lock:
            task = self._add(doing, total)
        try:
            for done, item in enumerate(items, 1):
                yield item
                self._progress.update(task, completed=done, amount=f"{done / total:.0%}", refresh=True)
        finally:
            with self._lock:
                self._remove(task)

    def fetched(self, name: str, done: int, total: int | None) -> None:
        """One bar tells of the file that was last heard of."""
        with self._lock:
            if not self._is_shown:
                return
            if done == total:
                self._end_download()
            elif self._download is None or time.monotonic() > self._drawn_at + _SECONDS_A_REFRESH:
                self._drawn_at = time.monotonic()
                label = one_line(name.partition("?")[0].rpartition("/")[2])[-_LONGEST_NAME:]
                amount = size_text(done) + ("" if total is None else f" of {size_text(total)}")
                if self._download is None:
                    self._download = self._add(label, total)
                self._progress.update(
                    self._download,
                    description=label,
                    completed=done,
                    total=total,
                    amount=amount,
                    refresh=True,
                )

    def end_download(self) -> None:
        """One that failed, or whose size was not told, has given no sign of its end."""
        with self._lock:
            self._end_download()

    def close(self) -> None:
        with self._lock:
            if self._is_shown:
                self._progress.stop()
            self._is_shown = False

    def _end_download(self) -> None:
        if self._download is not None:
            self._remove(self._download)
            self._download = None

    def _add(self, label: str, total: int | None) -> TaskID:
        self._progress.start()
        return self._progress.add_task(label, total=total, amount="")

    def _remove(self, task: TaskID) -> None:
        self._progress.remove_task(task)
        self._progress.refresh()
