"""What is kept for one lamp or cascade while its pose lasts, and how long it waits before keeping more."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.shadows import ALL_PATCHES, TEXEL_BYTES, MapHome, ShadowMap
from sightcull.scene.lighting.backdrop import PAYBACK_ROUNDS, Backdrop, patches_of
from sightcull.scene.lighting.search import Aim, Haul, Search

# A map has settled after some rounds with no change: one at first, and twice as many each time that a full
# set is spoiled before it has paid off. A round ends when a camera culls a second time. A backdrop waits in
# the same way.
_MOST_PATIENCE = 16
_PAYBACK_ROUNDS = 32


class Kept(NamedTuple):
    map: ShadowMap
    members: NDArray[np.void]
    total: int
    volume: NDArray[np.void] | None  # that a tight set was cut to
    salts: list[int]
    made_at: int


class Site:
    """The maps of a lamp, or the map of a cascade."""

    def __init__(self, aim: Aim, now: int) -> None:
        self.pose, self.bytes = aim.pose, aim.count * aim.light.shadow_size**2 * TEXEL_BYTES
        self.kept: list[Kept | None] = [None] * aim.count
        self.homes = [MapHome() for _ in range(aim.count)]
        self.changed_at, self.patience = [now] * aim.count, 1
        self.backdrop: Backdrop | None = None
        self.spoilings = 0  # by its casters, since a cull last needed no new map
        self.steady_since, self.backdrop_patience = now, 1
        self.serial = 0  # the journal's; a row that has changed since then would not join a backdrop

    @property
    def held_bytes(self) -> int:
        return self.bytes * (1 if self.backdrop is None else 2)

    @property
    def others(self) -> NDArray[np.int32] | None:
        """The only rows that its sets may hold, if it has a backdrop."""
        return None if self.backdrop is None else self.backdrop.others

    def set_backdrop(self, backdrop: Backdrop | None, now: int) -> None:
        if self.backdrop is not None:
            wasted = not self.backdrop.has_paid(now)
            self.backdrop_patience = min(2 * self.backdrop_patience or 1, 4 * _MOST_PATIENCE) if wasted else 1
        self.backdrop, self.steady_since, self.kept = backdrop, now, [None] * len(self.kept)

    def note_use(self, serial: int, now: int) -> None:
        """While a backdrop is awaited the serial stands, so that what moves only now and then is seen to."""
        if self.backdrop is not None or not 0 < now - self.steady_since < self.backdrop_patience:
            self.serial = serial

    def succeed(self, old: "Site", now: int) -> None:
        """Take over the homes and the patience that the light had in its last pose."""
        has_lasted = now - old.steady_since >= PAYBACK_ROUNDS
        has_paid = old.backdrop is not None and old.backdrop.has_paid(now)
        old.spoil(range(len(old.kept)), now)
        old.set_backdrop(None, now)
        self.homes, self.patience = old.homes, old.patience
        self.backdrop_patience = 1 if has_lasted else old.backdrop_patience
        if has_paid and old.spoilings:  # as for a cascade that steps through a crowd, so it need not wait
            self.backdrop_patience, self.serial, self.spoilings = 0, old.serial, old.spoilings

    def spoil(self, faces: range | list[int], now: int) -> None:
        full = [each.made_at for face in faces if (each := self.kept[face]) and each.volume is None]
        if full:
            wasted = now - max(full) < _PAYBACK_ROUNDS
            self.patience = min(2 * self.patience, _MOST_PATIENCE) if wasted else 1
        for face in faces:
            self.kept[face], self.changed_at[face] = None, now

    def has_settled(self, face: int, now: int) -> bool:
        return now - self.changed_at[face] >= self.patience

    def keep(self, search: Search, aim: Aim, haul: Haul, face: int, now: int, *, tight: bool) -> ShadowMap:
        casters, members, salts = search.snapshot(haul, face)
        viewpoint, total = aim.viewpoint(face), haul.sums[face]
        # Custom bounds that are too small would cut a shadow that is in full view, and the cut would be kept.
        is_whole = self.backdrop is None or search.have_custom_bounds(casters.keys)
        patches = ALL_PATCHES if is_whole else patches_of(members, viewpoint)
        made = ShadowMap(viewpoint, casters, (viewpoint, total), self.homes[face], False, None, patches)
        self.kept[face] = Kept(made, members, total, haul.volume if tight else None, salts, now)
        return made
