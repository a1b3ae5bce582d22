"""A pygfx scene of 5,000 crates among walls, of which only what can be seen is drawn. Drag to look round."""

import numpy as np
import pygfx as gfx
from rendercanvas.auto import RenderCanvas, loop

from sightcull.adapters.pygfx import Culler


class Yard:
    def __init__(self, crates=5000, size=(960, 540)):
        rng, reach = np.random.default_rng(0), 2 * crates**0.5
        self.scene, self.cube = gfx.Scene(), gfx.box_geometry()
        self.scene.add(gfx.Background.from_color("#9db8d9"))
        self.scene.add(gfx.AmbientLight(intensity=0.6), sun := gfx.DirectionalLight())
        sun.local.position = 3, 5, 2
        stone, wood = gfx.MeshPhongMaterial(color="#8a8f98"), gfx.MeshPhongMaterial(color="#d9a441")
        self.add(gfx.MeshPhongMaterial(color="#47633d"), (0, -0.5, 0), (2 * reach, 1, 2 * reach))
        for x, z, width, depth in ((-7, -9, 12, 1), (8, -9, 12, 1), (-13, 0, 1, 19), (14, 0, 1, 19)):
            self.add(stone, (x, 2, z), (width, 4, depth))
        self.crates = [self.add(wood, (x, 0.5, z)) for x, z in rng.uniform(-reach, reach, (crates, 2))]

        self.camera = gfx.PerspectiveCamera(60, depth_range=(0.2, 400))
        self.camera.local.position = 0, 1.7, 2
        self.renderer = gfx.WgpuRenderer(RenderCanvas(size=size, title="pygfx, culled by sightcull"))
        gfx.FlyController(self.camera, register_events=self.renderer)
        self.culler = Culler(self.renderer, self.scene)

    def add(self, material, position, scale=1):
        mesh = gfx.Mesh(self.cube, material)
        mesh.local.position, mesh.local.scale = position, scale
        self.scene.add(mesh)
        return mesh

    def draw(self):
        for crate in self.crates[::50]:
            crate.local.euler_y += 0.02  # nothing needs telling
        self.renderer.render(self.scene, self.camera)
        stats = self.culler.stats
        self.renderer.target.set_title(f"{stats.drawn:,} of {stats.objects:,} meshes drawn")
        self.renderer.request_draw()


if __name__ == "__main__":
    yard = Yard()
    yard.renderer.request_draw(yard.draw)
    loop.run()
