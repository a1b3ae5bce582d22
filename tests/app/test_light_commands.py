"""What `render`, `verify` and `profile` do with lights."""

import re
from pathlib import Path

import numpy as np
import pytest
from app import pictures
from app.maps import layer, save_map
from app.test_profile import paths_in

import sightcull as sc
from sightcull.app.commands import looking, touring
from sightcull.app.demos import DEMOS
from sightcull.scene.lighting import cache
from sightcull.scene.lights import LightNode

SMALL = "--size", "64x36"


@pytest.fixture
def yard(monkeypatch):
    """Four lamps in a row, each in a ring of boxes. The camera sees the first, and half of its ring."""

    def build(threads):
        scene = sc.Scene(threads=threads)
        scene.add(sc.Model(sc.plane(400), casts_shadow=False))
        turns = np.arange(8) * np.pi / 4
        for x in range(0, 120, 30):
            ring = np.column_stack([x + 3 * np.sin(turns), np.full(8, 0.5), 3 * np.cos(turns)])
            scene.add_many(sc.Model(sc.box(), name="box"), positions=ring)
            scene.add(sc.PointLight(position=(x, 2, 0), range=8, shadows=True, shadow_size=128))
        scene.add(sc.Camera3D(position=(0, 2, 0.5), rotation=sc.Quat.from_euler(x=-0.5), far=15))
        return scene

    monkeypatch.setitem(DEMOS, "yard", build)
    return "demo:yard"


@pytest.fixture
def table(gltf):
    """Saves a square that floats over a larger one, with these lights shining down from above them."""

    def save(*lights, scale=1.0):
        square = [(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (-1, 0, -1), (1, 0, 1), (1, 0, -1)]
        matt = gltf.add("materials", pbrMetallicRoughness={"metallicFactor": 0})
        mesh = gltf.mesh(gltf.primitive(square, material=matt))
        gltf.add("nodes", mesh=mesh, scale=[3 * scale] * 3)
        gltf.add("nodes", mesh=mesh, scale=[scale] * 3, translation=[0, 2 * scale, 0])
        for number in range(len(lights)):
            held = {"KHR_lights_punctual": {"light": number}}
            gltf.add("nodes", translation=[0, 6 * scale, 0], rotation=[-1, 0, 0, 1], extensions=held)
        if lights:
            gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": list(lights)}}
        return gltf.save()

    return save


def picture(sightcull, *arguments):
    outcome = sightcull("render", *arguments, "-o", "out.png", *SMALL)
    assert (outcome.code, outcome.err) == (0, "")
    return pictures.read("out.png")[..., :3].astype(int)


def test_render_reports_lights_and_shadows(sightcull, yard):
    result = sightcull("render", yard, "-o", "out.png", *SMALL, "--json").json
    assert [result[key] for key in ("lights", "lights_skipped", "shadows", "shadows_over_budget")] == [
        1,
        3,
        1,
        0,
    ]
    text = sightcull("render", yard, "-o", "out.png", *SMALL).out
    rows = dict(re.split("  +", line, maxsplit=1) for line in text.splitlines())
    assert rows["lights"] == "1 in the picture, 3 skipped"
    assert rows["shadows"].endswith(
        f"{result['shadow_passes']} passes drew {result['shadow_casters']} casters"
    )


def test_render_says_when_no_shadow_map_was_drawn(sightcull, yard, monkeypatch):
    scene = DEMOS["yard"](None)
    scene.root.find_all(sc.Model).visible = False
    monkeypatch.setitem(DEMOS, "yard", lambda threads: scene)
    assert "; no map needed drawing anew" in sightcull("render", yard, "-o", "out.png", *SMALL).out


def test_exposure_brings_back_a_picture_that_was_burnt_out(sightcull, table):
    path = table({"type": "directional", "intensity": 20_000})
    assert picture(sightcull, path).max() == 255
    assert 150 < picture(sightcull, path, "--exposure", 1e-4).max() < 250


@pytest.mark.parametrize(
    ("lights", "scale"),
    [
        ([], 1),
        ([], 0.01),
        ([], 5000),
        ([{"type": "directional", "intensity": 2}], 5000),
        ([{"type": "point", "intensity": 60}], 1),
        ([{"type": "spot", "intensity": 60, "spot": {"innerConeAngle": 0.7}}], 1),
    ],
)
def test_shadows_darken_a_file_of_any_size(sightcull, table, monkeypatch, lights, scale):
    path = table(*lights, scale=scale)
    shaded = picture(sightcull, path, "--shadows")
    monkeypatch.setattr(LightNode, "shadows", property(lambda light: False, lambda light, value: None))
    darkened = (picture(sightcull, path, "--shadows") - shaded).min(axis=2) > 40
    assert 0.005 < darkened.mean() < 0.15


@pytest.mark.parametrize("command", ["verify", "profile"])
def test_the_tours_take_shadows_too(sightcull, table, command):
    result = sightcull(command, table(), "--shadows", "--exposure", 0.5, "--frames", 1, *SMALL, "--json").json
    assert (result["lights"], result["warnings"]) == (1, [])


def test_view_takes_both_options(sightcull, table, monkeypatch, left_open):
    shown = []
    monkeypatch.setattr(looking, "show", lambda scene, **options: shown.append(scene))
    assert sightcull("view", table({"type": "point"}), "--shadows", "--exposure", 0.25).code == 0
    assert shown[0].exposure == 0.25
    assert [light.shadows for light in shown[0].root.find_all(LightNode)] == [True]


@pytest.mark.parametrize("exposure", ["-1", "nan", "inf", "bright"])
def test_a_bad_exposure_is_refused(sightcull, yard, exposure):
    outcome = sightcull("render", yard, "-o", "out.png", f"--exposure={exposure}")
    assert outcome.code == 2 and "--exposure" in outcome.err and not Path("out.png").exists()


@pytest.mark.parametrize("option", ["--shadows", "--exposure=2"])
def test_a_map_has_no_lights(sightcull, tmp_path, option):
    outcome = sightcull("render", save_map(tmp_path, layer([[1]]), size=(1, 1)), "-o", "out.png", option)
    assert outcome.code == 2 and option.split("=")[0] in outcome.err and "2D" in outcome.err


def test_exposure_with_no_light_warns(sightcull, table):
    outcome = sightcull("render", table(), "-o", "out.png", *SMALL, "--exposure", 2, "--json")
    assert outcome.json["warnings"] == ["--exposure changes nothing: there is no light"]


def test_verify_tells_how_much_of_the_lighting_it_tried(sightcull, yard):
    result = sightcull("verify", yard, *SMALL, "--json").json
    assert result["differing_pixels"] == 0 and result["lights"] + result["culled_lights"] == 22 * 4
    assert all(result[key] > 0 for key in ("culled_lights", "culled_casters", "shadow_passes", "cached_maps"))
    line = sightcull("verify", yard, *SMALL, "--frames", 1).out.splitlines()[1]
    assert re.fullmatch(r"75.0% of the lights and .*% of the casters were culled, and 0.0% .* cached.", line)


def test_verify_counts_the_maps_of_camera_textures(sightcull, yard, monkeypatch):
    plain = DEMOS["yard"]

    def build(threads):
        scene = plain(threads)
        far_view = sc.CameraTexture(sc.Camera3D(position=(60, 2, 5), far=15), size=(16, 16))
        scene.add(sc.Sprite(far_view, screen_fixed=True, position=(10, 10)))
        return scene

    alone = sightcull("verify", yard, *SMALL, "--frames", 1, "--json").json
    monkeypatch.setitem(DEMOS, "yard", build)
    result = sightcull("verify", yard, *SMALL, "--frames", 1, "--json").json
    assert result["shadow_passes"] > alone["shadow_passes"] and result["cached_maps"] == 0


def test_verify_finds_a_caster_that_was_culled_wrongly(sightcull, yard, monkeypatch):
    def build(threads):
        scene = DEMOS["yard"](threads)
        # It is under the lamp and in view, but its bounds hold only its end behind the camera.
        end = [(-0.1, -0.1, 1.3), (0.1, 0.1, 1.4)]
        scene.add(sc.Model(sc.box((0.2, 0.2, 2.8)), position=(0.5, 0.4, 0), custom_bounds=end))
        scene.culling = sc.Culling(frustum=False)  # so that only its shadow can go
        return scene

    monkeypatch.setitem(DEMOS, "wrong", build)
    assert sightcull("verify", "demo:wrong", *SMALL, "--frames", 1).code == 1


def test_verify_finds_a_cached_map_that_is_stale(sightcull, yard, monkeypatch):
    class Lift(sc.Node):
        def process(self, dt):
            self.scene.root.find_all(sc.Model)[1:].positions += (0, 0.1, 0)

    def build(threads):
        scene = DEMOS["yard"](threads)
        scene.add(Lift())
        return scene

    monkeypatch.setitem(DEMOS, "lift", build)
    assert sightcull("verify", "demo:lift", *SMALL, "--frames", 4).code == 0
    monkeypatch.setattr(cache, "_is_good", lambda kept, haul, face: kept is not None)
    assert sightcull("verify", "demo:lift", *SMALL, "--frames", 4).code == 1


def test_profile_tells_what_caster_culling_and_the_cache_save(sightcull, yard):
    result = sightcull("profile", yard, *SMALL, "--frames", 22, "--trace", "out.json", "--json").json
    casters, cached = result["saved"]["casters"], result["saved"]["shadow_cache"]
    assert casters["lights"] > 0 and casters["shadow_passes"] > 0 and casters["shadow_casters"] > 0
    assert cached["lights"] == 0 and cached["shadow_passes"] > 0 and cached["shadow_casters"] > 0
    assert "main/frame/scene/lights" in paths_in(Path("out.json").read_text())
    _, _, saves, counts = sightcull("profile", yard, *SMALL, "--frames", 1).out.split("\n\n")
    assert [line[:12].strip() for line in saves.splitlines()[-2:]] == ["casters", "shadow cache"]
    assert "Lights: 1 in the picture, 3 skipped." in counts


def test_with_no_adapter_profile_leaves_out_the_cache(sightcull, yard, monkeypatch):
    def no_renderer():
        raise sc.GpuError("no graphics adapter was found")

    monkeypatch.setattr(touring, "Renderer", no_renderer)
    saved = sightcull("profile", yard, "--frames", 1, "--json").json["saved"]
    assert list(saved) == ["frustum", "hierarchy", "occlusion", "casters"]
    assert (saved["casters"]["lights"], saved["casters"]["shadow_passes"]) == (3, None)
    assert "Shadows: 1, and 0 over budget." in sightcull("profile", yard, "--frames", 1).out
