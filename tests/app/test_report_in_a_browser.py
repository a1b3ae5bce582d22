import os
import shutil
import warnings
from pathlib import Path

import pytest
from app import streamed
from playwright.sync_api import expect, sync_playwright

import sightcull as sc
from sightcull.app.commands import touring
from sightcull.app.demos import DEMOS

OFF_THE_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 120_000
MARKUP = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;$data ${1}"
NAME, SHOWN = f"{MARKUP}街 שלום\udc80\u202e\n", f"{MARKUP}街 שלום\\udc80\\u202e\\n"
DRAWN, OCCLUDED = [0, 114, 178], [224, 138, 0]

PIXELS_OF = """wanted => {
    const canvas = document.querySelector("canvas");
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const isNear = (at) => data[at + 3] > 99 && wanted.every((byte, n) => Math.abs(data[at + n] - byte) < 40);
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += isNear(at);
    return count;
}"""


class Complainer(sc.Node):
    def process(self, dt):
        warnings.warn(NAME, sc.SightcullWarning, stacklevel=1)


def yard(threads):
    """From the camera, a wall hides 400 crates, and 100 more are behind its back."""
    scene = sc.Scene(threads=threads)
    scene.add(sc.Model(sc.box(), name="wall", scale=(40, 30, 1)))
    places = [(x, 0, -10 - z) for x in range(-10, 10) for z in (*range(20), *range(-35, -30))]
    scene.add_many(sc.Model(sc.box(0.5), name=NAME), positions=places)
    scene.add(sc.Camera3D(position=(0, 0, 10)))
    scene.add(Complainer())
    return scene


def sprite(threads):
    scene = sc.Scene(threads=threads)
    scene.add(sc.Sprite(size=10))
    return scene


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFF_THE_NETWORK)
        page = browser.new_page(viewport={"width": 900, "height": 600})
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        yield page
        browser.close()


def test_the_report_in_a_browser(sightcull, page, monkeypatch):
    def show(build, frames):
        monkeypatch.setitem(DEMOS, "scene", build)
        path = Path(f"{len(opened)}.html").resolve()
        options = "--frames", frames, "--size", "160x90", "--report", path, "--json"
        result = sightcull("profile", "demo:scene", *options).json
        opened.append(path.as_uri())
        page.goto(opened[-1])
        expect(page.locator("canvas")).to_have_attribute("data-frame", "0")
        assert not {"NaN", "undefined", "Infinity", "null"} & {
            *page.inner_text("body").replace("%", " ").split()
        }
        return result

    def cells(table, head):
        return page.locator(f"{table} tbody tr", has_text=head).first.locator("td").all_inner_texts()

    def is_at(frame):
        expect(page.locator("canvas")).to_have_attribute("data-frame", str(frame))
        assert page.inner_text("#chosen").startswith(f"Frame {frame} ")

    opened, requests, complaints = [], [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: complaints.append(str(what)))
    monkeypatch.setattr(touring, "title_of", lambda source: NAME)

    result = show(yard, 4)
    assert page.inner_text("h1") == SHOWN and page.title() == f"{SHOWN}: sightcull profile"
    assert (
        page.text_content("#warnings li") == SHOWN and SHOWN in page.locator("#names bdi").all_inner_texts()
    )
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)

    median, p99, _ = (float(each.replace(",", "")) for each in cells("#time", "whole frame"))
    assert (median, p99) == pytest.approx((result["median_ms"], result["p99_ms"]), abs=0.0051)
    assert cells("#removed", "Frustum")[0] == "501" and cells("#removed", "Hierarchy")[0] == "501"
    stages = [each.split("\n")[0] for each in page.locator("#switches tbody th").all_inner_texts()]
    assert stages == ["All culling", "Frustum", "Hierarchy", "Occlusion"]
    legend = page.locator("#map .legend li").all_inner_texts()
    assert legend[:3] == ["1 drawn", "400 occluded", "100 outside the view"]
    blue, orange = page.evaluate(PIXELS_OF, DRAWN), page.evaluate(PIXELS_OF, OCCLUDED)
    assert blue > 100 and orange > 1000
    page.click("#zoom-out")
    assert 0 < page.evaluate(PIXELS_OF, OCCLUDED) < orange
    page.click("#whole")
    assert page.evaluate(PIXELS_OF, OCCLUDED) == pytest.approx(orange, rel=0.05)

    page.click("#next")
    is_at(1)
    assert page.locator("#map .legend li").all_inner_texts() != legend
    page.press("#slider", "End")
    is_at(3)
    page.locator("#time svg").first.click(position={"x": 70, "y": 100})
    is_at(0)

    page.set_viewport_size({"width": 340, "height": 600})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 24)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340

    show(streamed.boxes, 1)
    expect(page.locator("#memory svg")).to_contain_text("budget: 10 MB")
    show(sprite, 1)
    assert page.locator("#map .legend li").all_inner_texts()[:2] == ["1 drawn", "0 outside the view"]
    show(lambda threads: sc.Scene(), 1)
    assert page.is_hidden("#names") and page.is_hidden("#warnings")
    assert (requests, complaints) == (opened, [])
