// One triangle that covers the target, for passes that turn one texture into another.

@group(0) @binding(0) var source: texture_2d<f32>;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Pixel {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn texel(place: vec2i) -> vec4f {
    return textureLoad(source, clamp(place, vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}
