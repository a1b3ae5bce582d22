"""Frames of real scenes: the same with and without culling, and the same as the renderer's."""

import os

import numpy as np
import pytest
from adapters.surfaces import noise, picture_of_frame
from flat_oracle import assert_alike

import sightcull as sc

SIZE = (96, 64)


@pytest.fixture(scope="module")
def renderer():
    try:
        renderer = sc.Renderer()
    except sc.GpuError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    with renderer:
        yield renderer


def random_scene(rng):
    scene = sc.Scene(background=(0.2, 0.3, 0.4, rng.choice([0, 0.5, 1])))
    textures = [sc.Texture(noise(rng, 16, 16), filter=filter) for filter in ("linear", "nearest")]
    scene.add(sc.Sprite(textures[0], repeat=(True, False), parallax=(0.5, 0.5), scale=2))
    scene.add(sc.Sprite(size=(20, 5), color=(1, 0, 0, 0.5), screen_fixed=True, screen_anchor=(0.5, 0.1)))
    parents = [scene.add(sc.Node2D())]
    for _ in range(4):
        options = {"rotation": rng.choice([0, 0.4]), "tint": rng.uniform(0.7, 1, 4)}
        parents.append(parents[-1].add(sc.Node2D(clip=((-90, -40), (30, 80)), **options)))
    for _ in range(150):
        texture = [*textures, None][rng.integers(3)]
        if rng.random() < 0.2:
            node = sc.Polygon([(0, 0), (25, 3), (9, 9), (4, 22)], texture=texture)
        else:
            node = sc.Sprite(texture, size=8, flip_x=rng.random() < 0.5)
            node.region = (8, 0, 8, 8) if texture and rng.random() < 0.5 else None
        node.position, node.rotation = rng.uniform(-120, 120, 2), rng.choice([0, 0, 1.1])
        node.scale = rng.choice([1, 1, 2, -1.7], 2)
        parents[rng.integers(5)].add(node)
    return scene, textures


def tour(seed):
    rng = np.random.default_rng(seed)
    scene, textures = random_scene(rng)
    for step, zoom in enumerate([1, 2, 0.6, 1.37, 1]):
        textures[step % 2].update(noise(rng, 5, 5), at=(step, 7))
        yield scene, sc.Camera2D(position=rng.uniform(-40, 40, 2), zoom=zoom, rotation=0.3 * (step > 2))


@pytest.mark.parametrize("seed", range(4))
def test_culling_never_changes_the_picture(seed):
    for scene, camera in tour(seed):
        culled, whole = (scene.cull(camera, size=SIZE, culling=each) for each in (None, sc.Culling.OFF))
        assert 2 < culled.stats.drawn < whole.stats.drawn
        np.testing.assert_array_equal(picture_of_frame(culled), picture_of_frame(whole))


@pytest.mark.parametrize("seed", range(4))
def test_the_picture_is_the_renderers(renderer, seed):
    for scene, camera in tour(seed):
        frame = scene.cull(camera, size=SIZE)
        assert_alike(picture_of_frame(frame), renderer.render(frame), tolerance=4)
