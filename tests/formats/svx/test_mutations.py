"""Whatever the damage to a Voyager scene, it gives a sound document and a frame, or a `FormatError`."""

import math

from formats.fuzzing import damaged_bytes, damaged_tree, fuzz, reaches_a_frame
from formats.svx.museum import assert_sound

from sightcull.errors import FormatError
from sightcull.formats.reading import read_document
from sightcull.geometry.viewpoint import checked_lens

WORDS = ["inherit", "mi", "mm", "High", "Thumb", "point", "ambient", "Color", "a-Low.glb", "scene.svx.json"]


def furnish(svx):
    measured = {"version": 1, "error": 0.1, "texelSize": 0.01, "residentBytes": 99}
    levels = svx.level("Thumb"), svx.level("Low", byteSize=9), svx.level("High", sightcull=measured)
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
        lamp = {"distance": 5.0, "decay": 2.0, "angle": 20.0, "penumbra": 0.2}
        svx.light(
            kind,
            node={"parent": lights, "scale": [1, 1, 1]},
            color=[1, 1, 1],
            intensity=1.0,
            spot=lamp,
            shadowEnabled=True,
        )
    svx.navigation(autoZoom=False, lightsFollowCamera=True, orbit={"orbit": [1, 2, 3], "offset": [0, 0, 20]})


def survives(path):
    try:
        document = read_document(path, check_files=True)
    except FormatError as error:
        assert str(error).isprintable()
        return False
    assert_sound(document)
    assert all(checked_lens(*lens) for lens in document.cameras.values())
    assert all(0 < light.settings.shadow_distance < math.inf for light in document.lights.values())
    return reaches_a_frame(path)


def with_damage(svx):
    """To the document, or now and then to one of its levels."""
    furnish(svx)
    intact, levels = svx.json, {path: path.read_bytes() for path in sorted(svx.folder.glob("*.glb"))}

    def attempt(chance):
        for path, content in levels.items():
            path.write_bytes(
                content if chance.randrange(12) else damaged_bytes(content, chance, len(content) - 200)
            )
        svx.json = damaged_tree(intact, chance, WORDS)
        return survives(svx.save())

    return attempt


def test_damage_only_ever_raises_a_format_error(svx):
    fuzz(with_damage(svx), rounds=80)


def test_a_lens_that_is_too_small_to_divide_by_is_left_out(svx):
    svx.exhibit("Thumb")
    svx.camera({"type": "perspective", "perspective": {"yfov": 1e-320, "znear": 1}})
    assert not svx.read("cameras[0]: it is left out").cameras
    assert reaches_a_frame(svx.save())
