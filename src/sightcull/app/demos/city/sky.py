"""The evening: the sun, the sky round the horizon, and the light that comes from it."""

import math

import numpy as np

from sightcull.app.demos.city.parts import blend
from sightcull.app.demos.gallery.patterns import clouds
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture
from sightcull.geometry.vectors import Quat
from sightcull.scene.drawables import Model
from sightcull.scene.lights import SunLight
from sightcull.scene.scene import Scene

RADIUS = 2000.0

_SUN_HEADING, _SUN_HEIGHT = -0.9, 0.365  # it stands in the south-west
_TOP, _SIDES, _ROWS, _COLUMNS = 0.9 * RADIUS, 48, 384, 1536
_ZENITH = 0.24, 0.36, 0.62
# By the share of the way to the top.
_SUNWARD = {
    0: (1, 0.78, 0.45),
    0.14: (1, 0.8, 0.56),
    0.3: (0.86, 0.73, 0.7),
    0.55: (0.48, 0.56, 0.76),
    1: _ZENITH,
}
_LEEWARD = {
    0: (0.98, 0.72, 0.58),
    0.14: (0.88, 0.69, 0.68),
    0.3: (0.58, 0.58, 0.76),
    0.55: (0.36, 0.46, 0.72),
    1: _ZENITH,
}
_CLOUDS = {0: (1, 0.7, 0.5), 0.3: (1, 0.76, 0.64), 0.7: (0.92, 0.7, 0.72)}


def add_evening(scene: Scene, random: np.random.Generator) -> None:
    scene.background, scene.ambient = _ZENITH, (0.41, 0.41, 0.54)
    sun = SunLight(name="sun", color="#ffb86e", intensity=4.8, shadows=True, shadow_distance=120)
    sun.rotation = Quat.from_euler(x=-_SUN_HEIGHT, y=_SUN_HEADING)
    scene.add(sun)
    paint = Material(texture=_panorama(random), unlit=True, double_sided=True)
    scene.add(Model(_wall(), paint, name="sky", casts_shadow=False))


def _wall() -> Mesh:
    """A cylinder, whose top fades into the background. U is 0 towards the sun."""
    u, v = (each.ravel() for each in np.meshgrid(np.linspace(0, 1, _SIDES + 1), (0, 1), indexing="ij"))
    turn = _SUN_HEADING + math.tau * u
    positions = np.stack([RADIUS * np.sin(turn), _TOP * (1 - v) - 1, RADIUS * np.cos(turn)], axis=1)
    faces = 2 * np.arange(_SIDES)[:, None] + (0, 2, 1, 1, 2, 3)
    return Mesh(positions, faces.ravel(), uvs=np.stack([u, v], axis=1))


def _panorama(random: np.random.Generator) -> Texture:
    up, turn = np.linspace(1, 0, _ROWS)[:, None], np.linspace(0, math.tau, _COLUMNS, endpoint=False)
    sunward = ((1 + np.cos(turn)) / 2)[:, None]
    pixels = blend(up, _LEEWARD) * (1 - sunward) + blend(up, _SUNWARD) * sunward
    # Rows are taken far apart, and more so near the horizon, which draws the clouds out into bands.
    noise = clouds(random, _COLUMNS, 20, 50, 130, 300, fade=0.5)
    noise = noise[(np.sqrt(up[:, 0] + 0.02) * 1.5 * _COLUMNS).astype(int) % _COLUMNS]
    cover = (0.9 * (noise - 0.35)).clip(0, 0.85) * np.sin(math.pi * up.clip(0, 0.8) / 0.8) ** 0.5
    pixels += cover[..., None] * (blend(up, _CLOUDS) - pixels)
    from_the_sun = np.hypot((turn + math.pi) % math.tau - math.pi, up * _TOP / RADIUS - math.tan(_SUN_HEIGHT))
    pixels += (0.03 / from_the_sun.clip(1e-3))[..., None] ** 1.6 * (1, 0.8, 0.45) * (1 - up[..., None])
    for height, color in ((0.045, (0.72, 0.58, 0.62)), (0.025, (0.55, 0.48, 0.56))):
        pixels[up < height * (1 + 0.3 * clouds(random, _COLUMNS, 16, 60, fade=0.25)[0])] = color
    return Texture(pixels.clip(0, 1), wrap=("repeat", "clamp"))
