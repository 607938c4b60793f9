//! Building the world and its stage, with tiles loading while shaders compile.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::Result;
use geo_terrain::{GeoScene, SceneSettings};
use render_deferred::{Renderer, Settings};
use tracing::info;

use super::gpu::Gpu;
use super::profile::Profile;
use super::sources::Sources;
use crate::Flags;
use crate::seams::terrain_draws::TerrainDraws;
use crate::side_by_side::side_by_side;
use crate::stage::{Setup, Stage};
use crate::world::{Place, ScriptKind, Start, World};

pub fn build(
    Gpu { device, queue, .. }: &Gpu,
    flags: &Flags,
    profile: &Profile,
    sources: &Sources,
    at: Place,
) -> Result<(World, Stage)> {
    let renderer = Renderer::new(device, queue, Settings::preset(profile.quality))?;
    let mut settings = SceneSettings::default();
    settings.triangle_budget = profile.triangles;
    let mut scene = GeoScene::new(sources.terrain.clone(), sources.imagery.clone(), settings)?;
    let terrain = TerrainDraws::new(&mut scene, renderer.assets());
    let reanchor = flags.reanchor || flags.script == Some(ScriptKind::Roam);
    let (heading, camera) = (flags.heading, flags.camera);
    let start = Start { at, heading, camera, reanchor, ..Start::default() };
    let mut world = World::new(scene, start, profile.size)?;

    info!("Compiling shaders…");
    let setup = Setup {
        warm_up: !flags.headless || flags.draw_every.is_some(),
        drops: profile.drops,
        fox: flags.fox.as_deref(),
        hours: flags.time,
    };
    // Nothing is sent: the channel closes when the stage is built.
    let (building, built) = channel::<()>();
    let (stage, loaded) = side_by_side(
        || {
            let _building = building;
            Stage::new(device, queue, renderer, terrain, &setup)
        },
        || -> Result<()> {
            while built.recv_timeout(Duration::from_millis(4)) == Err(RecvTimeoutError::Timeout) {
                world.load()?;
            }
            Ok(())
        },
    );
    let stage = stage?;
    loaded?;
    world.start.nose = stage.nose();
    Ok((world, stage))
}
