"""Custom properties as Python values."""

from typing import Any

from sightcull.errors import FormatError
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.source import Place
from sightcull.formats.wording import quoted

_VALUE_BYTES = 200
_NUMBERS: dict[str, Any] = {"int": int, "float": float, "bool": bool, "object": schema.Id}

Holder = dict[str, Any] | list[Any]


class Reference(int):
    """The id of an object, until all objects are known."""


def read_properties(owner: schema.Described, place: Place) -> dict[str, Any]:
    listed = owner.properties or []
    if isinstance(listed, dict):
        types = owner.propertytypes
        listed = [{"name": name, "type": types.get(name, ""), "value": listed[name]} for name in listed]
    properties = {}
    for raw in listed:
        with place.at_part("property", raw if isinstance(raw, dict) else {}) as inner:
            entry = schema.typed(raw, schema.Property)
            properties[entry.name] = _value(entry, inner)
    return properties


def _value(entry: schema.Property, place: Place) -> Any:
    kind, value = entry.type, entry.value
    if isinstance(value, dict):  # JSON does not give the types of a class's members
        return {name: _value(schema.Property(value=each), place) for name, each in value.items()}
    if isinstance(value, list):
        members = [_member(each, typed=kind in ("class", "list")) for each in value]
        values = [_value(member, place) for member in members]
        return {each.name: v for each, v in zip(members, values, strict=True)} if kind == "class" else values
    if kind in ("class", "list"):
        if value not in (None, ""):
            raise FormatError(f"a {kind} must have members, not a single value")
        return {} if kind == "class" else []
    if kind in _NUMBERS:
        number = schema.typed(_numeral(value), _NUMBERS[kind])
        return (Reference(number) or None) if kind == "object" else number
    if kind in ("color", "file"):
        text = schema.typed("" if value is None else value, str)
        if kind == "color":
            return schema.color(text, "its value")
        return place.file(text) if text else None
    if kind not in ("", "string"):
        place.warn(f"the type {quoted(kind)} is unknown, so the value is kept as it is")
    return value


def _member(raw: Any, *, typed: bool) -> schema.Property:
    """A list inside one of JSON's classes has no type itself, but its items do."""
    if isinstance(raw, dict) and (typed or raw.keys() >= {"type", "value"}):
        return schema.typed(raw, schema.Property)
    return schema.Property(value=raw)


def _numeral(value: Any) -> Any:
    """Text such as ".5" or "+1" as a number. No value is zero."""
    if isinstance(value, str):
        for kind in (int, float):
            try:
                return kind(value.strip() or 0)
            except ValueError:
                continue
    return 0 if value is None else value


def copied(values: Holder, place: Place, references: list[tuple[Holder, Any, Place]]) -> Any:
    """A copy that shares nothing mutable. Each `Reference` in it is noted, with what holds it."""
    place.spend(_VALUE_BYTES * len(values), "its properties")
    copy: Any = values.copy()
    for key, value in values.items() if isinstance(values, dict) else enumerate(values):
        if isinstance(value, dict | list):
            copy[key] = copied(value, place, references)
        elif isinstance(value, Reference):
            references.append((copy, key, place))
    return copy
