"""A seeded world of moves, messages, births and removals ends the same on any number of threads."""

import random
import sys

import numpy as np
import pytest

import sightcull as sc

MESHES = [sc.box(size) for size in (1, 2, 3, 4)]


class Creature(sc.Model):
    bitten = sc.Signal()

    def __init__(self, world, seed, **options):
        super().__init__(MESHES[0], name=str(seed), **options)
        self.world, self.random, self.diary = world, random.Random(seed), []

    def ready(self):
        self.badge = self.add(sc.Node()).add(sc.Sprite(size=9))
        self.timer = self.add(sc.Timer(self.random.uniform(0.02, 0.2), repeat=True))
        self.timer.timeout.connect(self.grow)
        self.bitten.connect(self.world.history.append)
        self.world.creatures.append(self)

    def exit_tree(self):
        self.world.creatures.remove(self)
        self.world.history.append((self.name, self.diary))

    def grow(self):
        self.mesh = self.random.choice(MESHES)

    def hear(self, name, place):
        self.diary.append((name, place))
        self.position += (0, place[0] * 1e-3, 0)

    def physics_process(self, dt):
        self.position += (self.random.uniform(-1, 1), 0, self.random.uniform(-1, 1))

    def process(self, dt):
        chance, other = self.random.random(), self.random.choice(self.world.creatures)
        self.look_at(other.world_position + sc.Vec3(0, 0, 99))
        self.badge.position = other.badge.world_position + sc.Vec2(1, 0)
        self.diary.append(
            (other.world_position, other.mesh.bounds[0, 0], other.timer.time_left, other.visible)
        )
        other.call_deferred(other.hear, self.name, self.world_position)
        if chance < 0.02 and len(self.world.creatures) > 20:
            other.queue_remove()
        elif chance < 0.05:
            self.world.call_deferred(self.world.give_birth, other, self.random.getrandbits(32))
        elif chance < 0.08:
            other.set_thread_safe("process_group", self.random.choice(self.world.groups))
        elif chance < 0.1:
            self.world.call_deferred(self.world.adopt, self, other)
        elif chance < 0.2:
            other.bitten.emit(self.name)
            self.process_priority = self.random.randint(-1, 1)
        elif chance < 0.4:
            try:
                sc.Nodes([self, other]).visible = chance < 0.35
            except sc.ThreadGuardError as error:
                self.diary.append(str(error))
        elif chance < 0.5:
            hit = self.scene.pick(other.world_position + sc.Vec3(0, 50, 0), (0, -1, 0))
            self.diary.append(hit and hit.node.name)


class World(sc.Node):
    def __init__(self):
        super().__init__()
        self.creatures, self.history = [], []
        self.groups = [
            None,
            sc.ProcessGroup(threaded=False),
            *(sc.ProcessGroup(k // 8) for k in range(-4, 12)),
        ]

    def give_birth(self, parent, seed):
        group = random.Random(seed).choice(self.groups)
        (self if parent.is_removed else parent).add(Creature(self, seed, process_group=group))

    def adopt(self, parent, child):
        if not (parent.is_removed or child.is_removed or parent is child or parent in child.find_all()):
            parent.add(child)


def history(seed, threads):
    with sc.Scene(threads=threads) as scene:
        world, camera = scene.add(World()), sc.Camera3D(position=(0, 0, 20))
        for number in range(50):
            world.give_birth(world, seed * 100 + number)
        for step in range(25):
            scene.step((step % 3) / 60)
            for lens in (camera, sc.Camera2D()):
                frame = scene.cull(lens)
                world.history.append([node.name for node in frame.visible])
            world.history.append(scene.cull(camera)._draw_list.instances.tobytes())
        scene.validate()
    return world.history


@pytest.fixture
def restless_threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.parametrize("seed", range(2))
def test_the_state_is_identical_at_1_2_and_8_threads(restless_threads, seed):
    alone = history(seed, 1)
    assert len(alone) > 200
    assert history(seed, 2) == alone
    assert history(seed, 8) == alone


@pytest.mark.parametrize(
    ("prototype", "camera"), [(sc.Model(sc.box()), sc.Camera3D()), (sc.Sprite(), sc.Camera2D())]
)
def test_every_move_of_many_groups_reaches_culling(scene, restless_threads, prototype, camera):
    axes = len(prototype.position)
    away, here = (9000, 0, -5)[:axes], (0, 0, -5)[:axes]

    def shuttle(nodes, dt):
        target = here if nodes[0].position == away else away
        nodes[:10].positions = target
        for node in nodes[10:]:
            node.position = target

    for _ in range(40):
        top = scene.add(sc.Node(process_group=sc.ProcessGroup()))
        top.add(
            sc.BatchProcessor(
                scene.add_many(prototype, positions=np.tile(away, (20, 1)), parent=top), shuttle
            )
        )
    drawn = [scene.step(0.01) or scene.cull(camera).stats.drawn for _ in range(6)]
    assert drawn == [800, 0] * 3


def test_world_matrices_in_a_group_are_those_of_the_next_commit_at_any_depth(scene):
    random, seen = np.random.default_rng(0), []
    chain = [scene.add(sc.Node3D(process_group=sc.ProcessGroup()))]
    for _ in range(100):
        chain.append(chain[-1].add(sc.Node3D(position=random.normal(size=3))))

    def bend(nodes, dt):
        nodes[::3].rotations = random.normal(size=(34, 4))
        seen.extend([chain[-1].world_matrix, nodes.world_positions])

    chain[0].add(sc.BatchProcessor(chain, bend))
    scene.step(0)
    np.testing.assert_array_equal(seen[1], sc.Nodes(chain).world_positions)
    np.testing.assert_array_equal(seen[0], chain[-1].world_matrix)
