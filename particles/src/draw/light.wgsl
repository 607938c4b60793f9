// The light on a particle: ambient, the key light with its shadow, and point and spot lights.

const MAX_LIGHTS = 256u;
const MAX_CASCADES = 4u;

// How a particle passes light on: as a cloud, as a matte body, or as a matte sheet with two sides.
const MEDIUM = 0u;
const SOLID = 1u;
const SHEET = 2u;

struct Light {
    // From the camera.
    position: vec3f,
    range_squared: f32,
    intensity: vec3f,
    radius: f32,
    // Its dot product with (direction from the light, 1) is 0 at the cone's edge and 1 where the
    // light is whole.
    cone: vec4f,
}

struct Lights {
    // The shadow's bias is included.
    cascade_from_relative: array<mat4x4f, MAX_CASCADES>,
    items: array<Light, MAX_LIGHTS>,
}

@group(0) @binding(2) var<uniform> view_lights: Lights;
@group(0) @binding(3) var shadow_map: texture_depth_2d_array;
@group(0) @binding(4) var shadow_sampler: sampler_comparison;

// The share of a light that reaches the camera, against a white matte surface that faces that light.
fn response(ray: vec3f, normal: vec3f, to_light: vec3f) -> f32 {
    if MATERIAL == SOLID {
        return max(dot(normal, to_light), 0.0);
    }
    if MATERIAL == SHEET {
        let lit = dot(faceForward(normal, ray, normal), to_light);
        return max(lit, -lit * FORWARD_SCATTER);
    }
    // Half, as the lit half of a small ball gives, shaped by the phase function of Henyey and
    // Greenstein (1941).
    let g = FORWARD_SCATTER;
    let spread = 1.0 + g * g - 2.0 * g * dot(ray, to_light);
    return 0.5 * (1.0 - g * g) * inverseSqrt(spread) / spread;
}

// By the first cascade that holds the place. What lies past the last one's far plane is still behind
// its casters.
fn key_light_visibility(place: vec3f) -> f32 {
    for (var cascade = 0u; cascade < view.cascades; cascade++) {
        let clip = view_lights.cascade_from_relative[cascade] * vec4f(place, 1.0);
        let within_depth = (clip.z >= 0.0 && clip.z <= clip.w) || cascade + 1u == view.cascades;
        if all(abs(clip.xy) < vec2f(clip.w)) && within_depth {
            let ndc = clip.xyz / clip.w;
            return textureSampleCompareLevel(shadow_map, shadow_sampler, vec2f(0.5, -0.5) * ndc.xy + 0.5, cascade, saturate(ndc.z));
        }
    }
    return 1.0;
}

// `radius` is that of the particle, over which a light inside it is spread.
fn light_at(place: vec3f, normal: vec3f, radius: f32) -> vec3f {
    let ray = view_ray(place);
    let key = response(ray, normal, view.light_direction) * key_light_visibility(place);
    var sum = view.ambient + view.light_color * key;
    for (var nth = 0u; nth < view.lights; nth++) {
        let offset = view_lights.items[nth].position - place;
        let squared = dot(offset, offset);
        if squared < view_lights.items[nth].range_squared {
            let light = view_lights.items[nth];
            let to_light = unit_or(offset, -ray);
            // The inverse square, with the window of Karis, "Real Shading in Unreal Engine 4" (2013).
            let share = squared / light.range_squared;
            let fade = (1.0 - share * share) * saturate(dot(light.cone, vec4f(-to_light, 1.0)));
            let nearest = max(light.radius, radius);
            sum += light.intensity * (fade * fade / max(squared, nearest * nearest) * response(ray, normal, to_light));
        }
    }
    return sum;
}

// The light that is worked out for a whole particle, or for a vertex.
fn particle_light(place: vec3f, normal: vec3f, radius: f32) -> vec3f {
    if !LIT || LIT_PER_PIXEL {
        return vec3f(1.0);
    }
    return light_at(place, normal, radius);
}

fn sprite_normal(quad: Quad) -> vec3f {
    return unit_or(cross(quad.u, quad.v), view.back);
}

fn sprite_light(quad: Quad) -> vec3f {
    return particle_light(quad.center, sprite_normal(quad), 0.5 * p.size);
}
