import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMANDS = [["inspect"], ["render", "-o", "out.png"], ["verify"], ["profile"], ["view"]]
NO_ADAPTER = {
    "SIGHTCULL_BACKEND": "vulkan",
    "VK_DRIVER_FILES": "missing.json",
    "VK_ICD_FILENAMES": "missing.json",
}


def assert_refused(outcome, *words):
    assert outcome.code == 2
    (line,) = outcome.err.splitlines()
    assert line.startswith("sightcull: ")
    for word in words:
        assert line.count(word) == 1, line


def in_a_process(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "sightcull", *map(str, arguments)]
    merged = {name: value for name, value in (os.environ | environment).items() if value is not None}
    return subprocess.run(command, env=merged, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=300)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("missing.glb", "no such file"),
        ("blank.glb", "empty"),
        ("damaged.glb", "cut short"),
        ("notes.txt", "not supported"),
        ("torn.tmx", "XML"),
        ("models", "folder"),
        ("demo:moon", "there are demo:field, demo:sprites, demo:crowd"),
    ],
)
def test_a_bad_source_is_one_line_with_its_name_and_the_cause(sightcull, grid, command, source, cause):
    Path("blank.glb").touch()
    Path("damaged.glb").write_bytes(grid().read_bytes()[:200])
    Path("notes.txt").write_text("hello")
    Path("torn.tmx").write_text("<map width=")
    Path("models").mkdir()
    outcome = sightcull(*command, source)
    assert_refused(outcome, source, cause)
    assert outcome.out == ""
    assert not Path("out.png").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("inspect missing.glb", "no such file"),
        ("verify missing.glb", "no such file"),
        ("render missing.glb -o out.png", "no such file"),
        ("render demo:field", "--output"),
        ("render demo:field -o out.png --steps -1", "--steps"),
        ("verify demo:field --frames 0", "--frames"),
        (f"verify demo:field --frames {10**30}", "--frames"),
        ("profile demo:field --frames 0", "--frames"),
        ("verify demo:field --occlusion fast", "--occlusion"),
        ("verify demo:field --scatter -1", "--scatter"),
        ("inspect demo:field --sparkle", "--sparkle"),
        ("inspect", "SOURCE"),
        ("paint", "paint"),
    ],
)
def test_with_json_bad_input_or_usage_is_one_object_with_the_error(sightcull, arguments, cause):
    outcome = sightcull(*arguments.split(), "--json")
    assert_refused(outcome, cause)
    assert outcome.json == {"error": outcome.err.removeprefix("sightcull: ").rstrip("\n")}


@pytest.mark.parametrize("command", COMMANDS[1:], ids=lambda command: command[0])
@pytest.mark.parametrize("size", ["", "640", "0x10", "-4x3", "1.5x2", "4x3x2", "9" * 30 + "x1"])
def test_a_size_that_is_not_two_positive_numbers_is_refused(sightcull, grid, command, size):
    assert_refused(sightcull(*command, grid(), f"--size={size}"), "--size", "1280x720")


@pytest.mark.parametrize("command", COMMANDS[1:], ids=lambda command: command[0])
def test_a_size_beyond_the_device_is_refused(sightcull, grid, command):
    assert_refused(sightcull(*command, grid(), "--size", "999999x999999"), "999999x999999", "too large")


@pytest.mark.parametrize("output", ["missing/out.png", "folder.png", "out.jpg"])
def test_an_output_that_cannot_be_written_is_named(sightcull, grid, output):
    Path("folder.png").mkdir()
    assert_refused(sightcull("render", grid(), "-o", output, "--size", "8x8"), f"cannot write {output}")


def test_the_model_is_never_overwritten(sightcull, grid):
    path = grid()
    before = path.read_bytes()
    assert_refused(sightcull("render", path, "-o", path), "must end in .png")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("trace", "cause"),
    [
        ("missing/out.json", "no folder"),
        ("folder.json", "not a plain file"),
        ("model.glb", "must end in .json"),
        ("n" * 300 + ".json", "too long"),
        ("dangling.json", "No such file"),
        ("link.json", "it is the source"),
    ],
    ids=lambda value: value[:20],
)
def test_a_trace_that_cannot_be_written_is_refused_before_the_source_is_read(sightcull, trace, cause):
    Path("map.json").write_text("not a map")
    Path("folder.json").mkdir()
    Path("link.json").symlink_to("map.json")
    Path("dangling.json").symlink_to("missing/out.json")
    assert_refused(sightcull("profile", "map.json", "--trace", trace), f"cannot write {trace}", cause)
    assert Path("map.json").read_text() == "not a map"


def test_control_codes_in_a_name_never_reach_the_terminal(sightcull):
    assert_refused(sightcull("inspect", "a\n\x1b[2J.glb"), r"a\n\x1b[2J.glb")


def test_a_name_that_the_terminal_cannot_encode_is_escaped():
    done = in_a_process("inspect", "城.glb", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (2, "sightcull: \\u57ce.glb: no such file\n")


def test_a_reader_that_has_left_is_no_error(grid):
    reading, writing = os.pipe()
    os.close(reading)
    done = in_a_process("inspect", grid(), stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_behind_stdout_is_one_line(grid):
    with Path("/dev/full").open("w") as full:
        done = in_a_process("inspect", grid(), stdout=full)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and "cannot write to standard output" in line


def test_with_no_adapter_inspect_works_and_render_says_what_to_install(grid, tmp_path):
    path = grid()
    inspected = in_a_process("inspect", path, "--json", **NO_ADAPTER)
    assert (inspected.returncode, json.loads(inspected.stdout)["triangles"]) == (0, 64)
    rendered = in_a_process("render", path, "-o", tmp_path / "out.png", "--json", **NO_ADAPTER)
    assert rendered.returncode == 2 and "Traceback" not in rendered.stderr
    assert "apt install mesa-vulkan-drivers" in json.loads(rendered.stdout)["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_view_says_so_in_one_line(sightcull, grid):
    done = in_a_process("view", grid(), DISPLAY=None, WAYLAND_DISPLAY=None, XDG_SESSION_TYPE=None)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "cannot open a window (X11: The DISPLAY environment variable is missing)" in line
    assert "sightcull render" in line


def test_limits_are_set_by_name_and_the_last_counts(sightcull, grid):
    path, small = grid(), ["--limit", "file-size=1kB", "--limit", "nodes=1,000"]
    assert_refused(sightcull("inspect", path, *small), "past the limit of 1,000", "--limit file_size=")
    assert sightcull("inspect", path, *small, "--limit", "file_size=1GB").code == 0


@pytest.mark.parametrize(
    "setting", ["nodes", "leaves=3", "nodes=many", "nodes=0", "nodes=1,5", "file_size=big"]
)
def test_a_bad_limit_is_refused_by_its_option(sightcull, setting):
    assert_refused(sightcull("inspect", "demo:field", "--limit", setting), "--limit")
