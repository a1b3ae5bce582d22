from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracles import random_boxes, random_view, rows_in_view

import sightcull as sc

EVERYTHING = sc.View.orthographic(eye=(0, 0, 0), target=(0, 0, -1), height=1e9, near=-1e9, far=1e9)
CORNER = sc.View.perspective(eye=(0, 0, 0), target=(1, 1, 1), fov_y=0.5, far=60)


def small_boxes(random, count):
    return random.uniform(-100, 100, (count, 1, 3)).astype(np.float32) + np.float32([[0], [1]])


def boxes_tested(index):
    return index._tree.query(CORNER.planes)[1]


def rest(index, queries):
    for _ in range(queries):
        index.query(CORNER)


@pytest.mark.parametrize("seed", range(8))
def test_queries_agree_with_the_oracle_under_random_edits(seed):
    random = np.random.default_rng(seed)
    boxes = random_boxes(random, random.choice([0, 700, 3000])).astype(np.float32)
    index, ids = sc.Index3D(boxes), np.arange(len(boxes))
    ever = set(ids.tolist())
    for _ in range(120):
        count = random.choice([1, 5, 40, 150, 1200])
        some = random.permutation(len(ids))[:count]
        match random.integers(5):
            case 0:
                added = random_boxes(random, count).astype(np.float32)
                new = index.add(added)
                assert ever.isdisjoint(new.tolist())
                ever.update(new.tolist())
                ids, boxes = np.append(ids, new), np.concatenate([boxes, added])
            case 1:
                index.remove(ids[some])
                ids, boxes = np.delete(ids, some), np.delete(boxes, some, axis=0)
            case 2 | 3:
                boxes[some] += random.normal(size=(len(some), 1, 3)) * random.choice([0, 0.1, 50])
                index.update(ids[some], boxes[some])
            case 4:
                rest(index, random.choice([5, 50]))
        view = random_view(random)
        assert np.array_equal(index.query(view), np.sort(ids[rows_in_view(boxes, view)]))
        assert len(index) == len(ids)
        index._tree.validate()


def test_float64_boxes_are_rounded_outward():
    random = np.random.default_rng(0)
    boxes = random_boxes(random, 2000, centre=1e7)
    index = sc.Index3D(boxes)
    stored = index._tree.boxes_of(np.arange(2000, dtype=np.int32))
    assert (stored[:, 0] <= boxes[:, 0]).all()
    assert (stored[:, 1] >= boxes[:, 1]).all()
    assert abs(stored - boxes).max() <= 2


@pytest.mark.parametrize("gradually", [False, True])
@pytest.mark.parametrize("shape", ["one point", "a sorted line", "beyond float32"])
def test_awkward_boxes_make_a_sound_tree(shape, gradually):
    boxes = np.zeros((3000, 2, 3))
    if shape == "a sorted line":
        boxes[..., 0] = np.arange(3000)[:, None]
    elif shape == "beyond float32":
        boxes[::2] = [[-1e300], [1e300]]
    index = sc.Index3D()
    for part in np.split(boxes, 60 if gradually else 1):
        index.add(part)
        rest(index, 3)
    rest(index, 60)
    index._tree.validate()
    assert index._tree._trees[0]["loose"] == 0
    assert np.array_equal(index.query(EVERYTHING), np.arange(3000))


def test_a_query_tests_few_boxes_however_they_arrived():
    boxes = small_boxes(np.random.default_rng(1), 30_000)
    at_once, gradually = sc.Index3D(boxes), sc.Index3D()
    for part in np.split(boxes, 300):
        gradually.add(part)
        rest(gradually, 1)
    rest(at_once, 1)
    rest(gradually, 200)
    assert boxes_tested(at_once) < 0.05 * len(boxes)
    assert boxes_tested(gradually) < 2 * boxes_tested(at_once)


def test_movers_are_swept_and_return_to_the_tree_when_they_stop():
    boxes = small_boxes(np.random.default_rng(2), 30_000)
    index = sc.Index3D(boxes)
    for step in range(50):
        index.update(np.arange(3000), boxes[:3000] + step / 10)
        rest(index, 1)
    assert 3000 < boxes_tested(index) < 3000 + 0.05 * len(boxes)
    rest(index, 100)
    assert boxes_tested(index) < 0.05 * len(boxes)


@pytest.mark.parametrize("queries_a_frame", [1, 12])
def test_a_crowd_that_keeps_moving_is_not_rebuilt_every_frame(queries_a_frame, monkeypatch):
    boxes = small_boxes(np.random.default_rng(3), 5000)
    index, rebuilds = sc.Index3D(boxes), []
    rest(index, 1)
    rebuild = index._tree._rebuild
    monkeypatch.setattr(index._tree, "_rebuild", lambda: rebuilds.append(rebuild()))
    for step in range(1, 60):
        index.update(np.arange(5000), boxes + step)
        rest(index, queries_a_frame)
    assert len(rebuilds) <= (0 if queries_a_frame == 1 else 2)
    rest(index, 20)
    assert boxes_tested(index) < 1000


def test_a_crowd_that_comes_and_goes_is_not_rebuilt_each_time(monkeypatch):
    boxes = small_boxes(np.random.default_rng(3), 5000)
    index, crowd, rebuilds = sc.Index3D(boxes), np.arange(2000), []
    rest(index, 1)
    monkeypatch.setattr(index._tree, "_rebuild", lambda: rebuilds.append(1))
    for _ in range(30):
        index.remove(crowd)
        rest(index, 1)
        crowd = index.add(boxes[:2000])
        rest(index, 1)
    assert rebuilds == []


def test_steady_churn_keeps_memory_flat():
    random = np.random.default_rng(4)
    index, ids, sizes = sc.Index3D(small_boxes(random, 5000)), np.arange(5000), []
    for _ in range(1500):
        gone = random.choice(5000, 50, replace=False)
        index.remove(ids[gone])
        ids[gone] = index.add(small_boxes(random, 50))
        rest(index, 1)
        sizes.append(index._ids.nbytes + index._tree._blocks.nbytes + index._tree._loose.nbytes)
    assert sizes[-1] <= 1.3 * sizes[500]
    assert np.array_equal(index.query(EVERYTHING), np.sort(ids))


def test_a_slot_whose_generations_run_out_is_retired():
    index = sc.Index3D(np.zeros((1, 2, 3)))
    index._ids[0] = last = (2**31 - 1) << 32
    index.remove(last)
    assert index.add(np.zeros((1, 2, 3))).tolist() == [1]


def test_one_id_takes_one_box_and_a_repeated_id_its_last():
    index, near, far = sc.Index3D(np.zeros((2, 2, 3))), np.full((2, 3), 20), np.full((2, 3), -20)
    index.update(0, near)
    index.update([1, 1], [near, far])
    assert index.query(CORNER).tolist() == [0]
    index.remove([0, 0])
    assert len(index) == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda index: index.remove([0, 1]), "id 1 is not in the index"),
        (lambda index: index.remove([0, 99]), "id 99"),
        (lambda index: index.remove([-1]), "id -1"),
        (lambda index: index.remove([2**63]), "id 9223372036854775808"),
        (lambda index: index.remove([0.5]), "integers"),
        (lambda index: index.remove([True]), "integers"),
        (lambda index: index.remove([[0]]), "shape"),
        (lambda index: index.update([0, 1], np.zeros((2, 2, 3))), "id 1"),
        (lambda index: index.update([0, 2], np.zeros((1, 2, 3))), r"shape \(2, 2, 3\)"),
        (lambda index: index.update([0, 2], [np.zeros((2, 3)), np.full((2, 3), np.nan)]), "finite"),
        (lambda index: index.add([[(1, 1, 1), (0, 0, 0)]]), "min above its max"),
        (lambda index: index.query("view"), "View"),
    ],
)
def test_a_refused_call_changes_nothing(call, cause):
    index = sc.Index3D(np.full((3, 2, 3), 20))
    index.remove([1])
    (reused,) = index.add(np.full((1, 2, 3), 20))
    with pytest.raises(sc.SightcullError, match=cause):
        call(index)
    assert index.query(CORNER).tolist() == [0, 2, reused]


def test_threads_can_share_an_index():
    index = sc.Index3D()

    def churn(seed):
        random, kept = np.random.default_rng(seed), []
        for _ in range(60):
            ids = index.add(small_boxes(random, 200))
            index.remove(ids[20:])
            kept += ids[:20].tolist()
            assert np.isin(kept, index.query(EVERYTHING)).all()
        return kept

    with ThreadPoolExecutor(4) as pool:
        kept = np.concatenate(list(pool.map(churn, range(4))))
    assert np.array_equal(index.query(EVERYTHING), np.sort(kept))
    index._tree.validate()
