"""Objects with their templates filled in."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from sightcull.errors import FormatError
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.properties import read_properties
from sightcull.formats.tiled.source import Place

_SHAPE_KEYS = ("ellipse", "capsule", "point", "polygon", "polyline", "text")


class Template(NamedTuple):
    object: schema.Object
    properties: dict[str, Any]
    tileset: schema.Raw | None  # not read until it is needed, since its collision shapes may lead back here
    place: Place


class Filled(NamedTuple):
    object: schema.Object
    class_name: str
    properties: dict[str, Any]  # whose values other objects share
    tile_from: Template | None  # the template, if the object's tile is the template's


def filled(raw: schema.Raw, place: Place) -> Filled:
    own = schema.typed(raw, schema.Object)
    properties = read_properties(own, place)
    if not own.template:
        return Filled(own, own.class_name or own.type, properties, None)
    template = place.read("template", own.template, _template)
    place.spend(8 * len(template.properties), "its properties")
    # As in Tiled, an empty name, size or tile overrides nothing.
    given = [key for key in ("name", "width", "height", "gid") if getattr(own, key)]
    given += [key for key in ("rotation", "opacity", "visible") if key in raw]
    if any(getattr(own, key) not in (None, False) for key in _SHAPE_KEYS):
        given += _SHAPE_KEYS
    whole = replace(template.object, **{key: getattr(own, key) for key in ("id", "x", "y", *given)})
    class_name = own.class_name or own.type or whole.class_name or whole.type
    return Filled(whole, class_name, template.properties | properties, None if own.gid else template)


def _template(tree: schema.Raw, place: Place) -> Template:
    template = schema.typed(tree, schema.Template)
    checked = schema.typed(template.object, schema.Object)
    if checked.template:
        raise FormatError("a template cannot be made from a template")
    if checked.gid and template.tileset is None:
        raise FormatError("its object shows a tile, but it names no tileset")
    return Template(checked, read_properties(checked, place), template.tileset, place)
