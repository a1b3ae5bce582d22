"""`verify` and `profile`, which both take the tour."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sightcull.app import reports, verifying
from sightcull.app.cameras import Tour
from sightcull.app.detail import is_streamed
from sightcull.app.options import AsJson, Reading, Size, Source, Staging, parse_size, with_groups
from sightcull.app.output import (
    check_png_path,
    check_report_path,
    check_trace_path,
    print_result,
    write_png,
    write_whole,
)
from sightcull.app.png import Png
from sightcull.app.profile import summary
from sightcull.app.profile.savings import compare, compare_with_nothing, savings
from sightcull.app.profile.timing import timed_frame, warm_up
from sightcull.app.profile.trace import trace_lines
from sightcull.app.report.figures import charted_frames, figures
from sightcull.app.report.page import page
from sightcull.app.report.survey import survey
from sightcull.app.session import Session, errors_reported
from sightcull.app.sources import title_of
from sightcull.errors import GpuError
from sightcull.render.renderer import Renderer


@with_groups
def verify(
    source: Source,
    *,
    frames: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help="How many frames to compare.  [default: one round of the tour]"),
    ] = None,
    size: Size = "640x360",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.png", help="Where a difference image goes.")
    ] = Path("difference.png"),
    staging: Staging,
    reading: Reading,
    as_json: AsJson = False,
) -> None:
    """Check that culling changes no pixel.

    Tours the scene with culling and the shadow cache on and off, at the same levels of detail, and exits
    with 1 if any pixel differs. With --occlusion gpu, those that differ on the move are only counted as late.
    """
    with errors_reported(source, as_json):
        pixels = parse_size(size)
        check_png_path(output)
        with Session(source, reading) as session:
            scene = session.open(staging, pixels).scene
            tour = Tour(scene, pixels)
            count = frames or tour.round
            cameras = session.toured(tour, count, "Comparing")
            verdict, difference = verifying.verify(
                scene, cameras, pixels, lambda frame: frame == count - 1 or tour.ends_a_stop(frame)
            )
        if difference is not None:
            write_png(output, Png(difference))
        result = asdict(verdict) | {"occlusion": staging.occlusion}
        result["difference_image"] = None if difference is None else str(output)
        print_result(result | {"warnings": session.warnings}, reports.verified(result), as_json)
    if verdict.differing_pixels:
        raise typer.Exit(1)


@with_groups
def profile(
    source: Source,
    *,
    frames: Annotated[int, typer.Option(min=1, max=10**6, help="How many frames to time.")] = 106,
    size: Size = "1280x720",
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write a web page with charts and a map.")
    ] = None,
    trace: Annotated[
        Path | None, typer.Option(metavar="OUT.json", help="Write a trace of every frame, for Perfetto.")
    ] = None,
    staging: Staging,
    reading: Reading,
    as_json: AsJson = False,
) -> None:
    """Tell what each stage of a frame costs and saves.

    Tours the scene and times its frames. With no GPU it times the scene's side alone.
    """
    with errors_reported(source, as_json):
        pixels = parse_size(size)
        if report is not None:
            check_report_path(report, source)
        if trace is not None:
            check_trace_path(trace, source)
        with Session(source, reading) as session:
            scene = session.open(staging, pixels).scene
            tour, renderer = Tour(scene, pixels), _renderer_if_any(session)
            warm_up(scene, tour, pixels, renderer)
            cameras = session.toured(tour, frames, "Timing")
            samples = [timed_frame(scene, camera, pixels, renderer) for camera in cameras]
            pairs = compare(scene, tour, frames, pixels, renderer)
            result = summary.summarize(samples) | {"saved": savings(pairs)}
            if trace is not None:
                write_whole(trace, trace_lines(samples, title_of(source)))
            result |= {"size": pixels, "occlusion": staging.occlusion, "threads": scene.threads}
            result |= {"adapter": renderer and renderer.adapter, "warnings": session.warnings}
            streamed = is_streamed(scene)
            if report is not None:
                pairs["all"] = list(compare_with_nothing(scene, tour, frames, pixels, renderer))
                charted, cameras = charted_frames(samples), session.toured(tour, frames, "Mapping")
                data = figures(result, samples, charted, pairs, streamed=streamed)
                data |= survey(scene, cameras, pixels, renderer, charted)
                write_whole(report, [page(title_of(source), data)])
        result |= {"report": report and str(report), "trace": trace and str(trace)}
        text = summary.table(result, samples[0], streamed=streamed)
        print_result(result, text, as_json)


def _renderer_if_any(session: Session) -> Renderer | None:
    try:
        return session.enter_context(Renderer())
    except GpuError as error:
        session.warn([f"drawing is not profiled: {str(error).split('. ')[0]}"])
        return None
