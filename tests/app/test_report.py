import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from app import streamed
from app.maps import layer as tile_layer
from app.maps import save_map
from PIL import Image

import sightcull as sc
from sightcull.app.commands import touring
from sightcull.app.demos import DEMOS
from sightcull.app.profile.timing import Sample
from sightcull.app.report.figures import charted_frames
from sightcull.app.report.marks import Fineness, layer
from sightcull.app.report.survey import survey
from sightcull.scene.stepping.spans import Span

REPORT = "--size", "32x18", "--report", "out.html", "--json"
ALPHAS = bytes((0, 1, 2, 3))


def data_in(path="out.html"):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', Path(path).read_text())[1])


def rects_in(layer):
    if (shapes := layer["shapes"]) is None:
        return np.zeros((0, 2, 2))
    steps = np.frombuffer(base64.b64decode(shapes["bytes"]), "<u2").reshape(-1, 2, 2)
    return steps * shapes["step"] + shapes["corner"]


def middles_in(layer):
    return sorted(rects_in(layer).mean(axis=1).round(2).tolist())


@pytest.mark.parametrize("offset", [0, 1e7])
def test_the_map_has_each_object_where_it_is_under_the_reason_that_the_frame_gives(offset):
    scene, origin = sc.Scene(), np.array([offset, 0, 0])
    scene.add(sc.Model(sc.box(), name="wall", position=origin, scale=(12, 8, 2)))
    places = np.random.default_rng(0).integers(-20, 20, (150, 3)) * (2, 0, 2) + origin
    scene.add_many(sc.Model(sc.box(2), name="crate"), positions=places)
    camera = sc.Camera3D(position=np.add(origin, (0, 0, 10)), far=45)
    found = survey(scene, [camera], (320, 180), None, [0])
    frame, nodes = scene.cull(camera, size=(320, 180), passive=True), scene.root.find_all(sc.Model)
    (view,), reasons = found["map"]["views"], [frame.why(node) for node in nodes]
    assert view["counts"] == {reason: reasons.count(reason) for reason in ("drawn", "occluded", "outside")}
    assert min(view["counts"].values()) > 5
    for reason in ("drawn", "occluded"):
        wanted = [node.position[::2] for node in nodes if frame.why(node) == reason]
        np.testing.assert_allclose(middles_in(view[reason]), sorted(wanted), atol=0.01, rtol=0)
    assert len(rects_in(found["map"]["everything"])) == 151
    corners, half = np.array(view["corners"]) - (offset, 0), 45 * np.tan(0.5) * 320 / 180
    np.testing.assert_allclose([corners.min(axis=0), corners.max(axis=0)], [(-half, -35), (half, 9.9)], 1e-4)
    crates, wall = found["names"]
    assert (crates["name"], crates["objects"], crates["occluded"]) == (
        "crate",
        150,
        reasons.count("occluded"),
    )
    assert wall == {"name": "wall", "objects": 1, "drawn": 1, "occluded": 0, "triangles": 12}
    assert crates["triangles"] + 12 == frame.stats.triangles


def test_a_2d_map_is_in_the_world_whatever_the_camera_and_leaves_out_the_screen():
    scene = sc.Scene()
    scene.add_many(sc.Sprite(size=10), positions=[(100, 50), (120, 40), (900, 0)])
    scene.add(sc.Sprite(size=10, screen_fixed=True, name="sight"))
    found = survey(scene, [sc.Camera2D(position=(110, 50), rotation=1, zoom=2)], (200, 100), None, [0])
    (view,) = found["map"]["views"]
    assert middles_in(view["drawn"]) == [[100, 50], [120, 40]] and view["eye"] == pytest.approx((110, 50))
    assert middles_in(found["map"]["everything"])[2:] == [[900, 0]]
    assert [(each["name"], each["triangles"]) for each in found["names"]] == [("", 4), ("sight", 2)]


def test_the_picture_of_a_layer_counts_outlines_as_a_plain_loop_does():
    random = np.random.default_rng(1)
    lows = random.integers(0, 56, (80, 2))
    cells = np.stack([lows, lows + random.integers(0, 8, (80, 2))], axis=1)
    cells[:2] = [[(0, 0), (0, 0)], [(63, 63), (63, 63)]]
    rects = np.concatenate([cells + np.array([[0.0], [0.999]]), [[(0, 0), (50, 60)], [(np.nan, 0), (1, 1)]]])
    found = layer(rects, np.array([(-9, -9), (99, 99)]), Fineness(1, 64, ALPHAS))
    wanted = np.zeros((64, 64), int)
    for (left, top), (right, bottom) in cells:
        wanted[top : bottom + 1, left : right + 1] += 1
        wanted[top + 1 : bottom, left + 1 : right] -= 1
    picture = Image.open(io.BytesIO(base64.b64decode(found["picture"]["bytes"]))).convert("RGBA")
    np.testing.assert_array_equal(np.asarray(picture)[..., 3], wanted.clip(0, 3))
    assert middles_in(found) == [[25, 30]]


def test_a_layer_of_very_many_objects_is_no_larger_than_its_picture():
    lows = np.random.default_rng(2).uniform(0, 1000, (200_000, 1, 2))
    found = layer(lows + np.array([[0], [1]]), np.array([(0, 0), (1e3, 1e3)]), Fineness(256, 360, ALPHAS[:2]))
    assert len(json.dumps(found)) < 26_000


def test_the_charts_of_a_long_tour_keep_its_spikes():
    samples = [Sample(None, None, {}, [Span("", "", 0, 0, 1 + (n % 333 == 7))], []) for n in range(1000)]
    charted = charted_frames(samples)
    assert len(charted) == 120 and {7, 340, 673} < set(charted) and charted == sorted(set(charted))


def test_a_tiled_map_is_shown_by_its_tiles(sightcull, tmp_path):
    path = save_map(tmp_path, tile_layer([[1, 2], [3, 0]]), size=(2, 2))
    assert sightcull("profile", path, "--frames", 2, *REPORT).json["report"] == "out.html"
    data = data_in()
    assert len(rects_in(data["map"]["everything"])) == len(rects_in(data["map"]["views"][0]["drawn"])) == 3
    assert list(data["switches"]) == ["frustum", "hierarchy", "all"]


def test_with_no_adapter_the_report_has_the_scenes_side_and_its_memory(sightcull, monkeypatch):
    monkeypatch.setattr(touring, "_renderer_if_any", lambda session: None)
    monkeypatch.setitem(DEMOS, "boxes", streamed.boxes)
    result, data = sightcull("profile", "demo:boxes", "--frames", 2, *REPORT).json, data_in()
    assert data["streamed"] and data["stages"]["drawing"] == []
    assert 0 < data["frames"][0]["resident_bytes"] <= result["peak_bytes"] <= result["memory_budget"]


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ("missing/out.html", "no folder"),
        ("folder.html", "not a plain file"),
        ("model.glb", "must end in .html"),
        ("link.HTM", "it is the source"),
    ],
)
def test_a_report_that_cannot_be_written_is_refused_before_the_source_is_read(sightcull, report, cause):
    Path("model.glb").write_text("not a model")
    Path("folder.html").mkdir()
    Path("link.HTM").symlink_to("model.glb")
    outcome = sightcull("profile", "model.glb", "--report", report)
    assert outcome.code == 2 and f"cannot write {report}" in outcome.err and cause in outcome.err
    assert Path("model.glb").read_text() == "not a model"


def test_an_interrupted_report_leaves_the_old_one(sightcull, grid, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(touring, "page", interrupt)
    Path("out.html").write_text("old")
    assert sightcull("profile", grid(), "--frames", 1, *REPORT).code == 130
    assert Path("out.html").read_text() == "old" and len(list(Path().iterdir())) == 2
