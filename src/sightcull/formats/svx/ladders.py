"""Models as ladders, each opened at the coarsest level that can be read."""

import math
import os
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import NOTHING, Content, content_of
from sightcull.assets.levels import Ladder, Level
from sightcull.errors import FormatError
from sightcull.formats.access import PassingError
from sightcull.formats.allowance import PASSING_SHARE, Allowance
from sightcull.formats.limits import LimitError
from sightcull.formats.resources import Folder, Origin, is_data_uri, quoted_path
from sightcull.formats.svx import schema
from sightcull.formats.svx.derivatives import Derivative, Loader, shown, web_derivatives
from sightcull.formats.svx.estimates import figures_of, sample_of_box, sample_of_content
from sightcull.formats.svx.parsing import typed_or_none
from sightcull.formats.svx.workers import map_on_threads
from sightcull.formats.web_addresses import is_web
from sightcull.formats.wording import Warnings
from sightcull.geometry import checks

_CONNECTIONS = 16
_MOST_DECODERS = 8
_SMALL_BYTES, _SMALL_FACES, _SMALL_IMAGE = 2**20, 5000, 256
# Thumbnails keep their pixels for the first draw. Beyond this, decoding twice is the lesser cost.
_KEPT_PIXEL_BYTES = 256 * 2**20

Fault = tuple[str, str]  # a place, and what is wrong there


class Wanted(NamedTuple):
    derivatives: list[Derivative]
    box: NDArray[np.float64]
    metre: float  # in the model's own units


def read_ladders(
    svx: schema.Svx,
    units: dict[int, float],
    origin: Origin,
    allowance: Allowance,
    warnings: Warnings,
    *,
    check_files: bool,
) -> dict[int, Ladder]:
    """For each model that has its unit in `units`. Those that have the same files share one."""
    wanted: dict[object, Wanted] = {}
    keys: dict[int, object] = {}
    for number, unit in units.items():
        model, place = svx.models[number], f"models[{number}]"
        derivatives = web_derivatives(model, place, warnings)
        keys[number] = key = tuple((each.quality, each.files) for each in derivatives) or number
        wanted.setdefault(key, Wanted(derivatives, _declared_box(model, place, warnings), 1 / unit))

    cores = min(os.cpu_count() or 1, _MOST_DECODERS)
    uris = (derivative.files.model for each in wanted.values() for derivative in each.derivatives)
    is_local = isinstance(origin, Folder) and not any(map(is_web, uris))
    opener = _Opener(origin, allowance, cores, check_files)
    threads = _CONNECTIONS if not is_local else 1 if all(map(_is_small, wanted.values())) else cores
    opened = map_on_threads(opener.open, list(wanted.values()), threads)
    origin.access.silences.forget()  # the streamer gets a try of its own
    for _, faults in opened:
        for fault in faults:
            warnings.add(*fault)
    ladders = {key: ladder for key, (ladder, _) in zip(wanted, opened, strict=True)}
    return {number: ladders[key] for number, key in keys.items()}


def _is_small(wanted: Wanted) -> bool:
    """Such a file is mostly Python to read, and threads that take turns at the GIL double that time."""
    if not wanted.derivatives:
        return True
    coarsest = wanted.derivatives[0]
    if coarsest.measures:
        return coarsest.measures.resident_bytes < _SMALL_BYTES
    return (coarsest.faces or math.inf) <= _SMALL_FACES and (coarsest.image_size or 0) <= _SMALL_IMAGE


def _declared_box(model: schema.Model, place: str, warnings: Warnings) -> NDArray[np.float64]:
    if model.bounding_box is None:
        return NOTHING.bounds
    box = typed_or_none(model.bounding_box, schema.Box, f"{place}.boundingBox", warnings, "it is ignored")
    return NOTHING.bounds if box is None else checks.read_only(np.sort([box.min, box.max], axis=0) + 0.0)


class _Opener:
    def __init__(self, origin: Origin, allowance: Allowance, cores: int, check_files: bool) -> None:
        self._origin, self._allowance, self._check_files = origin, allowance, check_files
        self._decoders = threading.Semaphore(cores)  # more would only take more memory
        self._counting, self._pixel_bytes = threading.Lock(), 0

    def open(self, wanted: Wanted) -> tuple[Ladder, list[Fault]]:
        derivatives, faults = wanted.derivatives, list[Fault]()
        base, first = self._base(derivatives, faults)
        if self._check_files:
            faults += [fault for each in derivatives[first + 1 :] for fault in self._absent(each)]
        if base is NOTHING:
            bounds, sampled, sample = wanted.box, None, sample_of_box(wanted.box, wanted.metre)
        else:
            bounds, sampled, sample = base.bounds, first, sample_of_content(base, wanted.metre)
        levels = []
        for number, (cost, error, texel_size) in enumerate(figures_of(derivatives, sample, sampled)):
            derivative, is_base = derivatives[number], number == sampled
            if not any((derivative.measures, derivative.faces, derivative.image_size)):
                cost = max(cost, base.cost)  # nothing says that it is smaller
            level = Level(
                Loader(self._origin, derivative.files),
                cost=base.cost if is_base else max(cost, 1),
                error=error,
                texel_size=texel_size,
                name=shown(derivative.files.model),
            )
            level._is_file = True
            level._triangles = base.triangles if is_base else derivative.faces
            levels.append(level)
        return Ladder(tuple(levels), base, first, bounds), faults

    def _base(self, derivatives: list[Derivative], faults: list[Fault]) -> tuple[Content, int]:
        for number, derivative in enumerate(derivatives):
            try:
                content, size = self._load(derivative, faults)
            except LimitError as error:
                raise LimitError(f"{_place(derivative)}: {error}") from None
            except PassingError as error:
                faults.append((_place(derivative), f"{error}; it is tried again while the scene runs"))
                return NOTHING, number - 1
            except FormatError as error:
                faults.append(_left_out(derivative, derivative.files.model, str(error)))
            else:
                self._pay(content, size, derivative.place)
                return content, number
        return NOTHING, len(derivatives) - 1

    def _load(self, derivative: Derivative, faults: list[Fault]) -> tuple[Content, int]:
        parts, size, missing_maps = Loader(self._origin, derivative.files).read()
        faults += [_left_out(derivative, uri, "no such file") for uri in missing_maps]
        content = content_of(parts)
        with self._decoders:
            content.unpack()
            for version in (image.current for image in content.images):
                with self._counting:
                    self._pixel_bytes += 4 * version.size[0] * version.size[1]
                    if self._pixel_bytes > _KEPT_PIXEL_BYTES:
                        version.drop_decoded()
        return content, size

    def _pay(self, content: Content, size: int, place: str) -> None:
        """Each file has had an allowance of its own, but all the coarsest levels stay in memory together."""
        pixels = sum(math.prod(image.current.size) for image in content.images)
        kept = content_of(content.parts, content.images).cost + int(PASSING_SHARE * 4 * pixels)
        with self._counting:
            self._allowance.credit(size)
            self._allowance.spend(kept, f"{place}: its coarsest level, with those of the other models,")

    def _absent(self, derivative: Derivative) -> list[Fault]:
        """Nothing is read or fetched to find out."""
        faults, resources = [], self._origin.fresh()
        for uri in (derivative.files.model, *(uri for _, uri in derivative.files.maps)):
            try:
                if not is_data_uri(uri):
                    resources.identity(uri)
            except FormatError as error:
                faults.append(_left_out(derivative, uri, str(error)))
        return faults


def _place(derivative: Derivative) -> str:
    return f"{derivative.place} ({quoted_path(shown(derivative.files.model))})"


def _left_out(derivative: Derivative, uri: str, cause: str) -> Fault:
    """The name is part of the fault, so that each file gets a line of its own."""
    return derivative.place, f"{quoted_path(shown(uri))} is left out: {cause}"
