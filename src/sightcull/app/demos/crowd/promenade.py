"""The people on one promenade. They keep clear of each other, and now and then change their gait."""

import math

import numpy as np
from numpy.typing import NDArray

from sightcull.app.demos.crowd.grounds import HALF_WIDTH, on_circles
from sightcull.app.demos.crowd.person import GAITS
from sightcull.app.demos.turning import about_y
from sightcull.scene.animation.animator import Animator
from sightcull.scene.node import Node
from sightcull.scene.nodes import Nodes
from sightcull.scene.stepping.conduct import ProcessGroup

# The chance that a walker takes it up next, and its mean length in seconds. A walk follows any other.
_HABITS = {"walk": (0.0, 14.0), "run": (0.3, 6.0), "idle": (0.4, 5.0), "wave": (0.3, 4.0)}
_FADE = 0.4
_NEIGHBOURS = np.r_[-6:0, 1:7]  # in order round the circle
_ELBOW_ROOM, _SHARPEST_VEER = 0.65, 0.9


class Promenade(Node):
    """A threaded group of its own. It shares nothing with the others, not even its random numbers."""

    def __init__(self, radius: float, random: np.random.Generator) -> None:
        name = f"promenade {radius:g} m"
        super().__init__(name=name, process_group=ProcessGroup(name=name))
        self.radius, self.random = radius, random

    def ready(self) -> None:
        random, count = self.random, len(self.children)
        self.people, self.animators = Nodes(self.children), self.find_all(Animator)
        self.ways = random.choice((-1.0, 1.0), count)
        self.lanes = self.radius + self.ways * random.uniform(0.1, HALF_WIDTH - 0.5, count)  # all keep right
        self.radii, self.angles = self.lanes, (np.arange(count) + random.random(count) / 2) * math.tau / count
        self.sizes = self.people.scales[:, 1]
        self.tempos = random.uniform(0.85, 1.15, count) / np.sqrt(self.sizes)
        self.gazes = random.uniform(-2, 2, count)  # the veer of one who stands
        self.paces, self.patience = np.zeros(count), np.zeros(count)

        shares = np.array([(chance or 1) * seconds for chance, seconds in _HABITS.values()])
        self.gaits: list[str] = random.choice(list(_HABITS), count, p=shares / shares.sum()).tolist()
        for who, gait in enumerate(self.gaits):
            self._take_up(who, gait, fade=0)
        self.patience *= random.random(count)
        self.speeds, self.veers = self.paces.copy(), np.where(self.paces > 0, 0, self.gazes)
        self.process(0)

    def process(self, dt: float) -> None:
        self.patience -= dt
        for who in np.flatnonzero(self.patience < 0).tolist():
            chances = [chance for chance, _ in _HABITS.values()]
            gait = str(self.random.choice(list(_HABITS), p=chances)) if self.gaits[who] == "walk" else "walk"
            self._take_up(who, gait, fade=_FADE)
        easing = -math.expm1(-2 * dt / _FADE)
        self.speeds += easing * (self.paces - self.speeds)
        self.veers += easing * (np.where(self.paces > 0, self._dodges(), self.gazes) - self.veers)
        self.angles = (
            self.angles + self.ways * self.speeds * np.cos(self.veers) * dt / self.radii
        ) % math.tau
        outward = self.radii - self.radius + self.speeds * np.sin(self.veers) * dt
        self.radii = self.radius + outward.clip(0.3 - HALF_WIDTH, HALF_WIDTH - 0.3)
        self.people.positions = on_circles(self.radii, self.angles)
        self.people.rotations = about_y(self.angles + self.ways * (math.pi / 2 - self.veers))

    def _take_up(self, who: int, gait: str, fade: float) -> None:
        start = self.random.uniform(0, GAITS[gait].seconds)
        self.animators[who].play(gait, speed=self.tempos[who], fade=fade, start=start)
        self.gaits[who], self.paces[who] = gait, GAITS[gait].pace * self.tempos[who] * self.sizes[who]
        self.patience[who] = _HABITS[gait][1] * self.random.uniform(0.5, 1.5)

    def _dodges(self) -> NDArray[np.float64]:
        """How far outward each would turn, to pass those ahead and otherwise regain its lane."""
        order = self.angles.argsort(kind="stable")
        near = order[(order.argsort()[:, None] + _NEIGHBOURS) % len(order)]
        turns = (self.angles[near] - self.angles[:, None] + math.pi) % math.tau - math.pi
        ahead, aside = turns * (self.ways * self.radii)[:, None], self.radii[near] - self.radii[:, None]
        sight = 0.6 + 0.5 * self.speeds[:, None]
        urgency = np.exp(-((aside / _ELBOW_ROOM) ** 2) - (ahead / sight - 0.6) ** 2)
        dodges = 0.12 * (self.lanes - self.radii) - 1.3 * (np.sign(aside) * urgency).sum(axis=1)
        return np.asarray(dodges.clip(-_SHARPEST_VEER, _SHARPEST_VEER))
