"""Shadows of what is culled."""

import numpy as np
import pygfx as gfx
import pytest
from peers.pygfx_stage import Stage


@pytest.mark.parametrize("kind", [gfx.DirectionalLight, gfx.SpotLight, gfx.PointLight])
def test_unseen_casters_keep_their_shadows(kind):
    stage = Stage(gfx.MeshPhongMaterial)
    with stage.culler:
        floor = stage.add((0, -2, 0), geometry=gfx.box_geometry(60, 0.2, 60), color="#fff")
        floor.receive_shadow = True
        stage.camera.depth_range = 0.1, 14
        light = kind(cast_shadow=True)
        if kind is gfx.DirectionalLight:
            light.shadow.camera.width = light.shadow.camera.height = 40
        else:
            light.distance = 200
        stage.scene.add(light)
        caster = stage.add((0, 0, 0), geometry=gfx.box_geometry())
        caster.cast_shadow = True

        def shade(place, light_place):
            """The frame's stats, and the number of pixels that the caster darkens."""
            caster.local.position, light.local.position = place, light_place
            if kind is not gfx.PointLight:
                light.target.local.position = place
            stats = stage.check()
            caster.local.y = -50
            return stats, np.count_nonzero((stage.picture() != stage.seen).any(axis=2))

        stats, pixels = shade((0, 4, 0), (0, 10, 4))
        assert (stats.culled_frustum, stats.culled_casters) == (1, 0) and pixels > 20
        stats, pixels = shade((1.5, 0, -8), (-3, 3, -9))
        assert (stats.culled_occlusion, stats.culled_casters) == (1, 0) and pixels > 5

        # The map must lose that shadow, though no caster matters any more.
        others = [stage.add((x, 0, 9)) for x in (-0.5, 0.5)]
        for other in others:
            other.cast_shadow = True
        stats, pixels = shade((0, 0, 9), (0, 1, 3))
        assert (stats.culled_casters, pixels) == (2, 0)

        chance, culled = np.random.default_rng(0), 0
        for _ in range(5):
            for other in others:
                other.local.position = chance.uniform(-6, 6, 3) * (1, 0.3, 1)
            stage.camera.local.euler_y = chance.uniform(0, 7)
            caster.local.position, light.local.position = chance.uniform(-8, 8, (2, 3)) * (1, 0.3, 1) + (
                0,
                3,
                0,
            )
            culled += stage.check().culled_casters
        assert culled
