// The hardware path into the offscreen picture. The host's depth may not be attachable, so it is
// tested here, as the compute rasteriser does.

@fragment
fn offscreen(in: Varyings) -> Planes {
    let pixel = pixel_width(in.uv);
    if view.has_depth != 0u && (in.clip.z - textureLoad(scene_depth, vec2u(in.clip.xy), 0)) * view.nearer < 0.0 {
        discard;
    }
    return planes_of(shade(in, pixel));
}
