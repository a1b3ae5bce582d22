import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from bake.samples import names_in, noise, save
from formats.svx.loopback import Server
from formats.svx.museum import Museum, scan

import sightcull as sc
from sightcull.app import cli
from sightcull.bake import cluster, dispatch


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(dispatch, "Processes", ThreadPoolExecutor)
    save(tmp_path / "a.glb", sc.sphere(segments=16))
    Path("bad.glb").write_bytes(b"glTF")

    def run(*arguments):
        capsys.readouterr()
        return cli.run(["bake", *arguments]), *capsys.readouterr()

    return run


def test_it_lists_the_levels_and_then_resumes(run):
    code, out, err = run("a.glb", "-o", "deep/out", "--triangles", "100,150,200,999")
    assert (code, err) == (0, "")
    assert "a-thumb.glb" in out and out.endswith("deep/out/scene.svx.json: 1 baked, 0 unchanged, 0 failed\n")
    result = json.loads(run("a.glb", "-o", "deep/out", "--triangles", "100,150,200,999", "--json")[1])
    assert (result["unchanged"], result["scene"]) == (1, "deep/out/scene.svx.json")
    assert result["models"][0]["levels"][0]["triangles"] <= 100


def test_bad_models_among_good_ones_give_exit_code_1(run, tmp_path, out):
    torn = save(tmp_path / "torn.glb", sc.box(), sc.Material(texture=sc.Texture(noise(16))))
    content = torn.read_bytes()
    start = content.index(b"IDAT") + 4
    torn.write_bytes(content[:start] + bytes(200) + content[start + 200 :])
    code, text, err = run("bad.glb", "a.glb", "absent.glb", "torn.glb", "-o", "out", "--json")
    assert code == 1 and names_in(out) == ["a"]
    assert [model["status"] for model in json.loads(text)["models"]] == [
        "failed",
        "baked",
        "failed",
        "failed",
    ]
    bad, absent, torn = err.splitlines()
    assert "bad.glb: the file is cut short" in bad and "absent.glb: no such file" in absent
    assert "torn.glb: the image cannot be decoded" in torn


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bad.glb absent.glb -o out", "bad.glb: the file is cut short inside the GLB header (and 1 more"),
        (". -o out", ".: is a folder"),
        ("a.glb -o a.glb", "cannot write into a.glb: it is not a folder"),
        ("a.glb -o a.glb/out", "cannot write a.glb/out: Not a directory"),
        ("a.glb", "--output"),
        ("a.glb -o out --triangles 5", "--triangles must be four whole numbers"),
        ("a.glb -o out --texture-sizes 0,1,2,3", "--texture-sizes"),
        ("a.glb -o out --dask=", "needs a scheduler's address"),
    ],
)
def test_bad_input_gives_one_message_and_no_folder(run, out, arguments, message):
    code, text, err = run(*arguments.split(), "--json")
    assert code == 2 and message in err and err.count("\n") == 1
    assert message in json.loads(text)["error"]
    assert not out.exists()


@pytest.mark.parametrize(
    ("module", "extra", "more"), [("meshoptimizer", "meshopt", []), ("distributed", "dask", ["--dask="])]
)
def test_a_missing_extra_is_named(run, monkeypatch, module, extra, more):
    monkeypatch.setitem(sys.modules, module, None)
    code, _, err = run("a.glb", "-o", "out", *more)
    assert code == 2 and f"sightcull[{extra}]" in err


def test_what_is_no_local_model_is_refused_with_advice_that_can_be_followed(run, tmp_path):
    with Server(tmp_path) as server:
        Path("linked.gltf").write_text(scan().text(server.url("a.bin")))
        url = server.url("a.glb").replace("//", "//me:secret@")
        code, text, err = run(
            "a.glb", "linked.gltf", url, str(Museum(tmp_path).save()), "-o", "out", "--json"
        )
    linked, remote, scene = err.splitlines()
    assert (code, server.asked) == (1, [])
    assert "refer to it by its path" in linked and "download it first" in remote and "Voyager scene" in scene
    assert "allow" not in err and "secret" not in err + text


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "1/1" in run("a.glb", "-o", "out")[2]


def test_it_bakes_on_a_dask_cluster(run, out):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as local:
        code, _, err = run("a.glb", "bad.glb", "-o", "out", "--dask", local.scheduler_address)
        assert local.workers[0].state.executed_count == 2
        with cluster.dask_executor(local.scheduler_address, print) as executor:
            assert not cluster.is_lost(executor)
        assert cluster.is_lost(executor)  # which reads an attribute that Dask does not promise
    assert code == 1 and "bad.glb: the file is cut short" in err
    assert names_in(out) == ["a"]


def test_an_absent_scheduler_is_an_error(run, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.05)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        code, _, err = run("a.glb", "-o", "out", "--dask", address)
    assert code == 2 and f"{address}: no Dask scheduler can be reached" in err


@pytest.mark.parametrize("name", ["file_size", "objects"])  # the second is met by a worker
def test_a_model_past_a_limit_is_not_baked(run, name):
    code, _, err = run("a.glb", "-o", "out", "--limit", f"{name}=5")
    assert code == 2 and f"--limit {name}=" in err
    with ThreadPoolExecutor(1) as pool, pytest.raises(sc.FormatError, match=f"Limits\\({name}="):
        sc.bake_levels("a.glb", "out", executor=pool, limits=sc.Limits(**{name: 5}))
