"""The figures of a whole tour, as JSON and as a table."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from statistics import median, median_low
from typing import Any

import numpy as np

from sightcull.app.profile.timing import STEP_STAGES, Sample
from sightcull.app.reports import LIGHTS, PASSES, SHADOWS, memory, size_text
from sightcull.render.stats import RenderStats
from sightcull.scene.frame_stats import FrameStats

_PARTS = ("step", "scene", "drawing")


def summarize(samples: Sequence[Sample]) -> dict[str, Any]:
    """Without a renderer, its counters are None and its stages are left out."""
    stages = {stage: [each.ms[stage] for each in samples] for stage in samples[0].ms}
    parts = {
        spans[0].name: [(span.end - span.start) * 1e3 for span in spans]
        for spans in zip(*(each.parts for each in samples), strict=True)
    }
    totals = [each.total_ms for each in samples]
    return {
        **_counters(FrameStats, [each.culling for each in samples]),
        **_counters(RenderStats, [each.drawing for each in samples if each.drawing]),
        "ms": {stage: median(times) for stage, times in stages.items()},
        **{f"{part}_ms": median(parts[part]) if part in parts else None for part in _PARTS},
        "median_ms": median(totals),
        "p99_ms": _p99(totals),
        "stage_p99_ms": {name: _p99(times) for name, times in (stages | parts).items()},
        "peak_bytes": max(each.culling.resident_bytes + each.culling.loading_bytes for each in samples),
        "frames": len(samples),
    }


def _counters(kind: type[FrameStats | RenderStats], stats: Sequence[object]) -> dict[str, int | None]:
    names = [field.name for field in fields(kind) if field.name != "ms"]
    return {name: median_low(getattr(each, name) for each in stats) if stats else None for name in names}


def _p99(times: Sequence[float]) -> float:
    return float(np.percentile(times, 99))


def table(result: Mapping[str, Any], first: Sample, *, streamed: bool) -> str:
    threads = f"{result['threads']} thread{'s' * (result['threads'] > 1)}"
    drawn = f"drawn by {result['adapter']}" if result["adapter"] else "not drawn: no graphics adapter"
    heading = f"{result['frames']:,} frames of {result['size'][0]}x{result['size'][1]}, {threads}, {drawn}"
    counts = "The median frame has {nodes:,} nodes, {tested:,} bounds tests, {drawn:,} objects drawn"
    counts += ", {triangles:,} triangles" + (", {draw_calls:,} draw calls." if first.drawing else ".")
    if result["culled_occlusion"]:
        counts += "\nOcclusion: {culled_occlusion:,} objects hidden by {occluder_triangles:,} triangles"
        counts += ", with {cell_queries:,} queries for {cells:,} cells."
    if "casters" in result["saved"]:
        counts += f"\nLights: {LIGHTS}.\nShadows: {SHADOWS}" + (f"; {PASSES}." if first.drawing else ".")
    if streamed:
        counts += f"\nMemory: {memory(result)}. The peak, with loads, is {size_text(result['peak_bytes'])}."
    blocks = [heading, _columns(_costs(result, first)), _columns(_savings(result)), counts.format_map(result)]
    if result["report"]:
        blocks.append(f"Open {result['report']} in a browser.")
    if result["trace"]:
        blocks.append(f"Open {result['trace']} in Perfetto (https://ui.perfetto.dev).")
    return "\n\n".join(blocks)


def _costs(result: Mapping[str, Any], first: Sample) -> list[list[str]]:
    p99 = result["stage_p99_ms"]
    stages = [stage for stage in STEP_STAGES if p99[stage]], first.culling.ms
    rows = [["costs", "median ms", "p99 ms"]]
    for part, within in zip(_PARTS, [*stages, first.drawing.ms] if first.drawing else stages, strict=False):
        rows.append([part, _cell(result[f"{part}_ms"]), _cell(p99[part])])
        rows += [[f"  {stage}", _cell(result["ms"][stage]), _cell(p99[stage])] for stage in within]
    return [*rows, ["frame", _cell(result["median_ms"]), _cell(result["p99_ms"])]]


def _savings(result: Mapping[str, Any]) -> list[list[str]]:
    heads = {"tested": "bounds tests", "drawn": "objects", "triangles": "triangles"}
    if "casters" in result["saved"]:
        heads |= {"lights": "lights", "shadow_passes": "passes", "shadow_casters": "casters"}
    heads |= {"scene_ms": "scene ms", "drawing_ms": "drawing ms"}
    rows = [
        [stage.replace("_", " "), *(_cell(saved[key]) for key in heads)]
        for stage, saved in result["saved"].items()
    ]
    return [["saves", *heads.values()], *rows]


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"


def _columns(rows: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        name.ljust(first) + "".join(cell.rjust(width + 3) for cell, width in zip(cells, widths, strict=True))
        for name, *cells in rows
    )
