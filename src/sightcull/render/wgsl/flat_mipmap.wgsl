// A texel is the mean of the 2x2 above it, with colour weighted by alpha. An image's last takes its remainder
// too, so no texel reaches outside its own aligned block, and a patch can tell which ones are its own.

@group(0) @binding(0) var above: texture_2d<u32>;

struct Block {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) last_end_above: vec4i,  // of the image
}

@vertex
fn place(@builtin(vertex_index) number: u32, @location(0) rect: vec4i, @location(1) image: vec4i) -> Block {
    let corner = select(rect.xy, rect.zw, vec2u(number & 1u, number >> 1u) == vec2u(1u));
    let uv = vec2f(corner) / vec2f(max(textureDimensions(above) / 2u, vec2u(1u)));
    return Block(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), image);
}

@fragment
fn halve(block: Block) -> @location(0) vec4u {
    let place = vec2i(block.position.xy);
    let stop = select(2 * place + 2, block.last_end_above.zw, place == block.last_end_above.xy);
    var sum = vec4f(0.0);
    for (var y = 2 * place.y; y < stop.y; y++) {
        for (var x = 2 * place.x; x < stop.x; x++) {
            let color = unpack4x8unorm(textureLoad(above, vec2i(x, y), 0).x);
            sum += vec4f(color.rgb, 1.0) * color.a;
        }
    }
    let count = stop - 2 * place;
    return vec4u(pack4x8unorm(vec4f(sum.rgb / max(sum.a, 1e-6), sum.a / f32(count.x * count.y))));
}
