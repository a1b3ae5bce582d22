// Places one vertex of one instance.

#if MIRRORED
const HANDEDNESS = -1.0;
#else
const HANDEDNESS = 1.0;
#endif

struct Vertex {
    @location(0) position: vec3f,
#if NORMALS
    @location(1) normal: vec3f,
#endif
#if TANGENTS
    @location(2) tangent: vec4f,
#endif
#if UVS
    @location(3) uv: vec2f,
#endif
#if UVS2
    @location(4) uv2: vec2f,
#endif
#if COLORS
    @location(5) color: vec4f,
#endif
    @location(6) slot: u32,
#if POSED
    @location(7) pose: vec2u,
    @builtin(vertex_index) index: u32,
#endif
}

struct Fragment {
    // Invariant, so that a decal with another material gets exactly the depth of the surface under it.
    @builtin(position) @invariant clip: vec4f,
#if COLORS
    @location(0) color: vec4f,
#else
    @location(0) @interpolate(flat, either) color: vec4f,
#endif
#if LIT
    @location(1) position: vec3f,
#endif
#if NORMALS
    @location(2) normal: vec3f,
#endif
#if TANGENTS
    @location(3) tangent: vec4f,
#endif
#if TEXTURED
    @location(4) uvs: vec4f,
#endif
#if REVERSIBLE
    @location(5) handedness: f32,
#endif
}

fn billboard_axes(axes: mat3x3f) -> mat3x3f {
#if UPRIGHT
    let right = view.level_right;
    let up = vec3f(0.0, 1.0, 0.0);
#else
    let right = view.right;
    let up = view.up;
#endif
    return mat3x3f(right * (HANDEDNESS * length(axes[0])), up * length(axes[1]), vec3f(0.0));
}

#if POSED
fn point_of(vertex: Vertex) -> Point {
    var point = Point(vertex.position, vec3f(0.0), vec3f(0.0), 1.0);
#if NORMALS
    point.normal = vertex.normal;
#endif
#if TANGENTS
    point.tangent = vertex.tangent.xyz;
#endif
    return point;
}
#endif

@vertex
fn place(vertex: Vertex) -> Fragment {
#if POSED
    let point = deform(point_of(vertex), vertex.index, vertex.pose);
    let handedness = HANDEDNESS * point.handedness;
#else
    let point = vertex;
    let handedness = HANDEDNESS;
#endif
    let instance = load_instance(vertex.slot);
#if BILLBOARD
    let axes = billboard_axes(instance.axes);
#else
    let axes = instance.axes;
#endif
    let position = axes * point.position + instance.origin;

    var out: Fragment;
    out.clip = to_clip(position);
    out.color = material.color * instance.color;
#if COLORS
    out.color *= vertex.color;
#endif
#if LIT
    out.position = position;
#endif
#if NORMALS
    out.normal = direction(cofactors(moderate(axes)) * point.normal) * HANDEDNESS;
#endif
#if TANGENTS
    out.tangent = vec4f(direction(axes * point.tangent.xyz), vertex.tangent.w * handedness);
#endif
#if REVERSIBLE
    out.handedness = point.handedness;
#endif
#if UVS
    out.uvs = vertex.uv.xyxy;
#endif
#if UVS2
    out.uvs = vec4f(out.uvs.xy, vertex.uv2);
#endif
    return out;
}
