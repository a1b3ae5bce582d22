import math

import numpy as np
import pytest
from oracles import random_boxes

import sightcull as sc

UNIT = ((0, 0), (1, 1))
EVERYWHERE = ((-1e308, -1e308), (1e308, 1e308))


def random_rects(random, count, centre=0.0):
    return random_boxes(random, count, centre=centre)[..., :2]


def swept(rects, rect):
    return np.flatnonzero(((rects[:, 0] <= rect[1]) & (rects[:, 1] >= rect[0])).all(axis=1))


@pytest.mark.parametrize("seed", range(4))
def test_queries_agree_with_a_sweep_under_random_edits(seed):
    random = np.random.default_rng(seed)
    rects = random_rects(random, [0, 700, 3000, 3000][seed]).astype(np.float32)
    index, ids, found = sc.Index2D(rects), np.arange(len(rects)), 0
    ever = set(ids.tolist())
    for _ in range(100):
        count = random.choice([1, 5, 150, 1200])
        some = random.permutation(len(ids))[:count]
        match random.integers(4):
            case 0:
                added = random_rects(random, count).astype(np.float32)
                new = index.add(added)
                assert ever.isdisjoint(new.tolist())
                ever.update(new.tolist())
                ids, rects = np.append(ids, new), np.concatenate([rects, added])
            case 1:
                index.remove(ids[some])
                ids, rects = np.delete(ids, some), np.delete(rects, some, axis=0)
            case 2:
                rects[some] += random.normal(size=(len(some), 1, 2)) * random.choice([0, 0.1, 50])
                index.update(ids[some], rects[some])
            case 3:
                for _ in range(40):
                    index.query(UNIT)
        rect = np.sort(random.uniform(-110, 110, (2, 2)), axis=0)
        expected = np.sort(ids[swept(rects, rect)])
        assert np.array_equal(index.query(rect), expected)
        assert len(index) == len(ids)
        found += len(expected)
    index._tree.validate()
    assert found > 1000


def test_touching_counts_and_a_point_is_a_rect():
    index = sc.Index2D([UNIT, ((1, 1), (1, 1)), ((1.5, 0), (2, 5))])
    assert index.query(((1, 1), (1, 1))).tolist() == [0, 1]
    assert index.query(((math.nextafter(1, 2), 0), (1.5, 0.5))).tolist() == [2]
    assert (index.query(EVERYWHERE).dtype, repr(index)) == (np.int64, "<Index2D of 3 rects>")
    index.update(0, ((7, 7), (8, 8)))
    index.remove(1)
    assert index.query(((0, 0), (1, 1))).tolist() == sc.Index2D().query(EVERYWHERE).tolist() == []


@pytest.mark.parametrize("centre", [1e10, 1e300])
def test_no_rect_is_lost_far_from_the_origin(centre):
    rects = random_rects(np.random.default_rng(0), 500, centre)
    index = sc.Index2D(rects)
    for rect in rects[:50]:
        assert set(swept(rects, rect)) <= set(index.query(rect))


def test_a_query_tests_few_rects_and_takes_a_frames_rect():
    rects = np.random.default_rng(0).uniform(-5000, 5000, (50_000, 1, 2)).round() + np.array([[0], [8]])
    index, rect = sc.Index2D(rects), sc.Scene().cull(sc.Camera2D(rotation=1), size=(200, 100)).rect
    assert np.array_equal(index.query(rect), swept(rects, rect))
    sides = [(1, 0, 0, 100), (0, 1, 0, 100), (-1, 0, 0, 100), (0, -1, 0, 100)]
    assert index._tree.query(np.array(sides, float))[1] < 500


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda index: index.add([UNIT, ((0, 1), (1, 0))]), r"rects\[1\] has its min above"),
        (lambda index: index.add(np.zeros((1, 2, 3))), "rects must have shape"),
        (lambda index: index.update([0, 1], [((5, 5), (6, 6)), ((0, 0), (1, math.nan))]), "rects"),
        (lambda index: index.update(0, "here"), "rects must hold real numbers"),
        (lambda index: index.update([0, 7], [((5, 5), (6, 6))] * 2), "id 7"),
        (lambda index: index.remove([0, 7]), "id 7"),
        (lambda index: index.query((0, 0, 1, 1)), "rect must have shape"),
        (lambda index: index.query(((1, 1), (0, 0))), "min above"),
        (lambda index: index.query(((0, 0), (math.inf, 1))), "rect"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, cause):
    index = sc.Index2D([UNIT, UNIT])
    with pytest.raises(sc.SightcullError, match=cause):
        call(index)
    assert index.query(UNIT).tolist() == index.query(EVERYWHERE).tolist() == [0, 1]
