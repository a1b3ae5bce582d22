import base64
import tracemalloc

import numpy as np
import pytest
from formats.tiled.workshop import FLIP_X, FLIP_Y, PACKERS, csv, layer, packed, tag, tileset, tmj, tmx

from sightcull.assets.document2d import summarize2d

CELLS = [[1, 0, 3 | FLIP_X], [4 | FLIP_Y, 5, 6]]


def with_data(text, width=3, height=2, **attributes):
    return tmx(tag("layer", tag("data", text, **attributes), name="ground", width=width, height=height))


def chunk(x, y, cells):
    return tag("chunk", csv(cells), x=x, y=y, width=len(cells[0]), height=len(cells))


@pytest.mark.parametrize("compression", PACKERS)
def test_base64_with_every_compression(shop, compression):
    text = packed(CELLS, compression)
    wrapped = f"\n   {text[:8]}\r\n{text[8:]}\n  "
    assert shop.cells(with_data(wrapped, encoding="base64", compression=compression)) == CELLS
    as_json = {"type": "tilelayer", "encoding": "base64", "compression": compression, "data": text}
    assert shop.cells(tmj(as_json)) == CELLS


def test_csv_xml_tiles_and_json_lists(shop):
    flat = np.ravel(CELLS).tolist()
    assert shop.cells(tmx(layer(CELLS))) == CELLS
    assert shop.cells(with_data(" , ".join(map(str, flat)) + ",\r\n", encoding="csv")) == CELLS
    assert shop.cells(with_data("".join(tag("tile", gid=cell or None) for cell in flat))) == CELLS
    assert shop.cells(tmj({"type": "tilelayer", "data": flat})) == CELLS


@pytest.mark.parametrize("seed", range(6))
def test_chunks_of_any_size_and_place_fill_the_cells_that_they_name(shop, seed):
    random = np.random.default_rng(seed)
    (width, height), (left, top) = random.integers(1, 120, 2), random.integers(-300, 0, 2)
    whole, chunks = np.zeros((5 * height, 5 * width), int), []
    for at in random.permutation(25)[: random.integers(1, 25)]:
        x, y = at % 5 * width, at // 5 * height
        whole[y : y + height, x : x + width] = cells = random.integers(0, 7, (height, width))
        chunks.append(tag("chunk", packed(cells, "zlib"), x=left + x, y=top + y, width=width, height=height))
    data = tag("data", "".join(chunks), encoding="base64", compression="zlib")
    grid = shop.read(tmx(tag("layer", data), infinite=1)).items[1].content
    assert (grid.read(left, top, 5 * width, 5 * height) == whole).all()
    assert grid.count == np.count_nonzero(whole)


def test_an_infinite_map_is_framed_by_squares_of_16_cells_that_are_in_use(shop):
    chunks = chunk(-1, 17, [[1]]) + chunk(32, 20, [[0, 2]]) + chunk(500, 500, [[0]])
    document = shop.read(tmx(tag("layer", tag("data", chunks, encoding="csv")), infinite=1))
    assert document.rect == (-64, 64, 192, 128)
    empty = shop.read(tmx(tag("layer", tag("data", encoding="csv")), infinite=1))
    assert (empty.rect, empty.warnings) == ((0, 0, 4, 4), [])


def test_chunks_far_apart_take_no_room_between_them(shop):
    chunks = chunk(-16_000_000, -16_000_000, [[1]]) + chunk(16_000_000, 16_000_000, [[2]])
    document = shop.read(tmx(tag("layer", tag("data", chunks, encoding="csv"), name="far"), infinite=1))
    assert summarize2d(document).tile_layers == [{"name": "far", "tiles": 2}]


def test_a_tile_that_no_tileset_has_is_left_out_with_a_warning(shop):
    document = shop.read(
        tmx(layer([[1, 3, 8], [9 | FLIP_X, FLIP_Y, 2**28 - 1]]), tilesets=tileset(firstgid=3))
    )
    assert document.items[1].content.read(0, 0, 3, 2).tolist() == [[0, 3, 8], [0, 0, 0]]
    assert document.warnings == [
        'layer "ground": it uses tiles that none of the tilesets has, which are left out'
    ]


def test_an_old_layer_may_start_at_another_cell(shop):
    assert shop.cells(tmx(layer([[5, 6]], x=1, y=1))) == [[0, 0, 0], [0, 5, 6]]


def test_a_layer_without_data_warns(shop):
    assert shop.read(tmx(tag("layer", id=4))).warnings == ["layer 4: it has no data, so it is empty"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (with_data("1,2,3,4,5", encoding="csv"), "3x2 is 6 cells, but the data has 5"),
        (with_data("1,2,3,4,5,6,1", encoding="csv"), "but the data has more"),
        (with_data("1,2,3,4,,6", encoding="csv"), "but the data has 5"),
        (with_data(",", encoding="csv"), "but the data has 0"),
        (with_data("1,2,3,4,5,-1", encoding="csv"), 'holds "-"'),
        (with_data("1;2;3;4;5;é", encoding="csv"), 'holds ";"'),
        (with_data(f"1,2,3,4,5,{2**32}", encoding="csv"), "does not fit in 32 bits"),
        (with_data(f"1,2,3,4,5,{2**64 + 1}", encoding="csv"), "does not fit in 32 bits"),
        (with_data(tag("tile", gid="x") * 6), "data[0]: expected `int`"),
        (with_data("1", encoding="hex"), 'the encoding "hex"'),
        (with_data("!!!!", encoding="base64"), "not valid base64"),
        (with_data("AAAA", encoding="base64"), "3 bytes"),
        (with_data("AAAA", encoding="base64", compression="lzma"), 'the compression "lzma"'),
        (with_data(packed(CELLS), encoding="base64", compression="zlib"), "zlib data is damaged"),
        (with_data(packed(CELLS), encoding="base64", compression="zstd"), "zstd data is damaged"),
        (with_data(packed(CELLS, "gzip")[:-8], encoding="base64", compression="gzip"), "cut short"),
        (with_data(chunk(16, 0, [[1, 2], [3]]), encoding="csv"), "the chunk at (16, 0): 2x2 is 4 cells"),
        (with_data("1", width=-3, encoding="csv"), "width: expected `int` >= 0"),
        (with_data("1", width=10**9, encoding="csv"), "width: expected `int` <="),
        (with_data("1", width=10**5, height=10**5, encoding="csv"), "100000x100000 cells would take"),
    ],
    ids=lambda value: "" if value.startswith("<") else value,
)
def test_bad_data_is_refused_with_its_layer(shop, refused, content, words):
    refused('layer "ground"', words, path=shop.save(content))


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
@pytest.mark.parametrize(("side", "words"), [(2, "the data has more"), (20_000, "unpacked_size")])
def test_a_bomb_is_refused_before_it_is_unpacked(shop, refused, compression, side, words):
    bomb = base64.b64encode(PACKERS[compression](bytes(2**24))).decode()
    path = shop.save(with_data(bomb, side, side, encoding="base64", compression=compression))
    shop.read(tmx(), "so that imports do not count.tmx")
    tracemalloc.start()
    try:
        refused(words, path=path)
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()


def test_many_large_layers_are_refused_before_any_is_read(shop, refused):
    large = tag("layer", tag("data", "not even base64", encoding="base64"), width=4096, height=4096)
    refused("its layers would take", path=shop.save(tmx(tag("group", large * 100))))
    shop.save(tmx(large), "a.tmx")
    refused("its maps would take", path=shop.save({"maps": [{"fileName": "a.tmx"}] * 100}, "a.world"))
