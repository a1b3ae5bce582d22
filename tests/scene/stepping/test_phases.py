"""Physics ticks, pausing, and the settings of nodes."""

import pytest
from scene.stepping.actors import DT, Actor, stepped

import sightcull as sc


class Body(sc.Node):
    def __init__(self, log, name, **options):
        super().__init__(name=name, **options)
        self.log, self.dts = log, set()

    def physics_process(self, dt):
        self.log.append(self.name.upper())
        self.dts.add(dt)

    def process(self, dt):
        self.log.append(self.name)


def test_physics_runs_first_at_a_fixed_rate(scene):
    log, scene.physics_rate = [], 10
    body = scene.add(Body(log, "a"))
    assert [stepped(scene, log, dt) for dt in (0.05, 0.05, 0.25, 0, 0.07)] == ["a", "Aa", "AAa", "a", "Aa"]
    assert (body.dts, scene.physics_fraction) == ({0.1}, pytest.approx(0.2))


@pytest.mark.parametrize("rate", [30, 50, 60, 144])
def test_steps_at_the_physics_rate_make_one_tick_each(rate):
    log, scene = [], sc.Scene(physics_rate=rate)
    scene.add(Body(log, "a"))
    assert {stepped(scene, log, 1 / rate) for _ in range(300)} == {"Aa"}


def test_time_beyond_the_cap_is_dropped(scene):
    log, scene.max_physics_steps = [], 3
    scene.add(Body(log, "a"))
    assert [stepped(scene, log, dt) for dt in (1e308, 4 * DT, DT)] == ["AAAa", "AAAa", "Aa"]


def test_each_phase_has_its_own_priority(scene):
    log = []
    scene.add(Body(log, "a", physics_priority=1))
    scene.add(Body(log, "b", process_priority=-1, physics_priority=2))
    assert stepped(scene, log) == "ABba"


def test_modes_are_inherited_and_say_what_runs_in_a_pause(scene):
    log = []
    for name, mode in zip("paw-", ("pausable", "always", "when_paused", "disabled"), strict=True):
        top = scene.add(sc.Node(process_mode=mode))
        top.add(Actor(log, name))
    top.add(Actor(log, "!", process_mode="always"))
    assert stepped(scene, log) == "pa!"
    scene.paused = True
    assert stepped(scene, log) == "aw!"


def test_a_pause_stops_the_rest_of_the_step_and_sprites(scene):
    log = []
    scene.add(Actor(log, "a", lambda _: setattr(scene, "paused", True)))
    scene.add(Actor(log, "b"))
    scene.add(Actor(log, "c", process_group=sc.ProcessGroup(1)))
    sprite = scene.add(sc.Sprite(regions=[(x, 0, 1, 1) for x in range(9)], fps=1))
    assert (stepped(scene, log, 1), stepped(scene, log, 1), sprite.frame) == ("a", "", 1)


def test_nodes_that_override_nothing_are_not_visited(scene):
    nodes = scene.add_many(sc.Node3D(), count=100, parent=scene.add(sc.Node(process_group=sc.ProcessGroup())))
    scene.step(DT)
    assert (len(nodes), len(scene._tree._nodes), scene._tree.roster.casts) == (100, 2, ({}, {}))


def test_a_callback_can_be_swapped_on_the_node(scene):
    log = []
    actor = scene.add(Actor(log, "a"))
    scene.step(DT)
    actor.process = lambda dt: log.append("b")
    assert stepped(scene, log) == "b"


SETTINGS = {
    "process_group": (sc.ProcessGroup(), "threaded"),
    "process_mode": ("always", "sometimes"),
    "process_enabled": (False, "no"),
    "process_priority": (-3, 0.5),
    "physics_priority": (4, 2**63),
    "pause_off_screen": (True, None),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_is_a_keyword_is_copied_and_is_checked(scene, name):
    good, bad = SETTINGS[name]
    assigned = scene.add(sc.Sprite())
    setattr(assigned, name, good)
    for node in (assigned, sc.Node3D(**{name: good}), scene.add_many(assigned, count=1)[0]):
        with pytest.raises(sc.SightcullError, match=name):
            setattr(node, name, bad)
        assert getattr(sc.Scene().add(node), name) == good


def test_bad_groups_and_keywords_are_refused(scene):
    for make, cause in [
        (lambda: sc.ProcessGroup(order=1.5), "order"),
        (lambda: sc.ProcessGroup(threaded="yes"), "threaded"),
        (lambda: sc.Scene(physics_rate=0), "physics_rate"),
        (lambda: sc.Scene(max_physics_steps=0), "max_physics_steps"),
        (lambda: sc.Node3D(proces_mode="always"), "proces_mode"),
        (lambda: setattr(scene.root, "process_group", sc.ProcessGroup()), "root's group"),
    ]:
        with pytest.raises(sc.SightcullError, match=cause):
            make()


def test_a_node_knows_its_scene_unless_it_has_an_attribute_of_that_name(scene):
    node = sc.Node()
    assert node.scene is None
    assert scene.add(node).scene is scene
    node.detach()
    assert node.scene is None
    node.scene = "mine"
    assert scene.add(node).scene == "mine"


def test_a_callback_may_step_another_scene_and_close_its_own(scene):
    log, inner = [], sc.Scene(threads=2)
    inner.add(Actor(log, "i", process_group=sc.ProcessGroup()))

    def act(node):
        inner.step(DT)
        node.position = (1, 0, 0)
        scene.close()

    actor = scene.add(Actor(log, "a", act, process_group=sc.ProcessGroup()))
    scene.add(Actor(log, "b"))
    assert (stepped(scene, log), actor.is_removed) == ("aib", True)


def test_a_pause_that_ends_at_once_stops_nothing(scene):
    log = []
    scene.add(Actor(log, "a", lambda _: (setattr(scene, "paused", True), setattr(scene, "paused", False))))
    scene.add(Actor(log, "b"))
    assert stepped(scene, log) == "ab"
