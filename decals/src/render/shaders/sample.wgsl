// One decal at one pixel.

@group(0) @binding(2) var color_maps: texture_2d_array<f32>;
@group(0) @binding(3) var surface_maps: texture_2d_array<f32>;
@group(0) @binding(4) var map_sampler: sampler;

// Where a pixel falls in a decal's image.
struct Footprint {
    uv: vec2<f32>,
    across: vec2<f32>,
    down: vec2<f32>,
    // The product of all its fades.
    opacity: f32,
}

// A vector in the projector's frame: right, up and along its rays.
fn to_projector(decal: Live, vector: vec3<f32>) -> vec3<f32> {
    return vec3(dot(vector, decal.right), dot(vector, decal.up), dot(vector, decal.forward));
}

fn half_size(decal: Live, point: vec3<f32>) -> vec2<f32> {
    return decal.extent.xy + decal.extent.zw * point.z;
}

fn encloses(decal: Live, point: vec3<f32>) -> bool {
    return all(abs(point.xy) < half_size(decal, point))
        && point.z >= decal.near && point.z <= decal.far;
}

fn footprint(decal: Live, point: vec3<f32>, surface: Surface) -> Footprint {
    let half = half_size(decal, point);
    let image = point.xy / half;
    let to_uv = vec2(0.5, -0.5);
    let across = to_projector(decal, surface.across);
    let down = to_projector(decal, surface.down);

    // A box's rays are parallel, and a frustum's fan out.
    let ray = normalize(vec3(image * decal.extent.zw, 1.0));
    let facing = -dot(ray, to_projector(decal, surface.face));
    let cosines = decals[decal.slot].fade_cosines;
    let distances = decals[decal.slot].fade_distances;
    let opacity = decal.opacity
        * ramp(facing - cosines.y, cosines.x - cosines.y)
        * ramp(min(point.z - decal.near, decal.far - point.z), decals[decal.slot].fade_depth)
        * ramp(distances.y - length(surface.position), distances.y - distances.x);

    return Footprint(
        image * to_uv + 0.5,
        (across.xy - image * decal.extent.zw * across.z) / half * to_uv,
        (down.xy - image * decal.extent.zw * down.z) / half * to_uv,
        opacity,
    );
}

fn sample_frames(maps: texture_2d_array<f32>, decal: Live, at: Footprint) -> vec4<f32> {
    // Mesa's software anisotropic filter takes its footprint from neighbouring threads, even those
    // far outside the decal, and visits every texel in it.
    let uv = saturate(at.uv);
    let first = textureSampleGrad(maps, map_sampler, uv, decal.layers.x, at.across, at.down);
    if decal.crossfade == 0.0 {
        return first;
    }
    let second = textureSampleGrad(maps, map_sampler, uv, decal.layers.y, at.across, at.down);
    return mix(first, second, decal.crossfade);
}

// Tinted, faded and premultiplied.
fn sample_color(decal: Live, at: Footprint) -> vec4<f32> {
    var color = vec4(decals[decal.slot].tint.rgb, 1.0) * at.opacity;
    if frame_count(decal.slot) > 0u {
        color *= sample_frames(color_maps, decal, at);
    }
    return color;
}

// Keeps a sum of bright decals from becoming infinite in a 16-bit texture.
fn storable(value: vec4<f32>) -> vec4<f32> {
    return min(value, vec4(65504.0));
}
