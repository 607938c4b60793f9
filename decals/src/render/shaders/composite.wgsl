// A quad for each listed tile, which blends the unlit decals' layers over the host's picture.

@group(0) @binding(0) var cover_layer: texture_2d<f32>;
@group(0) @binding(1) var filter_layer: texture_2d<f32>;

// The picture's sample that the layers describe.
override SAMPLE: u32;

// Not every backend of wgpu honours a pipeline's own mask.
struct Fragment {
    @location(0) color: vec4<f32>,
    @builtin(sample_mask) mask: u32,
}

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) tile: u32,
) -> @builtin(position) vec4<f32> {
    let size = textureDimensions(cover_layer);
    let grid = vec2(tile & 0xffffu, tile >> 16u) + vec2(index & 1u, index >> 1u);
    let uv = vec2<f32>(min(grid * TILE, size)) / vec2<f32>(size);
    return vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
}

@fragment
fn filter_picture(@builtin(position) pixel: vec4<f32>) -> Fragment {
    return Fragment(textureLoad(filter_layer, vec2<i32>(pixel.xy), 0), 1u << SAMPLE);
}

@fragment
fn cover_picture(@builtin(position) pixel: vec4<f32>) -> Fragment {
    return Fragment(textureLoad(cover_layer, vec2<i32>(pixel.xy), 0), 1u << SAMPLE);
}
