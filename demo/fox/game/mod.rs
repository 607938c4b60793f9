//! The fox's game: [`world`] has its rules, [`stage`] draws it, and [`score`] counts for its report.
//!
//! The tests and the benchmarks include this module by its path, so it never names `crate`.

mod flags;
mod opening;
pub mod score;
mod side_by_side;
pub mod stage;
pub mod world;

use anyhow::Result;
use geo_terrain::GeoScene;
use render_deferred::Renderer;
use serde_json::Value;
use shell::{Controls, Game, Opening, Place};

pub use flags::{CommandLine, Flags};
use score::Score;
use stage::Stage;
use world::{Fox, MATHER_POINT, Script, ScriptKind, World};

/// Degrees of orbit for each pixel dragged.
const DRAG: f32 = 0.25;
/// What a notch of the wheel leaves of the camera's distance.
const ZOOM: f32 = 0.9;

pub struct FoxInTheRain {
    world: World,
    stage: Stage,
    /// It overrides the player.
    script: Option<Script>,
    score: Score,
}

impl Game for FoxInTheRain {
    type Flags = Flags;
    const TITLE: &str = "Foxrain";
    const CRATE: &str = env!("CARGO_CRATE_NAME");
    const KEYS: &str = "WASD move · Shift run · drag orbit · wheel zoom";
    const HOME: Place = MATHER_POINT;

    fn open(opening: &Opening, flags: &Flags) -> Result<Self> {
        let script = flags.script.or(opening.flags.headless.then_some(ScriptKind::Tour));
        let (world, stage) = opening::build(opening, flags)?;
        let script = script.map(|kind| Script::new(kind, flags.camera.is_none()));
        Ok(Self { world, stage, script, score: Score::default() })
    }

    fn scene(&self) -> &GeoScene {
        &self.world.land.scene
    }

    fn renderer(&mut self) -> &mut Renderer {
        &mut self.stage.renderer
    }

    fn stream(&mut self, viewport: [u32; 2]) -> Result<()> {
        self.world.viewport = viewport;
        self.world.stream()?;
        self.stage.terrain.follow(&mut self.world.land.scene);
        Ok(())
    }

    fn step(&mut self, controls: &Controls, dt: f32) -> Result<()> {
        let orbit = &mut self.world.camera.orbit;
        orbit.adjust(controls.drag * DRAG, ZOOM.powf(controls.wheel));
        let speed = if controls.hurry { Fox::RUN } else { Fox::WALK };
        let wish = orbit.way(controls.way.normalize_or_zero()) * speed;
        let scripted = self.script.as_mut().map(|script| script.play(&mut self.world, dt));
        let velocity = scripted.transpose()?.unwrap_or(wish);
        let events = self.score.watch_step(&mut self.world, velocity, dt)?;
        events.rebase.map_or(Ok(()), |new_from_old| self.stage.rebase(new_from_old))
    }

    fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        self.stage.simulate(encoder, &self.world, dt)
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, output: &wgpu::Texture) -> Result<()> {
        self.stage.draw(encoder, &mut self.world, output)
    }

    fn ground_is_ready(&self) -> Result<bool> {
        self.world.ground_is_ready()
    }

    fn has_ground(&self) -> bool {
        self.world.has_ground()
    }

    fn is_playing(&self) -> bool {
        self.world.gate.is_open()
    }

    fn is_at_its_best(&self) -> bool {
        self.score.pushes > 0 && self.script.as_ref().is_some_and(Script::is_tour)
    }

    fn reset(&mut self) -> Result<()> {
        self.script.iter_mut().for_each(Script::rewind);
        self.world.reset()
    }

    fn pose_flags(&self) -> Option<String> {
        self.world.pose_flags()
    }

    fn report(&mut self, loaded_after_s: Option<f64>) -> Result<Value> {
        self.score.report(&self.world, &self.stage.counts()?, loaded_after_s)
    }
}
