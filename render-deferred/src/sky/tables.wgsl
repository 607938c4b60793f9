// Computing the atmosphere's tables.

// Holds fourth roots, which span twilight's many orders of magnitude and interpolate well.
@group(0) @binding(25) var multiple_scattering_table: texture_2d<f32>;
@group(0) @binding(30) var table_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(31) var aerial_out: texture_storage_3d<rgba16float, write>;

struct Path {
    light: vec3f,
    through: vec3f,
}

fn radius_along(radius: f32, cos_zenith: f32, distance: f32) -> f32 {
    return sqrt(distance * (distance + 2.0 * radius * cos_zenith) + radius * radius);
}

fn table_unit(id: vec3u) -> vec2f {
    return vec2f(id.xy) / vec2f(textureDimensions(table_out) - 1u);
}

@compute @workgroup_size(8, 8)
fn transmittance(@builtin(global_invocation_id) id: vec3u) {
    const STEPS = 48;
    let unit = table_unit(id);
    let horizon = unit.y * HORIZON_SPAN;
    let radius = length(vec2f(horizon, PLANET_RADIUS_KM));
    let distance = max(mix(TOP_RADIUS_KM - radius, horizon + HORIZON_SPAN, unit.x), 1e-3);
    let opposite = (HORIZON_SPAN - horizon) * (HORIZON_SPAN + horizon) - distance * distance;
    let cos_zenith = clamp(opposite / (2.0 * radius * distance), -1.0, 1.0);
    var depth = vec3f(0.0);
    for (var i = 0; i < STEPS; i++) {
        let ends = distance * pow(vec2f(f32(i) + 1e-4, f32(i + 1)) / f32(STEPS), vec2f(2.0));
        let middle = radius_along(radius, cos_zenith, 0.5 * (ends.x + ends.y));
        depth += medium_at(middle).extinction * (ends.y - ends.x);
    }
    textureStore(table_out, id.xy, vec4f(exp(-depth), 1.0));
}

// Where a ray leaves the air, and whether that is at the ground.
fn path_end(radius: f32, cos_zenith: f32) -> vec2f {
    let ground = sphere_crossings(radius, cos_zenith, PLANET_RADIUS_KM).x;
    let top = max(sphere_crossings(radius, cos_zenith, TOP_RADIUS_KM).y, 0.0);
    return select(vec2f(top, 0.0), vec2f(ground, 1.0), ground > 0.0);
}

// The integral of a segment's own transmittance, which keeps long steps from gaining energy.
fn segment_weight(medium: Medium, length: f32) -> vec3f {
    let depth = medium.extinction * length;
    return length * select((1.0 - exp(-depth)) / depth, 1.0 - 0.5 * depth, depth < vec3f(0.01));
}

// The light's zenith cosine is stored by its signed square root, to resolve twilight.
fn scattering_unit(radius: f32, cos_zenith: f32) -> vec2f {
    let height = saturate((radius - PLANET_RADIUS_KM) / (TOP_RADIUS_KM - PLANET_RADIUS_KM));
    return vec2f(0.5 + 0.5 * sign(cos_zenith) * sqrt(abs(cos_zenith)), sqrt(height));
}

// Second-order light, times the geometric series that stands for all later orders.
@compute @workgroup_size(8, 8)
fn multiple_scattering(@builtin(global_invocation_id) id: vec3u) {
    const DIRECTIONS = 48u;
    const STEPS = 16;
    let unit = table_unit(id);
    let side = unit.x * 2.0 - 1.0;
    let to_light = spherical(side * abs(side), 0.0).xzy;
    let radius = mix(PLANET_RADIUS_KM + 0.01, TOP_RADIUS_KM - 0.01, unit.y * unit.y);
    var second_order = vec3f(0.0);
    var returned = vec3f(0.0);
    for (var d = 0u; d < DIRECTIONS; d++) {
        let point = lattice(d, DIRECTIONS);
        let direction = spherical(point.x * 2.0 - 1.0, point.y).xzy;
        let end = path_end(radius, direction.y);
        var through = vec3f(1.0);
        for (var i = 0; i < STEPS; i++) {
            let ends = end.x * vec2f(square(f32(i)), square(f32(i + 1))) / f32(STEPS * STEPS);
            let at = vec3f(0.0, radius, 0.0) + direction * 0.5 * (ends.x + ends.y);
            let medium = medium_at(length(at));
            let scattered =
                through * (medium.rayleigh + medium.mie) * segment_weight(medium, ends.y - ends.x);
            second_order +=
                scattered * direct_light(length(at), dot(normalize(at), to_light)) / (4.0 * PI);
            returned += scattered;
            through *= exp(-medium.extinction * (ends.y - ends.x));
        }
        let facing = dot(normalize(vec3f(0.0, radius, 0.0) + direction * end.x), to_light);
        let ground =
            frame.ground_albedo / PI * saturate(facing) * direct_light(PLANET_RADIUS_KM, facing);
        second_order += end.y * through * ground;
    }
    let all_orders = second_order / max(f32(DIRECTIONS) - returned, vec3f(1.0));
    textureStore(table_out, id.xy, vec4f(sqrt(sqrt(all_orders)), 1.0));
}

fn diffuse_light(radius: f32, cos_zenith: f32) -> vec3f {
    let uv =
        table_uv(scattering_unit(radius, cos_zenith), textureDimensions(multiple_scattering_table));
    let root = textureSampleLevel(multiple_scattering_table, clamped, uv, 0.0).rgb;
    return root * root * root * root;
}

// What a point scatters towards the camera, per kilometre and unit of illuminance.
fn scattered_from(to_light: vec3f, at: vec3f, direction: vec3f, medium: Medium) -> vec3f {
    let radius = length(at);
    let cos_zenith = dot(at, to_light) / radius;
    let cos_angle = dot(direction, to_light);
    let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cos_angle * cos_angle);
    let once = medium.rayleigh * rayleigh_phase + medium.mie * phase_forward(cos_angle, 0.8);
    return once * direct_light(radius, cos_zenith)
        + (medium.rayleigh + medium.mie) * diffuse_light(radius, cos_zenith);
}

fn extend(path: Path, direction: vec3f, near: f32, far: f32) -> Path {
    let at = vec3f(0.0, frame.orbit, 0.0) + direction * 0.5 * (near + far);
    let medium = medium_at(length(at));
    let sun = scattered_from(frame.sky_from_world * frame.sun_direction, at, direction, medium);
    let moon = scattered_from(frame.sky_from_world * frame.moon_direction, at, direction, medium);
    let source = sun * frame.sun_illuminance + moon * frame.moon_illuminance;
    let span = (far - near) * f32(frame.has_air);
    return Path(
        path.light + path.through * source * segment_weight(medium, span),
        path.through * exp(-medium.extinction * span),
    );
}

fn light_on_ground(normal: vec3f, direction: vec3f) -> vec3f {
    let facing = dot(normal, frame.sky_from_world * direction);
    return saturate(facing) * direct_light(PLANET_RADIUS_KM, facing) / PI
        + diffuse_light(PLANET_RADIUS_KM, facing);
}

fn store_scale(light: vec3f) -> vec4f {
    return vec4f(storable(light * TABLE_GAIN), 1.0);
}

@compute @workgroup_size(8, 8)
fn sky_view(@builtin(global_invocation_id) id: vec3u) {
    const STEPS = 32;
    let direction = panorama_direction((vec2f(id.xy) + 0.5) / vec2f(textureDimensions(table_out)));
    let start = distance_to_air(direction);
    let end = path_end(frame.orbit, direction.y);
    // Steps are shortest where the air is densest: at the start, or at the ground.
    let crowding = select(select(2.0, 1.0, start > 0.0), 0.6, end.y > 0.0);
    var path = Path(vec3f(0.0), vec3f(1.0));
    var near = start;
    for (var i = 1; i <= STEPS; i++) {
        let far = mix(start, max(end.x, start), pow(f32(i) / f32(STEPS), crowding));
        path = extend(path, direction, near, far);
        near = far;
    }
    let normal = normalize(vec3f(0.0, frame.orbit, 0.0) + direction * end.x);
    let ground = light_on_ground(normal, frame.sun_direction) * frame.sun_illuminance
        + light_on_ground(normal, frame.moon_direction) * frame.moon_illuminance;
    let light = path.light + end.y * path.through * frame.ground_albedo * ground;
    textureStore(table_out, id.xy, store_scale(light));
}

// Rays run on below sea level, in its air, since land may lie there.
@compute @workgroup_size(8, 8)
fn aerial_perspective(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(aerial_out).xy;
    let direction = panorama_direction((vec2f(id.xy) + 0.5) / vec2f(size));
    let start = distance_to_air(direction);
    // From high up a slice is thicker than the dense air, so the march has to stop at the ground.
    let floor = sphere_crossings(frame.orbit, direction.y, PLANET_RADIUS_KM - 1.0).x;
    let stop = select(1e9, floor, floor > 0.0);
    var path = Path(vec3f(0.0), vec3f(1.0));
    var near = start;
    for (var slice = 0u; slice < AERIAL_SLICES; slice++) {
        let far = min(start + aerial_slice_distance(f32(slice)), stop);
        for (var half = 0.0; half < 1.0; half += 0.5) {
            path = extend(path, direction, mix(near, far, half), mix(near, far, half + 0.5));
        }
        near = far;
        textureStore(aerial_out, vec3u(id.xy, slice), store_scale(path.light));
        textureStore(aerial_out, vec3u(id.xy, slice + AERIAL_SLICES), vec4f(path.through, 1.0));
    }
}
