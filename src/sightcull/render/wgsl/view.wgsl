// The camera, the lights and the instances. Positions have the world's axes and the eye as their origin.

const PLACES = vec4u(0u, 1u, 2u, 3u);

struct Sun {
    towards_light: vec3f,
    illuminance: vec3f,
}

struct View {
    projection: mat4x4f,
    right: vec3f,
    up: vec3f,
    back: vec3f,
    level_right: vec3f,
    eye_offset: vec3f,
    perspective: f32,  // 0 for an orthographic lens
    eye_cell: vec3i,
    sky: vec3f,
    ground: vec3f,
#if SUNS
    suns: array<Sun, SUN_COUNT>,  // those with shadows come first
#endif
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var records: texture_2d<u32>;

struct Instance {
    axes: mat3x3f,
    origin: vec3f,
    color: vec4f,
}

fn load_instance(slot: u32) -> Instance {
    let first = vec2u((slot % 1024u) * 4u, slot / 1024u);
    let x = bitcast<vec4f>(textureLoad(records, first, 0));
    let y = bitcast<vec4f>(textureLoad(records, first + vec2u(1u, 0u), 0));
    let z = bitcast<vec4f>(textureLoad(records, first + vec2u(2u, 0u), 0));
    let rest = textureLoad(records, first + vec2u(3u, 0u), 0);
    let cells = bitcast<vec3i>(rest.xyz) - view.eye_cell;
    let origin = vec3f(cells) * CELL_METRES + (vec3f(x.w, y.w, z.w) - view.eye_offset);
    let color = unpack4x8unorm(rest.w);
    return Instance(transpose(mat3x3f(x.xyz, y.xyz, z.xyz)), origin, vec4f(to_linear(color.rgb), color.a));
}

fn to_clip(position: vec3f) -> vec4f {
    var clip = view.projection * vec4f(position * mat3x3f(view.right, view.up, view.back), 1.0);
#if GL_DEPTH
    // GL clips 2z - w against -w. That sum would round a vertex that lies well behind the far plane, and so
    // may have been culled, on to the plane, where it is drawn.
    clip.z = select(clip.z, min(clip.z, clip.w * -0x1p-22f), clip.z < 0.0);
#endif
    return clip;
}

// A table's width is a power of two, so its exponent saves a division.
fn wrapped(row: u32, width: u32) -> vec2u {
    return vec2u(row & (width - 1u), row >> ((bitcast<u32>(f32(width)) >> 23u) - 127u));
}

fn largest(vector: vec3f) -> f32 {
    return max(max(abs(vector.x), abs(vector.y)), max(abs(vector.z), 1e-30));
}

// Scaled so that products of its entries neither overflow nor vanish.
fn moderate(axes: mat3x3f) -> mat3x3f {
    return axes * (1.0 / largest(abs(axes[0]) + abs(axes[1]) + abs(axes[2])));
}

// The inverse transpose times the determinant, which exists even where a scale is 0.
fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

// Unlike `normalize`, this takes any length, and leaves a zero vector zero.
fn direction(vector: vec3f) -> vec3f {
    return unit(vector / largest(vector));
}

// The same, cheaper, for a length that is known to be moderate.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-30));
}
