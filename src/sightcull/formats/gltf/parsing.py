"""JSON text to typed parts, with errors that name the place at fault."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import msgspec

from sightcull.errors import FormatError
from sightcull.formats.gltf.schema import Extras, Gltf, Preamble
from sightcull.formats.gltf.support import refuse_unsupported
from sightcull.formats.json_faults import place_and_cause
from sightcull.formats.tolerant_json import tolerant_tree
from sightcull.formats.wording import Warnings

T = TypeVar("T")


def parse(text: bytes, warnings: Warnings) -> Gltf:
    return _parsed(text, warnings, _typed)


def parse_extras(text: bytes) -> Extras:
    extras: Extras = _parsed(text, Warnings(), lambda decode: decode(type=Extras))
    return extras


def _parsed(text: bytes, warnings: Warnings, typed: Callable[[Callable[..., Any]], T]) -> T:
    try:
        with suppress(msgspec.DecodeError, UnicodeError):
            return typed(partial(msgspec.json.decode, text))
        return typed(partial(msgspec.convert, tolerant_tree(text, warnings)))
    except msgspec.ValidationError as error:
        raise FormatError(": ".join(place_and_cause(error))) from None
    except RecursionError:
        raise FormatError("the JSON is nested too deeply") from None


def _typed(decode: Callable[..., Any]) -> Gltf:
    # Not strict, because some exporters write a flag as 1 or put a number in quotes.
    refuse_unsupported(decode(type=Preamble, strict=False))
    gltf: Gltf = decode(type=Gltf, strict=False)
    return gltf
