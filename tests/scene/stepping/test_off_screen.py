import pytest
from scene.stepping.actors import DT, Actor, stepped

import sightcull as sc

SPACES = pytest.mark.parametrize(
    ("holder", "drawable", "lens", "here", "away"),
    [
        (sc.Node3D, lambda: sc.Model(sc.box()), sc.Camera3D, (0, 0, -5), (900, 0, -5)),
        (sc.Node2D, lambda: sc.Sprite(size=9), sc.Camera2D, (0, 0), (9000, 0)),
    ],
)


@SPACES
@pytest.mark.parametrize("culling", [sc.Culling(), sc.Culling.OFF])
def test_a_subtree_pauses_outside_every_view_and_wakes(scene, holder, drawable, lens, here, away, culling):
    log, scene.culling = [], culling
    sleeper = scene.add(holder(position=away, pause_off_screen=True, children=[drawable(), Actor(log, "s")]))
    scene.add(holder(position=away, children=[drawable(), Actor(log, "a")]))
    camera, other = scene.add(lens()), scene.add(lens(position=(away[0], *[0] * (len(away) - 1))))
    assert stepped(scene, log) == "sa"  # nothing is known before the first cull
    scene.cull(camera)
    scene.cull(other, passive=True)
    assert stepped(scene, log) == "a"
    scene.cull(other)
    assert stepped(scene, log) == "sa"
    other.remove()
    assert stepped(scene, log) == "a"
    sleeper.position = here
    assert stepped(scene, log) == "sa"
    sleeper.position, sleeper.pause_off_screen = away, False
    assert stepped(scene, log) == "sa"


@SPACES
def test_what_is_drawn_counts_and_else_the_origin(scene, holder, drawable, lens, here, away):
    log, limb = [], drawable()
    top = scene.add(holder(position=here, pause_off_screen=True, children=[limb, Actor(log, "s")]))
    scene.cull(scene.add(lens()))
    limb.world_position = away
    assert stepped(scene, log) == ""
    limb.visible = False
    assert stepped(scene, log) == "s"
    top.position = away
    assert stepped(scene, log) == ""
    limb.visible, limb.world_position = True, here
    assert stepped(scene, log) == "s"


def test_a_camera_is_active_for_30_steps(scene):
    log = []
    scene.add(Actor(log, "s", position=(0, 0, -5), pause_off_screen=True))
    camera = scene.add(sc.Camera3D())
    scene.cull(camera)
    assert "".join(stepped(scene, log) for _ in range(40)) == "s" * 30
    scene.cull(camera)
    assert stepped(scene, log) == "s"
    sc.Scene().add(camera)
    assert stepped(scene, log) == ""


def test_an_inner_subtree_sleeps_by_itself_and_keeps_the_outer_awake(scene):
    log = []
    outer = scene.add(Actor(log, "o", position=(0, 0, 50), pause_off_screen=True))
    for name, z in (("a", -60), ("b", 0)):
        outer.add(Actor(log, name, position=(0, 0, z), pause_off_screen=True)).add(sc.Model(sc.box()))
    scene.cull(scene.add(sc.Camera3D()))
    assert stepped(scene, log) == "oa"


def test_a_sleeper_still_gets_mail_and_its_timers_wait(scene):
    sleeper = scene.add(sc.Model(sc.box(), position=(0, 0, 9), pause_off_screen=True))
    timer = sleeper.add(sc.Timer(1))
    scene.cull(scene.add(sc.Camera3D()))
    sleeper.set_deferred("position", (0, 0, -9))
    scene.step(DT)
    assert timer.time_left == 1
    scene.step(0.25)
    assert timer.time_left == 0.75
