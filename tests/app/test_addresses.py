"""Voyager scenes and URLs as a SOURCE. The server is this test's own, on the loopback."""

from functools import partial

import pytest
from formats.svx.loopback import Reply, Server
from formats.svx.museum import Museum, derivative

from sightcull.app.bars import Bars
from sightcull.app.commands import looking
from sightcull.app.sources import title_of


@pytest.fixture
def server(tmp_path):
    """The address of `tmp_path`. The file `silent.glb` never gets an answer."""
    with Server(tmp_path) as running:
        running.routes["silent.glb"] = Reply.silent
        yield running.root


@pytest.fixture
def voyager(grid, tmp_path):
    """Saves a scene of one model, whose derivatives have these URIs. There is a `grid.glb`."""
    grid()

    def save(*uris):
        svx = Museum(tmp_path)
        svx.node(model=svx.model(*map(derivative, ("Thumb", "High"), uris)))
        return svx.save().name

    return save


def test_inspect_counts_levels_and_warns_of_one_whose_file_is_absent(sightcull, voyager):
    outcome = sightcull("inspect", voyager("grid.glb", "absent.glb"), "--json")
    result = outcome.json
    assert (outcome.code, result["streamed_models"], result["levels"]) == (0, 1, 2)
    (warning,) = result["warnings"]
    assert "absent.glb" in warning and outcome.err == f"sightcull: warning: scene.svx.json: {warning}\n"


def test_a_scene_is_drawn_from_a_url(sightcull, voyager, server):
    outcome = sightcull(
        "render", f"{server}/{voyager('grid.glb')}", "-o", "out.png", "--size", "32x32", "--json"
    )
    assert (outcome.code, outcome.err, outcome.json["triangles"]) == (0, "", 64)


def test_a_local_scene_reaches_the_network_only_if_allowed(sightcull, voyager, server):
    render = partial(
        sightcull, "render", voyager(f"{server}/grid.glb"), "-o", "out.png", "--size", "32x32", "--json"
    )
    assert "--allow-network" in render().err
    assert render("--allow-network").json["triangles"] == 64


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("absent.glb", [], "404"),
        ("grid.glb", ["--limit", "download_size=1kB"], "--limit download_size"),
        ("silent.glb", ["--timeout", 0.05], "0.05"),
    ],
)
@pytest.mark.parametrize("command", ["inspect", "verify"])
def test_a_failed_download_is_one_line_with_no_password(
    sightcull, grid, server, command, name, options, cause
):
    grid()
    outcome = sightcull(command, f"{server.replace('//', '//ann:sesame@')}/{name}", *options, "--json")
    assert outcome.code == 2 and "sesame" not in outcome.out + outcome.err
    assert outcome.err.startswith(f"sightcull: {server}/{name}: ") and cause in outcome.err
    assert outcome.err.count(name) == outcome.err.count("\n") == 1


def test_a_usage_error_shows_no_password(sightcull, server):
    outcome = sightcull("inspect", "a.glb", server.replace("//", "//ann:open@sesame@"))
    assert outcome.code == 2 and server in outcome.err and "sesame" not in outcome.err


def test_the_window_is_named_for_the_file(sightcull, grid, server, monkeypatch):
    titles = []
    monkeypatch.setattr(looking, "show", lambda scene, title, **options: titles.append(title))
    grid(name="my grid.glb")
    assert sightcull("view", f"{server}/my%20grid.glb?key=a/b").code == 0
    assert titles == ["my grid.glb"]
    assert title_of(server.replace("//", "//ann:sesame@") + "/") == server.removeprefix("http://")


def test_downloads_show_on_a_terminal_and_stay_out_of_the_result(
    sightcull, grid, server, monkeypatch, capsys
):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    bars = Bars()
    bars.fetched(f"{server}/[b]scan.glb?key=sesame", 1500, 4_000_000)
    bars.close()
    shown = capsys.readouterr().err
    assert "[b]scan.glb" in shown and "1.5 kB of 4 MB" in shown and "sesame" not in shown
    outcome = sightcull("inspect", f"{server}/{grid().name}", "--json")
    assert "grid.glb" in outcome.err and outcome.json["triangles"] == 64
