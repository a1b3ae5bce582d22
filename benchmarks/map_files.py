"""Tiled and Quake maps that grow along one axis each. Every writer takes a folder and a count."""

import base64
import json
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from sightcull.formats.bsp.layouts import BSP2, IBSP46, Version

_SHEET = '<tileset firstgid="{}" tilewidth="4" tileheight="4"><image source="wall.png"/>{}</tileset>'
_SMALL_LAYER = '<layer width="1" height="1"><data encoding="csv">1</data></layer>'
_WORLD = '{"classname" "worldspawn"}'


def _each(count: int, text: str) -> str:
    return "".join(text.replace("#", str(number)) for number in range(1, count + 1))


def _save(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def _tmx(folder: Path, inside: str, tilesets: str = _SHEET.format(1, ""), side: int = 8) -> Path:
    Image.new("RGB", (side, side), "green").save(folder / "wall.png")
    sizes = 'width="1" height="1" tilewidth="4" tileheight="4"'
    return _save(folder / "map.tmx", f"<map {sizes}>{tilesets}{inside}</map>")


def _objects(folder: Path, inside: str) -> Path:
    return _tmx(folder, f"<objectgroup>{inside}</objectgroup>")


def _layer(cells: Iterable[int], width: int) -> str:
    data = np.asarray(cells, "<u4")
    packed = base64.b64encode(zlib.compress(data.tobytes(), 1)).decode()
    content = f'<data encoding="base64" compression="zlib">{packed}</data>'
    return f'<layer width="{width}" height="{len(data) // width}">{content}</layer>'


def _chunks(folder: Path, count: int) -> Path:
    """Far apart, and from the bottom up."""
    chunks = (f'<chunk y="{-256 * at}" width="1" height="1">1</chunk>' for at in range(count))
    return _tmx(folder, f'<layer><data encoding="csv">{"".join(chunks)}</data></layer>')


def _tilesets(folder: Path, count: int) -> Path:
    layers = _SMALL_LAYER * (count // 10) + _layer(range(1, count + 1), count)
    return _tmx(folder, layers, _each(count, _SHEET.format("#", "")))


def _tiles(folder: Path, count: int) -> Path:
    tile = '<tile id="#"><animation><frame tileid="#" duration="9"/></animation></tile>'
    return _tmx(folder, _layer(range(1, count + 1), count), _SHEET.format(1, _each(count, tile)), side=1024)


def _templates(folder: Path, count: int) -> Path:
    for number in range(1, count + 1):
        _save(folder / f"{number}.tx", '<template><object width="4"/></template>')
    return _objects(folder, _each(count, '<object template="#.TX"/>'))


def _world(folder: Path, count: int) -> Path:
    content = _tmx(folder, _SMALL_LAYER).read_bytes()
    for number in range(count):
        _save(folder / f"{number}_0.tmx", content)
    pattern = {"regexp": r"(\d+)_(\d+)\.tmx", "multiplierX": 4}
    return _save(folder / "all.world", json.dumps({"patterns": [pattern]}))


def _bsp(folder: Path, version: Version, counts: dict[str, int], text: str = "", **fields: object) -> Path:
    """`counts` has the records of each lump. A keyword such as `faces__count` fills a field of them."""
    kinds = {name: version.records.get(name, np.uint8) for name in version.lumps.split()}
    lumps = {name: np.zeros(({"models": 1} | counts).get(name, 0), kind) for name, kind in kinds.items()}
    lumps["entities"] = np.frombuffer((_WORLD + text).encode(), np.uint8)
    for key, value in ({"models__count": counts.get("faces", 0)} | fields).items():
        name, _, field = key.partition("__")
        (lumps[name][field] if field else lumps[name])[...] = value
    sizes = np.array([lump.nbytes for lump in lumps.values()])
    offsets = len(version.magic) + 8 * len(sizes) + sizes.cumsum() - sizes
    header = version.magic + np.column_stack([offsets, sizes]).astype("<i4").tobytes()
    Image.new("RGB", (8, 8), "green").save(folder / "wall.png")
    return _save(folder / "maps" / "map.bsp", header + b"".join(lump.tobytes() for lump in lumps.values()))


def _corners(count: int, shape: list[tuple[int, int, int]]) -> np.ndarray:
    """The shape again and again, in rows of 256."""
    row, column = np.divmod(np.arange(count), 256)
    return (64 * np.column_stack([column, row, 0 * row])[:, None] + shape).reshape(-1, 3)


def _quake1(folder: Path, count: int) -> Path:
    corners = np.arange(3 * count)
    counts = dict.fromkeys(("vertices", "edges", "face_edges"), 3 * count)
    return _bsp(
        folder, BSP2, counts | {"faces": count, "mappings": 1, "light": 25 * count},
        vertices__position=_corners(count, [(0, 0, 0), (0, 64, 0), (64, 0, 0)]),
        edges__ends=corners[:, None], face_edges=corners, mappings__axes=np.eye(2, 4),
        faces__first=corners[::3], faces__count=3, faces__light=25 * np.arange(count),
        faces__styles=(0, 255, 255, 255),
    )  # fmt: skip


def _quake3(
    folder: Path,
    count: int,
    names: list[str] | None = None,
    text: str = "",
    counts: dict[str, int] | None = None,
    **fields: object,
) -> Path:
    names = names or ["wall"]
    plain = {
        "vertices__position": _corners(count, [(0, 0, 0), (0, 64, 0), (64, 0, 0)]), "vertices__color": 64,
        "indices": range(3), "shaders__name": names, "faces__shader": np.arange(count) % len(names),
        "faces__kind": 1, "faces__first_vertex": 3 * np.arange(count), "faces__vertex_count": 3,
        "faces__index_count": 3, "faces__light_map": -1,
    }  # fmt: skip
    usual = {"faces": count, "vertices": 3 * count, "indices": 3, "shaders": len(names)}
    return _bsp(folder, IBSP46, usual | (counts or {}), text, **plain | fields)


def _patches(folder: Path, count: int) -> Path:
    arch = [(32 * x, 32 * y, 20 * (x == 1)) for y in range(3) for x in range(3)]
    return _quake3(
        folder, count, counts={"vertices": 9 * count}, vertices__position=_corners(count, arch),
        faces__kind=2, faces__first_vertex=9 * np.arange(count), faces__vertex_count=9, faces__grid=3,
    )  # fmt: skip


def _deep_tree(folder: Path, count: int) -> Path:
    numbers = np.arange(count)
    children = np.column_stack([np.where(numbers < count - 1, numbers + 1, -1), np.full(count, -1)])
    planes = np.column_stack([np.tile((1, 0, 0), (count, 1)), numbers * 2**14 / count])
    counts = {"nodes": count, "planes": count, "leaves": 1}
    return _quake3(
        folder, 256, counts=counts, nodes__plane=numbers, nodes__children=children, planes__equation=planes
    )


def _doors(folder: Path, count: int) -> Path:
    text = _each(count - 1, '{"classname" "func_door" "model" "*#"}')
    return _quake3(
        folder, count, text=text, counts={"models": count}, models__first=range(count), models__count=1
    )


def _shaders(folder: Path, count: int) -> Path:
    _save(folder / "scripts" / "a.shader", _each(count, "s# { { map wall } }\n"))
    return _quake3(folder, count, _each(count, "s# ").split())


def _one_long_shader(folder: Path, count: int) -> Path:
    _save(folder / "scripts" / "a.shader", "long {\n" + "surfaceparm nomarks\n" * count + "{ map wall } }")
    return _quake3(folder, count, ["long"] * count)


def _archives(folder: Path, count: int, entries: int) -> Path:
    """The map uses one image of each."""
    path = _quake3(folder, count, _each(count, "#/0 ").split())
    image = (folder / "wall.png").read_bytes()
    for number in range(1, count + 1):
        with zipfile.ZipFile(folder / f"{number}.pk3", "w") as archive:
            for entry in range(entries):
                archive.writestr(f"{number}/{entry}.png", image)
    return path


def _text(folder: Path, count: int) -> Path:
    return _objects(folder, f'<object width="99"><text wrap="1">{"word " * (count // 5)}</text></object>')


def _properties(folder: Path, count: int) -> Path:
    listed = _each(count, '<property name="#" type="object" value="1"/>')
    return _objects(folder, f'<object id="1"><properties>{listed}</properties></object>')


# By what they count: the writer, and a count that takes some hundredths of a second to load.
AXES: dict[str, tuple[Callable[[Path, int], Path], int]] = {
    "Tiled cells": (lambda folder, n: _tmx(folder, _layer(np.arange(n) % 5, 500)), 400_000),
    "Tiled chunks": (_chunks, 150),
    "Tiled layers": (lambda folder, n: _tmx(folder, _SMALL_LAYER * n), 60),
    "Tiled objects": (lambda folder, n: _objects(folder, _each(n, '<object gid="1" x="#" width="#"/>')), 200),
    "Tiled texts": (lambda folder, n: _objects(folder, _each(n, "<object><text>#</text></object>")), 150),
    "letters in a Tiled text": (_text, 15_000),
    "points in a Tiled polygon": (
        lambda folder, n: _objects(folder, f'<object><polygon points="{_each(n, "#,# ")}"/></object>'),
        10_000,
    ),
    "Tiled properties": (_properties, 2000),
    "Tiled tilesets": (_tilesets, 200),
    "animated Tiled tiles": (_tiles, 300),
    "Tiled templates": (_templates, 100),
    "maps in a Tiled world": (_world, 25),
    "Quake faces": (_quake1, 5000),
    "Quake 3 faces": (_quake3, 8000),
    "Quake 3 patches": (_patches, 1000),
    "Quake 3 light maps": (
        lambda folder, n: _quake3(folder, n, counts={"light": n}, faces__light_map=range(n)),
        25,
    ),
    "levels of a BSP tree": (_deep_tree, 4000),
    "Quake entities": (
        lambda folder, n: _quake3(folder, 1, text=_each(n, '{"classname" "light" "origin" "# 0 0"}')),
        1500,
    ),
    "Quake doors": (_doors, 80),
    "Quake 3 shaders": (_shaders, 60),
    "uses and lines of one shader": (_one_long_shader, 100),
    "entries in a .pk3": (lambda folder, n: _archives(folder, 1, n), 3000),
    "archives in a game": (lambda folder, n: _archives(folder, n, 1), 60),
}  # fmt: skip
