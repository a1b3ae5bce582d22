import math
import pickle

import numpy as np
import pytest
from PIL import Image

import sightcull as sc

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def test_a_mesh_owns_its_arrays_and_bounds_only_what_it_uses():
    positions = np.array([*TRIANGLE, (99, 99, 99)], np.float32)
    mesh = sc.Mesh(positions, [0, 1, 2])
    positions[:] = 7
    assert mesh.bounds.tolist() == [[0, 0, 0], [1, 1, 0]]
    assert mesh.positions[1].tolist() == [1, 0, 0]
    for each in (mesh, pickle.loads(pickle.dumps(mesh))):
        assert each.indices.tolist() == [[0, 1, 2]]
        with pytest.raises(ValueError, match="read-only"):
            each.indices[0] = 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"indices": [0, 1, 3]}, "index 3 is out of range"),
        ({"indices": [0, 1, -1]}, "index -1"),
        ({"indices": [0, 1]}, "multiple of 3"),
        ({"indices": [0.0, 1.0, 2.0]}, "integers"),
        ({"normals": [(0, 0, 1)]}, "normals must have shape"),
        ({"uvs": [(0, 0), (0, math.nan), (0, 0)]}, r"uvs\[1, 1\] is nan"),
        ({"colors": [(255, 0, 0)] * 3}, "between 0 and 1"),
        ({"mode": "quads"}, "mode"),
    ],
)
def test_an_inconsistent_mesh_is_refused(options, cause):
    with pytest.raises(sc.SightcullError, match=cause):
        sc.Mesh(TRIANGLE, **options)


@pytest.mark.parametrize(("mesh", "volume"), [(sc.box((1, 2, 3)), 6), (sc.sphere(1, segments=128), 4.18)])
def test_solid_shapes_are_closed_and_face_outward(mesh, volume):
    assert np.linalg.det(mesh.positions[mesh.indices]).sum() / 6 == pytest.approx(volume, abs=0.01)
    assert ((mesh.positions * mesh.normals).sum(axis=1) > 0).all()


def test_equal_shapes_are_one_mesh():
    assert sc.box(2) is sc.box((2, 2, 2))
    assert sc.plane((2, 4)).bounds.tolist() == [[-1, 0, -2], [1, 0, 2]]


def test_textures_come_from_arrays_and_files_alike(tmp_path):
    grey = np.array([[0, 51], [102, 255]], np.uint8)
    Image.fromarray(grey).save(tmp_path / "grey.png")
    for source in (grey, grey / 255, tmp_path / "grey.png", (tmp_path / "grey.png").read_bytes()):
        assert sc.Texture(source).pixels[1].tolist() == [[102, 102, 102, 255], [255] * 4]


def test_a_bad_image_names_its_file(tmp_path):
    (tmp_path / "bad.png").write_bytes(b"\x89PNG\r\n\x1a\n and no more")
    for name in ("bad.png", "absent.png"):
        with pytest.raises(sc.FormatError, match=name):
            sc.Texture(tmp_path / name)


def test_a_refused_edit_changes_neither_texture_nor_material():
    texture, material = sc.Texture(np.zeros((2, 2), np.uint8)), sc.Material(roughness=0.25)
    with pytest.raises(ValueError, match="do not fit"):
        texture.update(np.ones((2, 2)), at=(1, 0))
    with pytest.raises(ValueError, match="roughness"):
        material.roughness = 2
    assert not texture.pixels[..., :3].any()
    assert material.roughness == 0.25
