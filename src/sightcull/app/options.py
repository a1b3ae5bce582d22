"""The arguments and options that several commands share."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from typing import Annotated, Any

import typer

from sightcull.errors import BadValueError, SightcullError
from sightcull.formats.limits import Limits

Source = Annotated[
    str, typer.Argument(metavar="SOURCE", help="A file, an http(s) URL, or demo:NAME.", show_default=False)
]
Size = Annotated[str, typer.Option(metavar="WxH", help="The picture's size in pixels.")]
Antialias = Annotated[bool | None, typer.Option(help="Smooth the edges of a 3D scene.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
_LIMIT_NAMES = [field.name for field in fields(Limits)]
LimitSettings = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE",
        help=f"Change a limit on what a file may ask for; repeat it for several: {', '.join(_LIMIT_NAMES)}.",
        show_default=False,
    ),
]


@dataclass(frozen=True)
class Reading:
    """How a source is read."""

    allow_network: Annotated[
        bool, typer.Option("--allow-network", help="Let a local file fetch the URLs that it names.")
    ] = False
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to wait for a server that sends nothing.")
    ] = 30.0
    limit: LimitSettings = None
    one_thread: Annotated[
        bool, typer.Option("--single-threaded-scene", help="Run all of the scene's work on one thread.")
    ] = False

    @property
    def threads(self) -> int | None:
        return 1 if self.one_thread else None


@dataclass(frozen=True)
class Staging:
    """What is done to a scene once it is read."""

    clip: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The animation clip to play.  [default: the first, or for render the rest pose]",
        ),
    ] = None
    exposure: Annotated[
        float | None,
        typer.Option(metavar="X", help="Multiply the scene's lights by this.", show_default=False),
    ] = None
    shadows: Annotated[
        bool, typer.Option("--shadows", help="Give every light a shadow. A scene with no light gets a sun.")
    ] = False
    occlusion: Annotated[
        str, typer.Option(metavar="cpu|gpu|off", help="What finds out which things are hidden behind others.")
    ] = "cpu"
    scatter: Annotated[
        int,
        typer.Option(
            min=0,
            max=10**6,
            metavar="N",
            help="Fill the open space of a 3D scene with this many small objects.",
            show_default=False,
        ),
    ] = 0
    memory_budget: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE",
            help="What levels of detail must fit in, such as 512MB.  [default: a demo's own, or auto]",
        ),
    ] = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each parameter that is a dataclass as the options that are its fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    spread = [each for name in own for each in members.get(name, {name: own[name]}).values()]

    @functools.wraps(command)
    def gather(**given: Any) -> None:
        made = {name: groups[name](*map(given.pop, names)) for name, names in members.items()}
        command(**given, **made)

    gather.__annotations__ = {each.name: each.annotation for each in spread}
    vars(gather)["__signature__"] = inspect.Signature(
        [each.replace(kind=each.KEYWORD_ONLY) for each in spread]
    )
    return gather


def parse_limits(settings: list[str] | None) -> Limits:
    given: dict[str, Any] = {}
    for setting in settings or ():
        name, equals, value = (part.strip() for part in setting.partition("="))
        name = name.replace("-", "_")
        if not equals or name not in _LIMIT_NAMES:
            raise BadValueError(
                f"--limit must be NAME=VALUE with one of {', '.join(_LIMIT_NAMES)}, not {setting!r}"
            )
        is_whole = re.fullmatch(r"[0-9]{1,30}|[0-9]{1,3}(?:[,_][0-9]{3}){1,9}", value)  # as errors write them
        given[name] = int(value.replace(",", "")) if is_whole else value
    try:
        return Limits(**given)
    except SightcullError as error:
        raise BadValueError(f"--limit {error}") from None


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"0*([1-9][0-9]{0,8})[xX]0*([1-9][0-9]{0,8})", text.strip())
    if match is None:
        raise BadValueError(f"--size must be a width and a height, such as 1280x720, not {text!r}")
    return int(match[1]), int(match[2])
