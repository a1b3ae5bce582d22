"""From the painted picture to what is seen: smooth edges, straight alpha, sRGB, and a canvas's size.

A 3D picture is premultiplied linear light, and a flat one premultiplied sRGB values.
"""

import wgpu

from sightcull.assets.texture import Sampling
from sightcull.render.device import Gpu
from sightcull.render.painter import OPAQUE_FLAT_FORMAT, OPAQUE_FORMAT, TRANSLUCENT_FORMAT
from sightcull.render.programs import bind_group, color_attachment
from sightcull.render.targets import Target, Targets

_STRETCHING = Sampling("linear", "linear", None, "clamp", "clamp")


class Finisher:
    def __init__(self, gpu: Gpu, targets: Targets, antialias: bool) -> None:
        self._gpu = gpu
        self.targets = targets
        self._smoothing = {"ANTIALIAS"} if antialias else set()

    def for_array(self, encoder: wgpu.GPUCommandEncoder, picture: Target) -> Target:
        """A texture of sRGB bytes with straight alpha."""
        if picture.texture.format == OPAQUE_FORMAT and not self._smoothing:
            return picture
        finished = self.targets.get("finished", picture.texture.size[:2], OPAQUE_FLAT_FORMAT)
        self._run(encoder, picture, finished, self._smoothing | {"STRAIGHT_ALPHA"})
        return finished

    def flat_for_array(self, encoder: wgpu.GPUCommandEncoder, picture: Target) -> Target:
        if picture.texture.format == OPAQUE_FLAT_FORMAT:
            return picture
        finished = self.targets.get("finished", picture.texture.size[:2], OPAQUE_FLAT_FORMAT)
        self._run(encoder, picture, finished, {"FLAT", "STRAIGHT_ALPHA"})
        return finished

    def flatten_for_array(self, encoder: wgpu.GPUCommandEncoder, picture: Target) -> Target:
        """A flat picture that, if nothing is drawn on it, finishes as the same bytes as this 3D one."""
        finished = self.for_array(encoder, picture)
        if picture.texture.format == OPAQUE_FORMAT:
            return self._recast(encoder, finished, "flat", OPAQUE_FLAT_FORMAT)
        flat = self.targets.get("flat", picture.texture.size[:2], TRANSLUCENT_FORMAT)
        self._run(encoder, finished, flat, {"FLAT", "PREMULTIPLY"})
        return flat

    def flatten_for_canvas(self, encoder: wgpu.GPUCommandEncoder, picture: Target) -> Target:
        """An opaque flat picture of this 3D one over black."""
        if picture.texture.format != OPAQUE_FORMAT or self._smoothing:
            smooth = self.targets.get("shown", picture.texture.size[:2], OPAQUE_FORMAT)
            self._run(encoder, picture, smooth, self._smoothing | {"OPAQUE"})
            picture = smooth
        return self._recast(encoder, picture, "flat", OPAQUE_FLAT_FORMAT)

    def for_canvas(self, encoder: wgpu.GPUCommandEncoder, picture: Target, surface: wgpu.GPUTexture) -> None:
        """Fill `surface` with the picture over black."""
        self._show(encoder, picture, surface, self._smoothing)

    def flat_for_canvas(
        self, encoder: wgpu.GPUCommandEncoder, picture: Target, surface: wgpu.GPUTexture
    ) -> None:
        """The same for a flat picture, which must be opaque."""
        self._show(encoder, self._recast(encoder, picture, "shown", OPAQUE_FORMAT), surface, set())

    def _recast(self, encoder: wgpu.GPUCommandEncoder, source: Target, role: str, format: str) -> Target:
        """The same bytes in another format. GL cannot simply view them so."""
        if source.texture.format == format:
            return source
        target = self.targets.get(role, source.texture.size[:2], format)
        encoder.copy_texture_to_texture(
            {"texture": source.texture}, {"texture": target.texture}, source.texture.size
        )
        return target

    def _show(
        self, encoder: wgpu.GPUCommandEncoder, picture: Target, surface: wgpu.GPUTexture, features: set[str]
    ) -> None:
        if picture.texture.size != surface.size:
            if features:
                smooth = self.targets.get("smooth", picture.texture.size[:2], picture.texture.format)
                self._run(encoder, picture, smooth, features)
                picture = smooth
            features = {"STRETCH"}
        self._run(encoder, picture, Target(surface, surface.create_view()), features | {"OPAQUE"})

    def _run(
        self, encoder: wgpu.GPUCommandEncoder, source: Target, target: Target, features: set[str]
    ) -> None:
        format = target.texture.format
        if "FLAT" not in features and not format.endswith(("srgb", "float")):  # those two take linear light
            features = features | {"ENCODE_SRGB"}
        pipeline = self._gpu.programs.screen("finish", frozenset(features), format)
        resources = {0: source.view}
        if "STRETCH" in features:
            resources[1] = self._gpu.programs.sampler(_STRETCHING)
        drawing = encoder.begin_render_pass(color_attachments=color_attachment(target.view, (0, 0, 0, 0)))
        drawing.set_pipeline(pipeline)
        drawing.set_bind_group(0, bind_group(self._gpu.device, pipeline.get_bind_group_layout(0), resources))
        drawing.draw(3)
        drawing.end()
