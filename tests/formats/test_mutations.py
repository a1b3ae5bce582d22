"""Whatever the damage to a glTF file, it gives a sound document and a frame, or a `FormatError`."""

import pytest
from formats import specimens
from formats.fuzzing import damaged_bytes, damaged_tree, fuzz, reaches_a_frame
from formats.soundness import loads, read

WORDS = [
    *("VEC3", "VEC4", "SCALAR", "MAT4", "COLOR", "OCTAHEDRAL", "TRIANGLES", "INDICES", "BLEND"),
    *("weights", "rotation", "scale", "CUBICSPLINE", "STEP", "spot", "directional", "orthographic"),
    *(5120, 5121, 5125, 5126),
]
SPECIMENS = [specimens.rich, specimens.animated, specimens.lit, specimens.detailed]


def survives(path):
    return loads(path) and reaches_a_frame(path)


def with_damaged_json(gltf):
    intact = gltf.json

    def attempt(chance):
        gltf.json = damaged_tree(intact, chance, WORDS)
        return survives(gltf.save())

    return attempt


def with_damaged_bytes(gltf):
    intact = gltf.glb()
    spans = [(0, 20), (0, len(intact)), *[(len(intact) - len(gltf.binary), len(intact))] * 6]
    return lambda chance: survives(gltf.save(damaged_bytes(intact, chance, *chance.choice(spans))))


@pytest.mark.parametrize("specimen", SPECIMENS)
@pytest.mark.parametrize("damage", [with_damaged_json, with_damaged_bytes])
def test_damage_only_ever_raises_a_format_error(gltf, specimen, damage):
    fuzz(damage(specimen(gltf)), rounds=60)


@pytest.mark.parametrize(
    "camera",
    [
        {"type": "perspective", "perspective": {"yfov": 1e-320, "znear": 1}},
        {"type": "orthographic", "orthographic": {"ymag": 1e-320, "znear": 1, "zfar": 9}},
        {"type": "orthographic", "orthographic": {"ymag": 1, "znear": 0, "zfar": 1e-320}},
    ],
)
def test_a_lens_that_is_too_small_to_divide_by_is_left_out(gltf, camera):
    gltf.model()
    gltf.add("nodes", camera=gltf.add("cameras", **camera))
    assert not read(gltf, "cameras[0]: it is left out").cameras
    assert reaches_a_frame(gltf.save())
