"""Lamps and shadow maps built by hand."""

import math

import numpy as np
from render.lists import frame, group, lights, records, sun, turn

from sightcull._drawlist.shadows import (
    BORDER_TEXELS,
    FACE_AXES,
    Cascade,
    Casters,
    LampShadow,
    MapHome,
    ShadowMap,
    SunShadow,
)
from sightcull._kernels.lamp_layout import LAMP
from sightcull.assets.material import Material
from sightcull.assets.shapes import box
from sightcull.geometry.transforms import look_axes
from sightcull.geometry.vectors import Vec3
from sightcull.geometry.viewpoint import Lens, Viewpoint

MATT = Material(roughness=1)
BOX = box()


def axes_along(direction):
    return np.array(look_axes(Vec3(0, 0, 0), Vec3(*direction), (0.1, 0.2, 1)))


def lamp(position, intensity=30.0, range=20.0, *, towards=None, half_angle=0.7, inner_angle=0.5):
    """A point light, or a spot if it shines `towards` a direction."""
    record = np.zeros(1, LAMP)
    record[0] = position, np.eye(3), np.broadcast_to(intensity, 3), range, math.pi, 0, 1
    if towards is not None:
        scale = 1 / (math.cos(inner_angle) - math.cos(half_angle))
        record["axes"], record["half_angle"] = axes_along(towards), half_angle
        record["cone_scale"], record["cone_offset"] = scale, -math.cos(half_angle) * scale
    return record


def ground(centre=(0, 0, 0), size=40.0, material=MATT):
    return group(material, records(centre, rotation=turn((1, 0, 0), -math.pi / 2), scale=size))


def boxes(positions, scale=1.0, material=MATT, **options):
    return group(material, records(positions, scale=scale, **options), mesh=BOX)


def casters_of(*groups):
    return casters_in(frame(*groups))


def casters_in(shown):
    drawn = shown._draw_list
    return Casters(drawn.instances, drawn.keys, drawn.batches, drawn.poses)


def shadow_map(lens, size, eye, axes, casters):
    viewpoint = Viewpoint(lens, (size, size), tuple(eye), *map(tuple, axes))
    return ShadowMap(viewpoint, casters, object(), MapHome())


def lamp_shadow(record, casters, *, size=128, bias=1.0):
    (each,) = record
    narrow = each["half_angle"] <= 1
    half = (math.tan(each["half_angle"]) if narrow else 1) * size / (size - 2 * BORDER_TEXELS)
    lens = Lens(2 * math.atan(half), None, 0.02, math.inf)
    faces = [shadow_map(lens, size, each["position"], axes @ each["axes"], casters) for axes in FACE_AXES]
    return LampShadow(lens, size, bias, tuple(faces[: 1 if narrow else 6]))


def sun_map(towards, casters, *, centre=(0, 0, 0), width=12.0, size=128, near=-20.0, far=20.0):
    return shadow_map(Lens(1.0, width, near, far), size, centre, axes_along(np.negative(towards)), casters)


def shaded_sun(towards, casters, illuminance=math.pi, *, bias=1.0, **options):
    """With one cascade, which serves all depths."""
    only = sun_map(towards, casters, **options)
    shadow = SunShadow(only.viewpoint.size[0], bias, (Cascade(-math.inf, math.inf, math.inf, only),))
    return sun(towards, illuminance)._replace(shadow=shadow)


def lit_by(*lamps, suns=(), shadows=None, sky=0.0):
    """`shadows` has one for each lamp, or None. Without it, the shaders know no shadows of lamps."""
    return lights(*suns, sky=sky)._replace(
        lamps=np.concatenate([np.zeros(0, LAMP), *lamps]),
        lamp_shadows={place: each for place, each in enumerate(shadows or ()) if each is not None},
        has_lamps=True,
        lamp_shadow_sizes=() if shadows is None else (128, 256, 512, 1024),
    )


def scattered_lamps(random, count, *, spread=10.0, ranges=(0.5, 4), centre=(0, 0, 0)):
    """Half are spots, from narrow ones to ones that shine behind themselves."""
    lamps = []
    for _ in range(count):
        position = centre + random.uniform((-spread, 0.2, -spread), (spread, 2, spread))
        half_angle = random.uniform(0.1, 2.5)
        cone = {"towards": random.normal(size=3), "half_angle": half_angle, "inner_angle": half_angle / 2}
        options = cone if random.random() < 0.5 else {}
        lamps.append(lamp(position, random.uniform(0, 0.5, 3), random.uniform(*ranges), **options))
    return np.concatenate(lamps)


def one_light(kind, place, casters, *, bias=1.0, size=128, origin=(0, 0, 0), strength=1.0):
    """A "sun", "point" or "spot" at or towards `place`, which counts from `origin` and shines on it."""
    if kind == "sun":
        return lights(shaded_sun(place, casters, 2 * strength, bias=bias, size=size, centre=origin))
    towards = np.negative(place) if kind == "spot" else None
    record = lamp(np.add(origin, place), 2 * strength * np.dot(place, place), 40, towards=towards)
    return lit_by(record, shadows=[lamp_shadow(record, casters, size=size, bias=bias)])


def with_maps(lighting, change):
    """The same lights, with `change(map)` for each map."""
    suns = []
    for each in lighting.suns:
        cascades = tuple(cascade._replace(map=change(cascade.map)) for cascade in each.shadow.cascades)
        suns.append(each._replace(shadow=each.shadow._replace(cascades=cascades)))
    shadows = {
        place: shadow._replace(faces=tuple(map(change, shadow.faces)))
        for place, shadow in lighting.lamp_shadows.items()
    }
    return lighting._replace(suns=tuple(suns), lamp_shadows=shadows)


def unshaded(lighting):
    return with_maps(lighting, lambda _: None)
