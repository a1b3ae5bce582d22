"""The poses of one picture, and which of them each posed instance has.

Posed instances are numbered among themselves, in a vertex buffer of their own. So they cost nothing for the
other instances, and no shader needs `instance_index`, which GL counts from 0 in every draw call.
"""

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Batch
from sightcull.errors import BadValueError
from sightcull.render.device import Gpu
from sightcull.render.programs import bind_group
from sightcull.render.runs import runs
from sightcull.render.tables import Table
from sightcull.render.uploader import Uploader


class Poses:
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        self._gpu = gpu
        self._uploader = uploader
        self._table = Table(gpu, uploader)
        self.instances: wgpu.GPUBuffer = None  # each one's slot, first row of joints and first row of weights

    def update(
        self, batches: list[Batch], poses: NDArray[np.float32] | None, slots: NDArray[np.uint32]
    ) -> None:
        """Make `instances` hold those of these batches, in order. `slots` are those of the whole list."""
        spans = [(batch.start, batch.stop, *each, each.rows) for batch in batches if (each := batch.posing)]
        start, stop, first, joints, _, rows = np.array(spans, np.int64).T
        counts = stop - start
        needed, given = (first + counts * rows).max(), 0 if poses is None else len(poses)
        if poses is None or needed > given:
            raise BadValueError(f"the batches need {needed} rows of poses, but the draw list has {given}")
        self._table.write([poses], "the poses of a picture")

        run, place = runs(counts)
        records = np.empty((len(run), 3), np.uint32)
        records[:, 0] = slots[start[run] + place]
        records[:, 1] = first[run] + place * rows[run]
        records[:, 2] = records[:, 1] + 3 * joints[run]
        if self.instances is None or self.instances.size < records.nbytes:
            self.instances = self._gpu.device.create_buffer(size=2 * records.nbytes, usage="VERTEX|COPY_DST")
        self._uploader.write_buffer(self.instances, records)

    def bindings(self) -> wgpu.GPUBindGroup:
        return bind_group(self._gpu.device, self._gpu.programs.poses_layout, {0: self._table.view})

    def destroy(self) -> None:
        self._table.destroy()
        if self.instances is not None:
            self.instances.destroy()
        self.instances = None
