import math
import pickle
import threading
from itertools import pairwise

import pytest
from formats.builder import data_uri, image_bytes
from formats.svx.museum import SIZES, derivative, ladder_of, names_of, scan
from numpy.testing import assert_array_equal

from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.assets.content import NOTHING
from sightcull.errors import MissingFileError
from sightcull.formats.svx.workers import map_on_threads

BOX = {"min": [-1, -2, -3], "max": [1, 2, 3]}


def flaws(ladder):
    return [math.hypot(level.error, level.texel_size) for level in ladder.levels]


def test_derivatives_are_sorted_and_only_the_coarsest_is_read(svx):
    others = [derivative("AR", "ar.glb"), derivative("Low", "a.usdz") | {"usage": "iOSApp3D"}]
    svx.node(model=svx.model(svx.level("High"), *others, svx.level("Low"), svx.level("Medium")))
    told = []
    ladder = ladder_of(svx.read(progress=lambda *call: told.append(call)))
    assert (names_of(ladder), ladder.first) == (["a-Low.glb", "a-Medium.glb", "a-High.glb"], 0)
    paths = svx.folder / "scene.svx.json", svx.folder / "a-Low.glb"
    assert told == [(str(path), path.stat().st_size, path.stat().st_size) for path in paths]
    assert ladder.levels[2]._content().parts[0][1].texture.size == (64, 64)
    assert told[2][0].endswith("a-High.glb")


def test_derivatives_that_cannot_be_used_are_left_out(svx):
    geometry = {"usage": "Web3D", "quality": "High", "assets": [{"uri": "a.obj", "type": "Geometry"}]}
    twins = svx.level("Low"), svx.level("Low", "b"), derivative("Medium", "a-Low.glb")
    svx.node(model=svx.model(*twins, geometry, derivative("Superb", "c.glb")))
    document = svx.read("derivatives[1]: it is left out", "Geometry assets (OBJ, PLY)", '"Superb" is unknown')
    assert names_of(ladder_of(document)) == ["a-Low.glb"]


def test_a_second_model_of_a_derivative_is_not_lost_in_silence(svx):
    parts = svx.level("Low")
    parts["assets"] += svx.level("Low", "b")["assets"]
    svx.node(model=svx.model(parts))
    assert names_of(ladder_of(svx.read("derivatives[0].assets[1]: it is left out"))) == ["a-Low.glb"]


def test_a_model_without_a_web_derivative_keeps_its_box(svx):
    svx.node(model=svx.model(derivative("AR", "ar.glb"), boundingBox=BOX))
    ladder = ladder_of(svx.read("models[0]: it has no Web3D derivative"))
    assert (ladder.levels, ladder.base, ladder.first) == ((), NOTHING, -1)
    assert_array_equal(ladder.bounds, list(BOX.values()))


def test_nodes_with_the_same_files_share_a_ladder(svx):
    svx.exhibit("Thumb", "High")
    svx.node(model=0)
    svx.exhibit("High", "Thumb", units="cm")
    svx.exhibit("Thumb", "High", stem="b")
    first, again, twin, other = svx.read().ladders.values()
    assert first is again is twin is not other


def test_a_level_that_fails_for_good_gives_way_to_the_next(svx):
    svx.exhibit(*SIZES, boundingBox=BOX)
    (svx.folder / "a-Thumb.glb").unlink()
    (svx.folder / "a-Low.glb").write_bytes(b"glTF")
    warnings = (
        'derivatives[0]: "a-Thumb.glb" is left out: no such file',
        '"a-Low.glb" is left out: the file is cut',
    )
    ladder = ladder_of(svx.read(*warnings))
    assert (ladder.first, ladder.base.parts[0][1].texture.size) == (2, (32, 32))
    assert_array_equal(ladder.bounds, [(-1, -1, 0), (1, 1, 0)])

    gltf = scan(0)
    gltf.textured_model(source=gltf.image(image_bytes(size=(64, 64))[:60]))  # only its header is whole
    (svx.folder / "a-Medium.glb").write_bytes(gltf.glb())
    (svx.folder / "a-High.glb").unlink()
    ladder = ladder_of(svx.read(*warnings, "cannot be decoded", "a-High.glb"))
    assert (ladder.base, ladder.first) == (NOTHING, 3)
    assert_array_equal(ladder.bounds, list(BOX.values()))


def test_absent_finer_files_are_listed_only_on_request(svx):
    svx.exhibit(*SIZES)
    for quality in ("Thumb", "Medium", "High"):
        (svx.folder / f"a-{quality}.glb").unlink()
    svx.read("a-Thumb.glb")
    svx.read("a-Thumb.glb", '"a-Medium.glb" is left out: no such file', "a-High.glb", check_files=True)


def test_loaders_keep_nothing_and_survive_a_change_of_folder(svx, monkeypatch):
    (svx.folder / "in here").mkdir()
    (svx.folder / "in here/b.gltf").write_text(scan(image="skin.png").text())
    svx.node(model=svx.model(svx.level("Thumb"), derivative("High", "in%20here\\b.gltf")))
    monkeypatch.chdir(svx.folder)
    level = ladder_of(svx.read(path=svx.save().name)).levels[1]
    monkeypatch.chdir(svx.folder / "in here")
    with pytest.raises(MissingFileError, match="skin.png"):
        level._content()
    for size, each in ((4, level), (2, level), (8, pickle.loads(pickle.dumps(level)))):
        (svx.folder / "in here/skin.png").write_bytes(image_bytes(size=(size, size)))
        assert each._content().parts[0][1].texture.size == (size, size)


def test_image_assets_fill_the_maps_that_a_model_lacks(svx):
    (svx.folder / "n.png").write_bytes(image_bytes(size=(4, 4)))
    level = derivative("Thumb", data_uri(scan().glb()))
    for kind, uri in {"Normal": "n.png", "Color": "n.png", "Occlusion": "gone.png", "Zone": "z.png"}.items():
        level["assets"].append({"type": "Image", "mapType": kind, "uri": uri})
    svx.node(model=svx.model(level))
    ((_, material),) = ladder_of(svx.read('"gone.png" is left out')).base.parts
    assert (material.texture.size, material.normal_texture.size) == ((8, 8), (4, 4))


def test_figures_are_estimated_in_the_models_own_units(svx):
    svx.exhibit(*SIZES, units="mm")
    levels = ladder_of(svx.read()).levels
    assert [level.texel_size for level in levels] == pytest.approx([2 / size for size in SIZES.values()])
    assert [(level.error, level._triangles) for level in levels] == [(0, 2)] * 4
    for level in levels:
        assert 0.8 * level._content().cost < level.cost <= level._content().cost


def test_the_geometric_error_follows_the_count_of_faces(svx):
    svx.node(
        model=svx.model(svx.level("Thumb"), svx.level("Low", numFaces=8), svx.level("High", numFaces=32))
    )
    edge = math.sqrt(4 / math.sqrt(3) * 4 / 32)
    errors = [level.error for level in ladder_of(svx.read()).levels]
    assert errors == pytest.approx([3 * edge / 4, edge / 4, 0])


def test_few_faces_under_growing_textures_are_taken_for_a_smooth_shape(svx):
    svx.node(model=svx.model(svx.level("Thumb"), svx.level("High", numFaces=5000, imageSize=4096)))
    thumb, _ = ladder_of(svx.read()).levels
    assert thumb.error == pytest.approx(2 * thumb.texel_size)


@pytest.mark.parametrize("image_size", [8, 0])
@pytest.mark.parametrize(
    "declared", [{}, {"numFaces": 2, "imageSize": 8}, {"numFaces": None, "imageSize": -1, "byteSize": 0}]
)
def test_each_level_is_clearly_better_whatever_is_declared(svx, declared, image_size):
    (svx.folder / "Thumb.glb").write_bytes(scan(image_size).glb())
    svx.node(model=svx.model(*(derivative(quality, f"{quality}.glb", **declared) for quality in SIZES)))
    ladder = ladder_of(svx.read())
    assert all(coarse > 1.399 * fine > 0 for coarse, fine in pairwise(flaws(ladder)))
    assert all(0 < level.cost <= ladder.base.cost for level in ladder.levels)


def test_measured_figures_are_used_as_they_are(svx):
    def measured(quality, error, **more):
        figures = {"version": 1, "error": error, "texelSize": 0.01, "residentBytes": 777} | more
        return svx.level(quality, sightcull=figures)

    svx.node(model=svx.model(svx.level("Thumb"), measured("Low", 0.005), measured("High", 0)))
    _, low, high = ladder_of(svx.read()).levels
    assert (low.error, low.texel_size, low.cost, high.error) == (0.005, 0.01, 777, 0)

    svx.json["models"][0]["derivatives"][1:] = measured("Low", 0), measured("High", 0)
    assert all(coarse > fine for coarse, fine in pairwise(flaws(ladder_of(svx.read()))))

    svx.json["models"][0]["derivatives"][1:] = measured("Low", -1), measured("High", 0, version=2)
    _, low, high = ladder_of(svx.read("sightcull.error: expected", "sightcull.version: 2 is unknown")).levels
    assert (low.texel_size, high.texel_size) == pytest.approx((2 / 16, 2 / 64))


def test_an_interrupt_waits_for_no_job_and_stops_the_others():
    started, stopped, release, done = threading.Event(), threading.Event(), threading.Event(), []

    def work(job):
        done.append(job)
        if job == 0:
            started.wait(10)
            raise KeyboardInterrupt
        started.set()
        release.wait(10)
        try:
            stop_if_cancelled()
        except BaseException:
            stopped.set()
            raise

    with pytest.raises(KeyboardInterrupt):
        map_on_threads(work, range(50), 2)
    release.set()
    assert stopped.wait(10)
    assert sorted(done) == [0, 1]
