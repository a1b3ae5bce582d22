"""The `sightcull` command. Exit codes: 0 done, 1 a check failed, 2 bad input or usage."""

import itertools
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from sightcull import __version__
from sightcull.app import reports, verifying
from sightcull.app.cameras import Camera, Tour, is_flat
from sightcull.app.clips import play_clip, play_first_clips
from sightcull.app.drawing import draw
from sightcull.app.lighting import Relighting
from sightcull.app.options import (
    Antialias,
    AsJson,
    ClipName,
    Exposure,
    Occlusion,
    OneThread,
    Scatter,
    Shadows,
    Size,
    Source,
)
from sightcull.app.output import (
    check_png_path,
    check_trace_path,
    print_error,
    print_result,
    print_warnings,
    write_png,
    write_whole,
)
from sightcull.app.png import Png
from sightcull.app.profile import summary
from sightcull.app.profile.savings import savings
from sightcull.app.profile.timing import timed_frame, warm_up
from sightcull.app.profile.trace import trace_lines
from sightcull.app.show import show
from sightcull.app.solid.scatter import scatter
from sightcull.app.sources import Opened, describe_source, open_source
from sightcull.errors import BadValueError, GpuError, SightcullError
from sightcull.formats.wording import one_line
from sightcull.geometry import checks
from sightcull.geometry.view import DEFAULT_SIZE
from sightcull.render.renderer import Renderer

app = typer.Typer(
    help="View, draw, check and profile scenes. A SOURCE is a glTF file (.gltf, .glb), a Tiled map "
    "(.tmx, .tmj, .json) or world (.world), a Quake map (.bsp, or ARCHIVE.pk3/maps/NAME.bsp), or one of the "
    "generated scenes demo:field, demo:sprites, "
    "demo:crowd, demo:lights and demo:dungeon.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

# Typer does not export this class, and which package it comes from depends on Typer's version.
_UsageError: Any = typer.BadParameter.__base__


def _print_version(asked: bool) -> None:
    if asked:
        print(f"sightcull {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """The options that come before a command."""


@app.command()
def view(
    source: Source,
    size: Size = "1280x720",
    antialias: Antialias = None,
    clip: ClipName = None,
    exposure: Exposure = None,
    shadows: Shadows = False,
    occlusion: Occlusion = "cpu",
    scattered: Scatter = 0,
    one_thread: OneThread = False,
) -> None:
    """Open a window to move about in."""
    with _errors_reported(source, as_json=False):
        pixels = _parse_size(size)
        relighting = Relighting(pixels, exposure, shadows)
        scene = _open(source, one_thread, clip, relighting, occlusion, scattered, antialias).scene
        show(scene, size=pixels, title=Path(source).name, antialias=antialias is not False)


@app.command()
def render(
    source: Source,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.png", help="The picture to write.")],
    size: Annotated[
        str | None,
        typer.Option(
            metavar="WxH", help="The picture's size in pixels.  [default: a map's own, or 1280x720]"
        ),
    ] = None,
    steps: Annotated[int, typer.Option(min=0, help="Run this many steps of 1/60 s first.")] = 0,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="The animation clip to play.  [default: the rest pose]")
    ] = None,
    antialias: Antialias = None,
    exposure: Exposure = None,
    shadows: Shadows = False,
    occlusion: Occlusion = "cpu",
    scattered: Scatter = 0,
    one_thread: OneThread = False,
    as_json: AsJson = False,
) -> None:
    """Draw one picture.

    It is seen from the scene's first camera, or from one that frames the scene. A map with no --size is drawn
    whole, 1:1, on transparency.
    """
    with _errors_reported(source, as_json):
        asked = None if size is None else _parse_size(size)
        check_png_path(output)
        relighting = Relighting(asked or DEFAULT_SIZE, exposure, shadows)
        opened = _open(source, one_thread, clip, relighting, occlusion, scattered, antialias, at_rest=True)
        with Renderer(antialias=bool(antialias)) as renderer:
            picture, culling, drawing = draw(opened, asked, steps, renderer)
        write_png(output, picture)
        result = vars(culling) | vars(drawing) | {"ms": {**culling.ms, **drawing.ms}}
        result |= {"output": str(output), "size": picture.size, "adapter": renderer.adapter}
        text = reports.rendered(result, culling.ms, drawing.ms)
        print_result(result | {"warnings": opened.warnings}, text, as_json)


@app.command()
def inspect(source: Source, one_thread: OneThread = False, as_json: AsJson = False) -> None:
    """Tell what is in a scene. This needs no GPU."""
    with _errors_reported(source, as_json):
        result = describe_source(source, threads=1 if one_thread else None)
        print_warnings(source, result["warnings"])
        print_result(result, reports.inspected(result), as_json)


@app.command()
def verify(
    source: Source,
    frames: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help="How many frames to compare.  [default: one round of the tour]"),
    ] = None,
    size: Size = "640x360",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.png", help="Where a difference image goes.")
    ] = Path("difference.png"),
    clip: ClipName = None,
    exposure: Exposure = None,
    shadows: Shadows = False,
    occlusion: Occlusion = "cpu",
    scattered: Scatter = 0,
    one_thread: OneThread = False,
    as_json: AsJson = False,
) -> None:
    """Check that culling changes no pixel.

    Tours the scene with culling and the shadow cache on and off, and exits with 1 if any pixel differs.
    With --occlusion gpu, those that differ on the move are only counted as late.
    """
    with _errors_reported(source, as_json):
        pixels = _parse_size(size)
        check_png_path(output)
        relighting = Relighting(pixels, exposure, shadows)
        scene, warnings, _ = _open(source, one_thread, clip, relighting, occlusion, scattered)
        tour = Tour(scene, pixels)
        count = frames or tour.round
        with closing(_toured(tour, count, "Comparing")) as cameras:
            verdict, difference = verifying.verify(
                scene, cameras, pixels, lambda frame: frame == count - 1 or tour.ends_a_stop(frame)
            )
        if difference is not None:
            write_png(output, Png(difference))
        result = asdict(verdict) | {"occlusion": occlusion}
        result["difference_image"] = None if difference is None else str(output)
        print_result(result | {"warnings": warnings}, reports.verified(result), as_json)
    if verdict.differing_pixels:
        raise typer.Exit(1)


@app.command()
def profile(
    source: Source,
    frames: Annotated[int, typer.Option(min=1, max=10**6, help="How many frames to time.")] = 106,
    size: Size = "1280x720",
    trace: Annotated[
        Path | None, typer.Option(metavar="OUT.json", help="Write a trace of every frame, for Perfetto.")
    ] = None,
    clip: ClipName = None,
    exposure: Exposure = None,
    shadows: Shadows = False,
    occlusion: Occlusion = "cpu",
    scattered: Scatter = 0,
    one_thread: OneThread = False,
    as_json: AsJson = False,
) -> None:
    """Tell what each stage of a frame costs and saves.

    Tours the scene and times its frames. With no GPU it times the scene's side alone.
    """
    with _errors_reported(source, as_json):
        pixels = _parse_size(size)
        if trace is not None:
            check_trace_path(trace, source)
        relighting = Relighting(pixels, exposure, shadows)
        scene, warnings, _ = _open(source, one_thread, clip, relighting, occlusion, scattered)
        tour = Tour(scene, pixels)
        try:
            renderer = Renderer()
        except GpuError as error:
            renderer = None
            warnings.append(f"drawing is not profiled: {str(error).split('. ')[0]}")
            print_warnings(source, warnings[-1:])
        with renderer or nullcontext(), closing(_toured(tour, frames, "Timing")) as cameras:
            warm_up(scene, tour, pixels, renderer)
            samples = [timed_frame(scene, camera, pixels, renderer) for camera in cameras]
            result = summary.summarize(samples) | {"saved": savings(scene, tour, frames, pixels, renderer)}
        if trace is not None:
            write_whole(trace, trace_lines(samples, Path(source).name))
        result |= {
            "size": pixels,
            "occlusion": occlusion,
            "threads": scene.threads,
            "adapter": renderer and renderer.adapter,
        }
        result |= {"trace": trace and str(trace), "warnings": warnings}
        print_result(result, summary.table(result, samples[0]), as_json)


def _toured(tour: Tour, frames: int, doing: str) -> Generator[Camera]:
    """The progress bar is drawn between frames, since a thread of its own would disturb their times."""
    console = Console(stderr=True)
    with Progress(
        console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(doing, total=frames)
        for camera in itertools.islice(tour, frames):
            yield camera
            bar.update(task, advance=1, refresh=True)


def _open(
    source: str,
    one_thread: bool,
    clip: str | None,
    relighting: Relighting,
    occlusion: str,
    scattered: int,
    antialias: bool | None = None,
    *,
    at_rest: bool = False,
) -> Opened:
    answerer: Any = checks.choice(occlusion, "--occlusion", ("cpu", "gpu", "off"))
    opened = open_source(source, threads=1 if one_thread else None)
    if antialias and is_flat(opened.scene):
        raise BadValueError("--antialias smooths 3D edges only, and this scene is 2D")
    if scattered:
        if is_flat(opened.scene):
            raise BadValueError("--scatter fills the open space of a 3D scene, and this scene is 2D")
        scatter(opened.scene, scattered)
    opened.scene.culling = replace(opened.scene.culling, occlusion=answerer)
    opened.warnings.extend(relighting.apply(opened.scene))
    if clip is not None:
        play_clip(opened.scene, clip)
    elif not at_rest:
        play_first_clips(opened.scene)
    print_warnings(source, opened.warnings)
    return opened


@contextmanager
def _errors_reported(source: str, as_json: bool) -> Iterator[None]:
    try:
        yield
    except (SightcullError, MemoryError) as error:
        cause = "there is not enough memory" if isinstance(error, MemoryError) else str(error)
        name = f"{one_line(source)}: "
        print_error(name + cause.removeprefix(name), as_json)
        raise typer.Exit(2) from None


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"0*([1-9][0-9]{0,8})[xX]0*([1-9][0-9]{0,8})", text.strip())
    if match is None:
        raise BadValueError(f"--size must be a width and a height, such as 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def run(arguments: list[str]) -> int:
    """Run a command, and return its exit code."""
    try:
        code = app(arguments or ["--help"], prog_name="sightcull", standalone_mode=False)
    except _UsageError as error:
        command = error.ctx.command_path if error.ctx else "sightcull"
        print_error(f"{error.format_message()} (see `{command} --help`)", as_json="--json" in arguments)
        return 2
    return (code or 0) if arguments else 2


def main() -> None:
    sys.exit(run(sys.argv[1:]))
