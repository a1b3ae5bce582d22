"""100,000 boxes of the world in Panda3D, among walls, seen from the street: alone, and with a Culler."""

import json
from functools import partial
from itertools import product

import numpy as np

import sightcull as sc
from benchmarks import panda, world
from benchmarks.measure import medians, seconds, short_run
from sightcull.adapters.panda3d import Culler

# The plain is divided into square yards. Each wall has a gate, at a place of its own.
_YARD, _HEIGHT, _GATE, _EYE_HEIGHT = 50, 4, 4, 1.7


class Engine(panda.Engine):
    def __init__(self, layout: world.World, boxes_a_leaf: int) -> None:
        super().__init__(layout, boxes_a_leaf)
        self._add_walls()
        self.camera = self._camera()
        self.camera.set_z(_EYE_HEIGHT)
        self.camera.node().get_lens().far = layout.side  # only the walls limit the view
        panda.buffer().remove_all_display_regions()
        panda.buffer().make_display_region().camera = self.camera
        self.culler = Culler(self.camera)

    def _add_walls(self) -> None:
        box, random, walls = self._shape(), np.random.default_rng(2), self.root.attach_new_node("walls")
        box.set_color(0.5, 0.5, 0.5, 1)
        reach = round(self.layout.side / _YARD / 2)
        for line, heading in product(range(-reach, reach), (0, 90)):
            row = walls.attach_new_node("row")
            row.set_h(heading)
            for start in (np.arange(-reach, reach) - 0.5) * _YARD:
                gate = start + random.uniform(_GATE, _YARD - 2 * _GATE)
                for left, right in ((start, gate), (gate + _GATE, start + _YARD)):
                    place = (left + right) / 2, (line + 0.5) * _YARD, _HEIGHT / 2 - 0.5
                    box.copy_to(row).set_pos_hpr_scale(place, (0, 0, 0), (right - left, 0.5, _HEIGHT))

    def draw(self, culling: sc.Culling) -> None:
        self.culler.culling = culling
        panda.buffer().engine.render_frame()

    def picture(self, culling: sc.Culling) -> bytes:
        self.draw(culling)
        return bytes(panda.buffer().get_screenshot().get_ram_image())

    def whole_frame(self, culling: sc.Culling, moving: bool) -> float:
        self.frames += 1
        positions = self._points(self.layout.mover_positions(self.frames))

        def frame() -> None:
            self._move_camera()
            if moving:
                self.move_one_by_one(positions)
            self.picture(culling)  # or the driver could still be drawing

        return seconds(frame)


def main() -> None:
    layout, times = world.World(100_000), []
    for moving in (False, True):
        peer = Engine(layout, panda.LEAF_FOR_MOVERS if moving else panda.LEAF_FOR_STILLS)
        with peer.culler:
            assert peer.picture(sc.Culling.OFF) == peer.picture(sc.Culling())
            stats = peer.culler.stats
            culled, alone = (
                partial(peer.whole_frame, each, moving) for each in (sc.Culling(), sc.Culling.OFF)
            )
            times.append(medians(5, short_run(culled, 15), short_run(alone, 5)))
        peer.root.remove_node()
    note = f"{stats.objects - stats.culled_frustum:,} in view, {stats.drawn:,} drawn."
    print(json.dumps({"note": note, "times": times}))


if __name__ == "__main__":
    main()
