"""Which shadow maps the atlas holds, and which a picture must draw."""

import weakref
from collections import deque
from collections.abc import Callable, Collection
from typing import NamedTuple

import wgpu

from sightcull._drawlist.lighting import Lighting
from sightcull._drawlist.shadows import SHADOW_SIZES, TEXEL_BYTES, MapHome, ShadowMap
from sightcull.errors import GpuError
from sightcull.render.atlas import LARGEST_ATLAS, Atlas, Corner, Room, area_of
from sightcull.render.device import Gpu
from sightcull.render.lock import discard

_MOST_WASTE = 3  # an atlas shrinks when it is this many times as large as it need be
# Space for maps without a home is kept for so many pictures, as a renderer may take turns among views.
_PICTURES_REMEMBERED = 8


class Placement(NamedTuple):
    corners: dict[int, Corner]  # of the maps that have casters, by the `id` of each
    stale: list[tuple[ShadowMap, Room]]  # those of them that must be drawn


class _Chore(NamedTuple):
    destroy: Callable[[], None]


class ShadowCache:
    """A home may die on any thread, so it only leaves a note. `on_shrink` frees what goes with the atlas."""

    def __init__(self, gpu: Gpu, keeps_maps: bool, on_shrink: Callable[[], None]) -> None:
        self._gpu = gpu
        self._keeps_maps = keeps_maps
        self._on_shrink = on_shrink
        self.atlas: Atlas | None = None
        self._homes: dict[weakref.ref[MapHome], Room] = {}
        self._kept_area = 0  # of their rooms
        self._dead: deque[weakref.ref[MapHome]] = deque()
        self._passing: list[Room] = []  # of the last picture's maps that have no home
        self._passing_areas: deque[int] = deque(maxlen=_PICTURES_REMEMBERED)

    def place(self, lighting: Lighting | None) -> Placement:
        """Give each map a room. A picture that reads no atlas has no `lighting`."""
        if lighting is None and self.atlas is None:
            return Placement({}, [])
        maps = () if lighting is None else self._maps(lighting)
        self._vacate()
        rooms: dict[Room, ShadowMap] = {}
        for shadow_map in maps:
            rooms[self._room_for(shadow_map, rooms)] = shadow_map
        stale = [(each, room) for room, each in rooms.items() if room.holds != (each.version,)]
        for _, room in stale:
            room.holds = None

        passing_area = area_of(self._passing)
        atlas, area = self.atlas, self._kept_area + max([passing_area, *self._passing_areas])
        if lighting is None and not area:
            self.destroy()
            return Placement({}, [])
        if (
            atlas is None
            or atlas.area > _MOST_WASTE * max(area, SHADOW_SIZES[0] ** 2)
            or not all(room in atlas.corners or atlas.add(room) for room in rooms)
        ):
            atlas = self._repack(rooms, area - self._kept_area)
        self._passing_areas.append(passing_area)
        return Placement({id(each): atlas.corners[room] for room, each in rooms.items()}, stale)

    @property
    def _most_side(self) -> int:
        return 1 << min(self._gpu.max_texture_size, LARGEST_ATLAS).bit_length() - 1

    def _maps(self, lighting: Lighting) -> Collection[ShadowMap]:
        """Those that need a room, each after its backdrop."""
        maps = [each for each in lighting.shadow_maps() if self._keeps_maps or not each.in_advance]
        if (area := sum(each.viewpoint.size[0] ** 2 for each in maps)) > self._most_side**2:
            raise GpuError(
                f"the shadow maps of this picture take {TEXEL_BYTES * area:,} bytes, and {self._gpu.name} "
                f"has room for {TEXEL_BYTES * self._most_side**2:,}: lower the Scene's shadow_budget"
            )
        return maps

    def _room_for(self, shadow_map: ShadowMap, taken: Collection[Room]) -> Room:
        size, home = shadow_map.viewpoint.size[0], shadow_map.home
        if home is not None and self._keeps_maps:
            room = self._homes.get(weakref.ref(home))
            if room not in taken:
                if room is None or room.size != size:
                    self._evict(weakref.ref(home))
                    room = self._homes[weakref.ref(home, self._note_death)] = Room(size)
                    self._kept_area += size**2
                return room
        self._passing.append(room := Room(size))
        return room

    def _note_death(self, home: weakref.ref[MapHome]) -> None:
        self._dead.append(home)
        if len(self._dead) >= len(self._homes):  # no later picture need come to free the memory
            discard(_Chore(self._destroy_if_deserted))

    def _destroy_if_deserted(self) -> None:
        self._vacate()
        if not self._homes:
            self.destroy()

    def _vacate(self) -> None:
        while self._dead:
            self._evict(self._dead.popleft())
        while self._passing:
            self._release(self._passing.pop())

    def _evict(self, home: weakref.ref[MapHome]) -> None:
        if (room := self._homes.pop(home, None)) is not None:
            self._kept_area -= room.size**2
            self._release(room)

    def _release(self, room: Room) -> None:
        if self.atlas is not None:
            self.atlas.remove(room)

    def _repack(self, needed: Collection[Room], passing_area: int) -> Atlas:
        """Move to a new atlas. Maps that this picture does not need are given up if they do not fit."""
        excess = area_of([*self._homes.values(), *self._passing]) - self._most_side**2
        for home, room in list(self._homes.items()):
            if room not in needed and (excess > 0 or room.holds is None):
                excess -= room.size**2
                self._evict(home)
        self._kept_area = area_of(self._homes.values())
        device, old, area = self._gpu.device, self.atlas, self._kept_area + passing_area
        try:
            atlas = Atlas(device, [*self._homes.values(), *self._passing], area, self._most_side)
        except wgpu.GPUError as error:
            raise GpuError(
                f"{self._gpu.name} has no memory for {TEXEL_BYTES * area:,} bytes of shadow maps: "
                "lower the Scene's shadow_budget"
            ) from error
        if old is not None:
            encoder = device.create_command_encoder()
            atlas.copy_from(old, encoder)
            device.queue.submit([encoder.finish()])
        self.atlas = atlas
        if old is not None:
            old.texture.destroy()
            if atlas.area < old.area:
                self._on_shrink()
        return atlas

    def destroy(self) -> None:
        for notes in (self._homes, self._dead, self._passing, self._passing_areas):
            notes.clear()
        self._kept_area = 0
        atlas, self.atlas = self.atlas, None
        if atlas is not None:
            atlas.texture.destroy()
        self._on_shrink()
