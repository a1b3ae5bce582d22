// Colours one pixel of a piece, in premultiplied sRGB values.
// Every variant must give a piece the same bits, so this works in integers: positions in 256ths of a texel,
// and colours as products of two bytes.

@group(0) @binding(0) var spans: texture_2d<u32>;
@group(0) @binding(1) var sheet_1: texture_2d<u32>;
@group(0) @binding(2) var sheet_2: texture_2d<u32>;
@group(0) @binding(3) var sheet_3: texture_2d<u32>;
@group(0) @binding(4) var sheet_4: texture_2d<u32>;
@group(0) @binding(5) var sheet_5: texture_2d<u32>;
@group(0) @binding(6) var sheet_6: texture_2d<u32>;
@group(0) @binding(7) var sheet_7: texture_2d<u32>;
@group(0) @binding(8) var sheet_8: texture_2d<u32>;
@group(0) @binding(9) var gathering: sampler;

const REPEAT = vec2u(1u);
const MIRROR = vec2u(2u);

// What a piece may read of its sheet, and how.
struct Reading {
    first: vec2i,
    stop: vec2i,
    end: vec2i,  // of the image
    wrap: vec2u,
    smoothly: bool,
    slot: u32,
}

fn unpair(word: u32) -> vec2i {
    return vec2i(vec2u(word & 0xFFFFu, word >> 16u));
}

fn premultiplied(word: u32) -> vec4u {
    return vec4u(word & 255u, (word >> 8u) & 255u, (word >> 16u) & 255u, 255u) * (word >> 24u);
}

// The texel at `place`, four times over, or with GATHER the four that start there.
fn fetch(sheet: texture_2d<u32>, place: vec2i, level: u32) -> vec4u {
#if GATHER
    return textureGather(0, sheet, gathering, vec2f(place + 1) / vec2f(textureDimensions(sheet)));
#else
    return textureLoad(sheet, place, i32(level)).xxxx;
#endif
}

fn words_at(slot: u32, place: vec2i, level: u32) -> vec4u {
    var words = vec4u(0xFFFFFFFFu);
#if SLOTS_1
    if slot == 1u { words = fetch(sheet_1, place, level); }
#endif
#if SLOTS_2
    if slot == 2u { words = fetch(sheet_2, place, level); }
#endif
#if SLOTS_4
    if slot == 3u { words = fetch(sheet_3, place, level); }
    if slot == 4u { words = fetch(sheet_4, place, level); }
#endif
#if SLOTS_8
    if slot == 5u { words = fetch(sheet_5, place, level); }
    if slot == 6u { words = fetch(sheet_6, place, level); }
    if slot == 7u { words = fetch(sheet_7, place, level); }
    if slot == 8u { words = fetch(sheet_8, place, level); }
#endif
    return words;
}

fn between(one: vec4u, other: vec4u, share: u32) -> vec4u {
    return (one * (256u - share) + other * share + 128u) >> vec4u(8u);
}

// Dropping the last bit stops a compiler from fusing or reordering the operations on either side.
fn settled(value: vec2f) -> vec2f {
    return bitcast<vec2f>(bitcast<vec2u>(value) & vec2u(0xFFFFFFFEu));
}

fn position_in_sheet(fragment: Fragment, pixel: vec2i) -> vec2i {
    let slopes = bitcast<vec4f>(fragment.slopes);
    let steps = vec2f(pixel - unpair(fragment.start_anchor_base.z));
    let change = settled(settled(slopes.xy * steps.x) + settled(slopes.zw * steps.y));
    let offset = floor(bitcast<vec2f>(fragment.start_anchor_base.xy) + change);
    return unpair(fragment.start_anchor_base.w) * 256 + vec2i(clamp(offset, vec2f(-0x1p29f), vec2f(0x1p29f)));
}

fn wrapped(reading: Reading, position: vec2i) -> vec2i {
    let start = reading.first * 256;
    let size = reading.stop * 256 - start;
    let period = select(size, 2 * size, reading.wrap == MIRROR);
    // Dividing integers is slow. The quotient of floats may be one off, which is then made good.
    var rest = position - start - period * vec2i(floor(vec2f(position - start) / vec2f(period)));
    rest = select(select(rest, rest - period, rest >= period), rest + period, rest < vec2i(0));
    rest = select(rest, period - rest - i32(!reading.smoothly), rest >= size);
    return select(start + rest, position, reading.wrap == vec2u(0u));
}

// The first and last texel of a level that are made of readable ones alone (see flat_mipmap.wgsl).
fn texels_at(reading: Reading, level: u32) -> vec4i {
    let shift = vec2u(level);
    let first = -(-reading.first >> shift);
    let stop = min(reading.stop >> shift, (reading.end >> shift) - vec2i(reading.stop != reading.end));
    return vec4i(first, max(first, stop - 1));
}

fn bounded(reading: Reading, place: vec2i, texels: vec4i) -> vec2i {
    let clamped = clamp(place, texels.xy, texels.zw);
#if WRAPS
    return select(clamped, texels.xy + texels.zw - clamped, (reading.wrap == REPEAT) & (clamped != place));
#else
    return clamped;
#endif
}

fn filtered(reading: Reading, position: vec2i, level: u32, texels: vec4i) -> vec4u {
    let here = position >> vec2u(level);
#if LINEAR
    let corner = select(here & vec2i(-256), here - 128, reading.smoothly);
    let low = bounded(reading, corner >> vec2u(8u), texels);
    let high = bounded(reading, (corner >> vec2u(8u)) + 1, texels);
    let share = select(vec2u(corner & vec2i(255)), vec2u(0u), low == high);
#if GATHER
    let words = words_at(reading.slot, low, level).wzxy;
#else
    let words = vec4u(
        words_at(reading.slot, low, level).x,
        words_at(reading.slot, vec2i(high.x, low.y), level).x,
        words_at(reading.slot, vec2i(low.x, high.y), level).x,
        words_at(reading.slot, high, level).x,
    );
#endif
    let above = between(premultiplied(words.x), premultiplied(words.y), share.x);
    let below = between(premultiplied(words.z), premultiplied(words.w), share.x);
    return between(above, below, share.y);
#else
    return premultiplied(words_at(reading.slot, bounded(reading, here >> vec2u(8u), texels), level).x);
#endif
}

fn sampled(fragment: Fragment, pixel: vec2i) -> vec4u {
    let look = fragment.clip_spans_color_look.w;
    let reading = Reading(
        unpair(fragment.first_stop_end_clip.x),
        unpair(fragment.first_stop_end_clip.y),
        unpair(fragment.first_stop_end_clip.z),
        vec2u(look >> 4u, look >> 6u) & vec2u(3u),
        (look & 1u) != 0u,
        look >> 20u,
    );
    var position = position_in_sheet(fragment, pixel);
#if WRAPS
    position = wrapped(reading, position);
#endif
#if MIPMAPS
    let steps = (look >> 8u) & 511u;
    let finer = steps >> 5u;
    let coarser = (steps + 31u) >> 5u;
    return between(
        filtered(reading, position, finer, texels_at(reading, finer)),
        filtered(reading, position, coarser, texels_at(reading, coarser)),
        (steps & 31u) * 8u,
    );
#else
    return filtered(reading, position, 0u, vec4i(reading.first, reading.stop - 1));
#endif
}

fn inside_clip(fragment: Fragment, pixel: vec2i) -> bool {
    let first = unpair(fragment.first_stop_end_clip.w);
    var inside = all((pixel >= first) & (pixel < unpair(fragment.clip_spans_color_look.x)));
#if SPANS
    let slanted = (fragment.clip_spans_color_look.w & 8u) != 0u;
    let place = select(0u, fragment.clip_spans_color_look.y + u32(pixel.y), inside & slanted);
    let span = unpair(textureLoad(spans, vec2u(place % 8192u, place / 8192u), 0).x);
    inside &= !slanted | ((pixel.x >= span.x) & (pixel.x < span.y));
#endif
    return inside;
}

@fragment
fn paint(fragment: Fragment) -> @location(0) vec4f {
    let pixel = vec2i(fragment.position.xy);
    let tint = premultiplied(select(0u, fragment.clip_spans_color_look.z, inside_clip(fragment, pixel)));
    let product = (sampled(fragment, pixel) * tint) >> vec4u(1u);
    return vec4f(vec4i(product)) * (2.0 / (65025.0 * 65025.0));
}
