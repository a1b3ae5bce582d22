"""The scene's nodes as a document's columns.

A document's node has one transform without shear, and is at most one model, camera or light. Whatever a glTF
node holds beyond that goes into nameless nodes below it.
"""

from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.assets.document import ColoredLight, Document
from sightcull.assets.mesh import Mesh
from sightcull.assets.summary import world_matrices
from sightcull.errors import FormatError
from sightcull.formats.gltf.animations import Animations
from sightcull.formats.gltf.bending import Bending
from sightcull.formats.gltf.cameras import read_lens
from sightcull.formats.gltf.hierarchy import stray_joints
from sightcull.formats.gltf.lights import read_light
from sightcull.formats.gltf.lod.plans import Plan, Plans
from sightcull.formats.gltf.models import Models
from sightcull.formats.gltf.poses import Poses, instance_count, instance_poses, node_poses, rest_poses
from sightcull.formats.gltf.schema import LARGEST_FLOAT32
from sightcull.formats.gltf.skins import Skeletons
from sightcull.formats.gltf.source import Source
from sightcull.formats.gltf.tracks import Tracks
from sightcull.geometry.viewpoint import Lens

Rows = NDArray[np.intp]
RowOf = dict[int, int]  # by node of the file

_BYTES_PER_NODE = 400  # what a node may cost once it is in a scene
_STRAY = "it is not in the scene, but is added without its mesh, camera or light, as a skin needs it"


class Tree:
    """Rows are added in blocks: the file's nodes first, then cameras, lights, instances and primitives."""

    def __init__(self, source: Source, models: Models, plans: Plans | None) -> None:
        self._source = source
        self._accessors = models.accessors
        self._models = models
        self._plans = plans
        self._count = 0
        self._parents: list[Rows] = []
        self._poses: list[Poses] = []
        self._drawn: list[tuple[Rows, ArrayLike]] = []  # rows, and their models
        self.streamed: dict[int, Plan] = {}  # by row; the document has no model for these

    def document(self, format: str, root_name: str, in_scene: list[int], file_parents: list[int]) -> Document:
        source, plans = self._source, self._plans
        if plans:
            in_scene = [index for index in in_scene if index not in plans.absorbed]
        strays = stray_joints(source.gltf, in_scene, file_parents)
        if strays:
            source.warnings.add(f"nodes[{strays[0]}]", _STRAY)
        named_rows, holders = self._add_file_nodes(in_scene + strays, file_parents)
        cameras = self._add_cameras(in_scene, holders)
        lights = self._add_lights(in_scene, holders, cameras)
        bending = Bending(source, Skeletons(source, self._accessors, holders))
        self._add_meshes(
            self._add_streamed(in_scene, holders, plans) if plans else in_scene, holders, bending
        )
        animations = Animations(source, Tracks(source, self._accessors), bending, named_rows, holders).read()

        names = [root_name] + [""] * (self._count - 1)
        for index, row in named_rows.items():
            names[row] = source.gltf.nodes[index].name or ""
        model_of = np.full(self._count, -1, np.int32)
        for rows, models in self._drawn:
            model_of[rows] = models
        positions, rotations, scales = (np.concatenate(blocks) for blocks in zip(*self._poses, strict=True))
        document = Document(
            format=format,
            names=names,
            parents=np.concatenate(self._parents).astype(np.int32),
            positions=np.ascontiguousarray(positions),
            rotations=np.ascontiguousarray(rotations),
            scales=np.ascontiguousarray(scales),
            model_of=model_of,
            models=self._models.distinct(),
            cameras=cameras,
            warnings=source.warnings.lines(),
            skins=bending.skins,
            morph_weights=bending.morph_weights,
            animations=animations,
            lights=lights,
        )
        _refuse_overflow(document, {row: index for index, row in named_rows.items()})
        return document

    def _add(self, parents: ArrayLike, poses: Poses | None = None) -> Rows:
        parents = np.asarray(parents, np.intp)
        self._parents.append(parents)
        self._poses.append(rest_poses(len(parents)) if poses is None else poses)
        self._count += len(parents)
        return np.arange(self._count - len(parents), self._count)

    def _add_file_nodes(self, indices: list[int], file_parents: list[int]) -> tuple[RowOf, RowOf]:
        """The rows with the nodes' names, and the rows that hold their content."""
        poses, sheared, inner_rotations = node_poses(self._source, indices)
        holders = np.cumsum(1 + sheared)
        named = holders - sheared
        inner = holders[sheared]
        holder_of = np.zeros(len(file_parents) + 1, np.intp)  # the extra entry maps "no parent" to the root
        holder_of[indices] = holders

        count = 1 + len(named) + len(inner)
        parents = np.full(count, -1)
        parents[named] = holder_of[np.array(file_parents, np.intp)[indices]]
        parents[inner] = inner - 1
        columns = Poses(*(column.copy() for column in rest_poses(count)))
        for column, values in zip(columns, poses, strict=True):
            column[named] = values
        columns.rotations[inner] = inner_rotations
        self._add(parents, columns)
        return dict(zip(indices, named.tolist(), strict=True)), dict(
            zip(indices, holders.tolist(), strict=True)
        )

    def _add_cameras(self, indices: list[int], holders: RowOf) -> dict[int, Lens]:
        cameras = {}
        for index in indices:
            node, row = self._source.gltf.nodes[index], holders[index]
            if node.camera is None:
                continue
            if lens := read_lens(self._source, node.camera, f"nodes[{index}].camera"):
                cameras[row if node.mesh is None else int(self._add([row])[0])] = lens
        return cameras

    def _add_lights(
        self, indices: list[int], holders: RowOf, cameras: dict[int, Lens]
    ) -> dict[int, ColoredLight]:
        lights, read = {}, cache(partial(read_light, self._source))
        for index in indices:
            node, row = self._source.gltf.nodes[index], holders[index]
            if (use := node.extensions.light) and (light := read(use.light)):
                is_free = node.mesh is None and row not in cameras
                lights[row if is_free else int(self._add([row])[0])] = light
        return lights

    def _add_streamed(self, indices: list[int], holders: RowOf, plans: Plans) -> list[int]:
        """The nodes that are left."""
        for index, plan in plans.of_node.items():
            row = holders[index]
            rows = self._add_instances(index, row).tolist() if index in plans.instanced else [row]
            self.streamed |= dict.fromkeys(rows, plan)
        return [index for index in indices if index not in plans.of_node]

    def _add_meshes(self, indices: list[int], holders: RowOf, bending: Bending) -> None:
        parts_of: dict[int, list[tuple[int, Mesh]]] = {}
        users_of: dict[int, list[int]] = {}
        for index in indices:
            node = self._source.gltf.nodes[index]
            if node.mesh is None:
                continue
            if node.mesh not in parts_of:
                parts_of[node.mesh] = self._models.of_mesh(node.mesh, f"nodes[{index}].mesh")
                users_of[node.mesh] = []
            if node.extensions.instancing is None:
                users_of[node.mesh].append(index)
            elif len(instances := self._add_instances(index, holders[index])):
                parts = parts_of[node.mesh]
                drawn = self._draw(instances, parts, f"nodes[{index}]")
                bending.add([index], [mesh for _, mesh in parts], drawn[None])
        for number, users in users_of.items():
            parts, rows = parts_of[number], np.array([holders[index] for index in users], np.intp)
            drawn = self._draw(rows, parts, f"meshes[{number}]")
            bending.add(users, [mesh for _, mesh in parts], drawn[:, None])

    def _add_instances(self, index: int, row: int) -> Rows:
        instancing = self._source.gltf.nodes[index].extensions.instancing
        assert instancing is not None
        place = f"nodes[{index}].extensions.EXT_mesh_gpu_instancing"
        count = instance_count(self._accessors, instancing, place)
        self._afford(count, f"{place}: {count:,} instances")
        poses = instance_poses(self._source, self._accessors, instancing, count, place)
        return self._add(np.full(count, row), poses)

    def _afford(self, nodes: int, what: str) -> None:
        self._source.allowance.add_nodes(nodes, what)
        self._source.allowance.spend(nodes * _BYTES_PER_NODE, what)

    def _draw(self, rows: Rows, parts: list[tuple[int, Mesh]], place: str) -> Rows:
        """For each of `rows`, the row that draws each part."""
        models, shape = [model for model, _ in parts], (len(rows), len(parts))
        if len(models) == 1:
            self._drawn.append((rows, models[0]))
            return rows.reshape(shape)
        count = len(rows) * len(models)
        self._afford(count, f"{place}: {count:,} models")
        children = self._add(rows.repeat(len(models)))
        self._drawn.append((children, np.tile(models, len(rows))))
        return children.reshape(shape)


def _refuse_overflow(document: Document, index_of: dict[int, int]) -> None:
    """Every number can be in range while their product down a branch is not."""
    # Even all nodes in one branch would seldom come near, which is quicker to tell.
    growth = np.maximum(np.abs(document.scales), 1).prod()
    if growth * (1 + np.abs(document.positions).sum()) < LARGEST_FLOAT32 / 2:
        return
    fits = (np.abs(world_matrices(document)) <= LARGEST_FLOAT32).all(axis=(1, 2))
    if not fits.all():
        row = int(fits.argmin())
        while row not in index_of:
            row = int(document.parents[row])
        raise FormatError(f"nodes[{index_of[row]}]: its world transform is too large for 32-bit numbers")
