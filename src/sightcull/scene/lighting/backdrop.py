"""A light's casters that stand still, drawn once, so that a passer-by redraws only the others over them.

A map holds the nearest depth, so it is the same to the bit however its casters are split.
"""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.shadows import MapHome, ShadowMap
from sightcull._kernels.shadow_layout import FOUND, PATCHES
from sightcull._kernels.shadow_patches import mark_patches
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.lighting.journal import NO_ROWS, Journal, merged
from sightcull.scene.lighting.search import Aim, Haul, Search

_BYTES = np.dtype(f"V{FOUND.itemsize}")
# It is made anew once casters that have come to rest outside it have cost this many times its own drawing.
_MOST_WASTE = 2
# It has paid for itself when it has lasted so many rounds, or has spared so many drawings of its members.
PAYBACK_ROUNDS, _PAYBACK_REDRAWS = 8, 4


class Backdrop:
    """`others` are the rows in the light's own volume that are not members, even those that cast nothing."""

    def __init__(
        self, search: Search, aim: Aim, journal: Journal, stirred: NDArray[np.int32], now: int
    ) -> None:
        whole = search.casters_of(aim, tight=False, ordered=True)
        is_still = are_still(search, whole, journal, stirred, now)
        self.members = whole._replace(found=whole.found[is_still], ids=whole.ids[is_still], met=NO_ROWS)
        self._rows = np.ascontiguousarray(self.members.found["row"])
        self.others = whole.met[~_among(whole.met, self._rows)]
        self._codes = np.flatnonzero(np.bincount(self.members.found["code"]))
        self._kinds = search.kinds_of(self._codes)
        self.salts: list[int] = self._kinds[1].tolist()
        self._made_at, self._serial, self._settings = now, journal.serial, _settings(aim)
        self._maps: dict[int, ShadowMap] = {}
        self._waste = self._resting = self._redraws = 0

    def catch_up(self, search: Search, aim: Aim, journal: Journal, now: int) -> bool:
        """Take in the edits since the last call. False if a member has changed, or it no longer pays."""
        if _settings(aim) != self._settings or self._waste > _MOST_WASTE * len(self._rows):
            return False
        changed = journal.since(self._serial)
        if changed is None or len(changed):
            among = None if changed is None else merged(changed, self.others)
            haul = search.casters_of(aim, tight=False, ordered=True, among=among)
            suspects = np.arange(len(self._rows)) if changed is None else _places(changed, self._rows)
            if len(suspects) and not (are_same := self._are_in(haul, suspects)).all():
                journal.blame(self._rows[suspects[~are_same]], now)
                return False
            self.others = haul.met[~_among(haul.met, self._rows)]
            is_still = are_still(search, haul, journal, NO_ROWS if changed is None else changed, now)
            self._resting = int(np.count_nonzero(is_still)) - (len(self._rows) if changed is None else 0)
        self._serial = journal.serial
        edited = self._codes[(search.kinds_of(self._codes) != self._kinds).any(axis=0)]
        if len(edited) and now - self._made_at < PAYBACK_ROUNDS:  # such a material is likely to be animated
            journal.blame(self._rows[np.isin(self.members.found["code"], edited)], now)
        return not len(edited)

    def has_paid(self, now: int) -> bool:
        return now - self._made_at >= PAYBACK_ROUNDS or self._redraws >= _PAYBACK_REDRAWS

    def _are_in(self, haul: Haul, members: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Which of these members are in a haul, as they were."""
        if not len(haul.found):
            return np.zeros(len(members), np.bool_)
        places = haul.found["row"].searchsorted(self._rows[members]).clip(max=len(haul.found) - 1)
        same: NDArray[np.bool_] = haul.found.view(_BYTES)[places] == self.members.found.view(_BYTES)[members]
        same &= haul.ids[places] == self.members.ids[members]
        return same

    def note_redraw(self) -> None:
        self._redraws += 1
        self._waste += max(self._resting, 0)

    def under(self, search: Search, aim: Aim, face: int, top: ShadowMap) -> ShadowMap:
        """The map of a face, of which `top` has the other casters."""
        if face not in self._maps:
            casters, members, _ = search.snapshot(self.members, face)
            version = top.viewpoint, int(members["mark"].sum())
            self._maps[face] = ShadowMap(top.viewpoint, casters, version, MapHome())
        own = self._maps[face]
        if not len(own.casters.instances):
            return top
        if top.in_advance:
            own = own._replace(in_advance=True)
        if not len(top.casters.instances):
            return own
        return ShadowMap(*top[:2], (top.version, own.version), top.home, top.in_advance, own, top.patches)


def patches_of(casters: NDArray[np.void], viewpoint: Viewpoint) -> int:
    """Those of a map that may differ from its backdrop."""
    lens, size, eye, right, up, back = viewpoint
    near, rows = lens.near if lens.ortho_height is None else 0.0, np.empty(PATCHES, np.uint16)
    mark_patches(casters, np.array(eye + right + up + back), lens.half_extents(size)[0], near, size[0], rows)
    return int.from_bytes(rows.tobytes(), "little")


def are_still(
    search: Search, haul: Haul, journal: Journal, stirred: NDArray[np.int32], now: int
) -> NDArray[np.bool_]:
    """A pose can change with no word to the journal, so no posed caster is."""
    rows = haul.found["row"]
    return ~(search.are_posed(haul) | _among(rows, stirred) | journal.are_fickle(rows, now))


def _settings(aim: Aim) -> Hashable:
    """What decides a light's own casters, apart from its pose."""
    light = aim.light
    return light.kind, light.half_angle, light.shadow_bias, light.caster_layers


def _among(rows: NDArray[np.int32], ascending: NDArray[np.int32]) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(rows), np.bool_)
    return np.asarray(ascending.take(ascending.searchsorted(rows), mode="clip") == rows)


def _places(rows: NDArray[np.int32], ascending: NDArray[np.int32]) -> NDArray[np.intp]:
    """In `ascending`, of those rows that it has."""
    return ascending.searchsorted(rows[_among(rows, ascending)])
