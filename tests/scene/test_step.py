import numpy as np
import pytest

import sightcull as sc


class Actor(sc.Node):
    def __init__(self, log, name, action=None):
        super().__init__(name=name)
        self.log, self.action = log, action

    def process(self, dt):
        self.log.append(self.name)
        action, self.action = self.action, None
        if action:
            action(self)


def test_nodes_run_in_tree_order_while_they_are_in_the_tree(scene):
    log = []
    a, b = scene.add(Actor(log, "a")), scene.add(sc.Node3D(visible=False)).add(Actor(log, "b"))
    scene.add_many(Actor(log, "c"), count=2, parent=a)
    for edit in (lambda: None, lambda: b.add(a), a.detach, b.parent.remove):
        edit()
        scene.step(0.1)
        log.append(" ")
    assert "".join(log) == "accb bacc b  "


def test_a_callback_may_change_the_tree(scene):
    log = []
    scene.add(Actor(log, "a", Actor.remove))
    scene.add(Actor(log, "b", lambda node: (scene.root.find("c").remove(), scene.add(Actor(log, "n")))))
    scene.add(Actor(log, "c"))
    scene.add(Actor(log, "d", lambda node: scene.root.find("e").detach()))
    scene.add(Actor(log, "e"))
    scene.step(0.1)
    scene.step(0.1)
    assert "".join(log) == "abdbdn"


def test_an_exception_comes_out_of_step_and_the_scene_goes_on(scene):
    log = []
    scene.add(Actor(log, "a", lambda node: scene.step(0.1)))
    with pytest.raises(sc.SightcullError, match="while a step is running"):
        scene.step(0.1)
    scene.step(0.1)
    assert log == ["a", "a"]


def test_the_order_is_the_trees_under_random_edits(scene):
    random, log = np.random.default_rng(0), []
    for step in range(300):
        nodes = [scene.root, *scene.root.find_all()]
        a, b = (nodes[place] for place in random.integers(len(nodes), size=2))
        if a is scene.root or random.random() < 0.6:
            a.add(Actor(log, str(step)) if random.random() < 0.5 else sc.Node())
        elif b is not a and b not in a.find_all():
            b.add(a)
        elif len(a.find_all()) < 5:
            (a.remove, a.detach)[step % 2]()
        log.clear()
        scene.step(0.1)
        assert log == [node.name for node in scene.root.find_all(Actor)]
    assert len(log) > 30


def test_ordering_visits_only_the_nodes_that_process_and_their_ancestors(scene):
    actor = scene.add_many(sc.Node3D(), count=1000)[500].add(Actor([], "a"))
    assert len(scene._tree.in_tree_order(np.array([actor._sc_row]))) == 2
