"""A light's still casters are drawn once, and the others over them. That never changes a pixel."""

import gc
import weakref
from collections import deque

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.animation.puppets import Puppet
from scene.lighting.tours import Tour
from scene.lighting.yard import BOX, LIGHTS, add_box, add_floor, looking, maps

import sightcull as sc
from sightcull.scene.lighting import backdrop, cache, journal
from sightcull.scene.lighting.search import Search

SIZE = (48, 27)


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(cache, "_LEAST_IN_A_BACKDROP", 1)
    monkeypatch.setattr(backdrop, "PAYBACK_ROUNDS", 0)


class Square:
    """600 still boxes under one light, and a walker."""

    def __init__(self, scene, kind="spot"):
        add_floor(scene)
        self.scene, self.light = scene, scene.add(LIGHTS[kind](shadow_size=128))
        self.material = sc.Material()
        places = np.random.default_rng(0).uniform((-2, 1, -2), (2, 3, 2), (600, 3))
        self.boxes = scene.add_many(sc.Model(BOX, self.material), positions=places, scales=0.1)
        self.walker = add_box(scene, (0, 1, 0), scale=0.5)
        self.camera = looking(scene, (0, 5, 6), (0, 0, 0))

    def walk(self, frames=1):
        for _ in range(frames):
            self.walker.position += (0.01, 0, 0)
            frame = self.scene.cull(self.camera, size=SIZE)
        return frame

    def casters(self):
        """The rows in the next frame's backdrops, and those that are drawn over them."""
        found = maps(self.walk())
        under = {row for each in found if each.backdrop for row in each.backdrop.casters.keys.tolist()}
        return under, {row for each in found if each.backdrop for row in each.casters.keys.tolist()}


@pytest.mark.parametrize(("seed", "cameras"), [(3, 1), (4, 2)])
def test_a_tour_has_the_pixels_of_no_culling(renderer, eager, seed, cameras):  # noqa: F811
    tour, layered = Tour(seed, cameras), 0
    with sc.Renderer(shadow_cache=False) as plain:
        for step in range(20 // cameras):
            tour.advance()
            for camera in tour.cameras:
                frame = tour.scene.cull(camera, size=SIZE)
                expected = plain.render(
                    tour.scene.cull(camera, size=SIZE, culling=sc.Culling.OFF, passive=True)
                )
                assert np.array_equal(renderer.render(frame), expected), step
                assert step % 5 or np.array_equal(plain.render(frame), expected), step
                layered += sum(each.backdrop is not None for each in maps(frame))
    assert layered > 20


def records(shadow_map):
    layers = [each.casters for each in (shadow_map, shadow_map.backdrop) if each is not None]
    return {
        (each.keys[at], each.instances[at]["matrix"].tobytes(), batch.mesh, batch.material.images[0])
        for each in layers
        for batch in each.batches
        for at in range(batch.start, batch.stop)
    }


@pytest.mark.parametrize(("seed", "memory"), [(5, 1 << 16), (6, 1 << 16), (7, 30)])
def test_the_layers_hold_what_a_plain_search_finds(eager, monkeypatch, seed, memory):
    monkeypatch.setattr(journal, "_MOST_ROWS", memory)
    tour, layered = Tour(seed), 0

    def by_viewpoint(**options):
        return {each.viewpoint: each for each in maps(tour.scene.cull(*tour.cameras, size=SIZE, **options))}

    for _ in range(60):
        tour.advance()
        held, whole = by_viewpoint(), by_viewpoint(culling=sc.Culling(casters=False), passive=True)
        with monkeypatch.context() as patched:
            patched.setattr(tour.scene._tree.lighting, "cache", cache.MapCache())
            needed = by_viewpoint(passive=True)
        for viewpoint, each in held.items():
            if viewpoint in needed:
                assert records(needed[viewpoint]) <= records(each)
            if each.backdrop is not None:
                assert records(each.backdrop) <= records(whole[viewpoint])
                layered += 1
        assert needed.keys() <= held.keys()
    assert layered > 20


@pytest.mark.parametrize("kind", LIGHTS)
def test_a_walker_redraws_itself_alone(scene, renderer, kind):  # noqa: F811
    square = Square(scene, kind)
    for _ in range(4):
        frame = square.walk()
        picture = renderer.render(frame)
    assert 0 < renderer.stats.shadow_passes <= renderer.stats.shadow_casters < 600
    assert square.casters()[1] == {square.walker._sc_row}
    assert set(square.boxes) | {square.walker} <= set(frame.casters(square.light))
    with sc.Renderer(shadow_cache=False) as plain:
        assert np.array_equal(plain.render(frame), picture)


def test_a_few_casters_get_a_backdrop_only_under_lasting_movement(scene):
    square = Square(scene)
    square.boxes[20:].remove()
    square.walk()
    assert not square.casters()[0]
    square.walk(2)
    assert len(square.casters()[0]) == 21


def test_a_frame_does_not_look_at_the_still_casters(scene, monkeypatch):
    square, counts, search = Square(scene), [], Search.casters_of
    square.walk(3)

    def counting(*args, **options):
        counts.append(len((haul := search(*args, **options)).found))
        return haul

    monkeypatch.setattr(Search, "casters_of", counting)
    square.walk()
    assert set(counts) == {1}


def test_a_member_that_moves_once_stays_out_of_the_next_backdrop(scene):
    square = Square(scene)
    square.walk(3)
    box = square.boxes[0]
    box.color = (1, 0, 0)
    assert box._sc_row in square.casters()[0]
    box.position += (0, 0.1, 0)
    square.walk(10)
    assert square.casters()[1] == {square.walker._sc_row, box._sc_row}


def test_casters_that_take_turns_to_move_all_stay_out(scene):
    square = Square(scene)
    slow = square.boxes[:60]
    for turn in range(60):
        slow[turn % 10 :: 10].positions += 0.001
        square.walk()
    assert square.casters()[1] == {each._sc_row for each in (square.walker, *slow)}


def test_an_animated_cutout_stays_out(scene):
    square, random = Square(scene), np.random.default_rng(0)
    texture = sc.Texture(random.random((4, 4, 4)).round())
    sign = scene.add(sc.Model(BOX, sc.Material(texture=texture, alpha_mode="mask"), position=(1, 2, 0)))
    for _ in range(8):
        texture.update(random.random((4, 4, 4)).round())
        square.walk()
    assert square.casters()[1] == {square.walker._sc_row, sign._sc_row}


def test_a_rare_edit_of_a_material_keeps_nothing_out(scene):
    square = Square(scene)
    square.walk(12)
    square.material.texture = sc.Texture(np.full((2, 2, 4), 0.9))
    square.walk(4)
    assert square.casters()[1] == {square.walker._sc_row}


def test_ctrl_c_in_the_journal_hides_no_earlier_edit():
    class Interrupted(deque):
        def append(self, rows):
            super().append(rows)
            if len(self) == 2:
                raise KeyboardInterrupt

    log, (first, second) = journal.Journal(), np.array([[1], [2]], np.int32)
    log._entries = Interrupted()
    log.note(first)
    with pytest.raises(KeyboardInterrupt):
        log.note(second)
    log.note(second)
    assert log.since(0).tolist() == [1, 2]


def test_newcomers_that_stay_join_a_new_backdrop(scene):
    square = Square(scene)
    square.walk(3)
    newcomers = scene.add_many(sc.Model(BOX), count=200, positions=(0, 2, 0))
    assert len(square.casters()[1]) == 201
    square.walk(12)
    under, over = square.casters()
    assert newcomers[0]._sc_row in under and len(over) == 1


def test_a_posed_caster_is_never_a_member(scene):
    square, puppet = Square(scene), Puppet.added_to(scene)
    square.walk(3)
    assert puppet.skin._sc_row in square.casters()[1]


def test_a_material_that_stops_and_starts_casting_is_followed(scene):
    square, rows = Square(scene), set()
    for alpha, casts in [(1, True), (0.2, False), (1, True)]:
        square.walk(5)
        square.material.color = (1, 1, 1, alpha)
        rows = {row for each in maps(square.walk()) for row, *_ in records(each)}
        assert (square.boxes[0]._sc_row in rows) == casts


def test_a_backdrop_takes_only_what_the_lights_leave_of_the_budget(scene):
    square, scene.shadow_budget = Square(scene), 2 * 128 * 128 * 4
    square.walk(3)
    assert square.casters()[0]
    scene.shadow_budget -= 1
    assert not square.casters()[0] and square.walk().stats.shadows == 1


def test_a_backdrop_keeps_no_removed_mesh_alive(scene):
    square, model = (
        Square(scene),
        scene.add(sc.Model(sc.Mesh(BOX.positions, BOX.indices), position=(0, 2, 0))),
    )
    square.walk(3)
    assert model._sc_row in square.casters()[0]
    mesh, square.light.visible = weakref.ref(model.mesh), False
    model.remove()
    square.walk()
    gc.collect()
    assert mesh() is None


def test_a_cascade_that_steps_past_a_walker_gets_its_next_backdrop_at_once(scene):
    square = Square(scene, "sun")
    square.light.cascades = 1
    before = maps(square.walk(12))[0]
    square.camera.position += (before.viewpoint.lens.ortho_height / 10, 0, 0)
    (after,) = maps(square.walk())
    assert after.viewpoint != before.viewpoint and after.backdrop is not None


def test_a_light_that_has_rested_a_while_forgets_its_wasted_backdrops(scene):
    square = Square(scene)
    for frames in (2, 3, 5, 9, 17, 12):
        square.light.position += (0.01, 0, 0)
        square.walk(frames)
    assert not square.casters()[0]
    square.light.position += (0.01, 0, 0)
    square.walk()
    assert square.casters()[0]
