"""Tiled's XML, brought to the shape of its JSON."""

from collections.abc import Iterable
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from sightcull.errors import FormatError
from sightcull.formats.limits import Limits, check_limit
from sightcull.formats.tiled.schema import Raw
from sightcull.formats.tolerant_json import plainest_number
from sightcull.formats.wording import shortened

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
# Attributes that are text even where they look like numbers.
_TEXTS = frozenset(
    (
        "name",
        "type",
        "class",
        "source",
        "template",
        "fontfamily",
        "color",
        "tintcolor",
        "backgroundcolor",
        "trans",
    )
)


def tree_of_xml(text: str, limits: Limits) -> tuple[str, Raw]:
    """The kind of file, and its tree."""
    root = _root(text, limits)
    if root.tag == "map":
        return "map", _map(root)
    if root.tag == "tileset":
        return "tileset", _tileset(root)
    if root.tag == "template":
        parts = {"object": _object, "tileset": _tileset}
        return "template", {child.tag: parts[child.tag](child) for child in root if child.tag in parts}
    raise FormatError(f"the XML starts with <{shortened(root.tag)}>, not <map>, <tileset> or <template>")


def _root(text: str, limits: Limits) -> Element:
    # Ahead of parsing, since four bytes of text can make an element of a hundred.
    elements = text.count("<") - sum(map(text.count, ("</", "<!", "<?")))
    check_limit(limits, "objects", elements, f"the XML has {elements:,} elements")
    builder, parser, depth = TreeBuilder(), expat.ParserCreate("utf-8"), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.nesting:
            finding = f"line {line(parser.CurrentLineNumber)}: the XML is nested too deeply, {depth:,} levels"
            check_limit(limits, "nesting", depth, finding)
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_declarations(*declaration: object) -> NoReturn:
        # Both let a few bytes stand for any number of others. Tiled writes neither.
        raise FormatError(
            f"line {line(parser.CurrentLineNumber)}: entity and attribute declarations are refused"
        )

    def line(number: int) -> int:
        return number + text.count("\n", 0, len(text) - len(body))

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse_declarations
    body = text.lstrip()  # expat allows nothing before the XML declaration
    try:
        parser.Parse(body.encode(), True)
    except expat.ExpatError as error:
        place = f"line {line(error.lineno)}, column {error.offset + 1}"
        raise FormatError(f"the XML is damaged at {place}: {expat.ErrorString(error.code)}") from None
    return builder.close()


def _value(text: str) -> Any:
    """A number if it is one. The schema complains if it had to be."""
    try:
        return plainest_number(text)
    except ValueError:
        return text


def _attributes(element: Element) -> Raw:
    return {key: text if key in _TEXTS else _value(text) for key, text in element.attrib.items()}


def _described(element: Element) -> Raw:
    raw = _attributes(element)
    raw["properties"] = _properties(element)
    return raw


def _properties(owner: Element) -> list[Raw]:
    found: list[Raw] = []
    waiting: list[tuple[Iterable[Element], list[Raw]]] = [(_members(owner), found)]
    while waiting:
        elements, siblings = waiting.pop()
        for element in elements:
            kind = element.get("type", "string")
            value: Any = element.get("value", element.text or "")  # text of several lines is no attribute
            if kind in ("class", "list"):
                value = []
                waiting.append((_members(element) if kind == "class" else element.findall("item"), value))
            siblings.append({"name": element.get("name", ""), "type": kind, "value": value})
    return found


def _members(owner: Element) -> list[Element]:
    return [member for group in owner.findall("properties") for member in group.findall("property")]


def _pictured(element: Element) -> Raw:
    raw, image = _described(element), element.find("image")
    if image is not None:
        embedded = image.findtext("data", "").strip()
        raw["image"] = f"data:;base64,{embedded}" if embedded else image.get("source", "")
        raw["imagewidth"], raw["imageheight"] = (_value(image.get(side, "0")) for side in ("width", "height"))
        raw["transparentcolor"] = image.get("trans", "")
    return raw


def _map(root: Element) -> Raw:
    tree = _described(root) | {"tilesets": [_tileset(each) for each in root.findall("tileset")]}
    waiting = [(root, tree)]
    while waiting:
        group, raw = waiting.pop()
        children = [(child, _layer(child)) for child in group if child.tag in _LAYER_TYPES]
        raw["layers"] = [layer for _, layer in children]
        waiting += [(child, layer) for child, layer in children if child.tag == "group"]
    return tree


def _layer(element: Element) -> Raw:
    raw = _pictured(element) | {"type": _LAYER_TYPES[element.tag]}
    raw["objects"] = [_object(each) for each in element.findall("object")]
    if (data := element.find("data")) is not None:
        raw["encoding"], raw["compression"] = data.get("encoding"), data.get("compression")
        if chunks := data.findall("chunk"):
            raw["chunks"] = [_attributes(chunk) | {"data": _cells(chunk)} for chunk in chunks]
        else:
            raw["data"] = _cells(data)
    return raw


def _cells(element: Element) -> list[str] | str:
    return [tile.get("gid", "0") for tile in element.findall("tile")] or element.text or ""


def _object(element: Element) -> Raw:
    raw = _described(element)
    for child in element:
        if child.tag in ("ellipse", "capsule", "point"):
            raw[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            pairs = (point.partition(",") for point in child.get("points", "").split())
            raw[child.tag] = [{"x": _value(x), "y": _value(y)} for x, _, y in pairs]
        elif child.tag == "text":
            raw["text"] = _attributes(child) | {"text": child.text or ""}
    return raw


def _tileset(element: Element) -> Raw:
    raw = _pictured(element) | {"tiles": [_tile(each) for each in element.findall("tile")]}
    if (offset := element.find("tileoffset")) is not None:
        raw["tileoffset"] = _attributes(offset)
    return raw


def _tile(element: Element) -> Raw:
    raw = _pictured(element)
    if (animation := element.find("animation")) is not None:
        raw["animation"] = [_attributes(frame) for frame in animation.findall("frame")]
    if (shapes := element.find("objectgroup")) is not None:
        raw["objectgroup"] = {"objects": [_object(each) for each in shapes.findall("object")]}
    return raw
