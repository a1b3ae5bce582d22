"""A screen in the square, which shows a room of the museum as it is now."""

from sightcull.app.demos.city import parts, plan
from sightcull.app.demos.lamps import IRON
from sightcull.app.demos.site import Site
from sightcull.assets.material import Material
from sightcull.geometry.vectors import Quat
from sightcull.scene.camera import Camera3D
from sightcull.scene.drawables import Model
from sightcull.scene.scene import Scene
from sightcull.scene.screens.texture import CameraTexture

_WIDTH, _HEIGHT, _FOOT = 5.6, 3.15, 2.6


def add_screen(scene: Scene, city: Site) -> None:
    room = plan.middle_of(plan.MUSEUM, city).at(plan.ROOM, 0, -plan.ROOM)
    camera = Camera3D(name="museum camera", position=room.point(0.5, 2.2, -0.5), fov_y=0.75, near=0.3, far=14)
    scene.add(camera).look_at(room.point(4.3, 2.1, -4.3))
    site = city.at(21.3, 0, -9, 0.15)
    for x in (-_WIDTH / 3, _WIDTH / 3):
        site.put("screen post", (x, 0, -0.1), (0.22, _FOOT, 0.22), IRON)
    site.put("screen case", (0, _FOOT - 0.75, -0.2), (_WIDTH + 0.3, _HEIGHT + 0.9, 0.36), IRON)
    site.put("screen sign", (0, _FOOT - 0.7, 0), (3.4, 0.64, 0.02), "#ffdf9a", "MUSEUM")
    live = Material(texture=CameraTexture(camera, size=(320, 180)), unlit=True)
    screen = scene.add(Model(parts.panel(), live, name="screen", casts_shadow=False))
    screen.position, screen.rotation = site.point(0, _FOOT, 0), Quat.from_euler(y=site.heading)
    screen.scale = _WIDTH, _HEIGHT, 0.02
