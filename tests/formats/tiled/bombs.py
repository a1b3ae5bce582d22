"""Small files that ask for very much. Each function gives a path, the limit and words of the error."""

import base64
from functools import partial

from formats.test_limits import png_that_claims
from formats.tiled.workshop import PACKERS, objects, tag, tileset, tmx


def packed_cells(compression, side, name, words, shop):
    data = base64.b64encode(PACKERS[compression](bytes(2**22))).decode()
    content = tag("data", data, encoding="base64", compression=compression)
    return shop.save(tmx(tag("layer", content, width=side, height=side))), name, words


def a_huge_chunk(shop):
    chunk = tag("chunk", "1", width=2**24, height=2**24)
    return (
        shop.save(tmx(tag("layer", tag("data", chunk, encoding="csv")), infinite=1)),
        "unpacked_size",
        "the chunk",
    )


def a_huge_image(side, name, shop):
    shop.save(png_that_claims(side, side), "huge.png")
    return shop.save(tmx(tilesets=tileset(image="huge.png"))), name, f"{side}x{side} pixels"


def entities(shop):
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(12))
    return (
        shop.save(f"<!DOCTYPE map [{laughs}]>" + tmx(objects(name="&e11;"))),
        None,
        "declarations are refused",
    )


def deep_groups(shop):
    return shop.save(tmx("<group>" * 10**6)), "nesting", "nested too deeply"


def deep_groups_in_json(shop):
    return (
        shop.save('{"layers": [' + '{"type": "group", "layers": [' * 10**5, "map.tmj"),
        "nesting",
        "nested too deeply",
    )


def a_template_again_and_again(shop):
    shop.save(tag("template", tag("object", tag("text", "a" * 10_000))), "a.tx")
    return shop.save(tmx(objects(tag("object", template="a.tx") * 2000))), "unpacked_size", "its text"


def a_map_again_and_again(inside, name, words, shop):
    shop.save(tmx(objects(inside)), "a.tmx")
    return shop.save({"maps": [{"fileName": "a.tmx"}] * 3000}, "all.world"), name, words


def a_world_in_itself(shop):
    return shop.save({"maps": [{"fileName": "all.world"}]}, "all.world"), None, "it is a world, not a map"


def a_template_of_itself(shop):
    shop.save(tag("template", tag("object", template="a.tx")), "a.tx")
    return shop.save(tmx(objects(tag("object", template="a.tx")))), None, "a template cannot be made from"


def many_slow_patterns(shop):
    shop.save("", "a" * 12)
    return (
        shop.save({"patterns": [{"regexp": "(a+)+(b)"}] * 10_000}, "all.world"),
        "unpacked_size",
        "matching",
    )


def many_font_sizes(shop):
    texts = (tag("object", tag("text", "Hi", pixelsize=500 + n / 1000)) for n in range(1000))
    return shop.save(tmx(objects(*texts))), "unpacked_size", "its text"


BOMBS = [
    *(
        partial(packed_cells, each, 20_000, "unpacked_size", "20000x20000 cells")
        for each in ("zlib", "gzip", "zstd")
    ),
    a_huge_chunk,
    partial(a_huge_image, 30_000, "unpacked_size"),
    partial(a_huge_image, 100_000, "image_pixels"),
    deep_groups,
    deep_groups_in_json,
    a_template_again_and_again,
    partial(a_map_again_and_again, "<object/>" * 2000, "nodes", "6,006,001 nodes"),
    partial(a_map_again_and_again, "<object/>" * 300, "unpacked_size", "its maps"),
    partial(a_map_again_and_again, " " * 30_000, "unpacked_size", "repeating"),
    many_slow_patterns,
    many_font_sizes,
    # No limit would let these load.
    *(partial(packed_cells, each, 2, None, "the data has more") for each in ("zlib", "gzip", "zstd")),
    entities,
    a_world_in_itself,
    a_template_of_itself,
]
