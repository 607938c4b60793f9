//! Decals and renderer: lit decals go between the G-buffer and the lighting.

use anyhow::Result;
use decals::{Decals, DepthDirection, Host, Normals, Receivers, Surface, View};
use render_deferred::{DecalLayers, Renderer};

/// The renderer's G-buffer, as the decals need it described.
pub fn decal_host() -> Host {
    let mut host = Host::new(DepthDirection::Reversed);
    (host.normals, host.receivers) = (Normals::Signed, Receivers::Bits { channel: 0 });
    host
}

/// The renderer's lighting stage, with the decals projected on its G-buffer first.
pub fn light_with_decals(
    encoder: &mut wgpu::CommandEncoder,
    renderer: &mut Renderer,
    decals: &mut Decals,
) -> Result<()> {
    let (targets, info) = (renderer.targets(), renderer.frame_info());
    let view = View::new(info.view, info.jittered_projection, targets.size);
    let surface = Surface::new(&targets.depth)
        .with_normals(&targets.normal)
        .with_receivers(&targets.receiver_mask);
    let layers = decals.render_lit(encoder, &view, &surface)?.map(|layers| {
        DecalLayers::new(&layers.color, &layers.normal, &layers.roughness, &layers.emission)
    });
    Ok(renderer.lighting(encoder, layers)?)
}
