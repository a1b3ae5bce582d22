"""Who ran what, and when. A scene records this only while its tree's `spans` is a list."""

from typing import Literal, NamedTuple


class Span(NamedTuple):
    name: str
    kind: Literal["stage", "group", "work"]  # "work" is one thread's part of a stage
    thread: int  # as from `threading.get_ident`
    start: float  # as from `time.perf_counter`
    end: float
