"""When maps need drawing, as a renderer that remembers versions would count it."""

import gc
import math
import weakref

import numpy as np
import pytest
from scene.animation.puppets import Puppet
from scene.lighting.yard import BOX, LIGHTS, Ledger, add_box, add_floor, holds, lamp_maps, looking, maps

import sightcull as sc

KINDS = pytest.mark.parametrize("kind", LIGHTS)
LAMPS = pytest.mark.parametrize("kind", ["spot", "point"])
RING = [(4 * math.cos(turn), 3, 4 * math.sin(turn)) for turn in np.arange(24) * math.tau / 24]


@pytest.fixture
def ledger():
    return Ledger()


@pytest.fixture
def ring(scene):
    """Small boxes round the origin, on a floor that casts nothing."""
    add_floor(scene, casts_shadow=False)
    return scene.add_many(sc.Model(BOX, scale=0.3), positions=RING)


def above(scene, x, z):
    """A camera that sees two metres of floor."""
    return looking(scene, (x, 2, z), (x, 0, z), far=3)


def wander(scene, camera, ledger, random, steps):
    passes = []
    for _ in range(steps):
        camera.position = random.uniform((-9, 1, -9), (9, 12, 9))
        camera.rotation, camera.far = random.normal(size=4), 50
        passes.append(ledger.passes(scene, camera))
    return passes


@LAMPS
def test_a_settled_lamp_gets_one_full_draw_and_then_none_wherever_the_camera_goes(scene, ring, ledger, kind):
    scene.add(LIGHTS[kind]())
    camera = above(scene, 6, 0)
    (tight,) = ledger.drawn(scene.cull(camera))
    assert 0 < len(tight.casters.keys) < 8
    assert ledger.passes(scene, camera) == 0
    camera.position = (-6, 2, 0)
    assert (
        len(np.unique(np.concatenate([each.casters.keys for each in ledger.drawn(scene.cull(camera))]))) == 24
    )
    assert not any(wander(scene, camera, ledger, np.random.default_rng(0), 60))


def test_cascades_last_while_the_camera_creeps(scene, ring, ledger):
    scene.add(LIGHTS["sun"]())
    camera, passes = looking(scene, (0, 2, 9), (0, 2, 0)), []
    for _ in range(100):
        camera.position += (0.01, 0, 0)
        passes.append(ledger.passes(scene, camera))
    assert 0 < sum(passes) < 12


@LAMPS
@pytest.mark.parametrize("every", [1, 2, 3])
def test_a_lamp_that_keeps_moving_is_drawn_tight(scene, ring, ledger, kind, every):
    light, camera, counts = scene.add(LIGHTS[kind]()), above(scene, 6, 0), []
    for step in range(60):
        light.position += (0.001 * (step % every == 0), 0, 0)
        camera.position = sc.Vec3(*RING[step * 5 % 24]) * 1.5 - (0, 2.5, 0)
        counts.append(sum(len(each.casters.keys) for each in ledger.drawn(scene.cull(camera))))
    assert 0 < min(counts[10:]) <= max(counts[10:]) < 12


@KINDS
def test_a_caster_that_moves_once_is_drawn_once(scene, ring, ledger, kind):
    scene.add(LIGHTS[kind]())
    camera = above(scene, 4 if kind == "sun" else 6, 0)
    ledger.passes(scene, camera)
    ring[0].position += (0, 0.1, 0)
    assert ledger.passes(scene, camera) > 0
    assert [ledger.passes(scene, camera) for _ in range(3)] == [0, 0, 0]


@KINDS
def test_edits_that_no_shadow_shows_cause_no_pass(scene, ring, ledger, kind):
    light, ghost = scene.add(LIGHTS[kind]()), add_box(scene, (4, 2, 0), casts_shadow=False)
    material, camera = sc.Material(), above(scene, 5, 0)
    painted = add_box(scene, (4, 3, 0), material=material)
    assert ledger.passes(scene, camera) > 0
    for step in range(1, 5):
        ghost.position += (0, 0.1, 0)
        ring.colors, ring.positions = (step / 9, 0, 0), ring.positions
        light.color, light.intensity, material.color = (0, step / 9, 1), step, (step / 9, 0, 0)
        painted.material = material if step % 2 else None
        assert ledger.passes(scene, camera) == 0


@LAMPS
def test_a_mover_that_cannot_shade_the_view_is_redrawn_only_for_a_view_that_it_can(scene, ring, ledger, kind):
    scene.add(LIGHTS[kind]())
    camera, mover = above(scene, -6, 0), ring[12]
    ledger.passes(scene, camera)
    camera.position = (6, 2, 0)
    assert ledger.passes(scene, camera) > 0
    for _ in range(5):
        mover.position += (0, 0, 0.5)
        camera.position += (0, 0, 0.3)
        assert ledger.passes(scene, camera) == 0
    mover.position, camera.position = (0, 50, 0), (-6, 2, 0)  # only the place where the map has it is in view
    drawn = ledger.drawn(scene.cull(camera))
    assert drawn
    assert not any(holds(each, mover) for each in drawn)


@LAMPS
def test_the_update_of_a_light_that_misses_the_view_waits(scene, ring, ledger, kind):
    light, camera = scene.add(LIGHTS[kind]()), above(scene, 6, 0)
    ledger.passes(scene, camera)
    camera.position = (60, 2, 0)
    ring.positions += (0, 0.1, 0)
    frame = scene.cull(camera)
    assert (frame.why(light), maps(frame)) == ("outside", [])
    camera.position = (6, 2, 0)
    assert ledger.passes(scene, camera) == 1


def test_each_kind_of_change_to_a_caster_gives_a_new_version(scene, ledger):
    add_floor(scene, casts_shadow=False)
    light, camera = scene.add(LIGHTS["spot"]()), above(scene, 0, 0)
    texture = sc.Texture(np.zeros((2, 2, 4)))
    material, holder = sc.Material(texture=texture, alpha_mode="mask"), scene.add(sc.Node3D())
    box, puppet = add_box(scene, (0, 4, 0), material=material), Puppet.added_to(scene)
    board = scene.add(sc.Billboard(position=(0, 4, 0), casts_shadow=True))
    holder.add(box)
    edits = [
        *((box, *each) for each in [("scale", (-1, 1, 1)), ("scale", (1, -1, 1)), ("mesh", sc.sphere())]),
        *((box, *each) for each in [("color", (1, 1, 1, 0.7)), ("color", (1, 1, 1, 0.6))]),
        *((box, name, value) for name in ("visible", "casts_shadow", "layers") for value in (0, 1)),
        *((material, *each) for each in [("alpha_cutoff", 0.2), ("color", (1, 1, 1, 0.9))]),
        *((material, "alpha_mode", mode) for mode in ("opaque", "blend")),
        *((board, *each) for each in [("size", (1, 2)), ("upright", True)]),
        *((light, *each) for each in [("half_angle", 0.7), ("shadow_size", 256), ("range", 19)]),
        (holder, "position", (0, 0.1, 0)),
        (puppet.elbow, "position", (0, 0.9, 0)),
        (puppet.skin, "morph_weights", (0.5, 0)),
    ]
    for edit in [
        lambda: None,
        *(lambda edit=edit: setattr(*edit) for edit in edits),
        lambda: texture.update(np.full((2, 2, 4), 0.5)),
        lambda: (puppet.animator.play("wave"), scene.step(0.1)),
        box.detach,
        board.remove,
    ]:
        edit()
        assert [ledger.passes(scene, camera) for _ in range(2)] == [1, 0], edit.__defaults__


@LAMPS
def test_cameras_share_a_draw_and_it_returns_to_tight_when_one_is_left(scene, ring, ledger, kind):
    light, cameras = scene.add(LIGHTS[kind]()), [above(scene, 6, 0), above(scene, -6, 0), above(scene, 0, 6)]

    def casters_drawn(cameras):
        light.position += (0.001, 0, 0)
        scene.step(0.01)
        return [len(each.casters.keys) for camera in cameras for each in ledger.drawn(scene.cull(camera))]

    assert [casters_drawn(cameras) for _ in range(5)][1:] == [[24]] * 4
    cameras.pop().remove()
    alone = [casters_drawn(cameras[:1]) for _ in range(33)]
    assert alone[0] == [24]
    assert alone[-1][0] < 8


def test_cameras_with_other_layers_keep_their_own_maps(scene, ring, ledger):
    scene.add(LIGHTS["spot"]())
    scene.add(LIGHTS["sun"]())
    special, cameras = add_box(scene, (4, 3, 0), layers=2), [above(scene, 5, 0), above(scene, 5, 0)]
    cameras[0].layers = 1
    frames = [scene.cull(camera) for camera in cameras]
    assert [any(holds(each, special) for each in ledger.drawn(frame)) for frame in frames] == [False, True]
    assert [ledger.passes(scene, camera) for camera in cameras] == [0, 0]


@pytest.mark.parametrize("culling", [sc.Culling(), sc.Culling.OFF])
def test_a_passive_cull_changes_nothing(scene, ring, ledger, culling):
    scene.add(LIGHTS["point"]())
    scene.add(LIGHTS["sun"]())
    camera = above(scene, 5, 0)
    before = scene.cull(camera)
    ledger.drawn(before)
    for _ in range(3):
        assert ledger.passes(scene, above(scene, -5, 0), passive=True, culling=culling) > 0
    assert all(new is old for new, old in zip(maps(scene.cull(camera)), maps(before), strict=True))
    assert (ledger.passes(scene, camera, passive=True, culling=culling) == 0) == culling.casters


def test_a_renderer_may_cache_with_caster_culling_off(scene, ring, ledger):
    scene.add(LIGHTS["point"]())
    camera, scene.culling = above(scene, 5, 0), sc.Culling(casters=False)
    assert [ledger.passes(scene, camera) > 0 for _ in range(2)] == [True, False]
    ring[12].position += (0, 0.1, 0)
    assert ledger.passes(scene, camera) > 0


def test_the_cache_lets_go_of_lights_meshes_and_cameras_that_are_gone(scene):
    add_floor(scene)
    lamp, camera, other = scene.add(LIGHTS["point"]()), above(scene, 0, 0), above(scene, 60, 0)
    scene.add(LIGHTS["sun"]())
    thing = scene.add(sc.Model(sc.Mesh(BOX.positions, BOX.indices), position=(0, 4, 0)))
    mesh, homes = weakref.ref(thing.mesh), [weakref.ref(each.home) for each in maps(scene.cull(camera))]

    def alive_after(removed):
        removed.remove()
        scene.cull(other)
        gc.collect()
        return [each() is not None for each in (mesh, homes[0], homes[-1])]

    assert alive_after(thing) == [False, True, True]
    assert alive_after(lamp) == [False, False, True]
    assert alive_after(camera) == [False, False, False]


def test_the_cache_keeps_to_the_budget_and_drops_what_was_used_longest_ago(scene):
    add_floor(scene, 1000)
    scene.shadow_budget = 3 * 512 * 512 * 4
    scene.add_many(LIGHTS["spot"](), positions=[(x * 50, 8, 0) for x in range(5)])
    camera, homes = above(scene, 0, 0), {}
    for x in (0, 1, 2, 0, 3, 4):
        camera.position = (x * 50, 2, 0)
        homes[x] = weakref.ref(lamp_maps(scene.cull(camera))[0].home)
    gc.collect()
    assert [x for x, home in homes.items() if home() is not None] == [0, 3, 4]
