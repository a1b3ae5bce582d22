"""The 2D world in sightcull."""

import time

import numpy as np

import sightcull as sc
from benchmarks import sprite_world
from benchmarks.world import SIZE


class Engine:
    def __init__(self, layout: sprite_world.World, *, nested: bool, hierarchy: bool = True) -> None:
        self.layout, self.frames = layout, 0
        self.scene = sc.Scene(culling=sc.Culling(hierarchy=hierarchy))
        texture = sc.Texture(sprite_world.picture(), filter="nearest")
        if nested:
            group = sc.Node2D(children=[sc.Sprite(texture) for _ in range(sprite_world.GROUP)])
            self.scene.add_many(group, positions=layout.origins)
            self.sprites = self.scene.root.find_all(sc.Sprite)
            origins = layout.origins.repeat(sprite_world.GROUP, axis=0)
            self.sprites.positions = layout.positions - origins
            self.movers, self._origins = self.sprites[layout.movers], origins[layout.movers]
        else:
            self.sprites = self.scene.add_many(
                sc.Sprite(texture), positions=layout.positions[layout.shuffled]
            )
            self.movers, self._origins = self.sprites[layout.shuffled.argsort()[layout.movers]], np.zeros(2)
        self.mover_nodes = list(self.movers)
        self.camera = self.scene.add(sc.Camera2D())
        self.frame = self.scene.cull(self.camera, size=SIZE)

    def scene_time(self, moving: str | None) -> float:
        """Seconds for one frame's edits, update, culling and batching. `moving` is "bulk" or "single"."""
        self.frames += 1
        centre = sprite_world.camera_position(self.frames)
        array = self.layout.mover_positions(self.frames) - self._origins
        tuples = list(map(tuple, array.tolist())) if moving == "single" else []
        start = time.perf_counter()
        self.camera.position = centre
        if moving == "bulk":
            self.movers.positions = array
        elif moving == "single":
            for node, position in zip(self.mover_nodes, tuples, strict=True):
                node.position = position
        self.frame = self.scene.cull(self.camera, size=SIZE)
        return time.perf_counter() - start


class WorstCase(Engine):
    """Everything is in view, and everything moves."""

    def __init__(self, layout: sprite_world.World, *, nested: bool, hierarchy: bool) -> None:
        super().__init__(layout, nested=nested, hierarchy=hierarchy)
        self.camera.zoom = min(SIZE) / layout.side / 1.1
        self._positions = np.array(self.sprites.positions)
        self._steps = np.random.default_rng(2).uniform(-1, 1, self._positions.shape)

    def frame_time(self) -> float:
        self._positions += self._steps
        start = time.perf_counter()
        self.sprites.positions = self._positions
        self.frame = self.scene.cull(self.camera, size=SIZE)
        return time.perf_counter() - start
