// The light that a surface sends to the eye. Suns and lamps use the BRDF of glTF 2.0, appendix B.

const PI = 3.14159265;
const DIELECTRIC_REFLECTANCE = 0.04;
// Below this, a sun's highlight would be smaller than the sun looks, and would flicker between pixels.
const LEAST_ROUGHNESS = 0.05;

struct Surface {
    color: vec3f,
    metallic: f32,
    roughness: f32,
    normal: vec3f,
    towards_eye: vec3f,
    position: vec3f,
#if SHADOWS
    receiver: Receiver,
#endif
}

fn grazing(cosine: f32) -> f32 {
    let rest = saturate(1.0 - cosine);
    let square = rest * rest;
    return square * square * rest;
}

// The share of a light's illuminance that reaches the eye.
fn reflected(surface: Surface, towards_light: vec3f) -> vec3f {
    let halfway = unit(towards_light + surface.towards_eye);
    let n_l = saturate(dot(surface.normal, towards_light));
    let n_v = max(abs(dot(surface.normal, surface.towards_eye)), 1e-4);
    let n_h = saturate(dot(surface.normal, halfway));
    let roughness = max(surface.roughness, LEAST_ROUGHNESS);
    let alpha2 = roughness * roughness * roughness * roughness;

    let spread = (1.0 - n_h * n_h) + n_h * n_h * alpha2;
    let masking = n_l * sqrt(mix(n_v * n_v, 1.0, alpha2)) + n_v * sqrt(mix(n_l * n_l, 1.0, alpha2));
    let specular = 0.5 * alpha2 / (spread * spread * masking);

    let edge = grazing(dot(surface.towards_eye, halfway));
    let coat = mix(DIELECTRIC_REFLECTANCE, 1.0, edge);
    let dielectric = surface.color * (1.0 - coat) + coat * specular;
    let metal = mix(surface.color, vec3f(1.0), edge) * specular;
    return mix(dielectric, metal, surface.metallic) * (n_l / PI);
}

// Sky above and ground below, seen through a lobe of half-width `blur`; 1 is what a matt surface gathers.
fn surroundings(height: f32, blur: f32) -> vec3f {
    return mix(view.ground, view.sky, saturate(0.5 + 0.5 * height / blur));
}

// Not physics, but it loses no energy: under even light, matt surfaces and metals show their own colour.
fn ambient(surface: Surface) -> vec3f {
    let n_v = dot(surface.normal, surface.towards_eye);
    let mirrored = 2.0 * n_v * surface.normal.y - surface.towards_eye.y;
    let height = mix(mirrored, surface.normal.y, surface.roughness * surface.roughness);
    let reflection = surroundings(height, mix(0.1, 1.0, surface.roughness));

    let gloss = 1.0 - surface.roughness;
    let edge = grazing(abs(n_v)) * gloss;
    let coat = mix(DIELECTRIC_REFLECTANCE * gloss, 1.0, edge);
    let dielectric = mix(surface.color * surroundings(surface.normal.y, 1.0), reflection, coat);
    return mix(dielectric, mix(surface.color, vec3f(1.0), edge) * reflection, surface.metallic);
}

// Adds the suns and lamps to what the surface makes of ambient or baked light.
fn shade(surface: Surface, indirect: vec3f) -> vec3f {
    var light = indirect;
#if SUN_SHADOWS
    var shaded = 0u;
    loop {
        let sun = view.suns[shaded];
        let share = sun_share(surface.receiver, sun.towards_light, shaded);
        light += reflected(surface, sun.towards_light) * (sun.illuminance * share);
        shaded++;
        if shaded == SHADED_SUN_COUNT {
            break;
        }
    }
#endif
#if SUNS
    for (var sun = SHADED_SUN_COUNT; sun < SUN_COUNT; sun++) {
        light += reflected(surface, view.suns[sun].towards_light) * view.suns[sun].illuminance;
    }
#endif
#if LAMPS
    light = add_lamps(surface, light);
#endif
    return light;
}
