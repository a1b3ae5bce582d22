"""Spending a budget on levels of detail: a multiple-choice knapsack.

Steps along each model's convex hull are taken in the order of their gain a byte. The models round the first
step that does not fit, the problem's core, are then searched by branch and bound.
"""

import math
from typing import Any

import numpy as np

from sightcull._kernels.arrays import FloatsIn, Int64s, Int64sIn, IntTable, Table64, Table64In, int64
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.node_layout import NONE

CORE = 14
_MOST_TRIES = 20_000
_CLOSE_ENOUGH = 1e-3
_LARGEST = 1e100
_LOW = 2**32 - 1
# The rows of the search's tables.
_MODEL, _LEVEL, _BEST = range(3)
_ROOM, _VALUE, _BOUND, _MOST = range(4)


@helper
def _is_plainly_sound(costs: Any, errors: Any) -> Any:
    """Flat loops, which vectorise. They know nothing of missing levels."""
    width, flat, flaws, odd = costs.shape[1], costs.flat, errors.flat, 0
    for j in range(costs.size):
        odd += not ((flaws[j] >= 0) & (flaws[j] < _LARGEST) & (flat[j] >= 0) & (flat[j] < math.inf))
    for j in range(costs.size - 1):
        odd += flat[j + 1] < flat[j]
    for i in range(len(costs) - 1):
        odd -= costs[i + 1, 0] < costs[i, width - 1]
    return odd == 0


@kernel
def find_fault(costs: Table64In, errors: Table64In) -> int:
    """The first model whose costs fall or do not start finite, or that has a wild error; or NONE."""
    if _is_plainly_sound(costs, errors):
        return NONE
    for i in range(len(costs)):
        last, is_sound = 0.0, costs[i, 0] < math.inf
        for k in range(costs.shape[1]):
            cost, error = costs[i, k], errors[i, k]
            is_sound &= (cost == math.inf) | ((cost >= last) & (error >= 0) & (error < _LARGEST))
            last = cost if cost < math.inf else last
        if not is_sound:
            return i
    return NONE


@kernel
def find_needs(
    costs: Table64In,
    errors: Table64In,
    sharpness: FloatsIn,
    weights: FloatsIn,
    current: Int64sIn,
    tolerance: float,
    needs: Int64s,
    hopeful: Int64s,
) -> tuple[int, float, float]:
    """Write each model's first level that the screen cannot tell from a finer one, or else its best.

    `hopeful` lists those that need or have more than level 0. Returns their number, what all cost at level 0,
    and what they cost with all that they need or have: infinity if one has a level that it lacks.
    """
    count, least, most = 0, 0.0, 0.0
    for i in range(len(costs)):
        need = 0
        if (errors[i, 0] * sharpness[i] > tolerance) & (weights[i] > 0):
            for k in range(1, costs.shape[1]):
                if costs[i, k] < math.inf and errors[i, k] < errors[i, need]:
                    need = k
                    if errors[i, k] * sharpness[i] <= tolerance:
                        break
        top = max(need, current[i])
        needs[i], hopeful[count] = need, i
        count, least = count + (top > 0), least + costs[i, 0]
        most += max(costs[i, top], costs[i, current[i]])
    return count, least, most


@kernel
def list_steps(
    costs: Table64In,
    errors: Table64In,
    sharpness: FloatsIn,
    weights: FloatsIn,
    current: Int64sIn,
    tolerance: float,
    hysteresis: float,
    room: float,
    needs: Int64s,
    hopeful: Int64s,
    prices: Table64,
    values: Table64,
    keys: Int64s,
) -> int:
    """For each hopeful model, write what each level costs and gains over level 0, and count the steps.

    A level that may not be chosen has an infinite price. Sorted keys put the best step first; the low half of
    one is its place in `prices`.
    """
    count, width = 0, costs.shape[1]
    for j in range(len(hopeful)):
        i = hopeful[j]
        weight, scale, need, held = weights[i], sharpness[i], needs[i], current[i]
        worst = max(errors[i, 0] * scale, tolerance)
        bonus = hysteresis * weight * max(worst - max(errors[i, held] * scale, tolerance), 0.0)
        for k in range(width):
            is_open = ((k <= need) | (k == held)) & (costs[i, k] - costs[i, 0] <= room)
            gain = weight * max(worst - max(errors[i, k] * scale, tolerance), 0.0) if is_open else 0.0
            prices[j, k] = costs[i, k] - costs[i, 0] if is_open else math.inf
            values[j, k] = gain + min(hysteresis * gain, bonus)
        if held > need:  # detail beyond the screen's is worth just enough to stay until its room is needed
            spare = 1e-6 * weight * min(errors[i, need] * scale, tolerance)
            values[j, held] = values[j, need] * (1 + 1e-12) + spare + 1e-200
        level, top = 0, max(need, held)
        while level < top:
            best, slope = top + 1, 0.0
            for k in range(level + 1, top + 1):
                steepness = (values[j, k] - values[j, level]) / (prices[j, k] - prices[j, level])
                if steepness > slope:
                    best, slope = k, steepness
            if best <= top:
                keys[count] = ~np.float64(slope).view(np.int64) & ~_LOW | j * width + best
                count += 1
            level = best
    return count


@kernel
def fill(keys: Int64s, prices: Table64, values: Table64, room: float, levels: Int64s) -> tuple[float, int]:
    """Take each step, or as much of it as fits. Returns the room left, and the first that did not fit."""
    width, missed = np.uint32(prices.shape[1]), NONE
    for place in range(len(keys)):
        step = np.uint32(keys[place] & _LOW)
        j = int64(step // width)
        level, held = int64(step) - j * int64(width), levels[j]
        if level > held and prices[j, level] - prices[j, held] > room and missed == NONE:
            missed = place
        while level > held and not (
            prices[j, level] - prices[j, held] <= room and values[j, level] > values[j, held]
        ):
            level -= 1
        if level > held:
            levels[j], room = level, room - (prices[j, level] - prices[j, held])
    return room, missed


@helper
def _choose_core(keys: Any, missed: int, width: int, models: Any) -> int:
    size = 0
    for turn in range(2 * min(len(keys), CORE * width)):
        place = missed + (turn >> 1 if turn & 1 == 0 else -1 - (turn >> 1))
        if size < CORE and 0 <= place < len(keys):
            models[size] = (keys[place] & _LOW) // width
            is_new = True
            for other in range(size):
                is_new &= models[other] != models[size]
            size += is_new
    return size


@kernel
def search_core(
    keys: Int64s,
    missed: int,
    prices: Table64,
    values: Table64,
    room: float,
    levels: Int64s,
    path: IntTable,
    sums: Table64,
) -> float:
    """Improve `levels` by branch and bound, and return the room left. The scratch is (4, CORE + 1)."""
    width, rate = prices.shape[1], np.int64(~keys[missed] & ~_LOW).view(np.float64)
    total = ceiling = 0.0
    for j in range(len(levels)):
        surplus = 0.0
        for k in range(1, width):
            surplus = max(surplus, values[j, k] - rate * prices[j, k])
        total, ceiling = total + values[j, levels[j]], ceiling + surplus + rate * prices[j, levels[j]]
    if ceiling + rate * room <= total * (1 + _CLOSE_ENOUGH):
        return room

    size, best, left = _choose_core(keys, missed, width, path[_MODEL]), 0.0, room
    sums[_BOUND, size] = sums[_MOST, size] = 0.0
    for depth in range(size - 1, -1, -1):
        j, surplus, most = path[_MODEL, depth], 0.0, 0.0
        for k in range(1, width):
            surplus, most = max(surplus, values[j, k] - rate * prices[j, k]), max(most, values[j, k])
        sums[_BOUND, depth], sums[_MOST, depth] = (
            sums[_BOUND, depth + 1] + surplus,
            sums[_MOST, depth + 1] + most,
        )
        path[_BEST, depth], best, room = levels[j], best + values[j, levels[j]], room + prices[j, levels[j]]
    depth = tries = 0
    path[_LEVEL, 0], sums[_ROOM, 0], sums[_VALUE, 0] = width, room, 0.0
    while depth >= 0 and tries < _MOST_TRIES:
        path[_LEVEL, depth] -= 1
        j, k, tries = path[_MODEL, depth], path[_LEVEL, depth], tries + 1
        if k < 0:
            depth -= 1
            continue
        room, value = sums[_ROOM, depth] - prices[j, k], sums[_VALUE, depth] + values[j, k]
        if room < 0 or value + min(sums[_BOUND, depth + 1] + rate * room, sums[_MOST, depth + 1]) <= best:
            continue
        if depth + 1 < size:
            depth += 1
            path[_LEVEL, depth], sums[_ROOM, depth], sums[_VALUE, depth] = width, room, value
        else:
            best, left = value, room
            for each in range(size):
                path[_BEST, each] = path[_LEVEL, each]
    for depth in range(size):
        levels[path[_MODEL, depth]] = path[_BEST, depth]
    return left


@kernel
def compare(prices: Table64, values: Table64, levels: Int64s, held: Int64s) -> tuple[float, float]:
    """What `levels` gain over `held`, and what `held` cost."""
    gain = price = 0.0
    for j in range(len(levels)):
        gain, price = gain + (values[j, levels[j]] - values[j, held[j]]), price + prices[j, held[j]]
    return gain, price
