"""Draws the shadow maps that a picture lacks.

Each is drawn in scratch textures of its own size and then copied, because a rasteriser rounds in another way
at another place of its target.
"""

from typing import Any, NamedTuple

import numpy as np
import wgpu

from sightcull._drawlist.drawlist import Batch, Lighting
from sightcull._drawlist.shadows import ALL_PATCHES, TEXEL_BYTES, ShadowMap
from sightcull.assets.texture import Sampling
from sightcull.render.atlas import Corner, Room, corner_code
from sightcull.render.deformations import Deformations
from sightcull.render.device import Gpu
from sightcull.render.instances import Instances
from sightcull.render.lock import Destroyable
from sightcull.render.materials import Materials
from sightcull.render.meshes import Meshes
from sightcull.render.native import Draw, DrawState, MapPass, Scratch, record_map_passes
from sightcull.render.patches import rectangles_of
from sightcull.render.poses import Poses
from sightcull.render.programs import DEPTH_FORMAT, SHADOW_FORMAT, bind_group
from sightcull.render.shadow_cache import ShadowCache
from sightcull.render.uploader import Uploader
from sightcull.render.variants import CasterVariant
from sightcull.render.view_uniforms import MAP_VIEW_BYTES, map_view_uniforms

_GATHERING = Sampling("nearest", "nearest", None, "clamp", "clamp")


class ShadowWork(NamedTuple):
    """The maps of a picture, whose casters are on the GPU."""

    corners: dict[int, Corner]  # of the maps that have casters, by the `id` of each
    stale: list[tuple[ShadowMap, Room]]
    passes: list[MapPass]  # one for each of those
    has_poses: bool = False

    @property
    def draw_count(self) -> int:
        return sum(len(each.draws) for each in self.passes)

    @property
    def caster_count(self) -> int:
        return sum(len(shadow_map.casters.instances) for shadow_map, _ in self.stale)


class ShadowPainter:
    def __init__(
        self, gpu: Gpu, uploader: Uploader, assets: tuple[Meshes, Materials, Deformations], keeps_maps: bool
    ) -> None:
        self._gpu = gpu
        self._uploader = uploader
        self._meshes, self._materials, self._deformations = assets
        self._cache = ShadowCache(gpu, keeps_maps, self._free_tools)
        self._scratch: dict[int, Scratch] = {}
        self._instances = Instances(gpu, uploader)
        self._poses = Poses(gpu, uploader)
        self._views: wgpu.GPUBuffer = None

    def prepare(self, lighting: Lighting | None) -> ShadowWork:
        """Called for every picture, with None if it has no shadows, so that unused memory goes."""
        corners, stale = self._cache.place(lighting)
        if not stale:
            return ShadowWork(corners, [], [])
        maps = [shadow_map for shadow_map, _ in stale]
        draws, has_poses = self._upload_casters(maps)
        self._upload_views(maps)
        passes = []
        for place, (each, room) in enumerate(stale):
            target = self._scratch_for(room.size), corners[id(each)]
            backdrop = None if each.backdrop is None else corner_code(corners[id(each.backdrop)]) << 2
            changed = rectangles_of(_changed_patches(each, room), room.size)
            passes.append(MapPass(*target, place * MAP_VIEW_BYTES, draws[place], backdrop, changed))
        return ShadowWork(corners, stale, passes, has_poses)

    def _scratch_for(self, size: int) -> Scratch:
        if size not in self._scratch:
            device = self._gpu.device

            def view(format: str) -> wgpu.GPUTextureView:
                usage = "RENDER_ATTACHMENT|COPY_SRC"
                return device.create_texture(size=(size, size, 1), format=format, usage=usage).create_view()

            if self._gpu.programs.copies_depth:
                buffer = device.create_buffer(size=TEXEL_BYTES * size**2, usage="COPY_SRC|COPY_DST")
                self._scratch[size] = Scratch(size, view(DEPTH_FORMAT), buffer, None)
            else:
                self._scratch[size] = Scratch(size, view(DEPTH_FORMAT), None, view(SHADOW_FORMAT))
        return self._scratch[size]

    def _upload_views(self, maps: list[ShadowMap]) -> None:
        views = map_view_uniforms([each.viewpoint for each in maps])
        if self._views is None or self._views.size < views.nbytes:
            self._views = self._gpu.device.create_buffer(size=2 * views.nbytes, usage="UNIFORM|COPY_DST")
        self._uploader.write_buffer(self._views, views)

    def _upload_casters(self, maps: list[ShadowMap]) -> tuple[list[list[Draw]], bool]:
        """The casters of all the maps go up as one list. Gives each map's draws, and whether any is posed."""
        states: dict[tuple[object, ...], DrawState] = {}
        all_draws, posed, poses = [], [], []
        first = posed_count = pose_rows = 0
        for shadow_map in maps:
            casters, from_sun = shadow_map.casters, shadow_map.viewpoint.lens.ortho_height is not None
            draws: list[Draw] = []
            for batch in casters.batches:
                mesh, material, facing, _, _, start, stop, posing = batch
                if stop <= start or not len(mesh.indices):
                    continue
                masked = material.values.alpha_mode == "mask"
                key = id(mesh), masked and id(material), facing, from_sun, posing and posing[1:]
                state = states.get(key)
                if state is None:
                    state = states[key] = self._state(batch, masked, from_sun)
                if posing is not None and state.deformation is not None:
                    draws.append((state, posed_count, stop - start))
                    posed_count += stop - start
                    posing = posing._replace(first=pose_rows + posing.first)
                    posed.append(batch._replace(start=first + start, stop=first + stop, posing=posing))
                else:
                    draws.append((state, first + start, stop - start))
            all_draws.append(draws)
            first += len(casters.instances)
            if casters.poses is not None:
                poses.append(casters.poses)
                pose_rows += len(casters.poses)
        # As bytes, because NumPy would compare the fields of each array with those of the others.
        records = np.concatenate([np.ascontiguousarray(each.casters.instances).view("V64") for each in maps])
        slots = self._instances.update(records, np.concatenate([each.casters.keys for each in maps]))
        if posed:
            self._poses.update(posed, np.concatenate(poses) if poses else None, slots)
        return all_draws, bool(posed)

    def _state(self, batch: Batch, masked: bool, from_sun: bool) -> DrawState:
        programs, shape = self._gpu.programs, self._meshes.copy_of(batch.mesh)
        look = self._materials.copy_of(batch.material) if masked else None
        bending, deformation = self._deformations.bind(batch.mesh, batch.posing)
        variant = CasterVariant(
            shape.layout, look.style.maps if look else None, batch.facing, from_sun, bending
        )
        material = look.bindings if look else programs.no_material
        geometry = self._meshes.geometry(batch.mesh, shape, clustered=None)
        return DrawState(programs.caster(variant), material, *geometry, deformation)

    def record(self, work: ShadowWork) -> wgpu.GPUCommandBuffer | None:
        if not work.passes or self._cache.atlas is None:
            return None
        device = self._gpu.device
        resources = {0: {"buffer": self._views, "size": MAP_VIEW_BYTES}, 1: self._instances.view}
        views = bind_group(device, self._gpu.programs.map_view_layout, resources)
        groups = views, self._poses.bindings() if work.has_poses else None
        instances = self._instances.slot_numbers, self._poses.instances
        encoder, atlas, copying = device.create_command_encoder(), self._cache.atlas, None
        if any(each.backdrop is not None for each in work.passes):
            pipeline = self._gpu.programs.backdrop()
            copying = pipeline, bind_group(device, pipeline.get_bind_group_layout(0), {0: atlas.view})
        record_map_passes(encoder, work.passes, atlas.texture, groups, instances, copying)
        return encoder.finish()

    def submit(self, work: ShadowWork, commands: wgpu.GPUCommandBuffer) -> None:
        for _, room in work.stale:  # first, so that an interruption leaves no room taken for what it was
            room.base = None
        self._gpu.device.queue.submit([commands])
        for shadow_map, room in work.stale:
            room.holds = (shadow_map.version,)
            if shadow_map.backdrop is not None:
                room.base = shadow_map.backdrop.version, shadow_map.patches

    def resources(self) -> dict[int, Any]:
        """What a picture with shadows adds to its group 0."""
        atlas = self._cache.atlas
        return {} if atlas is None else {4: atlas.view, 5: self._gpu.programs.sampler(_GATHERING)}

    def _free_tools(self) -> None:
        parts: list[Destroyable | None] = [self._instances, self._poses, self._views]
        while self._scratch:
            _, depth, buffer, color = self._scratch.popitem()[1]
            parts += depth.texture, buffer, color and color.texture
        for part in parts:
            if part is not None:
                part.destroy()
        self._views = None

    def destroy(self) -> None:
        self._cache.destroy()


def _changed_patches(shadow_map: ShadowMap, room: Room) -> int:
    """Over the same backdrop, those are where its other casters were and where they are."""
    if shadow_map.backdrop is None or room.base is None or room.base[0] != shadow_map.backdrop.version:
        return ALL_PATCHES
    return shadow_map.patches | room.base[1]
