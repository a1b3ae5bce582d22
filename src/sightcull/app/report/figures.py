"""The numbers of the report's charts and tables."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from sightcull import __version__
from sightcull.app.profile.savings import Costs, Pair
from sightcull.app.profile.timing import STEP_STAGES, Sample
from sightcull.formats.wording import one_line

_MOST_FRAMES = 120
_COUNTERS = (
    "drawn",
    "culled_frustum",
    "culled_occlusion",
    "lights",
    "resident_bytes",
    "loading_bytes",
    "memory_budget",
    "starved_models",
)


def charted_frames(samples: Sequence[Sample]) -> list[int]:
    """A long tour is cut into equal runs. The slowest frame stands for each, so that no spike is lost."""
    times = np.array([each.total_ms for each in samples])
    runs = np.array_split(np.arange(len(times)), min(len(times), _MOST_FRAMES))
    return [int(run[times[run].argmax()]) for run in runs]


def figures(
    result: Mapping[str, Any],
    samples: Sequence[Sample],
    charted: Sequence[int],
    pairs: Mapping[str, Sequence[Pair]],
    *,
    streamed: bool,
) -> dict[str, Any]:
    """`result` is what `--json` prints. Counts are averaged, since unlike medians those add up."""
    first = samples[0]
    stages = {"step": [stage for stage in STEP_STAGES if any(each.ms[stage] for each in samples)]}
    stages |= {"scene": list(first.culling.ms), "drawing": list(first.drawing.ms) if first.drawing else []}
    return {
        "version": __version__,
        "result": {**result, "warnings": [one_line(line) for line in result["warnings"]]},
        "streamed": streamed,
        "stages": stages,
        "frames": [_frame(number, samples[number]) for number in charted],
        "means": {name: fmean(getattr(each.culling, name) for each in samples) for name in _COUNTERS},
        "switches": {
            stage: {"on": _mean([on for on, _ in rows]), "off": _mean([off for _, off in rows])}
            for stage, rows in pairs.items()
        },
    }


def _frame(number: int, sample: Sample) -> dict[str, Any]:
    ms = sample.ms | {part.name: (part.end - part.start) * 1e3 for part in sample.parts}
    ms = {name: round(time, 4) for name, time in (ms | {"frame": sample.total_ms}).items()}
    return {"number": number, "ms": ms, **{name: getattr(sample.culling, name) for name in _COUNTERS}}


def _mean(rows: Sequence[Costs]) -> Costs:
    return {key: fmean(row[key] for row in rows) for key in rows[0]}
