"""JSON as people and exporters really write it."""

import json
from typing import Any

from sightcull.errors import FormatError
from sightcull.formats.wording import Warnings


def plainest_number(text: str) -> float:
    """An integer may be written as 3.0 or 1e2."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value


def tolerant_tree(text: bytes, warnings: Warnings) -> Any:
    """The slow way, which takes byte-order marks, UTF-16 and NaN, and gives a syntax error its line."""
    encoding = json.detect_encoding(text)
    try:
        decoded = text.decode(encoding)
    except UnicodeDecodeError:
        warnings.add("the JSON", f"it is not valid {encoding.upper()}, so some letters in names are replaced")
        decoded = text.decode(encoding, errors="replace")
    try:
        tree = json.loads(decoded, parse_float=plainest_number, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FormatError(f"the JSON is damaged at {place}: {error.msg.removesuffix(' at')}") from None
    except ValueError:
        raise FormatError("the JSON holds a number with too many digits") from None
    # An escape can spell half a surrogate pair, which would make a name that cannot be printed.
    return json.loads(json.dumps(tree, ensure_ascii=False).encode(errors="replace"))
