import numpy as np
import pytest
from formats.bsp.writer import KINDS, WORLD, Quake1, entity

from sightcull.geometry.vectors import Quat


def with_entities(text, kind=Quake1):
    level = kind()
    level.entities = text
    return level


@pytest.mark.parametrize(("kind", "eye"), [*zip(KINDS, (22, 22, 22, 26), strict=True)])
def test_spawn_points_are_cameras_at_eye_height_and_the_start_comes_first(game, kind, eye):
    kinds = "light", "team_CTF_redspawn", "info_player_deathmatch", "info_player_start"
    document = game.read(with_entities(WORLD + "".join(entity(k, origin="32 64 0") for k in kinds), kind))
    assert document.names[1:] == list(kinds[::-1])
    assert list(document.cameras) == [1, 2, 3]
    assert document.positions[1:].tolist() == [[1, eye / 32, -2]] * 3 + [[1, 0, -2]]


@pytest.mark.parametrize(
    ("kind", "keys", "ahead"),
    [
        ("info_player_start", {}, (1, 0, 0)),
        ("info_player_start", {"angle": 90}, (0, 0, -1)),
        ("info_player_start", {"angle": -1}, (1, 0, 0)),
        ("info_player_start", {"angles": "90 0 0"}, (0, -1, 0)),
        ("trap_shooter", {"angle": -1}, (0, 1, 0)),
        ("trap_shooter", {"angle": -2}, (0, -1, 0)),
    ],
)
def test_an_entity_faces_as_its_angles_say(game, kind, keys, ahead):
    document = game.read(with_entities(WORLD + entity(kind, **keys)))
    assert np.allclose(Quat(*document.rotations[1]) * (0, 0, -1), ahead, atol=0.02)


TEXT = '{\n"classname" "worldspawn"\n"message" "Café {1} // 2"\n"wad" "c:\\q\\"\n}\n'


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("latin-1"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "").encode(),
        ("// entity 0\n" + TEXT).replace("\n", "\r").encode(),
        ("// entity 0\n" + TEXT.replace('"classname" "worldspawn"', "classname\tworldspawn")).encode(),
        TEXT.encode() + b"\0left in memory {",
    ],
)
def test_properties_are_kept_however_the_text_was_saved(game, saved):
    properties = {"classname": "worldspawn", "message": "Café {1} // 2", "wad": "c:\\q\\"}
    assert game.read(with_entities(saved)).attributes == {
        0: {"class_name": "worldspawn", "properties": properties}
    }


@pytest.mark.parametrize("origin", ["1 2", "1,5 2 3", "nan 0 0", "1e30 0 0"])
def test_an_origin_that_is_not_three_numbers_warns_and_stays_a_property(game, origin):
    document = game.read(with_entities(WORLD + entity("light", origin=origin)), '"origin" is not 3 numbers')
    assert not document.positions.any()
    assert document.attributes[1]["properties"]["origin"] == origin


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WORLD + '{\n"classname" "light"', "no closing brace"),
        (WORLD + '{\n"classname"\n}', 'line 6 of the entities: the key "classname" has no value'),
        (WORLD + '{\n"classname" "light\n}', "never closed"),
        (WORLD + "{ {", "inside another"),
        (WORLD + "stray", '"stray" is outside any entity'),
        (WORLD + entity("func_door", model="*7"), 'model "*7", but there are 1 models'),
    ],
)
def test_damaged_entities_are_refused(game, refused, text, cause):
    refused(cause, path=game.save(with_entities(text)))
