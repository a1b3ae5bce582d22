"""Childless models are resolved eight at a time, and on several threads. Neither may change a bit."""

import numpy as np
import pytest

import sightcull as sc
from sightcull._kernels import dirty
from sightcull._store import sharing


def populate(scene, seed, count):
    """Returns the models, which stand under the root and under turned and scaled parents."""
    random, models = np.random.default_rng(seed), []
    parents = [None, scene.add(sc.Node3D(position=(1, 2, 3), scale=(1, -2, 3)))]
    parents.append(parents[1].add(sc.Node3D(rotation=sc.Quat.from_euler(1, 2, 3))))
    for parent, mesh in zip(parents * 2, [sc.box(), sc.sphere()] * 3, strict=True):
        size = count // 6 + int(random.integers(8))
        scales = random.uniform(-1, 1, (size, 3)) * 10.0 ** random.choice([0] * 20 + [308], (size, 1))
        models += scene.add_many(
            sc.Model(mesh, bounds_margin=random.random()),
            positions=random.normal(0, 30, (size, 3)),
            rotations=random.normal(size=(size, 4)),
            scales=scales,
            colors=random.random((size, 4)).round(),
            visible=random.random(size) < 0.9,
            layers=random.integers(1, 4, size),
            parent=parent,
        )
    return sc.Nodes(models)


def state(scene, models):
    tree, rows = scene._tree, np.array([model._sc_row for model in models], np.int32)
    scene.validate()
    resolved = [tree.resolved[name][rows] for name in ("world", "batch", "color", "shown")]
    return *resolved, tree.index.boxes_of(rows)


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("seed", range(3))
def test_a_model_is_placed_alike_with_and_without_a_child(seed):
    alone, with_children = sc.Scene(), sc.Scene()
    parents = populate(with_children, seed, 200)
    for model in parents:
        model.add(sc.Node())
    assert_same(state(alone, populate(alone, seed, 200)), state(with_children, parents))


def test_threads_change_neither_the_nodes_nor_the_counts(monkeypatch):
    monkeypatch.setattr(sharing, "_PIECE", 16)
    monkeypatch.setattr(sharing, "ROUND", 16 * 8)
    outcomes = []
    for threads in (1, 4):
        with sc.Scene(threads=threads) as scene:
            camera = scene.add(sc.Camera3D(layers=2))
            scene.cull(camera)
            models = populate(scene, 0, 1000)
            first = scene.cull(camera).stats
            models[::2].visible, models.positions = False, models.positions + 1
            second = scene.cull(camera).stats
            counts = [(each.nodes, each.drawn, each.culled_frustum) for each in (first, second)]
            outcomes.append((*state(scene, models), counts))
            assert bool(scene._tree.pool._workers) == (threads > 1)
    assert_same(*outcomes)


def test_ctrl_c_while_changes_are_ordered_loses_none(scene, monkeypatch):
    camera, parent, order_changes = scene.add(sc.Camera3D()), scene.add(sc.Node3D()), dirty.order_changes
    models = scene.add_many(sc.Model(sc.box()), count=20, positions=(0, 0, 5), parent=parent)
    assert not scene.cull(camera).visible
    parent.position = 0, 0, -10

    def interrupted(*arguments):
        order_changes(*arguments)
        raise KeyboardInterrupt  # where Python raises one that comes while a kernel runs

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(dirty, "order_changes", interrupted)
        scene.cull(camera)
    assert scene.cull(camera).visible == models
