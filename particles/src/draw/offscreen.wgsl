// Applies the planes of the offscreen picture to the host's target.

@group(1) @binding(0) var plane: texture_2d<f32>;

@fragment
fn picture(in: Screen) -> @location(0) vec4f {
    let texel = textureLoad(plane, pixel_of(in), 0);
    if all(texel == vec4f(0.0, 0.0, 0.0, 1.0)) {
        discard;
    }
    return vec4f(texel.rgb, 1.0 - texel.a);
}

@fragment
fn ceiling(in: Screen) -> @location(0) vec4f {
    let texel = textureLoad(plane, pixel_of(in), 0);
    if all(texel.rgb == vec3f(1.0)) {
        discard;
    }
    return texel;
}
