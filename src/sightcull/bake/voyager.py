"""Baked models as a Smithsonian Voyager document.

It has neither camera nor lights. Voyager merges such a document into its default scene, and frames it.
"""

import json
import math
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.bake.records import Record
from sightcull.bake.report import BakedLevel
from sightcull.bake.sources import digest
from sightcull.formats.wording import one_line

Json = dict[str, Any]

_MEASURES_VERSION = 1
_SEAL = "sightcullDigest"  # of the rest of the document, to tell whether anyone has edited it
_GAP = 0.25  # of the median model's size


def scene_document(records: Sequence[Record]) -> bytes:
    document: Json = {
        "asset": {"type": "application/si-dpo-3d.document+json", "version": "1.0", "generator": "sightcull"},
        "scene": 0,
        "scenes": [{"name": "Scene", "units": "m", "nodes": list(range(len(records)))}],
        "nodes": [
            {"name": one_line(PurePosixPath(record.source).stem), "model": number}
            for number, record in enumerate(records)
        ],
        "models": [_model(record, place) for record, place in zip(records, _places(records), strict=True)],
    }
    document["asset"][_SEAL] = _seal(document)
    return json.dumps(document, indent=1, allow_nan=False).encode() + b"\n"


def files_if_untouched(content: bytes) -> set[str] | None:
    """What a document refers to, or None unless it is as a bake left it."""
    try:
        document = json.loads(content)
        if document["asset"].pop(_SEAL) != _seal(document):
            return None
        return {each["assets"][0]["uri"] for model in document["models"] for each in model["derivatives"]}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _seal(document: Json) -> str:
    return digest(json.dumps(document, sort_keys=True).encode())


def _model(record: Record, place: NDArray[np.float64]) -> Json:
    # The place is the model's pose and not its node's, whose unit a merge into another scene could change.
    return {
        "units": "m",
        **({"translation": place.tolist()} if place.any() else {}),
        "boundingBox": {"min": list(record.bounds[0]), "max": list(record.bounds[1])},
        "derivatives": [
            {"usage": "Web3D", "quality": level.quality, "assets": [_asset(level)]} for level in record.levels
        ],
    }


def _asset(level: BakedLevel) -> Json:
    counts = {"byteSize": level.byte_size, "numFaces": level.triangles, "imageSize": level.image_size}
    return {
        "uri": level.file,
        "type": "Model",
        **{key: count for key, count in counts.items() if count},  # the schema allows no 0
        "sightcull": {
            "version": _MEASURES_VERSION,
            "error": level.error,
            "texelSize": level.texel_size,
            "residentBytes": level.resident_bytes,
        },
    }


def _places(records: Sequence[Record]) -> NDArray[np.float64]:
    """Models that do not keep their coordinates stand on a grid, beside those that do."""
    places = np.array([record.origin for record in records], np.float64)
    bounds = np.array([record.bounds for record in records], np.float64)
    moves = np.array([not record.settings.get("keep_coordinates") for record in records])
    if len(records) == 1 or not moves.any():
        return places
    low, sizes = bounds[moves, 0], np.ptp(bounds[moves], axis=1)
    gap = _GAP * np.median(sizes.max(axis=1)) or 1.0
    rows, columns = np.divmod(np.arange(len(sizes)), math.ceil(math.sqrt(len(sizes))))
    corners = np.zeros_like(low)
    for axis, lanes in ((0, columns), (2, rows)):
        widths = np.zeros(lanes.max() + 1)
        np.maximum.at(widths, lanes, sizes[:, axis] + gap)
        middles = np.cumsum(widths) - widths / 2 - widths.sum() / 2
        corners[:, axis] = middles[lanes] - sizes[:, axis] / 2
    if not moves.all():
        kept = (bounds + places[:, None])[~moves].reshape(-1, 3)
        corners += kept[:, 0].max() + gap - corners[:, 0].min(), kept[:, 1].min(), kept[:, 2].mean()
    places[moves] = corners - low
    return places
