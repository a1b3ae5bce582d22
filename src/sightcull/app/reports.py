"""The command line's results as text for people."""

from collections.abc import Mapping
from typing import Any


def _stages(ms: Mapping[str, float]) -> str:
    return f"{sum(ms.values()):.2f} ms ({', '.join(f'{stage} {time:.2f}' for stage, time in ms.items())})"


def _table(rows: Mapping[str, str]) -> str:
    width = max(map(len, rows)) + 2
    return "\n".join(f"{name:{width}}{text}" for name, text in rows.items())


def rendered(
    result: Mapping[str, Any], scene_ms: Mapping[str, float], drawing_ms: Mapping[str, float]
) -> str:
    culled = result["culled_frustum"] + result["culled_occlusion"]
    share = culled / max(1, culled + result["drawn"])
    return _table(
        {
            "picture": f"{result['output']}, {result['size'][0]}x{result['size'][1]}",
            "nodes": f"{result['nodes']:,}",
            "culled": f"{culled:,} ({share:.1%}), with {result['tested']:,} bounds tests",
            "drawn": "{drawn:,}, with {triangles:,} triangles in {draw_calls:,} draw calls".format_map(
                result
            ),
            "scene": _stages(scene_ms),
            "drawing": f"{_stages(drawing_ms)}, by {result['adapter']}",
        }
    )


def inspected(result: Mapping[str, Any]) -> str:
    rows = {"format": result["format"]}
    rows |= {name: f"{value:,}" for name, value in result.items() if isinstance(value, int)}
    corners = [f"({', '.join(f'{value:.8g}' for value in corner)})" for corner in result["bounds"] or ()]
    return _table(rows | {"bounds": " to ".join(corners) or "none: nothing is drawn"})


def verified(result: Mapping[str, Any]) -> str:
    share = result["culled"] / max(1, result["culled"] + result["drawn"])
    toured = f"{result['frames']} frames, in which {share:.1%} of the objects were culled"
    if not result["differing_pixels"]:
        return f"No pixel differs in {toured}."
    return (
        f"{result['differing_pixels']:,} pixels differ, in {result['differing_frames']} of {toured}.\n"
        f"{result['difference_image']} marks those of the worst, frame {result['worst_frame']}."
    )
