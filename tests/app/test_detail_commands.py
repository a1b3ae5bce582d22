"""The commands on scenes with levels of detail."""

import os
import signal
import threading
import warnings
from functools import partial

import pytest
from app import pictures, streamed
from app.streamed import COLORS, COSTS

import sightcull as sc
from sightcull.app import reports
from sightcull.app.commands import looking
from sightcull.app.demos import DEMOS
from sightcull.app.profile import savings
from sightcull.assets.cancelling import stop_if_cancelled

SIZE = "--size", "64x64"
RENDER = "render", "demo:boxes", "-o", "out.png", *SIZE


@pytest.fixture
def demo(monkeypatch):
    """Makes `demo:boxes`, and gives the list of the scenes that are built for it."""

    def offer(build=streamed.boxes, **options):
        built = []
        monkeypatch.setitem(
            DEMOS, "boxes", lambda threads: built.append(build(threads, **options)) or built[-1]
        )
        return built

    return offer


def middle_color():
    return tuple(pictures.read("out.png")[32, 32, :3])


def test_render_waits_for_the_levels_that_its_camera_wants(sightcull, demo):
    demo()
    outcome = sightcull(*RENDER, "--json")
    assert (outcome.code, outcome.err, middle_color()) == (0, "", COLORS[2])
    result = outcome.json
    assert (result["pending_loads"], result["loading_bytes"], result["memory_budget"]) == (0, 0, 10**7)
    assert COSTS[2] <= result["resident_bytes"] <= sum(COSTS)


@pytest.mark.parametrize("occlusion", ["cpu", "gpu"])
def test_render_waits_again_after_its_steps(sightcull, demo, occlusion):
    class Leap(sc.Node):
        def process(self, dt):
            self.parent.position = (0, 0, -2)

    def build(threads):
        scene = streamed.boxes(threads, distances=[40])
        scene.root.find("box 0").add(Leap())
        return scene

    demo(build)
    assert (sightcull(*RENDER).code, middle_color()) == (0, COLORS[0])
    assert (sightcull(*RENDER, "--steps", 1, "--occlusion", occlusion).code, middle_color()) == (0, COLORS[2])


def test_a_small_budget_gives_a_coarser_level_and_the_report_says_so(sightcull, demo):
    demo()
    outcome = sightcull(*RENDER, "--memory-budget", "50kB")
    assert middle_color() == COLORS[1]
    assert "kB of a budget of 50 kB; 1 model wants more" in outcome.out


def test_the_budget_may_be_left_to_the_machine(sightcull, demo):
    demo()
    assert (
        sightcull(*RENDER, "--memory-budget", "auto", "--json").json["memory_budget"]
        == sc.Scene().memory_budget
    )


@pytest.mark.parametrize("option", ["--memory-budget", "--limit", "--timeout"])
@pytest.mark.parametrize("value", ["lots", "0", "-1", "nan", ""])
def test_a_bad_amount_is_refused_by_its_option_before_anything_is_read(sightcull, demo, option, value):
    built = demo()
    outcome = sightcull(*RENDER, f"{option}={value}")
    assert (outcome.code, built) == (2, []) and option in outcome.err


@pytest.mark.parametrize(
    "command", [RENDER, *([name, "demo:boxes", "--frames", 4, *SIZE] for name in ("verify", "profile"))]
)
def test_a_warning_from_a_cull_is_told_once_and_the_scene_is_closed(sightcull, demo, command):
    built = demo()
    outcome = sightcull(*command, "--memory-budget", 100, "--json")
    (warning,) = outcome.json["warnings"]
    assert (outcome.code, outcome.err) == (0, f"sightcull: warning: demo:boxes: {warning}\n")
    assert "budget" in warning
    with pytest.raises(sc.SightcullError):
        built[0].step(0)


def test_view_tells_each_late_warning_once_and_leaves_other_kinds_to_python(sightcull, demo, monkeypatch):
    def show(scene, **options):
        for category in (sc.SightcullWarning, sc.SightcullWarning, ResourceWarning):
            warnings.warn("late", category, stacklevel=1)

    demo()
    monkeypatch.setattr(looking, "show", show)
    with pytest.warns(ResourceWarning) as others:
        assert sightcull("view", "demo:boxes") == (0, "", "sightcull: warning: demo:boxes: late\n")
    assert len(others) == 1


def test_ctrl_c_ends_a_wait_for_a_loader_that_is_stuck(sightcull, demo, usual_ctrl_c):
    released, finished = threading.Event(), threading.Event()

    def load(level):
        if level:
            os.kill(os.getpid(), signal.SIGINT)
            released.wait(20)
            finished.set()
            stop_if_cancelled()
        return streamed.content(level)

    demo(load=load, distances=[8])
    try:
        assert sightcull(*RENDER).code == 130 and not finished.is_set()
    finally:
        released.set()


@pytest.mark.parametrize("occlusion", ["cpu", "gpu"])
def test_verify_compares_at_the_same_levels_and_reaches_them_all(sightcull, demo, occlusion):
    demo(distances=[2, 8, 40])
    outcome = sightcull(
        "verify", "demo:boxes", "--size", "128x64", "--frames", 7, "--occlusion", occlusion, "--json"
    )
    result = outcome.json
    assert (outcome.code, result["differing_pixels"]) == (0, 0)
    assert len(result["levels_drawn"]) == 3 and all(result["levels_drawn"])
    assert sum(result["levels_drawn"]) == result["drawn"]
    assert "each level, from the coarsest: " in reports.verified(result)


def test_verify_follows_a_level_that_changes_while_the_camera_rests(sightcull, demo):
    def build(threads):
        scene, culls = streamed.boxes(threads), iter(range(10**6))

        def cull(camera, *, cull=scene.cull, **options):
            if scene.root.find("box 0").level == 2 and not options.get("passive") and next(culls) == 4:
                scene.memory_budget = 2 * COSTS[0]
            return cull(camera, **options)

        scene.cull = cull
        return scene

    demo(build)
    result = sightcull("verify", "demo:boxes", *SIZE, "--frames", 1, "--occlusion", "gpu", "--json").json
    assert (result["levels_drawn"], result["differing_pixels"]) == ([0, 0, 1], 0)


def test_profile_reports_memory_and_compares_frames_that_upload_no_level(sightcull, demo, monkeypatch):
    def costs(frame, renderer, measure=savings._costs):
        found = measure(frame, renderer)
        uploads.append(renderer.stats.uploaded_bytes if renderer else 0)
        return found

    uploads = []
    monkeypatch.setattr(savings, "_costs", costs)
    demo(distances=[2, 8, 40])
    profile = partial(sightcull, "profile", "demo:boxes", *SIZE, "--frames", 1)
    result = profile("--json").json
    assert COSTS[2] < result["resident_bytes"] <= result["peak_bytes"] <= result["memory_budget"]
    assert result["ms"]["detail"] > 0 and result["saved"]["occlusion"]["triangles"] == 0
    assert max(uploads) < 1000
    text = profile().out
    assert "  detail" in text and "of a budget of 10 MB. The peak, with loads, is" in text


@pytest.fixture(scope="module")
def museum():
    with DEMOS["gallery"](None) as scene:
        yield scene


@pytest.fixture
def gallery(museum, left_open, monkeypatch):
    """It is built once for all commands."""
    monkeypatch.setitem(DEMOS, "gallery", lambda threads: museum)


def test_the_gallery_would_need_seventy_times_its_budget(sightcull, gallery):
    result = sightcull("inspect", "demo:gallery", "--json").json
    assert (result["streamed_models"], result["levels"]) == (200, 800)
    assert result["coarsest_bytes"] < 50e6 and 18e9 < result["finest_bytes"] < 20e9
    assert result["triangles"] == pytest.approx(200 * 100_000, rel=0.01)
    assert "MB at the coarsest levels, and 19.1 GB at the finest" in reports.inspected(result)


@pytest.mark.parametrize(
    ("count", "text"),
    [(0, "0 B"), (999, "999 B"), (999_600, "1 MB"), (256 * 10**6, "256 MB"), (1_234_000_000, "1.23 GB")],
)
def test_sizes_are_told_in_the_units_that_options_take(count, text):
    assert reports.size_text(count) == text
