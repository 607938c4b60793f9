// From scene light to display light.

override BLOOM: bool;
override SHARPEN: bool;
override GRADED: bool;

@group(0) @binding(27) var<uniform> metered: vec4f;
@group(0) @binding(28) var picture: texture_2d<f32>;
@group(0) @binding(29) var bloom: texture_2d<f32>;

fn picture_at(uv: vec2f) -> vec3f {
    return storable(textureSampleLevel(picture, clamped, uv, 0.0).rgb);
}

// An unsharp mask, limited in ratio so that highlights grow no dark rim.
fn sharpened(color: vec3f, uv: vec2f) -> vec3f {
    let step = frame.texel * 0.5;
    let turned = vec2f(step.x, -step.y);
    let blurred = picture_at(uv + step) + picture_at(uv - step) + picture_at(uv + turned)
        + picture_at(uv - turned);
    let ratio = (4.0 * luminance(color) + 1e-9) / (luminance(blurred) + 1e-9);
    return color * (1.0 + 2.0 * frame.sharpen * clamp(ratio - 1.0, -0.25, 0.25));
}

// Film's S-curve, as a Naka-Rushton response through middle grey.
fn s_curve(light: vec4f) -> vec4f {
    const GREY = 0.18;
    let raised = pow(max(light / GREY, vec4f(1e-9)), vec4f(frame.contrast));
    return raised / (raised + (1.0 - GREY) / GREY);
}

fn filmic(color: vec3f) -> vec3f {
    // Each channel takes in a little of the others, so that glare runs to white, not to a primary.
    let mixed = mix(color, vec3f(luminance(color)), 0.07);
    let peak = max(max3(mixed), 1e-9);
    let curved = s_curve(vec4f(mixed, peak));
    // Channel by channel the curve turns orange into lemon; scaling all three keeps the hue.
    let same_hue = pow(max(mixed / peak, vec3f(1e-9)), vec3f(frame.contrast)) * curved.w;
    let response = mix(curved.rgb, same_hue, 0.75 * (1.0 - pow(curved.w, 6.0)));
    return saturate(mix(vec3f(luminance(response)), response, frame.saturation));
}

// In dim light the rods take over from the cones: they see no colour and little red, and what they see seems blue
// (Jensen et al. 2000). The limits are in this renderer's light, in which moonlit ground is about 0.005.
fn by_night(color: vec3f) -> vec3f {
    let rods = vec3f(0.66, 0.98, 1.55) * dot(color, vec3f(0.12, 0.58, 0.3));
    return mix(color, rods, frame.night_vision * fade_out(-10.5, -7.3, log2(luminance(color) + 1e-9)));
}

fn display_light(uv: vec2f) -> vec3f {
    var color = picture_at(uv);
    if !GRADED {
        return saturate(color);
    }
    if SHARPEN {
        color = sharpened(color, uv);
    }
    if BLOOM {
        color = mix(color, textureSampleLevel(bloom, clamped, uv, 0.0).rgb, frame.bloom);
    }
    let exposure = select(
        frame.manual_exposure,
        exp2(metered.x + frame.compensation),
        frame.manual_exposure == 0.0,
    );
    let from_center = uv - 0.5;
    let vignette = 1.0 - frame.vignette * 2.0 * dot(from_center, from_center);
    return filmic(min(by_night(color) * exposure * vignette, vec3f(1e6)));
}
