//! The fox's game: [`world`] has its rules, [`stage`] draws it, and [`score`] counts for its report.
//!
//! The tests and the benchmarks include this module by its path, so it never names `crate`.

mod flags;
pub mod guide;
pub mod nature;
mod opening;
pub mod score;
mod side_by_side;
pub mod stage;
pub mod world;

use std::path::Path;

use anyhow::Result;
use geo_terrain::GeoScene;
use render_deferred::{Renderer, TimeOfDay};
use serde_json::Value;
use shell::{Controls, Game, Guide, Opening, Place, Profile, Weather};

pub use flags::{CommandLine, Flags};
use score::Score;
use stage::Stage;
use world::{Fox, MATHER_POINT, Script, ScriptKind, World};

/// Degrees of orbit for each point dragged.
const DRAG: f32 = 0.25;

pub struct FoxInTheRain {
    world: World,
    stage: Stage,
    /// It overrides the player.
    script: Option<Script>,
    score: Score,
    /// Those that it opened with, but for the time and the rain, which follow the panel.
    flags: Flags,
    /// At the present quality.
    usual_drops: u32,
    /// The multiple of those that the weather or the panel asks for. `None` while `--rain` gives the number.
    rain: Option<f32>,
}

impl FoxInTheRain {
    fn orbit(&mut self, controls: &Controls) {
        self.world.camera.orbit.adjust(controls.drag * DRAG, Controls::ZOOM.powf(controls.wheel));
    }

    fn set_rain(&mut self, rain: f32) -> Result<()> {
        let drops = (rain * self.usual_drops as f32).round() as u32;
        self.stage.set_drops(drops)?;
        // A number of drops is needed only for more than a storm has, and for none.
        (self.rain, self.flags.rain) = (Some(rain), (rain > 1.0 || drops == 0).then_some(drops));
        Ok(())
    }
}

impl Game for FoxInTheRain {
    type Flags = Flags;
    const TITLE: &str = "Foxrain";
    const CRATE: &str = env!("CARGO_CRATE_NAME");
    const KEYS: &str = "WASD move · Shift run · Space jump\nDrag orbit · wheel zoom";
    const HOME: Place = MATHER_POINT;

    fn file(flags: &Flags) -> Option<(&'static str, &Path)> {
        flags.fox.as_deref().map(|file| ("fox", file))
    }

    fn open(opening: &Opening, flags: &Flags) -> Result<Self> {
        let script = flags.script.or(opening.flags.headless.then_some(ScriptKind::Tour));
        let (world, stage) = opening::build(opening, flags)?;
        let script = script.map(|kind| Script::new(kind, flags.camera.is_none()));
        Ok(Self {
            world,
            stage,
            script,
            score: Score::default(),
            flags: flags.clone(),
            usual_drops: opening::usual_drops(opening.profile),
            rain: flags.rain.is_none().then(|| flags.sky().rain()),
        })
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
        self.orbit(controls);
        let speed = if controls.hurry { Fox::RUN } else { Fox::WALK };
        let wish = self.world.camera.orbit.way(controls.way) * speed;
        if controls.jump && self.script.is_none() {
            self.score.jumps += u32::from(self.world.jump()?);
        }
        let scripted = self.script.as_mut().map(|script| script.play(&mut self.world, dt));
        let velocity = scripted.transpose()?.unwrap_or(wish);
        let events = self.score.watch_step(&mut self.world, velocity, dt)?;
        events.rebase.map_or(Ok(()), |new_from_old| self.stage.rebase(new_from_old))
    }

    fn look_around(&mut self, controls: &Controls) -> Result<()> {
        self.orbit(controls);
        self.world.follow_fox(0.0)
    }

    fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        self.stage.simulate(encoder, &self.world, dt)
    }

    fn begin_drawing(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        self.stage.draw_geometry(encoder, &mut self.world)
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, output: &wgpu::Texture) -> Result<()> {
        self.stage.draw_rest(encoder, output)
    }

    fn is_scripted(&self) -> bool {
        self.script.is_some()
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

    fn guide(&self) -> Result<Guide> {
        guide::guide(&self.world)
    }

    fn weather(&self) -> Weather {
        let named = self.flags.rain.map_or(1.0, |drops| drops as f32 / self.usual_drops as f32);
        let hours = self.flags.time.unwrap_or(TimeOfDay::DUSK_HOURS);
        Weather { hours, rain: self.rain.or(Some(named)), flashes: Some(self.flags.sky().flashes) }
    }

    fn set_weather(&mut self, weather: Weather) -> Result<()> {
        let before = self.weather();
        if weather.hours != before.hours {
            self.flags.time = Some(weather.hours);
            self.stage.hours = self.flags.time;
        }
        if let Some(rain) = weather.rain.filter(|_| weather.rain != before.rain) {
            self.set_rain(rain)?;
            let is_light = 0.0 < rain && rain < 1.0;
            self.flags.weather =
                is_light.then(|| render_deferred::Weather::raining(rain).storminess);
        }
        self.flags.lightning = weather.flashes.filter(|flashes| !flashes);
        self.stage.weather = self.flags.sky();
        Ok(())
    }

    fn set_profile(&mut self, profile: &Profile) -> Result<()> {
        self.stage.renderer.set_settings(profile.settings())?;
        self.stage.set_quality(profile.quality);
        self.world.land.scene.set_triangle_budget(profile.triangles())?;
        self.usual_drops = opening::usual_drops(profile);
        // Where this much rain is too much at the new quality, the usual amount is not.
        self.rain.map_or(Ok(()), |rain| self.set_rain(rain).or_else(|_| self.set_rain(1.0)))
    }

    fn reset(&mut self) -> Result<()> {
        self.script.iter_mut().for_each(Script::rewind);
        self.world.reset()
    }

    fn flags_elsewhere(&self) -> Flags {
        Flags { heading: None, ledge: None, camera: None, ..self.flags.clone() }
    }

    fn view_flags(&self) -> Option<Vec<(&'static str, Option<String>)>> {
        let time = self.flags.time.map(shell::clock_time);
        let weather = [
            ("time", time),
            ("weather", self.flags.weather.map(|it| format!("{it:.3}"))),
            ("lightning", self.flags.lightning.filter(|on| !on).map(|_| "off".into())),
            ("rain", self.flags.rain.map(|drops| drops.to_string())),
        ];
        Some(weather.into_iter().chain(self.world.pose_flags()?).collect())
    }

    fn report(&mut self, loaded_after_s: Option<f64>) -> Result<Value> {
        self.score.report(
            &self.world,
            &self.stage.counts()?,
            self.stage.scatter_in_view(&self.world),
            loaded_after_s,
        )
    }
}
