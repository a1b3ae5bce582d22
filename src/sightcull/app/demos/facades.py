"""What is on the walls of houses. A wall's site is at the middle of its foot, and its +Z points outdoors."""

import numpy as np

from sightcull.app.demos import furniture
from sightcull.app.demos.site import Site, pick

PAINTS = "#2f5d50", "#30496e", "#7c2f2f", "#3d4248", "#57748a"
AWNINGS = "#c0392b", "#1f7a5c", "#d9902b", "#2b5d9c"
ROOMS = "#ffd58a", "#ffc46b", "#f2b56b", "#ffe6b0", "#c98f52", "#9fc0e8"
TRIM = "#efe8da"

_DARK_GLASS = "#27324a"
_BAY, _YARD = 2.2, 1.6


def bays(width: float) -> list[float]:
    count = int(width / _BAY)
    return [(bay + 0.5) * width / count - width / 2 for bay in range(count)]


def window(
    site: Site, height: float, shutters: str | None, random: np.random.Generator, *, lit: float = 0.3
) -> None:
    """`lit` is the chance that a light is on behind it."""
    site.put("window frame", (0, 0, 0.02), (1.1, height, 0.06), TRIM, "joinery")
    pane = (0, 0.08, 0.04), (0.94, height - 0.16, 0.06)
    if random.random() < lit:
        site.put("lit window", *pane, pick(random, ROOMS), "lit pane")
    else:
        site.put("window", *pane, _DARK_GLASS, "pane")
    site.put("mullion", (0, 0.08, 0.07), (0.06, height - 0.16, 0.05), TRIM, "joinery")
    site.put("transom", (0, 0.66 * height, 0.07), (0.94, 0.05, 0.04), TRIM, "joinery")
    site.put("sill", (0, -0.1, 0.1), (1.3, 0.1, 0.24), TRIM)
    if shutters:
        for x in (-0.78, 0.78):
            site.put("shutter", (x, 0, 0.04), (0.42, height, 0.06), shutters)


def home(front: Site, width: float, random: np.random.Generator) -> Site:
    """A door, windows and a railed yard. Returns the door's site."""
    places = bays(width)
    door_x = places.pop(random.integers(len(places)))
    door = front.at(door_x, 0, 0)
    door.put("door frame", (0, 0.3, 0.04), (1.35, 2.4, 0.12), TRIM)
    door.put("door", (0, 0.34, 0.08), (1.05, 1.95, 0.1), pick(random, PAINTS))
    door.put("fanlight", (0, 2.35, 0.08), (1.05, 0.25, 0.08), pick(random, ROOMS[:5]), "glow")
    for step in (0, 1):
        door.put("step", (0, 0.17 * step, 0.5 - 0.17 * step), (1.5, 0.17, 1 - 0.34 * step), "#a8a39a")
    for x in places:
        window(front.at(x, 1.15, 0), 1.6, None, random)
        if random.random() < 0.4:
            furniture.shrub(front.at(x, 0, 0.8), random)
    furniture.railing(front.at(0, 0, _YARD), -width / 2, door_x - 0.7)
    furniture.railing(front.at(0, 0, _YARD), door_x + 0.7, width / 2)
    return door


def awning(site: Site, span: float, reach: float, color: str) -> None:
    """Striped. Its lower edge is level with the site."""
    stripes = np.linspace(-span / 2, span / 2, 2 * round(span) + 1).tolist()
    for number, x in enumerate(stripes):
        size = stripes[1] - stripes[0], 0.7, reach
        site.put("awning", (x, 0, 0.1 + reach / 2), size, TRIM if number % 2 else color, "slope")
