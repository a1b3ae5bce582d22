"""What every document promises, whatever file it came from."""

import os

import numpy as np

from sightcull.assets.summary import summarize
from sightcull.errors import FormatError
from sightcull.formats.reading import read_document

ROUNDS = int(os.environ.get("SIGHTCULL_MUTATIONS", "500"))
WIDTHS = {"position": 3, "rotation": 4, "scale": 3}


def read(gltf, *warnings):
    """A sound document that has just these warnings, each given by some of its words."""
    document = gltf.read()
    assert_sound(document)
    assert len(document.warnings) == len(warnings), document.warnings
    assert all(words in line for words, line in zip(warnings, document.warnings, strict=True))
    return document


def loads(path):
    """False if it is refused in one line that names it."""
    try:
        document = read_document(path)
    except FormatError as error:
        assert str(error).startswith(f"{path}: ")
        assert str(error).replace("\N{NO-BREAK SPACE}", "").isprintable()
        return False
    assert_sound(document)
    bounds = summarize(document).bounds
    assert bounds is None or np.isfinite(bounds).all()
    return True


def assert_sound(document):
    count = len(document.names)
    assert document.parents[0] == -1
    assert ((document.parents >= 0) & (document.parents < np.arange(count)))[1:].all()
    assert np.isfinite(np.column_stack([document.positions, document.scales])).all()
    assert np.abs(np.linalg.norm(document.rotations, axis=1) - 1).max() < 1e-12
    assert all(document.model_of[node] == -1 for node in document.cameras)
    for node, light in document.lights.items():
        assert document.model_of[node] == -1
        assert node not in document.cameras
        assert_sound_light(*light)
    meshes = {node: document.models[model][0] for node, model in enumerate(document.model_of) if model >= 0}
    for mesh, _ in document.models:
        assert_sound_mesh(mesh)
    for node, skeleton in document.skins.items():
        assert meshes[node]._influences.joints.max() < len(skeleton.joints)
        assert_array(skeleton.joints, np.int32, (len(skeleton.joints),))
        assert_array(skeleton.inverse_binds, np.float64, (len(skeleton.joints), 3, 4))
        assert ((skeleton.joints > 0) & (skeleton.joints < count)).all()
    assert set(document.morph_weights) == {node for node, mesh in meshes.items() if mesh._morphs}
    for node, weights in document.morph_weights.items():
        assert_array(weights, np.float64, (len(meshes[node]._morphs.names),))
    for node, ladder in document.ladders.items():
        assert 0 < node < count
        assert document.model_of[node] == -1
        assert node not in document.cameras.keys() | document.lights.keys()
        assert_sound_ladder(ladder)
    names = [clip.name for clip in document.animations]
    assert len(set(names) - {""}) == len(names)
    for clip in document.animations:
        targets = {(node, track.property) for node, track in zip(clip.nodes, clip.tracks, strict=True)}
        assert len(targets) == len(clip.tracks) > 0
        for node, track in zip(clip.nodes, clip.tracks, strict=True):
            assert 0 < node < count
            assert_sound_track(track, WIDTHS.get(track.property) or len(document.morph_weights[node]))


def assert_sound_ladder(ladder):
    """Each level also loads, or fails in one line."""
    flaws = [level._flaw for level in ladder.levels]
    assert len(flaws) > 1
    assert np.isfinite(flaws).all()
    assert (np.diff(flaws) < 0).all()
    assert np.isfinite(ladder.bounds).all()
    for level in ladder.levels[1:]:
        try:
            level._content(ladder.base).unpack()
        except FormatError as error:
            assert str(error).replace("\N{NO-BREAK SPACE}", "").isprintable()


def assert_array(array, dtype, shape):
    assert (array.dtype, array.shape) == (dtype, shape)
    assert array.flags.c_contiguous
    assert not array.flags.writeable
    assert np.isfinite(array).all()


def assert_sound_light(settings, color):
    assert len(color) == 4
    assert all(0 <= channel <= 1 for channel in color)
    assert 0 <= settings.intensity < 3.5e38
    assert settings.range > 0
    assert 0 <= settings.inner_angle <= settings.half_angle
    assert 0 < settings.half_angle <= np.pi


def assert_sound_mesh(mesh):
    count = len(mesh.positions)
    if mesh._influences:
        joints, weights = mesh._influences
        assert joints.shape[1] in (4, 8)
        assert_array(joints, np.uint16, (count, joints.shape[1]))
        assert_array(weights, np.float32, joints.shape)
        assert weights.min() >= 0
        assert np.abs(weights.sum(axis=1) - 1).max() < 1e-6
        assert not joints[weights == 0].any()
    if mesh._morphs:
        for offsets, base in zip(mesh._morphs, (mesh.positions, mesh.normals, mesh.tangents), strict=False):
            if offsets is not None:
                assert_array(offsets, np.float32, (len(mesh._morphs.names), len(base), 3))
        assert all(isinstance(name, str) for name in mesh._morphs.names)


def assert_sound_track(track, width):
    keys, cubic = len(track.times), track.interpolation == "cubic"
    assert keys > 0
    assert_array(track.times, np.float64, (keys,))
    assert_array(track.values, np.float64, (keys, 3, width) if cubic else (keys, width))
    assert (np.diff(track.times, prepend=0) >= 0).all()
    if track.property == "rotation":
        assert np.abs(np.linalg.norm(track.values[:, 1] if cubic else track.values, axis=1) - 1).max() < 1e-12
