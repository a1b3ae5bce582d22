"""The slow, obvious ways to do what the planner and its kernels do."""

import itertools
import math

import numpy as np


def gains(errors, weights, tolerance=1.0):
    pixels = np.maximum(errors, tolerance)
    return np.asarray(weights)[:, None] * (pixels[:, :1] - pixels)


def best_gain(costs, gained, budget):
    """Every choice is kept that no other beats in both cost and gain."""
    spent, total = np.zeros(1), np.zeros(1)
    for cost, gain in zip(costs, gained, strict=True):
        spent, total = (spent[:, None] + cost).ravel(), (total[:, None] + gain).ravel()
        order = np.lexsort((-total, spent))
        spent, total = spent[order], total[order]
        kept = (spent <= budget) & (total > np.r_[-np.inf, np.maximum.accumulate(total)[:-1]])
        spent, total = spent[kept], total[kept]
    return total.max()


def random_problem(random, count):
    steps = random.integers(1, 100, (count, 4)) * ((1, 4, 16, 64) if random.random() < 0.5 else 10)
    costs, errors = steps.cumsum(axis=1).astype(float), -np.sort(-random.uniform(0, 50, (count, 4)))
    budget = costs[:, 0].sum() + random.random() * (costs[:, -1] - costs[:, 0]).sum()
    return costs, errors, int(budget), random.lognormal(0, random.uniform(0, 2), count)


def sharpness(box, eye, fov_y, height):
    """Of a box that is in view and does not hold the eye."""
    gap = math.dist(np.clip(eye, *box), eye)
    return height / (2 * math.tan(fov_y / 2) * gap)


def is_outside(box, view):
    corners = np.array([(*corner, 1) for corner in itertools.product(*box.T)])
    return (corners @ view.planes.T < 0).all(axis=0).any()
