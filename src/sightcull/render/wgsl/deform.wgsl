// Morphs and skins one vertex. `deform` is the whole interface, and reads neither the view nor the material.
//
// Bounds must allow for its rounding. With n targets in use, a coordinate is off by at most n + 10 roundings
// of what it would be if every position, offset, weight and matrix entry were replaced by its magnitude.

#if POSED
struct Point {
    position: vec3f,
    normal: vec3f,  // of any length, as is the tangent; they are left alone without NORMALS and TANGENTS
    tangent: vec3f,
    handedness: f32,  // -1 where the joints mirror the mesh
}

// The parts of `deformation`, as deformations.py lays them out. It starts with the joints of each vertex.
struct Contents {
    vertices: u32,
    targets: u32,
    weights: u32,
    positions: u32,
    normals: u32,
    tangents: u32,
}

@group(2) @binding(0) var poses: texture_2d<u32>;
@group(3) @binding(0) var<uniform> contents: Contents;
@group(3) @binding(1) var deformation: texture_2d<u32>;

fn pose_row(row: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(poses, wrapped(row, textureDimensions(poses).x), 0));
}

fn mesh_words(row: u32) -> vec4u {
    return textureLoad(deformation, wrapped(row, textureDimensions(deformation).x), 0);
}

fn mesh_row(row: u32) -> vec4f {
    return bitcast<vec4f>(mesh_words(row));
}

#if MORPHED
fn morph(rest: Point, vertex: u32, first_weight: u32) -> Point {
    var point = rest;
    for (var first = 0u; first < contents.targets; first += 4u) {
        let real = PLACES + first < vec4u(contents.targets);
        var weights = select(vec4f(0.0), pose_row(first_weight + first / 4u), real);
        // A turn for each weight that is not 0, because software drivers run both sides of an `if`.
        while any(weights != vec4f(0.0)) {
            let places = select(vec4u(3u), PLACES, weights != vec4f(0.0));
            let place = min(min(places.x, places.y), places.z);
            let weight = weights[place];
            weights = select(weights, vec4f(0.0), PLACES == vec4u(place));
            let row = (first + place) * contents.vertices + vertex;
            point.position += weight * mesh_row(contents.positions + row).xyz;
#if MORPHED_NORMALS
            point.normal += weight * mesh_row(contents.normals + row).xyz;
#endif
#if MORPHED_TANGENTS
            point.tangent += weight * mesh_row(contents.tangents + row).xyz;
#endif
        }
    }
    return point;
}
#endif

#if SKINNED
// The columns are the rows of the joint's matrix.
fn weighted_joint(row: u32, weight: f32) -> mat3x4f {
    if weight == 0.0 {
        return mat3x4f();  // also because the joint may be infinite
    }
    return mat3x4f(pose_row(row), pose_row(row + 1u), pose_row(row + 2u)) * weight;
}

fn four_joints(rows: vec4u, weights: vec4f) -> mat3x4f {
    return weighted_joint(rows.x, weights.x) + weighted_joint(rows.y, weights.y)
        + weighted_joint(rows.z, weights.z) + weighted_joint(rows.w, weights.w);
}

fn skin(rest: Point, vertex: u32, first_joint: u32) -> Point {
    let joints = mesh_words(vertex);
    let weights = contents.weights + vertex;
    var blend = four_joints(first_joint + 3u * (joints & vec4u(0xFFFFu)), mesh_row(weights));
#if EIGHT_INFLUENCES
    blend += four_joints(first_joint + 3u * (joints >> vec4u(16u)), mesh_row(weights + contents.vertices));
#endif
    var point = rest;
    point.position = vec4f(rest.position, 1.0) * blend;
    let axes = moderate(transpose(mat3x3f(blend[0].xyz, blend[1].xyz, blend[2].xyz)));
    // A flattened joint has a determinant of 0, give or take rounding, and must not count as mirrored.
    point.handedness = select(1.0, -1.0, dot(axes[0], cross(axes[1], axes[2])) < -1e-6);
#if NORMALS
    point.normal = cofactors(axes) * rest.normal * point.handedness;
#endif
#if TANGENTS
    point.tangent = axes * rest.tangent;
#endif
    return point;
}
#endif

// `vertex` is its index in the mesh. `pose` has the rows where its instance's joints and weights start.
fn deform(rest: Point, vertex: u32, pose: vec2u) -> Point {
    var point = rest;
#if MORPHED
    point = morph(point, vertex, pose.y);
#endif
#if SKINNED
    point = skin(point, vertex, pose.x);
#endif
    return point;
}
#endif
