"""A draw list's batches, drawn in order into a texture of premultiplied linear light."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import wgpu

from sightcull._drawlist.arrivals import Arrivals
from sightcull._drawlist.drawlist import Batch, DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull.assets.image import Image
from sightcull.geometry.color import to_linear
from sightcull.render.ahead import Ahead
from sightcull.render.deformations import Deformations
from sightcull.render.device import Gpu
from sightcull.render.images import Images
from sightcull.render.insets import Held, InsetTargets
from sightcull.render.instances import Instances
from sightcull.render.light_table import LightTable
from sightcull.render.materials import Materials
from sightcull.render.meshes import Meshes
from sightcull.render.native import Draw, DrawState, record_draws
from sightcull.render.parts import Parts
from sightcull.render.poses import Poses
from sightcull.render.programs import DEPTH_FORMAT, bind_group, color_attachment
from sightcull.render.queries import Queries, QueryWork
from sightcull.render.shadow_painter import ShadowPainter, ShadowWork
from sightcull.render.targets import Target, Targets
from sightcull.render.uploader import Uploader
from sightcull.render.variants import LightMix, Variant
from sightcull.render.view_uniforms import VIEW_BYTES, view_uniforms

if TYPE_CHECKING:
    from sightcull.render.flat.painter import FlatPainter

# Bytes are the finished picture where alpha stays 1, but too coarse to be divided by a small alpha.
OPAQUE_FORMAT = "rgba8unorm-srgb"
OPAQUE_FLAT_FORMAT = "rgba8unorm"
TRANSLUCENT_FORMAT = "rgba16float"


class Background(NamedTuple):
    """Rounded to bytes first, so that no device can round it another way."""

    color: tuple[float, ...]  # as it is blended: linear light in 3D, and sRGB in 2D
    alpha: float

    @classmethod
    def of(cls, draw_list: DrawList | FlatList) -> "Background":
        rounded = np.rint(np.multiply(draw_list.background, 255)) / 255
        color = rounded[:3] if isinstance(draw_list, FlatList) else to_linear(rounded[:3])
        return cls(tuple(color.tolist()), float(rounded[3]))

    @property
    def premultiplied(self) -> tuple[float, ...]:
        return *(channel * self.alpha for channel in self.color), self.alpha

    @property
    def target_format(self) -> str:
        return OPAQUE_FORMAT if self.alpha == 1 else TRANSLUCENT_FORMAT


class Painter:
    """Owns all the GPU memory of one renderer."""

    def __init__(self, gpu: Gpu, shadow_cache: bool) -> None:
        self._gpu = gpu
        self.uploader = Uploader(gpu.device)
        self.targets, self.inset_targets = Targets(gpu.device), InsetTargets(gpu.device)
        self._instances = Instances(gpu, self.uploader)
        self._meshes = Meshes(self.uploader)
        self._deformations = Deformations(gpu, self.uploader)
        self._poses = Poses(gpu, self.uploader)
        self._has_poses = False  # in the picture that was prepared last
        self._images = Images(gpu, self.uploader)
        self._materials = Materials(gpu, self.uploader, self._images)
        self.ahead = Ahead(self._meshes, self._materials)
        assets = self._meshes, self._materials, self._deformations
        self.shadows = ShadowPainter(gpu, self.uploader, assets, shadow_cache)
        self._light_table = LightTable(gpu, self.uploader)
        self._lights = LightMix(0, 0, False, False)  # of the picture that was prepared last
        self._flat: FlatPainter | None = None
        self._view = gpu.device.create_buffer(size=VIEW_BYTES, usage="UNIFORM|COPY_DST")
        self.queries = Queries(gpu, self.uploader)

    @property
    def flat(self) -> "FlatPainter":
        if self._flat is None:
            from sightcull.render.flat.painter import (
                FlatPainter,
            )  # here, so that 3D alone does not wait for it

            self._flat = FlatPainter(self._gpu, self.uploader, self._images, self.targets)
        return self._flat

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Around all the uploads of one picture, and the drawing of its insets."""
        self.uploader.begin_picture()
        try:
            yield
        finally:
            for cache in (self._meshes, self._deformations, self._images, self._materials):
                cache.end_picture()
            self.inset_targets.end_picture()

    def use_insets(self, insets: dict[Image, Held]) -> None:
        """For the list that is prepared next."""
        self._images.insets = insets

    def prepare(self, draw_list: DrawList, background: Background) -> tuple[list[Draw], ShadowWork]:
        """Upload what the GPU lacks, and compile the pipelines that it lacks."""
        viewpoint, lighting = draw_list.viewpoint, draw_list.lighting
        self.uploader.write_buffer(self._view, view_uniforms(viewpoint, lighting))
        self._lights = lights = LightMix.of(lighting)
        shadows = self.shadows.prepare(lighting if lights.has_shadows else None)
        if lights.has_table:
            self._light_table.update(viewpoint, lighting, shadows.corners)
        draws, posed = self._draws(draw_list, background.target_format)
        if draws:
            slots = self._instances.update(draw_list.instances, draw_list.keys)
            if posed:
                self._poses.update(posed, draw_list.poses, slots)
        self._has_poses = bool(posed)
        return draws, shadows

    def send_ahead(self, arrivals: Iterable[Arrivals | None]) -> None:
        """After all that this picture itself needs. Of one scene's arrivals, only the newest count."""
        in_order = sorted(filter(None, arrivals), key=lambda each: each.number)
        newest = {id(each.mailbox): each for each in in_order}.values()
        self._images.spares.limit(sum(each.loading_bytes for each in newest))
        for each in newest:
            self.ahead.send(each)

    def _draws(self, draw_list: DrawList, target_format: str) -> tuple[list[Draw], list[Batch]]:
        """The draw calls, and the batches of those that are posed."""
        draws: list[Draw] = []
        posed, posed_count = [], 0
        parts = Parts(draw_list.parts, software=self._gpu.programs.software) if draw_list.parts else None
        # Blended objects that alternate in depth make thousands of batches with the same few states.
        states: dict[tuple[object, ...], DrawState] = {}
        for batch in draw_list.batches:
            mesh, material, facing, mirrored, blended, start, stop, posing = batch
            if stop > start and len(mesh.indices):
                key = id(mesh), id(material), facing, mirrored, blended, posing and posing[1:]
                state = states.get(key)
                if state is None:
                    state = states[key] = self._state(batch, target_format)
                if parts and not blended and mesh._is_split:
                    draws += parts.draws(state, start, stop, len(mesh.indices))
                elif posing is None or state.deformation is None:
                    draws.append((state, start, stop - start))
                else:
                    draws.append((state, posed_count, stop - start))
                    posed.append(batch)
                    posed_count += stop - start
        return draws, posed

    def _state(self, batch: Batch, target_format: str) -> DrawState:
        mesh, material, facing, mirrored, blended, _, _, posing = batch
        shape, look = self._meshes.copy_of(mesh), self._materials.copy_of(material)
        bending, deformation = self._deformations.bind(mesh, posing)
        variant = Variant(
            shape.layout, look.style, facing, mirrored, blended, target_format, self._lights, bending
        )
        geometry = self._meshes.geometry(mesh, shape, clustered=mesh._is_split and not blended)
        return DrawState(self._gpu.programs.surface(variant), look.bindings, *geometry, deformation)

    def paint(
        self,
        encoder: wgpu.GPUCommandEncoder,
        targets: Targets,
        draws: list[Draw],
        size: tuple[int, int],
        background: Background,
        asked: QueryWork | None,
    ) -> Target:
        picture = targets.get("picture", size, background.target_format)
        drawing = encoder.begin_render_pass(
            color_attachments=color_attachment(picture.view, background.premultiplied),
            depth_stencil_attachment={
                "view": targets.get("depth", size, DEPTH_FORMAT).view,
                "depth_clear_value": 0.0,
                "depth_load_op": "clear",
                "depth_store_op": "discard",
            },
            occlusion_query_set=asked and asked.tools.query_set,
        )
        if draws:
            drawing.set_bind_group(0, self._view_bindings())
            if self._has_poses:
                drawing.set_bind_group(2, self._poses.bindings())
            record_draws(drawing, draws, self._instances.slot_numbers, self._poses.instances)
        if asked:  # blended surfaces have left the depth as it was
            self.queries.record(drawing, asked, self._view)
        drawing.end()
        if asked:
            self.queries.resolve(encoder, asked)
        return picture

    def _view_bindings(self) -> wgpu.GPUBindGroup:
        lights, resources = self._lights, {0: self._view, 1: self._instances.view}
        if lights.has_table:
            resources |= self._light_table.resources()
        if lights.has_shadows:
            resources |= self.shadows.resources()
        layout = self._gpu.programs.view_layout(lights.has_table, lights.has_shadows)
        return bind_group(self._gpu.device, layout, resources)

    def destroy(self) -> None:
        caches = self._materials, self._images, self._meshes, self._deformations
        for part in (
            *caches,
            self.shadows,
            self.queries,
            self._light_table,
            self._instances,
            self._poses,
            self.targets,
            self.inset_targets,
            self._view,
        ):
            part.destroy()
        if self._flat is not None:
            self._flat.destroy()
        self._view = None
