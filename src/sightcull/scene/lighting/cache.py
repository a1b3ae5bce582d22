"""Deciding when a shadow map needs other casters, and whether it then gets a tight set or a full one.

Nothing is told of edits, and nothing is known of renderers. A kept set is good for a view if its casters in
that view's volume are the ones that are there now, which two sums of hashes tell. So a mover costs nothing
until it, or the place where the map still has it, can shade a view.
"""

from collections.abc import Container
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.shadows import TEXEL_BYTES, MapHome, ShadowMap
from sightcull._kernels.casters import sum_within
from sightcull.scene.lighting.search import Aim, Haul, Search

# A map has settled after some rounds with no change: one at first, and twice as many each time that a full
# set is spoiled before it has paid off. A round ends when a camera culls a second time.
_MOST_PATIENCE = 16
_PAYBACK_ROUNDS = 32


class Key(NamedTuple):
    row: int
    layers: int  # the camera's
    camera: int = 0  # the identity of the one that a cascade follows
    cascade: int = 0


class _Kept(NamedTuple):
    map: ShadowMap
    members: NDArray[np.void]
    total: int
    volume: NDArray[np.void] | None  # that a tight set was cut to
    salts: list[int]
    made_at: int


class _Site:
    """The maps of a lamp, or the map of a cascade."""

    def __init__(self, aim: Aim, now: int) -> None:
        self.pose, self.bytes = aim.pose, aim.count * aim.light.shadow_size**2 * TEXEL_BYTES
        self.kept: list[_Kept | None] = [None] * aim.count
        self.homes = [MapHome() for _ in range(aim.count)]
        self.changed_at, self.patience = [now] * aim.count, 1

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
        made = ShadowMap(viewpoint, casters, (viewpoint, total), self.homes[face])
        self.kept[face] = _Kept(made, members, total, haul.volume if tight else None, salts, now)
        return made


class MapCache:
    def __init__(self) -> None:
        self._sites: dict[Key, _Site] = {}  # the least lately used first
        self._bytes = self._round = 0
        self._culled: set[int] = set()  # the cameras of this round
        self._used: dict[int, dict[Key, int]] = {}  # by camera, the faces that its last cull needed
        self._own: dict[Key, int] = {}

    def begin(self, camera: int, active: Container[int]) -> None:
        """Before the maps of a cull that is not passive."""
        if camera in self._culled:
            self._round, self._culled = self._round + 1, set()
        for gone in [each for each in self._used if each != camera and each not in active]:
            self._drop([key for key in self._sites if key.camera == gone])
            self._culled.discard(gone)
            del self._used[gone]
        self._culled.add(camera)
        self._own = self._used[camera] = {}

    def end(self, budget: int, retired: set[int]) -> None:
        """After them. Sets let go of the kinds that are retired, so that meshes and images can die."""
        for site in self._sites.values() if retired else ():
            faces = [
                face for face, kept in enumerate(site.kept) if kept and not retired.isdisjoint(kept.salts)
            ]
            site.spoil(faces, self._round)
        retired.clear()
        for key in list(self._sites) if self._bytes > budget else ():
            if self._bytes > budget and not any(key in used for used in self._used.values()):
                self._drop([key])

    def forget_lights(self, rows: Container[int]) -> None:
        self._drop([key for key in self._sites if key.row in rows])

    def _drop(self, keys: list[Key]) -> None:
        for key in keys:
            self._bytes -= self._sites.pop(key).bytes

    def _site(self, key: Key, aim: Aim) -> _Site:
        site = self._sites.get(key)
        if site is not None:
            self._drop([key])
        if site is None or site.pose != aim.pose:
            old, site = site, _Site(aim, self._round)
            if old is not None and len(old.homes) == aim.count:
                old.spoil(range(aim.count), self._round)
                site.homes, site.patience = old.homes, old.patience
        self._sites[key], self._bytes = site, self._bytes + site.bytes
        return site

    def passing(
        self, search: Search, key: Key, aim: Aim, haul: Haul, *, tight: bool
    ) -> list[ShadowMap | None]:
        """The maps of a passive cull, which may use what is kept and changes none of it."""
        site, maps = self._sites.get(key), list[ShadowMap | None]([None] * aim.count)
        for face in _each_of(haul.faces):
            kept = site.kept[face] if tight and site is not None and site.pose == aim.pose else None
            if kept is not None and _is_good(kept, haul, face):
                maps[face] = kept.map
            else:
                viewpoint = aim.viewpoint(face)
                maps[face] = ShadowMap(viewpoint, search.snapshot(haul, face)[0], object(), None)
        return maps

    def afresh(self, search: Search, key: Key, aim: Aim, whole: Haul) -> list[ShadowMap | None]:
        """With caster culling off, no kept set is trusted."""
        site, self._own[key] = self._site(key, aim), 0
        return [
            site.keep(search, aim, whole, face, self._round, tight=False) if whole.faces >> face & 1 else None
            for face in range(aim.count)
        ]

    def maps(self, search: Search, key: Key, aim: Aim, haul: Haul) -> list[ShadowMap | None]:
        site, now = self._site(key, aim), self._round
        missing = [face for face in _each_of(haul.faces) if not _is_good(site.kept[face], haul, face)]
        if missing:
            site.spoil([face for face in missing if _has_changed(site.kept[face], haul, face)], now)
            full = self._to_make_full(key, site, missing)
            whole = search.casters_of(aim, tight=False) if full else haul
            for face in _each_of(full & whole.faces):
                site.keep(search, aim, whole, face, now, tight=False)
            for face in missing:
                if not full >> face & 1:
                    site.keep(search, aim, haul, face, now, tight=True)
        self._own[key] = haul.faces
        return [_offered(kept, haul.faces >> face & 1) for face, kept in enumerate(site.kept)]

    def _to_make_full(self, key: Key, site: _Site, missing: list[int]) -> int:
        """A bit for each face: those that another camera wants too, and all that have settled if one has."""
        lacking = sum([1 << face for face in missing])
        full = 0
        for used in self._used.values():
            full |= used.get(key, 0) & lacking
        if any(site.has_settled(face, self._round) for face in missing):
            for face, kept in enumerate(site.kept):
                if site.has_settled(face, self._round) and (kept is None or kept.volume is not None):
                    full |= 1 << face
        return full


def _each_of(faces: int) -> list[int]:
    return [face for face in range(faces.bit_length()) if faces >> face & 1]


def _is_good(kept: _Kept | None, haul: Haul, face: int) -> bool:
    wanted = haul.sums[face]
    return kept is not None and (
        wanted == kept.total or wanted == sum_within(haul.volume, kept.members, face)
    )


def _has_changed(kept: _Kept | None, haul: Haul, face: int) -> bool:
    """Of a set that is not good: whether the casters are the cause, and not only a view that needs more."""
    if kept is None or kept.volume is None:
        return kept is not None
    return sum_within(kept.volume, haul.found, face) != sum_within(haul.volume, kept.members, face)


def _offered(kept: _Kept | None, needed: int) -> ShadowMap | None:
    if kept is None or needed:
        return kept and kept.map
    return ShadowMap(*kept.map[:4], in_advance=True) if kept.volume is None else None
