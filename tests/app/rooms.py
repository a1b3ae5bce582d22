"""A small interior whose plan is known."""

import numpy as np

import sightcull as sc

ROOMS, WIDTH, HEIGHT, WALL = 3, 8.0, 3.0, 0.4


def build(threads=None, *, camera=True):
    """Rooms in a row along X, from the origin. Their doorways are on alternate sides."""
    scene, length = sc.Scene(threads=threads), ROOMS * WIDTH

    def slab(x, y, z):
        low, high = np.transpose([x, y, z])
        scene.add(sc.Model(sc.box(), position=(low + high) / 2, scale=high - low))

    around = -WALL, WIDTH + WALL
    for y in (-WALL, HEIGHT):
        slab((-WALL, length + WALL), (y, y + WALL), around)
    for z in (-WALL, WIDTH):
        slab((0, length), (0, HEIGHT), (z, z + WALL))
    for x in (-WALL, length):
        slab((x, x + WALL), (0, HEIGHT), around)
    for room in range(1, ROOMS):
        slab((room * WIDTH, room * WIDTH + WALL), (0, HEIGHT), (0, WIDTH - 1.5) if room % 2 else (1.5, WIDTH))
    if camera:
        scene.add(sc.Camera3D(name="spawn", position=(1, 1.6, 3))).look_at((9, 1.6, 3))
    return scene


def in_the_air(points):
    x, y, z = np.transpose(points)
    room = x // WIDTH
    in_a_wall = (room > 0) & (x % WIDTH < WALL) & np.where(room % 2, z < WIDTH - 1.5, z > 1.5)
    return (x > 0) & (room < ROOMS) & (y > 0) & (y < HEIGHT) & (z > 0) & (z < WIDTH) & ~in_a_wall
