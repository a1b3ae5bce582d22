"""Deciding when a shadow map needs other casters, and whether it then gets a tight set or a full one.

Nothing is known of renderers. A kept set is good for a view if its casters in that view's volume are the ones
that are there now, which two sums of hashes tell. So a mover costs nothing until it, or the place where the
map still has it, can shade a view. Where a light has a backdrop, the sets hold only its other casters.
"""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from sightcull._drawlist.shadows import ShadowMap
from sightcull._kernels.casters import sum_within
from sightcull.scene.lighting.backdrop import Backdrop, are_still
from sightcull.scene.lighting.journal import Journal
from sightcull.scene.lighting.outcome import Cut
from sightcull.scene.lighting.search import Aim, Haul, Search
from sightcull.scene.lighting.site import Kept, Site

# The still casters that make one worth its Python: in any map, and in one that movers have twice spoiled.
_LEAST_IN_A_BACKDROP, _LEAST_UNDER_MOVERS = 256, 8


class Key(NamedTuple):
    row: int
    layers: int  # the camera's
    camera: int = 0  # the identity of the one that a cascade follows
    cascade: int = 0


class MapCache:
    def __init__(self) -> None:
        self._sites: dict[Key, Site] = {}  # the least lately used first
        self._bytes = self._round = 0
        self._culled: set[int] = set()  # the cameras of this round
        self._used: dict[int, dict[Key, int]] = {}  # by camera, the faces that its last cull needed
        self._own: dict[Key, int] = {}
        self.journal = Journal()
        self.spare = 0  # the bytes that this cull's lights leave of the budget, which backdrops may take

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
            if site.backdrop is not None and not retired.isdisjoint(site.backdrop.salts):
                self._set_backdrop(site, None)
        retired.clear()
        for key in list(self._sites) if self._bytes > budget else ():
            if self._bytes > budget and not any(key in used for used in self._used.values()):
                self._drop([key])

    def forget_lights(self, rows: Container[int]) -> None:
        self._drop([key for key in self._sites if key.row in rows])

    def _drop(self, keys: list[Key]) -> None:
        for key in keys:
            self._bytes -= self._sites.pop(key).held_bytes

    def _set_backdrop(self, site: Site, backdrop: Backdrop | None) -> None:
        self._bytes -= site.held_bytes
        site.set_backdrop(backdrop, self._round)
        self._bytes += site.held_bytes

    def _site(self, key: Key, aim: Aim) -> Site:
        site = self._sites.get(key)
        if site is not None:
            self._drop([key])
        if site is None or site.pose != aim.pose:
            old, site = site, Site(aim, self._round)
            if old is not None and len(old.homes) == aim.count:
                site.succeed(old, self._round)
        self._sites[key], self._bytes = site, self._bytes + site.held_bytes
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
        self._set_backdrop(site, None)
        return [
            site.keep(search, aim, whole, face, self._round, tight=False) if whole.faces >> face & 1 else None
            for face in range(aim.count)
        ]

    def maps(self, search: Search, key: Key, aim: Aim) -> tuple[list[ShadowMap | None], Cut]:
        site, now = self._site(key, aim), self._round
        haul, missing = self._look(search, aim, site)
        backdrop = site.backdrop
        site.note_use(self.journal.serial, now)
        if missing:
            changed = [face for face in missing if _has_changed(site.kept[face], haul, face)]
            site.spoil(changed, now)
            site.spoilings += bool(changed)
            full = self._to_make_full(key, site, missing)
            whole = search.casters_of(aim, tight=False, among=site.others) if full else haul
            for face in _each_of(full & whole.faces):
                site.keep(search, aim, whole, face, now, tight=False)
            for face in missing:
                if not full >> face & 1:
                    site.keep(search, aim, haul, face, now, tight=True)
        else:
            site.spoilings = 0
        self._own[key] = haul.faces
        maps = [_offered(kept, haul.faces >> face & 1) for face, kept in enumerate(site.kept)]
        if backdrop is None:
            return maps, Cut(haul, None)
        if missing:
            backdrop.note_redraw()
        self.spare -= site.bytes
        layered = [top and backdrop.under(search, aim, face, top) for face, top in enumerate(maps)]
        return layered, Cut(haul, backdrop.members)

    def _look(self, search: Search, aim: Aim, site: Site) -> tuple[Haul, list[int]]:
        """Drop or make the backdrop. Returns the view's other casters, and the faces that lack some."""
        has_room, old = site.bytes <= self.spare, site.backdrop
        if old is not None and not (has_room and old.catch_up(search, aim, self.journal, self._round)):
            self._set_backdrop(site, None)
        haul = search.casters_of(aim, tight=True, among=site.others)
        missing = [face for face in _each_of(haul.faces) if not _is_good(site.kept[face], haul, face)]
        may_make = missing and has_room and site.backdrop is None
        if may_make and (backdrop := self._try(search, aim, site, haul)):
            self._set_backdrop(site, backdrop)
            haul = search.casters_of(aim, tight=True, among=backdrop.others)
            missing = _each_of(haul.faces)
        return haul, missing

    def _try(self, search: Search, aim: Aim, site: Site, haul: Haul) -> Backdrop | None:
        """A new backdrop, if the light has been steady and enough of its casters are still."""
        least = _LEAST_UNDER_MOVERS if site.spoilings >= 2 else _LEAST_IN_A_BACKDROP
        if len(haul.found) < least or self._round - site.steady_since < site.backdrop_patience:
            return None
        if (stirred := self.journal.since(site.serial)) is None:
            return None
        still = np.count_nonzero(are_still(search, haul, self.journal, stirred, self._round))
        pays = still >= max(least, len(haul.found) / 4)
        return Backdrop(search, aim, self.journal, stirred, self._round) if pays else None

    def _to_make_full(self, key: Key, site: Site, missing: list[int]) -> int:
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


def _is_good(kept: Kept | None, haul: Haul, face: int) -> bool:
    wanted = haul.sums[face]
    return kept is not None and (
        wanted == kept.total or wanted == sum_within(haul.volume, kept.members, face)
    )


def _has_changed(kept: Kept | None, haul: Haul, face: int) -> bool:
    """Of a set that is not good: whether the casters are the cause, and not only a view that needs more."""
    if kept is None or kept.volume is None:
        return kept is not None
    return sum_within(kept.volume, haul.found, face) != sum_within(haul.volume, kept.members, face)


def _offered(kept: Kept | None, needed: int) -> ShadowMap | None:
    if kept is None or needed:
        return kept and kept.map
    return kept.map._replace(in_advance=True) if kept.volume is None else None
