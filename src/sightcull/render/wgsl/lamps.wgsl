// The light of the lamps that reach a point. light_table.py lays out what is read here.

#if LIGHT_TABLE
@group(0) @binding(2) var lights: texture_2d<u32>;

fn light_words(row: u32) -> vec4u {
    return textureLoad(lights, wrapped(row, textureDimensions(lights).x), 0);
}

fn light_row(row: u32) -> vec4f {
    return bitcast<vec4f>(light_words(row));
}
#endif

#if LAMPS
const NO_LAMP = 0xFFFFFFFFu;
// The search lets through a little more than is lit, so that its own rounding never shows.
const SEARCH_SLACK = 1e-3;

// `Grid` of lamp_grid.py.
struct Grid {
    scale: vec3f,
    start: f32,
    counts: vec3f,
    knee: f32,
    first_cell: u32,  // a word of `lights`
}

@group(0) @binding(3) var<uniform> grid: Grid;

fn light_word(place: u32) -> u32 {
    let words = light_words(place >> 2u);
    let pair = select(words.xy, words.zw, (place & 2u) != 0u);
    return select(pair.x, pair.y, (place & 1u) != 0u);
}

// A lamp's rows are side by side.
fn lamp_row(lamp: vec2u, row: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(lights, lamp + vec2u(row, 0u), 0));
}

// The words that list the lamps of a point's cell: the first, and the one after the last.
fn cell_list(position: vec3f) -> vec2u {
    let seen = position * mat3x3f(view.right, view.up, -view.back);
    let across = seen.xy / select(1.0, max(seen.z, 1e-30), view.perspective > 0.5);
    let deep = log2(1.0 + max(seen.z - grid.start, 0.0) / grid.knee);
    let place = vec3f(across, deep) * grid.scale + vec3f(0.5 * grid.counts.xy, 0.0);
    let cell = floor(clamp(place, vec3f(0.0), grid.counts - 1.0));
    let word = grid.first_cell + u32(i32(cell.x + grid.counts.x * (cell.y + grid.counts.y * cell.z)));
    return vec2u(light_word(word), light_word(word + 1u));
}

// Takes lamps off the list up to one that may light the point, and gives its first row.
// Software drivers run both sides of an `if` and every turn that they enter, so loops end at their foot.
fn next_lamp(list: ptr<function, vec2u>, position: vec3f, normal: vec3f) -> u32 {
    var found = NO_LAMP;
    if (*list).x < (*list).y {
        loop {
            let row = light_word((*list).x);
            (*list).x += 1u;
            let lamp = wrapped(row, textureDimensions(lights).x);
            let ball = lamp_row(lamp, 0u);
            let cone = lamp_row(lamp, 1u);
            let way = ball.xyz - position;
            let square = dot(way, way);
            let distance = sqrt(square);
            let lit = (square * ball.w < 1.0 + SEARCH_SLACK)
                & (min(dot(way, cone.xyz) + cone.w * distance, dot(way, normal)) > -SEARCH_SLACK * distance);
            found = select(NO_LAMP, row, lit);
            if lit | ((*list).x >= (*list).y) {
                break;
            }
        }
    }
    return found;
}

// Exactly 0 where the lamp does not reach.
fn lamp_light(surface: Surface, row: u32) -> vec3f {
    let lamp = wrapped(row, textureDimensions(lights).x);
    let ball = lamp_row(lamp, 0u);
    let cone = lamp_row(lamp, 1u);
    let intensity = lamp_row(lamp, 2u);
    let way = ball.xyz - surface.position;
    let square = dot(way, way);
    let nearness = inverseSqrt(max(square, 1e-12));
    let towards_light = way * nearness;
    let outward = square * ball.w;
    let beam = saturate(dot(towards_light, cone.xyz) + cone.w) * nearness;
    var share = saturate(1.0 - outward * outward) * beam * beam;
#if LAMP_SHADOWS
    share *= lamp_share(surface.receiver, towards_light, ball.xyz, intensity.w, lamp);
#endif
    return reflected(surface, towards_light) * min(intensity.rgb * share, vec3f(1e30));
}

fn add_lamps(surface: Surface, other_light: vec3f) -> vec3f {
    var light = other_light;
    var list = cell_list(surface.position);
    var row = next_lamp(&list, surface.position, surface.normal);
    if row != NO_LAMP {
        loop {
            light += lamp_light(surface, row);
            row = next_lamp(&list, surface.position, surface.normal);
            if row == NO_LAMP {
                break;
            }
        }
    }
    return light;
}
#endif
