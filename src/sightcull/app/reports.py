"""The command line's results as text for people."""

from collections.abc import Mapping
from typing import Any

from sightcull.formats.wording import one_line

LIGHTS = "{lights:,} in the picture, {lights_skipped:,} skipped"
SHADOWS = "{shadows:,}, and {shadows_over_budget:,} over budget"
PASSES = "{shadow_passes:,} passes drew {shadow_casters:,} casters"


def _stages(ms: Mapping[str, float]) -> str:
    return f"{sum(ms.values()):.2f} ms ({', '.join(f'{stage} {time:.2f}' for stage, time in ms.items())})"


def _share(culled: int, drawn: int) -> str:
    return f"{culled / max(1, culled + drawn):.1%}"


def _table(rows: Mapping[str, str]) -> str:
    width = max(map(len, rows)) + 2
    return "\n".join(f"{name:{width}}{text}" for name, text in rows.items())


def rendered(
    result: Mapping[str, Any], scene_ms: Mapping[str, float], drawing_ms: Mapping[str, float]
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
        rows |= {"lights": LIGHTS.format_map(result), "shadows": f"{SHADOWS}; {PASSES}".format_map(result)}
    rows |= {"scene": _stages(scene_ms), "drawing": f"{_stages(drawing_ms)}, by {result['adapter']}"}
    return _table(rows)


def inspected(result: Mapping[str, Any]) -> str:
    rows = {"format": result["format"]}
    rows |= {name.replace("_", " "): f"{value:,}" for name, value in result.items() if isinstance(value, int)}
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
