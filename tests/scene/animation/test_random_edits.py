"""Seeded edits of a crowd. Whichever way a pose is worked out, it must be the plain one, on any threads."""

import numpy as np
import pytest
from scene.animation import oracle
from scene.animation.puppets import Puppet, arm

import sightcull as sc
from sightcull.geometry.transforms import compose
from sightcull.scene.animation import passes

BINDS = oracle.square(arm().skins[1].inverse_binds)


def lineage(node):
    return [] if node is None else [node, *lineage(node.parent)]


def world_of(node):
    spatial = [each for each in lineage(node)[::-1] if isinstance(each, sc.Node3D)]
    return np.linalg.multi_dot(
        [np.eye(4), *(compose(each.position, each.rotation, each.scale) for each in spatial)]
    )


class Crowd:
    def __init__(self, seed, threads):
        self.scene, self.random = sc.Scene(threads=threads), np.random.default_rng(seed)
        self.prototype = Puppet.added_to(self.scene)
        self.prototype.animator.play("wave")
        self.prototype.root.detach()
        self.puppets, self.extras = self.prototype.copies(self.scene, 10), []

    def any_of(self, items):
        return items[self.random.integers(len(items))]

    def any_node(self):
        nodes = [*vars(self.any_of(self.puppets)).values(), *self.extras[-2:]]
        return self.any_of([node for node in nodes if not node.is_removed] or [self.scene.add(sc.Node3D())])

    def edit(self):
        random, scene, node, puppet = self.random, self.scene, self.any_node(), self.any_of(self.puppets)
        choice, other = random.integers(14), self.any_node()
        if isinstance(node, sc.Animator) and choice > 3:
            node.play(
                self.any_of(node.clips), fade=random.choice((0, 0.5)), loop=choice > 6, speed=random.normal()
            )
        elif choice == 0:
            self.puppets += self.prototype.copies(scene, 1)
        elif choice == 1 and node not in lineage(other):
            self.any_of([other, other, scene.root]).add(node)
        elif choice == 2:
            self.any_of([node.detach, node.detach, node.remove])()
        elif choice == 3:
            self.extras.append(node.add(self.any_of([sc.Model(sc.box()), sc.Node3D(), sc.Node()])))
        elif choice == 4:
            self.extras.append(node.add(sc.Animator(clips=self.prototype.animator.clips, playing=True)))
        elif choice == 5 and not puppet.skin.is_removed:
            puppet.skin.morph_weights = random.normal(size=2) * 3
        elif choice == 6:
            roots = sc.Nodes(each.root for each in self.puppets if not each.root.is_removed)
            roots.positions = random.normal(size=(len(roots), 3))
        elif choice == 7 and not puppet.root.is_removed:
            scene.add(puppet.root).visible = True
        elif not isinstance(node, sc.Node3D):
            return
        elif choice == 8:
            node.visible = not node.visible
        elif choice == 9:
            node.scale = random.choice((-1, 0, 1, 1, 1.5), 3)
        else:
            node.position, node.rotation = random.normal(size=3), random.normal(size=4)

    def run(self):
        for _ in range(self.random.integers(4)):
            self.edit()
        self.scene.step(self.random.uniform(0, 0.4))
        for _ in range(self.random.choice((0, 0, 1, 4))):
            self.edit()

    def check(self):
        drawn, skins = oracle.drawn_vertices(self.scene), {each.skin: each for each in self.puppets}
        shown = [
            model
            for model in self.scene.root.find_all(sc.Model)
            if all(getattr(each, "visible", True) for each in lineage(model))
        ]
        assert set(drawn) == set(shown)
        for model in shown:
            matrices = [world_of(model)]
            if (puppet := skins.get(model)) is not None:
                for joint, bind in zip((puppet.shoulder, puppet.elbow, puppet.wrist), BINDS, strict=True):
                    there = not joint.is_removed and lineage(joint)[-1] is self.scene.root
                    matrices.append(world_of(joint) @ bind if there else matrices[-1])
            expected = oracle.bent(model.mesh, model.morph_weights, np.array(matrices[1:] or matrices[0]))
            oracle.check_vertices(model, drawn[model], expected)


@pytest.fixture(autouse=True)
def eager_threads(monkeypatch):
    monkeypatch.setattr(passes, "_COST_OF_A_THREAD", 1)


@pytest.mark.parametrize("seed", range(4))
def test_poses_and_bounds_match_the_oracle(seed):
    crowd = Crowd(seed, 2)
    for _ in range(80):
        crowd.run()
        crowd.check()
    crowd.scene.validate()


def test_results_are_the_same_to_the_bit_on_any_number_of_threads():
    def history(threads):
        crowd, seen = Crowd(9, threads), []
        crowd.puppets += crowd.prototype.copies(crowd.scene, 40)
        for rider, horse in zip(crowd.puppets[::3], crowd.puppets[1::3], strict=False):
            horse.wrist.add(rider.root)
            horse.root.add(sc.Animator(clips=horse.animator.clips, clip="reach", playing=True))
        for _ in range(60):
            crowd.run()
            frame, tree = crowd.scene.cull(sc.Camera3D(position=(0, 0, 5))), crowd.scene._tree
            boxes = tree.index.boxes_of(frame._draw_list.keys)
            seen += [each.tobytes() for each in (frame._draw_list.poses, tree.resolved["world"], boxes)]
        return seen

    assert history(1) == history(2) == history(8)
