"""The world in sightcull."""

import time

import sightcull as sc
from benchmarks import world


class Engine:
    def __init__(self, layout: world.World) -> None:
        self.layout = layout
        self.scene = sc.Scene()
        self.nodes = self.scene.add_many(sc.Model(sc.box()), positions=layout.positions)
        eye = (0, world.EYE_HEIGHT, 0)
        self.camera = self.scene.add(
            sc.Camera3D(position=eye, fov_y=world.FOV_Y, near=world.NEAR, far=world.FAR)
        )
        self.frame = self.scene.cull(
            self.camera, size=world.SIZE
        )  # builds the index, so that counts as building
        self.movers = self.nodes[layout.movers]
        self.mover_nodes = list(self.movers)
        self.frames = 0

    def move_one_by_one(self, positions: list[tuple[float, ...]]) -> None:
        for node, position in zip(self.mover_nodes, positions, strict=True):
            node.position = position

    def scene_time(self, moving: str | None) -> float:
        """Seconds for one frame's edits, update, culling and batching. `moving` is "bulk" or "single"."""
        self.frames += 1
        rotation = sc.Quat.from_euler(y=world.heading(self.frames))
        array = self.layout.mover_positions(self.frames)
        tuples = list(map(tuple, array.tolist())) if moving == "single" else []
        start = time.perf_counter()
        self.camera.rotation = rotation
        if moving == "bulk":
            self.movers.positions = array
        elif moving == "single":
            self.move_one_by_one(tuples)
        self.frame = self.scene.cull(self.camera, size=world.SIZE)
        return time.perf_counter() - start
