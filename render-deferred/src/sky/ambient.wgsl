// Blurring the sky for ambient light and reflections, as in Karis's split sum (2013).

@group(0) @binding(30) var ambient_out: texture_storage_2d_array<rgba16float, write>;

fn octahedral_direction(uv: vec2f) -> vec3f {
    let p = uv * 2.0 - 1.0;
    let y = 1.0 - abs(p.x) - abs(p.y);
    let level = p - sign(p) * max(-y, 0.0);
    return normalize(vec3f(level.x, y, level.y));
}

// Under a full deck the zenith is the brightest, and the land below gives back its share.
fn under_deck(direction: vec3f) -> vec3f {
    let grey = frame.overcast * mix(frame.ground_albedo, vec3f(0.8 + 0.3 * direction.y), smoothstep(-0.1, 0.0, direction.y));
    return mix(sky_radiance(direction), grey, frame.gloom);
}

@compute @workgroup_size(8, 8)
fn convolve(@builtin(global_invocation_id) id: vec3u) {
    let uv = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(ambient_out));
    let basis = basis_around(octahedral_direction(uv));
    let is_diffuse = i32(id.z) == IRRADIANCE_LAYER;
    let alpha = square(f32(id.z) / f32(IRRADIANCE_LAYER - 1));
    let count = 1u + 64u * id.z;
    var sum = vec4f(0.0);
    for (var i = 0u; i < count; i++) {
        let point = lattice(i, count);
        let mirrored = reflect(vec3f(0.0, 0.0, -1.0), ggx_half_vector(point, alpha));
        let local = select(mirrored, spherical(sqrt(point.x), point.y), is_diffuse);
        let weight = select(max(local.z, 0.0), 1.0, is_diffuse);
        sum += vec4f(under_deck(basis * local), 1.0) * weight;
    }
    let mean = storable(sum.rgb / sum.a * TABLE_GAIN);
    textureStore(ambient_out, id.xy, id.z, vec4f(mean, 1.0));
}
