// Places a piece, and hands the rest of its record (flat/layout.py) to its pixels unchanged.

struct Piece {
    @location(0) xs: vec4f,
    @location(1) ys: vec4f,
    @location(2) slopes: vec4u,
    @location(3) start_anchor_base: vec4u,
    @location(4) first_stop_end_clip: vec4u,
    @location(5) clip_spans_color_look: vec4u,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) slopes: vec4u,
    @location(1) @interpolate(flat) start_anchor_base: vec4u,
    @location(2) @interpolate(flat) first_stop_end_clip: vec4u,
    @location(3) @interpolate(flat) clip_spans_color_look: vec4u,
}

@vertex
fn place(@builtin(vertex_index) corner: u32, piece: Piece) -> Fragment {
    let pair = select(vec4f(piece.xs.xy, piece.ys.xy), vec4f(piece.xs.zw, piece.ys.zw), corner >= 2u);
    return Fragment(
        vec4f(select(pair.xz, pair.yw, (corner & 1u) == 1u), 0.0, 1.0),
        piece.slopes,
        piece.start_anchor_base,
        piece.first_stop_end_clip,
        piece.clip_spans_color_look,
    );
}
