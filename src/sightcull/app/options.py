"""The arguments and options that several commands share."""

from typing import Annotated

import typer

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A file, or demo:NAME.", show_default=False)]
Size = Annotated[str, typer.Option(metavar="WxH", help="The picture's size in pixels.")]
Antialias = Annotated[bool | None, typer.Option(help="Smooth the edges of a 3D scene.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
ClipName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The animation clip to play.  [default: the first]")
]
OneThread = Annotated[
    bool, typer.Option("--single-threaded-scene", help="Run all of the scene's work on one thread.")
]
Exposure = Annotated[
    float | None,
    typer.Option(metavar="X", help="Multiply the scene's lights by this.", show_default=False),
]
Shadows = Annotated[
    bool, typer.Option("--shadows", help="Give every light a shadow. A scene with no light gets a sun.")
]
Occlusion = Annotated[
    str, typer.Option(metavar="cpu|gpu|off", help="What finds out which things are hidden behind others.")
]
Scatter = Annotated[
    int,
    typer.Option(
        "--scatter",
        min=0,
        max=10**6,
        metavar="N",
        help="Fill the open space of a 3D scene with this many small objects.",
        show_default=False,
    ),
]
