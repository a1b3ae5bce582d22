"""10,000 boxes of the world in pygfx, with 5% in view: alone, with a Culler, and in sightcull itself."""

import json
import math
from functools import partial

import numpy as np
import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas

import sightcull as sc
from benchmarks import ours, world
from benchmarks.measure import medians, seconds, short_run
from sightcull.adapters.pygfx import Culler

_COUNT = 10_000
_FAR = world.FAR * math.sqrt(_COUNT / 100_000)


class Engine:
    """One geometry and one solid material are shared, and a pixel is one sample, as in the other engines."""

    def __init__(self, layout: world.World) -> None:
        self.layout, self.frames, self.scene = layout, 0, gfx.Scene()
        self.canvas = RenderCanvas(size=world.SIZE)
        self.renderer = gfx.WgpuRenderer(self.canvas, pixel_scale=1, ppaa="none")
        geometry, material = gfx.box_geometry(), gfx.MeshPhongMaterial(alpha_mode="solid")
        meshes = [gfx.Mesh(geometry, material) for _ in layout.positions]
        for mesh, position in zip(meshes, layout.positions, strict=True):
            mesh.local.position = position
        self.scene.add(gfx.AmbientLight(), gfx.DirectionalLight(), *meshes)
        self.movers = [meshes[row] for row in layout.movers]
        self.camera = gfx.PerspectiveCamera(math.degrees(world.FOV_Y), depth_range=(world.NEAR, _FAR))
        self.camera.local.y = world.EYE_HEIGHT
        self.canvas.request_draw(lambda: self.renderer.render(self.scene, self.camera))
        self.culler = Culler(self.renderer, self.scene)

    def picture(self, culling: sc.Culling) -> np.ndarray:
        self.culler.culling = culling
        return np.asarray(self.canvas.draw())

    def whole_frame(self, culling: sc.Culling, moving: bool) -> float:
        self.frames += 1
        positions = self.layout.mover_positions(self.frames).tolist() if moving else []

        def frame() -> None:
            self.camera.local.euler_y = world.heading(self.frames)
            for mesh, position in zip(self.movers, positions, strict=False):
                mesh.local.position = position
            self.picture(culling)

        return seconds(frame)


def main() -> None:
    layout = world.World(_COUNT)
    peer, own, renderer = Engine(layout), ours.Engine(layout), sc.Renderer()
    own.camera.far = _FAR
    alone = peer.picture(sc.Culling.OFF).copy()  # which builds the pipelines
    assert alone.any() and (alone == peer.picture(sc.Culling())).all()
    stats = peer.culler.stats

    def own_frame(moving: bool) -> float:
        return own.scene_time("bulk" if moving else None) + seconds(lambda: renderer.render(own.frame))

    times = [
        medians(
            3,
            short_run(partial(peer.whole_frame, sc.Culling(), moving), 9),
            short_run(partial(peer.whole_frame, sc.Culling.OFF, moving), 3),
            short_run(partial(own_frame, moving), 9),
        )
        for moving in (False, True)
    ]
    note = f"{stats.objects - stats.culled_frustum:,} in view, {stats.drawn:,} drawn."
    print(json.dumps({"note": note, "times": times}))


if __name__ == "__main__":
    main()
