"""What a face's name, flags and shader make of its material."""

import numpy as np
import pytest
from formats.bsp.writer import PALETTE, Quake1, Quake2, Quake3, entity, with_face
from formats.builder import image_bytes

BLUE = image_bytes((0, 0, 255))


def look(game, level, *warnings):
    document = game.read(level, *warnings)
    ((_, material),) = document.models
    kinds = {"hidden": document.hidden, "sky": document.shadowless, "unlit": material.unlit}
    kinds |= {"two-sided": material.double_sided, "glowing": material.emissive_texture}
    return material, {material.alpha_mode, *(kind for kind, applies in kinds.items() if applies)}


@pytest.mark.parametrize(
    ("name", "texel", "kinds"),
    [
        ("wall", 9, {"opaque"}),
        ("lamp", 250, {"opaque", "glowing"}),
        ("{grate", 255, {"mask"}),
        ("*water", 9, {"opaque", "unlit"}),
        ("SKY4", 9, {"opaque", "unlit", "sky"}),
        ("clip", 9, {"opaque", "hidden"}),
    ],
)
def test_quakes_names_tell_what_a_surface_is(game, name, texel, kinds):
    assert look(game, with_face(Quake1, name=name, texels=np.full((16, 16), texel)))[1] == kinds


@pytest.mark.parametrize(("name", "alpha"), [("*water", 0.5), ("*lava", 1)])
def test_quakes_water_is_as_clear_as_the_map_says(game, name, alpha):
    level = with_face(Quake1, name=name)
    level.entities = entity("worldspawn", wateralpha=0.5)
    assert look(game, level)[0].color[3] == alpha


@pytest.mark.parametrize(("kind", "texel"), [(Quake1, 9), (Quake2, 0)])
def test_texels_take_the_palettes_colours(game, kind, texel):
    assert look(game, with_face(kind))[0].texture.pixels[0, 0].tolist() == [*PALETTE[texel], 255]


@pytest.mark.parametrize(("kind", "file"), [(Quake1, "gfx/palette.lmp"), (Quake2, "pics/colormap.pcx")])
def test_a_missing_palette_is_grey_with_one_warning(game, kind, file):
    (game.path / file).unlink()
    level = with_face(kind)
    level.face()
    for _, material in game.read(level, file).models:
        assert not np.ptp(material.texture.pixels[..., :3], axis=2).any()


@pytest.mark.parametrize("kind", [Quake2, Quake3])
def test_missing_textures_are_grey_with_one_warning(game, kind):
    level = with_face(kind, name="lost")
    level.face(name="gone")
    for _, material in game.read(level, "and 1 more: not found").models:
        assert not np.ptp(material.texture.pixels[..., :3], axis=2).any()


def test_a_damaged_image_is_named(game):
    game.put("wall.png", BLUE[:30])
    assert look(game, with_face(Quake3), "wall.png", "grey stands in")[1] == {"opaque"}


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        (0x10, {"blend", "unlit"}),
        (0x8, {"opaque", "unlit"}),
        (0x80, {"opaque", "hidden"}),
        (0x2000000, {"mask"}),
    ],
)
def test_quake_2s_flags_tell_what_a_surface_is(game, flags, kinds):
    assert look(game, with_face(Quake2, flags=flags))[1] == kinds


def test_a_sky_box_shows_the_side_that_lies_behind_each_face(game):
    level = with_face(Quake2, flags=0x4)
    level.entities = entity("worldspawn", sky="dusk")
    for side in ("rt", "lf", "bk", "ft", "up", "dn"):
        game.put(f"env/dusk{side}.png", image_bytes((0, 0, 255 * (side == "dn")), size=(8, 8)))
    ((mesh, material),) = game.read(level).models
    columns, rows = (mesh.uvs * material.texture.size).astype(int).T
    assert (material.texture.pixels[rows, columns] == (0, 0, 255, 255)).all()


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("{ map $lightmap }\n{ map blue.tga\nblendFunc filter }", {"opaque"}),
        ("{ map blue\nrgbGen vertex }\n{ map wall\nblendFunc add }", {"opaque", "glowing"}),
        ("{ map wall\ntcGen environment }\n{ map blue\nblendFunc blend }", {"opaque", "unlit"}),
        ("cull none\n{ map blue\nalphaFunc GE128 }", {"mask", "unlit", "two-sided"}),
        ("{ map blue\nblendFunc GL_SRC_ALPHA GL_ONE_MINUS_SRC_ALPHA }", {"blend", "unlit"}),
        ("{ animMap 8 blue wall\nblendFunc GL_ONE GL_ONE }", {"blend", "unlit"}),
        ("surfaceparm sky\nskyParms - 512 -\n{ map blue\nblendFunc add }", {"opaque", "unlit", "sky"}),
        ("portal\n{ map blue\nblendFunc blend }", {"opaque", "unlit"}),
    ],
)
def test_a_shader_gives_its_texture_transparency_sides_and_sky(game, body, kinds):
    game.put("blue.png", BLUE)
    game.put("scripts/a.shader", f"textures/it\n{{\n{body}\n}}")
    material, found = look(game, with_face(Quake3, name="textures/it"))
    assert found == kinds
    assert material.texture.pixels[0, 0, :3].tolist() == [0, 0, 255]


def test_a_fog_is_not_drawn_and_a_decal_is_lifted(game):
    game.put("scripts/a.shader", "fog { surfaceparm fog }\nstain { polygonOffset\n{ map wall } }")
    assert "hidden" in look(game, with_face(Quake3, name="fog"))[1]
    ((mesh, _),) = game.read(with_face(Quake3, name="stain")).models
    assert (mesh.positions[:, 1] > 0).all()


SCRIPT = (
    "// it {\nother { }\n/* } */ textures/it\n{\n\tcull disable\n\t{\n\t\tmap wall.tga // map lost\n\t}\n}\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        SCRIPT,
        SCRIPT.upper(),
        SCRIPT.replace("\n", "\r\n"),
        SCRIPT.replace("\n", "\r"),
        SCRIPT.replace("textures/it", '"textures\\it"'),
        SCRIPT[SCRIPT.index("textures") :].encode("utf-8-sig"),
        ("// café\n}\n" + SCRIPT + "open {").encode("latin-1"),
        SCRIPT + "textures/it { }",
        SCRIPT.replace("\n", "\r\n").encode("utf-16"),
        SCRIPT.replace(" ", "\N{NO-BREAK SPACE}"),
    ],
)
def test_a_script_reads_the_same_however_it_was_saved(game, saved):
    game.put("Scripts/A.SHADER", saved)
    assert look(game, with_face(Quake3, name="textures/it"))[1] == {"opaque", "unlit", "two-sided"}


@pytest.mark.parametrize("name", ['"old wall"', "wall(2)", "Стена", '"壁\N{IDEOGRAPHIC SPACE}1"'])
def test_names_in_a_script_may_have_brackets_other_scripts_and_in_quotes_spaces(game, name):
    game.put(name.strip('"') + ".PNG", BLUE)
    game.put("scripts/a.shader", f"{name} {{ {{ map {name}\nrgbGen const (1 0 0.5) }} }}")
    material, _ = look(game, with_face(Quake3, name=name.strip('"')))
    assert (material.texture.pixels[0, 0, 2], material.color) == (255, (1, 0, 0.5, 1))


def test_a_shader_and_a_sky_box_are_made_once_however_often_they_are_named(game):
    game.put("box_up.png", BLUE)
    game.put(
        "scripts/a.shader", "a { skyParms box }\nb { skyParms box }\nc { { map wall\ntcMod scale 2 2 } }"
    )
    level = Quake3()
    for name in ("a", "b", "c", "C.tga"):
        level.face(name=name)
    document = game.read(level)
    assert sorted(document.names[1:]) == ["C.tga", "a", "b", "c"]
    assert len({id(material.texture) for _, material in document.models}) == 2
