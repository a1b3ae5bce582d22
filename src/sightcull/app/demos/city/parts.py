"""The shapes that the city has beyond the common kit. Those that lie flat on a wall cast no shadow."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sightcull.app.demos import kit
from sightcull.app.demos.gallery.patterns import clouds
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import box
from sightcull.assets.texture import Texture
from sightcull.scene.drawables import Model
from sightcull.scene.node3d import Node3D

TRADES = "CAFE", "BAKERY", "BOOKS", "FLOWERS", "BISTRO", "GROCER", "HOTEL", "TAILOR"
PAINTINGS = 4

_DOME = [(0.5 * math.cos(angle), math.sin(angle)) for angle in np.linspace(0, 1.45, 7)] + [(0, 1)]
_COLUMN = [(0.5, 0), (0.5, 0.03), (0.4, 0.045), (0.33, 0.93), (0.5, 0.97), (0.5, 1)]
_GOODS = "#c8452f", "#e9b441", "#5d8f45", "#7a4a2a", "#3f6ea5", "#fff4dc", "#b8577f"


def shapes(random: np.random.Generator) -> dict[str, Node3D]:
    common, matt = kit.shapes(random), Material(roughness=0.9)
    pictures = {"pane": _dark_window(), "lit pane": _lit_window(), "display": _display(random)}
    pictures |= {f"painting {number}": _landscape(random) for number in range(PAINTINGS)}
    cut_outs = {word: _sign(word) for word in (*TRADES, "MUSEUM", "LIBRARY")} | {"dial": _dial()}
    paints = {name: Material(texture=each, unlit=True) for name, each in pictures.items()}
    paints |= {name: Material(texture=each, unlit=True, alpha_mode="mask") for name, each in cut_outs.items()}
    sheet = panel()
    flat = {name: Model(sheet, paint, casts_shadow=False) for name, paint in paints.items()}
    solid = {
        "grille": Model(
            sheet, Material(texture=_grille(), alpha_mode="mask", alpha_cutoff=0.4, double_sided=True)
        ),
        "wall": Model(_wall(), matt),
        "mansard": Model(kit.prism([(-0.5, 0), (-0.38, 0.8), (0, 1), (0.38, 0.8), (0.5, 0)]), matt),
        "dome": Model(kit.lathed(_DOME, 20), Material(roughness=0.5)),
        "rotunda": Model(kit.lathed([(0, 0), (0.5, 0), (0.5, 1), (0, 1)], 24), matt),
        "column": Model(kit.lathed(_COLUMN, 12), matt),
        "water": Model(kit.lathed([(0.5, 1), (0, 1)], 24), Material(unlit=True), casts_shadow=False),
    }
    return common | flat | solid | {"joinery": common["fitting"]}


def panel() -> Mesh:
    """The +Z face of the kit's cube, for a picture."""
    corners = [(-0.5, 0, 0.5), (0.5, 0, 0.5), (0.5, 1, 0.5), (-0.5, 1, 0.5)]
    return Mesh(corners, [(0, 1, 2), (0, 2, 3)], uvs=[(0, 1), (1, 1), (1, 0), (0, 0)])


def blend(shares: NDArray[np.float64], stops: dict[float, tuple[float, float, float]]) -> NDArray[np.float64]:
    """Colours between those at the stops."""
    return np.stack([np.interp(shares, list(stops), each) for each in np.transpose([*stops.values()])], -1)


def _wall() -> Mesh:
    """Darker towards the foot, where less of the sky reaches it."""
    cube = box()
    assert cube.normals is not None
    light = 0.87 + 0.26 * cube.positions[:, 1] - 0.06 * abs(cube.normals[:, 0])
    return Mesh(cube.positions + np.array([0, 0.5, 0]), cube.indices, colors=np.outer(light, (1, 1, 1)))


def _dark_window() -> Texture:
    """It mirrors the sky. Colours multiply it."""
    down, across = np.mgrid[:32, :32] / 31
    return Texture(
        blend(down + 0.25 * across, {0: (1, 1, 1), 0.5: (0.72, 0.66, 0.7), 1.25: (0.4, 0.4, 0.45)})
    )


def _lit_window() -> Texture:
    """A room between curtains."""
    down, across = np.mgrid[:32, :32] / 31
    is_curtain = abs(across - 0.5) > 0.2 + 0.25 * down**0.5
    light = np.where(is_curtain, 0.78 + 0.05 * np.sin(45 * across), 1 - 0.12 * down)
    return Texture(light[..., None] ** np.array([0.6, 1.1, 1.6]), wrap="clamp")


def _grille() -> Texture:
    """Bars, with a row of rings along the top."""
    down, across = np.mgrid[:64, :128] + 0.5
    is_iron = (across % 8 < 2) | (down > 60) | (abs(np.hypot(across % 16 - 9, down - 8) - 6) < 1.2)
    return Texture(np.dstack([np.ones((64, 128, 3)), is_iron]))


def _display(random: np.random.Generator) -> Texture:
    """Shelves of goods in a shop's window."""
    glow = blend(np.linspace(0, 1, 128)[:, None].repeat(256, 1), {0: (1, 0.95, 0.75), 1: (0.95, 0.62, 0.3)})
    picture = Image.fromarray((255 * glow).astype(np.uint8))
    draw = ImageDraw.Draw(picture)
    for shelf in (58, 90, 122):
        draw.rectangle((0, shelf, 256, shelf + 3), "#8a5528")
        for left in range(2, 256, 11):
            width, height, kind = random.integers((5, 8, 0), (10, 22, 3)).tolist()
            outline = draw.rectangle if kind else draw.ellipse
            outline((left, shelf - height, left + width, shelf), _GOODS[random.integers(len(_GOODS))])
    return Texture(np.asarray(picture), wrap="clamp")


def _sign(word: str) -> Texture:
    picture = Image.new("RGBA", (256, 48), (255, 255, 255, 0))
    font = ImageFont.load_default(38)
    ImageDraw.Draw(picture).text((128, 24), " ".join(word), "white", font, "mm", stroke_width=1)
    return Texture(np.asarray(picture), wrap="clamp")


def _dial() -> Texture:
    y, x = (np.mgrid[:96, :96] + 0.5) / 48 - 1
    reach, hour = np.hypot(x, y), np.arctan2(y, x) * 12 / math.tau
    is_dark = (reach > 0.92) | ((abs(reach - 0.76) < 0.1) & (abs(hour - hour.round()) < 0.1))
    return Texture(np.dstack([*[1 - 0.75 * is_dark] * 3, reach < 1]), wrap="clamp")


def _landscape(random: np.random.Generator) -> Texture:
    """Ranges of hills under a sky."""
    down, near = (
        np.linspace(0, 1, 96)[:, None].repeat(96, 1),
        random.uniform((0.1, 0.2, 0.1), (0.4, 0.4, 0.3)),
    )
    haze = random.uniform((0.8, 0.6, 0.4), (0.95, 0.8, 0.7))
    pixels = blend(down, {0: (0.3, 0.45, 0.62), 0.5: tuple(haze)})
    for depth in (0.3, 0.55, 0.8, 1.0):
        is_land = down > 0.25 + 0.55 * depth + 0.06 * clouds(random, 96, 4, 12, fade=0.3)[0]
        pixels[is_land] = haze + depth * (near - haze)
    return Texture((pixels + 0.015 * clouds(random, 96, 40)[..., None]).clip(0, 1), wrap="clamp")
