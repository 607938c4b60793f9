// Writing a material to the G-buffer. Heavier surface work waits for the lighting pass.

override COLOR_MAP: bool;
override OBJECT_NORMALS: bool;
override PROPERTY_MAPS: bool;
override EMISSIVE: bool;
override CUTOUT: bool;
override DOUBLE_SIDED: bool;

@group(1) @binding(0) var map_sampler: sampler;
@group(2) @binding(0) var<uniform> material: MaterialUniform;
@group(2) @binding(1) var base_color_map: texture_2d<f32>;
@group(2) @binding(2) var normal_map: texture_2d<f32>;
@group(2) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(2) @binding(4) var occlusion_map: texture_2d<f32>;
@group(2) @binding(5) var emissive_map: texture_2d<f32>;

struct GBuffer {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) material: vec4u,
    @location(3) extra: vec2u,
}

// `slot` is the map's binding less one.
fn map_uv(slot: u32, uvs: vec4f) -> vec2f {
    let axes = material.uv_axes[slot];
    let offset = material.uv_offsets[slot];
    let uv = select(uvs.xy, uvs.zw, offset.z > 0.0);
    return axes.xy * uv.x + axes.zw * uv.y + offset.xy;
}

fn read_map(map: texture_2d<f32>, slot: u32, uvs: vec4f) -> vec4f {
    return textureSampleBias(map, map_sampler, map_uv(slot, uvs), frame.mip_bias);
}

fn base_color(in: Varyings) -> vec4f {
    var color = material.base_color * in.color;
    if COLOR_MAP {
        color *= read_map(base_color_map, 0u, in.uvs);
    }
    return color;
}

fn is_cut(alpha: f32, pixel: vec2f) -> bool {
    return select(alpha < material.cutoff, alpha <= pixel_noise(pixel), material.cutoff < 0.0);
}

// Builds the tangent frame from screen-space derivatives (Schüler 2006).
fn bend_normal(in: Varyings, normal: vec3f, mapped: vec3f) -> vec3f {
    let uv = map_uv(1u, in.uvs);
    let across_x = cross(normal, dpdx(in.relative));
    let across_y = cross(dpdy(in.relative), normal);
    let facing = sign(dot(dpdx(in.relative), across_y));
    let along_u = normalize_or(across_y * dpdx(uv.x) + across_x * dpdy(uv.x), vec3f(0.0));
    let along_v = normalize_or(across_y * dpdx(uv.y) + across_x * dpdy(uv.y), vec3f(0.0));
    let slope = mapped.xy * material.normal_scale * facing;
    return along_u * slope.x - along_v * slope.y + normal * mapped.z;
}

fn world_normal(in: Varyings) -> vec3f {
    let normal = normalize_or(in.normal, frame.up);
    if !TANGENT_NORMALS && !OBJECT_NORMALS {
        return normal;
    }
    let mapped = read_map(normal_map, 1u, in.uvs).xyz * 2.0 - 1.0;
    if TANGENT_NORMALS {
        return normalize_or(bend_normal(in, normal, mapped), normal);
    }
    return normalize_or(instances[in.instance].normal_matrix * mapped, normal);
}

@fragment
fn surface(in: Varyings, @builtin(front_facing) is_front: bool) -> GBuffer {
    let color = base_color(in);
    let normal = world_normal(in) * select(1.0, -1.0, DOUBLE_SIDED && !is_front);
    var occlusion = 1.0;
    var properties = vec2f(material.roughness, material.metallic);
    if PROPERTY_MAPS {
        properties *= read_map(metallic_roughness_map, 2u, in.uvs).gb;
        occlusion = mix(1.0, read_map(occlusion_map, 3u, in.uvs).r, material.occlusion_strength);
    }
    var out: GBuffer;
    var flags = (material.puddles * FLAG_PUDDLES) | (u32(material.wetness * 31.0 + 0.5) << 3u);
    if MOVING {
        flags |= FLAG_MOVING;
        let motion = (in.clip.xy - frame.jitter) * frame.texel - uv_from_clip(in.previous_clip);
        out.extra.x = pack2x16float(clamp(motion, vec2f(-2.0), vec2f(2.0)));
    }
    if EMISSIVE {
        flags |= FLAG_EMISSIVE;
        out.extra.y = pack_emission(material.emissive * read_map(emissive_map, 4u, in.uvs).rgb);
    }
    if CUTOUT && is_cut(color.a, in.clip.xy) {
        discard;
    }
    out.albedo = vec4f(color.rgb, occlusion);
    out.normal = vec4f(normal, properties.x);
    let bytes = vec2u(vec2f(properties.y, material.detail) * 255.0 + 0.5);
    out.material = vec4u(material.receiver_mask, bytes, flags);
    return out;
}

@fragment
fn cutout_shadow(in: Varyings) {
    if is_cut(base_color(in).a, in.clip.xy) {
        discard;
    }
}
