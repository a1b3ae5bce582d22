"""Small files that ask for very much. Each function gives a path, the limit and words of the error."""

import struct
from functools import partial

from formats.bsp.writer import FLOOR, Quake1, Quake3, entity, with_face, write_pk3


def an_entry_of_a_zip_file(name, game):
    """Its directory claims four gigabytes."""
    path = game.save(with_face(Quake3, name="it"))
    archive = write_pk3(game.path / "a.pk3", {name: bytes(2**20)})
    size = struct.pack("<I", 2**20)
    archive.write_bytes(archive.read_bytes().replace(size, struct.pack("<I", 4 * 10**9)))
    return (archive if name.endswith(".bsp") else path), "unpacked_size", "its 4,000,000,000 bytes"


def packed_entities(game):
    level = with_face(Quake3)
    level.entities = "{}" * 10**6
    return write_pk3(game.path / "a.pk3", {"maps/a.bsp": level.content()}), "unpacked_size", "the entities"


def a_packed_script(game):
    write_pk3(game.path / "a.pk3", {"scripts/a.shader": "a{}" * 10**6})
    return game.save(with_face(Quake3)), "unpacked_size", "its shaders"


def models_that_share_their_faces(game):
    level = with_face(Quake3)
    level.faces *= 3000
    level.changed["models"] = struct.pack("<24x2i8x", 0, 3000) * 3000
    return game.save(level), "unpacked_size", "9,000,000 faces"


def patches_that_share_their_vertices(side, game):
    bent = [(x, y, 999 * (x % 2 + y % 2)) for y in range(side) for x in range(side)]
    level = with_face(Quake3, corners=bent, grid=(side, side))
    level.faces *= 1000
    return game.save(level), "unpacked_size", "triangles"


def faces_that_share_their_light(game):
    level = with_face(Quake1, corners=[(250 * x, 500 * y, 0) for x, y, _ in FLOOR], light=0)
    level.light, level.faces = bytes(1001**2), level.faces * 1000
    return game.save(level), "unpacked_size", "the light maps"


def doors_that_share_their_meshes(game):
    level = Quake3()
    level.next_model()
    for _ in range(1000):
        level.face(name=f"{len(level.faces)}")
    level.entities += entity("func_door", model="*1") * 6000
    return game.save(level), "nodes", "6,006,001 nodes"


BOMBS = [
    *(partial(an_entry_of_a_zip_file, name) for name in ("maps/a.bsp", "it.png", "scripts/a.shader")),
    packed_entities,
    a_packed_script,
    models_that_share_their_faces,
    *(partial(patches_that_share_their_vertices, side) for side in (9, 61)),
    faces_that_share_their_light,
    doors_that_share_their_meshes,
]
