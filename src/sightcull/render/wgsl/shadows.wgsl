// How much of a light gets past the casters in its shadow maps.
//
// A map holds a caster's closeness to the light: 1 at `near`, and 0 where there is none. All is worked out in
// the map's own texels, so its place in the atlas changes no bit. With these numbers, nothing is compared
// that is further than 2.93 + 1.12 bias texels from the way to the light, which is within `footprint`.

#if SHADOWS
const LEAST_LIFT = 0.08;  // texels along the normal; it covers rounding
const LIFT = 1.0;  // and for each unit of bias
// Texels towards the light, for each unit of bias. More leaks under thin walls, and less darkens corners.
const PUSH = 0.25;
const NO_MAP = 0xFFFFu;

@group(0) @binding(4) var atlas: texture_2d<u32>;
@group(0) @binding(5) var gatherer: sampler;

// A shaded point, and the surface there as the maps have it.
struct Receiver {
    position: vec3f,
    plane: vec3f,  // the triangle's own normal, on the side that is seen
    lift: vec3f,  // out of that plane, and smooth where the mesh is
#if BILLBOARD
    card: vec4f,  // the billboard's origin and size
#endif
}

fn receiver_on(position: vec3f, plane: vec3f, normal: vec3f) -> Receiver {
    var receiver: Receiver;
    receiver.position = position;
    receiver.plane = select(normal, plane, dot(plane, plane) > 0.5);  // pixels can round to one position
    receiver.lift = normal + receiver.plane * max(0.5 - dot(normal, receiver.plane), 0.0);
    return receiver;
}

#if BILLBOARD
// A billboard casts turned to the light, and so would shade half of itself. Its points go towards the light
// until they are in front of that caster. The light is in direction `from_origin` from its origin.
fn before_own_caster(receiver: Receiver, towards_light: vec3f, from_origin: vec3f) -> Receiver {
    let facing = turned_to(from_origin)[2];
    let behind = max(dot(receiver.card.xyz - receiver.position, facing), 0.0);
    let way = min(behind / max(dot(towards_light, facing), 1e-6), receiver.card.w);
    return receiver_on(receiver.position + towards_light * way, facing, facing);
}
#endif

// A point that is lifted off its surface, as a map sees it.
struct Probe {
    map: u32,  // its corner in the atlas, as a byte for each axis
    size: f32,
    place: vec2f,  // in texels from the middle, to the right and down
    closeness: f32,
    texel_closeness: f32,  // what a step of one texel towards the light adds
    height: f32,  // over the receiver's plane, in texels
    slope: vec2f,  // what a step of one texel to the right or down adds to that
}

// The weights of a square of four texels in the order of a gather, and those weights times what they block.
fn weigh(probe: Probe, uv: vec2f, tents: vec4f, rises: vec4f) -> mat2x4f {
    // What lies under the receiver's own plane is left out. Counted as dark it is acne, and as lit a leak.
    let weights = tents.xyyx * tents.wwzz * saturate(rises.xyyx + rises.wwzz);
    let casters = bitcast<vec4f>(textureGather(0, atlas, gatherer, uv));
    return mat2x4f(weights, weights * saturate((casters - probe.closeness) * (2.0 / probe.texel_closeness)));
}

// A tent over 4x4 texels. It is exactly 0 if they hold nothing that is nearer to the light.
fn blocked(probe: Probe) -> f32 {
    let half = 0.5 * probe.size;
    let place = clamp(probe.place, vec2f(2.0 - half), vec2f(half - 2.0));
    let first = floor(place - 1.5);
    let steps = vec4f(0.5, 1.5, 2.5, 3.5);
    let across = 2.0 - abs(steps + (first.x - place.x));
    let down = 2.0 - abs(steps + (first.y - place.y));
    let rise_across = (steps + (first.x - probe.place.x)) * probe.slope.x + probe.height;
    let rise_down = (steps + (first.y - probe.place.y)) * probe.slope.y;

    let corner = vec2f(vec2i(i32(probe.map & 0xFFu), i32(probe.map >> 8u))) * SMALLEST_MAP + half + first;
    let uvs = (corner.xyxy + vec4f(1.0, 1.0, 3.0, 3.0)) / vec2f(textureDimensions(atlas)).xyxy;
    let sums = weigh(probe, uvs.xy, vec4f(across.xy, down.xy), vec4f(rise_across.xy, rise_down.xy))
        + weigh(probe, uvs.zy, vec4f(across.zw, down.xy), vec4f(rise_across.zw, rise_down.xy))
        + weigh(probe, uvs.xw, vec4f(across.xy, down.zw), vec4f(rise_across.xy, rise_down.zw))
        + weigh(probe, uvs.zw, vec4f(across.zw, down.zw), vec4f(rise_across.zw, rise_down.zw));
    let share = dot(sums[1], vec4f(1.0)) / max(dot(sums[0], vec4f(1.0)), 1e-9);
    // A quotient of equal numbers may be a little under 1, which a bright light would show.
    return select(saturate(share * 1.00001), 0.0, probe.map == NO_MAP);
}

// From a receiver to its probe, in texels.
fn probe_offset(receiver: Receiver, towards_light: vec3f, bias: f32) -> vec3f {
    return receiver.lift * (LEAST_LIFT + LIFT * bias) + towards_light * (PUSH * bias);
}
#endif

#if SUN_SHADOWS
// `sun` counts those that have shadows.
fn sun_share(shaded: Receiver, towards_light: vec3f, sun: u32) -> f32 {
#if BILLBOARD
    let receiver = before_own_caster(shaded, towards_light, towards_light);
#else
    let receiver = shaded;
#endif
    let first = SUN_ROWS * sun;
    let depth = vec4f(-dot(shaded.position, view.back));
    let ends = light_row(first + 1u);
    let kept = select(vec4f(1.0), (ends - depth) * light_row(first + 2u), depth > light_row(first + 3u));
    let held = select(vec4f(0.0), saturate(kept), (light_row(first) <= depth) & (depth <= ends));
    let rest = 1.0 - held;
    var shares = held * vec4f(1.0, rest.x, rest.x * rest.y, rest.x * rest.y * rest.z);
    var dark = 0.0;
    // A turn for each cascade that has a share, because software drivers run both sides of an `if`.
    if any(shares > vec4f(0.0)) {
        loop {
            let places = select(vec4u(3u), PLACES, shares > vec4f(0.0));
            let place = min(min(places.x, places.y), places.z);
            let chosen = PLACES == vec4u(place);
            let share = dot(select(vec4f(0.0), shares, chosen), vec4f(1.0));
            dark += share * cascade_blocked(receiver, towards_light, first + 4u + 4u * place);
            shares = select(shares, vec4f(0.0), chosen);
            if !any(shares > vec4f(0.0)) {
                break;
            }
        }
    }
    return saturate(1.0 - dark);
}

fn cascade_blocked(receiver: Receiver, towards_light: vec3f, row: u32) -> f32 {
    let right = light_row(row);
    let down = light_row(row + 1u);
    let closeness = light_row(row + 2u);
    let words = light_words(row + 3u);
    let texel = bitcast<f32>(words.z);
    let offset = probe_offset(receiver, towards_light, bitcast<f32>(words.w));
    let point = vec4f(receiver.position + offset * texel, 1.0);

    var probe: Probe;
    probe.size = f32(i32(words.y));
    let home = vec4f(receiver.position, 1.0);
    let inside = max(abs(dot(right, home)), abs(dot(down, home))) < 0.5 * probe.size;
    probe.map = select(NO_MAP, words.x, inside);
    probe.place = vec2f(dot(right, point), dot(down, point));
    probe.closeness = max(dot(closeness, point), 0.0) * (1.0 + 0x1p-21f);  // a deep map rounds by texels
    probe.texel_closeness = dot(closeness.xyz, towards_light) * texel;
    probe.height = dot(offset, receiver.plane);
    probe.slope = vec2f(dot(right.xyz, receiver.plane), dot(down.xyz, receiver.plane)) * texel;
    return blocked(probe);
}
#endif

#if LAMP_SHADOWS
// `lamp` is the texel where its rows start.
fn lamp_share(shaded: Receiver, towards_light: vec3f, position: vec3f, near: f32, lamp: vec2u) -> f32 {
#if BILLBOARD
    let receiver = before_own_caster(shaded, towards_light, position - shaded.card.xyz);
#else
    let receiver = shaded;
#endif
    let right = lamp_row(lamp, 3u);  // and a texel's width at a depth of 1
    let up = lamp_row(lamp, 4u);  // and the bias
    let back = cross(right.xyz, up.xyz);
    let words = textureLoad(lights, lamp + vec2u(5u, 0u), 0);

    // The faces of FACE_AXES come in pairs: along Z, X and Y.
    let way = receiver.position - position;
    let local = way * mat3x3f(right.xyz, up.xyz, back);
    let reach = abs(local);
    let cube = words.w > 0xFFFFu;
    let along_y = cube & (reach.y > max(reach.x, reach.z));
    let along_x = cube & !along_y & (reach.x > reach.z);
    let ahead = select(select(local.z, local.x, along_x), local.y, along_y);
    let second = cube & (ahead > 0.0);
    let sign = select(-1.0, 1.0, second);
    let face_right = select(select(right.xyz * -sign, back * sign, along_x), right.xyz, along_y);
    let face_down = -select(up.xyz, back * sign, along_y);
    let face_ahead = select(select(back, right.xyz, along_x), up.xyz, along_y) * sign;
    let pair = select(select(words.x, words.y, along_x), words.z, along_y);

    let offset = probe_offset(receiver, towards_light, up.w) * (abs(ahead) * right.w);
    let point = way + offset;
    let inverse_depth = 1.0 / max(dot(point, face_ahead), near);
    let texels_a_metre = inverse_depth / right.w;
    var probe: Probe;
    probe.map = select(pair & 0xFFFFu, pair >> 16u, second);
    probe.size = f32(i32(words.w & 0xFFFFu));
    probe.place = vec2f(dot(point, face_right), dot(point, face_down)) * texels_a_metre;
    probe.closeness = near * inverse_depth;
    probe.texel_closeness = probe.closeness * right.w;
#if GL_DEPTH
    probe.closeness += 0x1p-23f;  // GL rounds every depth as coarsely as one near 1
#endif
    probe.height = dot(offset, receiver.plane) * texels_a_metre;
    probe.slope = vec2f(dot(face_right, receiver.plane), dot(face_down, receiver.plane));
    return 1.0 - blocked(probe);
}
#endif
