// The specular lobe's albedo, by n.v across and roughness down: f0 * red + green.

@group(0) @binding(30) var reflectance_out: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn integrate(@builtin(global_invocation_id) id: vec3u) {
    const SAMPLES = 512u;
    let uv = max(vec2f(id.xy) / vec2f(textureDimensions(reflectance_out) - 1u), vec2f(0.01));
    let to_eye = spherical(uv.x, 0.0);
    let alpha = uv.y * uv.y;
    var sum = vec2f(0.0);
    for (var i = 0u; i < SAMPLES; i++) {
        let half = ggx_half_vector(lattice(i, SAMPLES), alpha);
        let n_dot_l = saturate(reflect(-to_eye, half).z);
        let v_dot_h = saturate(dot(to_eye, half));
        let weight = 4.0 * smith_visibility(to_eye.z, n_dot_l, alpha) * n_dot_l * v_dot_h / half.z;
        let fresnel = schlick_weight(v_dot_h);
        sum += vec2f(1.0 - fresnel, fresnel) * weight;
    }
    textureStore(reflectance_out, id.xy, vec4f(sum / f32(SAMPLES), 0.0, 1.0));
}
