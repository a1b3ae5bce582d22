import io

import numpy as np
import pytest
from lod.stand_ins import COLORS, COSTS, add, let_loads_end, settle
from PIL import Image
from render.conftest import renderer  # noqa: F401  # a fixture, found by name

import sightcull as sc
from sightcull.render import ahead, device, images

SIZE = (48, 32)


def noisy(height, width):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 4), np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", compress_level=0)
    texture, ball = sc.Texture(file.getvalue()), sc.sphere()
    colors = np.random.default_rng(0).random((len(ball.positions), 3))
    mesh = sc.Mesh(ball.positions, ball.indices, uvs=ball.uvs, normals=ball.normals, colors=colors)
    return mesh, sc.Material(texture=texture, occlusion_texture=texture, alpha_mode="mask", alpha_cutoff=0.1)


def test_an_upload_is_spread_over_pictures_and_ends_as_a_whole_one_would(
    scene,
    camera,
    renderer,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setattr(ahead, "SLICE_BYTES", (16_000, 16_000))
    levels = [sc.Level(sc.box, error=1), sc.Level(lambda: noisy(91, 150))]
    model, sent = scene.add(sc.Model(levels=levels, position=(0, 0, -1.5))), []
    renderer.render(scene.cull(camera, size=SIZE))
    let_loads_end(scene)
    while model.level == 0:
        renderer.render(scene.cull(camera, size=SIZE))
        sent.append(renderer.stats.uploaded_bytes)
    assert 8 < len(sent) < 30
    assert max(sent) < 18_000
    assert sent[-1] < 1000
    assert model.material.texture._image.current._patchwork is None
    with sc.Renderer() as other:
        for model.position in [(0, 0, -distance) for distance in (0.7, 1.5, 4, 10)]:  # for other mipmaps
            frame = scene.cull(camera, size=SIZE)
            assert np.array_equal(renderer.render(frame), other.render(frame))


@pytest.mark.parametrize("how", ["wait", "stop drawing"])
def test_a_level_that_is_half_uploaded_can_be_shown(scene, camera, renderer, monkeypatch, how):  # noqa: F811
    monkeypatch.setattr(ahead, "SLICE_BYTES", (16_000, 16_000))
    model = add(scene, (0, 0, -1), (0, 3))
    for _ in range(4):
        picture = renderer.render(scene.cull(camera, size=SIZE))
        let_loads_end(scene)
    assert tuple(picture[16, 24, :3]) == COLORS[0]
    for _ in range(10):
        scene.wait_for_detail() if how == "wait" else scene.cull(camera, size=SIZE)
    assert model.level == 1
    assert (renderer.render(scene.cull(camera, size=SIZE))[8:24, 16:32, :3] == COLORS[3]).all()


def test_a_large_texture_passes_to_the_level_that_displaces_it_and_is_freed_in_the_end(
    scene,
    camera,
    renderer,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setattr(images, "_LARGE", 128**2)
    monkeypatch.setattr(device, "_BLOCK_BYTES", 200_000)
    scene.memory_budget, textures = 2 * COSTS[0] + COSTS[3], []
    models = [add(scene, (x, 0, -0.8), (0, 3)) for x in (0, 50)]
    copies = renderer._driver._painter._images
    for model in models:
        camera.position = model.position.x, 0, 0
        while model.level == 0:
            renderer.render(scene.cull(camera, size=SIZE))
            let_loads_end(scene)
        assert tuple(renderer.render(scene.cull(camera, size=SIZE))[16, 24, :3]) == COLORS[3]
        textures += [each.texture for (each,), _ in copies._entries.values() if each.size == (128, 128)]
    assert len(textures) == 2
    assert textures[0] is textures[1]
    scene.memory_budget = 2 * COSTS[0]
    renderer.render(scene.cull(camera, size=SIZE))
    assert not copies.spares._textures


def parts():
    def beside(x):
        return sc.Mesh(np.add(sc.sphere().positions, (x, 0, 0)), sc.sphere().indices)

    glass = [(sc.box(1.2), sc.Material(color=(*color, 0.5))) for color in [(1, 0, 0), (0, 0, 1)]]
    return [(beside(0), sc.Material(color="#00ff00")), *glass, (beside(1.2), sc.Material(color="#ffff00"))]


def test_a_level_of_several_parts_looks_and_shades_like_as_many_models(scene, camera, renderer):  # noqa: F811
    scene.add(sc.Model(sc.plane(), position=(0, -1, -4), scale=20))
    scene.add(sc.SunLight(rotation=sc.Quat.from_euler(x=-1.2), shadows=True, shadow_size=128, cascades=1))
    model = scene.add(sc.Model(levels=[sc.Level(sc.box, error=1), sc.Level(parts)], position=(0, 0, -4)))
    streamed = renderer.render(settle(scene, camera, SIZE))
    model.remove()
    for mesh, material in parts():
        scene.add(sc.Model(mesh, material, position=(0, 0, -4)))
    assert np.array_equal(streamed, renderer.render(scene.cull(camera, size=SIZE)))


def test_culling_changes_no_pixel_while_levels_come_and_go(scene, camera, renderer):  # noqa: F811
    random, scene.culling, scene.memory_budget = np.random.default_rng(0), sc.Culling(), 8 * COSTS[3]
    scene.add(sc.PointLight(shadows=True, shadow_size=128, position=(0, 3, 0)))
    scene.add(sc.Model(sc.box(), scale=(6, 6, 0.1)))
    for place in random.uniform(-4, 4, (10, 3)):
        add(scene, place)
    shared = sc.Model(levels=[sc.Level(sc.box, error=0.01), sc.Level(parts)])
    copies, seen = scene.add_many(shared, positions=random.uniform(-4, 4, (6, 3))), set()
    scene.detail_tolerance = 0.06
    for step in range(24):
        if step % 4 == 0:
            camera.position = random.uniform(-6, 6, 3)
            camera.look_at((0, 0, 0))
        frame = scene.cull(camera, size=SIZE)
        let_loads_end(scene)
        everything = scene.cull(camera, size=SIZE, culling=sc.Culling.OFF, passive=True)
        assert np.array_equal(renderer.render(frame), renderer.render(everything))
        seen.add(tuple(each.level for each in copies))
    assert len(seen) > 2
