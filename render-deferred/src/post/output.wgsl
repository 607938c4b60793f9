// Encoding display light for the host's format, by compute shader or by raster.

override LINEAR_TARGET: bool;
override SRGB_TARGET: bool;
override BGRA: bool;

@group(0) @binding(30) var<storage, read_write> pixels_out: array<u32>;

fn encode_srgb(linear: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(linear, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, linear * 12.92, linear <= vec3f(0.0031308));
}

fn decode_srgb(code: vec3f) -> vec3f {
    return select(pow((code + 0.055) / 1.055, vec3f(2.4)), code / 12.92, code <= vec3f(0.04045));
}

// Triangular noise of one code either way hides banding evenly (Gjøl 2016).
fn dithered_code(light: vec3f, pixel: vec2u) -> vec3f {
    let random = hash3(vec3i(vec2i(pixel), i32(frame.noise_index)));
    return saturate(encode_srgb(light) + f32(GRADED) * (random.x - random.y) / 255.0);
}

@compute @workgroup_size(8, 8)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    if outside(id, vec2u(frame.size)) {
        return;
    }
    let code = dithered_code(display_light((vec2f(id.xy) + 0.5) * frame.texel), id.xy);
    // Rows are padded to 256 bytes for the copy.
    let row = (u32(frame.size.x) + 63u) & ~63u;
    pixels_out[id.y * row + id.x] = pack4x8unorm(vec4f(select(code, code.bgr, BGRA), 1.0));
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    let light = display_light(in.uv);
    if LINEAR_TARGET {
        return vec4f(light, 1.0);
    }
    let code = dithered_code(light, vec2u(in.position.xy));
    // An sRGB target encodes what it is given.
    return vec4f(select(code, decode_srgb(code), SRGB_TARGET), 1.0);
}
