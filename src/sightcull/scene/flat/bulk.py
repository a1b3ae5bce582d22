"""The properties of many sprites that depend on each one's sheet. Callers have checked the nodes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.flat_layout import ONCE
from sightcull._store import fields
from sightcull.assets.sheet import Sheet
from sightcull.errors import BadValueError
from sightcull.scene.flat.properties import sheet_of

if TYPE_CHECKING:
    from sightcull.scene.nodes import Nodes


def _groups(sprites: "Nodes") -> Iterator[tuple[Sheet, Any, float]]:
    """Each sheet, the places of the sprites that have it, and their clock."""
    tree = sprites._tree
    if tree is None or ((crew := tree.guard.staging_caller()) is not None and crew.has_staged_looks):
        for place, sprite in enumerate(sprites):
            yield sheet_of(sprite), [place], sprite._sc_home.clock
    elif len(sprites):
        looks = sprites._read(fields.LOOK)
        order = looks.argsort(kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(looks[order])) + 1):
            yield tree.looks.items[looks[places[0]]].content or Sheet(), places, tree.clock


def sizes(sprites: "Nodes", stored: NDArray[np.float32]) -> NDArray[np.float64]:
    shown = stored.astype(np.float64)
    for sheet, places, _ in _groups(sprites) if (stored < 0).any() else ():
        shown[places] = np.where(stored[places] < 0, sheet.size, stored[places])
    return shown


def frames(sprites: "Nodes", phases: NDArray[np.float64]) -> NDArray[np.int64]:
    rates, once = sprites._read(fields.FPS).astype(np.float64), sprites._read(fields.FLAGS) & ONCE
    shown = np.zeros(len(sprites), np.int64)
    for sheet, places, clock in _groups(sprites):
        shown[places] = sheet.frame_at(phases[places] + rates[places] * clock, once[places])
    return shown


def phases(sprites: "Nodes", frames: NDArray[np.int64]) -> NDArray[np.float64]:
    """What to store, as a column, for the sprites to be at the start of these frames."""
    rates, frames = sprites._read(fields.FPS).astype(np.float64), np.broadcast_to(frames, len(sprites))
    stored = np.zeros((len(sprites), 1))
    for sheet, places, clock in _groups(sprites):
        check_frames(sheet, frames[places])
        stored[places, 0] = sheet.start_of(frames[places], rates[places]) - rates[places] * clock
    return stored


def check_frames(sheet: Sheet, frames: NDArray[np.int64]) -> None:
    if (highest := frames.max(initial=0)) >= len(sheet.frames):
        raise BadValueError(f"frames must be between 0 and {len(sheet.frames) - 1}, not {highest}")
