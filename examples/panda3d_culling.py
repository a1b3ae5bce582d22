"""A Panda3D scene of 50,000 crates among walls, of which only those that can be seen are drawn."""

from functools import cache

import numpy as np
from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase

from sightcull.adapters.panda3d import Culler


class Yard(ShowBase):
    def __init__(self, crates=50_000):
        super().__init__()
        rng, reach = np.random.default_rng(0), 2 * crates**0.5
        cube = self.loader.load_model("models/box").find("**/+GeomNode")  # from (0, 0, 0) to (1, 1, 1)
        cube.set_texture_off(1)

        @cache
        def plot(x, y, side):
            """Panda3D and the culler both do best with a tree of neighbours."""
            above = self.render if side > reach else plot(x // 4, y // 4, 4 * side)
            return above.attach_new_node("plot")

        def add(parent, position, scale, color):
            node = cube.copy_to(parent)
            node.set_pos_hpr_scale(position, (0, 0, 0), scale)
            node.set_color(*color, 1)
            return node

        add(self.render, (-reach, -reach, -1), (2 * reach, 2 * reach, 1), (0.28, 0.39, 0.24))
        for x, y, width, depth in ((-14, 12, 13, 1), (1, 12, 13, 1), (-15, -13, 1, 26), (14, -13, 1, 26)):
            add(self.render, (x, y, 0), (width, depth, 4), (0.54, 0.56, 0.6 if width > 1 else 0.5))
        add(self.render, (-14, -13, 0), (28, 1, 4), (0.54, 0.56, 0.6))
        self.crates = [
            add(plot(x // 16, y // 16, 16), (x, y, 0), (1, 1, 1), (0.85 * shade, 0.64 * shade, 0.25 * shade))
            for x, y, shade in rng.uniform((-reach, -reach, 0.6), (reach, reach, 1), (crates, 3)).tolist()
        ]

        self.disable_mouse()
        self.camLens.set_fov(80)
        self.camLens.set_near_far(0.2, 2 * reach)
        self.camera.set_z(1.7)
        self.label = OnscreenText(parent=self.a2dTopLeft, pos=(0.5, -0.1), fg=(1, 1, 1, 1), mayChange=True)
        self.task_mgr.add(self.turn)
        self.culler = Culler(self.cam)

    def turn(self, task):
        self.camera.set_h(10 * task.time)
        for crate in self.crates[::500]:
            crate.set_h(40 * task.time)  # nothing needs telling
        self.label.text = f"{self.culler.stats.drawn:,} of {self.culler.stats.objects:,} drawn"
        return task.cont


if __name__ == "__main__":
    Yard().run()
