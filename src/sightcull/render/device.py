"""Choosing an adapter and opening the device that all renderers share."""

import os
import sys
from functools import cache

import wgpu

from sightcull.errors import GpuError
from sightcull.geometry import checks
from sightcull.render.forks import guard_children
from sightcull.render.native import Display, Instance
from sightcull.render.programs import Programs

_BACKENDS = {"vulkan": "Vulkan", "gl": "GL", "metal": "Metal", "dx12": "DX12"}
_KINDS = ("DiscreteGPU", "IntegratedGPU")
_BLOCK_BYTES = 128 * 2**20

_WHAT_TO_INSTALL = """\
To draw, install a graphics driver:
  Debian, Ubuntu: apt install mesa-vulkan-drivers (or libegl1 and libgl1-mesa-dri); neither needs a GPU
  Fedora: dnf install mesa-vulkan-drivers
  Arch: pacman -S vulkan-swrast, or the Vulkan driver of your GPU
  Windows: the driver from your GPU's maker, with DirectX 12 or Vulkan
  macOS: nothing, but the machine must offer Metal
Scenes and culling work without one."""


class Gpu:
    """An open device, its limits, and the programs compiled for it."""

    def __init__(self, instance: Instance, adapter: wgpu.GPUAdapter) -> None:
        with instance.active():
            self.device = adapter.request_device_sync()
        self.name = f"{adapter.info['device']} on {adapter.info['backend_type']}"
        self.max_texture_size: int = self.device.limits["max-texture-dimension-2d"]
        self.programs = Programs(self.device, gl=is_gl(adapter), software=_is_software(adapter))
        self._pools_ram = sys.platform == "linux" and _is_software(adapter) and not is_gl(adapter)

    def layers_to_be_freed(self, size: int) -> int:
        """How many layers of `size` bytes make a texture that gives its memory back when it is destroyed.

        On Vulkan, wgpu packs all that is smaller than a block into blocks, and one small buffer keeps a whole
        block. A software driver's blocks are the process's own RAM, in which untouched layers take none.
        """
        return _BLOCK_BYTES // size + 1 if self._pools_ram else 1


def is_gl(adapter: wgpu.GPUAdapter) -> bool:
    return bool(adapter.info["backend_type"].startswith("OpenGL"))


def _is_software(adapter: wgpu.GPUAdapter) -> bool:
    return bool(adapter.info["adapter_type"] == "CPU")


def preference(adapter: wgpu.GPUAdapter) -> tuple[bool, bool, int]:
    """Lower is better."""
    kind = adapter.info["adapter_type"]
    return _is_software(adapter), is_gl(adapter), _KINDS.index(kind) if kind in _KINDS else len(_KINDS)


def choose_adapter(display: Display | None = None) -> tuple[Instance, wgpu.GPUAdapter]:
    """The best adapter. On GL, a window's `display` needs one of its own."""
    wanted = os.environ.get("SIGHTCULL_BACKEND", "").strip().lower()
    backends = [_BACKENDS[checks.choice(wanted, "SIGHTCULL_BACKEND", _BACKENDS)]] if wanted else []
    guard_children()
    found: list[tuple[Instance, wgpu.GPUAdapter]] = []
    for backend in backends or ("Primary", "GL"):
        if all(_is_software(adapter) for _, adapter in found):  # or else GL cannot win, so it is not loaded
            instance = _instance(backend, display if backend == "GL" else None)
            found += [(instance, adapter) for adapter in instance.adapters]
    if not found:
        which = f" for SIGHTCULL_BACKEND={wanted}" if wanted else ""
        raise GpuError(f"no graphics adapter was found{which}. {_WHAT_TO_INSTALL}")
    return min(found, key=lambda pair: preference(pair[1]))


_instance = cache(Instance)
open_gpu = cache(Gpu)
