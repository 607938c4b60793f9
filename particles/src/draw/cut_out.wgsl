// An opaque particle's pixel is whole or absent.

// Interpolation may leave an alpha that equals the cutoff a little under it.
const CUTOFF_SLACK = 1e-5;

fn finished(color: vec4f) -> vec4f {
    if color.a < ALPHA_CUTOFF - CUTOFF_SLACK {
        discard;
    }
    return vec4f(color.rgb / color.a, 1.0);
}
