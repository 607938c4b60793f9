//! The scene: a model scaled to fit, its clips, and an orbiting camera.

use render_deferred::glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use render_deferred::{
    Assets, Camera, Clip, CrossFade, DebugView, Draw, MaterialData, MeshData, Model, ModelMeshes,
    Quality, Renderer, Scene, Settings, TimeOfDay, wgpu,
};

use crate::{Options, Outcome};

/// Metres. A sphere of this size fills the opening view's height.
const RADIUS: f32 = 1.4;
/// Keeps a flat model out of the ground.
const CLEARANCE: f32 = 0.002;

struct Subject {
    model: Model,
    meshes: ModelMeshes,
    player: CrossFade,
    clip: usize,
    /// Stands it on the origin, in a sphere of `RADIUS`.
    placement: Mat4,
}

pub struct Viewer {
    renderer: Renderer,
    scene: Scene,
    scenery: Vec<Draw>,
    subject: Option<Subject>,
    target: Vec3,
    /// Yaw and pitch in radians.
    orbit: Vec2,
    distance: f32,
    pub hours: f32,
}

impl Viewer {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        options: &Options,
        quality: Quality,
    ) -> Outcome<Self> {
        let mut settings = Settings::preset(quality);
        (settings.shadow_cascades, settings.shadow_near, settings.shadow_far) = (2, 6.0, 40.0);
        let renderer = Renderer::new(device, queue, settings)?;
        let assets = renderer.assets();

        let mut ground = MaterialData::default();
        (ground.base_color, ground.detail) = (Vec4::new(0.3, 0.23, 0.17, 1.0), 1.0);
        let plane = assets.mesh(&MeshData::plane(4000.0))?;
        let mut scenery = vec![Draw::new(&plane, &assets.material(&ground)?, Mat4::IDENTITY)];
        let subject = match &options.model {
            Some(path) => {
                let model = Model::load(path)?;
                model.ignored().iter().for_each(|what| eprintln!("ignored: {what}"));
                Some(Subject::new(model, assets, options.clip.as_deref())?)
            }
            None => {
                scenery.extend(spheres(assets)?);
                None
            }
        };
        let center =
            |subject: &Subject| subject.placement.transform_point3(subject.model.bounds().center());
        let mut scene = Scene::default();
        scene.environment.clouds = 0.4;
        Ok(Self {
            target: subject.as_ref().map_or(Vec3::Y * 0.3, center),
            orbit: Vec2::new(0.6, 0.25),
            distance: RADIUS / (scene.camera.fov_y / 2.0).sin(),
            hours: options.hours,
            renderer,
            scene,
            scenery,
            subject,
        })
    }

    pub fn turn(&mut self, radians: Vec2) {
        self.orbit =
            Vec2::new(self.orbit.x - radians.x, (self.orbit.y + radians.y).clamp(0.0, 1.5));
    }

    pub fn zoom(&mut self, steps: f32) {
        self.distance = (self.distance * 0.9f32.powf(steps)).clamp(0.3, 40.0);
    }

    pub fn next_clip(&mut self) -> Outcome {
        if let Some(subject) = self.subject.as_mut().filter(|s| !s.model.clips().is_empty()) {
            subject.clip = (subject.clip + 1) % subject.model.clips().len();
            subject.player.play(subject.clip, 0.3)?;
        }
        Ok(())
    }

    pub fn next_debug_view(&mut self) -> Outcome {
        let mut settings = self.renderer.settings().clone();
        let current = DebugView::ALL.iter().position(|&view| Some(view) == settings.debug_view);
        settings.debug_view = DebugView::ALL.get(current.map_or(0, |index| index + 1)).copied();
        Ok(self.renderer.set_settings(settings)?)
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        output: &wgpu::Texture,
        seconds: f32,
    ) -> Outcome {
        let back =
            Quat::from_rotation_y(self.orbit.x) * Quat::from_rotation_x(-self.orbit.y) * Vec3::Z;
        let scene = &mut self.scene;
        scene.camera = Camera::looking_at(self.target + back * self.distance, self.target, Vec3::Y);
        scene.environment.set_time_of_day(&TimeOfDay::new(self.hours, 36.0));
        scene.delta_time = seconds;
        scene.draws.clone_from(&self.scenery);
        if let Some(Subject { model, meshes, player, placement, .. }) = &mut self.subject {
            player.advance(seconds)?;
            scene.draws.extend(meshes.draws(
                &model.pose(player.samples())?,
                *placement,
                Some(0),
            )?);
        }
        self.renderer.resize(output.width(), output.height())?;
        Ok(self.renderer.render(encoder, scene, output)?)
    }
}

impl Subject {
    fn new(model: Model, assets: &Assets, wanted: Option<&str>) -> Outcome<Self> {
        let names: Vec<_> = model.clips().iter().map(Clip::name).collect();
        let find = |name| model.find_clip(name).ok_or(format!("no clip {name:?} among {names:?}"));
        let clip = wanted.map_or(Ok(0), find)?;
        let mut player = CrossFade::new(&model);
        if !names.is_empty() {
            player.play(clip, 0.0)?;
        }
        let bounds = model.bounds();
        let placement = Mat4::from_translation(Vec3::Y * CLEARANCE)
            * Mat4::from_scale(Vec3::splat(2.0 * RADIUS / bounds.size().length().max(1e-20)))
            * Mat4::from_translation(-bounds.center().with_y(bounds.min.y));
        Ok(Self { meshes: assets.model(&model)?, model, player, clip, placement })
    }
}

/// Gold and red plastic, from smooth to rough.
fn spheres(assets: &Assets) -> Outcome<Vec<Draw>> {
    let sphere = assets.mesh(&MeshData::uv_sphere(0.25, 48, 24))?;
    let draw = |index: u8| {
        let (column, is_metal) = (f32::from(index % 5), index < 5);
        let mut data = MaterialData::default();
        (data.roughness, data.metallic) = (0.05 + 0.22 * column, is_metal.into());
        data.base_color = if is_metal {
            Vec4::new(1.0, 0.77, 0.34, 1.0)
        } else {
            Vec4::new(0.6, 0.04, 0.03, 1.0)
        };
        let place = Vec3::new(0.6 * column - 1.2, 0.25, data.metallic - 0.5);
        Ok(Draw::new(&sphere, &assets.material(&data)?, Mat4::from_translation(place)))
    };
    (0..10).map(draw).collect()
}
