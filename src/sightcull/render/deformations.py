"""The influences and morph targets of meshes, sent when a mesh is first drawn posed."""

from itertools import accumulate
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import Posing
from sightcull.assets.mesh import Mesh
from sightcull.errors import BadValueError, GpuError
from sightcull.render.asset_cache import AssetCache, Copy
from sightcull.render.device import Gpu
from sightcull.render.programs import bind_group
from sightcull.render.tables import Table
from sightcull.render.uploader import Uploader
from sightcull.render.variants import Bending

_MORPHED = ("positions", "normals", "tangents")
# Mesa's software drivers silently end a shader's loops after 65,535 turns, and four targets take up to six.
_MOST_TARGETS_IN_SOFTWARE = 40_000


class DeformationCopy(Copy):
    contents: wgpu.GPUBuffer = None
    bindings: wgpu.GPUBindGroup = None
    joints_needed: int

    def __init__(self, table: Table) -> None:
        self.table = table

    def destroy(self) -> None:
        self.table.destroy()
        if self.contents is not None:
            self.contents.destroy()


class Deformations(AssetCache[DeformationCopy]):
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        super().__init__(lambda: DeformationCopy(Table(gpu, uploader)))
        self._gpu = gpu
        self._uploader = uploader

    def bind(
        self, mesh: Mesh, posing: Posing | None
    ) -> tuple[Bending, wgpu.GPUBindGroup] | tuple[None, None]:
        """How such poses bend the mesh, and its bind group. None if they leave it as it is."""
        if posing is None:
            return None, None
        if posing.targets not in (0, targets := mesh._target_count):
            raise BadValueError(f"{mesh} has {targets} morph targets, but its pose has {posing.targets}")
        if self._gpu.programs.software and posing.targets > _MOST_TARGETS_IN_SOFTWARE:
            raise GpuError(
                f"{mesh} has {targets} morph targets, "
                f"and {self._gpu.name} allows at most {_MOST_TARGETS_IN_SOFTWARE}"
            )
        bending = Bending(
            influences=mesh._influences.joints.shape[1] if posing.joints and mesh._influences else 0,
            morphed=tuple(_offsets(mesh)) if posing.targets else (),
        )
        if not any(bending):
            return None, None
        copy = self.claim(mesh, version=0)
        if copy.version is None:
            self._upload(mesh, copy)
            copy.version = 0
        if 0 < posing.joints < copy.joints_needed:  # it would follow the next instance's joints
            raise BadValueError(f"{mesh} needs {copy.joints_needed} joints, but its pose has {posing.joints}")
        return bending, copy.bindings

    def _upload(self, mesh: Mesh, copy: DeformationCopy) -> None:
        """A part has a row for each vertex, and repeats that for each target or each four influences."""
        parts: dict[str, NDArray[Any]] = {}
        copy.joints_needed = 0
        if mesh._influences is not None:
            joints, weights = mesh._influences
            copy.joints_needed = int(joints.max()) + 1
            parts["joints"] = joints[:, :4].astype(np.uint32)
            if joints.shape[1] == 8:
                parts["joints"] |= joints[:, 4:].astype(np.uint32) << 16
            parts["weights"] = weights.reshape(len(weights), -1, 4).swapaxes(0, 1).reshape(-1, 4)
        parts |= {name: offsets.reshape(-1, 3) for name, offsets in _offsets(mesh).items()}
        copy.table.write(list(parts.values()), f"the influences and morph targets of {mesh}")

        starts = dict(zip(parts, accumulate(map(len, parts.values()), initial=0), strict=False))
        contents = np.zeros(8, np.uint32)  # `Contents` of deform.wgsl
        contents[:2] = len(mesh.positions), mesh._target_count
        contents[2:6] = [starts.get(name, 0) for name in ("weights", *_MORPHED)]
        copy.contents = self._uploader.new_buffer(contents, "UNIFORM")
        resources = {0: copy.contents, 1: copy.table.view}
        copy.bindings = bind_group(self._gpu.device, self._gpu.programs.deformation_layout, resources)


def _offsets(mesh: Mesh) -> dict[str, NDArray[np.float32]]:
    """What the morph targets add to those attributes that the mesh has."""
    return {
        name: offsets
        for name in _MORPHED
        if (offsets := getattr(mesh._morphs, name, None)) is not None and getattr(mesh, name) is not None
    }
