import itertools

import numpy as np
import pytest
from app import pictures

import sightcull as sc
from sightcull.app.cameras import default_camera, tour
from sightcull.scene.extents import extents
from sightcull.scene.flat.extents import world_rects
from sightcull.scene.flat.label import Label

SIZE = (64, 36)
MAKERS = {
    "sprite": lambda: sc.Sprite(size=5),
    "hud": lambda: sc.Node2D(screen_fixed=True, children=[Label("score")]),
    "model": lambda: sc.Model(sc.box()),
    "light": sc.SunLight,
    "2d": sc.Camera2D,
    "3d": sc.Camera3D,
}


@pytest.mark.parametrize("seed", range(5))
def test_world_rects_are_those_of_each_shown_sprites_corners(seed):
    random, scene = np.random.default_rng(seed), sc.Scene()
    nodes, expected = [(scene.add(sc.Node2D(parallax=0.5)), True, False)], []
    for _ in range(60):
        parent, shown, fixed = nodes[random.integers(len(nodes))]
        hidden, top_level, screen_fixed = (random.random(3) < 0.1).tolist()
        size, pivot, scale = random.integers(1, 30, 2), random.random(2), random.uniform(-2, 2, 2)
        sprite = sc.Sprite(size=size, pivot=pivot, scale=scale, rotation=random.uniform(0, 7), parent=parent)
        sprite.position, sprite.visible = random.uniform(-99, 99, 2), not hidden
        sprite.top_level, sprite.screen_fixed = top_level, screen_fixed
        shown, fixed = shown and not hidden, screen_fixed or fixed
        nodes.append((sprite, shown, fixed))
        if shown and not fixed:
            own = (np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) - pivot) * size
            corners = own @ sprite.world_matrix[:2, :2].T + sprite.world_position
            expected.append([*corners.min(axis=0), *corners.max(axis=0)])
    found = world_rects(scene._tree).reshape(-1, 4).tolist()
    np.testing.assert_allclose(sorted(found), sorted(expected), atol=1e-6)


def test_world_rects_leave_out_what_has_no_place_or_no_area_and_3d_extents_all_2d():
    scene = sc.Scene()
    scene.add(sc.Sprite(size=4)).detach()
    scene.add(sc.Sprite(size=4)).remove()
    scene.add(sc.Sprite(sc.Texture([[255]]), repeat=True))
    scene.add(sc.Sprite(size=4, scale=1e200))
    scene.add(Label("", position=(900, 900)))
    scene.add(sc.Model(sc.box()))
    scene.add(sc.Polygon([(1, 2), (5, 2), (1, 9)]))
    assert world_rects(scene._tree).tolist() == [[[1, 2], [5, 9]]]
    assert len(extents(scene).boxes) == 1


@pytest.mark.parametrize(
    ("names", "kind", "is_own"),
    [
        ("", sc.Camera3D, False),
        ("sprite", sc.Camera2D, False),
        ("hud", sc.Camera2D, False),
        ("sprite hud 2d", sc.Camera2D, True),
        ("sprite 3d light", sc.Camera2D, False),
        ("hud model", sc.Camera3D, False),
        ("2d hud model", sc.Camera3D, False),
        ("hud light", sc.Camera3D, False),
        ("hud 3d", sc.Camera3D, True),
        ("sprite model", sc.Camera3D, False),
        ("sprite model 2d 3d", sc.Camera2D, True),
        ("sprite model 3d 2d", sc.Camera3D, True),
    ],
)
def test_what_is_drawn_in_the_world_chooses_2d_or_3d_and_then_the_first_camera(names, kind, is_own):
    scene = sc.Scene()
    for name in names.split():
        scene.add(MAKERS[name]())
    camera = default_camera(scene, SIZE)
    assert (type(camera), camera.parent is not None) == (kind, is_own)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-4, 0), (1e9, 0), (1, 1e9)])
def test_framing_just_holds_a_scene_of_any_size_and_place(scale, offset):
    scene = sc.Scene()
    scene.add_many(
        sc.Sprite(size=(10, 18), scale=scale), positions=np.array([(0, 0), (10, 18)]) * scale + offset
    )
    expected = np.zeros((36, 64), bool)
    expected[:18, 22:32] = expected[18:, 32:42] = True
    with sc.Renderer() as renderer:
        pixels = renderer.render(scene.cull(default_camera(scene, SIZE), size=SIZE))
    np.testing.assert_array_equal(pictures.covered(pixels), expected)


def test_the_tour_is_the_same_every_time_and_tries_every_kind_of_view():
    scene = sc.Scene()
    scene.add_many(sc.Sprite(size=10), positions=np.indices((50, 50)).reshape(2, -1).T * 10 + 5)

    def views():
        return [
            (
                each.position,
                each.zoom,
                each.rotation,
                (frame := scene.cull(each, size=SIZE)).stats.drawn,
                frame.rect,
            )
            for each in itertools.islice(tour(scene, SIZE), 22)
        ]

    positions, zooms, rotations, drawn, rects = map(np.array, zip(*views(), strict=True))
    np.testing.assert_array_equal(rects, [view[-1] for view in views()])
    whole = (positions % 1 == 0).all(axis=1) & (zooms == 1)
    assert whole.sum() == 3 and len(np.unique(positions, axis=0)) == 22
    assert zooms.min() < zooms[0] and zooms.max() > 9
    assert np.count_nonzero(rotations) == 3
    assert ((drawn > 0) & (drawn < 2500)).sum() >= 16
    beyond = np.maximum(rects[:, 0] - 500, -rects[:, 1]).max(axis=1) * zooms
    np.testing.assert_allclose(beyond[-3:], (1.5, 0, -1.5), atol=1e-9)
    assert (drawn[-3], drawn[-1] > 0) == (0, True)
    assert ((rects[-6:-3].min(axis=(1, 2)) < 0) | (rects[-6:-3].max(axis=(1, 2)) > 500)).all()
