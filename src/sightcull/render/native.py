"""Where the renderer reaches past the public API of wgpu and rendercanvas, which is why both are pinned.

wgpu keeps one instance a process, and its GL back end can present only from an instance that was told the
window's display, for which there is no public option. Instances of our own solve that, and leave wgpu's to
a host program that uses it too.
"""

import copy
import os
import re
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import wgpu
from wgpu.backends.wgpu_native import _api, _helpers, _mappings, ffi, lib

from sightcull._drawlist.shadows import TEXEL_BYTES
from sightcull.render.patches import Rectangle

T = TypeVar("T")


def _hasten_type_parsing() -> None:
    """Take a second off the first picture.

    For each new type name, cffi parses all 450 typedefs of wgpu's header again, and a picture meets 70 names.
    A parser that knows only the names in question gives the same type. This changes wgpu's parser alone.
    """
    parser = getattr(ffi, "_parser", None)
    if parser is None or not (hasattr(parser, "_declarations") and hasattr(parser, "parse_type")):
        return  # cffi is not pinned, and another version is merely slower

    def parse_type(text: str) -> Any:
        words = set(re.findall(r"\w+", text))
        small = copy.copy(parser)
        small._declarations = {
            name: declared for name, declared in parser._declarations.items() if name.split()[-1] in words
        }
        return type(parser).parse_type(small, text)

    parser.parse_type = parse_type


_hasten_type_parsing()


class Display(NamedTuple):
    platform: str  # "x11" or "wayland"
    address: int


class Instance:
    """One of wgpu's back ends (or "Primary" for all but GL) and the adapters that it finds."""

    def __init__(self, backend: str, display: Display | None) -> None:
        extras = ffi.new("WGPUInstanceExtras *")
        extras.chain.sType = lib.WGPUSType_InstanceExtras
        extras.backends = _mappings.native_flags[f"InstanceBackend.{backend}"]
        if display is not None:
            handle, x11 = extras.displayHandle, display.platform == "x11"
            handle.type = getattr(lib, f"WGPUNativeDisplayHandleType_{'Xlib' if x11 else 'Wayland'}")
            (handle.data.xlib if x11 else handle.data.wayland).display = ffi.cast("void *", display.address)
        descriptor = ffi.new("WGPUInstanceDescriptor *")
        descriptor.nextInChain = ffi.cast("WGPUChainedStruct *", extras)
        with _quiet_wayland_probe():
            self._handle = lib.wgpuCreateInstance(descriptor)
            with self.active():
                self.adapters: list[wgpu.GPUAdapter] = wgpu.gpu.enumerate_adapters_sync()

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make wgpu use this instance for adapters, devices and surfaces."""
        other, _helpers._the_instance = _helpers._the_instance, self._handle
        try:
            yield
        finally:
            _helpers._the_instance = other


@contextmanager
def _quiet_wayland_probe() -> Iterator[None]:
    """Mesa looks for a Wayland socket, and complains on stderr if it has no folder to look in."""
    needed = sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ
    if needed:
        os.environ["XDG_RUNTIME_DIR"] = os.devnull
    try:
        yield
    finally:
        if needed:
            del os.environ["XDG_RUNTIME_DIR"]


def stop_releasing() -> None:
    """Make collecting wgpu's objects leave the driver alone, for the rest of this process."""
    for kind in (_api.GPUObjectBase, _api.GPUDevice, _api.GPUAdapter, _api.GPUCanvasContext):
        kind._release = lambda _: None


class DrawState(NamedTuple):
    """All of a draw call but its instances."""

    pipeline: wgpu.GPURenderPipeline
    material: wgpu.GPUBindGroup  # group 1
    vertices: wgpu.GPUBuffer  # slot 1
    indices: wgpu.GPUBuffer
    index_format: str
    index_count: int
    deformation: wgpu.GPUBindGroup | None  # group 3, if it is posed
    ranges: list[list[int]] | None = None  # the start and stop of each run of triangles, if not all are drawn


Draw: TypeAlias = tuple[DrawState, int, int]  # with the first instance and the number of instances


def _record_draws(
    drawing: wgpu.GPURenderPassEncoder, draws: list[Draw], unposed: wgpu.GPUBuffer, posed: wgpu.GPUBuffer
) -> None:
    _draw(drawing._internal, draws, unposed, posed)


def _draw(handle: Any, draws: list[Draw], unposed: wgpu.GPUBuffer, posed: wgpu.GPUBuffer) -> None:
    """A draw's instances are in one of the two buffers, which goes in slot 0."""
    whole, draw = lib.WGPU_WHOLE_SIZE, lib.wgpuRenderPassEncoderDrawIndexed
    last_pipeline = last_material = last_indices = last_instances = last_deformation = None
    for state, first, count in draws:
        pipeline, material, vertices, indices, index_format, index_count, deformation, ranges = state
        if pipeline is not last_pipeline:
            last_pipeline = pipeline
            lib.wgpuRenderPassEncoderSetPipeline(handle, pipeline._internal)
            instances = unposed if deformation is None else posed
            if instances is not last_instances:
                last_instances = instances
                lib.wgpuRenderPassEncoderSetVertexBuffer(handle, 0, instances._internal, 0, whole)
        if deformation is not None and deformation is not last_deformation:
            last_deformation = deformation
            lib.wgpuRenderPassEncoderSetBindGroup(handle, 3, deformation._internal, 0, ffi.NULL)
        if material is not last_material:
            last_material = material
            lib.wgpuRenderPassEncoderSetBindGroup(handle, 1, material._internal, 0, ffi.NULL)
        if indices is not last_indices:
            last_indices = indices
            format_code = _mappings.enummap[f"IndexFormat.{index_format}"]
            lib.wgpuRenderPassEncoderSetVertexBuffer(handle, 1, vertices._internal, 0, whole)
            lib.wgpuRenderPassEncoderSetIndexBuffer(handle, indices._internal, format_code, 0, whole)
        if ranges is None:
            draw(handle, index_count, count, 0, 0, first)
        else:
            for start, stop in ranges:
                draw(handle, 3 * (stop - start), count, 3 * start, 0, first)


# wgpu's error check takes longer than the call that it wraps, so one check goes around all the calls.
record_draws: Callable[[wgpu.GPURenderPassEncoder, list[Draw], wgpu.GPUBuffer, wgpu.GPUBuffer], None] = (
    _api.libf._make_proxy_func("record_draws", _record_draws)
)


class Scratch(NamedTuple):
    """Where maps of one size are drawn. Depth reaches the atlas through a buffer, or else as a colour."""

    size: int
    depth: wgpu.GPUTextureView
    buffer: wgpu.GPUBuffer | None
    color: wgpu.GPUTextureView | None


class MapPass(NamedTuple):
    scratch: Scratch
    corner: tuple[int, int]  # in the atlas
    view_offset: int  # into the uniforms of group 0
    draws: list[Draw]
    backdrop: int | None  # the first vertex of backdrop.wgsl, if it starts as a copy of another map
    rectangles: tuple[Rectangle, ...]  # all else is in the atlas already


class _ScratchCommands:
    """The structures that wgpu would build anew for each pass and each copy."""

    def __init__(self, scratch: Scratch, atlas: wgpu.GPUTexture) -> None:
        size, depth, buffer, color = scratch
        self._descriptor = ffi.new("WGPURenderPassDescriptor *")
        self._depth = ffi.new("WGPURenderPassDepthStencilAttachment *", {"view": depth._internal})
        self._color = ffi.new(
            "WGPURenderPassColorAttachment *", {"depthSlice": lib.WGPU_DEPTH_SLICE_UNDEFINED}
        )
        self._depth.depthStoreOp = self._color.storeOp = lib.WGPUStoreOp_Store
        self._descriptor.depthStencilAttachment = self._depth
        if color is not None:
            self._color.view = color._internal
            self._descriptor.colorAttachmentCount, self._descriptor.colorAttachments = 1, self._color
        self._source, self._target = (
            ffi.new(
                "WGPUTexelCopyTextureInfo *", {"texture": each._internal, "aspect": lib.WGPUTextureAspect_All}
            )
            for each in ((color or depth).texture, atlas)
        )
        self._whole, self._part = (ffi.new("WGPUExtent3D *", (size, size, 1)) for _ in range(2))
        self._buffer = None
        if buffer is not None:
            self._buffer = ffi.new("WGPUTexelCopyBufferInfo *", {"buffer": buffer._internal})
            self._buffer.layout.bytesPerRow, self._buffer.layout.rowsPerImage = buffer.size // size, size

    def begin(self, encoder: Any, *, clear: bool) -> Any:
        self._depth.depthLoadOp = self._color.loadOp = lib.WGPULoadOp_Clear if clear else lib.WGPULoadOp_Load
        return lib.wgpuCommandEncoderBeginRenderPass(encoder, self._descriptor)

    def copy(self, encoder: Any, corner: tuple[int, int], rectangles: tuple[Rectangle, ...]) -> None:
        source, target, buffer, part = self._source, self._target, self._buffer, self._part
        if buffer is not None:  # a depth texture can only be copied whole
            buffer.layout.offset = 0
            lib.wgpuCommandEncoderCopyTextureToBuffer(encoder, source, buffer, self._whole)
        for left, top, part.width, part.height in rectangles:
            target.origin.x, target.origin.y = corner[0] + left, corner[1] + top
            if buffer is None:
                source.origin.x, source.origin.y = left, top
                lib.wgpuCommandEncoderCopyTextureToTexture(encoder, source, target, part)
            else:
                buffer.layout.offset = top * buffer.layout.bytesPerRow + left * TEXEL_BYTES
                lib.wgpuCommandEncoderCopyBufferToTexture(encoder, buffer, target, part)


def _record_map_passes(
    encoder: wgpu.GPUCommandEncoder,
    passes: list[MapPass],
    atlas: wgpu.GPUTexture,
    groups: tuple[wgpu.GPUBindGroup, wgpu.GPUBindGroup | None],
    instances: tuple[wgpu.GPUBuffer, wgpu.GPUBuffer],
    copying: tuple[wgpu.GPURenderPipeline, wgpu.GPUBindGroup] | None,
) -> None:
    """Draws each map and copies it to the atlas. `groups` are 0 and 2, and `copying` is for backdrops."""
    commands = {scratch: _ScratchCommands(scratch, atlas) for scratch in {each.scratch for each in passes}}
    views, poses = groups
    for scratch, corner, view_offset, draws, backdrop, rectangles in passes:
        handle = commands[scratch].begin(encoder._internal, clear=backdrop is None)
        try:
            if backdrop is not None and copying is not None:
                lib.wgpuRenderPassEncoderSetPipeline(handle, copying[0]._internal)
                lib.wgpuRenderPassEncoderSetBindGroup(handle, 0, copying[1]._internal, 0, ffi.NULL)
                for rectangle in rectangles:
                    lib.wgpuRenderPassEncoderSetScissorRect(handle, *rectangle)
                    lib.wgpuRenderPassEncoderDraw(handle, 3, 1, backdrop, 0)
                lib.wgpuRenderPassEncoderSetScissorRect(handle, 0, 0, scratch.size, scratch.size)
            lib.wgpuRenderPassEncoderSetBindGroup(handle, 0, views._internal, 1, [view_offset])
            if poses is not None:
                lib.wgpuRenderPassEncoderSetBindGroup(handle, 2, poses._internal, 0, ffi.NULL)
            _draw(handle, draws, *instances)
            lib.wgpuRenderPassEncoderEnd(handle)
        finally:
            lib.wgpuRenderPassEncoderRelease(handle)
        commands[scratch].copy(encoder._internal, corner, rectangles)


record_map_passes: Callable[..., None] = _api.libf._make_proxy_func("record_map_passes", _record_map_passes)


def _record_queries(drawing: wgpu.GPURenderPassEncoder, corner_count: int, places: list[int]) -> None:
    """Draws each of these instances inside the occlusion query that has its number."""
    handle, draw = drawing._internal, lib.wgpuRenderPassEncoderDraw
    begin, end = lib.wgpuRenderPassEncoderBeginOcclusionQuery, lib.wgpuRenderPassEncoderEndOcclusionQuery
    for place in places:
        begin(handle, place)
        draw(handle, corner_count, 1, 0, place)
        end(handle)


record_queries: Callable[[wgpu.GPURenderPassEncoder, int, list[int]], None] = _api.libf._make_proxy_func(
    "record_queries", _record_queries
)


def poll(device: wgpu.GPUDevice, *, wait: bool) -> None:
    """Settle each `Readback` whose commands are done."""
    device._poll(wait)


class Readback:
    """A buffer that is read once the GPU has filled it.

    wgpu's `map_async` would have a thread wait for the GPU with locks that the next picture needs.
    """

    def __init__(self, device: wgpu.GPUDevice, size: int) -> None:
        self.buffer = device.create_buffer(size=size, usage="MAP_READ|COPY_DST")
        self._status = bytearray(struct.calcsize("B???"))
        # It stores its first argument and runs no Python, in which a Ctrl-C would be raised and then lost.
        note = partial(struct.Struct("B???").pack_into, self._status, 0)
        self._callback = ffi.callback("void(WGPUMapAsyncStatus, WGPUStringView, void *, void *)", note)
        info = {"mode": lib.WGPUCallbackMode_AllowProcessEvents, "callback": self._callback}
        self._info = ffi.new("WGPUBufferMapCallbackInfo *", info)
        # A callback that is due must live as long as the device, whose end at exit still calls it.
        self._due: set[object] = vars(device).setdefault("_due_callbacks", set())

    def request(self) -> None:
        """Called after the commands that fill it were submitted."""
        self._status[0] = 0
        self._due.add(self._callback)
        buffer = self.buffer
        _api.libf.wgpuBufferMapAsync(buffer._internal, lib.WGPUMapMode_Read, 0, buffer.size, self._info[0])

    @property
    def is_settled(self) -> bool:
        return bool(self._status[0])

    def take(self, size: int, copied: Callable[[Any], T]) -> T | None:
        """Its first bytes once it is settled, or None if the device failed. This readies it for reuse."""
        self._due.discard(self._callback)
        if self._status[0] != lib.WGPUMapAsyncStatus_Success:
            return None
        handle = self.buffer._internal
        data = copied(ffi.buffer(_api.libf.wgpuBufferGetConstMappedRange(handle, 0, size), size))
        _api.libf.wgpuBufferUnmap(handle)
        return data

    def destroy(self) -> None:
        self.buffer.destroy()  # which settles a request
        if self.is_settled:
            self._due.discard(self._callback)


def is_on_screen(context: Any) -> bool:
    """Whether a canvas's context has a surface, rather than handing bitmaps to its toolkit."""
    return bool(context._present_info["method"] == "screen")


def display_of(context: Any) -> Display | None:
    info = context._present_info
    platform = info.get("platform", "x11")
    known = sys.platform == "linux" and platform in ("x11", "wayland")
    return Display(platform, int(info["display"])) if known else None


def renew_surface(context: Any, instance: Instance) -> None:
    """Give a context a surface from `instance`; one from any other instance aborts the process."""
    context.unconfigure()
    context._wgpu_context._release()
    with instance.active():
        context._create_wgpu_py_context()
    context._rc_set_size_dict(context._size_info)


def can_present(context: Any, adapter: wgpu.GPUAdapter) -> bool:
    """Asked first, because configuring a surface for an adapter that cannot reach it aborts the process."""
    capabilities = ffi.new("WGPUSurfaceCapabilities *")
    lib.wgpuSurfaceGetCapabilities(context._wgpu_context._surface_id, adapter._internal, capabilities)
    has_formats = bool(capabilities.formatCount)
    lib.wgpuSurfaceCapabilitiesFreeMembers(capabilities[0])
    return has_formats
