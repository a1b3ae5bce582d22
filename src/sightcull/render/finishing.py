"""From the painted picture to what is seen: smooth edges, straight alpha, sRGB, and a canvas's size."""

import wgpu

from sightcull.assets.texture import Sampling
from sightcull.render.device import Gpu
from sightcull.render.painter import OPAQUE_FORMAT
from sightcull.render.programs import bind_group, color_attachment
from sightcull.render.targets import Target, Targets

_STRETCHING = Sampling("linear", "linear", None, "clamp", "clamp")


class Finisher:
    def __init__(self, gpu: Gpu, targets: Targets, antialias: bool) -> None:
        self._gpu = gpu
        self._targets = targets
        self._smoothing = {"ANTIALIAS"} if antialias else set()

    def for_array(self, encoder: wgpu.GPUCommandEncoder, picture: Target) -> Target:
        """A texture of sRGB bytes with straight alpha."""
        if picture.texture.format == OPAQUE_FORMAT and not self._smoothing:
            return picture
        finished = self._targets.get("finished", picture.texture.size[:2], "rgba8unorm")
        self._run(encoder, picture, finished, self._smoothing | {"STRAIGHT_ALPHA"})
        return finished

    def for_canvas(self, encoder: wgpu.GPUCommandEncoder, picture: Target, surface: wgpu.GPUTexture) -> None:
        """Fill `surface` with the picture over black."""
        features = self._smoothing
        if picture.texture.size != surface.size:
            if features:
                smooth = self._targets.get("smooth", picture.texture.size[:2], picture.texture.format)
                self._run(encoder, picture, smooth, features)
                picture = smooth
            features = {"STRETCH"}
        self._run(encoder, picture, Target(surface, surface.create_view()), features | {"OPAQUE"})

    def _run(
        self, encoder: wgpu.GPUCommandEncoder, source: Target, target: Target, features: set[str]
    ) -> None:
        format = target.texture.format
        if not format.endswith(("srgb", "float")):  # those two take linear light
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
