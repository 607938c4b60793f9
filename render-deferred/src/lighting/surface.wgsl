// A surface as lighting takes it, and as it is stored between two passes.

struct Surface {
    // From the camera.
    position: vec3f,
    distance: f32,
    to_eye: vec3f,
    // As the G-buffer has it, before any layer.
    base_normal: vec3f,
    normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    metallic: f32,
    translucency: f32,
    emission: vec3f,
    occlusion: f32,
    // What the ground layers' relief leaves of the key light.
    relief_light: f32,
    // And what it leaves of highlights.
    sheen: f32,
}

// A black one, with nothing in the light's way.
fn surface_at(position: vec3f, normal: vec3f) -> Surface {
    var surface: Surface;
    let back = frame.world_from_view[2];
    surface.position = position;
    surface.distance = select(length(position), -dot(position, back), is_orthographic());
    surface.to_eye = select(-position / surface.distance, back, is_orthographic());
    surface.base_normal = normal;
    surface.normal = normal;
    surface.occlusion = 1.0;
    surface.relief_light = 1.0;
    surface.sheen = 1.0;
    return surface;
}

// The square root of albedo, in 11, 11 and 10 bits.
const ALBEDO_STEPS = vec3u(2047u, 2047u, 1023u);
const ALBEDO_SHIFTS = vec3u(0u, 11u, 22u);
// Roughness, occlusion, relief light and sheen.
const SHARE_STEPS = vec4u(1023u, 255u, 127u, 127u);
const SHARE_SHIFTS = vec4u(0u, 10u, 18u, 25u);

// The normal is octahedral (Cigolle et al. 2014).
fn pack_surface(surface: Surface) -> vec4u {
    let n = surface.normal / dot(abs(surface.normal), vec3f(1.0));
    let folded = (1.0 - abs(n.zx)) * select(vec2f(-1.0), vec2f(1.0), n.xz >= vec2f(0.0));
    let albedo = vec3u(sqrt(saturate(surface.albedo)) * vec3f(ALBEDO_STEPS) + 0.5) << ALBEDO_SHIFTS;
    let values = vec4f(surface.roughness, surface.occlusion, surface.relief_light, surface.sheen);
    let shares = vec4u(saturate(values) * vec4f(SHARE_STEPS) + 0.5) << SHARE_SHIFTS;
    return vec4u(
        pack2x16snorm(select(n.xz, folded, n.y < 0.0)),
        albedo.r | albedo.g | albedo.b,
        shares.x | shares.y | shares.z | shares.w,
        pack_emission(storable(surface.emission)),
    );
}

fn unpack_albedo(word: u32) -> vec3f {
    let root = vec3f((vec3u(word) >> ALBEDO_SHIFTS) & ALBEDO_STEPS) / vec3f(ALBEDO_STEPS);
    return root * root;
}

fn unpack_surface(surface: ptr<function, Surface>, words: vec4u) {
    let folded = unpack2x16snorm(words.x);
    let y = 1.0 - abs(folded.x) - abs(folded.y);
    let level = folded - sign(folded) * max(-y, 0.0);
    let shares = vec4f((vec4u(words.z) >> SHARE_SHIFTS) & SHARE_STEPS) / vec4f(SHARE_STEPS);
    surface.normal = normalize(vec3f(level.x, y, level.y));
    surface.albedo = unpack_albedo(words.y);
    surface.roughness = shares.x;
    surface.occlusion = shares.y;
    surface.relief_light = shares.z;
    surface.sheen = shares.w;
    surface.emission = unpack_emission(FLAG_EMISSIVE, words.w);
}
