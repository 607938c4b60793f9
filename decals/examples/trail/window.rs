//! Decals in a small deferred renderer of the example's own, in a window with a slider for the moon.

mod renderer;
mod scene;

use decals::Decals;
use eframe::egui;
use eframe::egui_wgpu::RenderState;

struct Window {
    gpu: RenderState,
    decals: Decals,
    /// The moon's, in degrees.
    azimuth: f32,
    picture: egui::TextureId,
}

fn draw(
    gpu: &RenderState,
    decals: &mut Decals,
    azimuth: f32,
) -> Result<egui::TextureId, decals::Error> {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let picture = scene::draw(&gpu.device, &mut encoder, decals, azimuth)?;
    gpu.queue.submit([encoder.finish()]);
    // egui takes the sRGB codes as they are.
    let format = Some(picture.format().remove_srgb_suffix());
    let view = picture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
    Ok(gpu.renderer.write().register_native_texture(&gpu.device, &view, wgpu::FilterMode::Linear))
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let slider =
            egui::Slider::new(&mut self.azimuth, -180.0..=180.0).text("The moon's azimuth");
        if ui.add(slider).changed() {
            match draw(&self.gpu, &mut self.decals, self.azimuth) {
                Ok(picture) => {
                    let old = std::mem::replace(&mut self.picture, picture);
                    self.gpu.renderer.write().free_texture(&old);
                }
                Err(error) => eprintln!("error: {error}"),
            }
        }
        let size = egui::Vec2::from(scene::SIZE.as_vec2().to_array());
        ui.add(egui::Image::new((self.picture, size)).shrink_to_fit());
    }
}

fn main() -> eframe::Result {
    let open = |creation: &eframe::CreationContext| {
        let gpu = creation.wgpu_render_state.clone().ok_or("eframe opened no GPU")?;
        let (mut decals, azimuth) = (scene::decals(&gpu.device, &gpu.queue)?, 8.0);
        let picture = draw(&gpu, &mut decals, azimuth)?;
        Ok(Box::new(Window { gpu, decals, azimuth, picture }) as _)
    };
    eframe::run_native("trail", Default::default(), Box::new(open))
}
