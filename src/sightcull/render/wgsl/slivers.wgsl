// Fragments whose depth is not that of their triangle or line.
//
// Mesa's software drivers find the covered pixels from vertices that are snapped to 1/256 of a pixel, but
// the depth from those that are not. So what is seen edge-on can cover a pixel that is many times its own
// width away, with a depth far outside its bounds, where culling does not expect it.

#if SLIVERS
// What a pipeline's depth bias does for a triangle. Snapping brings a fragment forward by less.
fn pushed_back(depth: f32) -> f32 {
    return depth - SLIVER_PUSH * max(abs(dpdx(depth)), abs(dpdy(depth)));
}

// With no width at all the depth is NaN, which passes every test. With almost none it is pushed past the far
// plane, and would be lit as if it were anywhere on its ray. Bits are compared, as compilers may ignore NaN.
fn is_lost(depth: f32) -> bool {
    return bitcast<u32>(depth + 0x1p-20f) >= 0x7F800000u;  // the sum keeps what only rounds below 0
}
#endif
