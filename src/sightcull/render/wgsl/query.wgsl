// A box that is tested against the picture's depth: as triangles, or with RAYS as a ray from each pixel.

struct Box {
    @location(0) low: vec4f,
    @location(1) high: vec4f,
}

#if RAYS
struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
    @location(1) @interpolate(flat, either) low: vec3f,
    @location(2) @interpolate(flat, either) high: vec3f,
}

struct Hit {
    @builtin(frag_depth) depth: f32,
    @location(0) unused: vec4f,
}

@vertex
fn cover(box: Box, @builtin(vertex_index) index: u32) -> Pixel {
    let place = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Pixel(vec4f(place, 0.5, 1.0), place, box.low.xyz, box.high.xyz);
}

@fragment
fn trace(pixel: Pixel) -> Hit {
    let lens = view.projection;
    let across = view.right * (pixel.place.x / lens[0].x) + view.up * (pixel.place.y / lens[1].y);
    let origin = across * (1.0 - view.perspective);
    let way = across * view.perspective - view.back;  // one step is one metre of depth
    let steps = 1.0 / select(way, vec3f(1e-8), abs(way) < vec3f(1e-8));
    let to_low = (pixel.low - origin) * steps;
    let to_high = (pixel.high - origin) * steps;
    let ins = min(to_low, to_high);
    let outs = max(to_low, to_high);
    let near = (lens[3].z - lens[3].w) / (lens[2].z - lens[2].w);
    let entry = max(max(ins.x, ins.y), max(ins.z, near));
    let clip = lens * vec4f(0.0, 0.0, -entry, 1.0);
    if entry > min(min(outs.x, outs.y), outs.z) || clip.z < 0.0 {
        discard;
    }
    return Hit(min(clip.z / clip.w, 1.0), vec4f(0.0));
}
#else
// For each axis, a bit for each of the 14 corners of one strip round a cube.
const STRIP = vec3u(0x287Au, 0x02AFu, 0x31E3u);

@vertex
fn place(box: Box, @builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return to_clip(select(box.low.xyz, box.high.xyz, (STRIP & vec3u(1u << index)) != vec3u(0u)));
}

@fragment
fn touch() -> @location(0) vec4f {
    return vec4f(0.0);
}
#endif
