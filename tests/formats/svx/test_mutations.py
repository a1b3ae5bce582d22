"""Damaged documents either load as sound ones or raise `FormatError`."""

import copy
import math
import random

from formats.soundness import ROUNDS
from formats.svx.museum import assert_sound, derivative

from sightcull.errors import FormatError
from sightcull.formats.reading import read_document
from sightcull.geometry.viewpoint import checked_lens

NUMBERS = [0, 1, -1, 2, 3, 0.5, 180, 1e-40, 1e-320, 3e38, -3e38, 1e300, 2**70, math.nan, math.inf]
OTHERS = [None, True, "", "x\n\0", "inherit", "mi", "High", [], {}, [[]], [0, 0, 0], [3e38] * 3, [1e-300] * 3]


def furnish(svx):
    measured = {"version": 1, "error": 0.1, "texelSize": 0.01, "residentBytes": 99}
    levels = svx.level("Thumb"), svx.level("Low", byteSize=9), derivative("High", "b.glb", sightcull=measured)
    levels[0]["assets"].append({"type": "Image", "mapType": "Normal", "uri": "n.png"})
    pose = {"translation": [1, 2, 3], "rotation": [0, 1, 0, 1]}
    model = svx.model(*levels, boundingBox={"min": [0, 0, 0], "max": [1, 1, 1]}, visible=True, **pose)
    room = svx.node("room", scale=[1, 2, 3], **pose)
    svx.node(
        parent=svx.node(parent=room, model=model, meta=svx.add("metas", collection={"titles": {"EN": "a"}}))
    )
    svx.camera(parent=room, matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 9, 1])
    svx.camera({"type": "orthographic", "orthographic": {"ymag": 3, "znear": 1, "zfar": 9}}, scale=[1, 1, 1])
    lights = svx.node("Lights", scale=[1, 1, 1])
    for kind in ("directional", "spot", "rect", "hemisphere"):
        lamp = {"distance": 5, "decay": 2, "angle": 20, "penumbra": 0.2}
        svx.light(kind, node={"parent": lights, "scale": [1, 1, 1]}, color=[1, 1, 1], intensity=1, spot=lamp)
    svx.navigation(autoZoom=False, lightsFollowCamera=True, orbit={"orbit": [1, 2, 3], "offset": [0, 0, 20]})


def places(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


def test_damage_only_ever_raises_a_format_error(svx):
    furnish(svx)
    whole, chance, loaded, rounds = copy.deepcopy(svx.json), random.Random(7), 0, ROUNDS // 2
    for _ in range(rounds):
        svx.json = copy.deepcopy(whole)
        for _ in range(chance.randint(1, 3)):
            holder, key = chance.choice(list(places(svx.json)))
            if chance.random() < 0.15:
                del holder[key]
            else:
                is_number = isinstance(holder[key], int | float) and chance.random() < 0.8
                holder[key] = copy.deepcopy(chance.choice(NUMBERS if is_number else OTHERS))
        try:
            document = read_document(svx.save(), check_files=True)
        except FormatError as error:
            assert str(error).isprintable()
            continue
        loaded += 1
        assert_sound(document)
        assert all(line.isprintable() for line in document.warnings)
        assert all(checked_lens(*lens) for lens in document.cameras.values())
        assert all(0 < light.settings.shadow_distance < math.inf for light in document.lights.values())
    assert rounds / 5 < loaded < rounds
