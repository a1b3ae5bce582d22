"""2D scenes through the renderer: culling never changes the picture, and picking agrees with it."""

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.flat.agreement import SIZE
from scene.flat.mirror import Mirror

import sightcull as sc


@pytest.fixture
def draw(renderer):  # noqa: F811
    def draw(scene, camera, size=SIZE):
        """The picture, which must equal the one with culling off."""
        picture = renderer.render(scene.cull(camera, size=size))
        assert np.array_equal(picture, renderer.render(scene.cull(camera, size=size, culling=sc.Culling.OFF)))
        return picture

    return draw


class HonestMirror(Mirror):
    """Custom bounds that are too small do change the picture, as the user asked."""

    def value(self, name, origin=0.0):
        return None if name == "custom_bounds" else super().value(name, origin)


@pytest.mark.parametrize("origin", [0, 1e10])
def test_culling_never_changes_the_picture_under_random_edits(draw, origin):
    mirror, busy = HonestMirror(6, 150, origin), 0
    for frame in range(16):
        for _ in range(5):
            mirror.edit()
        camera = sc.Camera2D(**mirror.camera()) if frame % 4 else sc.Camera3D(position=(0, 0, 5))
        busy += len(np.unique(draw(mirror.roots[0].scene, camera).view(np.uint32))) > 20
    assert busy > 8


def test_what_grazes_the_edge_of_a_clip_is_not_lost(scene, draw):
    random = np.random.default_rng(0)
    parent = scene.add(sc.Node2D(position=(-0.5, -0.5), clip=((-20, -20), (20, 20))))
    gaps = random.normal(size=2000) * 10.0 ** random.uniform(-9, -1, 2000)
    positions = np.stack([(21 + gaps) * random.choice([-1, 1], 2000), random.uniform(-20, 20, 2000)], 1)
    positions[::2] = positions[::2, ::-1]
    scene.add_many(sc.Sprite(size=2), positions=positions, colors=random.random((2000, 3)), parent=parent)
    assert len(np.unique(draw(scene, sc.Camera2D(), (64, 64)).view(np.uint32))) > 20
    assert scene.cull(sc.Camera2D(), size=(64, 64)).stats.culled_frustum > 0


def test_a_scene_far_from_the_origin_looks_the_same(draw):
    pictures, texture = [], sc.Texture(np.random.default_rng(0).random((8, 8, 3)))
    for origin in (0, 1e10):
        scene = sc.Scene()
        place = scene.add(sc.Node2D(position=(origin, -origin)))
        place.add(sc.Sprite(texture, position=(0.25, 0), rotation=0.3))
        pictures.append(draw(scene, place.add(sc.Camera2D(zoom=6, rotation=1))).astype(int))
    assert pictures[0].std() > 20
    assert abs(pictures[0] - pictures[1]).max() <= 1


def test_a_pick_finds_what_the_picture_shows_also_where_edges_pass_through_pixel_centres(scene, draw):
    scene.background, camera = (0, 0, 0), sc.Camera2D(position=(12, 12))
    holed = sc.Texture(np.dstack([np.ones((2, 2, 3)), np.eye(2)]), filter="nearest")
    window = sc.Node2D(clip=((-1e30, 14.5), (19.5, 1e30)), parent=scene.root)
    nodes = [
        *scene.add_many(sc.Sprite(size=3), positions=[(6, 3), (3, 3), (3, 6)]),
        scene.add(sc.Sprite(holed, size=7, position=(7.0, 7.0), scale=(-1, 1))),
        scene.add(sc.Sprite(size=(9, 3), position=(17, 6), rotation=0.6)),
        scene.add(sc.Polygon([(2.5, 12.5), (10.5, 12.5), (2.5, 20.5)])),
        window.add(sc.Sprite(size=9, position=(18, 17))),
    ]
    for number, node in enumerate(nodes, 1):
        node.color = (number * 20 / 255, 0, 0)
    frame = scene.cull(camera, size=(24, 24))
    hits = [[frame.pick((x, y)) for x in range(24)] for y in range(24)]
    picked = [[nodes.index(hit.node) + 1 if hit else 0 for hit in row] for row in hits]
    assert len(np.unique(picked)) == len(nodes) + 1
    assert np.array_equal(draw(scene, camera, (24, 24))[..., 0], np.multiply(picked, 20))
