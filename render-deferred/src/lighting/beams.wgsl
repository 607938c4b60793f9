// The light of lamps that fog scatters towards the eye, which is added to the picture.

override BEAM_STEPS: u32;

@group(0) @binding(28) var lit: texture_2d<f32>;
@group(0) @binding(30) var picture_out: texture_storage_2d<rgba16float, write>;

// Mist scatters forwards, so a beam is brightest from ahead.
const BEAM_ASYMMETRY = 0.4;

// The part of a stretch of ray that is inside a spot light's cone, if that is narrower than a half-space.
fn within_cone(light: PackedLight, from_light: vec3f, way: vec3f, stretch: vec2f) -> vec2f {
    if light.cone_offset >= 0.0 {
        return stretch;
    }
    let cos_squared = square(light.cone_offset / light.cone_scale);
    let along = vec2f(dot(way, light.direction), dot(from_light, light.direction));
    var a = square(along.x) - cos_squared;
    a = select(a, 1e-6, abs(a) < 1e-6);
    let b = along.x * along.y - cos_squared * dot(way, from_light);
    let c = square(along.y) - cos_squared * dot(from_light, from_light);
    let root = sqrt(max(b * b - a * c, 0.0)) / abs(a);
    var inside = -b / a + vec2f(-root, root);
    // A ray that is steeper than the cone's side crosses it once, and its mirror image once.
    if a > 0.0 {
        inside = select(vec2f(-1e30, inside.x), vec2f(inside.y, 1e30), along.x > 0.0);
    }
    return vec2f(max(stretch.x, inside.x), min(stretch.y, inside.y));
}

// Samples lie at equal angles as the light sees them, which cancels the inverse square (Kulla and Fajardo 2012).
fn beam(light: PackedLight, origin: vec3f, way: vec3f, end: f32, noise: f32) -> vec3f {
    let from_light = origin - light.position;
    let nearest = -dot(from_light, way);
    let gap = max(length(from_light + way * nearest), 0.02);
    let half_chord = sqrt(max(square(light.range) - gap * gap, 0.0));
    let in_range = vec2f(max(nearest - half_chord, 0.0), min(nearest + half_chord, end));
    let stretch = within_cone(light, from_light, way, in_range);
    if stretch.x >= stretch.y {
        return vec3f(0.0);
    }
    let angles = atan((stretch - nearest) / gap);
    var sum = 0.0;
    for (var step = 0u; step < BEAM_STEPS; step++) {
        let angle = mix(angles.x, angles.y, (f32(step) + noise) / f32(BEAM_STEPS));
        let position = origin + way * (nearest + gap * tan(angle));
        var share = falloff(light, position) * square(gap / cos(angle));
        if LIGHT_SHADOWS && light.map_count > 0u {
            share *= light_visibility(light, position, vec3f(0.0), 1u, noise);
        }
        let altitude = altitude_of(position);
        let lost = fog_depth(distance(origin, position), altitude_of(origin), altitude);
        let scattering = fog_depth(1.0, altitude, altitude) * exp(-lost);
        sum += share * scattering * phase_forward(-sin(angle), BEAM_ASYMMETRY);
    }
    return light.intensity * light.beam * sum * (angles.y - angles.x) / (gap * f32(BEAM_STEPS));
}

@compute @workgroup_size(8, 8)
fn add_beams(@builtin(global_invocation_id) id: vec3u) {
    if outside(id, vec2u(frame.size)) {
        return;
    }
    let pixel = vec2i(id.xy);
    let ray = sample_ray(pixel);
    let origin = frame.world_from_view * view_origin(vec2f(pixel) + 0.5 - frame.jitter);
    let way = frame.world_from_view * normalize(ray);
    let end = length(ray) * view_depth(max(depth_at(pixel), 1e-12));
    let noise = select(0.5, pixel_noise(vec2f(pixel)), frame.has_taa != 0u);
    var sum = vec3f(0.0);
    for (var index = 0u; index < frame.beam_count; index++) {
        sum += beam(lights[index], origin, way, end, noise);
    }
    let color = textureLoad(lit, pixel, 0).rgb + sum * frame.fog_albedo;
    textureStore(picture_out, pixel, vec4f(storable(color), 1.0));
}
