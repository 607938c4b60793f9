// A small deferred renderer: a ray-traced G-buffer of wet rock and a ball, and moonlight.

struct Camera {
    clip_from_world: mat4x4<f32>,
    world_from_clip: mat4x4<f32>,
    eye: vec4<f32>,
    to_moon: vec4<f32>,
}

@group(0) @binding(0) var<uniform> camera: Camera;

@vertex
fn screen(@builtin(vertex_index) index: u32) -> Pixel {
    let clip = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Pixel(vec4(clip, 0.0, 1.0), clip);
}

struct Pixel {
    @builtin(position) position: vec4<f32>,
    @location(0) clip: vec2<f32>,
}

fn view_ray(clip: vec2<f32>) -> vec3<f32> {
    let point = camera.world_from_clip * vec4(clip, 0.01, 1.0);
    return normalize(point.xyz / point.w - camera.eye.xyz);
}

fn hash(cell: vec2<f32>) -> f32 {
    var bits = bitcast<u32>(i32(cell.x)) * 1597334677u ^ bitcast<u32>(i32(cell.y)) * 3812015801u;
    bits = (bits ^ (bits >> 15u)) * 2246822519u;
    return f32(bits >> 8u) / 16777216.0;
}

fn noise(point: vec2<f32>) -> f32 {
    let cell = floor(point);
    let t = smoothstep(vec2(0.0), vec2(1.0), point - cell);
    let low = mix(hash(cell), hash(cell + vec2(1.0, 0.0)), t.x);
    return mix(low, mix(hash(cell + vec2(0.0, 1.0)), hash(cell + 1.0), t.x), t.y);
}

fn rock(point: vec2<f32>) -> f32 {
    let turned = mat2x2(0.8, 0.6, -0.6, 0.8) * point;
    return 0.6 * noise(point * 1.3) + 0.3 * noise(turned * 4.1)
        + 0.06 * noise((turned + point) * 7.0) + 0.025 * noise(turned * 53.0);
}

struct GBuffer {
    // Alpha is 1 where decals may land.
    @location(0) color: vec4<f32>,
    // Alpha is roughness.
    @location(1) normal: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

const BALL = vec4(1.55, 0.3, -0.55, 0.3);

@fragment
fn geometry(pixel: Pixel) -> GBuffer {
    let ray = view_ray(pixel.clip);
    let to_ball = BALL.xyz - camera.eye.xyz;
    let along = dot(to_ball, ray);
    let inside = BALL.w * BALL.w - dot(to_ball, to_ball) + along * along;
    if inside < 0.0 && ray.y >= 0.0 {
        discard;
    }
    let distance = select(-camera.eye.y / ray.y, along - sqrt(max(inside, 0.0)), inside >= 0.0);
    let point = camera.eye.xyz + ray * distance;
    let clip = camera.clip_from_world * vec4(point, 1.0);
    if inside >= 0.0 {
        let normal = (point - BALL.xyz) / BALL.w;
        return GBuffer(vec4(0.8, 0.25, 0.04, 0.0), vec4(normal, 0.5), clip.z / clip.w);
    }
    let height = rock(point.xz);
    let slope = vec2(rock(point.xz + vec2(0.01, 0.0)), rock(point.xz + vec2(0.0, 0.01))) - height;
    let normal = normalize(vec3(-slope.x, 0.16, -slope.y));
    let color = mix(vec3(0.07, 0.05, 0.04), vec3(0.2, 0.14, 0.1), height);
    return GBuffer(vec4(color, 1.0), vec4(normal, 0.4 + 0.25 * height), clip.z / clip.w);
}

@group(0) @binding(1) var gbuffer_color: texture_2d<f32>;
@group(0) @binding(2) var gbuffer_normal: texture_2d<f32>;
@group(0) @binding(3) var decal_color: texture_2d<f32>;
@group(0) @binding(4) var decal_normal: texture_2d<f32>;
@group(0) @binding(5) var decal_roughness: texture_2d<f32>;
@group(0) @binding(6) var decal_emission: texture_2d<f32>;

const MOONLIGHT = vec3(0.5, 0.62, 0.85);

fn sky(direction: vec3<f32>) -> vec3<f32> {
    let halo = pow(saturate(dot(direction, camera.to_moon.xyz)), 12.0);
    let night = mix(vec3(0.09, 0.12, 0.2), vec3(0.02, 0.03, 0.07), saturate(direction.y));
    return night + 0.2 * halo * MOONLIGHT;
}

@fragment
fn lighting(pixel: Pixel) -> @location(0) vec4<f32> {
    let at = vec2<i32>(pixel.position.xy);
    let to_eye = -view_ray(pixel.clip);
    let stored = textureLoad(gbuffer_normal, at, 0);
    if stored.w == 0.0 {
        return vec4(sky(-to_eye), 1.0);
    }
    let surface = apply_decals(
        DecalSurface(textureLoad(gbuffer_color, at, 0).rgb, stored.xyz, stored.w, vec3(0.0)),
        textureLoad(decal_color, at, 0),
        textureLoad(decal_normal, at, 0),
        textureLoad(decal_roughness, at, 0),
        textureLoad(decal_emission, at, 0),
    );

    // GGX, with Kelemen's visibility term and Schlick's Fresnel term.
    let half = normalize(to_eye + camera.to_moon.xyz);
    let alpha2 = pow(surface.roughness, 4.0);
    let lobe = pow(saturate(dot(surface.normal, half)), 2.0) * (alpha2 - 1.0) + 1.0;
    let highlight = 0.04 * alpha2 / (lobe * lobe * 4.0 * pow(dot(to_eye, half), 2.0));
    let moon = MOONLIGHT * saturate(dot(surface.normal, camera.to_moon.xyz));
    let grazing = pow(1.0 - saturate(dot(surface.normal, to_eye)), 5.0) * (1.0 - surface.roughness);
    let mirrored = sky(reflect(-to_eye, surface.normal)) * (0.04 + 0.96 * grazing);
    let diffuse = surface.color * (0.4 * moon + sky(surface.normal));
    let light = diffuse + 0.4 * moon * highlight + mirrored;
    return vec4(1.0 - exp(-1.6 * (light + surface.emission)), 1.0);
}
