"""The square grey tiles that all scans are painted with: motifs are ink, and grains are tone."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

MOST_INK, MOST_GRAIN = 31, 160


@cache
def motif(name: str, shrink: int) -> NDArray[np.uint16]:
    """Ink, in the high byte. A tile is drawn for the finest texture, and averaged for the others."""
    return np.asarray(_averaged(name, shrink, MOST_INK).astype(np.uint16) << 8)


@cache
def grain(name: str, shrink: int) -> NDArray[np.uint8]:
    return _averaged(name, shrink, MOST_GRAIN)


def clouds(random: np.random.Generator, side: int, *counts: int, fade: float = 0.6) -> NDArray[np.float32]:
    """Noise round 0 that repeats, with `counts` blobs a side. Each size has `fade` of the last's weight."""
    total = np.zeros((side, side), np.float32)
    for number, count in enumerate(counts):
        blobs = random.standard_normal((count, count), np.float32) * np.float32(fade**number)
        wrapped = np.arange(-2, count + 2) % count
        picture = Image.fromarray(blobs[wrapped][:, wrapped])
        total += np.asarray(
            picture.resize((side, side), Image.Resampling.BICUBIC, (2, 2, count + 2, count + 2))
        )
    return total


def _averaged(name: str, shrink: int, most: int) -> NDArray[np.uint8]:
    return np.asarray(_tile(name).reduce(shrink).point([round(grey * most / 255) for grey in range(256)]))


@cache
def _tile(name: str) -> Image.Image:
    return _MAKERS[name](np.random.default_rng(list(name.encode())))


def _grey(values: ArrayLike) -> Image.Image:
    return Image.fromarray((np.clip(values, 0, 1) * 255).astype(np.uint8))


class _Pen:
    """It draws in a unit square, at twice the size for smooth edges. Left and right join up."""

    def __init__(self, side: int, *, ruled: bool = True) -> None:
        self._side, self._picture = 2 * side, Image.new("L", (2 * side, 2 * side))
        self._draw = ImageDraw.Draw(self._picture)
        for y in (0.03, 0.97) if ruled else ():
            self.line([1j * y, 1 + 1j * y], 0.03)

    def line(self, points: ArrayLike, width: float, ink: int = 255) -> None:
        for path in self._paths(points):
            self._draw.line(path, ink, max(round(width * self._side), 1), "curve" if width > 0.02 else None)

    def leaf(self, root: complex, tip: complex, width: float) -> None:
        """With a rib and veins scratched into it."""
        along = np.linspace(0, 1, 12)
        edge = along + 1j * width * np.sin(math.pi * along**1.4)
        for path in self._paths(root + (tip - root) * np.r_[edge, edge[::-1].conj()]):
            self._draw.polygon(path, 255)
        self.line([root, tip], 0.005, 40)
        for start, end in zip(along[2:-3:2], edge[4:-1:2], strict=True):
            self.line(root + (tip - root) * np.array([end, start, end.conjugate()]), 0.003, 70)

    def finished(self) -> Image.Image:
        return self._picture.reduce(2)

    def _paths(self, points: ArrayLike) -> list[list[float]]:
        path = np.asarray(points, np.complex128)
        shifts = [0] + [1] * bool(path.real.min() < 0) + [-1] * bool(path.real.max() > 1)
        return [((path + shift) * self._side).view(np.float64).tolist() for shift in shifts]


def _meander(random: np.random.Generator) -> Image.Image:
    pen = _Pen(256)
    key = [0 + 5j, 1 + 5j, 1 + 1j, 5 + 1j, 5 + 3.7j, 3.7 + 3.7j, 3.7 + 2.3j, 2.3 + 2.3j, 2.3 + 5j, 6 + 5j]
    pen.line(np.array(key) / 6, 0.1)
    return pen.finished()


def _rays(random: np.random.Generator) -> Image.Image:
    pen = _Pen(256)
    for x in (0.25, 0.75):
        pen.leaf(x + 0.95j, x + 0.08j, 0.2)
        pen.line([x - 0.25 + 0.55j, x - 0.25 + 0.95j], 0.015)
    return pen.finished()


def _laurel(random: np.random.Generator) -> Image.Image:
    pen = _Pen(256)
    pen.line([0.5j, 1 + 0.5j], 0.025)
    for x in (0, 0.5):
        for side in (-0.36j, 0.36j):
            pen.leaf(x + 0.5j, x + 0.5 + 0.5j + side, 0.17)
    return pen.finished()


def _palmette(random: np.random.Generator) -> Image.Image:
    pen, turn = _Pen(512), np.linspace(0, 1, 50)
    for angle in np.linspace(-1.35, 1.35, 9):
        way = -1j * np.exp(1j * angle)
        pen.leaf(0.5 + 0.66j + 0.04 * way, 0.5 + 0.66j + (0.57 - 0.13 * abs(angle)) * way, 0.1)
    scroll = 0.27 + 0.8j + 0.17 * (1 - 0.9 * turn) * np.exp(1j * (13 * turn - 0.4))
    for each in (scroll, 1 - scroll.conj()):
        pen.line(each, 0.016)
    pen.leaf(0.94j, 0.45j, 0.08)
    return pen.finished()


def _blossom(random: np.random.Generator) -> Image.Image:
    pen, x = _Pen(1024, ruled=False), np.linspace(0, 1, 65)
    stem = x + 0.5j + 0.3j * np.sin(math.tau * x)
    pen.line(stem, 0.012)
    for number, root in enumerate(stem[:-1:3]):
        way = np.exp(1j * (math.atan(1.9 * math.cos(math.tau * root.real)) + 0.9 * (-1) ** number))
        pen.leaf(root, root + random.uniform(0.1, 0.16) * way, 0.22)
    for heart in (0.25 + 0.3j, 0.75 + 0.7j):
        for way in np.exp(1j * math.tau * np.arange(11) / 11):
            pen.leaf(heart + 0.07 * way, heart + 0.2 * way, 0.27)
            pen.leaf(heart + 0.01 * way, heart + 0.075 * way * np.exp(0.28j), 0.2)
    return pen.finished()


def _script(random: np.random.Generator) -> Image.Image:
    """Lines of made-up letters."""
    pen = _Pen(1024, ruled=False)
    for row in range(6):
        pen.line([1j * (row + 0.04) / 6, 1 + 1j * (row + 0.04) / 6], 0.005)
        for column in range(8):
            for corners in random.integers(3, size=(2, 3, 2)):
                letter = (column + 0.2 + 0.3 * corners[:, 0]) / 8 + 1j * (
                    row + 0.24 + 0.3 * corners[:, 1]
                ) / 6
                pen.line(letter, 0.013)
    return pen.finished()


def _veins(random: np.random.Generator) -> Image.Image:
    lines = _grey(1.1 - 7 * abs(clouds(random, 512, 3, 7, 20, 70, fade=0.45)))
    return lines.resize((2048, 2048), Image.Resampling.BILINEAR)


def _flames(random: np.random.Generator) -> Image.Image:
    down = np.arange(512, dtype=np.float32)[:, None] * (math.tau * 4 / 512)
    return _grey(3 * np.sin(down + 1.5 * clouds(random, 512, 4, 40, fade=0.2)))


def _crackle(random: np.random.Generator) -> Image.Image:
    first, second = (abs(clouds(random, 512, count, 4 * count, fade=0.15)) for count in (14, 26))
    return _grey(np.minimum(np.minimum(6 * first - 0.1, 0.3 + 3 * second), 0.95))


def _grit(random: np.random.Generator) -> Image.Image:
    return _grey(0.68 + 0.09 * clouds(random, 512, 40, 128, 400, fade=1.25))


def _clay(random: np.random.Generator) -> Image.Image:
    """The marks of the wheel, and pits."""
    streaks = 0.06 * random.standard_normal((512, 1), np.float32)
    specks = clouds(random, 512, 200)
    return _grey(
        0.76
        + streaks
        + 0.07 * specks
        + 0.08 * random.standard_normal(specks.shape)
        - 1.2 * (specks - 1.7).clip(0)
    )


_MAKERS: dict[str, Callable[[np.random.Generator], Image.Image]] = {
    "bare": lambda random: Image.new("L", (128, 128), 0),
    "solid": lambda random: Image.new("L", (128, 128), 255),
    "meander": _meander,
    "rays": _rays,
    "laurel": _laurel,
    "palmette": _palmette,
    "blossom": _blossom,
    "script": _script,
    "veins": _veins,
    "flames": _flames,
    "crackle": _crackle,
    "grit": _grit,
    "clay": _clay,
}
