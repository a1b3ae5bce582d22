import pytest
from scene.stepping.actors import DT, Actor

import sightcull as sc


class Watched(sc.Node3D):
    def __init__(self, log, name, *children, **options):
        super().__init__(name=name, children=children, **options)
        self.log, self.on = log, {}

    def tell(self, sign):
        assert self.scene is not None
        self.log.append(sign + self.name)
        self.on.pop(sign, lambda: None)()

    def enter_tree(self):
        self.tell("+")

    def ready(self):
        self.tell("!")

    def exit_tree(self):
        self.tell("-")


def told(log):
    text, log[:] = " ".join(log), []
    return text


@pytest.fixture
def family():
    log = []
    branch = sc.Node(children=[Watched(log, "d")])
    return log, Watched(log, "a", Watched(log, "b", Watched(log, "c")), branch)


def test_parents_enter_first_and_are_ready_and_leave_last(scene, family):
    log, top = family
    scene.add(top)
    assert told(log) == "+a +b +c +d !c !b !d !a"
    scene.add(sc.Node()).add(top)
    assert told(log) == ""
    top.detach()
    assert told(log) == "-d -c -b -a"
    scene.add(top)
    assert told(log) == "+a +b +c +d"


@pytest.mark.parametrize(
    "leave",
    [
        lambda scene, top: top.remove(),
        lambda scene, top: scene.root.children.remove(),
        lambda scene, top: scene.root.find_all().remove(),
        lambda scene, top: (top.queue_remove(), top.queue_remove(), scene.step(DT)),
        lambda scene, top: (scene.root.find_all().queue_remove(), scene.step(DT)),
        lambda scene, top: sc.Node().add(top),
        lambda scene, top: scene.close(),
    ],
)
def test_every_way_out_calls_exit_once(scene, family, leave):
    log, top = family
    scene.add(top)
    log.clear()
    leave(scene, top)
    scene.close()
    assert told(log) == "-d -c -b -a"


def test_a_node_that_changes_scene_leaves_and_enters(scene):
    log = []
    sc.Scene().add(scene.add(Watched(log, "a")))
    assert told(log) == "+a !a -a +a"


def test_copies_are_ready_by_themselves_with_their_arrays_set(scene):
    seen = []

    class Spawned(sc.Node3D):
        def ready(self):
            seen.append(self.position.x)

    scene.add_many(scene.add(Spawned()), positions=[(1, 0, 0), (2, 0, 0)])
    assert seen == [0, 1, 2]


def test_a_node_that_a_constructor_adds_is_told_before_it_first_runs(scene):
    class Runner(Watched):
        def physics_process(self, dt):
            self.log.append("ran")

    log = []
    Runner(log, "a", parent=scene.root)
    Runner(log, "gone", parent=scene.root).remove()
    assert told(log) == ""
    scene.step(DT)
    assert told(log) == "+a !a ran"


def test_hooks_may_change_the_tree(scene, family):
    log, top = family
    top.on["+"] = top.find("b").remove
    top.on["!"] = lambda: top.add(Watched(log, "e"))
    scene.add(top)
    assert told(log) == "+a +d !d !a +e !e"
    top.find("e").on["-"] = lambda: scene.add(top.find("d"))
    top.remove()
    assert (told(log), scene.root.children[0].name) == ("-e -a", "d")


def test_an_exit_hook_may_remove_its_own_node(scene):
    for leave in (Watched.remove, Watched.detach):
        node = scene.add(Watched([], "a"))
        node.on["-"] = node.remove
        leave(node)
        assert (node.is_removed, node.log) == (True, ["+a", "!a", "-a"])


def test_a_hook_that_raises_stops_neither_the_others_nor_the_change(scene, family):
    log, top = family
    for sign, change in (("+", lambda: scene.add(top)), ("-", top.remove)):
        top.find("b").on[sign] = lambda: 1 / 0
        with pytest.raises(ZeroDivisionError, match=r"_tree\(\) of Watched /root/a/b"):
            change()
    assert (told(log), top.is_removed) == ("+a +b +c +d !c !b !d !a -d -c -b -a", True)


def test_hooks_may_write_their_nodes_whichever_group_added_or_removed_them(scene):
    node = Watched([], "a", process_group=sc.ProcessGroup())
    node.on["!"] = node.on["-"] = lambda: setattr(node, "position", node.position + sc.Vec3(1, 0, 0))

    def trespass(actor):
        node.detach()
        actor.position = node.position
        with pytest.raises(sc.ThreadGuardError):
            other.scale = 2

    other = scene.add(sc.Node3D(process_group=node.process_group))
    actor = scene.add(Actor([], "spawner", lambda _: scene.add(node)))
    scene.step(DT)
    actor.action = trespass
    scene.step(DT)
    assert actor.position == (2, 0, 0)


def test_attributes_with_the_names_of_hooks_break_nothing(scene):
    class Gun(Watched):
        exit_tree = property(lambda self: 1 / 0)
        physics_process = None

    gun = Gun([], "a")
    gun.ready = False
    scene.add(gun)
    scene.step(DT)
    gun.remove()
    assert gun.log == ["+a", "!a"]


def test_what_constructors_add_keeps_the_order_of_parents_and_children(scene):
    log = []
    top = Watched(log, "a", parent=scene.root)
    Watched(log, "z", parent=scene.root)
    top.add(Watched(log, "b")).on["!"] = lambda: Watched(log, "c", parent=top)
    scene.step(0)
    assert told(log) == "+a +b +z !b +c !c !a !z"


def test_ctrl_c_in_one_hook_comes_after_the_others(scene, family):
    def interrupt():
        raise KeyboardInterrupt

    log, top = family
    top.on["+"], top.on["!"] = lambda: 1 / 0, interrupt
    with pytest.raises(KeyboardInterrupt):
        scene.add(top)
    assert told(log) == "+a +b +c +d !c !b !d !a"


def test_a_spawner_may_set_up_a_node_that_gives_itself_a_group_and_mail_keeps_its_order(scene):
    log, enemy = [], Watched([], "enemy")

    def get_ready():
        enemy.process_group = sc.ProcessGroup()
        enemy.add(sc.Node3D())
        scene.root.call_deferred(log.append, 2)

    def spawn(_):
        scene.root.call_deferred(log.append, 1)
        scene.add(enemy).position = enemy.children[0].position = (1, 0, 0)
        scene.root.call_deferred(log.append, 3)

    enemy.on["!"] = get_ready
    scene.add(Actor([], "spawner", spawn))
    scene.step(DT)
    assert (enemy.children[0].world_position, log) == ((2, 0, 0), [1, 2, 3])


def test_a_hook_cannot_step(scene):
    node = Watched([], "a")
    node.on["!"] = lambda: scene.step(DT)
    with pytest.raises(sc.SightcullError, match="from a hook"):
        scene.add(node)
