"""The office towers at the city's northern edge."""

import itertools

import numpy as np

from sightcull.app.demos.city.plan import sides_of
from sightcull.app.demos.facades import ROOMS
from sightcull.app.demos.site import Site, pick

_STOREY, _BAY = 3.6, 2.4
_CLADDINGS = "#c9c0cc", "#e0cdbf", "#a3adc8", "#d8b8ac"
_GLASS = "#8a96c0", "#9a98bc", "#7888b4"


def build_tower(middle: Site, random: np.random.Generator) -> None:
    """It steps back twice."""
    cladding, glass, bays = pick(random, _CLADDINGS), pick(random, _GLASS), int(random.integers(9, 13))
    for storeys in random.integers((8, 3, 2), (17, 8, 4)).tolist():
        width, height = bays * _BAY + 0.8, storeys * _STOREY + 0.8
        middle.put("tower", (0, 0, 0), (width, height, width), cladding)
        middle.put("parapet", (0, height - 0.4, 0), (width + 0.7, 0.7, width + 0.7), cladding)
        for side in sides_of(middle, width / 2):
            for storey, bay in itertools.product(range(storeys), range(bays)):
                pane = ((bay - (bays - 1) / 2) * _BAY, 1 + storey * _STOREY, 0), (1.7, 2.4, 0.3)
                if random.random() < 0.22:
                    side.put("lit window", *pane, pick(random, ROOMS[:4]), "lit pane")
                else:
                    side.put("window", *pane, glass, "pane")
        middle, bays = middle.at(0, height, 0), bays - 3
    middle.put("mast", (0, 0, 0), (1.2, random.uniform(6, 18), 1.2), cladding, "cone")
