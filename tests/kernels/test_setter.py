"""The compiled position setter against the plain one that it stands in front of."""

import gc
import math
import sys
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from memory import leaked_by

import sightcull as sc
from sightcull.scene.setters import _PLAIN

PARTS = [0, -1, -1.0, 2.5, -0.0, True, 1e308, -1e308, 10**400, math.nan, math.inf, None, "1", 2j, (1,)]
PARTS += [np.float32(0.1), np.int64(-1), np.ones(2), Decimal("0.5"), Fraction(1, 3), np.longdouble(1) / 3]
KINDS = pytest.mark.parametrize(("kind", "axes"), [(sc.Node2D, 2), (sc.Node3D, 3)])


@pytest.fixture
def scene():
    return sc.Scene()


def outcome(setter, node, value):
    try:
        setter(node, value)
    except sc.SightcullError as error:
        return type(error), str(error), node.position
    return repr(node.position)


@KINDS
def test_both_setters_agree_on_every_kind_of_value(scene, kind, axes):
    compiled, plain = kind.position.fset, _PLAIN[kind][0].fset
    assert compiled is not plain
    random, accepted = np.random.default_rng(0), 0
    for mine, theirs in (scene.add_many(kind(), count=2), (kind(), kind())):
        for _ in range(2000):
            length = axes + random.choice([-1, 0, 0, 0, 0, 1])
            parts = [PARTS[k] for k in random.integers(len(PARTS), size=length)]
            value = tuple(parts) if random.random() < 0.8 else parts
            result = outcome(compiled, mine, value)
            assert result == outcome(plain, theirs, value), value
            accepted += isinstance(result, str)
        assert (mine.rotation, mine.scale) == (kind().rotation, kind().scale)
    assert accepted > 300


@pytest.mark.parametrize(
    ("prototype", "camera", "away", "ahead"),
    [
        (sc.Sprite(), sc.Camera2D(), (0, 9000), sc.Vec2(0, 5)),
        (sc.Model(sc.box()), sc.Camera3D(), (0, 0, 9), sc.Vec3(0, 0, -5)),
    ],
)
def test_the_usual_case_runs_no_python_and_reaches_the_next_frame(scene, prototype, camera, away, ahead):
    nodes, calls = scene.add_many(prototype, count=3, positions=away), []
    node = nodes[1]
    scene.cull(camera)
    scene.add_many(sc.Node(), count=10_000)  # moves the records
    sys.setprofile(lambda frame, event, _: calls.append(event))
    node.position = ahead
    sys.setprofile(None)
    assert "call" not in calls
    assert scene.cull(camera).visible == [node]


@KINDS
def test_no_reference_is_leaked_or_lost(scene, kind, axes):
    node, removed = scene.add_many(kind(), count=1000)[-2:]
    removed.remove()
    value, home = (1.5, 2.5, 3.5)[:axes], node._sc_desk
    node.position = value
    watched = [node, value, value[0], home, home.records, home.touched, node._sc_row, removed._sc_desk]

    def edit():
        for _ in range(3000):
            node.position = value
            assert outcome(kind.position.fset, node, (1.5, "a", 0)[:axes])[2] == value
            with suppress(sc.RemovedNodeError):
                removed.position = value

    gc.collect()
    before = [sys.getrefcount(each) for each in watched]
    leaked = leaked_by(edit, rounds=2)
    assert [sys.getrefcount(each) for each in watched] == before
    assert leaked < 20_000


@KINDS
def test_calling_the_setter_on_anything_else_raises(scene, kind, axes):
    for arguments in [(), (None,), (None, (1,) * axes), (object.__new__(kind), (1,) * axes)]:
        with pytest.raises((TypeError, AttributeError)):
            kind.position.fset(*arguments)
