// The mean of the area that a texel covers in the level above: 2 texels a side, or parts of 3 if that is odd.
// An sRGB texture is decoded when it is read and encoded when it is written, so its mean is of linear light.

// A region is a corner and a size, as fractions of the texture. At each level a change spreads to the texels
// that it touches, by less than one of them; over all levels that adds up to less than two of the last.
@vertex
fn surround(@builtin(vertex_index) number: u32, @location(0) region: vec4f) -> Pixel {
    let corner = vec2f(f32(number & 1u), f32(number >> 1u));
    let margin = 2.0 / vec2f(max(textureDimensions(source) / 2u, vec2u(1u)));
    let uv = saturate(region.xy - margin + corner * (region.zw + 2.0 * margin));
    return Pixel(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn weights(place: i32, size: i32) -> vec3f {
    let half = f32(size / 2);
    let odd = vec3f(half - f32(place), half, f32(place) + 1.0) / f32(size);
    return select(vec3f(0.5, 0.5, 0.0), odd, size % 2 == 1);
}

@fragment
fn halve(pixel: Pixel) -> @location(0) vec4f {
    let size = vec2i(textureDimensions(source));
    let place = vec2i(pixel.position.xy);
    let across = weights(place.x, size.x);
    let down = weights(place.y, size.y);
    var sum = vec4f(0.0);
    for (var y = 0; y < 2 + size.y % 2; y++) {
        for (var x = 0; x < 2 + size.x % 2; x++) {
            sum += texel(2 * place + vec2i(x, y)) * (across[x] * down[y]);
        }
    }
    return sum;
}
