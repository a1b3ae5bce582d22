"""The yard in Panda3D: its own shadow buffers, with lenses that end at the lights' range, over a quadtree.

Its shader generator writes Cg, which Mesa does not run. The GLSL here is the least that shows a shadow: matt,
with one tap a light. The shadow passes do not run it.
"""

import time
from typing import Any

from panda3d import core

from benchmarks import panda, world
from benchmarks.lights import yard

_NEAR = 0.1
_CASTS = core.BitMask32.bit(1)
_VERTEX = """#version 150
uniform mat4 p3d_ModelViewProjectionMatrix, p3d_ModelViewMatrix;
uniform mat3 p3d_NormalMatrix;
in vec4 p3d_Vertex;
in vec3 p3d_Normal;
out vec3 place, normal;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    place = (p3d_ModelViewMatrix * p3d_Vertex).xyz;
    normal = p3d_NormalMatrix * p3d_Normal;
}"""
_FRAGMENT = f"""#version 150
uniform struct {{ vec4 color, position; samplerCube shadowMap; }} p3d_LightSource[{yard.LIGHTS}];
uniform mat4 p3d_ViewMatrixInverse;
in vec3 place, normal;
out vec4 color;
const float NEAR = {_NEAR}, FAR = {yard.RANGE};
vec3 lit(vec4 light, vec4 position, samplerCube map) {{
    vec3 way = position.xyz - place, outward = mat3(p3d_ViewMatrixInverse) * (0.2 * normal - way);
    float square = dot(way, way), depth = max(abs(outward.x), max(abs(outward.y), abs(outward.z)));
    if (square > FAR * FAR) return vec3(0);
    float open = step(FAR / (FAR - NEAR) * (1 - NEAR / depth), texture(map, outward).r);
    return light.rgb * open * max(dot(normal, normalize(way)), 0) / square;
}}
#define LIT(n) lit(p3d_LightSource[n].color, p3d_LightSource[n].position, p3d_LightSource[n].shadowMap)
void main() {{
    color = vec4(sqrt(0.02 + {" + ".join(f"LIT({number})" for number in range(yard.LIGHTS))}), 1);
}}"""


class Engine(panda.Engine):
    def __init__(self, layout: world.World) -> None:
        super().__init__(layout)
        card, half = core.CardMaker("ground"), layout.side / 2
        card.set_frame(-half, half, -half, half)
        ground = self.root.attach_new_node(card.generate())
        ground.set_pos_hpr((0, 0, yard.GROUND_HEIGHT), (0, -90, 0))
        ground.hide(_CASTS)
        self.lights = [self.root.attach_new_node(_point_light()) for _ in range(yard.LIGHTS)]
        for light in self.lights:
            self.root.set_light(light)
        self.root.set_shader(core.Shader.make(core.Shader.SL_GLSL, _VERTEX, _FRAGMENT))

    def whole_frame(self, frame: int, positions: Any) -> float:
        """In seconds. Unlike sightcull's, the picture is not read back."""
        self.frames, points = frame, [] if positions is None else panda.z_up(positions)
        start = time.perf_counter()
        self._move_camera()
        for light, point in zip(self.lights, points, strict=False):
            light.set_pos(point)
        panda.buffer().engine.render_frame()
        return time.perf_counter() - start

    def shadow_work(self) -> tuple[int, int]:
        """The last frame's passes, and the geoms that their culling handed over to be drawn."""
        buffers = [light.node().get_shadow_buffer(panda.buffer().gsg) for light in self.lights]
        faces = [face for each in buffers for face in each.active_display_regions if face.camera]
        graphs = [core.NodePath(face.make_cull_result_graph()) for face in faces]
        drawn = [path.node() for graph in graphs for path in graph.find_all_matches("**/+GeomNode")]
        return len(faces), sum(node.get_num_geoms() for node in drawn)

    def close_view(self) -> None:
        for light in self.lights:
            light.node().set_shadow_caster(False)
        super().close_view()


def _point_light() -> Any:
    light = core.PointLight("lamp")
    light.set_shadow_caster(True, yard.SHADOW_SIZE, yard.SHADOW_SIZE)
    light.color = (10, 10, 10, 1)
    for plain in (core.ShaderAttrib.make_off().set_shader_off(1), core.LightAttrib.make_all_off()):
        light.initial_state = light.initial_state.set_attrib(plain, 1)
    light.max_distance, light.camera_mask = yard.RANGE, _CASTS
    for face in range(6):
        light.get_lens(face).set_near_far(_NEAR, yard.RANGE)
    return light
