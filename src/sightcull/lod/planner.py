"""Spending a budget of bytes where it removes the most error. It keeps no state."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._kernels import compiler, knapsack, radix
from sightcull._kernels.node_layout import NONE
from sightcull.errors import BadIndexError, BadTypeError, BadValueError
from sightcull.geometry import checks

HYSTERESIS = 0.25
_LARGEST = 1e100  # products of three such numbers are finite

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Demand(NamedTuple):
    """For each model."""

    weights: Floats
    sharpness: Floats  # pixels for one unit of error


class Plan(NamedTuple):
    levels: Ints
    needs: Ints  # what an endless budget would load


def plan_levels(
    costs: ArrayLike,
    errors: ArrayLike,
    budget: float | str,
    *,
    weights: ArrayLike | None = None,
    sharpness: ArrayLike | None = None,
    current: ArrayLike | None = None,
    tolerance: float = 1.0,
    hysteresis: float = HYSTERESIS,
) -> NDArray[np.int64]:
    """The level for each model that leaves the least weighted error within `budget` bytes.

    `costs` and `errors` have a row for each model and a column for each level, the coarsest first. A level
    that a model lacks costs infinity. An error times the model's `sharpness` is in pixels, and what is below
    `tolerance` counts as none. Pass the last plan as `current`: a model then loses detail only if the room is
    needed, and only to one that gains `1 + hysteresis` times as much. If not even level 0 of each fits, all
    get level 0.
    """
    compiler.load(knapsack, radix)
    table = np.ascontiguousarray(checks.shaped_array(costs, "costs", (None, None)), np.float64)
    count, width = table.shape
    if count and not width:
        raise BadValueError("costs must have a column for at least one level")
    flaws = np.ascontiguousarray(checks.shaped_array(errors, "errors", table.shape), np.float64)
    if (row := knapsack.find_fault(table, flaws)) != NONE:
        raise BadValueError(
            f"model {row} has costs {table[row].tolist()} and errors {flaws[row].tolist()}: costs must start "
            "finite and never fall, errors must be finite, and none may be negative"
        )
    demand = Demand(_factors(weights, "weights", count), _factors(sharpness, "sharpness", count))
    limits = checks.number(tolerance, "tolerance", low=0), checks.number(hysteresis, "hysteresis", low=0)
    room = (
        checks.byte_size(budget, "budget")
        if isinstance(budget, str)
        else checks.number(budget, "budget", low=0)
    )
    return plan(table, flaws, room, demand, _held(current, table), *limits).levels


def _factors(values: Any, name: str, count: int) -> Floats:
    if values is None:
        return np.ones(count)
    given = np.ascontiguousarray(checks.shaped_array(values, name, (count,)), np.float64)
    if count and not (given.min() >= 0 and given.max() < _LARGEST):
        row = int(np.argmin((given >= 0) & (given < _LARGEST)))
        raise BadValueError(
            f"{name} must be finite and not negative, but that of model {row} is {given[row]}"
        )
    return given


def _held(current: Any, costs: Floats) -> Ints:
    count, width = costs.shape
    if current is None or not count:
        return np.zeros(count, np.int64)
    given = checks.shaped_array(current, "current", (count,))
    if given.dtype.kind not in "iu":
        raise BadTypeError(f"current must hold integers, not {given.dtype}")
    if given.min() < 0 or given.max() >= width:
        row = int(np.argmax((given < 0) | (given >= width)))
        raise BadIndexError(f"current has level {given[row]} for model {row}, but there are {width} levels")
    return np.ascontiguousarray(given, np.int64)


def plan(
    costs: Floats,
    errors: Floats,
    budget: float,
    demand: Demand,
    current: Ints,
    tolerance: float,
    hysteresis: float = HYSTERESIS,
) -> Plan:
    """The same for arrays that are known to be sound."""
    needs, hopeful = np.empty(len(costs), np.int64), np.empty(len(costs), np.int64)
    problem = costs, errors, demand.sharpness, demand.weights, current, tolerance
    count, least, most = knapsack.find_needs(*problem, needs, hopeful)
    if most <= budget:
        return Plan(np.maximum(needs, current), needs)
    if most == math.inf and (lost := np.isinf(costs[np.arange(len(costs)), current])).any():
        return plan(costs, errors, budget, demand, current - lost, tolerance, hysteresis)
    levels = np.zeros(len(costs), np.int64)
    if least <= budget:
        hopeful, room = hopeful[:count], budget - least
        prices, values = np.empty((2, count, costs.shape[1]))
        keys = np.empty(prices.size, np.int64)
        keys = keys[: knapsack.list_steps(*problem, hysteresis, room, needs, hopeful, prices, values, keys)]
        radix.sort_keys(keys, -1 << 32)
        levels[hopeful] = _spend(keys, prices, values, room, current[hopeful])
    return Plan(levels, needs)


def _spend(keys: Ints, prices: Floats, values: Floats, room: float, held: Ints) -> Ints:
    levels = np.zeros(len(held), np.int64)
    left, missed = knapsack.fill(keys, prices, values, room, levels)
    if missed != NONE:
        scratch = np.empty((4, knapsack.CORE + 1), np.int64), np.empty((4, knapsack.CORE + 1))
        searched = knapsack.search_core(keys, missed, prices, values, left, levels, *scratch)
        if searched != left:
            knapsack.fill(keys, prices, values, searched, levels)
    gain, price = knapsack.compare(prices, values, levels, held)
    if gain > 0 or price > room:
        return levels
    # Every change is a strict gain, so plans for one view can never go round in a circle.
    knapsack.fill(keys, prices, values, room - price, held)
    return held
