"""The lumps of each version, and their records, after id Software's bspfile.h and qfiles.h."""

from typing import Any, NamedTuple

import numpy as np


def _record(size: int, **fields: tuple[int, Any]) -> np.dtype[Any]:
    """Only the fields that are read, each as its offset and type."""
    offsets, formats = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size})


class Version(NamedTuple):
    name: str
    game: int  # Quake 1, 2 or 3
    magic: bytes
    lumps: str  # their names in the order of the header, which follows the magic
    records: dict[str, np.dtype[Any]]  # the other lumps are bytes


_EDGED = {
    "planes": _record(20, equation=(0, "4<f4")),
    "vertices": _record(12, position=(0, "3<f4")),
    "edges": _record(4, ends=(0, "2<u2")),
    "face_edges": np.dtype("<i4"),
    "faces": _record(
        20, first=(4, "<i4"), count=(8, "<u2"), mapping=(10, "<u2"), styles=(12, "4u1"), light=(16, "<i4")
    ),
}

BSP29 = Version(
    "BSP29",
    1,
    b"\x1d\0\0\0",
    "entities planes textures vertices visibility nodes mappings faces light clip_nodes leaves leaf_faces "
    "edges face_edges models",
    _EDGED
    | {
        "nodes": _record(24, plane=(0, "<i4"), children=(4, "2<u2")),
        "leaves": _record(28, contents=(0, "<i4"), visibility=(4, "<i4")),
        "mappings": _record(40, axes=(0, "(2,4)<f4"), texture=(32, "<i4"), flags=(36, "<i4")),
        "models": _record(64, top=(36, "<i4"), seen_leaves=(52, "<i4"), first=(56, "<i4"), count=(60, "<i4")),
    },
)

BSP2 = BSP29._replace(
    name="BSP2",
    magic=b"BSP2",
    records=BSP29.records
    | {
        "nodes": _record(44, plane=(0, "<i4"), children=(4, "2<i4")),
        "leaves": _record(44, contents=(0, "<i4"), visibility=(4, "<i4")),
        "edges": _record(8, ends=(0, "2<u4")),
        "faces": _record(
            28,
            first=(8, "<i4"),
            count=(12, "<i4"),
            mapping=(16, "<i4"),
            styles=(20, "4u1"),
            light=(24, "<i4"),
        ),
    },
)

IBSP38 = Version(
    "IBSP38",
    2,
    b"IBSP\x26\0\0\0",
    "entities planes vertices visibility nodes mappings faces light leaves leaf_faces leaf_brushes edges "
    "face_edges models brushes brush_sides pop areas area_portals",
    _EDGED
    | {
        "nodes": _record(28, plane=(0, "<i4"), children=(4, "2<i4")),
        "leaves": _record(28, contents=(0, "<i4"), cluster=(4, "<i2")),
        "mappings": _record(76, axes=(0, "(2,4)<f4"), flags=(32, "<i4"), name=(40, "S32")),
        "models": _record(48, top=(36, "<i4"), first=(40, "<i4"), count=(44, "<i4")),
    },
)

IBSP46 = Version(
    "IBSP46",
    3,
    b"IBSP\x2e\0\0\0",
    "entities shaders planes nodes leaves leaf_faces leaf_brushes models brushes brush_sides vertices "
    "indices fogs faces light light_grid visibility",
    {
        "shaders": _record(72, name=(0, "S64"), flags=(64, "<i4"), contents=(68, "<i4")),
        "planes": _record(16, equation=(0, "4<f4")),
        "nodes": _record(36, plane=(0, "<i4"), children=(4, "2<i4")),
        "leaves": _record(48, cluster=(0, "<i4")),
        "models": _record(40, first=(24, "<i4"), count=(28, "<i4")),
        "vertices": _record(
            44,
            position=(0, "3<f4"),
            uv=(12, "2<f4"),
            light_uv=(20, "2<f4"),
            normal=(28, "3<f4"),
            color=(40, "3u1"),
        ),
        "indices": np.dtype("<i4"),
        "faces": _record(
            104,
            shader=(0, "<i4"),
            kind=(8, "<i4"),
            first_vertex=(12, "<i4"),
            vertex_count=(16, "<i4"),
            first_index=(20, "<i4"),
            index_count=(24, "<i4"),
            light_map=(28, "<i4"),
            grid=(96, "2<i4"),
        ),
        "light": _record(3 * 128 * 128, texels=(0, "(128,128,3)u1")),
    },
)

VERSIONS = (BSP29, BSP2, IBSP38, IBSP46)

# Relatives that are refused, by how their files start.
OTHERS = {
    b"\x1c\0\0\0": "version 28, from before Quake's release",
    b"\x1e\0\0\0": "version 30, of Half-Life",
    b"2PSB": "2PSB, an early form of BSP2",
    b" 46Q": "the format of Quake 64",
    b"QBSP": "QBSP, an extended format of Quake 2",
    b"IBSP\x2f\0\0\0": "IBSP 47, of Quake Live or Wolfenstein",
    b"RBSP": "RBSP, of Jedi Knight or Soldier of Fortune 2",
    b"FBSP": "FBSP, of Warsow",
    b"VBSP": "VBSP, of the Source engine",
    b"rBSP": "rBSP, of Titanfall",
}
