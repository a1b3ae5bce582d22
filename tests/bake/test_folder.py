"""Resuming, and what is safe from a bake."""

import errno
import os
import shutil

import pytest
from bake.samples import contents_of, names_in, save, statuses
from formats.builder import Builder

import sightcull as sc
from sightcull.bake.records import file_digest


@pytest.fixture
def a(tmp_path):
    return save(tmp_path / "a.glb")


@pytest.fixture
def b(tmp_path):
    return save(tmp_path / "b.glb", sc.box(2))


def test_a_second_run_touches_nothing(bake, out, a, b):
    first = bake(a, b, a)
    times = {path: path.stat().st_mtime_ns for path in out.iterdir()}
    second = bake(b, a)
    assert (statuses(first), statuses(second)) == (["baked"] * 2, ["unchanged"] * 2)
    assert second.models[1].levels == first.models[0].levels
    assert {path: path.stat().st_mtime_ns for path in out.iterdir()} == times


@pytest.mark.parametrize("change", ["source", "missing"])
def test_only_a_model_that_changed_or_was_hurt_is_baked_again(bake, out, a, b, change):
    bake(a, b)
    level, files = out / "a-low.glb", contents_of(out).keys()
    if change == "source":
        save(a, sc.box(3))
    else:
        level.unlink()
    assert statuses(bake(a, b)) == ["baked", "unchanged"]
    assert contents_of(out).keys() == files and level.read_bytes().startswith(b"glTF")


def test_a_level_that_was_edited_is_baked_again_and_kept_beside_the_new(bake, out, a):
    bake(a)
    before, mine = contents_of(out), save(out / "a-low.glb", sc.box(5)).read_bytes()
    with pytest.warns(sc.SightcullWarning, match="a-low.glb was changed .* kept as a-low-1.glb"):
        assert statuses(bake(a)) == ["baked"]
    assert contents_of(out) == before | {"a-low-1.glb": mine}


def test_settings_and_external_files_count(bake, tmp_path):
    gltf = Builder(tmp_path)
    gltf.add("nodes", mesh=gltf.mesh())
    source, buffer = gltf.save(gltf.text("a%20b.bin"), "a.gltf"), gltf.save(gltf.binary, "a b.bin")
    assert statuses(bake(source)) + statuses(bake(source)) == ["baked", "unchanged"]
    buffer.write_bytes(b"\1" + buffer.read_bytes()[1:])
    assert statuses(bake(source)) == ["baked"]
    assert statuses(bake(source, triangles=(9, 9, 9, 9))) == ["baked"]


def test_a_later_bake_adds_to_the_scene_and_deleted_levels_leave_it(bake, tmp_path, out, a, b):
    bake(b)
    bake(a)
    assert names_in(out) == ["b", "a"]
    for level in out.glob("b-*.glb"):
        level.unlink()
    assert bake(a).warnings == ()
    assert names_in(out) == ["a"]


def test_a_source_that_was_moved_is_known_again(bake, tmp_path, out, a):
    bake(a)
    assert statuses(bake(a.rename(tmp_path / "moved.glb"))) == ["unchanged"]
    assert names_in(out) == ["moved"]


def test_a_source_that_has_gone_bad_keeps_its_old_levels(bake, out, a, b):
    bake(a, b)
    before = contents_of(out)
    a.write_bytes(b"junk")
    with pytest.warns(sc.SightcullWarning, match="a.glb: it is neither"):
        assert statuses(bake(a, b)) == ["failed", "unchanged"]
    assert contents_of(out) == before


def test_inputs_and_strangers_in_the_folder_are_never_overwritten(bake, out):
    sources = [save(out / "a.glb"), save(out / "a-high.glb", sc.box(2))]
    (out / "A-2-LOW.glb").write_text("mine")
    before = contents_of(out)
    assert bake(*sources).models[0].levels[0].file == "a-3-thumb.glb"
    assert before.items() <= contents_of(out).items()
    with pytest.warns(sc.SightcullWarning, match="is a level that was baked here"):
        assert statuses(bake(*out.glob("a*.glb"))) == ["unchanged"] * 2


def test_a_level_that_became_an_input_is_not_overwritten(bake, out, a):
    bake(a)
    mine = save(out / "a-low.glb", sc.box(5))
    before = mine.read_bytes()
    with pytest.warns(sc.SightcullWarning, match="it would overwrite the input a-low.glb"):
        assert statuses(bake(a, mine)) == ["failed", "baked"]
    assert mine.read_bytes() == before


def test_a_strangers_scene_is_refused_before_any_work(bake, out, a):
    out.mkdir()
    (out / "scene.svx.json").write_text("{}")
    with pytest.raises(ValueError, match="scene.svx.json: no bake into this folder wrote it"):
        bake(a)
    assert [path.name for path in out.iterdir()] == ["scene.svx.json"]


@pytest.mark.parametrize("fault", ["edited", "cut", "record"])
def test_a_scene_that_holds_more_than_the_records_is_kept_beside_the_new(bake, out, a, b, fault):
    bake(a, b)
    scene = out / "scene.svx.json"
    if fault == "record":
        (out / ".sightcull/b-record.json").write_text('{"version": 1}')
    else:
        scene.write_text(scene.read_text().replace('"b"', '"B"') if fault == "edited" else "{")
    before = scene.read_bytes()
    with pytest.warns(sc.SightcullWarning) as caught:
        bake(a)
    assert "kept as scene-1.svx.json" in str(caught[-1].message)
    assert (out / "scene-1.svx.json").read_bytes() == before
    assert names_in(out)[0] == "a"


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_write_that_fails_changes_nothing(bake, out, a, monkeypatch, fault):
    bake(a)
    before, writes = contents_of(out), []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) == 3:
            raise fault

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((sc.SightcullError, KeyboardInterrupt), match="^$|a-medium.glb: No space left"):
        bake(save(a, sc.box(7)))
    assert contents_of(out) == before


def test_an_interrupted_bake_has_a_scene_of_what_is_done_and_goes_on(bake, out, a, b):
    def interrupt(done, total, model):
        assert (done, total, model.source) == (1, 2, str(a))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bake(a, b, progress=interrupt)
    assert names_in(out) == ["a"]
    assert statuses(bake(a, b)) == ["unchanged", "baked"]


def test_the_scenes_order_does_not_depend_on_which_models_were_done_first(bake, out, a, b):
    a.write_bytes(b"junk")
    with pytest.warns(sc.SightcullWarning, match="it is neither"):
        bake(a, b)
    bake(save(a), b)
    assert names_in(out) == ["a", "b"]


def test_a_bake_that_is_killed_at_any_rename_leaves_nothing_after_the_next(
    bake, tmp_path, out, a, monkeypatch
):
    moments, replace = [], os.replace

    def noting(*paths):
        moments.append(shutil.copytree(out, tmp_path / f"moment{len(moments)}"))
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", noting)
        bake(a)
    assert len(moments) == 7
    for folder in moments:
        bake(a, folder=folder)
        assert contents_of(folder) == contents_of(out)


def test_two_bakes_do_not_share_a_folder(bake, a, b):
    with pytest.raises(ValueError, match="another bake is at work"):
        bake(a, progress=lambda *_: bake(b))


RECORD_1 = """{"version": 1, "name": "old", "source": "../old.glb", "order": 0, "source_digest": "",
 "files": {}, "settings": {"recipe": 1,
  "triangles": [1, 2, 3, 4], "texture_sizes": [1, 2, 3, 4], "keep_coordinates": false},
 "levels": [{"quality": "Thumb", "file": "old-thumb.glb", "byte_size": 9, "triangles": 12, "image_size": 0,
  "error": 0.0, "texel_size": 0.0, "resident_bytes": 1752}], "digests": ["%s"],
 "bounds": [[0, 0, 0], [1, 1, 1]], "origin": [0, 0, 0], "warnings": []}"""


def test_a_record_of_version_1_is_read_and_a_later_one_left_alone(bake, out, a):
    record = out / ".sightcull/old-record.json"
    record.parent.mkdir(parents=True)
    record.write_text(RECORD_1 % file_digest(save(out / "old-thumb.glb")))
    bake(a)
    assert names_in(out) == ["old", "a"]
    record.write_text('{"version": 2}')
    with pytest.raises(ValueError, match="a later sightcull"):
        bake(a)
