"""What surrounds a command's work on a source: opening and closing it, warnings, progress and errors."""

import itertools
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import Any

import typer

from sightcull.app.bars import Bars
from sightcull.app.cameras import Camera, Tour, is_flat
from sightcull.app.clips import play_clip, play_first_clips
from sightcull.app.lighting import Relighting
from sightcull.app.options import Reading, Staging, parse_limits
from sightcull.app.output import print_error, print_warnings
from sightcull.app.solid.scatter import scatter
from sightcull.app.sources import Opened, describe_source, open_source
from sightcull.errors import BadValueError, SightcullError, SightcullWarning
from sightcull.formats.web_addresses import without_password
from sightcull.formats.wording import one_line
from sightcull.geometry import checks


@contextmanager
def errors_reported(source: str, as_json: bool) -> Iterator[None]:
    try:
        yield
    except (SightcullError, MemoryError) as error:
        cause = "there is not enough memory" if isinstance(error, MemoryError) else str(error)
        shown = one_line(without_password(source))
        name, cause = f"{shown}: ", cause.replace(one_line(source), shown)
        print_error(name + cause.removeprefix(name), as_json)
        raise typer.Exit(2) from None


class Session(ExitStack):
    """Within it, each of the engine's warnings is printed once and kept. Its end closes the scene."""

    def __init__(self, source: str, reading: Reading) -> None:
        super().__init__()
        self._source, self._name, self._threads = source, without_password(source), reading.threads
        self._bars = Bars()
        self._access = {
            "allow_network": reading.allow_network,
            "timeout": checks.number(reading.timeout, "--timeout", above=0),
            "limits": parse_limits(reading.limit),
            "progress": self._bars.fetched,
        }
        self.warnings: list[str] = []
        self._told: set[str] = set()

    def __enter__(self) -> "Session":
        self.callback(self._bars.close)
        self.enter_context(warnings.catch_warnings(action="always", category=SightcullWarning))
        show_others = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
            if issubclass(category, SightcullWarning):
                self.warn([str(message).removeprefix(f"{self._name}: ")])
            else:
                show_others(message, category, *place, **more)

        warnings.showwarning = show
        return self

    def warn(self, lines: Iterable[str]) -> None:
        new = [line for line in dict.fromkeys(lines) if line not in self._told]
        self._told.update(new)
        self.warnings += new
        print_warnings(self._name, new)

    def describe(self) -> dict[str, Any]:
        result = describe_source(self._source, threads=self._threads, **self._access)
        self.warn(result["warnings"])
        return result

    def open(
        self, staging: Staging, size: tuple[int, int], *, antialias: bool | None = None, at_rest: bool = False
    ) -> Opened:
        relighting = Relighting(size, staging.exposure, staging.shadows)
        answerer: Any = checks.choice(staging.occlusion, "--occlusion", ("cpu", "gpu", "off"))
        budget: int | str | None = staging.memory_budget
        if budget not in (None, "auto"):
            budget = checks.byte_size(budget, "--memory-budget")
        opened = open_source(self._source, threads=self._threads, **self._access)
        scene = self.enter_context(opened.scene)
        self._bars.end_download()
        if antialias and is_flat(scene):
            raise BadValueError("--antialias smooths 3D edges only, and this scene is 2D")
        if staging.scatter:
            if is_flat(scene):
                raise BadValueError("--scatter fills the open space of a 3D scene, and this scene is 2D")
            scatter(scene, staging.scatter)
        if budget is not None:
            scene.memory_budget = budget
        scene.culling = replace(scene.culling, occlusion=answerer)
        opened.warnings.extend(relighting.apply(scene))
        if staging.clip is not None:
            play_clip(scene, staging.clip)
        elif not at_rest:
            play_first_clips(scene)
        self.warn(opened.warnings)
        return opened

    def toured(self, tour: Tour, frames: int, doing: str) -> Iterator[Camera]:
        return self.enter_context(closing(self._bars.counted(itertools.islice(tour, frames), frames, doing)))
