"""Bent meshes and their poses, and the same meshes deformed in plain NumPy."""

from typing import NamedTuple

import numpy as np
from render.lists import camera, frame, group, lights, sun

from sightcull._drawlist.drawlist import Posing
from sightcull.assets.deformation import Influences, Morphs
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import sphere
from sightcull.geometry.transforms import compose

DAYLIGHT = lights(sun((1, 2, 3), 2), sun((-3, -1, 1), (1, 0.5, 0.2)), sky=0.3, ground=0.1)
VIEW = camera((0, 0, 3), size=(64, 64))


class Pose(NamedTuple):
    joints: np.ndarray = np.zeros((0, 3, 4))
    weights: np.ndarray = np.zeros(0)

    def rows(self):
        """What fills up the last row of weights means nothing, so it is not 0."""
        weights = np.pad(self.weights, (0, -len(self.weights) % 4), constant_values=7)
        return np.concatenate([self.joints.reshape(-1, 4), weights.reshape(-1, 4)], dtype=np.float32)


def bent_ball(random, *, influences=4, joints=9, targets=5, mode="triangles", normals=True, morphed=3):
    """The targets move the first `morphed` of its positions, normals and tangents."""
    ball = sphere(segments=8)
    count = len(ball.positions)
    around = np.cross((0.1, 1, 0.2), ball.normals)
    indices = {"triangles": ball.indices, "lines": ball.indices[:, :2], "points": None}[mode]
    shading = {"normals": ball.normals, "tangents": np.column_stack([around, np.ones(count)])}
    mesh = Mesh(ball.positions, indices, mode=mode, uvs=ball.uvs, **(shading if normals else {}))
    skin = morphs = None
    if influences:
        weights = random.random((count, influences)) * (random.random((count, influences)) < 0.7)
        weights[:, -1] += 0.1
        weights /= weights.sum(axis=1, keepdims=True)
        places = random.integers(0, joints, weights.shape) * (weights > 0)
        skin = Influences(places.astype(np.uint16), weights.astype(np.float32))
    if targets:
        offsets = [
            random.normal(0, size, (targets, count, 3)).astype(np.float32) for size in (0.03, 0.2, 0.2)
        ]
        morphs = Morphs(*offsets[:morphed], *[None] * (3 - morphed), ("",) * targets)
    return mesh._bent_by(skin, morphs)


def random_pose(random, *, joints=9, targets=5, scale=(1.5, 0.7, 1)):
    """Joints that differ too little to turn the mesh inside out. Some weights are 0 and some negative."""
    rotations = random.normal(size=4) + random.normal(0, 0.08, (joints, 4))
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    scales = scale * random.uniform(0.9, 1.1, (joints, 3))
    matrices = compose(random.normal(0, 0.05, (joints, 3)), rotations, scales)[:, :3]
    return Pose(matrices, random.uniform(-0.5, 1, targets) * (random.random(targets) < 0.7))


def deformed(mesh, pose):
    """Triangles that the joints mirror are wound the other way, so that their fronts stay outside."""
    columns = {"positions": mesh.positions, "normals": mesh.normals, "tangents": mesh.tangents}
    columns = {name: column.astype(float) for name, column in columns.items() if column is not None}
    for name, column in columns.items():
        if len(pose.weights) and (offsets := getattr(mesh._morphs, name)) is not None:
            column[:, :3] += np.tensordot(pose.weights, offsets, 1)
    indices = mesh.indices
    if len(pose.joints):
        places, weights = mesh._influences
        blend = np.einsum("vi,virc->vrc", weights, pose.joints[places])
        axes = blend[:, :, :3]
        signs = np.where(np.linalg.det(axes) < -1e-9, -1, 1)
        for name, column in columns.items():
            matrices = np.linalg.pinv(axes).swapaxes(1, 2) if name == "normals" else axes
            column[:, :3] = np.einsum("vrc,vc->vr", matrices, column[:, :3])
        columns["positions"] += blend[:, :, 3]
        if "tangents" in columns:
            columns["tangents"][:, 3] *= signs
        if mesh.mode == "triangles":
            indices = np.where(signs[indices[:, :1]] < 0, indices[:, ::-1], indices)
    return Mesh(indices=indices, mode=mesh.mode, uvs=mesh.uvs, uvs2=mesh.uvs2, colors=mesh.colors, **columns)


def posed_frame(*pairs, gap=0, view=VIEW):
    """Of groups, each with a pose for every instance or None. `gap` rows of NaN precede its poses."""
    groups, rows = [], []
    for each, poses in pairs:
        if poses is not None:
            rows.append(np.full((gap, 4), np.nan, np.float32))
            posing = Posing(sum(map(len, rows)), len(poses[0].joints), len(poses[0].weights))
            rows += [pose.rows() for pose in poses]
            each = each._replace(batch=each.batch._replace(posing=posing))
        groups.append(each)
    shown = frame(*groups, view=view, lighting=DAYLIGHT)
    shown._draw_list = shown._draw_list._replace(poses=np.concatenate(rows) if rows else None)
    return shown


def oracle_frame(*pairs, view=VIEW):
    """The same picture with no poses: each posed instance has a mesh of its own."""
    groups = []
    for each, poses in pairs:
        if poses is None:
            groups.append(each)
        for place, pose in enumerate(poses or ()):
            batch = each.batch._replace(mesh=deformed(each.batch.mesh, pose))
            groups.append(each._replace(batch=batch, instances=each.instances[place : place + 1]))
    return frame(*groups, view=view, lighting=DAYLIGHT)


def alone(mesh, pose, material=None):
    return group(material, mesh=mesh), [pose]
