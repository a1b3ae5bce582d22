"""A museum of 200 scans that would need 19 GB at their finest, in a budget of 256 MB."""

from sightcull.app.demos.gallery.catalogue import exhibit
from sightcull.app.demos.gallery.plan import places
from sightcull.app.demos.gallery.room import build_room
from sightcull.app.demos.gallery.route import FOV_Y, NEAR, Route
from sightcull.app.demos.gallery.scans import levels_of
from sightcull.app.demos.touring import GuidedCamera
from sightcull.scene.drawables import Model
from sightcull.scene.node import Node
from sightcull.scene.scene import Scene


def build(threads: int | None = None) -> Scene:
    scene = Scene(threads=threads, memory_budget="256MB")
    build_room(scene)
    holder, (positions, rotations, _) = scene.add(Node(name="scans")), places()
    for number, (position, rotation) in enumerate(zip(positions, rotations, strict=True)):
        holder.add(
            Model(levels=levels_of(number), name=exhibit(number).name, position=position, rotation=rotation)
        )
    camera = scene.add(GuidedCamera(Route().pose))
    camera.fov_y, camera.near = FOV_Y, NEAR
    return scene
