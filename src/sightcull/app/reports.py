"""The command line's results as text for people."""

from collections.abc import Mapping
from typing import Any

from sightcull.formats.wording import one_line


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
    return _table(
        {
            "picture": f"{result['output']}, {result['size'][0]}x{result['size'][1]}",
            "nodes": f"{result['nodes']:,}",
            "culled": f"{culled:,} ({share}), with {result['tested']:,} bounds tests",
            "drawn": "{drawn:,}, with {triangles:,} triangles in {draw_calls:,} draw calls".format_map(
                result
            ),
            "scene": _stages(scene_ms),
            "drawing": f"{_stages(drawing_ms)}, by {result['adapter']}",
        }
    )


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
    toured = f"{result['frames']} frames, in which {culled}"
    if not result["differing_pixels"]:
        return f"No pixel differs in {toured}."
    return (
        f"{result['differing_pixels']:,} pixels differ, in {result['differing_frames']} of {toured}.\n"
        f"{result['difference_image']} marks those of the worst, frame {result['worst_frame']}."
    )
