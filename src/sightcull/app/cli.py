"""The `sightcull` command. Exit codes: 0 done, 1 a check failed, 2 bad input or usage."""

import io
import itertools
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray
from PIL import Image
from rich.console import Console
from rich.progress import track

from sightcull.app import reports, verifying
from sightcull.app.framing import default_camera
from sightcull.app.show import show
from sightcull.app.sources import describe_source, open_source
from sightcull.app.tour import tour
from sightcull.errors import BadValueError, SightcullError
from sightcull.render.renderer import Renderer

app = typer.Typer(
    help="View, draw and check scenes. A SOURCE is a .gltf or .glb file, or the generated scene demo:field.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A file, or demo:NAME.", show_default=False)]
Size = Annotated[str, typer.Option(metavar="WxH", help="The picture's size in pixels.")]
Antialias = Annotated[bool, typer.Option(help="Smooth the edges.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


@app.command()
def view(source: Source, size: Size = "1280x720", antialias: Antialias = True) -> None:
    """Open a window to move about in."""
    with _errors_reported(source, as_json=False):
        pixels = _parse_size(size)
        scene, warnings = open_source(source)
        _warn(source, warnings)
        show(scene, size=pixels, title=Path(source).name, antialias=antialias)


@app.command()
def render(
    source: Source,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.png", help="The picture to write.")],
    size: Size = "1280x720",
    steps: Annotated[int, typer.Option(min=0, help="Run this many steps of 1/60 s first.")] = 0,
    antialias: Antialias = False,
    as_json: AsJson = False,
) -> None:
    """Draw one picture, from the scene's first camera or one that frames it."""
    with _errors_reported(source, as_json):
        pixels = _parse_size(size)
        _check_output(output)
        scene, warnings = open_source(source)
        _warn(source, warnings)
        camera = default_camera(scene, pixels)
        with Renderer(antialias=antialias) as renderer:
            frame = scene.cull(camera, size=pixels)
            if steps:
                renderer.render(frame)  # so that the last frame's times leave out compiling and uploading
            for _ in range(steps):
                scene.step(verifying.STEP_SECONDS)
                frame = scene.cull(camera, size=pixels)
            _write_png(output, renderer.render(frame))
        result = vars(frame.stats) | vars(renderer.stats) | {"ms": {**frame.stats.ms, **renderer.stats.ms}}
        result |= {"output": str(output), "size": pixels, "adapter": renderer.adapter, "warnings": warnings}
        _print(result, reports.rendered(result, frame.stats.ms, renderer.stats.ms), as_json)


@app.command()
def inspect(source: Source, as_json: AsJson = False) -> None:
    """Tell what is in a scene. This needs no GPU."""
    with _errors_reported(source, as_json):
        result = describe_source(source)
        _warn(source, result["warnings"])
        _print(result, reports.inspected(result), as_json)


@app.command()
def verify(
    source: Source,
    frames: Annotated[int, typer.Option(min=1, help="How many frames to compare.")] = 22,
    size: Size = "640x360",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.png", help="Where a difference image goes.")
    ] = Path("difference.png"),
    as_json: AsJson = False,
) -> None:
    """Tour a scene with culling on and off, and exit with 1 if any pixel differs."""
    with _errors_reported(source, as_json):
        pixels = _parse_size(size)
        _check_output(output)
        scene, warnings = open_source(source)
        _warn(source, warnings)
        console = Console(stderr=True)
        stops = itertools.islice(tour(scene, pixels), frames)
        cameras = track(
            stops, "Comparing", frames, console=console, transient=True, disable=not console.is_terminal
        )
        with Renderer() as renderer:
            verdict, difference = verifying.verify(scene, cameras, pixels, renderer)
        if difference is not None:
            _write_png(output, difference)
        result = asdict(verdict) | {"difference_image": None if difference is None else str(output)}
        _print(result | {"warnings": warnings}, reports.verified(result), as_json)
    if verdict.differing_pixels:
        raise typer.Exit(1)


@contextmanager
def _errors_reported(source: str, as_json: bool) -> Iterator[None]:
    try:
        yield
    except (SightcullError, MemoryError) as error:
        cause = "there is not enough memory" if isinstance(error, MemoryError) else str(error)
        message = cause if Path(source).name in cause else f"{source}: {cause}"
        print(f"sightcull: {_printable(message)}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": message}))
        raise typer.Exit(2) from None


def _warn(source: str, warnings: list[str]) -> None:
    for warning in warnings:
        print(f"sightcull: warning: {_printable(f'{source}: {warning}')}", file=sys.stderr)


def _print(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result) if as_json else _printable(text))


def _printable(text: str) -> str:
    """Names come from files, and must neither steer the terminal nor fail to encode."""
    shown = "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)
    encoding = sys.stdout.encoding or "ascii"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"0*([1-9][0-9]{0,8})[xX]0*([1-9][0-9]{0,8})", text.strip())
    if match is None:
        raise BadValueError(f"--size must be a width and a height, such as 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def _check_output(path: Path) -> None:
    """Before the work, so that a slip costs no wait and overwrites no model."""
    if path.suffix.lower() != ".png":
        raise BadValueError(f"cannot write {path}: the picture is a PNG, so its name must end in .png")
    if not os.path.isdir(path.parent):  # noqa: PTH112  # unlike Path.is_dir, this never raises
        raise BadValueError(f"cannot write {path}: there is no folder {path.parent}")


def _write_png(path: Path, pixels: NDArray[np.uint8]) -> None:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG", compress_level=3)
    try:
        path.write_bytes(encoded.getvalue())
    except OSError as error:
        raise BadValueError(f"cannot write {path}: {error.strerror}") from error


def main() -> None:
    app(prog_name="sightcull")
