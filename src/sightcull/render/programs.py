"""Pipelines, layouts and samplers, each made when a picture first needs it and kept with the device."""

from functools import cache
from itertools import accumulate
from typing import Any

import wgpu

from sightcull._drawlist.drawlist import CELL_METRES, SLIVER_PUSH
from sightcull._drawlist.shadows import SHADOW_SIZES
from sightcull.assets.texture import Sampling
from sightcull.render.flat.layout import SAMPLER_BINDING
from sightcull.render.flat.sheets import SHEET_FORMAT
from sightcull.render.shaders import shader_source
from sightcull.render.variants import (
    ATTRIBUTES,
    SUN_ROWS,
    CasterVariant,
    MeshLayout,
    Variant,
    sliver_features,
)

DEPTH_FORMAT = "depth32float"
SHADOW_FORMAT = "r32uint"  # the bits of a float; not every device can draw into r32float

_VERTEX_FILES = ("srgb", "view", "material", "deform", "surface_vertex", "slivers")
_SURFACE_FILES = (*_VERTEX_FILES, "lighting", "lamps", "shadows", "surface_fragment")
_CONSTANTS = {"CELL_METRES": CELL_METRES, "SMALLEST_MAP": float(SHADOW_SIZES[0]), "SUN_ROWS": SUN_ROWS}
_CONSTANTS["SLIVER_PUSH"] = SLIVER_PUSH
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
_RECORDS = {"binding": 1, "visibility": "VERTEX", "texture": {"sample_type": "uint"}}


class Programs:
    def __init__(self, device: wgpu.GPUDevice, *, gl: bool, software: bool) -> None:
        self._device = device
        self._device_features = {"GL_DEPTH"} if gl else set()
        self.software = software
        self.copies_depth = not gl  # GL cannot copy a depth texture, so there casters write a colour too
        self._anisotropy = 1 if software else 8  # in software it costs several times the rest of a pixel
        self.surface = cache(self._surface)
        self.caster = cache(self._caster)
        self.backdrop = cache(self._backdrop)
        self.query = cache(self._query)
        self.screen = cache(self._screen)
        self.mipmap = cache(self._mipmap)
        self.flat = cache(self._flat)
        self.flat_mipmap = cache(self._flat_mipmap)
        self.flat_layout = cache(self._flat_layout)
        self.material_layout = cache(self._material_layout)
        self.sampler = cache(self._sampler)
        self._module = cache(self._new_module)
        self.view_layout = cache(self._view_layout)
        moving = _UNIFORMS | {"buffer": {"type": "uniform", "has_dynamic_offset": True}}
        self.map_view_layout = device.create_bind_group_layout(entries=[moving, _RECORDS])
        self._empty_layout = device.create_bind_group_layout(entries=[])
        self.no_material = bind_group(device, self._empty_layout, {})
        self.poses_layout = device.create_bind_group_layout(entries=[_RECORDS | {"binding": 0}])
        self.deformation_layout = device.create_bind_group_layout(entries=[_UNIFORMS, _RECORDS])

    def _new_module(self, code: str) -> wgpu.GPUShaderModule:
        return self._device.create_shader_module(code=code)

    def _surface(self, variant: Variant) -> wgpu.GPURenderPipeline:
        """The pipeline that draws a batch."""
        slivers, bias = self._against_slivers(variant)
        features, lights = variant.features() | self._device_features | slivers, variant.lights
        counts = (
            {"SUN_COUNT": lights.suns, "SHADED_SUN_COUNT": lights.shaded_suns} if "SUNS" in features else {}
        )
        module = self._module(_declared(_CONSTANTS | counts) + shader_source(_SURFACE_FILES, features))
        view = self.view_layout(lights.has_table, lights.has_shadows)
        one_sided = variant.layout.mode == "triangles" and not variant.style.double_sided
        blend = {"color": _OVER, "alpha": _OVER} if variant.blended else None
        return self._device.create_render_pipeline(
            **self._placing(variant, module, [view, self.material_layout(variant.style.maps)]),
            primitive={
                "topology": _TOPOLOGIES[variant.layout.mode],
                "front_face": "cw" if variant.mirrored else "ccw",
                "cull_mode": "back" if one_sided else "none",
            },
            depth_stencil={
                "format": DEPTH_FORMAT,
                "depth_write_enabled": not variant.blended,
                "depth_compare": "greater-equal",  # so what is too far to tell from infinity still shows
                **bias,
            },
            fragment={"module": module, "targets": [{"format": variant.target_format, "blend": blend}]},
        )

    def _caster(self, variant: CasterVariant) -> wgpu.GPURenderPipeline:
        """The pipeline that draws a batch into a shadow map."""
        slivers, bias = self._against_slivers(variant)
        features = variant.features() | slivers | (set() if self.copies_depth else {"COLOR_COPY", "WRITES"})
        module = self._module(_declared(_CONSTANTS) + shader_source((*_VERTEX_FILES, "caster"), features))
        maps = variant.masked_maps
        fragment = {"module": module, "targets": [] if self.copies_depth else [{"format": SHADOW_FORMAT}]}
        material = self._empty_layout if maps is None else self.material_layout(maps)
        return self._device.create_render_pipeline(
            **self._placing(variant, module, [self.map_view_layout, material]),
            depth_stencil={"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "greater"}
            | bias,
            fragment=fragment if features & {"MASKED", "WRITES"} else None,
        )

    def _against_slivers(self, variant: Variant | CasterVariant) -> tuple[set[str], dict[str, Any]]:
        """A shader's features, and the depth bias of its pipeline."""
        if not self.software:
            return set(), {}
        bias = {"depth_bias_slope_scale": -SLIVER_PUSH} if variant.layout.mode == "triangles" else {}
        return sliver_features(variant, gl="GL_DEPTH" in self._device_features), bias

    def _backdrop(self) -> wgpu.GPURenderPipeline:
        """The pipeline that starts a shadow map as a copy of another."""
        features, targets = ((), []) if self.copies_depth else (("COLOR_COPY",), [{"format": SHADOW_FORMAT}])
        module = self._module(_declared(_CONSTANTS) + shader_source(("backdrop",), features))
        return self._device.create_render_pipeline(
            layout="auto",
            vertex={"module": module},
            depth_stencil={"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "always"},
            fragment={"module": module, "targets": targets},
        )

    def _query(self, by_rays: bool, target_format: str) -> wgpu.GPURenderPipeline:
        """The pipeline that tests boxes against a picture's depth, and writes nothing."""
        features = self._device_features | ({"RAYS"} if by_rays else set())
        module = self._module(_declared(_CONSTANTS) + shader_source(("srgb", "view", "query"), features))
        depth = {"format": DEPTH_FORMAT, "depth_write_enabled": False, "depth_compare": "greater-equal"}
        return self._device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "buffers": [_instances("float32x4", "float32x4")]},
            primitive={"topology": "triangle-strip"},
            depth_stencil=depth,
            fragment={"module": module, "targets": [{"format": target_format, "write_mask": 0}]},
        )

    def _placing(
        self,
        variant: Variant | CasterVariant,
        module: wgpu.GPUShaderModule,
        layouts: list[wgpu.GPUBindGroupLayout],
    ) -> dict[str, Any]:
        """The layout and the vertex stage of a pipeline that uses surface_vertex.wgsl."""
        instances = _SLOT_NUMBERS
        if variant.bending is not None:
            layouts = [*layouts, self.poses_layout, self.deformation_layout]
            instances = _POSED_INSTANCES
        return {
            "layout": self._device.create_pipeline_layout(bind_group_layouts=layouts),
            "vertex": {"module": module, "buffers": [instances, _vertex_layout(variant.layout)]},
        }

    def _view_layout(self, has_table: bool, has_shadows: bool) -> wgpu.GPUBindGroupLayout:
        words = _RECORDS | {"visibility": "FRAGMENT"}
        entries = [_UNIFORMS, _RECORDS]
        if has_table:
            entries += words | {"binding": 2}, _UNIFORMS | {"binding": 3, "visibility": "FRAGMENT"}
        if has_shadows:
            gathering = {"binding": 5, "visibility": "FRAGMENT", "sampler": {"type": "non-filtering"}}
            entries += words | {"binding": 4}, gathering
        return self._device.create_bind_group_layout(entries=entries)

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


def _declared(constants: dict[str, Any]) -> str:
    return "".join(f"const {name} = {value};\n" for name, value in constants.items())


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
