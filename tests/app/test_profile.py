import json
import threading
from pathlib import Path

import pytest
from app.maps import layer, save_map

import sightcull as sc
from sightcull.app.commands import touring
from sightcull.app.demos import DEMOS
from sightcull.app.output import write_whole
from sightcull.app.profile import summary
from sightcull.app.profile.timing import Sample
from sightcull.app.profile.trace import trace_lines
from sightcull.scene.frame_stats import FrameStats
from sightcull.scene.stepping.spans import Span

SMALL = "--size", "32x18"
STEP_STAGES = ["off-screen", "physics", "animate", "process", "remove"]


def paths_in(trace):
    """Each slice as its thread's name and those of the slices that hold it. They must nest exactly."""
    events = json.loads(trace)["traceEvents"]
    threads = {each["tid"]: each["args"]["name"] for each in events if each["name"] == "thread_name"}
    paths, stacks = [], {number: [] for number in threads}
    for event in sorted((each for each in events if each["ph"] == "X"), key=lambda each: each["ts"]):
        stack, end = stacks[event["tid"]], event["ts"] + event["dur"]
        while stack and stack[-1][1] <= event["ts"]:
            stack.pop()
        assert 0 <= event["ts"] <= end <= (stack[-1][1] if stack else end)
        stack.append((event["name"], end))
        paths.append("/".join([threads[event["tid"]], *(name for name, _ in stack)]))
    return paths


def span(name, start, end, kind="stage"):
    return Span(name, kind, threading.get_ident(), 5000 + start / 1e3, 5000 + end / 1e3)


def sample(start, ms, *, drawn=0, spans=()):
    stats = FrameStats(nodes=9, tested=0, drawn=drawn, culled_frustum=0, triangles=0, ms={"cull": ms})
    parts = [span("step", start, start + 1), span("scene", start + 1, start + 1 + ms)]
    return Sample(stats, None, {"cull": ms}, parts, list(spans))


def test_the_json_has_the_keys_of_render_and_tells_what_culling_saves(sightcull, grid):
    path = grid()
    rendered = sightcull("render", path, "-o", "out.png", *SMALL, "--json").json
    outcome = sightcull("profile", path, "--frames", 22, *SMALL, "--json")
    assert (outcome.code, outcome.err) == (0, "")
    result = outcome.json
    assert set(rendered) - set(result) == {"output"}
    assert list(result["ms"]) == [*STEP_STAGES, *rendered["ms"]]
    assert (result["frames"], result["nodes"], result["size"], result["trace"]) == (22, 65, [32, 18], None)
    assert 0 < result["scene_ms"] < result["median_ms"] <= result["p99_ms"]
    frustum, hierarchy = result["saved"]["frustum"], result["saved"]["hierarchy"]
    assert 0 < frustum["drawn"] == frustum["triangles"] < 64 and frustum["tested"] < 0
    assert (hierarchy["drawn"], hierarchy["drawing_ms"]) == (0, 0)


def test_figures_are_medians_and_the_99th_percentile_is_of_whole_frames():
    result = summary.summarize([sample(0, float(number**2), drawn=number**2) for number in range(101)])
    assert (result["drawn"], result["ms"], result["stage_p99_ms"]["cull"]) == (2500, {"cull": 2500}, 99**2)
    assert (result["median_ms"], result["p99_ms"]) == pytest.approx((2501, 99**2 + 1))


def test_no_timed_frame_uploads_a_mesh_even_one_that_the_first_camera_misses(sightcull, monkeypatch):
    def build(threads):
        scene = sc.Scene(threads=threads)
        for number in range(12):
            scene.add(sc.Model(sc.sphere(1 + number / 100), position=(number * 1000, 0, 0)))
        scene.add(sc.Camera3D(position=(0, 0, 5), far=10))
        return scene

    samples, summarize = [], summary.summarize
    monkeypatch.setitem(DEMOS, "apart", build)
    monkeypatch.setattr(summary, "summarize", lambda timed: samples.extend(timed) or summarize(timed))
    assert sightcull("profile", "demo:apart", "--frames", 22, *SMALL).code == 0
    assert max(each.culling.drawn for each in samples) > 1
    assert max(each.drawing.uploaded_bytes for each in samples) < sc.sphere().positions.nbytes


def test_the_table_shows_the_stages_of_a_map(sightcull, tmp_path):
    path = save_map(tmp_path, layer([[1, 2], [3, 1]]), size=(2, 2))
    outcome = sightcull("profile", path, "--frames", 3, *SMALL, "--single-threaded-scene")
    heading, costs, saves, counts = outcome.out.split("\n\n")
    assert heading.startswith("3 frames of 32x18, 1 thread, drawn by ")
    names = " ".join(line.split()[0] for line in (costs + "\n" + saves).splitlines())
    assert (
        names == "costs step scene update cull batch drawing upload record draw frame saves frustum hierarchy"
    )
    assert "8 triangles, 1 draw calls" in counts


def test_with_no_adapter_the_scenes_side_is_profiled(sightcull, grid, monkeypatch):
    def no_renderer():
        raise sc.GpuError("no graphics adapter was found. To draw, install a driver:\n  this one")

    monkeypatch.setattr(touring, "Renderer", no_renderer)
    outcome = sightcull("profile", grid(), "--frames", 2, "--trace", "out.json", "--json")
    result = outcome.json
    assert result["warnings"] == ["drawing is not profiled: no graphics adapter was found"]
    assert outcome.code == 0 and result["warnings"][0] in outcome.err
    assert result["adapter"] is result["draw_calls"] is result["saved"]["frustum"]["drawing_ms"] is None
    assert result["drawn"] > 0 and list(result["ms"])[-1] == "detail"
    assert "main/frame/scene/cull" in paths_in(Path("out.json").read_text())
    assert "not drawn" in sightcull("profile", grid(), "--frames", 2).out


def test_the_trace_nests_every_stage_in_every_frame(sightcull, grid):
    Path("out.json").write_text("an older trace")
    assert sightcull("profile", grid(), "--frames", 4, *SMALL, "--trace", "out.json").code == 0
    parts = "step scene scene/update scene/cull scene/occlusion scene/batch scene/lights scene/detail"
    parts += " drawing drawing/upload drawing/record drawing/draw"
    frame = ["main/frame", *(f"main/frame/{part}" for part in parts.split())]
    assert paths_in(Path("out.json").read_text()) == frame * 4
    assert {path.name for path in Path().iterdir()} == {"grid.glb", "out.json"}


def test_the_trace_shows_each_group_on_the_thread_that_ran_it(sightcull, monkeypatch):
    meeting = threading.Barrier(2)

    class Partner(sc.Node):
        def physics_process(self, dt):
            pass

        def process(self, dt):
            meeting.wait(60)

    def build(threads):
        scene = sc.Scene(threads=2)
        for name in ("left", "right"):
            scene.add(Partner(process_group=sc.ProcessGroup(name=name)))
        return scene

    monkeypatch.setitem(DEMOS, "pair", build)
    result = sightcull("profile", "demo:pair", "--frames", 1, *SMALL, "--trace", "out.json", "--json").json
    assert [stage for stage in STEP_STAGES if result["ms"][stage]] == ["physics", "process"]
    paths = set(paths_in(Path("out.json").read_text()))
    assert "main/frame/step/physics" in paths
    assert any(
        {f"main/frame/step/process/{here}", f"sightcull worker 1/{there}"} <= paths
        for here, there in (("left", "right"), ("right", "left"))
    )


def test_work_that_seems_to_outlast_its_stage_is_cut_to_fit():
    spans = [span("pose", 1.5, 2.002, "work"), span("update", 1, 2), span("cull", 2, 3)]
    paths = paths_in("".join(trace_lines([sample(0, 2, spans=spans)], "a title")))
    assert paths[3:] == [f"main/frame/scene/{path}" for path in ("update", "update/pose", "cull")]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def lines():
        yield "new"
        raise KeyboardInterrupt

    (path := tmp_path / "out.json").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_whole(path, lines())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
