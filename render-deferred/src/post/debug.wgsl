// Each target as a linear colour.

// A `DebugView`, numbered in its order.
override VIEW: u32;

@group(0) @binding(8) var occlusion_target: texture_2d<f32>;
@group(0) @binding(9) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(30) var picture_out: texture_storage_2d<rgba16float, write>;

fn shadow_strip(pixel: vec2i) -> f32 {
    let at = vec2f(pixel) * frame.texel * vec2f(f32(textureNumLayers(shadow_maps)), 1.0);
    let texel = vec2u(fract(at) * vec2f(textureDimensions(shadow_maps)));
    return sqrt(textureLoad(shadow_maps, texel, u32(at.x), 0));
}

fn value(pixel: vec2i) -> vec3f {
    let depth = depth_at(pixel);
    let covered = f32(depth > 0.0);
    let normal = textureLoad(normal_target, pixel, 0) * covered;
    let material = textureLoad(material_target, pixel, 0);
    let extra = textureLoad(extra_target, pixel, 0);
    switch VIEW {
        case 0u: { return textureLoad(albedo_target, pixel, 0).rgb * covered; }
        case 1u: { return normal.xyz * 0.5 + 0.5; }
        case 2u: { return vec3f(normal.w); }
        case 3u: { return vec3f(unpack_substance(material.g).x); }
        case 4u: { return unpack_emission(material.a, extra.y); }
        case 5u: {
            let nearness = covered * frame.near / view_depth(max(depth, 1e-12));
            return vec3f(square(saturate(1.0 + log2(nearness + 1e-12) / 21.0)));
        }
        case 6u: { return vec3f(pixel_motion(pixel, depth, material.a, extra.x) * 8.0, 0.0) + 0.5; }
        case 7u: { return vec3f((vec3u(material.r) >> vec3u(0u, 1u, 2u)) & vec3u(1u)); }
        case 8u: {
            let is_on = all(textureDimensions(occlusion_target) == vec2u(frame.size));
            return vec3f(select(1.0, textureLoad(occlusion_target, pixel, 0).r, is_on));
        }
        default: { return vec3f(shadow_strip(pixel)); }
    }
}

@compute @workgroup_size(8, 8)
fn show(@builtin(global_invocation_id) id: vec3u) {
    if !outside(id, vec2u(frame.size)) {
        textureStore(picture_out, id.xy, vec4f(value(vec2i(id.xy)), 1.0));
    }
}
