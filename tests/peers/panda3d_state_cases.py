"""States, effects, kinds of node, shadows and display regions."""

import runpy

import numpy as np
import pytest
from panda3d import core
from peers.manual import REPOSITORY, run_page
from peers.panda3d_stage import BEHIND_WALL, IN_SIGHT, SIZE, Stage, card, model, window

import sightcull as sc

_VERTEX = """#version 120
uniform mat4 p3d_ModelViewProjectionMatrix;
void main() { gl_Position = p3d_ModelViewProjectionMatrix * (gl_Vertex - vec4(0, %d, 0, 0)); }"""
_WHITE = "#version 120\nvoid main() { gl_FragColor = vec4(1); }"


def shader(pull=0):
    return core.Shader.make(core.Shader.SL_GLSL, _VERTEX % pull, _WHITE)


def _see_through(wall):
    wall.set_transparency(True)
    wall.set_alpha_scale(0.5)


def _clip(wall):
    wall.set_clip_plane(wall.attach_new_node(core.PlaneNode("", core.Plane(1, 0, 0, 0))))


NOT_SOLID = {
    "blended": _see_through,
    "clipped": _clip,
    "from behind": lambda wall: wall.set_h(180),
    "mirrored": lambda wall: wall.set_sx(-1),
    "reversed": lambda wall: wall.set_attrib(core.CullFaceAttrib.make_reverse()),
    "cut out": lambda wall: wall.set_attrib(core.AlphaTestAttrib.make(core.AlphaTestAttrib.M_less, 0.5)),
    "no depth": lambda wall: wall.set_depth_write(False),
    "no colour": lambda wall: wall.set_attrib(core.ColorWriteAttrib.make(0)),
    "wireframe": lambda wall: wall.set_render_mode_wireframe(),
    "shader": lambda wall: wall.set_shader(shader(-9)),
    "inherited": lambda wall: wall.get_parent().set_depth_write(False),
    "scissored": lambda wall: wall.set_scissor(0, 0.5, 0, 1),
    "scissored above": lambda wall: wall.get_parent().set_scissor(0, 0.5, 0, 1),
    "geom": lambda wall: wall.node().set_geom_state(0, core.RenderState.make(core.DepthWriteAttrib.make(0))),
}


@pytest.fixture
def stage():
    with Stage() as stage:
        yield stage


@pytest.mark.parametrize("name", NOT_SOLID)
def test_a_wall_that_is_not_solid_hides_nothing(stage, name):
    stage.add(BEHIND_WALL).set_bin("fixed", 0)
    stage.wall.reparent_to(stage.root.attach_new_node("group"))
    stage.culler.set_occluder(stage.wall, True)
    assert stage.counts() == (1, 0, 1)
    NOT_SOLID[name](stage.wall)
    assert stage.counts() == (2, 0, 0)


def test_sides_follow_the_state_and_an_inverted_window(stage):
    stage.add(BEHIND_WALL)
    for inverted in (True, False):
        stage.window.inverted = inverted
        for heading, two_sided in ((0, False), (180, False), (180, True)):
            stage.wall.set_h(heading)
            stage.wall.set_two_sided(two_sided)
            assert stage.check().culled_occlusion == (two_sided or not heading)


def _line(_):
    segments = core.LineSegs()
    segments.set_thickness(9)
    segments.draw_to(0, 0, 0)
    segments.draw_to(0, 0, 1)
    return segments.create()


def _text(_):
    text = core.TextNode("")
    text.text = "A"
    return text


def _levels(cube):
    levels = core.LODNode("")
    levels.add_switch(100, 0)
    levels.add_child(cube.node().make_copy())
    return levels


def _edited(edit):
    def make(cube):
        edit(copy := core.NodePath(cube.node().make_copy()))
        return copy.node()

    return make


NOT_UNDERSTOOD = {
    "line": _line,
    "text": _text,
    "levels": _levels,
    "billboard": _edited(core.NodePath.set_billboard_point_eye),
    "compass": _edited(core.NodePath.set_compass),
    "no depth test": _edited(lambda cube: cube.set_depth_test(False) or cube.set_bin("fixed", 0)),
    "depth offset": _edited(lambda cube: cube.set_depth_offset(1)),
    "shader": _edited(lambda cube: cube.set_shader(shader(5))),
    "endless": _edited(lambda cube: cube.node().set_bounds(core.OmniBoundingVolume())),
}


@pytest.mark.parametrize("name", NOT_UNDERSTOOD)
def test_what_is_not_understood_is_drawn(stage, name):
    stage.add((1, 8, 0))
    stage.root.attach_new_node(NOT_UNDERSTOOD[name](stage.cube)).set_pos(BEHIND_WALL)
    stage.picture()
    assert stage.geoms_drawn() == 2
    assert stage.counts() == (2, 0, 1)


def test_a_mask_that_writes_only_depth_turns_occlusion_off(stage):
    stage.add(BEHIND_WALL).set_bin("background", 0)
    mask = stage.add(IN_SIGHT)
    mask.set_attrib(core.ColorWriteAttrib.make(0))
    mask.set_bin("background", 1)
    assert stage.counts() == (3, 0, 0)
    mask.hide()
    assert stage.counts() == (1, 0, 1)


@pytest.mark.parametrize("trusted", [False, True])
def test_shaders_may_be_trusted(trusted):
    with Stage(trust_shaders=trusted) as stage:
        stage.add(BEHIND_WALL)
        stage.camera.node().initial_state = core.RenderState.make(core.ShaderAttrib.make(shader()))
        assert stage.check().culled_occlusion == trusted


def test_an_effect_on_the_root_leaves_all_to_panda3d(stage):
    stage.add(BEHIND_WALL)
    stage.root.set_scissor(0, 0.5, 0, 1)
    assert stage.counts() == (1, 0, 0) and stage.geoms_drawn() == 2


_SHADED = """#version 120
uniform struct { %s shadowMap; mat4 shadowViewMatrix; vec4 position; } p3d_LightSource[1];
varying vec4 place;
void main() { vec4 at = p3d_LightSource[0].shadowViewMatrix * place; gl_FragColor = vec4(vec3(%s), 1); }"""
_PLACED = """#version 120
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
varying vec4 place;
void main() {
    place = p3d_ModelViewMatrix * gl_Vertex;
    gl_Position = p3d_ModelViewProjectionMatrix * gl_Vertex;
}"""


@pytest.mark.parametrize("kind", [core.DirectionalLight, core.Spotlight, core.PointLight])
def test_unseen_casters_keep_their_shadows(stage, kind):
    light = stage.root.attach_new_node(kind("light"))
    light.node().set_shadow_caster(True, 128, 128)
    lookup = "sampler2DShadow", "shadow2DProj(p3d_LightSource[0].shadowMap, at).r"
    if kind is core.PointLight:
        lookup = "samplerCube", "fract(40 * textureCube(p3d_LightSource[0].shadowMap, at.xyz).r)"
    elif kind is core.DirectionalLight:
        light.node().get_lens().set_film_size(20, 20)
    floor = stage.add((0, 0, -2), card(60, 60))
    floor.set_p(-90)
    floor.set_light(light)
    floor.set_shader(core.Shader.make(core.Shader.SL_GLSL, _PLACED, _SHADED % lookup))
    caster = stage.add(IN_SIGHT)
    for place, light_place, culled in (((0, 0, 4), (0, -4, 10), (1, 0)), ((1.5, 8, 0), (-3, 9, 3), (0, 1))):
        caster.set_pos(place)
        light.set_pos(light_place)
        light.look_at(caster)
        stage.picture()  # Panda3D makes a light's map a frame late
        assert stage.counts()[1:] == culled
        caster.set_z(-50)
        assert np.count_nonzero((stage.picture() != stage.seen).any(axis=2)) > 5
    light.node().set_shadow_caster(False)


def _with_a_slit(stage):
    stage.wall.set_x(-2.5 + 0.005)
    stage.add((2.5 + 0.02, 5, 0), card(5, 4), color=(0.5, 0.5, 0.5))
    stage.add(BEHIND_WALL)


def test_a_slit_is_judged_at_each_size():
    with Stage(window((2 * SIZE[0], 2 * SIZE[1]))) as stage:
        _with_a_slit(stage)
        assert stage.check().culled_occlusion == 0
        stage.region.set_dimensions(0, 0.5, 0, 0.5)
        assert stage.check().culled_occlusion == 1
        second = stage.window.make_display_region(0.5, 1, 0, 1)
        second.camera = stage.camera
        assert stage.check().culled_occlusion == 0
        second.camera = stage.root.attach_new_node(core.Camera("other", stage.camera.node().get_lens()))
        second.camera.set_y(6)
        assert stage.check().culled_occlusion == 1
        stage.window.remove_display_region(second)


def test_multisampling_turns_occlusion_off():
    with Stage(window(samples=4)) as stage:
        stage.root.set_antialias(core.AntialiasAttrib.M_multisample)
        _with_a_slit(stage)
        assert stage.counts() == (3, 0, 0)


def test_a_loaded_model_hides_what_is_behind_it(stage):
    stage.wall.remove_node()
    ball = model(sc.sphere())
    ball.node().modify_geom(0).make_nonindexed(False)
    stage.add((0, 4, 0), ball).set_scale(4)
    stage.add(BEHIND_WALL, core.NodePath(core.Loader.get_global_ptr().load_sync("models/smiley")))
    stage.culler.set_occluder(stage.root, True)
    assert stage.counts() == (1, 0, 1)


def test_the_example_and_the_manual():
    core.load_prc_file_data("", "window-type offscreen\nwin-size 160 96")
    yard = runpy.run_path(str(REPOSITORY / "examples" / "panda3d_culling.py"))["Yard"](crates=400)
    for _ in range(3):
        yard.task_mgr.step()
    seen, stats = bytes(yard.win.get_screenshot().get_ram_image()), yard.culler.stats
    assert stats.drawn and stats.culled_frustum and stats.culled_occlusion
    yard.culler.close()
    yard.graphics_engine.render_frame()
    assert seen == bytes(yard.win.get_screenshot().get_ram_image())
    yard.destroy()
    assert run_page("panda3d.md")["stats"].culled_occlusion == 1
