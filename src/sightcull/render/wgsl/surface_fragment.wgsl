// Colours one pixel of a surface, in premultiplied linear light.

#if NORMAL_MAP
fn bumped(fragment: Fragment, normal: vec3f) -> vec3f {
    let uv = mapped(material.normal_mapping, fragment.uvs);
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
#if TANGENTS
    let along_u = fragment.tangent.xyz;
    let tangent = unit(along_u - normal * dot(normal, along_u));
    let bitangent = cross(normal, tangent) * sign(fragment.tangent.w);
#else
    let right = dpdx(uv);
    let down = dpdy(uv);
    let turn = sign(right.x * down.y - right.y * down.x);
    let along_u = direction(dpdx(fragment.position) * down.y - dpdy(fragment.position) * right.y) * turn;
    let along_v = direction(dpdy(fragment.position) * right.x - dpdx(fragment.position) * down.x) * turn;
    let tangent = unit(along_u - normal * dot(normal, along_u));
    let across = cross(normal, tangent);
    let bitangent = across * -sign(dot(across, along_v));  // green points up the image, and V runs down it
#endif
    return direction((tangent * bump.x + bitangent * bump.y) * material.normal_scale + normal * bump.z);
}
#endif

#if LIT
// The normal of the triangle itself. Back ends disagree on which way Y runs, so its sign is taken from the eye.
fn seen_plane(position: vec3f, towards_eye: vec3f) -> vec3f {
    let plane = unit(cross(direction(dpdx(position)), direction(dpdy(position))));
    return select(-plane, plane, dot(plane, towards_eye) >= 0.0);
}

// `side` is -1 on a back face.
fn lit(fragment: Fragment, color: vec3f, side: f32) -> vec3f {
    let towards_eye = unit(select(view.back, -fragment.position, view.perspective > 0.5));
#if NORMALS
    var normal = unit(fragment.normal);
#else
    var normal = seen_plane(fragment.position, towards_eye) * side;
#endif
    var surface: Surface;
#if SHADOWS
#if TRIANGLES
    surface.receiver = receiver_on(fragment.position, seen_plane(fragment.position, towards_eye), normal * side);
#else
    surface.receiver = receiver_on(fragment.position, normal, normal);
#endif
#endif
#if SHADED_CARD
    surface.receiver.card = fragment.card;
#endif
#if NORMAL_MAP
    normal = bumped(fragment, normal);
#endif
    surface.color = color;
    surface.metallic = material.metallic;
    surface.roughness = material.roughness;
    surface.normal = normal * side;
    surface.towards_eye = towards_eye;
    surface.position = fragment.position;
#if METALLIC_ROUGHNESS_MAP
    let finish_uv = mapped(material.metallic_roughness_mapping, fragment.uvs);
    let finish = textureSample(metallic_roughness_map, metallic_roughness_sampler, finish_uv);
    surface.roughness *= finish.g;
    surface.metallic *= finish.b;
#endif
#if LIGHT_MAP
    let baked = textureSample(light_map, light_sampler, mapped(material.light_mapping, fragment.uvs));
    var indirect = color * baked.rgb * material.light_strength;
#else
    var indirect = ambient(surface);
#endif
#if OCCLUSION_MAP
    let open_uv = mapped(material.occlusion_mapping, fragment.uvs);
    let open = textureSample(occlusion_map, occlusion_sampler, open_uv);
    indirect *= mix(1.0, open.r, material.occlusion_strength);
#endif
    return shade(surface, indirect);
}
#endif

struct Pixel {
    @location(0) color: vec4f,
#if SLIVER_MASK
    @builtin(sample_mask) mask: u32,
#endif
#if SLIVER_LINES
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn paint(
    fragment: Fragment,
#if TWO_SIDED
    @builtin(front_facing) front: bool,
#endif
) -> Pixel {
    var pixel: Pixel;
#if SLIVER_LINES
    let depth = pushed_back(fragment.clip.z);
    pixel.depth = saturate(depth);
#else
    let depth = fragment.clip.z;
#endif
    var base = fragment.color;
#if BASE_MAP
    var texel = textureSample(base_map, base_sampler, mapped(material.base_mapping, fragment.uvs));
#if PREMULTIPLIED
    // Colour and alpha are rounded apart, so the quotient can pass 1.
    texel = vec4f(saturate(texel.rgb / max(texel.a, 1e-6)), texel.a);
#endif
    base *= texel;
#endif
    var light = base.rgb;
#if TWO_SIDED
    var side = select(-1.0, 1.0, front);
#else
    var side = 1.0;
#endif
#if REVERSIBLE
    // A joint that mirrors a triangle reverses its winding, so the rasteriser takes its front for its back.
    side = select(side, -side, fragment.handedness < 0.0);
#endif
#if LIT
    light = lit(fragment, base.rgb, side);
#endif
#if EMISSIVE_MAP
    let glow = textureSample(emissive_map, emissive_sampler, mapped(material.emissive_mapping, fragment.uvs));
    light += material.emissive * glow.rgb;
#else
#if EMITS
    light += material.emissive;
#endif
#endif
#if MASKED
    // Last, because the derivatives above need the neighbouring pixels.
    if base.a < material.alpha_cutoff {
        discard;
    }
#endif
#if SLIVER_MASK
    pixel.mask = select(1u, 0u, is_lost(depth));
#endif
#if SLIVER_DISCARD
    if is_lost(depth) {
        discard;
    }
#endif
    pixel.color = vec4f(saturate(light), 1.0);
#if TRANSLUCENT
    pixel.color *= saturate(base.a);
#endif
    return pixel;
}
