"""msgspec's complaints about typed JSON, in the words of our other messages."""

import re

import msgspec

from sightcull.formats.wording import shortened

_MISSING = re.compile(r"Object missing required field `(\w+)`")


def place_and_cause(error: msgspec.ValidationError, above: str = "") -> tuple[str, str]:
    """`above` is the place in the JSON of the value that was checked."""
    cause, found, below = str(error).rpartition(" - at `$")
    cause, place = (cause, above + below.rstrip("`")) if found else (str(error), above)
    if missing := _MISSING.fullmatch(cause):
        cause, place = "it is missing", f"{place}.{missing[1]}"
    elif cause.startswith("Expected `float` >= 0"):
        cause = "expected a finite number that is not negative"
    elif cause.startswith(("Expected `float` >=", "Expected `float` <=", "Number out of range")):
        cause = "expected a finite number that fits in 32 bits"
    elif cause.startswith("Invalid enum value "):
        cause = f"{shortened(cause.removeprefix('Invalid enum value '))} is unknown"
    return place.lstrip(".") or "the JSON", shortened(cause[:1].lower() + cause[1:])
