"""Over a backdrop, only the patches that movers touch are drawn again. That never changes a pixel."""

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.animation.puppets import Puppet
from scene.lighting.test_backdrops import Square
from scene.lighting.yard import LIGHTS, add_box, looking, maps

import sightcull as sc
from sightcull._drawlist.shadows import ALL_PATCHES, PATCHES
from sightcull._kernels.shadow_layout import FOUND
from sightcull.geometry.viewpoint import Lens, Viewpoint
from sightcull.render import shadow_painter
from sightcull.render.patches import rectangles_of
from sightcull.scene.lighting import cache
from sightcull.scene.lighting.backdrop import patches_of

SIZE = (96, 54)
LENSES = Lens(1.6, None, 0.01, np.inf), Lens(0.4, None, 0.01, np.inf), Lens(1.0, 8.0, -100.0, 100.0)


def grid_of(patches):
    return np.array([patches >> bit & 1 for bit in range(PATCHES**2)], bool).reshape(PATCHES, PATCHES)


def casters_in(*boxes):
    casters = np.zeros(len(boxes), FOUND)
    casters["box"] = boxes
    return casters


def turned_view(random, lens):
    axes = np.linalg.qr(random.normal(size=(3, 3)))[0]
    return Viewpoint(lens, (128, 128), tuple(random.uniform(-1, 1, 3)), *map(tuple, axes))


def plainly_marked(box, viewpoint, random):
    points = box[:3] + (box[3:] - box[:3]) * random.uniform(-0.3, 1.3, (3000, 3)).clip(0, 1)
    matrix = viewpoint.lens.projection(viewpoint.size) @ viewpoint.world_to_camera()
    x, y, z, w = matrix @ np.column_stack([points, np.ones(len(points))]).T
    seen, grid = (abs(x) < w) & (abs(y) < w) & (z <= w), np.zeros((PATCHES, PATCHES), bool)
    rows, columns = ((1 + np.array([-y, x])[:, seen] / w[seen]) * PATCHES / 2).astype(int)
    grid[rows, columns] = True
    return grid


@pytest.mark.parametrize("lens", LENSES)
def test_patches_hold_every_point_of_a_box_and_not_much_more(lens):
    random, marked, needed = np.random.default_rng(0), 0, 0
    for _ in range(300):
        viewpoint, half = turned_view(random, lens), random.uniform(0, 0.5, 3) ** 2 * 3
        depth = random.uniform(-1, 6)
        centre = viewpoint.eye - np.multiply(viewpoint.back, depth) + random.normal(size=3) / 2
        casters = casters_in([*centre - half, *centre + half])
        found = grid_of(patches_of(casters, viewpoint))
        expected = plainly_marked(casters["box"][0], viewpoint, random)
        assert (found >= expected).all()
        if depth > 2:  # a box beside the eye is only bounded roughly
            marked, needed = marked + found.sum(), needed + expected.sum()
    assert 0 < needed <= marked < 2 * needed


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("edge", [np.inf, 3e38])
def test_a_box_of_all_space_takes_every_patch(lens, edge):
    aligned = Viewpoint(lens, (128, 128), (0.0, 0.0, 0.0), *map(tuple, np.eye(3)))
    for viewpoint in (aligned, turned_view(np.random.default_rng(1), lens)):
        assert patches_of(casters_in([-edge] * 3 + [edge] * 3), viewpoint) == ALL_PATCHES


@pytest.mark.parametrize("share", [0, 0.05, 0.5, 0.95, 1])
def test_rectangles_hold_each_patch_once(share):
    random = np.random.default_rng(2)
    for _ in range(20):
        patches = sum(1 << bit for bit in np.flatnonzero(random.random(PATCHES**2) < share).tolist())
        counts, rectangles = np.zeros((128, 128), int), rectangles_of(patches, 128)
        for left, top, width, height in rectangles:
            assert left + width <= 128 and top + height <= 128
            counts[top : top + height, left : left + width] += 1
        assert np.array_equal(counts, grid_of(patches).repeat(8, 0).repeat(8, 1))
    assert share < 1 or len(rectangles) == 1


class Crossing:
    """Movers of each kind that jump about over an open floor, seen from above."""

    def __init__(self, scene, kind, monkeypatch):
        monkeypatch.setattr(cache, "_LEAST_IN_A_BACKDROP", 1)
        self.square, self.random = Square(scene, kind), np.random.default_rng(3)
        self.square.boxes[40:].remove()
        self.scene, self.camera = scene, looking(scene, (0, 7, 3), (0, 0, 0))
        self.movers = [self.square.walker, add_box(scene, (0, 0, 0), scale=(2, 0.1, 0.1))]
        card = scene.add(sc.Billboard(size=(0.6, 0.9), casts_shadow=True))
        self.movers += card, Puppet.added_to(scene).root

    def next_frame(self):
        for mover in self.movers:
            mover.position = self.random.uniform((-2, 0.3, -2), (2, 3, 2))
            mover.rotation = self.random.normal(size=4)
        return self.scene.cull(self.camera, size=SIZE)

    def unculled(self, plain):
        return plain.render(self.scene.cull(self.camera, size=SIZE, culling=sc.Culling.OFF, passive=True))


@pytest.mark.parametrize("kind", LIGHTS)
def test_movers_leave_no_trail_and_lose_no_shadow(scene, renderer, monkeypatch, kind):  # noqa: F811
    crossing, shares, changed = Crossing(scene, kind, monkeypatch), [], shadow_painter._changed_patches

    def noting(*args):
        shares.append(grid_of(patches := changed(*args)).mean())
        return patches

    monkeypatch.setattr(shadow_painter, "_changed_patches", noting)
    with sc.Renderer(shadow_cache=False) as plain:
        for step in range(16):
            if step == 6:  # the atlas grows, and its rooms move
                scene.add(LIGHTS["spot"](shadow_size=1024))
            if step == 11:  # a new backdrop
                crossing.square.boxes[:10].positions += (0.5, 0, 0)
            frame = crossing.next_frame()
            if step not in (3, 11, 12, 13):  # so the next that is drawn has a backdrop again
                assert np.array_equal(renderer.render(frame), crossing.unculled(plain)), step
    assert sum(share < 0.5 for share in shares) >= 3


def test_a_picture_that_is_cut_short_after_its_maps_leaves_no_trail(scene, renderer, monkeypatch):  # noqa: F811
    crossing = Crossing(scene, "spot", monkeypatch)
    for _ in range(4):
        renderer.render(crossing.next_frame())
    submit = shadow_painter.ShadowPainter.submit

    def interrupted(painter, work, commands):
        queue = painter._gpu.device.queue

        def submit_and_stop(buffers):
            type(queue).submit(queue, buffers)
            raise KeyboardInterrupt

        with monkeypatch.context() as patched:
            patched.setattr(queue, "submit", submit_and_stop)
            submit(painter, work, commands)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(shadow_painter.ShadowPainter, "submit", interrupted)
        renderer.render(crossing.next_frame())
    frame = crossing.next_frame()
    assert all(each.backdrop for each in maps(frame))
    with sc.Renderer(shadow_cache=False) as plain:
        assert np.array_equal(renderer.render(frame), crossing.unculled(plain))


def test_custom_bounds_that_are_too_small_cut_no_shadow(scene, renderer, monkeypatch):  # noqa: F811
    crossing = Crossing(scene, "spot", monkeypatch)
    crossing.movers[1].custom_bounds = [(-0.01,) * 3, (0.01,) * 3]
    crossing.movers = crossing.movers[1:2]
    scene.culling = sc.Culling(occlusion="off")
    with sc.Renderer(shadow_cache=False) as plain:
        for _ in range(6):
            frame = crossing.next_frame()
            assert np.array_equal(renderer.render(frame), crossing.unculled(plain))
    assert all(each.backdrop for each in maps(frame))
