"""Animators among scripts, process groups and pauses."""

import threading

import pytest
from scene.animation.puppets import Puppet, turn

import sightcull as sc
from sightcull.scene.animation import passes


class Script(sc.Node):
    def __init__(self, act, **options):
        super().__init__(**options)
        self.act = act

    def process(self, dt):
        self.act()


@pytest.fixture(params=[1, 2])
def scene(request):
    with sc.Scene(threads=request.param) as opened:
        yield opened


def in_own_group(puppet, act):
    puppet.root.process_group = sc.ProcessGroup()
    return puppet.root.add(Script(act))


@pytest.mark.parametrize("threaded", [False, True])
def test_an_animator_and_a_script_write_one_value(scene, puppet, threaded):
    seen = []

    def act():
        seen.append(puppet.wrist.position)
        puppet.wrist.position = (0, 9, 0)

    puppet.root.add(Script(act))
    puppet.root.process_group = sc.ProcessGroup(threaded=threaded)
    puppet.animator.play("reach")
    for _ in range(2):
        scene.step(0.25)
        scene.validate()
        assert puppet.wrist.position == (0, 9, 0)
    assert seen == [(1, 1, 0), (2, 1, 0)]


def test_of_two_animators_the_one_added_later_wins(scene, puppet):
    later = puppet.root.add(sc.Animator(clips=puppet.animator.clips))
    later.play("reach")
    puppet.animator.play("wave")
    scene.step(0.5)
    assert puppet.elbow.rotation == pytest.approx(turn(-1))
    puppet.root.add(puppet.animator)
    scene.step(0.5)
    assert puppet.elbow.rotation == pytest.approx(turn(1))


def test_two_groups_play_one_clip(scene, puppet):
    first, second = puppet.copies(scene, 2)
    in_own_group(first, lambda: first.animator.play("reach"))
    in_own_group(second, lambda: second.animator.play("reach", speed=-0.5))
    for _ in range(3):
        scene.step(0.25)
    assert first.animator.clip is second.animator.clip
    assert [each.wrist.position.x for each in (puppet, first, second)] == [0, 2, 3]


def test_a_group_reads_its_own_commands_and_others_read_the_barrier(scene, puppet):
    (watcher,), seen = puppet.copies(scene, 1), {}

    def look(who):
        seen[who] = puppet.animator.playing, puppet.animator.time, puppet.skin.morph_weights

    def act():
        puppet.animator.play("reach", start=0.5)
        puppet.animator.speed, puppet.skin.morph_weights = 2, (1, 2)
        look("own")

    in_own_group(puppet, act)
    in_own_group(watcher, lambda: look("other"))
    scene.step(0.1)
    look("after")
    assert seen == {"own": (True, 0.5, (1, 2)), "other": (False, 0, (0, 0)), "after": (True, 0.5, (1, 2))}
    assert puppet.wrist.position == (2, 1, 0)


@pytest.mark.parametrize(
    ("operation", "act"),
    [
        ("play", lambda puppet: puppet.animator.play("wave")),  # though it would change nothing
        ("stop", lambda puppet: puppet.animator.stop()),
        ("speed", lambda puppet: setattr(puppet.animator, "speed", 2)),
        ("morph_weights", lambda puppet: setattr(puppet.skin, "morph_weights", (1, 1))),
    ],
)
def test_another_group_is_refused(scene, puppet, operation, act):
    puppet.animator.play("wave")
    in_own_group(Puppet.added_to(scene), lambda: act(puppet))
    with pytest.raises(sc.ThreadGuardError, match=operation):
        scene.step(0.1)
    assert (puppet.animator.playing, puppet.animator.speed, puppet.skin.morph_weights) == (True, 1, (0, 0))


def test_a_detached_animator_gives_a_group_no_way_into_the_tree(scene, puppet):
    puppet.animator.detach()
    in_own_group(Puppet.added_to(scene), lambda: puppet.animator.play("reach", start=0.5))
    scene.step(0.1)
    assert (puppet.animator.time, puppet.wrist.position) == (0.5, (0, 1, 0))


def test_an_animator_waits_while_it_is_paused_disabled_or_detached(scene, puppet):
    puppet.animator.play("wave")
    scene.step(0.125)
    for owner, name, off, on in (
        (scene, "paused", True, False),
        (puppet.root, "process_mode", "disabled", "inherit"),
        (puppet.animator, "parent", None, puppet.root),
    ):
        for value in (off, on):
            setattr(owner, name, value)
            scene.step(0.125)
    assert puppet.animator.time == 0.5


def test_a_small_load_stays_on_the_caller_and_records_its_work(scene, puppet):
    puppet.animator.play("wave")
    scene.step(0.1)
    scene._tree.spans = spans = []
    scene.step(0.1)
    assert [span[:3] for span in spans] == [
        ("animate", kind, threading.get_ident()) for kind in ("work", "stage")
    ]
    assert not scene._tree.pool._workers


@pytest.mark.parametrize("stepping", [False, True])
def test_ctrl_c_loses_no_pose(scene, puppet, camera, monkeypatch, stepping):
    def interrupt(*_):
        raise KeyboardInterrupt

    scene.cull(camera)
    puppet.animator.play("reach")
    scene.cull(camera)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(passes.rig_jobs, "collect", interrupt)
        if stepping:
            scene.step(0.9)
        puppet.root.position = (5, 0, 0)
        scene.cull(camera)
    scene.validate()
