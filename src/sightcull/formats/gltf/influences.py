"""JOINTS_n and WEIGHTS_n as the 4 or 8 joints that each vertex follows."""

import re
from collections.abc import Mapping

import numpy as np

from sightcull.assets.deformation import Influences
from sightcull.errors import FormatError
from sightcull.formats.gltf.accessors import Values
from sightcull.formats.gltf.schema import Primitive
from sightcull.formats.gltf.source import Source

_SET = re.compile(r"(?:JOINTS|WEIGHTS)_([0-9]{1,9})")
_FEW, _MOST = 4, 8
_LAST_JOINT = np.iinfo(np.uint16).max
_SORTING_BYTES = 32  # for each weight


def influence_names(source: Source, primitive: Primitive, place: str) -> list[str]:
    """The attributes to read: the joints and then the weights of each set that has both."""
    if not source.gltf.skins:
        return []
    names: list[str] = []
    for number in sorted({found[1] for found in map(_SET.fullmatch, primitive.attributes) if found}):
        pair = (f"JOINTS_{number}", f"WEIGHTS_{number}")
        if all(name in primitive.attributes for name in pair):
            names += pair
        else:
            source.warnings.add(place, "joints without weights, or weights without joints, are left out")
    return names


def read_influences(
    source: Source, attributes: Mapping[str, Values], names: list[str], place: str
) -> Influences | None:
    if not names:
        return None
    count, warnings = len(attributes[names[0]].stored), source.warnings
    scratch = 2 * len(names) * count * _SORTING_BYTES
    source.allowance.spend(0, f"{place}: sorting its weights", scratch=scratch)
    joints = np.rint(np.hstack([attributes[name].stored for name in names[::2]], dtype=np.float32))
    # Integer weights can only be fractions, also where an exporter forgets to say so.
    sets = [attributes[name]._replace(normalized=True).floats() for name in names[1::2]]
    weights = np.hstack(sets, dtype=np.float64)

    unusable = ~((weights >= 0) & (weights < np.inf))
    if unusable.any():
        warnings.add(place, "joint weights that are negative or not finite are taken as 0")
        weights[unusable] = 0
    if weights.shape[1] > _FEW:
        most = np.count_nonzero(weights, axis=1).max()
        if most > _MOST:
            warnings.add(place, f"a vertex follows only the {_MOST} joints that weigh most")
        heaviest = np.argsort(-weights, axis=1, kind="stable")[:, : _FEW if most <= _FEW else _MOST]
        joints, weights = (np.take_along_axis(table, heaviest, axis=1) for table in (joints, weights))

    followed = joints[weights > 0]
    wrong = followed[~((followed >= 0) & (followed <= _LAST_JOINT))]
    if len(wrong):
        raise FormatError(f"{place}: a vertex follows joint {wrong[0]:g}, which no skin can have")
    loose = ~weights.any(axis=1)
    if loose.any():
        warnings.add(place, "a vertex whose weights are all 0 follows its first joint")
        # A number without weight may be mere padding, so it is trusted only as far as the others reach.
        first = joints[loose, 0]
        joints[loose, 0] = np.where((first >= 0) & (first <= followed.max(initial=0)), first, 0)
        weights[loose, 0] = 1
    shares = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return Influences(np.where(shares > 0, joints, 0).astype(np.uint16), shares)
