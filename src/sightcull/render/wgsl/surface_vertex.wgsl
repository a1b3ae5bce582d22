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
#if TINTED
    @location(0) @interpolate(flat, either) color: vec4f,
#endif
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
#if SHADED_CARD
    @location(6) @interpolate(flat, either) card: vec4f,
#endif
#if FROM_SUN
    @location(7) closeness: f32,
#endif
}

// The right, up and back of a billboard that casts the shadow of a light in this direction.
fn turned_to(light: vec3f) -> mat3x3f {
    let back = direction(light);
    let overhead = dot(back.xz, back.xz) < 1e-12;
    let right = select(unit(vec3f(back.z, 0.0, -back.x)), vec3f(1.0, 0.0, 0.0), overhead);
#if UPRIGHT
    return mat3x3f(right, vec3f(0.0, 1.0, 0.0), vec3f(-right.z, 0.0, right.x));
#else
    return mat3x3f(right, cross(back, right), back);
#endif
}

fn billboard_axes(instance: Instance) -> mat3x3f {
    let axes = instance.axes;
#if CASTER
    let turned = turned_to(select(view.back, -instance.origin, view.perspective > 0.5));
    let right = select(turned[0], -turned[0], determinant(moderate(axes)) < 0.0);  // no batch is mirrored
    let up = turned[1];
#else
#if UPRIGHT
    let right = view.level_right;
    let up = vec3f(0.0, 1.0, 0.0);
#else
    let right = view.right;
    let up = view.up;
#endif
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
    let axes = billboard_axes(instance);
#else
    let axes = instance.axes;
#endif
    let position = axes * point.position + instance.origin;

    var out: Fragment;
    out.clip = to_clip(position);
#if FROM_SUN
    // Clamping each vertex to `near` would tilt a triangle that crosses it, so each texel is clamped.
    out.closeness = out.clip.z;
    out.clip.z = 0.5;
#endif
#if TINTED
    out.color = material.color * instance.color;
#endif
#if SHADED_CARD
    out.card = vec4f(instance.origin, length(axes[0]) + length(axes[1]));
#endif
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
