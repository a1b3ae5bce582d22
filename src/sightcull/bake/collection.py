"""`bake_levels`. `import sightcull` reaches this file, so all that is heavy waits for the call."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, TypeAlias

from sightcull.bake.report import BakedModel, BakeReport
from sightcull.bake.settings import TEXTURE_SIZES, TRIANGLES, Settings, checked_limits
from sightcull.errors import BadTypeError, BadValueError, SightcullWarning
from sightcull.formats.limits import DEFAULT_LIMITS, Limits
from sightcull.geometry import checks

PathLike: TypeAlias = str | os.PathLike[str]


def bake_levels(
    models: PathLike | Iterable[PathLike],
    folder: PathLike,
    *,
    executor: Executor | None = None,
    progress: Callable[[int, int, BakedModel], object] | None = None,
    triangles: Sequence[int] = TRIANGLES,
    texture_sizes: Sequence[int] = TEXTURE_SIZES,
    keep_coordinates: bool = False,
    workers: int | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> BakeReport:
    """Write Thumb, Low, Medium and High GLBs of glTF `models` into `folder`, with a `scene.svx.json`.

    Models that the folder has already stay in the scene, and those that are unchanged are not baked again.
    `triangles` and `texture_sizes` bound the four levels. Several models are laid out on a grid,
    unless `keep_coordinates`. The work runs on `executor`, which is left open, or else in processes on
    `workers` cores (by default all). `progress(done, total, model)` is called on this thread for each model.
    `limits` is what each model's file may ask for, as in `Scene.load`.

    A model that fails gives a `SightcullWarning` and is in the report's `failed`. If all do, this raises.
    """
    from sightcull.bake.run import bake_all

    if isinstance(models, str | bytes | os.PathLike) or not isinstance(models, Iterable):
        models = [models]
    sources = [_path_text(model, "a model") for model in models]
    if not sources:
        raise BadValueError("there are no models to bake")
    if executor is not None and not isinstance(executor, Executor):
        hint = "; pass its get_executor(pure=False)" if hasattr(executor, "get_executor") else ""
        raise BadTypeError(
            f"executor must be a concurrent.futures.Executor, not {checks.describe(executor)}{hint}"
        )
    if executor is not None and workers is not None:
        raise BadValueError("give executor or workers, not both: an executor has its own workers")
    settings = Settings(
        checked_limits(triangles, "triangles"),
        checked_limits(texture_sizes, "texture_sizes"),
        checks.flag(keep_coordinates, "keep_coordinates"),
    )
    report = bake_all(
        sources,
        Path(_path_text(folder, "folder")),
        settings,
        executor=executor,
        workers=None if workers is None else checks.integer(workers, "workers", low=1),
        progress=None if progress is None else checks.callback(progress, "progress"),
        limits=checks.instance(limits, "limits", Limits),
    )
    for line in (*(f"{model.source}: {model.error}" for model in report.failed), *report.warnings):
        warnings.warn(line, SightcullWarning, stacklevel=2)
    return report


def _path_text(value: Any, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise BadTypeError(f"{name} must be a path, not {checks.describe(value)}")
    text = os.fsdecode(value)
    if not text or "\0" in text:
        raise BadValueError(f"{name} must be a path, not {text!r}")
    return text
