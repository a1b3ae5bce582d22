"""Small maps for tests, written as a person would write them."""

import base64
import gzip
import io
import json
import sys
import zlib

import numpy as np
from PIL import Image

from sightcull.formats.reading import read_document

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    import zstandard as zstd

FLIP_X, FLIP_Y, DIAGONAL, TURN_120 = 1 << 31, 1 << 30, 1 << 29, 1 << 28
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}

# Two rows of three tiles of 4x4, in which no two texels are alike.
SHEET = np.full((8, 12, 4), 255, np.uint8)
SHEET[..., 0], SHEET[..., 1] = np.meshgrid(20 * np.arange(12), 30 * np.arange(8))
TILESET_JSON = {"firstgid": 1, "tilewidth": 4, "tileheight": 4, "image": "sheet.png"}


def tile(number):
    row, column = divmod(number - 1, 3)
    return SHEET[4 * row : 4 * row + 4, 4 * column : 4 * column + 4]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def packed(cells, compression=""):
    return base64.b64encode(PACKERS[compression](np.asarray(cells, "<u4").tobytes())).decode()


def tag(kind, inside="", /, **attributes):
    listed = "".join(
        f' {key.rstrip("_")}="{value}"' for key, value in attributes.items() if value is not None
    )
    return f"<{kind}{listed}>{inside}</{kind}>\n"


def tileset(inside="", *, image="sheet.png", **attributes):
    picture = tag("image", source=image) if image else ""
    return tag("tileset", picture + inside, **{"firstgid": 1, "tilewidth": 4, "tileheight": 4} | attributes)


def csv(cells):
    return ",\n".join(",".join(map(str, row)) for row in cells)


def layer(cells, inside="", **attributes):
    sizes = {"name": "ground", "width": len(cells[0]), "height": len(cells)}
    return tag("layer", inside + tag("data", csv(cells), encoding="csv"), **sizes | attributes)


def objects(*placed, **attributes):
    return tag("objectgroup", "".join(placed), **{"name": "things"} | attributes)


def properties(**values):
    """Each is text, or a type and a value."""
    pairs = {name: value if isinstance(value, tuple) else (None, value) for name, value in values.items()}
    listed = (tag("property", name=name, type=kind, value=value) for name, (kind, value) in pairs.items())
    return tag("properties", "".join(listed))


def tmx(*parts, tilesets=None, **attributes):
    inside = (tileset() if tilesets is None else tilesets) + "".join(parts)
    return tag("map", inside, **{"width": 3, "height": 2, "tilewidth": 4, "tileheight": 4} | attributes)


def tmj(*layers, **keys):
    sizes = {"width": 3, "height": 2, "tilewidth": 4, "tileheight": 4}
    return sizes | {"tilesets": [TILESET_JSON], "layers": list(layers)} | keys


class Workshop:
    def __init__(self, folder):
        self.folder = folder
        self.save(png(SHEET), "sheet.png")

    def save(self, content, name=None):
        path = self.folder / (name or ("map.tmj" if isinstance(content, dict) else "map.tmx"))
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content, ensure_ascii=False, indent=1) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, content, name=None):
        return read_document(self.save(content, name))

    def cells(self, content, name=None):
        """Those of the first layer of a 3x2 map that loads without a warning."""
        document = self.read(content, name)
        assert document.warnings == []
        return document.items[1].content.read(0, 0, 3, 2).tolist()
