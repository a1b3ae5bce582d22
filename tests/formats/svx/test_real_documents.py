import numpy as np
import pytest
from formats.svx.museum import assert_warns, ladder_of, world_of
from numpy.testing import assert_allclose

from sightcull.assets.content import NOTHING
from sightcull.formats.reading import read_document

AT_FAULT = {
    "asset-type": "asset.type: it must be",
    "asset": "asset: it is missing",
    "scenes": "scenes: it is missing",
}


def test_each_invalid_document_is_refused_with_the_path_at_fault(data, refused):
    paths = sorted((data / "svx/invalid").glob("*.svx.json"))
    assert len(paths) == 9
    for path in paths:
        refused(AT_FAULT.get(path.name.split(".")[1], "scene: scenes[0] does not exist"), path=path)


def test_the_sea_turtle_is_posed_and_seen_as_it_was_saved(data):
    document = read_document(data / "svx/sea_turtle/scene.svx.json", check_files=True)
    assert_warns(document, '"sea_turtle-150k-4096-high.glb" is left out: no such file')
    ladder = ladder_of(document)
    assert [level._triangles for level in ladder.levels] == [20_000, 150_000, 150_000, 150_000]
    heights = ladder.bounds @ world_of(document, "sea_turtle")[1, :3] + world_of(document, "sea_turtle")[1, 3]
    assert_allclose(heights, (-0.055, 0.055), atol=1e-3)  # its pose lays it flat, at the origin's height
    saved = np.array([249.0001123, 299.9552411, 567.9231055])
    assert_allclose(world_of(document, "Camera")[:3, 2], saved / np.linalg.norm(saved), atol=1e-6)
    real = ladder.levels[1]._content().cost
    assert 0.7 * real < ladder.levels[1].cost <= real


def test_the_default_template_keeps_its_camera_and_the_studio_lights(data):
    document = read_document(data / "svx/voyager/templates/default.svx.json")
    assert (len(document.cameras), document.lights, document.warnings) == (1, {}, [])


@pytest.mark.parametrize("name", ["01_simple", "02_tours", "04_tours"])
def test_a_document_whose_only_file_is_absent_loads_with_its_box(data, name):
    document = read_document(data / f"svx/ecorpus/{name}.svx.json")
    assert_warns(document, '"models/foo.glb" is left out: no such file')
    assert (ladder_of(document).base, ladder_of(document).bounds.tolist()) == (NOTHING, [[10] * 3] * 2)


def test_an_item_from_before_documents_is_one_model(data):
    document = read_document(data / "svx/legacy-item-chdm-1938_58_1083_3m/chdm-1938_58_1083_3m-item.json")
    assert (document.names[1:], document.warnings) == (["chdm-1938_58_1083_3m"], [])
    assert (len(ladder_of(document).levels), ladder_of(document).base.triangles) == (4, 50_000)
    assert_allclose(document.scales[1], 0.01)
    assert min(level.cost for level in ladder_of(document).levels) == ladder_of(document).base.cost
