// Starts a shadow map as a copy of another in the atlas. WebGPU cannot copy into a depth texture.

@group(0) @binding(0) var atlas: texture_2d<u32>;

struct Cover {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) corner: vec2u,
}

// Above its lowest two bits, the vertex's number has that map's corner, as a byte for each axis.
@vertex
fn cover(@builtin(vertex_index) number: u32) -> Cover {
    let place = vec2f(f32(number & 1u), f32((number >> 1u) & 1u)) * 4.0 - 1.0;
    let corner = vec2u((number >> 2u) & 0xFFu, number >> 10u) * u32(SMALLEST_MAP);
    return Cover(vec4f(place, 0.5, 1.0), corner);
}

struct Texel {
#if COLOR_COPY
    @location(0) closeness: u32,
#endif
    @builtin(frag_depth) depth: f32,
}

@fragment
fn copy(pixel: Cover) -> Texel {
    let closeness = textureLoad(atlas, pixel.corner + vec2u(pixel.position.xy), 0).x;
    var texel: Texel;
#if COLOR_COPY
    texel.closeness = closeness;
#endif
    texel.depth = bitcast<f32>(closeness);
    return texel;
}
