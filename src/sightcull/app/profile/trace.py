"""Frames in Chrome's Trace Event Format, which Perfetto reads."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sightcull.app.profile.timing import Sample
from sightcull.scene.stepping.spans import Span

# Times are microseconds. Eighths of one are exact both as floats and in Perfetto's nanoseconds, so that
# rounding never makes two neighbours overlap.
_TICKS_A_MICROSECOND = 8
_PROCESS = 1
_DEPTHS = {"stage": 0, "group": 1, "work": 1}


def trace_lines(samples: Sequence[Sample], title: str) -> Iterator[str]:
    """Call it on the thread that ran the frames, while the scene's workers are alive."""
    yield '{"displayTimeUnit": "ms", "traceEvents": [\n'
    yield json.dumps(_metadata("process_name", _PROCESS, name=title))
    for event in _events(samples):
        yield ",\n" + json.dumps(event)
    yield "\n]}\n"


def _events(samples: Sequence[Sample]) -> Iterator[dict[str, Any]]:
    main, origin = threading.get_ident(), samples[0].parts[0].start
    names = {thread.ident: thread.name for thread in threading.enumerate()} | {main: "main"}
    threads = dict.fromkeys([main, *(span.thread for sample in samples for span in sample.spans)])
    numbers = {thread: number for number, thread in enumerate(threads, _PROCESS)}
    for thread, number in numbers.items():
        yield _metadata("thread_name", number, name=names.get(thread, f"thread {number}"))
    for count, sample in enumerate(samples):
        whole = Span("frame", "stage", main, sample.parts[0].start, sample.parts[-1].end)
        counters = {"frame": count, "drawn": sample.culling.drawn, "triangles": sample.culling.triangles}
        counters["lights"] = sample.culling.lights
        if sample.drawing is not None:
            counters |= {name: getattr(sample.drawing, name) for name in ("shadow_passes", "shadow_casters")}
        for span, start, end in _nested([whole, *sample.parts, *sample.spans], origin):
            yield {
                "name": span.name,
                "cat": "frame" if span is whole else span.kind,
                "ph": "X",
                "ts": start / _TICKS_A_MICROSECOND,
                "dur": (end - start) / _TICKS_A_MICROSECOND,
                "pid": _PROCESS,
                "tid": numbers[span.thread],
                "args": counters if span is whole else {},
            }


def _metadata(kind: str, thread: int, **values: str) -> dict[str, Any]:
    return {"name": kind, "ph": "M", "ts": 0, "pid": _PROCESS, "tid": thread, "args": values}


def _nested(spans: Iterable[Span], origin: float) -> Iterator[tuple[Span, int, int]]:
    """Each with its start and end in ticks, and after those that hold it.

    Perfetto drops a span that outlasts the one it starts in. The stages that stats give are placed a few
    microseconds early, so work at the end of one is cut to fit.
    """
    ends: dict[int, list[int]] = {}  # by thread, of the spans that are open
    for span in sorted(spans, key=lambda span: (span.start, -span.end, _DEPTHS[span.kind])):
        start, end = (round((time - origin) * 1e6 * _TICKS_A_MICROSECOND) for time in (span.start, span.end))
        open_ends = ends.setdefault(span.thread, [])
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        open_ends.append(min([end, *open_ends[-1:]]))
        yield span, start, open_ends[-1]
