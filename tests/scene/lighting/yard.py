"""A floor with boxes and lights on it, and a stand-in for a renderer's cache that needs no GPU."""

import weakref

import sightcull as sc

BOX = sc.box()
DOWN = sc.Quat.from_euler(x=-1.5707963267948966)
LIGHTS = {
    "sun": lambda **options: sc.SunLight(rotation=DOWN, shadows=True, **options),
    "spot": lambda **options: sc.SpotLight(position=(0, 8, 0), rotation=DOWN, shadows=True, **options),
    "point": lambda **options: sc.PointLight(position=(0, 8, 0), shadows=True, **options),
}


def add_floor(scene, side=200, **options):
    return scene.add(sc.Model(BOX, position=(0, -0.5, 0), scale=(side, 1, side), **options))


def add_box(scene, position, **options):
    return scene.add(sc.Model(BOX, position=position, **options))


def looking(scene, eye, target, **options):
    camera = scene.add(sc.Camera3D(position=eye, **options))
    camera.look_at(target)
    return camera


def lamp_maps(frame):
    shadows = frame._draw_list.lighting.lamp_shadows.values()
    return [face for shadow in shadows for face in shadow.faces if face is not None]


def cascades(frame):
    return [each for sun in frame._draw_list.lighting.suns if sun.shadow for each in sun.shadow.cascades]


def maps(frame):
    return lamp_maps(frame) + [each.map for each in cascades(frame) if each.map is not None]


def holds(shadow_map, node):
    return shadow_map is not None and node._sc_row in shadow_map.casters.keys


class Ledger:
    def __init__(self):
        self._held = weakref.WeakKeyDictionary()

    def drawn(self, frame):
        """The maps that a renderer would have to draw for this frame."""
        stale = [
            each for each in maps(frame) if each.home is None or self._held.get(each.home) != each.version
        ]
        self._held.update({each.home: each.version for each in stale if each.home is not None})
        return [each for each in stale if len(each.casters.keys)]

    def passes(self, scene, camera, **options):
        return len(self.drawn(scene.cull(camera, **options)))
