//! The raster passes: shadow maps, the G-buffer, and glass.

mod cascades;
mod culling;
mod draws;
mod glass;
mod impostors;
mod light_shadows;
mod pass;
mod pipelines;
mod recorder;

use std::sync::Arc;

use bytemuck::bytes_of;
use glam::{DMat4, Mat4, Vec3, Vec4};

pub(crate) use cascades::{Cascades, ShadowMaps};
pub(crate) use culling::{CullJob, CullPrototype, CullView};
use culling::{Culling, Detail, INSTANCE_BYTES};
use draws::{Draws, Item};
pub(crate) use draws::{PackedDraw, check_capacity, normal_matrix};
pub(crate) use glass::check_glass;
pub(crate) use light_shadows::{LightMaps, LightShadows, LightViews};
use pass::{Contents, Pass};
use pipelines::{Pipelines, Purpose};
use recorder::Recorder;

use crate::assets::Block;
use crate::bounds::Frustum;
use crate::gpu::{self, Context, Fate, Receipt, shared_struct};
use crate::{Assets, FrameInfo, FrameStats, InstanceDraw, InstanceSet, Scene, Settings, Targets};

pub(crate) const SHADERS: &[&gpu::Shader] =
    &[&pipelines::SHADER, &pipelines::GLASS, &culling::SHADER, &impostors::SHADER];

shared_struct! {
    struct PassView {
        clip_from_relative: Mat4,
        /// See [`Pass::eye`].
        eye: Vec4,
    }
}

/// The buffers of one pass.
struct View {
    uniform: wgpu::Buffer,
    group: wgpu::BindGroup,
    culling: Culling,
}

/// Until a frame is submitted, an upload into the place of what it draws would land first.
struct InUse {
    receipt: Receipt,
    _meshes: Vec<Arc<[Block]>>,
    _instances: Vec<InstanceSet>,
}

pub(crate) struct Geometry {
    pub shadows: ShadowMaps,
    pub light_shadows: LightShadows,
    draws: Draws,
    /// For one pass after another, the index of each draw that it shows.
    order: wgpu::Buffer,
    /// The instances that culling has chosen, for as many passes as fit.
    chosen: wgpu::Buffer,
    pipelines: Pipelines,
    /// The camera's, each shadow map's that is drawn, and the impostors'.
    views: Vec<View>,
    panes: Vec<glass::Pane>,
    is_clipped: bool,
    wind_phase: u64,
    in_use: Vec<InUse>,
}

impl Geometry {
    pub fn new(context: &Context, assets: &Assets, settings: &Settings) -> Self {
        let device = &context.device;
        Self {
            shadows: ShadowMaps::new(device, settings),
            light_shadows: LightShadows::new(device),
            draws: Draws::new(device),
            order: gpu::small_storage(device, wgpu::BufferUsages::empty()),
            chosen: gpu::small_storage(device, wgpu::BufferUsages::VERTEX),
            pipelines: Pipelines::new(context, assets),
            views: Vec::new(),
            panes: Vec::new(),
            is_clipped: false,
            wind_phase: 0,
            in_use: Vec::new(),
        }
    }

    pub fn forget(&mut self) {
        self.draws.forget();
        self.shadows.forget();
        self.light_shadows.forget();
    }

    pub fn rebase(&mut self, new_from_old: &DMat4) {
        self.draws.rebase(new_from_old);
        self.shadows.forget();
        self.light_shadows.forget();
    }

    /// Records the frame's uploads so far, with its own, and then the passes.
    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        (scene, info): (&Scene, &FrameInfo),
        settings: &Settings,
        targets: &Targets,
    ) -> FrameStats {
        let sets = culling::sets_in_reach(scene);
        self.hold(scene, &sets, encoder);
        self.pipelines.set_anisotropy(settings.anisotropy);
        self.is_clipped = scene.camera.clip_plane.is_some();
        let is_windy = scene.environment.wind != Vec3::ZERO || !scene.benders.is_empty();
        self.wind_phase =
            if is_windy { self.wind_phase + u64::from(scene.delta_time > 0.0) } else { 0 };

        let (items, draws_grew) = self.draws.upload(context, scene);
        let camera = scene.camera.position;
        let clusters = culling::clusters_in_reach(&sets, camera);
        let contents =
            Contents { items: &items, clusters: &clusters, camera, wind_phase: self.wind_phase };
        let (surfaces, blended) = camera_pass(contents, (scene, info), settings);
        let mut stats = FrameStats {
            draws: (surfaces.items.len() + blended.len()) as u32,
            instances: surfaces.clusters.iter().map(|it| it.cluster.range.len() as u64).sum(),
            ..FrameStats::default()
        };
        stats.culled = items.len() as u32 - stats.draws;
        for item in &blended {
            let sides = 1 + u32::from(item.variant.material.double_sided);
            stats.draw_calls += sides;
            stats.triangles += u64::from(item.draw.mesh.0.drawn_index_count(false) / 3 * sides);
        }
        let aspect = targets.size.x as f32 / targets.size.y as f32;
        let mut passes = vec![surfaces];
        passes.extend(self.shadows.plan(
            context,
            (&scene.camera, aspect),
            info,
            settings,
            contents,
        ));
        passes.extend(self.light_shadows.plan(contents, settings));

        let mut order: Vec<_> =
            passes.iter().flat_map(|pass| &pass.items).map(|item| item.index).collect();
        self.panes = glass::panes(blended, scene, &mut order);
        if context.fill(&mut self.order, &order) || draws_grew {
            self.views.clear();
        }
        while self.views.len() <= passes.len() {
            self.views.push(self.view(context));
        }
        let (mut batches, mut end) = (Vec::new(), 0);
        for (&Pass { clip_from_relative, eye, .. }, view) in passes.iter().zip(&self.views) {
            context.uploads.write(&view.uniform, bytes_of(&PassView { clip_from_relative, eye }));
        }
        for (pass, view) in passes.iter().zip(&mut self.views) {
            let (of_pass, dropped) = view.culling.prepare(context, pass, camera, &mut end);
            context.reserve(&mut self.chosen, u64::from(end) * INSTANCE_BYTES);
            stats.instances_dropped += dropped;
            batches.push(of_pass);
        }
        let bakes = impostors::due(context, encoder, &clusters);
        if !bakes.is_empty() {
            context.uploads.write(&self.views[passes.len()].uniform, bytes_of(&impostors::view()));
        }
        context.uploads.record(encoder);

        let mut atlas_targets = None;
        for bake in bakes {
            let targets = atlas_targets.get_or_insert_with(|| bake.targets(&context.device));
            let raster = begin_gbuffer(context, encoder, "impostors", targets);
            Recorder::new(
                raster,
                &self.views[passes.len()].group,
                &mut self.pipelines,
                Purpose::Surface,
                false,
            )
            .impostor_cells(&bake);
            bake.finish(context, encoder, targets);
        }
        let mut first = 0;
        for (index, (pass, batches)) in passes.iter().zip(&batches).enumerate() {
            self.cull(context, encoder, index..passes.len());
            let view = &self.views[index];
            let (raster, purpose) = match &pass.shadow_map {
                Some(map) => {
                    (context.raster(encoder, "shadows", &[], Some((map, true))), Purpose::Shadow)
                }
                None => (begin_gbuffer(context, encoder, "g-buffer", targets), Purpose::Surface),
            };
            let mut recorder =
                Recorder::new(raster, &view.group, &mut self.pipelines, purpose, self.is_clipped);
            recorder.items(&pass.items, first, &pass.clip_from_relative);
            recorder.batches(batches, &self.chosen, &view.culling.arguments);
            first += pass.items.len() as u32;
            stats.draw_calls += recorder.calls;
            stats.triangles += recorder.triangles;
            stats.shadow_triangles +=
                if purpose == Purpose::Shadow { recorder.triangles } else { 0 };
        }
        stats
    }

    /// Culls for the first of these passes, unless that is done, and for all that can follow it in the same compute pass.
    fn cull(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        passes: std::ops::Range<usize>,
    ) {
        let [first, rest @ ..] = &mut self.views[passes] else { return };
        if first.culling.is_due() {
            let mut pass = context.compute(encoder, "culling");
            for view in std::iter::once(first)
                .chain(rest.iter_mut().take_while(|it| !it.culling.overwrites))
            {
                view.culling.record(context, &mut pass, &self.chosen);
            }
        }
    }

    fn hold(&mut self, scene: &Scene, sets: &[&InstanceDraw], encoder: &wgpu::CommandEncoder) {
        self.in_use.retain_mut(|frame| frame.receipt.fate() == Fate::Pending);
        self.in_use.push(InUse {
            receipt: Receipt::new(encoder),
            _meshes: scene.draws.iter().map(|draw| draw.mesh.0.blocks.clone()).collect(),
            _instances: sets.iter().map(|draw| draw.set.clone()).collect(),
        });
    }

    fn view(&self, context: &Context) -> View {
        let uniform = gpu::uniform_buffer::<PassView>(&context.device, "pass view");
        let buffers = [
            (0, &context.frame),
            (3, &uniform),
            (4, &self.draws.packed),
            (5, &self.draws.joints),
            (6, &self.order),
        ];
        let resources = buffers.map(|(slot, buffer)| (slot, buffer.as_entire_binding()));
        let group = gpu::bind_group(&context.device, &self.pipelines.view_layout, resources);
        View { uniform, group, culling: Culling::new(&context.device) }
    }
}

/// The G-buffer's pass, and the blended draws in view.
fn camera_pass<'a>(
    contents: Contents<'a>,
    (scene, info): (&Scene, &FrameInfo),
    settings: &Settings,
) -> (Pass<'a>, Vec<&'a Item<'a>>) {
    let camera = &scene.camera;
    let clip_from_relative = info.jittered_projection * camera.view_from_relative();
    let frustum = Frustum::new(&clip_from_relative, camera.position);
    let in_view = contents.items.iter().filter(|item| frustum.touches(&item.bounds));
    let (blended, items) = in_view.partition(|item| item.variant.material.blend);
    let pass = Pass {
        shadow_map: None,
        clip_from_relative,
        eye: camera.orthographic.map_or(Vec4::W, |_| (camera.rotation * Vec3::Z).extend(0.0)),
        detail: Detail::through(camera, settings),
        items,
        clusters: contents.clusters.iter().filter(|it| frustum.touches(&it.bounds)).collect(),
    };
    (pass, blended)
}

fn begin_gbuffer<'a>(
    context: &mut Context,
    encoder: &'a mut wgpu::CommandEncoder,
    name: &'static str,
    targets: &Targets,
) -> wgpu::RenderPass<'a> {
    // Depth and the material's flags say where the rest is valid, which spares three clears.
    let colors = [
        (&targets.albedo, false),
        (&targets.normal, false),
        (&targets.receiver_mask, true),
        (&targets.extra, false),
    ];
    context.raster(encoder, name, &colors, Some((&targets.depth, true)))
}
