import dataclasses
import math
import pickle
import random

import pytest

import sightcull as sc


class Watcher(sc.Node):
    def __init__(self, scene):
        super().__init__()
        self.watched, self.seen = scene, []

    def process(self, dt):
        self.seen.append(self.watched.input)


@pytest.fixture
def step(scene):
    """Gives the scene these snapshots, steps it, and returns what a node saw."""
    watcher = scene.add(Watcher(scene))

    def run(*snapshots):
        for snapshot in snapshots:
            scene.input = snapshot
        scene.step(0.01)
        return watcher.seen[-1]

    return run


def test_a_press_is_seen_by_one_step_and_the_key_stays_held(step):
    assert step() == sc.Input()
    first, second = step(sc.Input(keys=["W"], buttons=["left"], wheel=2)), step()
    assert (first.keys_pressed, first.buttons_pressed, first.wheel) == ({"w"}, {"left"}, 2)
    assert second == sc.Input(keys=["w"], buttons=["left"])
    third = step(sc.Input())
    assert (third.keys, third.keys_released, third.buttons_released) == (set(), {"w"}, {"left"})


def test_a_tap_between_two_steps_is_not_lost(step):
    seen = step(sc.Input(keys=["space"]), sc.Input())
    assert (seen.keys, seen.keys_pressed, seen.keys_released) == (set(), {"space"}, {"space"})


def test_the_mouse_does_not_leap_when_first_seen_and_stays_where_it_was_left(step):
    assert step(sc.Input(mouse=(300, 200))).mouse_motion == (0, 0)
    assert step(sc.Input(keys=["a"])).mouse == (300, 200)
    assert step(sc.Input(mouse=(310, 200)), sc.Input(mouse=(305, 190))).mouse_motion == (5, -10)


def test_the_pictures_size_stays_until_another_is_given(step):
    assert step().picture_size == (1280, 720)
    assert step(sc.Input(picture_size=(320, 180)), sc.Input(keys=["a"])).picture_size == (320, 180)
    assert step(sc.Input()).picture_size == (320, 180)
    assert step(sc.Input(picture_size=(1280, 720))).picture_size == (1280, 720)


def test_changes_are_those_between_each_snapshot_and_the_next(step):
    chance, held = random.Random(1), set()
    for _ in range(100):
        history = [
            held,
            *(set(chance.sample("abcd", chance.randrange(4))) for _ in range(chance.randrange(4))),
        ]
        seen = step(*(sc.Input(keys=keys, buttons=keys, wheel=0.5) for keys in history[1:]))
        held = history[-1]
        for name in "abcd":
            story = "".join("x" if name in keys else "." for keys in history)
            assert (name in seen.keys_pressed) == (name in seen.buttons_pressed) == (".x" in story)
            assert (name in seen.keys_released) == (name in seen.buttons_released) == ("x." in story)
        assert (seen.keys, seen.wheel) == (held, (len(history) - 1) / 2)


def test_a_snapshot_is_read_only_and_can_be_saved_for_a_replay(step):
    keys = {"a"}
    seen = step(sc.Input(keys=keys, mouse=(1, 2)))
    keys.add("b")
    with pytest.raises(dataclasses.FrozenInstanceError):
        seen.wheel = 1
    assert seen.keys == {"a"} and isinstance(seen.keys, frozenset)
    assert pickle.loads(pickle.dumps(seen)) == seen


@pytest.mark.parametrize(
    "options",
    [{"keys": "wasd"}, {"keys": [87]}, {"buttons": 1}, {"mouse": (1, 2, 3)}, {"wheel": math.nan}],
    ids=str,
)
def test_a_bad_value_is_named(options):
    with pytest.raises(sc.SightcullError, match=next(iter(options))):
        sc.Input(**options)


def test_only_an_input_can_be_assigned(scene):
    with pytest.raises(TypeError, match="input must be"):
        scene.input = {"w"}
    assert scene.input == sc.Input()


def test_each_press_is_seen_by_exactly_one_physics_tick(scene):
    class Jumper(sc.Node):
        def physics_process(self, dt):
            seen.append((*scene.input.keys, *scene.input.keys_pressed))

    seen, scene.physics_rate = [], 10
    scene.add(Jumper())
    scene.input = sc.Input(keys={"space"})
    scene.step(0.05)
    scene.step(0.15)
    assert seen == [("space", "space"), ("space",)]
