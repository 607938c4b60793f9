// The microfacet model, as Filament sets it out. `alpha` is perceptual roughness squared.

// The GGX distribution (Walter et al. 2007).
fn ggx_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    let k = alpha / (1.0 - n_dot_h * n_dot_h + square(n_dot_h * alpha));
    return k * k / PI;
}

// Height-correlated Smith masking, over 4 n.l n.v (Heitz 2014).
fn smith_visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let a2 = alpha * alpha;
    let from_view = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - a2) + a2);
    let from_light = n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - a2) + a2);
    return 0.5 / max(from_view + from_light, 1e-6);
}

// How far Fresnel reflectance has risen towards 1 (Schlick 1994).
fn schlick_weight(cos_angle: f32) -> f32 {
    let rest = saturate(1.0 - cos_angle);
    return square(square(rest)) * rest;
}

// A half vector about +Z, distributed as GGX times its cosine.
fn ggx_half_vector(point: vec2f, alpha: f32) -> vec3f {
    return spherical(sqrt((1.0 - point.x) / (1.0 + (alpha * alpha - 1.0) * point.x)), point.y);
}
