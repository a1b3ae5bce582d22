// Premultiplied colour to what the target wants.
// Smoothing follows the idea of FXAA (Lottes 2009): find the stair that a pixel is on, and blend across the
// edge by the share of the pixel that a straight line through the stair's ends would cut off.

@group(0) @binding(1) var stretching: sampler;

// Pixels searched each way along an edge. Longer stairs are smoothed near their ends only.
const REACH = 12;

// Roughly as the eye sees it. Alpha counts, so that black has an edge against transparency.
fn brightness(place: vec2i) -> f32 {
    let color = texel(place);
    return sqrt(dot(color.rgb, vec3f(0.3, 0.55, 0.15))) + 0.25 * color.a;
}

// How far the edge between `place` and `place + across` runs, and how its mean brightness changes there.
fn edge_end(place: vec2i, along: vec2i, across: vec2i, mean: f32, jump: f32) -> vec2f {
    var change = 0.0;
    var steps = 0;
    while steps < REACH && abs(change) < 0.25 * jump {
        steps++;
        let next = place + along * steps;
        change = 0.5 * (brightness(next) + brightness(next + across)) - mean;
    }
    return vec2f(f32(steps) - 0.5, select(change, 0.0, abs(change) < 0.25 * jump));
}

fn smoothed(place: vec2i) -> vec4f {
    let here = brightness(place);
    // Left, right, above and below, relative to this pixel.
    let around = vec4f(
        brightness(place - vec2i(1, 0)),
        brightness(place + vec2i(1, 0)),
        brightness(place - vec2i(0, 1)),
        brightness(place + vec2i(0, 1)),
    ) - here;
    let jumps = abs(around);
    let jump = max(max(jumps.x, jumps.y), max(jumps.z, jumps.w));
    if jump < max(0.04, 0.08 * here) {
        return texel(place);
    }

    // At a stair's corner both axes jump alike, and the diagonal neighbours tell which way the edge runs.
    let falling = brightness(place + vec2i(1, 1)) - brightness(place - vec2i(1, 1));
    let rising = brightness(place + vec2i(1, -1)) - brightness(place - vec2i(1, -1));
    let sideways = abs(falling + rising) + 2.0 * (jumps.x + jumps.y);
    let level = abs(falling - rising) + 2.0 * (jumps.z + jumps.w) >= sideways;
    let pair = select(around.xy, around.zw, level);
    let forwards = abs(pair.y) > abs(pair.x);
    let difference = select(pair.x, pair.y, forwards);
    let along = select(vec2i(0, 1), vec2i(1, 0), level);
    let across = along.yx * select(-1, 1, forwards);

    let before = edge_end(place, -along, across, here + 0.5 * difference, abs(difference));
    let after = edge_end(place, along, across, here + 0.5 * difference, abs(difference));
    let nearer = select(after, before, before.x < after.x);
    // Only the pixels on the side that gives way at the nearer end are cut by the line.
    let stair = select(0.0, 0.5 - nearer.x / (before.x + after.x), nearer.y * difference > 0.0);
    // A diagonal's stairs are too short to measure. Two neighbours differ there, and one on a straight edge.
    let corner = 0.25 * saturate(abs(dot(around, vec4f(1.0))) / jump - 1.0);
    return mix(texel(place), texel(place + across), max(stair, corner));
}

@fragment
fn finish(pixel: Pixel) -> @location(0) vec4f {
#if STRETCH
    var color = textureSampleLevel(source, stretching, pixel.uv, 0.0);
#else
#if ANTIALIAS
    var color = smoothed(vec2i(pixel.position.xy));
#else
    var color = texel(vec2i(pixel.position.xy));
#endif
#endif
#if STRAIGHT_ALPHA
    let alpha = round(color.a * 255.0) / 255.0;
    color = select(vec4f(0.0), vec4f(color.rgb / max(color.a, 1e-6), alpha), alpha > 0.0);
#endif
#if PREMULTIPLY
    color = vec4f(color.rgb * color.a, color.a);
#endif
#if OPAQUE
    color.a = 1.0;
#endif
#if ENCODE_SRGB
    color = vec4f(to_srgb(saturate(color.rgb)), color.a);
#endif
    return color;
}
