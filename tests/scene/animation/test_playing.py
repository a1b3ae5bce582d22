"""What an animator's commands do to the nodes."""

import numpy as np
import pytest
from scene.animation import oracle
from scene.animation.puppets import Puppet, arm, plant, turn

import sightcull as sc

SLIDE = sc.Clip("slide", {"door": {"position": ((0, 4), ((0, 0, 0), (4, 0, 0)))}})
LIFT = sc.Clip(
    "lift", {"door": {"position": ((0, 1), ((0, 8, 0), (0, 8, 0))), "scale": ((0,), ((3, 3, 3),))}}
)
SINK = sc.Clip("sink", {"door": {"position": ((0,), ((0, 0, -6),))}})


@pytest.fixture
def door(scene):
    return scene.add(sc.Node3D(name="door", position=(0, 0, 2)))


@pytest.fixture
def animator(scene, door):
    return scene.add(sc.Animator(clips=[SLIDE, LIFT, SINK]))


@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
def test_sampling_matches_the_oracle_at_and_between_keys(scene, door, interpolation):
    random, times = np.random.default_rng(1), [0.5, 0.7, 0.7, 1, 1.1, 2, 3]
    shape = (7, 3) if interpolation == "cubic" else (7,)
    keys = {
        name: random.normal(size=(*shape, 3 + (name == "rotation")))
        for name in ("position", "rotation", "scale")
    }
    keys["rotation"][4] = -keys["rotation"][3] + 0.01  # nearly the same turn, the long way round
    clip = sc.Clip(
        "", {"door": {name: (times, values) for name, values in keys.items()}}, interpolation=interpolation
    )
    animator = scene.add(sc.Animator(clips=[clip]))
    for time in (0, *times, *random.uniform(0, 3, 100), 1.03):
        animator.seek(time)
        for track in clip._tracks:
            assert getattr(door, track.property) == pytest.approx(oracle.sample(track, time), abs=1e-6)


def test_a_clip_loops_either_way_and_pauses(scene, door, animator):
    scene.step(1)
    assert (door.position, animator.clip, animator.playing) == ((0, 0, 2), None, False)
    animator.play()
    scene.step(5)
    assert (door.world_position, animator.time, animator.clip) == ((1, 0, 0), 1, SLIDE)
    animator.speed = -2
    scene.step(1)
    assert door.position == (3, 0, 0)
    animator.pause()
    door.position = (9, 9, 9)
    scene.step(1)
    assert (door.position, animator.time, animator.playing) == ((9, 9, 9), 3, False)
    animator.playing = True
    scene.step(0.5)
    assert door.position == (2, 0, 0)
    animator.stop()
    assert (door.position, animator.clip, animator.time) == ((0, 0, 2), None, 0)


@pytest.mark.parametrize(("speed", "end"), [(2, 4), (-2, 0)])
def test_a_clip_that_does_not_loop_finishes_once_and_holds_its_end(scene, door, animator, speed, end):
    heard = []
    animator.finished.connect(lambda clip: heard.append((clip, door.position.x)))
    animator.play("slide", loop=False, speed=speed)
    scene.step(1.5)
    assert animator.playing and not heard
    scene.step(1.5)
    scene.step(1.5)
    assert (heard, animator.playing, animator.time) == ([(SLIDE, end)], False, end)
    animator.play("slide", loop=False, speed=speed)
    assert animator.time == 4 - end


def test_a_listener_may_play_the_next_clip_and_its_error_spares_the_others(scene, door, animator):
    other = scene.add(sc.Animator(clips=[SINK], loop=False, playing=True))
    animator.finished.connect(lambda clip: 1 / 0)
    other.finished.connect(lambda clip: animator.play("slide"))
    animator.play("sink", loop=False)
    with pytest.raises(ZeroDivisionError):
        scene.step(1)
    scene.step(1)
    assert door.position == (1, 0, 0)


def test_playing_the_same_clip_goes_on_unless_a_start_is_given(scene, door, animator):
    for _ in range(3):
        animator.play("slide", fade=0.5)
        scene.step(1)
    assert door.position == (3, 0, 0)
    animator.play(SLIDE, start=5)
    assert door.position == (1, 0, 0)


def test_a_fade_takes_what_only_one_clip_sets_from_and_to_rest(scene, door, animator):
    animator.play("slide")
    animator.play("lift", fade=2)
    scene.step(1)
    assert (door.position, door.scale) == ((0.5, 4, 0), (2, 2, 2))
    scene.step(1)
    animator.play("slide", fade=2)
    scene.step(0.5)
    assert door.scale == (2.5, 2.5, 2.5)
    scene.step(2)
    assert door.scale == (1, 1, 1)
    door.scale = 7
    scene.step(1)
    assert door.scale == (7, 7, 7)


def test_interrupted_fades_never_jump(scene, door, animator):
    random, before = np.random.default_rng(2), np.array([*door.position, *door.scale])
    for _ in range(300):
        for _ in range(random.choice(3, p=(0.8, 0.1, 0.1))):
            animator.play(animator.clips[random.integers(3)], fade=0.5, speed=0.1)
            assert [*door.position, *door.scale] == pytest.approx(before)
        scene.step(0.02)
        now = np.array([*door.position, *door.scale])
        assert abs(now - before).max() < 8 * 0.02 / 0.5 + 0.01
        before = now
    animator.play("sink", fade=0.5)
    scene.step(0.5)
    assert (door.position, door.scale) == ((0, 0, -6), (1, 1, 1))


def test_a_fade_outlasts_a_short_clip(scene, door, animator):
    animator.play("sink", loop=False, fade=1)
    for depth in (0, -2, -4, -6, -6):
        scene.step(0.25)
        assert (door.position.z, animator.playing) == (depth, False)


def test_settings_are_keywords_and_wait_for_a_scene(scene):
    animator = sc.Animator(clips=[LIFT, SLIDE], clip="slide", time=1, speed=2, loop=False, playing=True)
    group = sc.Node3D(children=[animator, sc.Node3D(name="door")])
    assert (animator.clip, animator.time, animator.speed, animator.loop) == (SLIDE, 1, 2, False)
    copies = scene.add_many(group, count=2)
    scene.add(group)
    assert group.find("door").position == (1, 0, 0)
    copies[0].children[0].pause()
    scene.step(1)
    assert [each.find("door").position.x for each in (group, *copies)] == [3, 1, 3]


def test_names_are_found_again_below_a_new_parent_and_missing_ones_at_a_command(scene, door, animator):
    animator.play()
    house = scene.add(sc.Node3D())
    house.add(animator)
    scene.step(1)
    house.add(sc.Node2D(name="door"))
    late = house.add(sc.Node3D(name="door"))
    animator.seek(2)
    scene.step(1)
    assert (door.position, late.position) == ((0, 0, 0), (3, 0, 0))


def test_a_node_may_arrive_just_after_its_animator(scene):
    scene.add(sc.Animator(clips=[SLIDE], playing=True))
    door = scene.add(sc.Node3D(name="door"))
    scene.step(1)
    assert door.position == (1, 0, 0)


def test_a_node_may_arrive_just_after_a_copied_animator(scene):
    (house,) = scene.add_many(
        scene.add(sc.Node3D(children=[sc.Animator(clips=[SLIDE], playing=True)])), count=1
    )
    door = house.add(sc.Node3D(name="door"))
    scene.step(1)
    assert door.position == (1, 0, 0)


def test_a_namesake_takes_the_place_of_a_removed_node(scene, door, animator):
    animator.play()
    door.remove()
    new = scene.add(sc.Node3D(name="door", position=(0, 5, 0)))
    animator.seek(1)
    assert new.position == (1, 0, 0)
    animator.stop()
    assert new.position == (0, 5, 0)


@pytest.mark.parametrize("name", ["", "same"])
def test_no_other_node_takes_the_place_of_a_loaded_one_even_in_a_copy(scene, name):
    root, *_, wrist, _ = plant(scene, arm([name] * 5))
    wrist.remove()
    for each in (root, *scene.add_many(root, count=1)):
        hat = each.add(sc.Model(sc.box(), name=name))
        each.find_all(sc.Animator)[0].play("reach", start=0.5)
        assert hat.position == (0, 0, 0)


def test_a_dot_names_the_parent(scene):
    grow = sc.Clip("grow", {".": {"scale": ((0, 1), ((1, 1, 1), (3, 3, 3)), "step")}})
    coins = scene.add_many(
        sc.Model(sc.box(), children=[sc.Animator(clips=[grow], loop=False, playing=True)]), count=3
    )
    scene.step(0.9)
    assert (coins.scales == 1).all()
    scene.step(0.2)
    assert (coins.scales == 3).all()


@pytest.mark.parametrize("name", ["", "same"])
def test_loaded_clips_keep_their_nodes_whatever_the_names(scene, name):
    root, _, shoulder, elbow, _, animator = plant(scene, arm([name] * 5))
    second = sc.Animator(clips=animator.clips)
    root.add(second).play("wave", start=0.5)
    assert (*shoulder.rotation, *elbow.rotation) == pytest.approx((*turn(0.5), *turn(0.5)))
    second.stop()
    shoulder.name = "renamed"
    animator.clips = [SLIDE, *animator.clips]
    animator.play("wave", start=1.5)
    assert (*shoulder.rotation, *elbow.rotation) == pytest.approx((*turn(0.5), *turn(1.5)))


def test_clips_can_be_shared_between_files_and_changed_while_one_plays(scene, puppet):
    other = Puppet.added_to(scene)
    puppet.animator.play("reach", start=0.25)
    puppet.animator.clips = (other.animator.clips[0], puppet.animator.clip)
    scene.step(0.25)
    assert puppet.wrist.position == (2, 1, 0)
    puppet.animator.clips = other.animator.clips
    assert (puppet.animator.clip, puppet.wrist.position) == (None, (0, 1, 0))
    puppet.animator.play("puff", start=0.5)
    assert (puppet.skin.morph_weights, other.skin.morph_weights) == ((1, -0.5), (0, 0))


def test_morph_weights_are_a_property_of_each_model(scene, puppet):
    model = sc.Model(puppet.skin.mesh, morph_weights=(1, 2))
    assert (model.morph_weights, sc.Model(sc.box()).morph_weights) == ((1, 2), ())
    first, second = scene.add_many(model, count=2)
    second.morph_weights = (-3, 0)
    assert (first.morph_weights, second.morph_weights) == ((1, 2), (-3, 0))
    drawn = oracle.drawn_vertices(scene)
    oracle.check_vertices(second, drawn[second], oracle.bent(model.mesh, (-3, 0), np.eye(4)))
    second.mesh = sc.box()
    assert second.morph_weights == ()
    second.mesh = model.mesh
    assert second.morph_weights == (0, 0)
    with pytest.raises(ValueError, match="morph_weights.* must be 2 numbers"):
        first.morph_weights = (1, 2, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda animator: animator.play("dance"), "'dance' is not among.*'slide'"),
        (lambda animator: animator.play(3), "Clip or its name"),
        (lambda animator: animator.play("lift", fade=-1), "fade must be at least 0"),
        (lambda animator: animator.play("lift", start=np.nan), "start must be finite"),
        (lambda animator: animator.seek("soon"), "seconds must be a number"),
        (lambda animator: setattr(animator, "clips", [LIFT, "sink"]), "each of clips must be a Clip"),
        (lambda _: sc.Animator().play(), "has no clips"),
        (lambda _: sc.Clip("", {"a": {"colour": ((0,), ((1,),))}}), "must be one of 'position'"),
        (lambda _: sc.Clip("", {"a": {"scale": ((1, 0), np.ones((2, 3)))}}), "times of.*falling"),
        (lambda _: sc.Clip("", {"a": {"scale": ((0,), np.ones((2, 3)))}}), r"values of.*\(1, 3\)"),
        (lambda _: sc.Clip("", {"a": {"rotation": ((0,), np.zeros((1, 4)))}}), "length zero"),
        (lambda _: sc.Clip("", {"a": {"scale": ((0,), [(1, -1e308, 1)])}}), "not be larger than 3.4e"),
        (lambda _: sc.Clip("", {"a": {"scale": ((1e300,), [(1, 1, 1)])}}), "not be larger than 3.4e"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(animator, call, message):
    animator.play(start=1)
    with pytest.raises(sc.SightcullError, match=message):
        call(animator)
    assert (animator.clips, animator.clip, animator.time, animator.playing) == (
        (SLIDE, LIFT, SINK),
        SLIDE,
        1,
        True,
    )
