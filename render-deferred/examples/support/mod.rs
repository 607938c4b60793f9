//! A texture for the renderer to draw into, shown in an eframe window.

use eframe::egui;
use eframe::egui_wgpu::RenderState;
use render_deferred::{Quality, wgpu};

/// The most that suits the GPU.
pub fn quality(gpu: &RenderState) -> Quality {
    let is_software = gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
    if is_software { Quality::Low } else { Quality::High }
}

pub struct Canvas {
    gpu: RenderState,
    shown: Option<(wgpu::Texture, egui::TextureId)>,
}

impl Canvas {
    pub fn new(gpu: &RenderState) -> Self {
        Self { gpu: gpu.clone(), shown: None }
    }

    /// Fills `ui` with what `record` draws, and asks for the next frame.
    pub fn show<T>(
        &mut self,
        ui: &mut egui::Ui,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Texture) -> T,
    ) -> T {
        let RenderState { device, queue, renderer, .. } = &self.gpu;
        let points = ui.available_size();
        let pixels = <[f32; 2]>::from(points * ui.pixels_per_point());
        let [width, height] = pixels.map(|side| (side.round() as u32).max(1));
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        if let Some((_, id)) = self.shown.take_if(|(texture, _)| texture.size() != size) {
            renderer.write().free_texture(&id);
        }
        let (texture, id) = self.shown.get_or_insert_with(|| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("canvas"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::COPY_DST
                    | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            let view = texture.create_view(&Default::default());
            let filter = wgpu::FilterMode::Nearest;
            (texture, renderer.write().register_native_texture(device, &view, filter))
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let outcome = record(&mut encoder, texture);
        queue.submit([encoder.finish()]);
        ui.image((*id, points));
        ui.request_repaint();
        outcome
    }
}
