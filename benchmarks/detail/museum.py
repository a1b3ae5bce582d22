"""The room of `demo:gallery` as a Voyager scene, with a GLB file for each level of each scan."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sightcull as sc
from sightcull.app.demos.gallery import plan, room, route, scans
from sightcull.assets.content import content_of
from sightcull.bake.glb import write_glb
from sightcull.formats.level_files import read_level_file

BUDGET = 256_000_000
SIZE = (1280, 720)
COUNT = 200
# The rest are hard links, which spares the disk. The engine takes each for a file of its own.
_DISTINCT = 20


def write(folder: Path) -> None:
    with ThreadPoolExecutor(2) as pool:
        measured = list(pool.map(lambda number: _write_scan(folder, number), range(_DISTINCT)))
    nodes, models, (positions, rotations, _) = [], [], plan.places()
    for number in range(COUNT):
        derivatives = []
        for quality, figures in zip(scans.QUALITIES, measured[number % _DISTINCT], strict=True):
            path = file_of(folder, number, quality.name)
            if number >= _DISTINCT:
                path.hardlink_to(file_of(folder, number % _DISTINCT, quality.name))
            asset = {"uri": path.name, "type": "Model", "sightcull": figures}
            derivatives.append({"usage": "Web3D", "quality": quality.name, "assets": [asset]})
        models.append({"units": "m", "derivatives": derivatives})
        pose = {"translation": positions[number].tolist(), "rotation": rotations[number].tolist()}
        nodes.append({"name": f"scan {number}", "model": number, **pose})
    document = {"asset": {"type": "application/si-dpo-3d.document+json", "version": "1.0"}, "scene": 0}
    document |= {"scenes": [{"units": "m", "nodes": list(range(COUNT))}], "nodes": nodes, "models": models}
    (folder / "scene.svx.json").write_text(json.dumps(document))


def file_of(folder: Path | str, number: int, quality: str) -> Path:
    return Path(folder) / f"{number}-{quality}.glb"


def _write_scan(folder: Path, number: int) -> list[dict[str, float]]:
    figures = []
    for place, (quality, level) in enumerate(zip(scans.QUALITIES, scans.levels_of(number), strict=True)):
        path = file_of(folder, number, quality.name)
        path.write_bytes(write_glb([scans.scan(number, place)]))
        cost = content_of(read_level_file(path)).cost
        figures.append(
            {"version": 1, "error": level.error, "texelSize": level.texel_size, "residentBytes": cost}
        )
    return figures


class Visit:
    """The room, empty until `open`, and a camera on the demo's route."""

    def __init__(self, size: tuple[int, int] = SIZE) -> None:
        self.scene, self.size, self.route = sc.Scene(memory_budget=BUDGET), size, route.Route()
        room.build_room(self.scene)
        self.camera = self.scene.add(sc.Camera3D(fov_y=route.FOV_Y, near=route.NEAR, far=100))
        self.go_to(0)

    def open(self, folder: str) -> sc.Nodes:
        return self.scene.load(Path(folder) / "scene.svx.json").find_all(sc.Model)

    def go_to(self, seconds: float) -> None:
        self.camera.position, self.camera.rotation = self.route.pose(seconds)

    def cull(self) -> sc.Frame:
        return self.scene.cull(self.camera, size=self.size)

    def settle(self) -> sc.Frame:
        self.scene.wait_for_detail(self.camera, size=self.size)
        return self.cull()
