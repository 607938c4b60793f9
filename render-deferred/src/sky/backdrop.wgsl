// The pixels that no mesh covers: sky, stars, the two discs and clouds.

override STARS: bool;
override CLOUDS: bool;
override FINE: bool;
override DECK: bool;

// See `draw_deck`.
@group(0) @binding(28) var deck_picture: texture_2d<f32>;
@group(0) @binding(30) var lit_out: texture_storage_2d<rgba16float, write>;

// One star at most in each cell of a cube's faces. `cells` is half their number along an edge.
fn star_field(direction: vec3f, cells: f32, share: f32) -> vec3f {
    let size = abs(direction);
    var on_face = direction;
    var face = 0;
    if size.x >= max(size.y, size.z) {
        on_face = direction.yzx;
        face = 1;
    } else if size.y >= size.z {
        on_face = direction.zxy;
        face = 2;
    }
    let cell = floor(on_face.xy / abs(on_face.z) * cells);
    let random = hash3(vec3i(vec2i(cell), face + select(0, 3, on_face.z < 0.0) + i32(cells)));
    let star = normalize(vec3f((cell + 0.25 + 0.5 * random.xy) / cells, sign(on_face.z)));
    // Never narrower than a pixel, or it would twinkle as the camera turns.
    let width = max(0.6 * pixel_angle(), 0.00045);
    let offset = on_face - star;
    let spot = exp(-0.5 * dot(offset, offset) / square(width)) * pow(0.00045 / width, 1.4);
    let rank = random.z / share;
    let brightness = select(0.0, 0.035 / (rank + 0.035) - 0.03, rank < 1.0);
    let tint = mix(vec3f(0.7, 0.85, 1.25), vec3f(1.2, 1.0, 0.8), square(fract(random.x * 37.0)));
    return tint * brightness * spot;
}

fn stars(world: vec3f) -> vec3f {
    let direction = frame.stars_from_world * world;
    var light = star_field(direction, 28.0, 0.7) * 0.3;
    if FINE {
        let galaxy = exp(-square(dot(direction, vec3f(0.42, 0.55, 0.72)) * 5.0));
        light += star_field(direction, 90.0, 0.25 + 0.6 * galaxy) * 0.045;
        let dust = noise_map(direction.xy * 0.6 + direction.z * 0.37, 0.0).x;
        light += vec3f(0.8, 0.85, 1.0) * 0.0016 * galaxy * smoothstep(-0.4, 0.5, dust);
    }
    return light * frame.stars;
}

// 1 inside a disc and 0 outside, with an edge one pixel wide.
fn disc_coverage(direction: vec3f, center: vec3f, radius: f32) -> f32 {
    return saturate((radius - distance(direction, center)) / pixel_angle() + 0.5);
}

// Its seas, and its phase.
fn moon_face(direction: vec3f) -> f32 {
    let basis = basis_around(frame.moon_direction);
    let on_disc = (direction * basis).xy / frame.moon_radius;
    let normal = vec3f(on_disc, sqrt(saturate(1.0 - dot(on_disc, on_disc))));
    let sunward = normalize((frame.sun_direction * basis).xy + 1e-5);
    let facing = frame.moon_phase * 2.0 - 1.0;
    let lit = dot(normal, vec3f(sunward * sqrt(1.0 - facing * facing), facing));
    let noise = noise_map(on_disc / (1.0 + 0.5 * normal.z) * 0.17 + 0.3, 1.0);
    let maria = mix(0.3, 1.0, smoothstep(-0.2, 0.2, noise.x)) + 0.25 * noise.z;
    return maria * smoothstep(-0.05, 0.25, lit);
}

// The moon's light as the eye takes it: nearly white, whatever the air has done to it.
fn pale_moonlight() -> vec3f {
    return mix(frame.moon_illuminance, vec3f(luminance(frame.moon_illuminance)), 0.55);
}

// The aureole that water droplets put round the moon, too narrow for the sky's table.
fn moon_halo(world: vec3f) -> vec3f {
    let radii = distance(world, frame.moon_direction) / frame.moon_radius;
    let glow = 0.16 * exp(-1.1 * max(radii - 1.0, 0.0)) + 0.1 / (1.0 + square(radii / 3.0));
    // A deck draws its own.
    return frame.moon_illuminance * glow * frame.moon_phase * f32(frame.has_air) * (1.0 - 0.75 * frame.gloom);
}

fn beyond_the_air(world: vec3f, through: vec3f) -> vec3f {
    var light = vec3f(0.0);
    if STARS {
        light = stars(world);
    }
    let has_moon = f32(any(frame.moon_illuminance > vec3f(0.0)));
    let moon = disc_coverage(world, frame.moon_direction, frame.moon_radius) * has_moon;
    // Far dimmer than its light implies, so that its face shows.
    light = mix(light, pale_moonlight() * mix(3.0, 1.7, frame.gloom) * moon_face(world), moon) + moon_halo(world);
    let sun = disc_coverage(world, frame.sun_direction, frame.sun_radius);
    // A tenth of its true radiance is white at any exposure, and keeps the bloom in bounds.
    let sunlight = sun * 0.1 * frame.sun_illuminance / (PI * square(frame.sun_radius));
    // At night the eye sees little of the air's reddening.
    return light * mix(through, through.ggg, 0.7) + sunlight * through;
}

// Transmittance along the whole ray, which may start in space.
fn transmittance_out(direction: vec3f) -> vec3f {
    if frame.has_air == 0u {
        return vec3f(1.0);
    }
    let start = vec3f(0.0, frame.orbit, 0.0) + direction * distance_to_air(direction);
    let in_air = transmittance_to_space(length(start), dot(normalize(start), direction));
    let misses_air = frame.limb_angle > 0.0 && direction.y > cos(frame.limb_angle);
    return select(in_air, vec3f(1.0), misses_air) * f32(direction.y > cos(frame.horizon_angle));
}

// Where a ray meets a layer that curves down to the horizon.
fn cloud_uv(direction: vec3f) -> vec2f {
    return direction.xz / (max(direction.y, 0.0) + 0.2) * 0.11;
}

fn cloud_thickness(uv: vec2f, cover: f32) -> f32 {
    // Whole repeats in the clock's period, so that its wrap is unseen.
    let drift = frame.time / TIME_PERIOD * vec2f(3.0, 1.0);
    let broad = noise_map(uv + drift, 0.0);
    var density = broad.x + 0.1 * broad.z;
    if FINE {
        density += 0.16 * noise_map((uv + 2.0 * drift) * 5.0 + broad.yw * 0.08, 0.0).y;
    }
    return max(density + cover * 1.1 - 0.6, 0.0);
}

// Premultiplied colour and opacity.
fn clouds(direction: vec3f, sky: vec3f) -> vec4f {
    let uv = cloud_uv(direction);
    let to_key = frame.sky_from_world * frame.key_direction;
    // The cover thins about the moon, so that the night keeps its source of light in view.
    let from_moon = distance(direction, frame.sky_from_world * frame.moon_direction);
    let cover =
        frame.clouds * (1.0 - 0.9 * exp(-square(from_moon / 0.15)) * f32(frame.clouds < 1.0));
    let thickness = cloud_thickness(uv, cover);
    var shade = thickness;
    if FINE {
        let towards_key = uv + normalize(cloud_uv(to_key) - uv + 1e-6) * 0.01;
        shade = mix(shade, cloud_thickness(towards_key, cover), 0.7);
    }
    // Thin edges scatter forwards and shine; thick cores are lit by what diffuses through.
    let silver = phase_forward(dot(direction, to_key), 0.7) * exp(-shade * 9.0) * 0.7;
    let diffused = 0.16 * exp(-shade * 4.5) * (0.3 + 0.7 * saturate(to_key.y * 2.0));
    let ambient = ambient_diffuse(vec3f(0.0, 1.0, 0.0));
    let color = frame.key_illuminance * (silver + diffused)
        + mix(ambient, vec3f(luminance(ambient)), 0.2) * 0.75;
    let hazed = mix(mix(sky, frame.overcast, frame.gloom), color + 0.5 * flash(), smoothstep(-0.03, 0.22, direction.y));
    let below_layer = 1.0 - smoothstep(5000.0, 9000.0, frame.altitude);
    let opacity = (1.0 - exp(-square(thickness * 7.5))) * smoothstep(0.0, 0.05, direction.y + frame.gloom);
    return vec4f(hazed, 1.0) * opacity * below_layer * saturate(frame.clouds * 10.0);
}

// Blurred over three texels each way, among which the march's noise evens out.
fn deck_at(uv: vec2f) -> vec4f {
    let step = 1.3 * frame.texel;
    let turned = vec2f(step.x, -step.y);
    return 0.25 * (textureSampleLevel(deck_picture, clamped, uv + step, 0.0) + textureSampleLevel(deck_picture, clamped, uv - step, 0.0)
        + textureSampleLevel(deck_picture, clamped, uv + turned, 0.0) + textureSampleLevel(deck_picture, clamped, uv - turned, 0.0));
}

@compute @workgroup_size(8, 8)
fn backdrop(@builtin(global_invocation_id) id: vec3u) {
    if outside(id, vec2u(frame.size)) || depth_at(vec2i(id.xy)) > 0.0 {
        return;
    }
    // Unjittered: everything here has soft edges already, and stars must not flicker.
    let world = frame.world_from_view * normalize(view_ray(vec2f(id.xy) + 0.5));
    let direction = frame.sky_from_world * world;
    // The air under a deck is in its shadow.
    let sky = sky_radiance(direction) * (1.0 - 0.72 * frame.gloom);
    var color = sky + beyond_the_air(world, transmittance_out(direction));
    if CLOUDS {
        let cloud = clouds(direction, sky);
        color = color * (1.0 - cloud.a) + cloud.rgb;
    }
    if DECK && frame.deck_cover > 0.0 {
        let deck = deck_at((vec2f(id.xy) + 0.5) * frame.texel);
        textureStore(lit_out, id.xy, vec4f(storable(color * deck.a + deck.rgb / TABLE_GAIN), 1.0));
        return;
    }
    let ground = sphere_crossings(frame.orbit, direction.y, PLANET_RADIUS_KM).x;
    let metres = 1000.0 * select(150.0, min(ground, 150.0), ground > 0.0);
    let depth = fog_depth(metres, frame.altitude, altitude_of(world * metres));
    color = through_fog(color, direction, depth, select(0.5, 1.0, FINE));
    textureStore(lit_out, id.xy, vec4f(storable(color), 1.0));
}
