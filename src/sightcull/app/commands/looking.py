"""`view`, `render` and `inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcull.app import reports
from sightcull.app.detail import is_streamed
from sightcull.app.drawing import draw
from sightcull.app.options import Antialias, AsJson, Reading, Size, Source, Staging, parse_size, with_groups
from sightcull.app.output import check_png_path, print_result, write_png
from sightcull.app.session import Session, errors_reported
from sightcull.app.show import show
from sightcull.app.sources import title_of
from sightcull.geometry.view import DEFAULT_SIZE
from sightcull.render.renderer import Renderer


@with_groups
def view(
    source: Source,
    *,
    size: Size = "1280x720",
    antialias: Antialias = None,
    staging: Staging,
    reading: Reading,
) -> None:
    """Open a window to move about in."""
    with errors_reported(source, as_json=False), Session(source, reading) as session:
        pixels = parse_size(size)
        scene = session.open(staging, pixels, antialias=antialias).scene
        show(scene, size=pixels, title=title_of(source), antialias=antialias is not False)


@with_groups
def render(
    source: Source,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.png", help="The picture to write.")],
    size: Annotated[
        str | None,
        typer.Option(
            metavar="WxH", help="The picture's size in pixels.  [default: a map's own, or 1280x720]"
        ),
    ] = None,
    steps: Annotated[int, typer.Option(min=0, help="Run this many steps of 1/60 s first.")] = 0,
    antialias: Antialias = None,
    staging: Staging,
    reading: Reading,
    as_json: AsJson = False,
) -> None:
    """Draw one picture.

    It is seen from the scene's first camera, or from one that frames the scene, once the levels of detail
    have loaded. A map with no --size is drawn whole, 1:1, on transparency.
    """
    with errors_reported(source, as_json):
        asked = None if size is None else parse_size(size)
        check_png_path(output)
        with Session(source, reading) as session:
            opened = session.open(staging, asked or DEFAULT_SIZE, antialias=antialias, at_rest=True)
            with Renderer(antialias=bool(antialias)) as renderer:
                picture, culling, drawing = draw(opened, asked, steps, renderer)
            streamed = is_streamed(opened.scene)
        write_png(output, picture)
        result = vars(culling) | vars(drawing) | {"ms": {**culling.ms, **drawing.ms}}
        result |= {"output": str(output), "size": picture.size, "adapter": renderer.adapter}
        text = reports.rendered(result, culling.ms, drawing.ms, streamed=streamed)
        print_result(result | {"warnings": session.warnings}, text, as_json)


@with_groups
def inspect(source: Source, *, reading: Reading, as_json: AsJson = False) -> None:
    """Tell what is in a scene. This needs no GPU."""
    with errors_reported(source, as_json):
        with Session(source, reading) as session:
            result = session.describe()
        print_result(result | {"warnings": session.warnings}, reports.inspected(result), as_json)
