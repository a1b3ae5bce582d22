import weakref
from unittest.mock import Mock

import numpy as np
import pytest
from render.costs import NEXT_TO_NOTHING, live
from render.lists import BLUE, RED, camera, frame, group, lights, quad_with, records, sun

from sightcull.assets.material import Material
from sightcull.assets.shapes import box, sphere
from sightcull.assets.texture import Texture
from sightcull.render.renderer import Renderer

DAYLIGHT = lights(sun((1, 2, 3), 2), sky=0.3)


def scattered(random, count, *, reach=2.0, scale=0.3):
    rotations = random.normal(size=(count, 4))
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    places, colors = random.uniform(-reach, reach, (count, 3)), random.integers(60, 256, (count, 4))
    return records(places, rotation=rotations, scale=scale, color=colors)


@pytest.mark.parametrize("keys", [np.arange(5000) * 3, np.zeros(5000), -np.arange(5000) * 400_000])
def test_moving_only_the_camera_uploads_next_to_nothing(renderer, keys):
    material = Material(unlit=True, texture=Texture(np.ones((32, 32))))
    crowd = group(material, scattered(np.random.default_rng(0), 5000))
    renderer.render(frame(crowd, view=camera(), keys=keys))
    assert renderer.stats.uploaded_bytes > 5000 * 64 + 32 * 32 * 4
    for eye in [(0, 0, 5), (500, 3, 1)]:
        renderer.render(frame(crowd, view=camera(eye), keys=keys))
        assert renderer.stats.uploaded_bytes < NEXT_TO_NOTHING


def test_scattered_edits_cost_about_their_own_bytes_in_few_writes(renderer, monkeypatch):
    random, material = np.random.default_rng(1), Material(unlit=True)
    crowd = scattered(random, 5000)
    renderer.render(frame(group(material, crowd)))
    queue, writes = renderer._driver.gpu.device.queue, Mock()
    for name in ("write_buffer", "write_texture"):
        writes.attach_mock(Mock(wraps=getattr(queue, name)), name)
        monkeypatch.setattr(queue, name, getattr(writes, name))
    costs = []
    for _ in range(30):
        crowd[random.choice(5000, 1000, replace=False)] = scattered(random, 1000)
        renderer.render(frame(group(material, crowd)))
        costs.append(renderer.stats.uploaded_bytes)
    assert np.median(costs) < 1000 * 64 + 5000 * 4 + NEXT_TO_NOTHING
    assert np.mean(costs) < 2 * 1000 * 64
    assert 30 < len(writes.mock_calls) <= 30 * 5


def test_instances_that_come_back_in_another_order_cost_only_their_slot_numbers(renderer):
    random, material = np.random.default_rng(2), Material(unlit=True)
    crowd = scattered(random, 3000)
    for keys in (np.arange(3000), np.arange(100), random.permutation(3000)):
        renderer.render(frame(group(material, crowd[keys]), keys=keys))
    assert renderer.stats.uploaded_bytes < 3000 * 4 + NEXT_TO_NOTHING


@pytest.mark.parametrize("seed", range(3))
def test_a_warm_renderer_draws_what_a_fresh_one_does(renderer, seed):
    random = np.random.default_rng(seed)
    texture = Texture(random.random((19, 23, 4)))
    materials = [
        Material(),
        Material(texture=texture),
        Material(unlit=True, texture=texture.mapped(scale=(3, 3))),
    ]
    meshes = [box(), sphere(segments=4), quad_with()]
    world, frames = scattered(random, 6000), []
    for _ in range(30):
        edited = random.choice(6000, random.choice([0, 5, 3000]))
        world[edited] = scattered(random, len(edited))
        match random.integers(5):
            case 0:
                texture.update(random.random((4, 5, 4)), at=random.integers(0, 12, 2))
            case 1:
                texture.update(random.random((*random.integers(16, 18, 2), 4)))
            case 2:
                materials[random.integers(3)].color = random.random(4)
            case 3:
                meshes[2] = quad_with(colors=random.random((4, 4)))
        rows = random.choice(6000, random.choice([0, 3, 300, 1500, 5000]))
        groups = [
            group(materials[k], world[part], mesh=meshes[k], blended=k == 2)
            for k, part in enumerate(np.array_split(rows, 3))
        ]
        keys = [rows, rows % 50, random.integers(-(2**31), 2**31, len(rows))][random.choice([0, 0, 1, 2])]
        frames.append(frame(*groups, view=camera(random.normal(size=3) * 4), lighting=DAYLIGHT, keys=keys))
        shown = frames[-1 if random.random() < 0.7 else random.integers(len(frames))]
        with Renderer() as fresh:
            np.testing.assert_array_equal(renderer.render(shown), fresh.render(shown))


@pytest.mark.parametrize("seed", range(3))
def test_objects_out_of_view_and_the_split_into_batches_change_no_pixel(renderer, seed):
    random = np.random.default_rng(seed)
    world, material = scattered(random, 2000, reach=12, scale=1.5), Material()
    view = camera((0, 0, 0), random.normal(size=3), size=(64, 48), far=10)
    planes = view.planes()
    near_view = (world["matrix"][:, :, 3] @ planes[:, :3].T + planes[:, 3] > -1.3).all(axis=1)
    parts = np.array_split(world[near_view], 7)
    culled = frame(*(group(material, part, mesh=box()) for part in parts), view=view, lighting=DAYLIGHT)
    whole = renderer.render(frame(group(material, world, mesh=box()), view=view, lighting=DAYLIGHT))
    assert near_view.mean() < 0.2 and whole[..., :3].any()
    np.testing.assert_array_equal(renderer.render(culled), whole)


def test_each_frame_shows_its_own_version_of_a_material(renderer):
    material = Material(unlit=True, color=(1, 0, 0))
    old = group(material, records((-0.5, 0, 0)))
    material.color = (0, 0, 1)
    new = group(material, records((0.5, 0, 0)))
    assert (renderer.render(frame(new))[:, 7] == BLUE).all()
    assert (renderer.render(frame(old))[:, 0] == RED).all()
    assert (renderer.render(frame(new, old))[:, [0, 7]] == [RED, BLUE]).all()


def test_gpu_copies_die_with_their_assets(renderer):
    renderer.render(frame(group()))
    buffers, textures = live("Buffer"), live("Texture")
    shown = frame(group(Material(unlit=True, texture=Texture([[RED]])), mesh=quad_with()))
    renderer.render(shown)
    assert (live("Buffer"), live("Texture")) == (buffers + 3, textures + 1)
    del shown
    assert (live("Buffer"), live("Texture")) == (buffers, textures)


def test_a_texture_that_a_material_lets_go_of_is_freed(renderer):
    material = Material(unlit=True, texture=Texture([[RED]]))
    renderer.render(frame(group(material)))
    image = weakref.ref(material.texture._image)
    material.texture = None
    assert image() is None


def test_the_spare_copy_of_an_image_is_freed_when_only_one_version_is_shown(renderer):
    material = Material(unlit=True, texture=Texture([[RED]]))
    old = group(material)
    material.texture.update([[BLUE]])
    renderer.render(frame(old, group(material)))
    textures = live("Texture")
    renderer.render(frame(group(material)))
    assert live("Texture") == textures - 1


@pytest.mark.parametrize("closed", [True, False])
def test_a_closed_or_forgotten_renderer_frees_its_memory_while_the_assets_live(backend, closed):
    shown = frame(group(Material(unlit=True, texture=Texture([[RED]]))))
    before = live("Buffer"), live("Texture")
    renderer = Renderer()
    renderer.render(shown)
    assert live("Texture") > before[1]
    if closed:
        renderer.close()
    else:
        del renderer
    assert (live("Buffer"), live("Texture")) == before


def test_batches_that_alternate_look_their_material_up_once_and_keep_their_order(renderer, monkeypatch):
    colors = [RED, BLUE]
    pair = [group(Material(unlit=True, texture=Texture([[color]])), blended=True) for color in colors]
    materials = renderer._driver._painter._materials
    monkeypatch.setattr(materials, "copy_of", Mock(wraps=materials.copy_of))
    for count in (100, 101):
        materials.copy_of.reset_mock()
        pixels = renderer.render(frame(*(pair * 51)[:count]))
        assert (pixels == colors[(count - 1) % 2]).all()
        assert (renderer.stats.draw_calls, materials.copy_of.call_count) == (count, 2)
