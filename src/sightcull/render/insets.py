"""The pictures of camera textures, from where they are drawn to the textures that surfaces read."""

from collections.abc import Hashable

import wgpu

from sightcull.render.device import Gpu
from sightcull.render.flat.sheets import SHEET_FORMAT
from sightcull.render.programs import bind_group, color_attachment
from sightcull.render.targets import Target, Targets, row_stride

HELD_FORMAT = "rgba8unorm-srgb"


class Held:
    """A finished picture: sRGB bytes with straight alpha. It is good until its frame has been drawn."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.size: tuple[int, int] = target.texture.size[:2]

    def write(
        self, gpu: Gpu, texture: wgpu.GPUTexture, corner: tuple[int, int], *, premultiply: bool
    ) -> None:
        """Put it in the full-size level of an image's texture, as an upload of its pixels would."""
        encoder, source = gpu.device.create_command_encoder(), {"texture": self.target.texture}
        place, extent = {"texture": texture, "origin": (*corner, 0)}, (*self.size, 1)
        if premultiply:
            pipeline = gpu.programs.screen("finish", frozenset({"PREMULTIPLY"}), texture.format)
            level = texture.create_view(mip_level_count=1)
            drawing = encoder.begin_render_pass(color_attachments=color_attachment(level, (0, 0, 0, 0)))
            drawing.set_pipeline(pipeline)
            layout = pipeline.get_bind_group_layout(0)
            drawing.set_bind_group(0, bind_group(gpu.device, layout, {0: self.target.view}))
            drawing.draw(3)
            drawing.end()
        elif texture.format == SHEET_FORMAT:  # only a buffer takes four bytes and gives them back as a word
            stride = row_stride(self.size[0])
            buffer = gpu.device.create_buffer(size=stride * self.size[1], usage="COPY_SRC|COPY_DST")
            rows = {"buffer": buffer, "bytes_per_row": stride}
            encoder.copy_texture_to_buffer(source, rows, extent)
            encoder.copy_buffer_to_texture(rows, place, extent)
        else:
            encoder.copy_texture_to_texture(source, place, extent)
        gpu.device.queue.submit([encoder.finish()])


class InsetTargets:
    """Insets of one size are drawn in the same targets, which go with the first picture that has none."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._targets: dict[Hashable, Targets] = {}
        self._used: set[Hashable] = set()

    def end_picture(self) -> None:
        for key in self._targets.keys() - self._used:
            self._targets.pop(key).destroy()
        self._used.clear()

    def to_draw(self, size: tuple[int, int], kind: Hashable) -> Targets:
        """Pictures of the same size and `kind` need the same formats."""
        if (size, kind) not in self._targets:
            self._targets[size, kind] = Targets(self._device)
        self._used.add((size, kind))
        return self._targets[size, kind]

    def hold(self, encoder: wgpu.GPUCommandEncoder, finished: Target) -> Held:
        size, place = finished.texture.size[:2], 0
        while (size, place) in self._used:
            place += 1
        target = self.to_draw(size, place).get("held", size, HELD_FORMAT)
        encoder.copy_texture_to_texture(
            {"texture": finished.texture}, {"texture": target.texture}, (*size, 1)
        )
        return Held(target)

    def destroy(self) -> None:
        while self._targets:
            self._targets.popitem()[1].destroy()
