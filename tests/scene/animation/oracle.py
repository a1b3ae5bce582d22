"""Animation by the book, in plain NumPy, and what a frame says about the same vertices."""

import numpy as np

import sightcull as sc
from sightcull._drawlist.drawlist import CELL_METRES
from sightcull.geometry.transforms import compose


def mix(property, a, b, share):
    if property != "rotation":
        return a + (b - a) * share
    b = -b if a @ b < 0 else b
    angle = 2 * np.arctan2(np.linalg.norm(a - b), np.linalg.norm(a + b))
    if angle < 1e-12:
        return a
    return (a * np.sin((1 - share) * angle) + b * np.sin(share * angle)) / np.sin(angle)


def sample(track, time):
    times, cubic = track.times, track.interpolation == "cubic"
    values = track.values[:, 1] if cubic else track.values
    key = np.searchsorted(times, time, side="right") - 1
    if key < 0 or key == len(times) - 1 or track.interpolation == "step":
        return values[max(key, 0)]
    length = times[key + 1] - times[key]
    t = (time - times[key]) / length
    if not cubic:
        return mix(track.property, values[key], values[key + 1], t)
    value = (2 * t**3 - 3 * t**2 + 1) * values[key] + (-2 * t**3 + 3 * t**2) * values[key + 1]
    value += length * (
        (t**3 - 2 * t**2 + t) * track.values[key, 2] + (t**3 - t**2) * track.values[key + 1, 0]
    )
    return value / np.linalg.norm(value) if track.property == "rotation" else value


def rest_pose(document):
    """A pose has a value for each (node, property)."""
    columns = {"position": document.positions, "rotation": document.rotations, "scale": document.scales}
    pose = {(node, name): value for name, column in columns.items() for node, value in enumerate(column)}
    return pose | {(node, "morph_weights"): weights for node, weights in document.morph_weights.items()}


def clip_pose(document, clip, time):
    _, nodes, tracks = document.animations[clip]
    animated = {
        (node, track.property): sample(track, time) for node, track in zip(nodes, tracks, strict=True)
    }
    return rest_pose(document) | animated


def blend(old, new, share):
    return {key: mix(key[1], old[key], new[key], share) for key in old}


def bent(mesh, weights, matrices):
    """World positions, given one matrix, or one for each joint."""
    points = mesh.positions.astype(np.float64)
    for weight, moves in zip(weights, mesh._morphs.positions if mesh._morphs else (), strict=True):
        points = points + weight * moves.astype(np.float64)
    points = np.column_stack([points, np.ones(len(points))])
    if matrices.ndim == 2:
        return points @ matrices[:3].T
    joints, shares = mesh._influences
    shares = shares / shares.sum(axis=1, keepdims=True, dtype=np.float64)
    return np.einsum("vk,vkij,vj->vi", shares, matrices[joints, :3], points, optimize=True)


def square(matrices):
    return np.concatenate([matrices, np.broadcast_to((0, 0, 0, 1), (len(matrices), 1, 4))], axis=1)


def document_vertices(document, pose, placement):
    """By node."""
    count = len(document.names)
    worlds = compose(
        *([pose[node, name] for node in range(count)] for name in ("position", "rotation", "scale"))
    )
    worlds[0] = placement
    for node in range(1, count):
        worlds[node] = worlds[document.parents[node]] @ worlds[node]
    vertices = {}
    for node in np.flatnonzero(document.model_of >= 0).tolist():
        skin, (mesh, _) = document.skins.get(node), document.models[document.model_of[node]]
        matrices = worlds[node] if skin is None else worlds[skin.joints] @ square(skin.inverse_binds)
        vertices[node] = bent(mesh, pose.get((node, "morph_weights"), ()), matrices)
    return vertices


def drawn_vertices(scene):
    """By model: the world positions that the GPU is told to make, for all that is shown."""
    frame = scene.cull(sc.Camera3D(), culling=sc.Culling.OFF, passive=True)
    drawn, models, vertices = frame._draw_list, list(frame.visible), {}
    for batch in drawn.batches:
        for place in range(batch.start, batch.stop):
            matrix, weights = np.eye(4), ()
            matrix[:3] = drawn.instances["matrix"][place]
            volume = np.linalg.det(matrix)
            assert batch.mirrored == (volume < 0) or abs(volume) <= 1e-6 * abs(matrix[:3, :3]).max() ** 3
            matrix[:3, 3] += drawn.instances["cell"][place] * CELL_METRES
            if batch.posing is not None:
                first, joints, targets = batch.posing
                run = drawn.poses[first + (place - batch.start) * batch.posing.rows :].astype(np.float64)
                weights = run[3 * joints :].ravel()[:targets]
                matrix = matrix @ square(run[: 3 * joints].reshape(-1, 3, 4)) if joints else matrix
            vertices[models[place]] = bent(batch.mesh, weights, matrix)
    return vertices


def box_of(model):
    return model._sc_home.index.boxes_of(np.array([model._sc_row], np.int32))[0].astype(np.float64)


def check_vertices(model, drawn, expected):
    """They agree to float32's precision at the model's size, and the index holds them."""
    size = np.ptp(expected, axis=0).max()
    np.testing.assert_allclose(drawn, expected, rtol=0, atol=1e-5 * (1 + size))
    (low, high), used = box_of(model), np.unique(model.mesh.indices)
    for points in (drawn[used], expected[used]):
        assert (low <= points).all() and (points <= high).all()
