"""Bake scans into levels of detail, and look round them within a memory budget. Needs sightcull[meshopt].

    python examples/scan_gallery.py [SCAN.glb ...]

Space goes to the next scan. The left and right arrows go round it, and up and down go nearer and farther.
Esc ends the visit.
"""

import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import sightcull as sc

SPACING = 2.0  # metres between plinths
STONES, STONE_TEXELS = 6, 1024


class Visitor(sc.Node3D):
    """Stands in the middle of a scan, and holds the camera at a distance."""

    def __init__(self, scans):
        super().__init__()
        self.scans, self.place, self.distance = scans, 0, 2.0
        self.camera = self.add(sc.Camera3D(position=(0, 0, self.distance), near=0.02))
        self.label = self.add(sc.Label(font_size=22, screen_fixed=True, pivot=(0, 0), position=(12, 8)))

    def process(self, dt):
        keys = self.scene.input.keys
        if "escape" in self.scene.input.keys_pressed:
            raise SystemExit
        if "space" in self.scene.input.keys_pressed:
            self.place = (self.place + 1) % len(self.scans)
        scan = self.scans[self.place]
        self.position += (scan.measure_bounds().mean(axis=0) - self.position) * min(4 * dt, 1)
        self.rotation *= sc.Quat.from_euler(y=(("right" in keys) - ("left" in keys)) * dt)
        self.distance = max(self.distance * math.exp((("down" in keys) - ("up" in keys)) * dt), 0.7)
        self.camera.position = sc.Vec3(0, 0.25, 1) * self.distance
        self.camera.look_at(self)
        self.label.text = f"{scan.name}: level {scan.level + 1} of {len(scan.levels)}"


def build(paths, folder, memory_budget):
    report = sc.bake_levels(paths, folder)  # which skips what the folder has already
    scene = sc.Scene(memory_budget=memory_budget, background="#23262e")
    scans = scene.load(report.scene).find_all(sc.Model)
    for place, scan in enumerate(scans):  # each a metre across, and on a plinth
        low, high = scan.measure_bounds()
        scan.scale /= (high - low).max()
        low, high = scan.measure_bounds()
        foot = (low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2
        scan.world_position += sc.Vec3(place * SPACING, 0, 0) - foot
        scene.add(sc.Model(sc.box(), position=(place * SPACING, -0.5, 0), color="#565b68"))
    return scene, scene.add(Visitor(scans)).camera


def write_stone(path, seed):
    """Stands in for a scanner: writes a lumpy, veined stone as glTF."""
    rng, ball = np.random.default_rng(seed), sc.sphere(segments=STONE_TEXELS // 8)
    lumps = np.sin(ball.positions @ rng.normal(0, 4, (3, 12)) + rng.random(12)).mean(axis=1, keepdims=True)
    positions = (ball.positions * (1 + 0.5 * lumps)).astype(np.float32)
    u, v = np.meshgrid(*[np.linspace(0, math.tau, STONE_TEXELS)] * 2)
    veins = np.sin(20 * v + sum(np.sin(k * (u + rng.normal() * v)) * 9 / k for k in (2, 5, 13, 47, 101)))
    pixels = (0.8 + 0.2 * veins[..., None]) * rng.uniform(130, 255, 3)
    Image.fromarray(pixels.astype(np.uint8)).save(path.with_suffix(".jpg"))

    arrays = positions, ball.uvs, ball.indices
    path.with_suffix(".bin").write_bytes(b"".join(array.tobytes() for array in arrays))
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    box = {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}],
        "textures": [{"source": 0}],
        "images": [{"uri": f"{path.stem}.jpg"}],
        "buffers": [{"uri": f"{path.stem}.bin", "byteLength": starts[-1]}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": starts[n], "byteLength": arrays[n].nbytes} for n in range(3)
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(positions), **box},
            {"bufferView": 1, "componentType": 5126, "type": "VEC2", "count": len(positions)},
            {"bufferView": 2, "componentType": 5125, "type": "SCALAR", "count": ball.indices.size},
        ],
    }
    path.write_text(json.dumps(document))
    return path


def main(*paths):
    with tempfile.TemporaryDirectory() as folder:  # keep a folder of your own, and the next start is quick
        budget = "256MB" if paths else "24MB"
        paths = paths or [write_stone(Path(folder, f"stone-{n + 1}.gltf"), n) for n in range(STONES)]
        scene, camera = build(paths, Path(folder, "baked"), budget)
        with scene:
            sc.show(scene, camera, title="gallery", controls=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
