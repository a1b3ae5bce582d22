// What a caster needs beyond its plain depth: a mask, a clamp, or a copy of the depth as a colour.

#if WRITES
struct Texel {
#if COLOR_COPY
    @location(0) closeness: u32,
#endif
#if FROM_SUN
    @builtin(frag_depth) depth: f32,
#endif
}
#endif

@fragment
fn cast_shadow(fragment: Fragment)
#if WRITES
    -> Texel
#endif
{
#if MASKED
    var alpha = fragment.color.a;
#if BASE_MAP
    alpha *= textureSample(base_map, base_sampler, mapped(material.base_mapping, fragment.uvs)).a;
#endif
    if alpha < material.alpha_cutoff {
        discard;
    }
#endif
#if WRITES
    var texel: Texel;
#if FROM_SUN
    let closeness = saturate(fragment.closeness);
    texel.depth = closeness;
#else
    let closeness = fragment.clip.z;
#endif
#if COLOR_COPY
    texel.closeness = bitcast<u32>(closeness);
#endif
    return texel;
#endif
}
