"""The lights that stand still, each with what holds it."""

import math

from sightcull.app.demos.site import Site
from sightcull.geometry.vectors import Quat
from sightcull.scene.lights import PointLight, SpotLight

IRON = "#2b3136"
_SODIUM, _CANDLE, _BULB = "#ffdcae", "#ffc27d", "#fff6dc"


def street_lamp(site: Site) -> SpotLight:
    """Its arm reaches along +Z."""
    site.put("lamp base", (0, 0, 0), (0.34, 1.0, 0.34), IRON, "pole")
    site.put("lamp post", (0, 1, 0), (0.2, 7.4, 0.2), IRON, "pole")
    site.put("lamp arm", (0, 8.2, 0.7), (0.07, 0.07, 1.9), IRON, "fitting")
    site.put("lamp shade", (0, 7.9, 1.5), (0.8, 0.34, 0.8), IRON, "housing")
    site.put("bulb", (0, 7.76, 1.5), (0.28, 0.14, 0.28), _BULB, "glow")
    site.put("halo", (0, 7.75, 1.5), (3.2, 3.2, 3.2), _SODIUM, "halo")
    return SpotLight(
        name="street lamp",
        position=site.point(0, 7.8, 1.5),
        rotation=Quat.from_euler(x=-math.pi / 2, y=site.heading),
        color=_SODIUM,
        intensity=340,
        range=20,
        half_angle=1.0,
        inner_angle=0.7,
        shadows=True,
        shadow_size=1024,
    )


def lantern(site: Site, name: str, intensity: float, color: str = _CANDLE) -> PointLight:
    """The flame is at the site's origin."""
    site.put("lantern glass", (0, -0.17, 0), (0.22, 0.34, 0.22), _BULB, "glow")
    site.put("lantern cap", (0, 0.17, 0), (0.46, 0.22, 0.46), IRON, "housing")
    site.put("lantern foot", (0, -0.22, 0), (0.18, 0.05, 0.18), IRON, "fitting")
    site.put("halo", (0, 0, 0), (2, 2, 2), color, "halo")
    return PointLight(
        name=name, position=site.place, color=color, intensity=intensity, range=12, shadows=True
    )


def wall_lantern(site: Site, name: str, intensity: float, color: str = _CANDLE) -> PointLight:
    """It hangs from a bracket on a wall that faces +Z."""
    site.put("bracket", (0, 0.38, 0.6), (0.04, 0.04, 1.3), IRON, "fitting")
    return lantern(site.at(0, 0, 1.15), name, intensity, color)


def post_lantern(site: Site) -> PointLight:
    site.put("lamp base", (0, 0, 0), (0.24, 0.7, 0.24), IRON, "pole")
    site.put("lantern post", (0, 0.7, 0), (0.08, 2.4, 0.08), IRON, "fitting")
    return lantern(site.at(0, 3.3, 0), "square lantern", 42)
