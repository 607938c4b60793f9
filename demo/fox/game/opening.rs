//! Building the world and its stage, with tiles loading while shaders compile.

use std::time::Duration;

use anyhow::Result;
use demo::TerrainDraws;
use geo_terrain::{Climate, GeoScene, Landscape, SceneSettings};
use render_deferred::Renderer;
use shell::{Gpu, Opening, Profile, Quality};
use tracing::info;

use super::Flags;
use super::nature::{Nature, Region};
use super::side_by_side::side_by_side;
use super::stage::{Setup, Stage};
use super::world::{ScriptKind, Start, World};

pub fn build(opening: &Opening, flags: &Flags) -> Result<(World, Stage)> {
    let Opening { gpu: Gpu { device, queue, .. }, profile, sources, at, .. } = *opening;
    let renderer = Renderer::new(device, queue, profile.settings())?;
    let info = sources.terrain.info();
    let own_climate = info.climate.filter(|_| flags.landscape.is_none());
    let climate =
        own_climate.or(flags.landscape.map(Climate::only)).unwrap_or(Climate::at(at.lon, at.lat));
    let mut region = Region::of(climate);
    (region.has_imagery, region.follows_imagery) =
        (sources.imagery.is_some(), flags.landscape.is_none());
    region.has_sea = flags.water.unwrap_or(true);
    // A graphics card may be asked for any quality later.
    let finest = if profile.is_software { profile.quality } else { Quality::High };
    let nature = Nature::new(renderer.assets(), region, finest)?;

    // Soil and turf soften the ledges that a desert lays bare.
    let bareness = if climate.lowland == Landscape::Desert { 1.0 } else { 0.55 };
    let mut settings = SceneSettings::default();
    settings.triangle_budget = profile.triangles();
    (settings.relief, settings.water) = (flags.relief * bareness, region.has_sea);
    settings.palette = own_climate.is_none().then(|| climate.palette());
    settings.scatter = nature.species.iter().map(|it| it.rule.clone()).collect();
    let mut scene = GeoScene::new(sources.terrain.clone(), sources.imagery.clone(), settings)?;
    let terrain = TerrainDraws::with_species(&mut scene, renderer.assets(), &nature.species);

    let reanchor = flags.reanchor || flags.script == Some(ScriptKind::Roam);
    let Flags { heading, ledge, camera, .. } = *flags;
    let start = Start { at, heading, ledge, camera, reanchor, ..Start::default() };
    let mut world = World::new(scene, start, profile.size)?;

    let drops =
        flags.rain.unwrap_or((flags.sky().rain() * usual_drops(profile) as f32).round() as u32);
    info!("Compiling shaders, for {drops} drops…");
    let setup = Setup {
        warm_up: !opening.flags.headless || opening.flags.draw_every.is_some(),
        drops,
        fox: flags.fox.as_deref().map(|file| (file, opening.download)),
        hours: flags.time,
        weather: flags.sky(),
        quality: profile.quality,
    };
    let (stage, loaded) = side_by_side(
        || Stage::new(device, queue, renderer, terrain, nature, &setup),
        |is_built| -> Result<()> {
            while !is_built() {
                world.load()?;
                std::thread::sleep(Duration::from_millis(4));
            }
            Ok(())
        },
    );
    let stage = stage?;
    loaded?;
    world.start.nose = stage.nose();
    Ok((world, stage))
}

/// The heavy rain that suits a quality.
pub fn usual_drops(profile: &Profile) -> u32 {
    let drops = match profile.quality {
        Quality::Low => 8_000,
        Quality::Medium => 200_000,
        Quality::High => 1_000_000,
    };
    if profile.is_software { drops.min(40_000) } else { drops }
}
