"""Every byte that goes to the GPU passes through here and is counted."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import wgpu
from numpy.typing import ArrayLike, NDArray

# Products of a few such numbers with colours stay finite in a shader, where infinity times 0 would be NaN.
_LARGEST = 1e30
# wgpu copies what is written, into blocks of memory that it may keep for good.
_MOST_STAGED = 8 * 2**20

# Given how many rows are left to send and the bytes of one, it says how many go now.
Ration: TypeAlias = Callable[[int, int], int]


class Uploader:
    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self.byte_count = self._staged = 0

    def new_buffer(self, data: NDArray[Any], usage: str) -> wgpu.GPUBuffer:
        buffer = self.empty_buffer(data.nbytes, usage)
        self.write_buffer(buffer, data)
        return buffer

    def empty_buffer(self, size: int, usage: str) -> wgpu.GPUBuffer:
        return self._device.create_buffer(size=size, usage=f"{usage}|COPY_DST")

    def write_buffer(self, buffer: wgpu.GPUBuffer, data: NDArray[Any], offset: int = 0) -> None:
        self._device.queue.write_buffer(buffer, offset, data)
        self.byte_count += data.nbytes

    def write_texture(self, texture: wgpu.GPUTexture, texels: NDArray[Any], x: int = 0, y: int = 0) -> None:
        """Write an array of rows of texels into the full-size level."""
        height, width = texels.shape[:2]
        row_bytes = texels.nbytes // height
        band = max(_MOST_STAGED // row_bytes, 1)
        for top in range(0, height, band):
            if self._staged >= _MOST_STAGED:
                self.flush()
            rows = np.ascontiguousarray(texels[top : top + band])
            target = {"texture": texture, "origin": (x, y + top, 0)}
            self._device.queue.write_texture(
                target, rows, {"bytes_per_row": row_bytes}, (width, len(rows), 1)
            )
            self._staged += rows.nbytes
        self.byte_count += texels.nbytes

    def flush(self) -> None:
        """Wait for the writes so far. Only then does wgpu free their copies, and what has been destroyed."""
        self._device.queue.submit([])
        self._device.queue.on_submitted_work_done_sync()
        self._staged = 0

    def begin_picture(self) -> None:
        self.byte_count = self._staged = 0


def shader_floats(values: ArrayLike) -> NDArray[np.float32]:
    return np.asarray(values, np.float64).clip(-_LARGEST, _LARGEST).astype(np.float32)
