import numpy as np
import pytest
from bake.samples import noise, save, sheet

import sightcull as sc
from sightcull.bake.pictures import Role
from sightcull.bake.scaling import scaled
from sightcull.formats.level_files import read_level_file


def mean_of(*texels, role):
    return scaled(np.array([texels], np.uint8), [(1, 1)], role)[0][0, 0].tolist()


def test_colour_is_averaged_in_linear_light_and_data_as_it_is():
    black, white = (0, 0, 0, 255), (255, 255, 255, 255)
    assert mean_of(black, white, role=Role(color=True)) == [188, 188, 188, 255]
    assert mean_of(black, white, role=Role(data=True)) == [128, 128, 128, 255]


def test_clear_texels_lend_no_colour_unless_a_material_shows_it():
    red, clear_blue = (255, 0, 0, 255), (0, 0, 255, 0)
    assert mean_of(red, clear_blue, role=Role(color=True, alpha=True)) == [255, 0, 0, 128]
    assert mean_of(red, clear_blue, role=Role(color=True, alpha=True, solid=True)) == [188, 0, 188, 128]


def test_normals_keep_their_length():
    left, right = (37, 128, 218, 255), (218, 128, 218, 255)
    assert mean_of(left, right, role=Role(normal=True)) == [128, 128, 255, 255]


@pytest.mark.parametrize("tiled", [False, True])
def test_the_background_of_an_atlas_stays_out_of_its_islands(bake, tmp_path, out, tiled):
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[:21, :21] = 200
    mesh = sheet(1, uvs=lambda uvs: uvs * (3 if tiled else 20.5 / 64))
    source = save(tmp_path / "a.glb", mesh, sc.Material(texture=sc.Texture(pixels, filter="nearest")))
    bake(source, texture_sizes=(8, 16, 32, 64))
    [(_, material)] = read_level_file(out / "a-thumb.glb")
    assert material.texture.pixels[..., :3].min() == (0 if tiled else 200)


def test_textures_step_down_in_shape_and_the_largest_is_the_original(bake, tmp_path, out):
    source = save(tmp_path / "a.glb", sheet(1), sc.Material(texture=sc.Texture(noise(200)[:100])))
    bake(source, texture_sizes=(16, 512, 2048, 4096))
    textures = [
        read_level_file(out / f"a-{each}.glb")[0][1].texture for each in ("thumb", "low", "medium", "high")
    ]
    assert [texture.size for texture in textures] == [(16, 8), (50, 25), (100, 50), (200, 100)]
    assert textures[-1]._image.current.encoded in source.read_bytes()


def test_texel_size_is_surface_over_texels_and_follows_the_transform(bake, tmp_path):
    material = sc.Material(texture=sc.Texture(noise(64)).mapped(scale=(2, 2)))
    [model] = bake(save(tmp_path / "a.glb", sc.plane(8), material), texture_sizes=(8, 16, 32, 64)).models
    assert [level.texel_size for level in model.levels] == pytest.approx([8 / 16, 8 / 32, 8 / 64, 8 / 128])


def test_lost_vertex_colours_count_although_the_shape_is_exact(bake, tmp_path):
    mural = sheet(24, colors=lambda uvs: np.column_stack([uvs**2, uvs[:, 0]]))
    [model] = bake(save(tmp_path / "a.glb", mural)).models
    assert [level.error for level in model.levels] == [0] * 4
    assert model.levels[0].texel_size > model.levels[2].texel_size > model.levels[3].texel_size == 0
