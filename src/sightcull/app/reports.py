"""The command line's results as text for people."""

from collections.abc import Mapping
from typing import Any

from sightcull.formats.wording import one_line

LIGHTS = "{lights:,} in the picture, {lights_skipped:,} skipped"
SHADOWS = "{shadows:,}, and {shadows_over_budget:,} over budget"
PASSES = "{shadow_passes:,} passes drew {shadow_casters:,} casters"
_STREAMING_KEYS = "streamed_models", "levels", "coarsest_bytes", "finest_bytes"


def size_text(count: int) -> str:
    """Bytes, to three digits or so, in the units that options take."""
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= 0.9995 * size:
            return f"{count / size:.3g} {unit}" if count < 999 * size else f"{count / size:,.0f} {unit}"
    return f"{count} B"


def memory(result: Mapping[str, Any]) -> str:
    text = f"{size_text(result['resident_bytes'])} of a budget of {size_text(result['memory_budget'])}"
    if result["bytes_over_budget"]:
        return f"{text}; the coarsest levels are {size_text(result['bytes_over_budget'])} over it"
    if starved := result["starved_models"]:
        return f"{text}; {starved:,} {'models want' if starved > 1 else 'model wants'} more"
    return text


def _stages(ms: Mapping[str, float]) -> str:
    return f"{sum(ms.values()):.2f} ms ({', '.join(f'{stage} {time:.2f}' for stage, time in ms.items())})"


def _share(culled: int, drawn: int) -> str:
    return f"{culled / max(1, culled + drawn):.1%}"


def _table(rows: Mapping[str, str]) -> str:
    width = max(map(len, rows)) + 2
    return "\n".join(f"{name:{width}}{text}" for name, text in rows.items())


def rendered(
    result: Mapping[str, Any],
    scene_ms: Mapping[str, float],
    drawing_ms: Mapping[str, float],
    *,
    streamed: bool,
) -> str:
    culled = result["culled_frustum"] + result["culled_occlusion"]
    share = _share(culled, result["drawn"])
    occluded = f", {result['culled_occlusion']:,} of them occluded" if result["culled_occlusion"] else ""
    rows = {
        "picture": f"{result['output']}, {result['size'][0]}x{result['size'][1]}",
        "nodes": f"{result['nodes']:,}",
        "culled": f"{culled:,} ({share}){occluded}, with {result['tested']:,} bounds tests",
        "drawn": "{drawn:,}, with {triangles:,} triangles in {draw_calls:,} draw calls".format_map(result),
    }
    if result["lights"] or result["lights_skipped"]:
        passes = PASSES if result["shadow_passes"] or not result["shadows"] else "no map needed drawing anew"
        rows |= {"lights": LIGHTS.format_map(result), "shadows": f"{SHADOWS}; {passes}".format_map(result)}
    if streamed:
        rows["memory"] = memory(result)
    rows |= {"scene": _stages(scene_ms), "drawing": f"{_stages(drawing_ms)}, by {result['adapter']}"}
    return _table(rows)


def inspected(result: Mapping[str, Any]) -> str:
    rows = {"format": result["format"]}
    counts = {name: value for name, value in result.items() if isinstance(value, int)}
    streamed, levels, coarsest, finest = (counts.pop(name, 0) for name in _STREAMING_KEYS)
    rows |= {name.replace("_", " "): f"{value:,}" for name, value in counts.items()}
    if streamed:
        rows |= {"streamed models": f"{streamed:,}", "levels": f"{levels:,}"}
        rows["memory"] = (
            f"{size_text(coarsest)} at the coarsest levels, and {size_text(finest)} at the finest"
        )
    corners = [f"({', '.join(f'{value:.8g}' for value in corner)})" for corner in result["bounds"] or ()]
    rows["bounds"] = " to ".join(corners) or "none: nothing is drawn"
    if layers := result["tile_layers"]:
        rows["tile layers"] = f"{len(layers):,}, with {sum(layer['tiles'] for layer in layers):,} tiles"
    if clips := result.get("clips", ()):
        rows["clips"] = f"{len(clips):,}"
    listed = [(f"{layer['tiles']:,}", layer["name"]) for layer in layers]
    listed += [(f"{clip['duration']:,.3f} s", clip["name"]) for clip in clips]
    width = max((len(size) for size, _ in listed), default=0) + 2
    return "\n".join(
        [_table(rows), *(f"{size:>{width}}  {one_line(name) or '(no name)'}" for size, name in listed)]
    )


def verified(result: Mapping[str, Any]) -> str:
    objects = _share(result["culled"], result["drawn"])
    triangles = _share(result["culled_triangles"], result["drawn_triangles"])
    culled = f"{objects} of the objects and {triangles} of the triangles were culled"
    details = _occlusion_verified(result) + _lights_verified(result)
    if levels := result["levels_drawn"]:
        details += f"\nModels drawn at each level, from the coarsest: {' / '.join(f'{n:,}' for n in levels)}."
    toured = f"{result['frames']} frames, in which {culled}.{details}"
    when = " at rest or after a jump" * (result["occlusion"] == "gpu")
    if not result["differing_pixels"]:
        return f"No pixel differs{when} in {toured}"
    return (
        f"{result['differing_pixels']:,} pixels differ{when}, in {result['differing_frames']} of {toured}\n"
        f"{result['difference_image']} marks those of the worst, frame {result['worst_frame']}."
    )


def _occlusion_verified(result: Mapping[str, Any]) -> str:
    """Further lines, or nothing if occlusion had no part."""
    lines = ""
    if occluded := result["culled_occlusion"]:
        lines += f"\nOcclusion culled {_share(occluded, result['drawn'])} of the objects in the frustum."
    if result["occlusion"] == "gpu":
        pixels, frames = result["late_pixels"], result["late_frames"]
        lines += f"\nOn the move, {pixels:,} pixels were late, in {frames:,} frames."
    return lines


def _lights_verified(result: Mapping[str, Any]) -> str:
    """A further line, or nothing if the scene has no light."""
    if not result["lights"] + result["culled_lights"]:
        return ""
    lights = f"\n{_share(result['culled_lights'], result['lights'])} of the lights"
    if not result["casters"] + result["culled_casters"]:
        return f"{lights} were culled, and no shadow was cast."
    casters = _share(result["culled_casters"], result["casters"])
    cached = _share(result["cached_maps"], result["shadow_passes"])
    return f"{lights} and {casters} of the casters were culled, and {cached} of the shadow maps were cached."
