"""Maps that Tiled saved, against other readers' counts and Tiled's own pictures."""

import json
import warnings

import numpy as np
import pytest
from PIL import Image, ImageDraw

import sightcull as sc
from sightcull.assets.document2d import summarize2d
from sightcull.formats.reading import read_document

# Collection cannot see the `data` fixture, so the cases are parts of names, and a test keeps this list whole.
GROUPS = [
    *(
        f"tiled-examples/{name}"
        for name in ("desert", "orthogonal", "isometric", "hexagonal", "forest", "sticker")
    ),
    *(f"pytiled_parser/test_data/{name}" for name in ("layer_tests", "map_tests", "world_tests")),
    *(f"manaworld/maps/{name}" for name in ("009-1", "012-3", "017-2", "099-8")),
]
# Tiled 1.8.2 does not read an image layer's repeat from JSON, so the same map in XML has the right picture.
ALL_TYPES = "pytiled_parser/test_data/layer_tests/all_layer_types/map"
TWINS = {f"{ALL_TYPES}.json": f"{ALL_TYPES}.tmx"}
# Where a pixel's centre lies on the edge between two texels, as all do at half size, either one is right.
NUDGES = np.array([(-1, -1), (1, 1), (-1, 1), (1, -1)]) / 32


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "tiled" / "expected.json").read_text())["files"]


def in_group(expected, group):
    return [(name, facts) for name, facts in expected.items() if name.startswith(group)]


def option(reference, name):
    words = reference["args"].split()
    return words[words.index(name) + 1] if name in words else None


def test_every_real_map_is_covered(data, expected):
    found = {path.relative_to(data / "tiled").as_posix() for path in data.glob("tiled/**/*.tmx")}
    assert found <= set(expected)
    assert [name for name in expected if not name.startswith(tuple(GROUPS))] == []


@pytest.mark.parametrize("group", GROUPS)
def test_counts_and_sizes_agree_with_other_readers(data, expected, group):
    for name, facts in in_group(expected, group):
        document = read_document(data / "tiled" / name)
        summary, items = summarize2d(document), document.items
        assert all("Image Layer 1" in each and "b64_zstd" in name for each in document.warnings), name
        scale = float(option(facts["reference"], "--scale"))
        assert (np.ptp(summary.bounds, axis=0) * scale).astype(int).tolist() == facts["reference"]["size"], (
            name
        )
        for reader in (facts.get("pytmx", {}), facts.get("pytiled_parser", {})):
            if "tile_layers" in reader:
                layers = [{"name": each["layer"], "tiles": each["tiles"]} for each in reader["tile_layers"]]
                assert summary.tile_layers == layers, name
            for each in reader.get("object_layers", []):
                inside = [item for item in items[1:] if "shape" in item.attributes]
                count = sum(items[item.parent].name == each["layer"].rpartition("/")[2] for item in inside)
                assert count == each["objects"], name
            if "maps" in reader:
                assert sorted(item.position for item in items if item.parent == 0) == sorted(
                    (x, y) for _, x, y in reader["maps"]
                )


def shapes_mask(root, size, corner, scale):
    """Where Tiled draws shapes: filled, with an outline and its shadow, and a point as a pin."""
    mask = Image.new("1", size)
    pen = ImageDraw.Draw(mask)
    for node in root.find_all():
        if hasattr(node, "shape") and not isinstance(node, sc.Sprite):
            points = [
                tuple(((node.world_matrix @ (*each, 1))[:2] - corner) * scale) for each in node.shape.points
            ]
            if not any(node.shape.size):
                x, y = points[0]
                pen.rectangle((x - 13, y - 33, x + 13, y + 13), 1)
            elif node.shape.kind == "polyline":
                pen.line(points, 1, 9)
            else:
                pen.polygon(points, 1)
                pen.line([*points, points[0]], 1, 9)
            for x, y in points:
                pen.rectangle((x - 5, y - 5, x + 5, y + 5), 1)
    return np.asarray(mask)


def differing(ours, theirs, among):
    """Those of the pixels `among` that are off by more than rounding."""
    differs = among & (ours.view(np.uint32) != theirs.view(np.uint32))[..., 0]
    # Tiled blends colours times alpha, which keeps little of a nearly clear pixel's colour.
    one, other = (
        each * np.where([1, 1, 1, 0], each[:, 3:] / 255, 1) for each in (ours[differs], theirs[differs])
    )
    differs[differs] = np.abs(one - other).max(axis=1) > 2
    return differs


@pytest.mark.parametrize("group", [group for group in GROUPS if "forest" not in group])
def test_pictures_agree_with_tileds(data, expected, scene, draw, group):
    cases = [name for name, facts in in_group(expected, group) if facts["reference"]["ok"]]
    assert cases
    for name in cases:
        reference = expected[TWINS.get(name, name)]["reference"]
        with warnings.catch_warnings(action="ignore", category=sc.SightcullWarning):
            root = scene.load(data / "tiled" / name)
        for node in root.find_all():
            node.parallax = 1
            node.visible &= node.name != option(reference, "--hide-layer")
        size, corner, scale = tuple(reference["size"]), root.map_rect[0], float(option(reference, "--scale"))
        theirs = np.asarray(Image.open(data / "tiled" / reference["png"]).convert("RGBA"))
        wrong = ~shapes_mask(root, size, corner, scale)
        assert wrong.mean() > 0.8, name
        for nudge in NUDGES:
            if wrong.any():
                wrong = differing(draw(size, np.add(corner, nudge), scale), theirs, wrong)
        assert np.count_nonzero(wrong) == 0, name
        root.remove()
