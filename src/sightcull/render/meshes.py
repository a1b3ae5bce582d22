"""Meshes as vertex and index buffers."""

import numpy as np
import wgpu

from sightcull.assets.mesh import Mesh
from sightcull.geometry.color import to_linear
from sightcull.render.asset_cache import AssetCache, Copy
from sightcull.render.uploader import Ration, Uploader
from sightcull.render.variants import ATTRIBUTES, MeshLayout


class MeshCopy(Copy):
    layout: MeshLayout
    vertices: wgpu.GPUBuffer = None
    index_format: str
    sent = 0  # vertices

    def __init__(self) -> None:
        self.indices: dict[bool, wgpu.GPUBuffer] = {}  # by whether they are in the order of the clusters

    def destroy(self) -> None:
        for buffer in (self.vertices, *self.indices.values()):
            if buffer is not None:
                buffer.destroy()


class Meshes(AssetCache[MeshCopy]):
    def __init__(self, uploader: Uploader) -> None:
        super().__init__(MeshCopy)
        self._uploader = uploader

    def copy_of(self, mesh: Mesh) -> MeshCopy:
        copy = self.claim(mesh, version=0)
        if copy.version is None:
            self._upload(mesh, copy, lambda count, _: count)
        return copy

    def send_ahead(self, mesh: Mesh, ration: Ration) -> bool:
        """Returns whether the GPU has all of it."""
        if not len(mesh.indices):
            return True
        copy = self.claim(mesh, version=0)
        if copy.version is None:
            self._upload(mesh, copy, ration)
        if copy.version is not None and not copy.indices and ration(1, mesh.indices.nbytes):
            self.geometry(mesh, copy, clustered=None)
        return bool(copy.indices)

    def geometry(
        self, mesh: Mesh, copy: MeshCopy, *, clustered: bool | None
    ) -> tuple[wgpu.GPUBuffer, wgpu.GPUBuffer, str, int]:
        """The mesh's fields of a `DrawState`. `clustered` is None where any order of triangles will do."""
        if clustered is None:
            clustered = next(iter(copy.indices), mesh._is_split)
        count = mesh.indices.size
        if clustered not in copy.indices:
            indices = np.zeros(count + count % 2, copy.index_format)  # writes are multiples of 4 bytes
            indices[:count] = (mesh._clustered() if clustered else mesh).indices.ravel()
            copy.indices[clustered] = self._uploader.new_buffer(indices, "INDEX")
        return copy.vertices, copy.indices[clustered], copy.index_format, count

    def _upload(self, mesh: Mesh, copy: MeshCopy, ration: Ration) -> None:
        columns = {name: column for name in ATTRIBUTES if (column := getattr(mesh, name)) is not None}
        count, stride = len(mesh.positions), 4 * sum(ATTRIBUTES[name] for name in columns)
        part = slice(copy.sent, copy.sent + ration(count - copy.sent, stride))
        if part.stop == part.start:
            return
        if copy.vertices is None:
            copy.layout = MeshLayout(mesh.mode, tuple(columns))
            copy.vertices = self._uploader.empty_buffer(count * stride, "VERTEX")
            # Index 0xFFFF is avoided, because some back ends always take it for the end of a strip.
            copy.index_format = "uint16" if count <= 0xFFFF else "uint32"
        columns = {name: column[part] for name, column in columns.items()}
        if (colors := columns.get("colors")) is not None:
            columns["colors"] = np.column_stack([to_linear(colors[:, :3]), colors[:, 3]])
        vertices = np.ascontiguousarray(np.concatenate(list(columns.values()), axis=1, dtype=np.float32))
        self._uploader.write_buffer(copy.vertices, vertices, part.start * stride)
        copy.sent, copy.version = part.stop, 0 if part.stop == count else None
