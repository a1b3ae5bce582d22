"""The pictures of the island's sprites. Light comes from the upper left."""

import math

import numpy as np

from sightcull.app.demos.sprites.canvas import Canvas

_BARK, _DARK, _PLASTER, _SHADED_PLASTER = "#6d4a32", "#3b3340", "#f7ecd4", "#dccbab"
# Shades from dark to light.
_GREENS = ("#2f7440", "#46934a", "#6db457"), ("#3f8238", "#62a543", "#8fc657")
_AUTUMN = ("#b4622a", "#de8c32", "#f4b84d"), ("#c9688a", "#ec97b3", "#fbc6d6")
_NEEDLES = ("#17503f", "#27704c"), ("#1f5c3b", "#37834a"), ("#1c5552", "#2f7a66")
_ROOFS = ("#a8402f", "#cf5b3e"), ("#3f5c85", "#567bab"), ("#b0823a", "#d6aa54")
_PHASES = [step * math.tau / 8 for step in range(8)]


def frames() -> dict[str, list[Canvas]]:
    """The frames of a still thing are its varieties."""
    return {
        "fir": [_fir(*shades) for shades in _NEEDLES],
        "oak": [_oak(shades) for shades in (*_GREENS, *_GREENS, *_GREENS, *_AUTUMN)],
        "bush": [_bush(shades, berries) for shades in _GREENS for berries in (None, "#e2474b")],
        "flowers": [_flowers(color) for color in ("#ffffff", "#ffd84a", "#f2707f", "#a58bea")],
        "grass": [_grass(color) for color in ("#5f9e48", "#b9dc78")],
        "reeds": [_reeds()],
        "rock": [_rock()],
        "house": [_house(*shades) for shades in _ROOFS],
        "mill": [_mill(step * math.tau / 48) for step in range(12)],
        "sheep": [_sheep(phase) for phase in _PHASES],
        "duck": [_duck(phase) for phase in _PHASES],
        "gull": [_gull(phase) for phase in _PHASES],
        "cloud": [_cloud(seed) for seed in range(3)],
    }


def _fir(dark: str, light: str) -> Canvas:
    canvas = Canvas(36, 58, 6)
    canvas.shadow(14, 5)
    canvas.box(_BARK, -2, -10, 2, 0)
    for bottom, half, top in ((-7, 15, -31), (-19, 12, -41), (-31, 8.5, -51)):
        canvas.shape(dark, -half, bottom, 0, bottom + 2.5, half, bottom, 0, top)
        canvas.shape(light, -half + 0.6, bottom - 1, 1, bottom, 0, top)
    return canvas


def _foliage(canvas: Canvas, shades: tuple[str, ...], y: float, radius: float) -> None:
    for depth, shade in enumerate(shades):
        size, shift = radius * (1 - 0.27 * depth), radius * 0.16 * depth
        canvas.oval(shade, -shift, y - shift, size * 0.7)
        for angle in np.arange(7) * math.tau / 7 + depth:
            x, down = size * 0.58 * math.cos(angle), size * 0.5 * math.sin(angle)
            canvas.oval(shade, x - shift, y + down - shift, size * 0.42)


def _oak(shades: tuple[str, ...]) -> Canvas:
    canvas = Canvas(44, 54, 7)
    canvas.shadow(16, 6)
    canvas.shape(_BARK, -4, 1, -2, -6, -2, -18, 2, -18, 2, -6, 4, 1)
    _foliage(canvas, shades, -27, 19)
    return canvas


def _bush(shades: tuple[str, ...], berries: str | None) -> Canvas:
    canvas = Canvas(24, 22, 5)
    canvas.shadow(9.5, 3.5)
    _foliage(canvas, shades, -6.5, 9)
    if berries:
        for x, y in ((-4, -6), (1, -10), (4, -4), (-1, -3)):
            canvas.oval(berries, x, y, 1.1)
    return canvas


def _flowers(color: str) -> Canvas:
    canvas = Canvas(16, 14, 3)
    for x, y in ((1, -3), (-4, 0), (4, 1.5)):
        canvas.line("#4f8f40", 0.8, x, y, x, y - 4)
        canvas.oval(color, x, y - 5, 2.1)
        canvas.oval("#eda62f", x, y - 5, 0.8)
    return canvas


def _grass(color: str) -> Canvas:
    canvas = Canvas(12, 10, 1)
    for x, tip in ((-2, -5), (0, -8), (2, -6)):
        canvas.shape(color, x - 1, 0, x + 1, 0, 2.2 * x, tip)
    return canvas


def _reeds() -> Canvas:
    canvas = Canvas(14, 20, 2)
    for x, tip in ((-2, -11), (0, -15), (2, -12)):
        canvas.line("#5c9444", 0.9, x, 0, 2 * x, tip)
        canvas.oval(_BARK, 2 * x, tip, 1.1, 2.4)
    return canvas


def _rock() -> Canvas:
    canvas = Canvas(22, 16, 4)
    canvas.shadow(9, 3)
    canvas.shape("#7f8792", -8, 0, -6, -7, 0, -10, 6, -7, 8, 0, 1, 2)
    canvas.shape("#b1b7bd", -8, 0, -6, -7, 0, -10, 3, -6, -2, -2)
    return canvas


def _house(dark: str, light: str) -> Canvas:
    canvas = Canvas(64, 60, 8)
    canvas.shadow(27, 7)
    canvas.box(_PLASTER, -21, -22, 21, 1)
    canvas.box(_SHADED_PLASTER, -21, -22, 21, -17)
    canvas.box(_BARK, -4, -13, 4, 1)
    for x in (-13, 13):
        canvas.box(_BARK, x - 4, -14, x + 4, -6)
        canvas.box("#a9dcf0", x - 3, -13, x + 3, -7)
    canvas.shape(light, -26, -20, -19, -43, 19, -43, 26, -20)
    for y, half in ((-20.5, 26), (-28, 23.4), (-35.5, 21.2)):
        canvas.line(dark, 1.3, -half, y, half, y)
    canvas.box("#8d8790", 8, -49, 14, -38)
    canvas.box(_DARK, 7.5, -50, 14.5, -48)
    return canvas


def _mill(turn: float) -> Canvas:
    canvas = Canvas(76, 96, 8)
    canvas.shadow(22, 7)
    canvas.shape(_SHADED_PLASTER, -16, 1, -10, -48, 10, -48, 16, 1)
    canvas.shape(_PLASTER, -16, 1, -10, -48, 4, -48, 7, 1)
    canvas.box(_BARK, -4, -12, 4, 1)
    canvas.shape(_ROOFS[0][1], -13, -47, 0, -64, 13, -47)
    for angle in turn + np.arange(4) * math.tau / 4:
        cos, sin = math.cos(angle), math.sin(angle)
        sail = np.array([(8, 0), (35, 0), (35, 9), (8, 7)]) @ [(cos, sin), (-sin, cos)] + (0, -50)
        canvas.shape("#fffaf0", *sail.ravel())
        canvas.line(_BARK, 0.7, *sail.ravel(), *sail[0])
        canvas.line(_BARK, 1.6, 0, -50, *sail[1])
    canvas.oval(_DARK, 0, -50, 2.4)
    return canvas


def _sheep(phase: float) -> Canvas:
    canvas, stride, bob = Canvas(28, 22, 4), 2 * math.sin(phase), 0.5 * math.cos(2 * phase)
    canvas.shadow(9, 2.8)
    for x, way in ((-5, 1), (-3, -1), (3, 1), (5, -1)):
        canvas.line(_DARK, 1.4, x, -6, x + way * stride, 0)
    for color, lift, radius in (("#d5d3dc", 0, 3.8), ("#ffffff", 1, 3.2)):
        for along, y in ((-5.5, -9), (-3, -7), (2, -7), (4.5, -9), (2, -11), (-2.5, -11), (0, -9)):
            canvas.oval(color, along, y + bob - lift, radius)
    canvas.oval(_DARK, 9, -10.5 - bob, 3.2, 2.6)
    canvas.oval("#ffffff", 7.6, -13 - bob, 2, 1.5)
    return canvas


def _duck(phase: float) -> Canvas:
    canvas, bob, ripple = Canvas(24, 18, 5), 0.5 * math.sin(phase), phase / math.tau
    canvas.oval(f"#ffffff{round(120 * (1 - ripple)):02x}", 0, 0, 7 + 4 * ripple, 2.4 + 2 * ripple)
    canvas.shape("#8a6a4c", -8.5, -6 + bob, -3, -4, -4, 0)
    canvas.oval("#c9ab84", 0, -2 + bob, 6, 3.2)
    canvas.oval("#8a6a4c", -1, -2.6 + bob, 3.6, 1.7)
    canvas.shape("#f6b42c", 6, -8 + bob, 9.6, -6.4 + bob, 6, -5.6 + bob)
    canvas.oval("#1f7a55", 4.4, -7 + bob, 2.6)
    return canvas


def _gull(phase: float) -> Canvas:
    canvas, beat = Canvas(28, 20, 10), math.sin(phase)
    for side in (-1, 1):
        canvas.shape(
            "#ffffff", 0, -1.5, 6 * side, -3 - 3 * beat, 13 * side, -7 * beat, 5 * side, -2 * beat, 0, 2
        )
        canvas.line(_DARK, 1.2, 10.5 * side, -0.8 - 5.6 * beat, 13 * side, -7 * beat)
    canvas.oval("#ffffff", 0, 0, 1.8, 3)
    return canvas


def _cloud(seed: int) -> Canvas:
    canvas, random = Canvas(160, 76, 22), np.random.default_rng(seed)
    xs = np.linspace(-58, 58, 7)
    radii = (30 - abs(xs) * 0.28) * random.uniform(0.75, 1.1, len(xs))
    for color, lift in (("#d3e3f2", 0), ("#ffffff", 5)):
        canvas.oval(color, 0, 5 - lift, 66, 14)
        for x, radius in zip(xs, radii, strict=True):
            canvas.oval(color, x, 12 - radius - lift / 2, radius - lift / 2)
    return canvas
