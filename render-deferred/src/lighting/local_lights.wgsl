// How much of a point or spot light reaches a place, and the filter that every shadow uses.

override LIGHT_SHADOWS: bool;

@group(0) @binding(10) var shadow_sampler: sampler_comparison;
@group(0) @binding(23) var light_maps: texture_depth_2d_array;
@group(0) @binding(27) var<uniform> light_views: LightViews;

// Texels.
const FILTER_RADIUS = 1.6;

fn filtered_shadow(maps: texture_depth_2d_array, map: u32, clip: vec4f, taps: u32, noise: f32) -> f32 {
    let uv = uv_from_clip(clip);
    let radius = select(0.0, FILTER_RADIUS, taps > 1u) / f32(textureDimensions(maps).x);
    var sum = 0.0;
    for (var tap = 0u; tap < taps; tap++) {
        let point = lattice(tap, taps);
        let offset = spherical(0.0, point.y + noise).xy * sqrt(point.x) * radius;
        sum += textureSampleCompareLevel(maps, shadow_sampler, uv + offset, map, clip.z / clip.w);
    }
    return sum / f32(taps);
}

// Inverse square, windowed to reach zero at the range (Karis 2013), within the cone.
fn falloff(light: PackedLight, position: vec3f) -> f32 {
    let offset = position - light.position;
    let distance_squared = max(dot(offset, offset), 1e-4);
    let window = saturate(1.0 - square(distance_squared / square(light.range)));
    let along = dot(offset, light.direction) * inverseSqrt(distance_squared);
    let cone = saturate(light.cone_offset + along * light.cone_scale);
    return square(window * cone) / distance_squared;
}

// 1 in the light, 0 in shadow. The point is lifted off its surface by the filter's reach.
fn light_visibility(light: PackedLight, position: vec3f, normal: vec3f, taps: u32, noise: f32) -> f32 {
    let outward = position - light.position;
    let offset = outward + (normal * 1.7 * length(outward) - outward * 0.6) * light.texel;
    var map = light.first_map;
    if light.map_count > 1u {
        let size = abs(offset);
        let axis = select(select(2u, 1u, size.y == max3(size)), 0u, size.x == max3(size));
        map += 2u * axis + u32(offset[axis] < 0.0);
    }
    let clip = light_views.from_relative[map] * vec4f(light.position + offset, 1.0);
    return filtered_shadow(light_maps, map, clip, taps, noise);
}
