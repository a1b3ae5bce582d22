"""JSON text to typed parts, with errors that name the place at fault."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from sightcull.errors import FormatError
from sightcull.formats.gltf.schema import Gltf, Preamble
from sightcull.formats.gltf.support import refuse_unsupported
from sightcull.formats.wording import Warnings, shortened


def parse(text: bytes, warnings: Warnings) -> Gltf:
    try:
        with suppress(msgspec.DecodeError, UnicodeError):
            return _typed(partial(msgspec.json.decode, text))
        return _typed(partial(msgspec.convert, _tolerant_tree(text, warnings)))
    except msgspec.ValidationError as error:
        raise FormatError(_place_and_cause(str(error))) from None
    except RecursionError:
        raise FormatError("the JSON is nested too deeply") from None


def _typed(decode: Callable[..., Any]) -> Gltf:
    # Not strict, because some exporters write a flag as 1 or put a number in quotes.
    refuse_unsupported(decode(type=Preamble, strict=False))
    gltf: Gltf = decode(type=Gltf, strict=False)
    return gltf


def _place_and_cause(message: str) -> str:
    cause, found, place = message.rpartition(" - at `$")
    if not found:
        cause, place = message, "the JSON"
    if cause.startswith(("Expected `float` >=", "Expected `float` <=", "Number out of range")):
        cause = "expected a finite number that fits in 32 bits"
    return f"{place.strip('.`')}: {shortened(cause[:1].lower() + cause[1:])}"


def _number(text: str) -> float:
    """glTF allows any integer to be written as 3.0 or 1e2."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value


def _tolerant_tree(text: bytes, warnings: Warnings) -> Any:
    """The slow way, which takes byte-order marks, UTF-16 and NaN, and gives a syntax error its line."""
    encoding = json.detect_encoding(text)
    try:
        decoded = text.decode(encoding)
    except UnicodeDecodeError:
        warnings.add("the JSON", f"it is not valid {encoding.upper()}, so some letters in names are replaced")
        decoded = text.decode(encoding, errors="replace")
    try:
        tree = json.loads(decoded, parse_float=_number, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FormatError(f"the JSON is damaged at {place}: {error.msg.removesuffix(' at')}") from None
    except ValueError:
        raise FormatError("the JSON holds a number with too many digits") from None
    # An escape can spell half a surrogate pair, which would make a name that cannot be printed.
    return json.loads(json.dumps(tree, ensure_ascii=False).encode(errors="replace"))
