// Writing a material to the G-buffer or a shadow map. Heavier surface work waits for the lighting stage.

override DITHERED: bool;

struct GBuffer {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) material: vec4u,
    @location(3) extra: vec2u,
}

fn is_cut(alpha: f32, pixel: vec2f) -> bool {
    return select(alpha < material.cutoff, alpha <= pixel_noise(pixel), material.cutoff < 0.0);
}

// Two levels of detail share out the pixels, with none left over.
fn is_faded(in: Varyings) -> bool {
    if DITHERED {
        let noise = pixel_noise(in.clip.xy);
        return noise < draws[in.draw].dither.x || noise >= draws[in.draw].dither.y;
    }
    let fade = bitcast<f32>(in.draw);
    return INSTANCED && (pixel_noise(in.clip.xy) < abs(fade)) == (fade < 0.0);
}

@fragment
fn fill_gbuffer(in: Varyings, @builtin(front_facing) is_front: bool) -> GBuffer {
    let sample = read_material(in, is_front);
    var out: GBuffer;
    let wetness = u32(material.wetness * 31.0 + 0.5);
    var flags = (min(material.puddles, wetness) * FLAG_PUDDLES) | (wetness << 3u);
    var detail = u32(material.detail * 127.0 + 0.5);
    if EMISSIVE {
        flags = select(flags | FLAG_EMISSIVE, FLAGS_UNLIT, UNLIT);
        out.extra.y = pack_emission(sample.emission);
    } else if LAYER_WEIGHTS {
        detail |= HAS_LAYER_WEIGHTS;
        out.extra.y = pack4x8unorm(sample.layer_weights);
    }
    if MOVING {
        flags |= FLAG_MOVING;
        let motion = (in.clip.xy - frame.jitter) * frame.texel - uv_from_clip(in.previous_clip);
        out.extra.x = pack2x16float(clamp(motion, vec2f(-2.0), vec2f(2.0)));
    }
    // Spelt out, so that a pipeline with none of these has no `discard`.
    if CUTOUT || INSTANCED || CLIPPED || DITHERED {
        if (CUTOUT && is_cut(sample.color.a, in.clip.xy)) || is_faded(in) || is_clipped(in) {
            discard;
        }
    }
    out.albedo = vec4f(sample.color.rgb, sample.occlusion);
    out.normal = vec4f(sample.normal, sample.roughness);
    out.material = vec4u(material.receiver_mask, pack_substance(vec2f(sample.metallic, translucency())), detail, flags);
    return out;
}

@fragment
fn cutout_shadow(in: Varyings) {
    let alpha = base_color(in).a;
    // With nothing to average a dither, a blended surface casts all of a shadow or none.
    let is_whole = material.blending != 0u && frame.has_taa == 0u;
    if select(is_cut(alpha, in.clip.xy), alpha < 0.5, is_whole) {
        discard;
    }
}
