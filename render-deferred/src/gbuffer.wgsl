// The G-buffer, as screen-space passes read it.

@group(0) @binding(3) var depth_target: texture_depth_2d;
// Base colour, baked occlusion.
@group(0) @binding(4) var albedo_target: texture_2d<f32>;
// World normal, perceptual roughness.
@group(0) @binding(5) var normal_target: texture_2d<f32>;
// Receiver mask, metalness, detail strength, wetness and flags.
@group(0) @binding(6) var material_target: texture_2d<u32>;
// Motion, and emission or the weights of ground layers.
@group(0) @binding(7) var extra_target: texture_2d<u32>;

fn is_unlit(flags: u32) -> bool {
    return (flags & ~FLAG_MOVING) == FLAGS_UNLIT;
}

fn depth_at(pixel: vec2i) -> f32 {
    return textureLoad(depth_target, pixel, 0);
}
