import copy
import math
import pickle

import numpy as np
import pytest
from oracles import matrix_of

import sightcull as sc
from sightcull.geometry import checks


def test_vectors_do_arithmetic_with_numbers_sequences_and_arrays():
    vector = sc.Vec3(1, 2, 3)
    assert vector + (1, 1, 1) == [1, 1, 1] + vector == vector + np.ones(3) == vector + 1 == (2, 3, 4)  # noqa: RUF005
    assert (2 * vector, vector / 2, -vector, 1 - vector) == (
        (2, 4, 6),
        (0.5, 1, 1.5),
        (-1, -2, -3),
        (0, -1, -2),
    )
    assert type(vector * np.float32(2)) is sc.Vec3
    assert (vector + np.zeros((5, 3))).shape == (5, 3)
    assert (vector.dot((1, 0, 2)), vector.cross((1, 0, 0)), sc.Vec3(3, 0, 4).length) == (7, (0, 3, -2), 5)


def test_2d_vectors_have_the_same_arithmetic():
    vector = sc.Vec2(3, 4)
    sums = [vector + (1, 1), (1, 1) + vector, vector + [1, 1], vector + np.ones(2), vector + 1]  # noqa: RUF005
    products = [vector * 2.0, 2 * vector, vector * (2, 2), vector / 0.5, vector - -vector]
    assert (set(sums), set(products)) == ({(4, 5)}, {(6, 8)})
    assert {type(each) for each in (*sums, *products, vector.normalized())} == {sc.Vec2}
    assert (vector.x, vector.y, vector.length, vector.dot((2, 1))) == (3, 4, 5, 10)
    assert (repr(vector), sc.Vec2(), vector.normalized()) == ("Vec2(3.0, 4.0)", (0, 0), (0.6, 0.8))
    with pytest.raises(sc.SightcullError, match="cannot combine 2 components with 3"):
        vector + sc.Vec3()
    assert (sc.Vec2().normalized(), sc.Vec3().normalized()) == ((0, 0), (0, 0, 0))


def test_2d_angles_are_clockwise_on_screen_as_a_nodes_rotation_is():
    assert sc.Vec2(2, 0).rotated(math.pi / 2) == pytest.approx((0, 2))
    for angle in (-3, -1, 0, 0.5, 3):
        assert sc.Vec2(2, 0).rotated(angle).angle == pytest.approx(angle)
        child = sc.Node2D(position=(3, 4), parent=sc.Node2D(rotation=angle))
        assert child.world_position == pytest.approx(child.position.rotated(angle))
    with pytest.raises(sc.SightcullError, match="angle"):
        sc.Vec2().rotated(math.inf)


@pytest.mark.parametrize("vector", [sc.Vec2(1, 2), sc.Vec3(1, 2, 3)])
def test_vectors_are_immutable_and_survive_copying(vector):
    turn = sc.Quat.from_euler(0.1, 0.2, 0.3)
    with pytest.raises(TypeError):
        vector[0] = 5
    with pytest.raises(AttributeError):
        vector.x = 5
    assert pickle.loads(pickle.dumps((vector, turn))) == copy.deepcopy((vector, turn)) == (vector, turn)


@pytest.mark.parametrize("other", [(1, 2), "abc", None])
def test_arithmetic_with_something_else_is_refused(other):
    with pytest.raises(sc.SightcullError, match="cannot combine"):
        sc.Vec3() + other


def test_rotations_compose_and_turn_vectors_as_their_matrices_do():
    random = np.random.default_rng(0)
    for first, second in random.normal(size=(20, 2, 4)):
        a, b, point = sc.Quat(*first), sc.Quat(*second), random.normal(size=3)
        matrix = matrix_of(0, first, 1) @ matrix_of(0, second, 1)
        assert (a * b) * point == pytest.approx(matrix[:3, :3] @ point)
        assert a.inverse() * (a * point) == pytest.approx(point)


def test_a_rotation_names_its_parts_and_cannot_be_added():
    turn = sc.Quat(0, 3, 0, 4)
    assert (turn.x, turn.y, turn.z, turn.w) == (0, 0.6, 0, 0.8)
    with pytest.raises(TypeError, match="combine with"):
        turn + turn


def test_positive_angles_turn_anticlockwise_and_yaw_comes_last():
    assert sc.Quat.from_axis_angle((0, 5, 0), math.pi / 2) * (1, 0, 0) == pytest.approx((0, 0, -1))
    turn = sc.Quat.from_euler(x=math.pi / 4, y=math.pi / 2)
    assert turn * (0, 0, -1) == pytest.approx((-(0.5**0.5), 0.5**0.5, 0))


@pytest.mark.parametrize(
    ("given", "size"), [(5, 5), ("512MB", 512e6), ("1.5 GiB", 1.5 * 2**30), ("64kb", 64e3), ("100", 100)]
)
def test_sizes_are_bytes_or_text(given, size):
    assert checks.byte_size(given, "budget") == size


@pytest.mark.parametrize("given", ["", "lots", "-5MB", "5 iB", 0, math.nan, None])
def test_other_sizes_are_refused(given):
    with pytest.raises(sc.SightcullError, match="budget"):
        checks.byte_size(given, "budget")
