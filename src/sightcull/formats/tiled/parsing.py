"""The bytes of any of Tiled's files to a tree in the shape of its JSON."""

import codecs
import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from sightcull.errors import FormatError
from sightcull.formats.json_limits import check_json
from sightcull.formats.limits import Limits
from sightcull.formats.tiled.markup import tree_of_xml
from sightcull.formats.tiled.schema import Raw
from sightcull.formats.tolerant_json import tolerant_tree
from sightcull.formats.wording import Warnings

KINDS = ("map", "world", "tileset", "template")
TILED_SUFFIXES = (".tmx", ".tmj", ".world", ".tsx", ".tsj", ".tx", ".tj")
_XML_ROOT = re.compile(r"<(?:map|tileset)\s[^<>]*tilewidth|<!DOCTYPE map|<template>")
_JSON_KEYS = re.compile(
    r'"(?:tilewidth|compressionlevel|fileName|regexp)"\s*:|"type"\s*:\s*"(?:tilelayer|world|template)"'
)
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,200}?encoding\s*=\s*["']([\w.-]{1,40})""")
# Python has codecs that are no character sets, and some of those take quadratic time.
_CHARACTER_SETS = ("iso", "cp", "mac", "koi", "euc", "gb", "big5", "shift_jis", "tis")


class Parsed(NamedTuple):
    kind: str  # one of KINDS
    tree: Raw
    is_xml: bool


def is_tiled(content: bytes) -> bool:
    encoding = json.detect_encoding(content)
    start = content[: 2**14].decode(encoding, errors="replace").lstrip()
    if start.startswith("{"):
        return bool(_JSON_KEYS.search(content.decode(encoding, errors="replace")))
    return start.startswith("<") and bool(_XML_ROOT.search(start))


def parse(content: bytes, limits: Limits, warn: Callable[[str], None]) -> Parsed:
    text = _decoded(content, warn).rstrip("\0\x1a")  # padding, and the end mark of old editors
    first = text.lstrip()[:1]
    if first == "<":
        return Parsed(*tree_of_xml(text, limits), is_xml=True)
    if first != "{":
        found = f"starts with {content[:24]!r}" if first else "is empty"
        raise FormatError(f"it is neither Tiled's XML nor its JSON: the file {found}")
    tree = _tree_of_json(text.encode(), limits)
    return Parsed(_kind_of_json(tree), tree, is_xml=False)


def _decoded(content: bytes, warn: Callable[[str], None]) -> str:
    """The bytes count for more than an XML declaration, which editors keep when they change the encoding."""
    encoding = json.detect_encoding(content)
    with suppress(UnicodeError):
        return content.decode(encoding)
    if encoding == "utf-8" and (declared := _DECLARED_ENCODING.match(content)):
        with suppress(UnicodeError, LookupError):
            name = codecs.lookup(declared[1].decode()).name
            if name.startswith(_CHARACTER_SETS):
                return content.decode("cp1252" if name == "iso8859-1" else name)  # as browsers do
    fallback = "cp1252" if encoding == "utf-8" else encoding
    result = "is read as Windows-1252" if encoding == "utf-8" else "some letters are replaced"
    warn(f"the text is not valid {encoding.upper().removesuffix('-SIG')}, and {result}")
    return content.decode(fallback, errors="replace")


def _tree_of_json(text: bytes, limits: Limits) -> Any:
    check_json(text, limits)
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text)
    return tolerant_tree(text, Warnings())  # its only warning is for text that is not Unicode


def _kind_of_json(tree: Raw) -> str:
    if tree.get("type") in KINDS:
        return str(tree["type"])
    # Old versions and hand-written worlds do not say.
    marks = {
        "layers": "map",
        "maps": "world",
        "patterns": "world",
        "object": "template",
        "tilewidth": "tileset",
    }
    for key, kind in marks.items():
        if key in tree:
            return kind
    raise FormatError("the JSON is no Tiled map, world, tileset or template")
