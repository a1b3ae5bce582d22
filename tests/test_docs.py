"""The manual's Python runs, and its links lead somewhere."""

import os
import re
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from formats.svx.loopback import Server
from formats.svx.museum import Museum, scan
from rendercanvas.offscreen import RenderCanvas

import sightcull as sc

REPOSITORY = Path(__file__).parent.parent
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# For a page that opens files, the fixture that lays them out, and gives any names that the page assumes.
SETTINGS = {
    "animation.md": "real_fox",
    "baking.md": "quick_bake",
    "limits.md": "small_models",
    "voyager.md": "served_turtle",
}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SMALL = (64, 36)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return [code for language, code in FENCED.findall(text_of(page)) if language == "python"]


def prose(page):
    return FENCED.sub("", text_of(page))


@pytest.fixture
def no_window(monkeypatch):
    """What would open a window draws one small picture instead."""
    canvases = []

    def show(viewer, *options):
        with sc.Renderer() as renderer:
            renderer.render(viewer.advance(1 / 60, SMALL))

    def open_canvas(**options):
        canvases.append(RenderCanvas(**options | {"size": SMALL}))
        return canvases[-1]

    def run():
        assert canvases[-1].draw().any()  # rendercanvas only logs what a draw function raises
        canvases.pop().close()

    monkeypatch.setattr("sightcull.app.viewer.window.run", show)
    toolkit = SimpleNamespace(RenderCanvas=open_canvas, loop=SimpleNamespace(run=run))
    monkeypatch.setitem(sys.modules, "rendercanvas.glfw", toolkit)


@pytest.fixture
def real_fox(data):
    Path("Fox.glb").symlink_to(data / "gltf/khronos/Fox/glTF-Binary/Fox.glb")


@pytest.fixture
def small_models():
    for name in ("city.glb", "turtle.glb", "chair.glb"):
        Path(name).write_bytes(scan().glb())


@pytest.fixture
def quick_bake(small_models, monkeypatch):
    if not os.environ.get("CI"):
        pytest.importorskip("meshoptimizer")
    monkeypatch.setattr("sightcull.bake.dispatch.Processes", ThreadPoolExecutor)  # a process starts slowly


@pytest.fixture
def served_turtle():
    museum = Museum(Path("sea_turtle").absolute())
    museum.folder.mkdir()
    museum.exhibit("Thumb", "Low", stem="sea_turtle")
    museum.camera(name="Camera")
    with Server(museum.folder) as server:
        yield {"url": server.url(museum.save().name)}


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order_without_a_warning(page, request, no_window, tmp_path, monkeypatch):
    blocks = examples(page)
    monkeypatch.chdir(tmp_path)
    names = {} if "import sightcull as sc" in "".join(blocks) else {"sc": sc, "scene": sc.Scene()}
    if page.name in SETTINGS:
        names |= request.getfixturevalue(SETTINGS[page.name]) or {}
    with warnings.catch_warnings(action="error", category=sc.SightcullWarning):
        for block in blocks:
            exec(compile(block, page.name, "exec"), names)
    assert names["sc"] is sc


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    slugs = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{slug}-{n}" if (n := slugs[:place].count(slug)) else slug for place, slug in enumerate(slugs)}


def links(page):
    """The files and anchors that it names, without those on the web."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def test_links_lead_to_files_and_headings():
    headings = {page.resolve(): anchors(page) for page in PAGES}
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in headings.get(target.resolve(), ()))
    ]
    assert broken == []


def test_the_guides_name_all_that_users_make_or_call_and_nothing_that_is_not_there():
    guides = "".join(text_of(page) for page in PAGES if page.name != "api.md")
    made_by_users = [name for name in sc.__all__ if not getattr(sc, name).__doc__.startswith("Made by")]
    assert [name for name in made_by_users if not re.search(rf"(`|sc\.){name}\b", guides)] == []
    assert {*re.findall(r"\bsc\.(\w+)", guides)} - {*sc.__all__, "__version__", "adapters"} == set()
