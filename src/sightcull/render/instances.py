"""Instance records stay on the GPU from picture to picture, and only new ones are sent.

Records are appended to numbered slots and never changed in place, so scattered edits cost one run of bytes.
A picture is a list of slot numbers. Keys only suggest a slot: its bytes are always compared.

The slots are a texture, because a storage binding may end at 2 million records and older GL has none in
vertex shaders.
"""

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull.errors import GpuError
from sightcull.render.device import Gpu
from sightcull.render.uploader import Uploader

_SLOTS_A_ROW = 1024  # as in view.wgsl
_TEXELS_A_SLOT = 4
_FEWEST_SLOTS = 4 * _SLOTS_A_ROW
_MOST_KEYS = 1 << 24  # larger keys wrap round, which costs only uploads
_RECORDS_AT_ONCE = 2048  # gathered and compared while they are still in the CPU's cache


class Instances:
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        self._gpu = gpu
        self._uploader = uploader
        self._texture: wgpu.GPUTexture = None
        self.view: wgpu.GPUTextureView = None
        self.slot_numbers: wgpu.GPUBuffer = None
        self._mirror = np.empty((0, 8), np.uint64)  # what the slots hold
        self._used = 0
        self._slot_of_key = np.zeros(1, np.uint32)
        self._last_slots = np.empty(0, np.uint32)  # what `slot_numbers` holds

    def update(self, instances: NDArray[np.void], keys: NDArray[np.int32]) -> NDArray[np.uint32]:
        """Make `slot_numbers` name these instances, of which there must be at least one, and return them."""
        records = np.ascontiguousarray(instances).view(np.uint64).reshape(-1, 8)
        places = self._places(keys)
        used, self._used = self._used, 0  # so that an interrupted update is followed by a fresh start
        slots, missing = self._look_up(records, places) if used else (self._last_slots, np.empty(0, np.intp))
        if used and used + len(missing) <= len(self._mirror):
            slots[missing] = self._slot_of_key[places[missing]] = np.arange(used, used + len(missing))
            fresh = records.take(missing, axis=0)
        else:
            self._start_afresh(len(records))
            slots = self._slot_of_key[places] = np.arange(len(records), dtype=np.uint32)
            used, fresh = 0, records
        self._write_records(fresh, used)
        self._write_slot_numbers(slots)
        self._used = used + len(fresh)
        return slots

    def _places(self, keys: NDArray[np.int32]) -> NDArray[np.intp]:
        places = keys.astype(np.intp)
        places &= _MOST_KEYS - 1
        wanted = 1 << int(places.max()).bit_length()
        if wanted > len(self._slot_of_key):
            self._slot_of_key = np.pad(self._slot_of_key, (0, wanted - len(self._slot_of_key)))
        return places

    def _look_up(
        self, records: NDArray[np.uint64], places: NDArray[np.intp]
    ) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
        """A slot for each record, and the rows for which it is wrong."""
        slots = self._slot_of_key.take(places)
        differs = self._differs(records, slots)
        # A key that a list repeats can remember only one record; the others are often where they last were.
        last = self._last_slots[: len(slots)]
        rows = np.flatnonzero(differs[: len(last)] & (slots[: len(last)] != last))
        slots[rows] = last[rows]
        differs[rows] = self._differs(records.take(rows, axis=0), slots[rows])
        found = rows[~differs[rows]]
        self._slot_of_key[places[found]] = slots[found]
        return slots, np.flatnonzero(differs)

    def _differs(self, records: NDArray[np.uint64], slots: NDArray[np.uint32]) -> NDArray[np.bool_]:
        words = np.empty(records.shape, bool)
        for start in range(0, len(slots), _RECORDS_AT_ONCE):
            part = slice(start, start + _RECORDS_AT_ONCE)
            np.not_equal(self._mirror.take(slots[part], axis=0), records[part], out=words[part])
        return words.view(np.uint64).ravel().astype(bool)  # eight flags at once; `any` is ten times slower

    def _start_afresh(self, count: int) -> None:
        """Empty the slots, and size them for `count` records and at least as many later edits."""
        most = self._gpu.max_texture_size * _SLOTS_A_ROW
        if count > most:
            raise GpuError(f"{self._gpu.name} can draw at most {most} objects in a picture, not {count}")
        self._slot_of_key.fill(0)
        wanted = min(max(1 << (2 * count - 1).bit_length(), _FEWEST_SLOTS), most)
        if not wanted <= len(self._mirror) <= 8 * wanted:
            self.destroy()
            self._texture = self._gpu.device.create_texture(
                size=(_SLOTS_A_ROW * _TEXELS_A_SLOT, wanted // _SLOTS_A_ROW, 1),
                format="rgba32uint",
                usage="TEXTURE_BINDING|COPY_DST",
            )
            self.view = self._texture.create_view()
            self._mirror = np.empty((wanted, 8), np.uint64)

    def _write_records(self, records: NDArray[np.uint64], slot: int) -> None:
        """At most three rectangles: the rest of a row, whole rows, and the start of a row."""
        self._mirror[slot : slot + len(records)] = records
        while len(records):
            row, column = divmod(slot, _SLOTS_A_ROW)
            width = min(len(records), _SLOTS_A_ROW - column)
            height = len(records) // width if width == _SLOTS_A_ROW else 1
            texels = records[: width * height].view(np.uint32).reshape(height, -1, 4)
            self._uploader.write_texture(self._texture, texels, column * _TEXELS_A_SLOT, row)
            records, slot = records[width * height :], slot + width * height

    def _write_slot_numbers(self, slots: NDArray[np.uint32]) -> None:
        last, self._last_slots = self._last_slots[: len(slots)], np.empty(0, np.uint32)
        if self.slot_numbers is None or self.slot_numbers.size < slots.nbytes:
            size = 4 << len(slots).bit_length()
            self.slot_numbers = self._gpu.device.create_buffer(size=size, usage="VERTEX|COPY_DST")
            last = self._last_slots
        changed = np.ones(len(slots), bool)
        np.not_equal(slots[: len(last)], last, out=changed[: len(last)])
        start = int(changed.argmax())
        if changed[start]:
            stop = len(slots) - int(changed[::-1].argmax())
            self._uploader.write_buffer(self.slot_numbers, slots[start:stop], 4 * start)
        self._last_slots = slots

    def destroy(self) -> None:
        for resource in (self._texture, self.slot_numbers):
            if resource is not None:
                resource.destroy()
        self._texture = self.view = self.slot_numbers = None
        self._mirror = np.empty((0, 8), np.uint64)
        self._used = 0
