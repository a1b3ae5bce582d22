"""Pipelines, layouts and samplers, each made when a picture first needs it and kept with the device."""

from functools import cache
from itertools import accumulate
from typing import Any

import wgpu

from sightcull._drawlist.drawlist import CELL_METRES
from sightcull.assets.texture import Sampling
from sightcull.render.flat.layout import SAMPLER_BINDING
from sightcull.render.flat.sheets import SHEET_FORMAT
from sightcull.render.shaders import shader_source
from sightcull.render.variants import ATTRIBUTES, MeshLayout, Variant

DEPTH_FORMAT = "depth32float"

_SURFACE_FILES = ("srgb", "view", "material", "deform", "surface_vertex", "lighting", "surface_fragment")
_TOPOLOGIES = {"triangles": "triangle-list", "lines": "line-list", "points": "point-list"}
_ADDRESS_MODES = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}
_OVER = {"operation": "add", "src_factor": "one", "dst_factor": "one-minus-src-alpha"}
_SLOT_NUMBERS = {
    "array_stride": 4,
    "step_mode": "instance",
    "attributes": [{"format": "uint32", "offset": 0, "shader_location": len(ATTRIBUTES)}],
}
_POSED_INSTANCES = {
    "array_stride": 12,
    "step_mode": "instance",
    "attributes": [
        {"format": "uint32", "offset": 0, "shader_location": len(ATTRIBUTES)},
        {"format": "uint32x2", "offset": 4, "shader_location": len(ATTRIBUTES) + 1},
    ],
}
_UNIFORMS = {"binding": 0, "visibility": "VERTEX|FRAGMENT", "buffer": {"type": "uniform"}}


class Programs:
    def __init__(self, device: wgpu.GPUDevice, *, gl: bool, software: bool) -> None:
        self._device = device
        self._device_features = {"GL_DEPTH"} if gl else set()
        self.software = software
        self._anisotropy = 1 if software else 8  # in software it costs several times the rest of a pixel
        self.surface = cache(self._surface)
        self.screen = cache(self._screen)
        self.mipmap = cache(self._mipmap)
        self.flat = cache(self._flat)
        self.flat_mipmap = cache(self._flat_mipmap)
        self.flat_layout = cache(self._flat_layout)
        self.material_layout = cache(self._material_layout)
        self.sampler = cache(self._sampler)
        self._module = cache(self._new_module)
        records = {"binding": 1, "visibility": "VERTEX", "texture": {"sample_type": "uint"}}
        self.view_layout = device.create_bind_group_layout(entries=[_UNIFORMS, records])
        self.poses_layout = device.create_bind_group_layout(entries=[records | {"binding": 0}])
        self.deformation_layout = device.create_bind_group_layout(entries=[_UNIFORMS, records])

    def _new_module(self, code: str) -> wgpu.GPUShaderModule:
        return self._device.create_shader_module(code=code)

    def _surface(self, variant: Variant) -> wgpu.GPURenderPipeline:
        """The pipeline that draws a batch."""
        features = variant.features() | self._device_features
        constants = f"const CELL_METRES = {CELL_METRES};\n"
        if "SUNS" in features:
            constants += f"const SUN_COUNT = {variant.sun_count};\n"
        module = self._module(constants + shader_source(_SURFACE_FILES, features))
        layouts = [self.view_layout, self.material_layout(variant.style.maps)]
        instances = _SLOT_NUMBERS
        if variant.bending is not None:
            layouts += self.poses_layout, self.deformation_layout
            instances = _POSED_INSTANCES
        one_sided = variant.layout.mode == "triangles" and not variant.style.double_sided
        blend = {"color": _OVER, "alpha": _OVER} if variant.blended else None
        return self._device.create_render_pipeline(
            layout=self._device.create_pipeline_layout(bind_group_layouts=layouts),
            vertex={"module": module, "buffers": [instances, _vertex_layout(variant.layout)]},
            primitive={
                "topology": _TOPOLOGIES[variant.layout.mode],
                "front_face": "cw" if variant.mirrored else "ccw",
                "cull_mode": "back" if one_sided else "none",
            },
            depth_stencil={
                "format": DEPTH_FORMAT,
                "depth_write_enabled": not variant.blended,
                "depth_compare": "greater-equal",  # so what is too far to tell from infinity still shows
            },
            fragment={"module": module, "targets": [{"format": variant.target_format, "blend": blend}]},
        )

    def _screen(self, name: str, features: frozenset[str], target_format: str) -> wgpu.GPURenderPipeline:
        """The pipeline that runs the fragment shader of file `name` on every pixel."""
        module = self._module(shader_source(("srgb", "screen", name), features))
        return self._device.create_render_pipeline(
            layout="auto",
            vertex={"module": module},
            fragment={"module": module, "targets": [{"format": target_format}]},
        )

    def _mipmap(self, target_format: str) -> wgpu.GPURenderPipeline:
        """The pipeline that halves the level above, around each region that it is given."""
        module = self._module(shader_source(("screen", "mipmap"), ()))
        return self._device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "entry_point": "surround", "buffers": [_instances("float32x4")]},
            primitive={"topology": "triangle-strip"},
            fragment={"module": module, "targets": [{"format": target_format}]},
        )

    def _flat(
        self, features: frozenset[str], bindings: tuple[int, ...], target_format: str
    ) -> wgpu.GPURenderPipeline:
        """The pipeline that draws 2D pieces."""
        module = self._module(shader_source(("flat_vertex", "flat_fragment"), features))
        blend = {"color": _OVER, "alpha": _OVER}
        return self._device.create_render_pipeline(
            layout=self._device.create_pipeline_layout(bind_group_layouts=[self.flat_layout(bindings)]),
            vertex={"module": module, "buffers": [_instances(*["float32x4"] * 2, *["uint32x4"] * 4)]},
            primitive={"topology": "triangle-strip"},
            fragment={"module": module, "targets": [{"format": target_format, "blend": blend}]},
        )

    def _flat_mipmap(self) -> wgpu.GPURenderPipeline:
        module = self._module(shader_source(("flat_mipmap",), ()))
        return self._device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "buffers": [_instances("sint32x4", "sint32x4")]},
            primitive={"topology": "triangle-strip"},
            fragment={"module": module, "targets": [{"format": SHEET_FORMAT}]},
        )

    def _flat_layout(self, bindings: tuple[int, ...]) -> wgpu.GPUBindGroupLayout:
        words, gathering = {"texture": {"sample_type": "uint"}}, {"sampler": {"type": "non-filtering"}}
        entries = [
            {"binding": each, "visibility": "FRAGMENT", **(gathering if each == SAMPLER_BINDING else words)}
            for each in bindings
        ]
        return self._device.create_bind_group_layout(entries=entries)

    def _material_layout(self, maps: tuple[int, ...]) -> wgpu.GPUBindGroupLayout:
        entries = [_UNIFORMS]
        for place in maps:
            entries.append({"binding": 1 + 2 * place, "visibility": "FRAGMENT", "texture": {}})
            entries.append({"binding": 2 + 2 * place, "visibility": "FRAGMENT", "sampler": {}})
        return self._device.create_bind_group_layout(entries=entries)

    def _sampler(self, sampling: Sampling) -> wgpu.GPUSampler:
        smooth = sampling.magnify == sampling.minify == sampling.between_mipmaps == "linear"
        return self._device.create_sampler(
            address_mode_u=_ADDRESS_MODES[sampling.wrap_u],
            address_mode_v=_ADDRESS_MODES[sampling.wrap_v],
            mag_filter=sampling.magnify,
            min_filter=sampling.minify,
            mipmap_filter=sampling.between_mipmaps or "nearest",
            max_anisotropy=self._anisotropy if smooth else 1,
        )


def _instances(*formats: str) -> dict[str, Any]:
    """The layout of records whose attributes are 16 bytes each."""
    attributes = [
        {"format": format, "offset": 16 * place, "shader_location": place}
        for place, format in enumerate(formats)
    ]
    return {"array_stride": 16 * len(formats), "step_mode": "instance", "attributes": attributes}


def _vertex_layout(layout: MeshLayout) -> dict[str, Any]:
    *offsets, stride = accumulate((4 * ATTRIBUTES[name] for name in layout.attributes), initial=0)
    locations = list(ATTRIBUTES)
    attributes = [
        {"format": f"float32x{ATTRIBUTES[name]}", "offset": offset, "shader_location": locations.index(name)}
        for name, offset in zip(layout.attributes, offsets, strict=True)
    ]
    return {"array_stride": stride, "step_mode": "vertex", "attributes": attributes}


def bind_group(
    device: wgpu.GPUDevice, layout: wgpu.GPUBindGroupLayout, resources: dict[int, Any]
) -> wgpu.GPUBindGroup:
    """Buffers, texture views and samplers, by binding."""
    entries = [{"binding": binding, "resource": resource} for binding, resource in resources.items()]
    return device.create_bind_group(layout=layout, entries=entries)


def color_attachment(view: wgpu.GPUTextureView, clear: tuple[float, ...] | None) -> list[dict[str, Any]]:
    """A pass's one colour target, which keeps its pixels if `clear` is None."""
    load = "load" if clear is None else "clear"
    return [{"view": view, "load_op": load, "store_op": "store", "clear_value": clear or (0, 0, 0, 0)}]
