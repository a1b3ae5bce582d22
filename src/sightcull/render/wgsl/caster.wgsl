// What a caster needs beyond its plain depth: a mask, a clamp, or a copy of the depth as a colour.

#if WRITES
struct Texel {
#if COLOR_COPY
    @location(0) closeness: u32,
#endif
#if FROM_SUN
    @builtin(frag_depth) depth: f32,
#endif
#if SLIVER_MASK
    @builtin(sample_mask) mask: u32,
#endif
}
#endif

@fragment
fn cast_shadow(fragment: Fragment)
#if WRITES
    -> Texel
#endif
{
#if FROM_SUN
#if SLIVERS
    let pushed = pushed_back(fragment.closeness);
    let closeness = select(saturate(pushed), 0.0, is_lost(pushed));
#else
    let closeness = saturate(fragment.closeness);
#endif
#else
    let closeness = fragment.clip.z;
#endif
#if MASKED
    var alpha = fragment.color.a;
#if BASE_MAP
    alpha *= textureSample(base_map, base_sampler, mapped(material.base_mapping, fragment.uvs)).a;
#endif
    if alpha < material.alpha_cutoff {
        discard;
    }
#endif
#if SLIVER_DISCARD
    if is_lost(closeness) {
        discard;
    }
#endif
#if WRITES
    var texel: Texel;
#if FROM_SUN
    texel.depth = closeness;
#endif
#if SLIVER_MASK
    texel.mask = select(1u, 0u, is_lost(closeness));
#endif
#if COLOR_COPY
    texel.closeness = bitcast<u32>(closeness);
#endif
    return texel;
#endif
}
