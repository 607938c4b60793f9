// The usual way: rasterise the back faces of each decal's box, and blend into the layers.

struct Camera {
    clip_from_world: mat4x4<f32>,
    world_from_clip: mat4x4<f32>,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var depths: texture_2d<f32>;
@group(0) @binding(2) var normals: texture_2d<f32>;
@group(0) @binding(3) var receivers: texture_2d<u32>;
@group(0) @binding(4) var maps: texture_2d<f32>;
@group(0) @binding(5) var map_sampler: sampler;

struct Box {
    @builtin(position) position: vec4<f32>,
    // The centre, and the side in w.
    @location(0) @interpolate(flat) place: vec4<f32>,
}

@vertex
fn corner(@builtin(vertex_index) index: u32, @location(0) place: vec4<f32>) -> Box {
    // A cube as one strip of 14 vertices.
    let corner = vec3<f32>((vec3(0x287au, 0x02afu, 0x31e3u) >> vec3(index)) & vec3(1u)) - 0.5;
    return Box(camera.clip_from_world * vec4(place.xyz + corner * place.w, 1.0), place);
}

struct Layers {
    @location(0) color: vec4<f32>,
    @location(1) normal: vec4<f32>,
    @location(2) roughness: vec4<f32>,
}

@fragment
fn shade(box: Box) -> Layers {
    let pixel = vec2<i32>(box.position.xy);
    let uv = box.position.xy / vec2<f32>(textureDimensions(depths));
    let clip = vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, textureLoad(depths, pixel, 0).r, 1.0);
    let world = camera.world_from_clip * clip;
    let local = (world.xyz / world.w - box.place.xyz) / box.place.w;
    let color = textureSample(maps, map_sampler, local.xz + 0.5);
    let bump = textureSample(maps, map_sampler, local.zx + 0.5).xy;
    if any(abs(local) > vec3(0.5)) || textureLoad(receivers, pixel, 0).r == 0u {
        discard;
    }
    let normal = normalize(textureLoad(normals, pixel, 0).xyz + vec3(bump.x, 0.0, bump.y));
    let alpha = 1.0 - 0.5 * color.a;
    let roughness = vec4(0.3, 0.0, 0.0, 1.0);
    return Layers(vec4(color.rgb, 1.0) * alpha, vec4(normal, 1.0) * alpha, roughness * alpha);
}
