import re
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from app import pictures
from formats.builder import Builder

import sightcull as sc
from sightcull.app.demos import DEMOS

FRAME_KEYS = "nodes tested drawn culled_frustum culled_occlusion triangles resident_bytes camera_textures"
OCCLUSION_KEYS = "occluder_triangles cells cell_queries"
MEMORY_KEYS = "loading_bytes memory_budget pending_loads starved_models bytes_over_budget"
LIGHT_KEYS = "lights lights_skipped shadows shadows_over_budget"
RENDERER_KEYS = "draw_calls uploaded_bytes shadow_passes shadow_casters occlusion_queries"
QUICK_COMMANDS = [
    ["inspect"],
    ["render", "-o", "out.png", "--size", "8x8"],
    ["verify", "--frames", "1", "--size", "8x8"],
    ["profile", "--frames", "1", "--size", "8x8"],
]


def test_version_is_the_installed_one(sightcull):
    assert sightcull("--version") == (0, f"sightcull {version('sightcull')}\n", "")


@pytest.mark.parametrize(("arguments", "code"), [(["--help"], 0), ([], 2)])
def test_help_lists_the_commands(sightcull, arguments, code):
    outcome = sightcull(*arguments)
    assert outcome.code == code
    assert {"view", "render", "inspect", "verify", "profile", "bake"} <= set(outcome.out.split())


def test_inspect_counts_every_instance(sightcull, grid):
    outcome = sightcull("inspect", grid(), "--json")
    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.json == {
        "format": "glb",
        "nodes": 65,
        "models": 64,
        "triangles": 64,
        "bounds": [[0, 0, 0], [15, 1, 14]],
        "meshes": 1,
        "materials": 1,
        "textures": 0,
        "cameras": 0,
        "lights": 0,
        "skins": 0,
        "morph_targets": 0,
        "clips": [],
        "streamed_models": 0,
        "levels": 0,
        "coarsest_bytes": 0,
        "finest_bytes": 0,
        "tile_layers": [],
        "warnings": [],
    }


def test_inspect_prints_a_table_for_people(sightcull, grid):
    rows = dict(re.split("  +", line) for line in sightcull("inspect", grid()).out.splitlines())
    assert (rows["format"], rows["triangles"], rows["bounds"]) == ("glb", "64", "(0, 0, 0) to (15, 1, 14)")


def test_inspect_lists_clips_and_counts_skins_and_morph_targets(sightcull, tmp_path):
    gltf = Builder(tmp_path)
    node = gltf.skinned_model(targets=[{}, {}])
    gltf.clip(gltf.channel(node, times=[0, 12.5]), name="walk\n")
    gltf.clip(gltf.channel(node, times=[0.25, 0.5]))
    result = sightcull("inspect", gltf.save(), "--json").json
    assert (result["skins"], result["morph_targets"]) == (1, 2)
    assert result["clips"] == [{"name": "walk\n", "duration": 12.5}, {"name": "animation_1", "duration": 0.5}]
    lines = [" ".join(line.split()) for line in sightcull("inspect", gltf.save()).out.splitlines()]
    assert {"skins 1", "morph targets 2"} <= set(lines)
    assert lines[-3:] == ["clips 2", "12.500 s walk\\n", "0.500 s animation_1"]


def test_render_writes_a_picture_and_reports_both_sets_of_stats(sightcull, grid):
    outcome = sightcull("render", grid(), "-o", "out.png", "--size", "120x80", "--json")
    assert (outcome.code, outcome.err) == (0, "")
    result = outcome.json
    others = f"{MEMORY_KEYS} ms output size adapter warnings"
    assert set(result) == set(f"{FRAME_KEYS} {OCCLUSION_KEYS} {LIGHT_KEYS} {RENDERER_KEYS} {others}".split())
    assert (result["drawn"], result["triangles"], result["draw_calls"]) == (64, 64, 1)
    assert (result["output"], result["size"]) == ("out.png", [120, 80])
    assert set(result["ms"]) == {
        "update",
        "cull",
        "occlusion",
        "batch",
        "lights",
        "detail",
        "upload",
        "record",
        "draw",
    }
    pixels = pictures.read("out.png")
    assert pixels.shape == (80, 120, 4)
    assert 0.02 < pictures.covered(pixels).mean() < 0.5


def test_render_looks_through_the_first_camera_of_the_file(sightcull, gltf, grid):
    lens = gltf.add(
        "cameras", type="orthographic", orthographic={"xmag": 0.4, "ymag": 0.4, "znear": 0.1, "zfar": 1.5}
    )
    gltf.add("nodes", camera=lens, translation=[0.5, 0.5, 1])
    gltf.add("nodes", camera=lens, translation=[0, 99, 0])
    outcome = sightcull("render", grid(), "-o", "out.png", "--size", "40x40")
    assert "63 (98.4%)" in outcome.out
    shown = pictures.covered(pictures.read("out.png"))
    assert shown[35, 5] and not shown[5, 35]


def test_render_steps_the_scene_first(sightcull, monkeypatch):
    class Riser(sc.Model):
        def process(self, dt):
            self.position += (0, 60 * dt, 0)

    def build(threads):
        scene = sc.Scene()
        scene.add(Riser(sc.box()))
        scene.add(sc.Camera3D(position=(0, 10, 5), ortho_height=0.5))
        return scene

    monkeypatch.setitem(DEMOS, "riser", build)
    command = "render", "demo:riser", "-o", "out.png", "--size", "8x8", "--json", "--steps"
    assert [sightcull(*command, steps).json["drawn"] for steps in (0, 9, 10, 11)] == [0, 0, 1, 0]


def test_render_smooths_edges_only_when_asked(sightcull, grid):
    command = "render", grid(), "--size", "120x80", "-o"
    sightcull(*command, "plain.png")
    sightcull(*command, "smooth.png", "--antialias")
    plain, smooth = (pictures.color_count(pictures.read(name)) for name in ("plain.png", "smooth.png"))
    assert smooth > 2 * plain


def test_verify_passes_when_culling_changes_nothing(sightcull, grid):
    path = grid()
    outcome = sightcull("verify", path, "--frames", 9, "--size", "64x36", "--json")
    assert (outcome.code, outcome.err) == (0, "")
    result = outcome.json
    assert result.pop("drawn") + result.pop("culled") == 9 * 64
    assert result.pop("drawn_triangles") + result.pop("culled_triangles") == 9 * 64
    assert result.pop("culled_occlusion") < 9 * 64
    assert result == {
        "frames": 9,
        "differing_pixels": 0,
        "differing_frames": 0,
        **dict.fromkeys(["late_pixels", "late_frames"], 0),
        "occlusion": "cpu",
        **dict.fromkeys(["lights", "culled_lights", "casters", "culled_casters"], 0),
        "shadow_passes": 0,
        "cached_maps": 0,
        "levels_drawn": [],
        "worst_frame": None,
        "difference_image": None,
        "warnings": [],
    }
    assert not Path("difference.png").exists()
    assert sightcull("verify", path, "--size", "8x8").out.startswith("No pixel differs in 22 frames")


@pytest.fixture
def wrongly_culled(monkeypatch):
    """A box fills the left half of the first picture, but its bounds hold only its unseen end."""

    def build(threads):
        scene = sc.Scene()
        bounds = [(-0.5, -0.5, -0.5), (-0.49, 0.5, 0.5)]
        scene.add(sc.Model(sc.box(), position=(-5, 0, 0), scale=(10, 4, 1), custom_bounds=bounds))
        scene.add(sc.Camera3D(position=(0, 0, 5), ortho_height=2))
        return scene

    monkeypatch.setitem(DEMOS, "wrong", build)
    return "verify", "demo:wrong", "--size", "40x20"


def test_verify_fails_and_marks_the_pixels_that_culling_lost(sightcull, wrongly_culled):
    outcome = sightcull(*wrongly_culled, "--frames", 1, "--json")
    assert outcome.code == 1
    result = outcome.json
    assert (result["differing_pixels"], result["differing_frames"], result["worst_frame"]) == (400, 1, 0)
    marked = (pictures.read(result["difference_image"]) == (255, 0, 255, 255)).all(axis=2)
    assert marked[:, :20].all() and not marked[:, 20:].any()


def test_the_tour_finds_wrong_bounds_that_the_first_picture_hides(sightcull, monkeypatch):
    def build(threads):
        scene = sc.Scene()
        places = [(x, 0, z) for x in range(0, 20, 2) for z in range(0, 20, 2)]
        scene.add_many(sc.Model(sc.box(), custom_bounds=[(-0.2,) * 3, (0.2,) * 3]), positions=places)
        return scene

    monkeypatch.setitem(DEMOS, "tight", build)
    assert sightcull("verify", "demo:tight", "--size", "80x45", "--frames", 1).code == 0
    outcome = sightcull("verify", "demo:tight", "--size", "80x45", "-o", "lost.png")
    assert outcome.code == 1
    assert "pixels differ" in outcome.out and "lost.png" in outcome.out
    assert pictures.read("lost.png").shape == (45, 80, 4)


@pytest.mark.parametrize("command", QUICK_COMMANDS, ids=lambda command: command[0])
def test_warnings_go_to_stderr_and_into_the_json(sightcull, gltf, command):
    gltf.model()
    gltf.json["extensionsUsed"] = ["ACME_sparkle"]
    path = gltf.save()
    outcome = sightcull(*command, path, "--json")
    (warning,) = outcome.json["warnings"]
    assert "ACME_sparkle" in warning
    assert (outcome.code, outcome.err) == (0, f"sightcull: warning: {path}: {warning}\n")


@pytest.mark.parametrize("command", [*QUICK_COMMANDS, ["view"]], ids=lambda command: command[0])
@pytest.mark.parametrize("source", ["grid.glb", *(f"demo:{name}" for name in DEMOS)])
def test_a_single_threaded_scene_can_be_asked_of_any_command(sightcull, grid, monkeypatch, command, source):
    def refuse(scene, *, threads, **options):
        raise sc.SightcullError(f"threads={threads}")

    grid()
    monkeypatch.setattr(sc.Scene, "__init__", refuse)
    if command == ["inspect"] and source == "grid.glb":
        assert sightcull(*command, source, "--single-threaded-scene").code == 0, "it makes no scene"
    else:
        assert "threads=None" in sightcull(*command, source).err
        assert "threads=1" in sightcull(*command, source, "--single-threaded-scene").err


def test_a_file_with_no_geometry_is_an_empty_picture(sightcull, gltf):
    gltf.add("nodes")
    path = gltf.save()
    assert sightcull("inspect", path, "--json").json["bounds"] is None
    assert "nothing is drawn" in sightcull("inspect", path).out
    assert sightcull("render", path, "-o", "out.png", "--size", "16x9").code == 0
    assert not pictures.covered(pictures.read("out.png")).any()
    assert sightcull("verify", path, "--size", "16x9").code == 0


def test_a_single_point_is_drawn_in_the_middle(sightcull, gltf):
    gltf.model([(3, 4, 5)], mode=0)
    path = gltf.save()
    sightcull("render", path, "-o", "out.png", "--size", "21x11")
    assert np.argwhere(pictures.covered(pictures.read("out.png"))).tolist() == [[5, 10]]
    assert sightcull("verify", path, "--size", "21x11").code == 0


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 0), (1e9, 0), (1, 1e7)])
def test_models_of_any_size_and_place_are_framed_and_partly_culled(sightcull, grid, scale, offset):
    path = grid(scale=scale, offset=offset)
    sightcull("render", path, "-o", "out.png", "--size", "120x80")
    assert 0.05 < pictures.covered(pictures.read("out.png")).mean() < 0.09
    result = sightcull("verify", path, "--size", "48x27", "--json").json
    assert result["differing_pixels"] == 0
    assert 0.3 < result["culled"] / (22 * 64) < 0.9


def test_names_need_not_be_ascii(sightcull, grid):
    outcome = sightcull("render", grid(name="城 é.glb"), "-o", "絵.png", "--size", "16x9")
    assert outcome.code == 0 and "絵.png" in outcome.out
    assert pictures.read("絵.png").shape == (9, 16, 4)
