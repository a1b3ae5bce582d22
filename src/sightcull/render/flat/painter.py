"""A 2D list, drawn in order into a texture of premultiplied sRGB values."""

from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import FlatList
from sightcull.assets.texture import Sampling
from sightcull.errors import GpuError
from sightcull.render.device import Gpu
from sightcull.render.flat import layout
from sightcull.render.flat.batches import SLOT_COUNTS, Batch, batch
from sightcull.render.flat.clips import Clips
from sightcull.render.flat.mipmaps import freshen_mipmaps
from sightcull.render.flat.paints import Paints
from sightcull.render.flat.records import Viewport, records_of
from sightcull.render.flat.sheets import Sheet
from sightcull.render.images import Images
from sightcull.render.programs import bind_group, color_attachment
from sightcull.render.targets import Target, Targets
from sightcull.render.uploader import Uploader

_GATHERING = Sampling("nearest", "nearest", None, "clamp", "clamp")


class FlatDraw(NamedTuple):
    pipeline: wgpu.GPURenderPipeline
    bindings: wgpu.GPUBindGroup
    first: int
    pieces: int


class FlatPainter:
    def __init__(self, gpu: Gpu, uploader: Uploader, images: Images, targets: Targets) -> None:
        self._gpu = gpu
        self._uploader = uploader
        self._images = images
        self._targets = targets
        self._records: wgpu.GPUBuffer = None

    def prepare(self, flat: FlatList, target_format: str) -> list[FlatDraw]:
        """Upload what the GPU lacks, and compile the pipelines that it lacks."""
        if not len(flat.pieces):
            return []
        paints = Paints(self._images, flat.paints, flat.pieces["paint"])
        with np.errstate(invalid="ignore", over="ignore"):  # what is not finite is left out
            clips = Clips(flat.clips, flat.size)
            records = records_of(flat.pieces, paints, clips, flat.size, self._viewport(flat.size))
        if not len(records.words):
            return []
        batches = batch(records)
        self._write_records(records.words)
        if any(each.needs & layout.NEEDS_MIPMAPS for each in batches):
            shrunk = np.flatnonzero(np.bincount(records.paints[records.looks & layout.NEEDS_MIPMAPS > 0]))
            freshen_mipmaps(self._gpu, self._uploader, (paints.copies[place] for place in shrunk.tolist()))
        spans = self._write_spans(clips.span_words) if clips.span_words else None
        states: dict[tuple[tuple[int, ...], int], tuple[wgpu.GPURenderPipeline, wgpu.GPUBindGroup]] = {}
        for each in batches:
            if (each.sheets, each.needs) not in states:
                states[each.sheets, each.needs] = self._state(each, paints.sheets, spans, target_format)
        return [
            FlatDraw(*states[sheets, needs], start, stop - start) for start, stop, sheets, needs in batches
        ]

    def _viewport(self, size: tuple[int, int]) -> Viewport:
        return Viewport.around(size, self._gpu.max_texture_size)

    def _write_records(self, words: NDArray[np.uint32]) -> None:
        if self._records is None or not words.nbytes <= self._records.size <= max(16 * words.nbytes, 1 << 22):
            self.destroy()
            size = (len(words) + len(words) // 2) * words.strides[0]
            size = max(min(size, self._gpu.device.limits["max-buffer-size"] // 4 * 4), words.nbytes)
            self._records = self._gpu.device.create_buffer(size=size, usage="VERTEX|COPY_DST")
        self._uploader.write_buffer(self._records, words)

    def _write_spans(self, parts: list[NDArray[np.uint32]]) -> wgpu.GPUTextureView:
        count = sum(map(len, parts))
        height, most = -(-count // layout.SPANS_A_ROW), self._gpu.max_texture_size
        if height > most:
            raise GpuError(
                f"the rotated clips of this picture have {count} rows of pixels, "
                f"and {self._gpu.name} allows at most {most * layout.SPANS_A_ROW}"
            )
        table = np.zeros((height, min(count, layout.SPANS_A_ROW)), np.uint32)
        np.concatenate(parts, out=table.reshape(-1)[:count])
        size = layout.SPANS_A_ROW, min(1 << (height - 1).bit_length(), most)
        target = self._targets.get("spans", size, "r32uint")
        self._uploader.write_texture(target.texture, table)
        return target.view

    def _state(
        self, each: Batch, sheets: list[Sheet], spans: wgpu.GPUTextureView, target_format: str
    ) -> tuple[wgpu.GPURenderPipeline, wgpu.GPUBindGroup]:
        slots = next(count for count in SLOT_COUNTS if count >= len(each.sheets))
        resources = {1 + slot: sheets[each.sheets[slot % len(each.sheets)]].view for slot in range(slots)}
        if each.needs & layout.NEEDS_SPANS:
            resources[layout.SPANS_BINDING] = spans
        features = {name for bit, name in enumerate(layout.FEATURES) if each.needs >> bit & 1}
        features |= {f"SLOTS_{count}" for count in SLOT_COUNTS if count <= slots}
        programs = self._gpu.programs
        # In software one gather is twice as fast as four loads. It cannot wrap in a sheet or choose a level.
        if programs.software and each.needs & ~layout.NEEDS_SPANS == layout.NEEDS_LINEAR:
            features.add("GATHER")
            resources[layout.SAMPLER_BINDING] = programs.sampler(_GATHERING)
        bindings = tuple(resources)
        pipeline = programs.flat(frozenset(features), bindings, target_format)
        return pipeline, bind_group(self._gpu.device, programs.flat_layout(bindings), resources)

    def paint(
        self,
        encoder: wgpu.GPUCommandEncoder,
        draws: list[FlatDraw],
        picture: Target,
        clear: tuple[float, ...] | None,
    ) -> None:
        drawing = encoder.begin_render_pass(color_attachments=color_attachment(picture.view, clear))
        if draws:
            x, y, side = self._viewport(picture.texture.size[:2])
            drawing.set_viewport(x, y, side, side, 0, 1)
            drawing.set_vertex_buffer(0, self._records)
        for pipeline, bindings, first, count in draws:
            drawing.set_pipeline(pipeline)
            drawing.set_bind_group(0, bindings)
            drawing.draw(4, count, 0, first)
        drawing.end()

    def destroy(self) -> None:
        if self._records is not None:
            self._records.destroy()
            self._records = None
