"""JSON text to typed parts, with errors that name the JSON path at fault."""

from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from sightcull.errors import FormatError
from sightcull.formats.json_faults import place_and_cause
from sightcull.formats.json_limits import check_json
from sightcull.formats.limits import Limits
from sightcull.formats.svx.schema import MEDIA_TYPE, METRES, Preamble, Svx
from sightcull.formats.tolerant_json import tolerant_tree
from sightcull.formats.wording import Warnings, quoted

T = TypeVar("T")

SUFFIX = ".svx.json"
_MARKS = (b"si-dpo-3d", b'"derivatives"')


def is_svx(content: bytes, name: str, limits: Limits) -> bool:
    if name.lower().endswith(SUFFIX):
        return True
    if not content[:256].lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"{"):
        return False
    text = content.replace(b"\0", b"")  # those of UTF-16
    if not any(mark in text for mark in _MARKS):
        return False
    try:
        tree = _tree(content, Warnings(), limits)
    except FormatError:
        return True  # any reader would say the same of it
    about = tree.get("asset")
    return _is_item(tree) or (isinstance(about, dict) and "si-dpo-3d" in str(about.get("type")))


def parse(content: bytes, warnings: Warnings, limits: Limits) -> Svx:
    tree = _tree(content, warnings, limits)
    if _is_item(tree):
        return typed(_scene_of_item(tree), Svx, "")
    if (kind := typed(tree, Preamble, "").asset.type) != MEDIA_TYPE:
        raise FormatError(f'asset.type: it must be "{MEDIA_TYPE}", not {quoted(kind)}')
    return typed(tree, Svx, "")


def typed(value: Any, kind: type[T], place: str) -> T:
    """`value`, which stands at `place` in the JSON."""
    try:
        return msgspec.convert(value, kind, strict=False)  # some tools write a flag as 1, or quote a number
    except msgspec.ValidationError as error:
        raise FormatError(": ".join(_place_and_cause(error, place))) from None


def typed_or_none(value: Any, kind: type[T], place: str, warnings: Warnings, result: str) -> T | None:
    """For a part that a scene can do without. `result` tells what its loss means."""
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        place, cause = _place_and_cause(error, place)
        warnings.add(place, f"{cause}, so {result}")
        return None


def _tree(content: bytes, warnings: Warnings, limits: Limits) -> dict[str, Any]:
    if not content.strip():
        raise FormatError("the file is empty")
    check_json(content, limits)
    try:
        tree = msgspec.UNSET
        with suppress(msgspec.DecodeError, UnicodeError):
            tree = msgspec.json.decode(content)
        return typed(tolerant_tree(content, warnings) if tree is msgspec.UNSET else tree, dict[str, Any], "")
    except RecursionError:
        raise FormatError("the JSON is nested too deeply") from None


def _is_item(tree: dict[str, Any]) -> bool:
    """The kind of file that Voyager had before documents: one model and no scene."""
    return "asset" not in tree and isinstance(model := tree.get("model"), dict) and "derivatives" in model


def _scene_of_item(tree: dict[str, Any]) -> dict[str, Any]:
    model, meta = tree["model"], tree.get("meta")
    name = meta.get("name") if isinstance(meta, dict) else None
    node = {"name": name if isinstance(name, str) else None, "matrix": model.get("transform"), "model": 0}
    return {"scene": 0, "scenes": [{"nodes": [0]}], "nodes": [node], "models": [model]}


def _place_and_cause(error: msgspec.ValidationError, above: str) -> tuple[str, str]:
    place, cause = place_and_cause(error, above)
    if place.endswith(".units") and cause.endswith("is unknown"):
        cause += f" (the units are {', '.join(METRES)} and inherit)"
    return place, cause
