"""What pictures should hold, worked out in plain NumPy from the specifications."""

import numpy as np
from render.lists import unit


def decode(srgb_bytes):
    value = np.divide(srgb_bytes, 255)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def encode(light):
    """sRGB from 0 to 255, not rounded."""
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def assert_shows(pixels, light, tolerance=1.0):
    """The colour of `pixels` is this linear light, to within `tolerance` sRGB steps."""
    rgb = np.asarray(pixels)[..., :3]
    np.testing.assert_allclose(rgb, np.broadcast_to(encode(light), rgb.shape), atol=tolerance, rtol=0)


def sunlight(suns, normal, towards_eye=(0, 0, 1), color=(1, 1, 1), metallic=0.0, roughness=0.6):
    """The BRDF of glTF 2.0, appendix B, with height-correlated masking."""
    n, v, color, total = unit(normal), unit(towards_eye), np.asarray(color), np.zeros(3)
    for towards_light, illuminance, *_ in suns:
        h = unit(v + towards_light)
        n_l, n_v, a2 = n @ towards_light, n @ v, roughness**4
        if n_l > 0:
            facets = a2 / (np.pi * ((n @ h) ** 2 * (a2 - 1) + 1) ** 2)
            visible = 0.5 / (n_l * np.sqrt(a2 + (1 - a2) * n_v**2) + n_v * np.sqrt(a2 + (1 - a2) * n_l**2))
            f0 = 0.04 * (1 - metallic) + color * metallic
            fresnel = f0 + (1 - f0) * (1 - v @ h) ** 5
            diffuse = 0.96 * (1 - (1 - v @ h) ** 5) * (1 - metallic) * color / np.pi
            total += (diffuse + fresnel * facets * visible) * n_l * np.asarray(illuminance)
    return total


def project(view, points):
    """Pixel coordinates of world points."""
    x, y, z = np.array([view.right, view.up, view.back]) @ (np.atleast_2d(points) - view.eye).T
    height = view.lens.ortho_height or -2 * z * np.tan(view.lens.fov_y / 2)
    return np.column_stack([x, -y]) * np.reshape(view.size[1] / height, (-1, 1)) + np.divide(view.size, 2)


def assert_covers(pixels, view, corners):
    """The pixels that are not black are those inside this convex polygon, bar any right on an edge."""
    outline = project(view, corners)
    y, x = np.indices(pixels.shape[:2]) + 0.5
    sides = np.array(
        [
            ((x - a[0]) * (b[1] - a[1]) - (y - a[1]) * (b[0] - a[0])) / np.hypot(*(b - a))
            for a, b in zip(outline, np.roll(outline, 1, axis=0), strict=True)
        ]
    )
    depth = np.maximum(sides.min(axis=0), -sides.max(axis=0))
    drawn = pixels[..., :3].any(axis=-1)
    assert (depth > 0.01).sum() > 10, "the test's polygon is too small to prove anything"
    assert drawn[depth > 0.01].all()
    assert not drawn[depth < -0.01].any()


def ground_points(view, height=0.0):
    """Where the ray of each pixel meets the level plane at this height. All must meet it."""
    y, x = np.indices(view.size[::-1]) + 0.5
    half_width, half_height = view.lens.half_extents(view.size)
    across = (2 * x / view.size[0] - 1)[..., None] * half_width * np.array(view.right)
    across += (1 - 2 * y / view.size[1])[..., None] * half_height * np.array(view.up)
    perspective = view.lens.ortho_height is None
    origins, rays = view.eye + across * (not perspective), across * perspective - view.back
    assert (rays[..., 1] < 0).all()
    return origins + rays * ((height - origins[..., 1]) / rays[..., 1])[..., None]


def lamps_as_suns(lamps, point):
    """The direction and the illuminance of each lamp that lights the point."""
    ways = lamps["position"] - point
    distances = np.linalg.norm(ways, axis=1)
    ways /= distances[:, None]
    cones = (ways * lamps["axes"][:, 2]).sum(axis=1) * lamps["cone_scale"] + lamps["cone_offset"]
    shares = (1 - (distances / lamps["range"]) ** 4).clip(0, 1) / distances**2 * cones.clip(0, 1) ** 2
    return [(ways[each], lamps["intensity"][each] * shares[each]) for each in np.flatnonzero(shares)]


def meets_box(starts, ends, low, high):
    """Whether each segment passes through the box with these corners."""
    with np.errstate(divide="ignore"):
        steps = np.array([low - starts, high - starts]) / (ends - starts)
    return np.maximum(steps.min(axis=0).max(axis=-1), 0) < np.minimum(steps.max(axis=0).min(axis=-1), 1)
