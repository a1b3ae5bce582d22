// A material's numbers, in linear light, and its maps.

struct Mapping {
    u_row: vec3f,
    uv_set: f32,
    v_row: vec3f,
}

struct Material {
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    base_mapping: Mapping,
    metallic_roughness_mapping: Mapping,
    normal_mapping: Mapping,
    occlusion_mapping: Mapping,
    emissive_mapping: Mapping,
    light_mapping: Mapping,
    light_strength: f32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_map: texture_2d<f32>;
@group(1) @binding(2) var base_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var light_map: texture_2d<f32>;
@group(1) @binding(12) var light_sampler: sampler;

// `uvs` holds both of the mesh's sets.
fn mapped(mapping: Mapping, uvs: vec4f) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, mapping.uv_set > 0.5), 1.0);
    return vec2f(dot(mapping.u_row, uv), dot(mapping.v_row, uv));
}
