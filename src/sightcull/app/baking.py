"""The `bake` command."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

from sightcull.app.options import AsJson, LimitSettings, parse_limits
from sightcull.app.output import print_error, print_result, print_warnings
from sightcull.bake.report import BakedModel, BakeReport
from sightcull.bake.settings import TEXTURE_SIZES, TRIANGLES, Settings, checked_limits
from sightcull.errors import BadValueError, SightcullError
from sightcull.formats.wording import one_line

_LIMITS = "T,L,M,H"


def bake(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="glTF files (.gltf, .glb).", show_default=False)
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")],
    triangles: Annotated[
        str, typer.Option(metavar=_LIMITS, help="The most triangles of Thumb, Low, Medium and High.")
    ] = ",".join(map(str, TRIANGLES)),
    texture_sizes: Annotated[
        str, typer.Option(metavar=_LIMITS, help="The longest side of their textures, in pixels.")
    ] = ",".join(map(str, TEXTURE_SIZES)),
    keep_coordinates: Annotated[
        bool,
        typer.Option(
            "--keep-coordinates",
            help="Leave the models where they are, and their open edges whole: for the tiles of one scan.",
        ),
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many cores to use.  [default: all]")
    ] = None,
    dask: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Bake on this Dask scheduler, whose workers see the models."),
    ] = None,
    limit: LimitSettings = None,
    as_json: AsJson = False,
) -> None:
    """Make levels of detail, and a Voyager scene that streams them.

    Writes four GLB files for each model, and DIR/scene.svx.json. Models that DIR has already stay in the
    scene, and unchanged ones are skipped. Exits with 1 if some models failed and the rest were baked.
    """
    from sightcull.bake.cluster import dask_executor
    from sightcull.bake.run import bake_all

    try:
        settings = Settings(
            _limits(triangles, "--triangles"), _limits(texture_sizes, "--texture-sizes"), keep_coordinates
        )
        limits = parse_limits(limit)
        if dask is not None and workers is not None:
            raise BadValueError("give --dask or --workers, not both: a cluster has its own workers")
        cluster = nullcontext() if dask is None else dask_executor(dask, partial(_warn, dask))
        with cluster as executor, _progress_bar(len(models)) as progress:
            report = bake_all(
                models, output, settings, executor=executor, workers=workers, progress=progress, limits=limits
            )
        for model in report.models:
            print_warnings(model.source, model.warnings)
        print_warnings(str(output), report.warnings)
        for model in report.failed:
            print_error(one_line(f"{model.source}: {model.error}"), as_json=False)
        counts = Counter(model.status for model in report.models)
        result = asdict(report) | {"scene": str(report.scene)}
        result |= {status: counts[status] for status in ("baked", "unchanged", "failed")}
        print_result(result, _summary(report, result), as_json)
    except SightcullError as error:
        print_error(one_line(str(error)), as_json)
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        print_error("interrupted; the same command goes on from here", as_json)
        raise typer.Exit(130) from None
    if report.failed:
        raise typer.Exit(1)


def _warn(source: str, warning: str) -> None:
    print_warnings(source, [warning])


def _limits(text: str, flag: str) -> tuple[int, ...]:
    if not re.fullmatch(r"( *[0-9]{1,12} *,){3} *[0-9]{1,12} *", text):
        raise BadValueError(f"{flag} must be four whole numbers with commas between them, not {text!r}")
    return checked_limits([int(number) for number in text.split(",")], flag)


@contextmanager
def _progress_bar(count: int) -> Iterator[Callable[[int, int, BakedModel], None]]:
    console = Console(stderr=True)
    columns = SpinnerColumn(), *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Baking", total=count)
        yield lambda done, total, _: bar.update(task, completed=done, total=total)


def _summary(report: BakeReport, counts: dict[str, object]) -> str:
    lines = []
    for model in report.models:
        if model.status == "baked":
            lines.append(one_line(model.source))
            lines += [
                f"  {level.quality:<6} {level.triangles:>9,} triangles {level.image_size:>5} px"
                f" {level.byte_size / 1e6:7.2f} MB  error {level.error:<8.2g} {level.file}"
                for level in model.levels
            ]
    totals = "{baked} baked, {unchanged} unchanged, {failed} failed".format_map(counts)
    return "\n".join([*lines, f"{one_line(str(report.scene))}: {totals}"])
