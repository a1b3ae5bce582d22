"""The size and depth of JSON, found without building any of it."""

import json

import numpy as np

from sightcull.formats.limits import Limits, check_limit

_ALL_BUT_MARKS = bytes(set(range(256)).difference(b'"[]{}'))
_STEPS = bytes.maketrans(b'"[{]}', b"\x00\x01\x01\xff\xff")  # of the depth, as signed bytes
_MARKS_AT_ONCE = 2**18


def check_json(text: bytes, limits: Limits) -> None:
    """Ahead of parsing, since three bytes of text can make an object of a hundred."""
    encoding = json.detect_encoding(text)
    if not encoding.startswith("utf-8"):
        text = text.decode(encoding, errors="replace").encode()
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_STEPS, _ALL_BUT_MARKS)
    steps = np.frombuffer(marks, np.int8)
    objects = depth = deepest = 0
    in_string = False
    for start in range(0, len(steps), _MARKS_AT_ONCE):
        part = steps[start : start + _MARKS_AT_ONCE]
        is_quoted = np.logical_xor.accumulate(part == 0) ^ in_string
        part = part * ~is_quoted
        depths = part.cumsum(dtype=np.int32)
        objects += int(np.count_nonzero(part > 0))
        deepest = max(deepest, depth + int(depths.max()))
        depth, in_string = depth + int(depths[-1]), bool(is_quoted[-1])
    check_limit(limits, "nesting", deepest, f"the JSON is nested too deeply, {deepest:,} levels")
    check_limit(limits, "objects", objects, f"the JSON has {objects:,} objects and arrays")
