"""Small Tiled maps whose tiles are each one colour."""

import numpy as np
from PIL import Image

import sightcull as sc
from sightcull.assets.tiles import grid

TILE = 8
# By a cell's number. Tile 3 gives way to tile 1 after a tenth of a second.
COLORS = np.array([(0, 0, 0, 0), (255, 0, 0, 255), (0, 255, 0, 255), (255, 255, 0, 255)], np.uint8)
_TILESET = """<tileset firstgid="1" tilewidth="{}" tileheight="{}"><image source="tiles.png"/>
<tile id="2"><animation><frame tileid="2" duration="100"/><frame tileid="0" duration="9000"/></animation>
</tile></tileset>"""


def load_kernels():
    grid.load_kernels()
    with sc.Scene() as scene:
        scene.add(sc.Node2D())
        scene.add(sc.Animator())


def painted(cells):
    return COLORS[np.asarray(cells)].repeat(TILE, axis=0).repeat(TILE, axis=1)


def _attributes(values):
    return " ".join(f'{name}="{value}"' for name, value in values.items())


def layer(cells, **attributes):
    height, width = np.shape(cells)
    data = f'<data encoding="csv">{",".join(map(str, np.ravel(cells)))}</data>'
    return f'<layer width="{width}" height="{height}" {_attributes(attributes)}>{data}</layer>'


def save_map(folder, *layers, size, cell=(TILE, TILE), tile=(TILE, TILE), **attributes):
    Image.fromarray(painted([[1, 2, 3]])).save(folder / "tiles.png")
    attributes |= {"width": size[0], "height": size[1], "tilewidth": cell[0], "tileheight": cell[1]}
    path = folder / "map.tmx"
    path.write_text(f"<map {_attributes(attributes)}>{_TILESET.format(*tile)}{''.join(layers)}</map>")
    return path
