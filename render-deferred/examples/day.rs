//! The least that a host needs: a ball on a plain, through a day and a night.

mod support;

use eframe::egui;
use eframe::egui_wgpu::RenderState;
use render_deferred::glam::{Mat4, Vec3};
use render_deferred::{
    Camera, Draw, Error, MaterialData, MeshData, Renderer, Scene, Settings, TimeOfDay,
};
use support::Canvas;

struct Day {
    renderer: Renderer,
    scene: Scene,
    canvas: Canvas,
    hours: f32,
}

impl Day {
    fn new(gpu: &RenderState) -> Result<Self, Error> {
        let settings = Settings::preset(support::quality(gpu));
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
        let assets = renderer.assets();
        let white = assets.material(&MaterialData::default())?;
        let plain = assets.mesh(&MeshData::plane(4000.0))?;
        let ball = assets.mesh(&MeshData::uv_sphere(1.0, 48, 24))?;

        let mut scene = Scene::default();
        scene.camera = Camera::looking_at(Vec3::new(0.0, 1.5, 6.0), Vec3::Y, Vec3::Y);
        scene.draws.push(Draw::new(&plain, &white, Mat4::IDENTITY));
        scene.draws.push(Draw::new(&ball, &white, Mat4::from_translation(Vec3::Y)));
        Ok(Self { renderer, scene, canvas: Canvas::new(gpu), hours: 15.0 })
    }
}

impl eframe::App for Day {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.scene.delta_time = ui.input(|input| input.stable_dt);
        self.hours = (self.hours + 0.2 * self.scene.delta_time) % 24.0;
        self.scene.environment.set_time_of_day(&TimeOfDay::new(self.hours, 36.0));
        let drawn = self.canvas.show(ui, |encoder, output| {
            self.renderer.resize(output.width(), output.height())?;
            self.renderer.render(encoder, &self.scene, output)
        });
        if let Err(error) = drawn {
            ui.debug_text(error.to_string());
        }
    }
}

fn main() -> eframe::Result {
    let open = |creation: &eframe::CreationContext| {
        let gpu = creation.wgpu_render_state.as_ref().ok_or("eframe opened no GPU")?;
        Ok(Box::new(Day::new(gpu)?) as _)
    };
    eframe::run_native("day", Default::default(), Box::new(open))
}
