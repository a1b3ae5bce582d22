// Writes a caster's closeness to the light, both as its depth and as the colour that is kept: only colour can
// be copied to a part of another texture.

struct Texel {
    @location(0) closeness: u32,
#if OWN_DEPTH
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn cast_shadow(fragment: Fragment) -> Texel {
#if MASKED
    var alpha = fragment.color.a;
#if BASE_MAP
    alpha *= textureSample(base_map, base_sampler, mapped(material.base_mapping, fragment.uvs)).a;
#endif
    if alpha < material.alpha_cutoff {
        discard;
    }
#endif
#if OWN_DEPTH
#if FROM_SUN
    let closeness = saturate(fragment.closeness);
#else
    let closeness = saturate(view.projection[3].z * fragment.clip.w);  // GL's own depth is too coarse
#endif
    return Texel(bitcast<u32>(closeness), closeness);
#else
    return Texel(bitcast<u32>(fragment.clip.z));
#endif
}
