"""The hall without its scans. Its light is painted on, which costs a software driver next to nothing."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.app.demos.gallery.catalogue import exhibit
from sightcull.app.demos.gallery.patterns import clouds
from sightcull.app.demos.gallery.plan import AISLES, HALF_LENGTH, HALF_WIDTH, HEIGHT, SPACING, places
from sightcull.app.demos.turning import turned
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import box, plane
from sightcull.assets.texture import Texture
from sightcull.geometry.vectors import Quat
from sightcull.scene.drawables import Model
from sightcull.scene.lights import SunLight
from sightcull.scene.scene import Scene

_BAY = AISLES[1] - AISLES[0]
_PARTITION = (5 * SPACING, 3.4, 0.3)
_PARTITION_PLACES = [
    (-9, -1),
    (0, -1),
    (9, -1),
    (-5, 0),
    (5, 0),
    (-9, 1),
    (0, 1),
    (9, 1),
]  # spacings and bays
_RED, _GREEN, _BLUE = (0.62, 0.2, 0.18), (0.24, 0.44, 0.42), (0.26, 0.35, 0.52)
_MOUNT = [
    (radius, y, (0.16, 0.15, 0.14)) for radius, y in ((0.15, 0), (0.14, 0.03), (0.02, 0.05), (0.02, 0.2))
]
_OVERLAP = 0.1  # walls reach into floor and ceiling, so that no crack opens


def build_room(scene: Scene) -> None:
    """Add the floor, walls, ceiling, partitions, plinths and light."""
    scene.background, scene.ambient = "#15161a", (0.56, 0.55, 0.56)
    for name, color, lux, pitch, heading in (
        ("key", "#fff1dc", 2.3, -0.8, -0.9),
        ("fill", "#dfe9ff", 1.2, -0.5, 2.6),
    ):
        scene.add(
            SunLight(name=name, color=color, intensity=lux, rotation=Quat.from_euler(x=pitch, y=heading))
        )
    _add_shell(scene)
    _add_plinths(scene)


def _add_shell(scene: Scene) -> None:
    def add(name: str, size: ArrayLike, foot: ArrayLike, texture: Texture, repeat: ArrayLike) -> None:
        mesh = _block(np.asarray(size), np.asarray(foot), np.asarray(repeat))
        scene.add(Model(mesh, Material(texture=texture, unlit=True), name=name, casts_shadow=False))

    length, width, tall = 2 * HALF_LENGTH + 1, 2 * HALF_WIDTH + 1, HEIGHT + 2 * _OVERLAP
    add("floor", (length, 0.3, width), (0, -0.3, 0), _boards(), (3.6, 1, 3.2))
    add("ceiling", (length, 0.3, width), (0, HEIGHT, 0), _skylight(), (2 * SPACING, 1, _BAY))
    red, green, blue = (_washed(color) for color in (_RED, _GREEN, _BLUE))
    for side in (-1, 1):
        add("wall", (length, tall, 0.4), (0, -_OVERLAP, side * (HALF_WIDTH + 0.2)), green, (SPACING, tall, 1))
        add("wall", (0.4, tall, width), (side * (HALF_LENGTH + 0.2), -_OVERLAP, 0), red, (1, tall, _BAY / 3))
    for along, across in _PARTITION_PLACES:
        foot = along * SPACING, -_OVERLAP, across * _BAY
        add("partition", _PARTITION, foot, red if across else blue, (SPACING, _PARTITION[1], 1))


def _add_plinths(scene: Scene) -> None:
    tops, _, extents = places()
    sizes = (extents * (0.85, 0, 0.85) + 0.16).clip(0.42)
    sizes[:, 1] = tops[:, 1]
    floor = tops * (1, 0, 1)
    scene.add_many(Model(_plinth(), Material(unlit=True), name="plinth"), positions=floor, scales=sizes)
    mounted = np.array([exhibit(number).design.is_mounted for number in range(len(tops))])
    mount = Model(turned(_MOUNT, 16), Material(roughness=0.4), name="mount")
    scene.add_many(mount, positions=tops[mounted], scales=extents[mounted, 1:2].repeat(3, axis=1))
    shade = Material(texture=_shade(), unlit=True, alpha_mode="blend")  # only one, so that all are one batch
    patch = Model(plane(), shade, name="shade", casts_shadow=False)
    for spots, scales in ((floor, sizes * 2.7), (tops, np.minimum(sizes, extents))):
        scene.add_many(patch, positions=spots + np.array([0, 0.003, 0]), scales=scales)


def _block(size: NDArray[np.float64], foot: NDArray[np.float64], repeat: NDArray[np.float64]) -> Mesh:
    """Its texture repeats every `repeat` metres along each axis, and is upright on its sides."""
    cube = box()
    assert cube.normals is not None
    positions = (cube.positions + np.array([0, 0.5, 0])) * size + foot
    axes = np.array([(2, 1), (0, 2), (0, 1)])[abs(cube.normals).argmax(axis=1)]
    uvs = np.take_along_axis((positions - foot * (0, 1, 0)) / repeat * (1, -1, 1) + (0.5, 1, 0), axes, axis=1)
    return Mesh(positions, cube.indices, uvs=uvs)


def _plinth() -> Mesh:
    """A unit cube on the origin, which is lighter towards the top and towards the key light."""
    cube = box()
    assert cube.normals is not None
    light = 0.7 + cube.normals @ (-0.07, 0.1, 0.04) + 0.2 * cube.positions[:, 1]
    return Mesh(cube.positions + np.array([0, 0.5, 0]), cube.indices, colors=np.outer(light, (1, 0.98, 0.94)))


def _square(side: int) -> NDArray[np.float64]:
    """Y and X, from -1 to 1."""
    return np.asarray((np.mgrid[:side, :side] + 0.5) / side * 2 - 1)


def _shade() -> Texture:
    reach = np.cbrt((abs(_square(64)) ** 3).sum(axis=0))
    pixels = np.zeros((64, 64, 4))
    pixels[..., 3] = 0.75 * np.sin((1.5 * (1 - reach)).clip(0, 1) * math.pi / 2) ** 3
    return Texture(pixels, wrap="clamp")


def _boards() -> Texture:
    random, (y, x) = np.random.default_rng(1), np.ogrid[:512, :512]
    board, along = y // 32, x + random.integers(512, size=16)[y // 32]
    tone = random.uniform(0.86, 1.06, (16, 2))[board, along // 256 % 2]
    fibres = np.tile(clouds(random, 512, 32)[::8], (8, 1))
    tone = tone * (1 + 0.03 * fibres) * np.where((y % 32 == 0) | (along % 256 == 0), 0.72, 1)
    return Texture((tone[..., None] * (0.56, 0.41, 0.28)).clip(0, 1))


def _skylight() -> Texture:
    y, x = abs(_square(256))
    outside = np.maximum(x - 0.8, 1.8 * (y - 0.3))
    plaster = (0.5 + 0.24 * np.exp(-2.5 * outside.clip(0))) * np.where(outside < 0.04, 0.6, 1)
    glass = np.where((x % 0.4 < 0.015) | (y < 0.008), 0.7, 1)
    colors = glass[..., None] * (0.96, 0.98, 1), plaster[..., None] * (1, 0.97, 0.92)
    return Texture(np.where(outside[..., None] < 0, *colors))


def _washed(color: tuple[float, float, float]) -> Texture:
    """Paint under a spotlight, between a cornice and a skirting board."""
    y, x = _square(256)
    beam = (
        (1.6 * (y + 0.86 - 0.75 * x**2)).clip(0, 1) * np.exp(-1.1 * (y + 1)) * np.cos(x * math.pi / 2) ** 0.5
    )
    pixels = (0.62 + 1.1 * beam)[..., None] * color + 0.1 * beam[..., None] * (1, 0.8, 0.4)
    pixels[(y > 0.88) | (y < -0.96)] = 0.74, 0.71, 0.66
    return Texture(pixels.clip(0, 1), wrap=("repeat", "clamp"))
