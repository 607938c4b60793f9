// The host's own world: a floor and a ball, traced in one full-screen triangle.

struct Scene {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    eye: vec4f,
    ball: vec4f,
}

@group(0) @binding(0) var<uniform> scene: Scene;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) ndc: vec2f,
}

struct Pixel {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let ndc = vec2f(f32(index == 1u), f32(index == 2u)) * 4.0 - 1.0;
    return Corner(vec4f(ndc, 0.0, 1.0), ndc);
}

@fragment
fn fragment(corner: Corner) -> Pixel {
    let near = scene.world_from_clip * vec4f(corner.ndc, 1.0, 1.0);
    let ray = normalize(near.xyz / near.w - scene.eye.xyz);
    var range = select(1e6, -scene.eye.y / ray.y, ray.y < 0.0);
    var color = vec3f(0.01, 0.012, 0.02) * (1.0 + 2.0 * exp(-0.1 * range));

    let along = dot(scene.ball.xyz - scene.eye.xyz, ray);
    let miss = distance(scene.eye.xyz + ray * along, scene.ball.xyz);
    if miss < scene.ball.w {
        range = along - sqrt(scene.ball.w * scene.ball.w - miss * miss);
        let normal = normalize(scene.eye.xyz + ray * range - scene.ball.xyz);
        color = vec3f(0.25, 0.16, 0.02) * (0.55 + 0.45 * normal.y);
    }
    let clip = scene.clip_from_world * vec4f(scene.eye.xyz + ray * range, 1.0);
    return Pixel(vec4f(color, 1.0), clip.z / clip.w);
}
