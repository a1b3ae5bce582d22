"""The `sightcull` command. Exit codes: 0 done, 1 a check failed, 2 bad input or usage."""

import sys
from typing import Annotated, Any

import typer

from sightcull import __version__
from sightcull.app.baking import bake
from sightcull.app.commands.looking import inspect, render, view
from sightcull.app.commands.touring import profile, verify
from sightcull.app.demos import DEMOS
from sightcull.app.output import print_error
from sightcull.formats.web_addresses import without_password

app = typer.Typer(
    help="View, draw, check and profile scenes, and bake levels of detail. A SOURCE is a glTF file "
    "(.gltf, .glb) or a Voyager scene (.svx.json), on disk or at an http(s) URL; a Tiled map (.tmx, .tmj, "
    ".json) or world (.world); a Quake map (.bsp, or ARCHIVE.pk3/maps/NAME.bsp); or one of the generated "
    f"scenes: {', '.join(f'demo:{name}' for name in DEMOS)}.",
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


for _command in (view, render, inspect, verify, profile, bake):
    app.command()(_command)


def run(arguments: list[str]) -> int:
    """Run a command, and return its exit code."""
    try:
        code = app(arguments or ["--help"], prog_name="sightcull", standalone_mode=False)
    except _UsageError as error:
        command = error.ctx.command_path if error.ctx else "sightcull"
        message = error.format_message()
        for word in (*arguments, *(argument.partition("=")[2] for argument in arguments)):
            message = message.replace(word, without_password(word))
        print_error(f"{message} (see `{command} --help`)", as_json="--json" in arguments)
        return 2
    return (code or 0) if arguments else 2


def main() -> None:
    sys.exit(run(sys.argv[1:]))
