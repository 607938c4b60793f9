// Bloom from a pyramid of blurred pictures, and tone mapping.

@group(0) @binding(0) var bilinear: sampler;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var scene: texture_2d<f32>;

// The share of all light that the lens scatters.
const SCATTER = 0.1;
// The share of a level's glow that comes from the coarser levels.
const SPREAD = 0.62;
// The share of each channel that reaches the others, so that any bright enough colour turns white.
const CROSSTALK = 0.02;
// It leaves a middle grey about as it is without tone mapping.
const EXPOSURE = 0.75;
// Below the largest half float, so that an overflow does not spread as infinity.
const BRIGHTEST = 6e4;

// Four bilinear taps, this many texels along each diagonal.
fn blurred(uv: vec2f, reach: f32) -> vec3f {
    let step = reach / vec2f(textureDimensions(source));
    var sum = vec3f();
    for (var tap = 0u; tap < 4u; tap++) {
        let side = 2.0 * vec2f(vec2u(tap & 1u, tap >> 1u)) - 1.0;
        sum += min(textureSampleLevel(source, bilinear, uv + side * step, 0.0).rgb, vec3f(BRIGHTEST));
    }
    return sum / 4.0;
}

@fragment
fn shrink(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(blurred(pixel.uv, 1.0), 1.0);
}

@fragment
fn grow(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(blurred(pixel.uv, 0.75), SPREAD);
}

// Narkowicz's fit to the ACES curve (2016).
fn filmic(x: vec3f) -> vec3f {
    return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}

@fragment
fn tone_map(pixel: Pixel) -> @location(0) vec4f {
    let sharp = min(textureLoad(scene, vec2u(pixel.position.xy), 0), vec4f(BRIGHTEST));
    let light = mix(sharp.rgb, blurred(pixel.uv, 0.5), SCATTER);
    let shown = filmic(EXPOSURE * mix(light, vec3f(dot(light, vec3f(1.0 / 3.0))), CROSSTALK));
    // Light that hides nothing takes the least alpha that can hold it.
    let alpha = saturate(max(sharp.a, max(shown.r, max(shown.g, shown.b))));
    return vec4f(shown / max(alpha, 1e-6), alpha);
}
