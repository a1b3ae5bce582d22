"""The smaller levels of a texture, drawn again only around what changed."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import wgpu

from sightcull.assets.patchwork import Region
from sightcull.render.device import Gpu
from sightcull.render.programs import bind_group, color_attachment
from sightcull.render.uploader import Uploader


def update_mipmaps(gpu: Gpu, uploader: Uploader, texture: wgpu.GPUTexture, changed: list[Region]) -> None:
    """One draw call a level, however many regions there are."""
    regions = uploader.new_buffer((changed / np.tile(texture.size[:2], 2)).astype(np.float32), "VERTEX")
    ranges = [range(len(changed))] * (texture.mip_level_count - 1)
    draw_levels(gpu, gpu.programs.mipmap(texture.format), texture, regions, ranges)


def draw_levels(
    gpu: Gpu,
    pipeline: wgpu.GPURenderPipeline,
    texture: wgpu.GPUTexture,
    regions: wgpu.GPUBuffer,
    ranges: Iterable[range],
) -> None:
    """Draw a range of `regions` on each level from the second, which reads the one above."""
    layout = pipeline.get_bind_group_layout(0)
    encoder = gpu.device.create_command_encoder()
    view = partial(texture.create_view, dimension="2d", mip_level_count=1, array_layer_count=1)
    above = view()
    for number, drawn in enumerate(ranges, 1):
        level = view(base_mip_level=number)
        drawing = encoder.begin_render_pass(color_attachments=color_attachment(level, None))
        drawing.set_pipeline(pipeline)
        drawing.set_bind_group(0, bind_group(gpu.device, layout, {0: above}))
        drawing.set_vertex_buffer(0, regions)
        drawing.draw(4, len(drawn), 0, drawn.start)
        drawing.end()
        above = level
    gpu.device.queue.submit([encoder.finish()])
