import json

import numpy as np
import pytest
from formats.soundness import assert_sound

from sightcull.formats.bsp.visibility import read_visibility
from sightcull.formats.reading import read_document

MAPS = (
    *(f"librequake/maps/{name}.bsp" for name in ("e1m2", "lqdm1", "lqdm2", "lqdm3", "b_bh25")),
    *("openarena-081/aggressor.bsp", "openarena-088/am_lavaarena.bsp"),
    *(f"bsp_tool/{game}/mp_lobby.bsp" for game in ("Quake 2", "Quake 3 Arena")),
)


def is_open(partition, point):
    node = 0
    while node >= 0:
        node = partition.children[node, int(partition.planes[node] @ (*point, 1) < 0)]
    return partition.is_open[~node]


@pytest.mark.parametrize("name", MAPS)
def test_a_map_has_its_triangles_and_its_cameras_are_in_the_air(data, name):
    expected = json.loads((data / "bsp/expected.json").read_text())["files"][name]
    document = read_document(data / "bsp" / name)
    assert_sound(document)
    assert document.format == expected["format"]
    triangles, pieces = sum(mesh.triangle_count for mesh, _ in document.models), expected.get("bezier3x3", 0)
    assert 2 * pieces <= triangles - expected["triangles"] <= 512 * pieces
    kinds = [document.attributes[node]["class_name"] for node in document.cameras]
    assert len(kinds) - kinds.count("info_player_coop") == expected["spawns"] + expected.get("team_spawns", 0)
    assert all(is_open(document.partition, document.positions[node]) for node in document.cameras)
    models = {each["properties"].get("model", "") for each in document.attributes.values()}
    assert sum(model.startswith("*") for model in models) == expected["inline_models"]
    assert name.startswith("librequake") == (document.warnings == [])


@pytest.mark.parametrize("name", [MAPS[0], MAPS[5]])
def test_a_maps_own_visibility_sees_what_is_near_and_not_all_that_is_far(data, name):
    document, visibility = read_document(data / "bsp" / name), read_visibility(data / "bsp" / name)
    eyes = document.positions[list(document.cameras)]
    seen = np.array([visibility.sees(eye, np.stack([eyes - 0.1, eyes + 0.1], axis=1)) for eye in eyes])
    assert seen.diagonal().all()
    assert not seen.all()
    assert visibility.sees((1e4, 0, 0), np.stack([eyes, eyes], axis=1)).all()
