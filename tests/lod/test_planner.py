import itertools
import math

import numpy as np
import pytest
from lod import oracle

import sightcull as sc
from sightcull._machine import usable_ram
from sightcull.lod.budget import budget_for

COSTS, ERRORS = [1, 10, 100], [16, 4, 0]


def chosen(table, levels):
    return np.take_along_axis(np.asarray(table), levels[:, None], 1).sum()


def test_the_oracle_agrees_with_trying_everything():
    costs, errors, budget, weights = oracle.random_problem(np.random.default_rng(0), 4)
    gains = oracle.gains(errors, weights)
    plans = [np.array(each) for each in itertools.product(range(4), repeat=4)]
    best = max(chosen(gains, plan) for plan in plans if chosen(costs, plan) <= budget)
    assert oracle.best_gain(costs, gains, budget) == pytest.approx(best)


@pytest.mark.parametrize("count", [1, 2, 5, 8, 12])
def test_every_small_plan_fits_and_gains_98_percent_of_the_optimum(count):
    random = np.random.default_rng(count)
    for _ in range(60):
        costs, errors, budget, weights = oracle.random_problem(random, count)
        costs[:, 1:][random.random((count, 3)) < 0.1] = np.inf
        gains, plan = oracle.gains(errors, weights), sc.plan_levels(costs, errors, budget, weights=weights)
        assert chosen(costs, plan) <= budget
        assert chosen(gains, plan) >= 0.98 * oracle.best_gain(costs, gains, budget)


def test_a_large_plan_is_near_the_optimum_too():
    costs, errors, budget, weights = oracle.random_problem(np.random.default_rng(1), 60)
    gains, plan = oracle.gains(errors, weights), sc.plan_levels(costs, errors, budget, weights=weights)
    assert chosen(costs, plan) <= budget
    assert chosen(gains, plan) >= 0.99 * oracle.best_gain(costs, gains, budget)


def test_it_never_asks_for_more_than_the_screen_can_show():
    plan = sc.plan_levels([COSTS] * 4, [ERRORS] * 4, "1GB", sharpness=[1, 0.25, 1 / 16, 0])
    assert plan.tolist() == [2, 1, 0, 0]
    assert sc.plan_levels([COSTS], [ERRORS], "1GB", tolerance=4).tolist() == [1]
    assert sc.plan_levels([COSTS], [ERRORS], "1GB", weights=[0]).tolist() == [0]


def test_detail_that_is_not_needed_stays_until_its_room_is():
    options = {"sharpness": [0.01, 0.001, 1], "current": [2, 2, 0]}
    plans = [sc.plan_levels([COSTS] * 3, [ERRORS] * 3, budget, **options) for budget in (300, 299, 200)]
    assert [plan.tolist() for plan in plans] == [[2, 2, 2], [2, 0, 2], [0, 0, 2]]


def test_a_model_displaces_another_only_by_a_margin():
    def plan(weight, **options):
        twins = [[1, 100]] * 2, [[9, 0]] * 2
        return sc.plan_levels(*twins, 150, weights=[1, weight], current=[1, 0], **options).tolist()

    assert (plan(1.2), plan(1.3), plan(1.01, hysteresis=0)) == ([1, 0], [0, 1], [0, 1])


@pytest.mark.parametrize("count", [6, 200])
def test_jitter_changes_no_plan_once_it_has_settled(count):
    random = np.random.default_rng(count)
    for _ in range(20):
        costs, errors, budget, weights = oracle.random_problem(random, count)
        plans = [np.zeros(count, int)]
        for step in range(16):
            jittered = weights * (1 + 0.05 * ((np.arange(count) + step) % 2))
            plans.append(sc.plan_levels(costs, errors, budget, weights=jittered, current=plans[-1]))
            assert chosen(costs, plans[-1]) <= budget
        assert (np.array(plans[-8:]) == plans[-1]).all()


def test_of_twins_the_weightier_is_never_coarser():
    random = np.random.default_rng(2)
    for count in random.integers(2, 11, 60):
        weights, budget = np.sort(random.lognormal(0, 1, count)), int(random.integers(count, 100 * count))
        assert (
            np.diff(sc.plan_levels([COSTS] * count, [ERRORS] * count, budget, weights=weights)) >= 0
        ).all()


def test_a_missing_level_is_passed_over_for_a_neighbour():
    costs, errors = [[1, math.inf, 100]], [[16, math.nan, 0]]
    assert sc.plan_levels(costs, errors, 100, sharpness=[0.2]).tolist() == [2]
    assert sc.plan_levels(costs, errors, 100, current=[1]).tolist() == [2]
    assert sc.plan_levels(costs, errors, 99, current=[1]).tolist() == [0]
    assert sc.plan_levels([[1, 10, math.inf]], [ERRORS], 100, current=[2]).tolist() == [1]


def test_all_get_the_coarsest_if_not_even_that_fits():
    assert sc.plan_levels([COSTS] * 3, [ERRORS] * 3, 0, current=[2, 1, 0]).tolist() == [0, 0, 0]


def test_it_changes_no_argument_and_takes_read_only_and_empty_ones():
    arrays = [np.array(each) for each in ([COSTS] * 2, [ERRORS] * 2, [1.0, 2.0], [2, 0])]
    for array in arrays:
        array.flags.writeable = False
    plan = sc.plan_levels(*arrays[:2], 101, weights=arrays[2], current=arrays[3])
    assert plan.tolist() == [1, 1]
    assert sc.plan_levels(np.zeros((0, 4)), np.zeros((0, 4)), 1, current=[]).tolist() == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"costs": [[10, 1, 100]]}, "model 0 .* never fall"),
        ({"costs": [[math.inf, 10, 100]]}, "start finite"),
        ({"costs": [[1, math.nan, 100]]}, "model 0"),
        ({"costs": [1, 10, 100]}, "costs"),
        ({"errors": [[16, -1, 0]]}, "negative"),
        ({"errors": [[16, 4]]}, "errors"),
        ({"weights": [math.nan]}, "weights .* model 0"),
        ({"sharpness": [-1]}, "sharpness"),
        ({"current": [3]}, "level 3 for model 0"),
        ({"current": [0.5]}, "integers"),
        ({"budget": "lots"}, "budget"),
        ({"hysteresis": -1}, "hysteresis"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(sc.SightcullError, match=message):
        sc.plan_levels(**{"costs": [COSTS], "errors": [ERRORS], "budget": 50} | change)


def test_the_automatic_budget_is_lower_on_weak_machines():
    gigabytes = [
        budget_for(ram * 2**30, cores) / 2**30 for ram, cores in [(2, 8), (32, 2), (32, 4), (32, 16)]
    ]
    assert gigabytes == [0.25, 0.5, 1, 2]
    with sc.Scene() as scene:
        assert 64 * 2**20 <= scene.memory_budget <= max(usable_ram() // 8, 64 * 2**20)
