"""What glTF, with KHR_mesh_quantization and EXT_mesh_gpu_instancing, asks of an attribute's accessor."""

from collections.abc import Mapping

import numpy as np

from sightcull.errors import FormatError
from sightcull.formats.gltf.accessors import Values
from sightcull.formats.gltf.schema import Accessor, Gltf
from sightcull.formats.gltf.source import look_up
from sightcull.formats.wording import Warnings, shortened

_NAMES = {
    5120: "BYTE",
    5121: "UNSIGNED_BYTE",
    5122: "SHORT",
    5123: "UNSIGNED_SHORT",
    5125: "UNSIGNED_INT",
    5126: "FLOAT",
}
_FLOAT, _SIGNED, _UNSIGNED = (5126,), (5120, 5122), (5121, 5123)
# The `normalized` flag is not asked for where they must have it, since the meaning is clear without.
VERTEX_COMPONENTS = {
    "POSITION": _FLOAT + _SIGNED + _UNSIGNED,
    "NORMAL": _FLOAT + _SIGNED,
    "TANGENT": _FLOAT + _SIGNED,
    "TEXCOORD": _FLOAT + _SIGNED + _UNSIGNED,
    "COLOR": _FLOAT + _UNSIGNED,
    "JOINTS": _FLOAT + _UNSIGNED,  # glTF forbids floats here, but their meaning is clear
    "WEIGHTS": _FLOAT + _UNSIGNED,
}
INSTANCE_COMPONENTS = {"TRANSLATION": _FLOAT, "ROTATION": _FLOAT + _SIGNED, "SCALE": _FLOAT}
# Exporters round bounds, or take them before a lossy step. Positions may pass them by this share of their
# longest side, and by float32's rounding.
_BOUNDS_SLACK, _ROUNDING = 0.1, 1e-6


def check_component_types(
    gltf: Gltf, attributes: dict[str, int], rules: Mapping[str, tuple[int, ...]], place: str
) -> None:
    for name, index in attributes.items():
        referrer = f"{place}.attributes.{shortened(name)}"
        found = look_up(gltf.accessors, "accessors", index, referrer).component_type
        semantic, _, set_number = name.partition("_")
        allowed = rules.get(semantic) if not set_number or set_number.isdigit() else None
        if allowed and found not in allowed:
            wanted = " or ".join(_NAMES[code] for code in allowed)
            raise FormatError(
                f"{referrer}: the componentType of accessors[{index}] must be {wanted}, not {_NAMES[found]}"
            )


def warn_if_outside_bounds(positions: Values, accessor: Accessor, warnings: Warnings) -> None:
    """Nothing relies on the declared bounds, but they can show that the wrong bytes were read."""
    if accessor.buffer_view is None and accessor.sparse is None:  # glTF allows any bounds then
        return
    try:
        low, high = np.array([accessor.min, accessor.max], np.float64).reshape(2, 3)
    except (TypeError, ValueError, OverflowError):  # absent, or not three numbers each
        return
    slack = _BOUNDS_SLACK * (high - low).max() + _ROUNDING * np.abs([low, high]).max(initial=1)
    # Bounds are of the numbers as stored, before any normalising.
    for column, least, most in zip(positions.stored.T, low - slack, high + slack, strict=True):
        if column.min() < least or column.max() > most:
            warnings.add(positions.place, "its positions lie far outside its min and max, which are ignored")
