"""Camera textures on pygame's surfaces."""

import numpy as np
import pytest
from adapters.surfaces import noise, picture_of_frame

import sightcull as sc


@pytest.mark.parametrize("size", [(3, 5), (24, 10)])
def test_a_2d_view_looks_like_an_ordinary_texture_of_its_picture(size):
    inner, outer = sc.Scene(background=(0, 0.5, 1, 0.5)), sc.Scene()
    inner.add(sc.Sprite(sc.Texture(noise(np.random.default_rng(0), 8, 4)), rotation=0.3))
    camera, gone = inner.add(sc.Camera2D()), inner.add(sc.Camera2D())
    inner.add(sc.Sprite(sc.CameraTexture(gone, size=(2, 2), background=(1, 0, 0)), position=(0, 2)))
    gone.remove()
    sprite = outer.add(sc.Sprite(sc.CameraTexture(camera, size=size, background=inner.background), scale=1.5))
    live = picture_of_frame(outer.cull(sc.Camera2D(), size=(40, 20)))
    sprite.texture = sc.Texture(picture_of_frame(inner.cull(camera, size=size)))
    np.testing.assert_array_equal(live, picture_of_frame(outer.cull(sc.Camera2D(), size=(40, 20))))
    assert (live == (255, 0, 0, 255)).all(axis=2).any()


def test_a_3d_view_is_refused_with_advice():
    scene = sc.Scene()
    scene.add(sc.Sprite(sc.CameraTexture(sc.Camera3D())))
    with pytest.raises(ValueError, match=r"CameraTexture of a Camera3D: use sc\.Renderer"):
        picture_of_frame(scene.cull(sc.Camera2D(), size=(16, 16)))
