//! One frame of the demo, the same with a window and without.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use tracing::info;

use super::canvas::Canvas;
use super::gpu::Gpu;
use super::gpu_clock::GpuClock;
use super::health::Health;
use super::hud::{Captions, Hud};
use super::opening;
use super::outputs::frame_name;
use super::profile::Profile;
use super::report::Report;
use super::sources::Sources;
use super::times::{FrameTimes, Stopwatch};
use crate::Flags;
use crate::stage::Stage;
use crate::world::{Place, Script, ScriptKind, World};

/// Frames over which TAA and the occlusion's noise settle.
const SETTLING_FRAMES: u32 = 8;
const LOG_LINES: usize = 14;

pub struct App {
    pub gpu: Gpu,
    pub world: World,
    pub flags: Flags,
    /// Simulated seconds since the gate's release.
    pub played: f64,
    /// Shown in the HUD, with the key help.
    pub fps: Option<f32>,
    pub shows_log: bool,
    stage: Stage,
    hud: Hud,
    script: Option<Script>,
    pub sources: Sources,
    credits: String,
    health: Health,
    clock: Option<GpuClock>,
    /// Kept only when somebody will read them.
    pub times: Option<FrameTimes>,
    frames: u64,
    frames_drawn: u64,
    /// How many frames in a row have been drawn.
    streak: u32,
    screenshot_is_taken: bool,
    started: Instant,
    /// Seconds by the clock from the start to the gate's release.
    pub loaded_after_s: Option<f64>,
}

impl App {
    /// `format` is that of the pictures that it will draw into.
    pub fn new(
        gpu: Gpu,
        flags: Flags,
        profile: &Profile,
        format: wgpu::TextureFormat,
    ) -> Result<Self> {
        let started = Instant::now();
        if let (Some(at), Some(end)) = (flags.screenshot_at, flags.seconds) {
            ensure!(
                at <= end,
                "--screenshot-at {at} is after the run's end at {end} s; raise --seconds"
            );
        }
        let at = flags.at.unwrap_or(Place::MATHER_POINT);
        let sources = Sources::open(&flags, at)?;
        let (world, stage) = opening::build(&gpu, &flags, profile, &sources, at)?;
        let mut app = Self {
            world,
            script: flags.script.map(|kind| Script::new(kind, flags.camera.is_none())),
            hud: Hud::new(&gpu, format),
            clock: GpuClock::new(&gpu),
            credits: sources.credits(),
            health: Health::new(flags.imagery.is_some()),
            played: 0.0,
            fps: None,
            shows_log: false,
            times: flags.report.as_ref().map(|_| FrameTimes::default()),
            frames: 0,
            frames_drawn: 0,
            streak: 0,
            screenshot_is_taken: false,
            loaded_after_s: None,
            started,
            gpu,
            flags,
            stage,
            sources,
        };
        app.resize(profile.size)?;
        Ok(app)
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        self.world.viewport = size;
        self.stage.renderer.resize(size[0], size[1])?;
        self.gpu.check()
    }

    pub fn reset(&mut self) -> Result<()> {
        self.script.iter_mut().for_each(Script::rewind);
        self.forget_picture();
        self.world.reset()
    }

    /// Streams, steps by `dt`, draws into `output` if there is one, and submits. A script, if there
    /// is one, overrides the player's `velocity`.
    pub fn frame(
        &mut self,
        velocity: Vec3,
        dt: f32,
        output: Option<&wgpu::TextureView>,
    ) -> Result<wgpu::SubmissionIndex> {
        let mut watch = Stopwatch::start();
        let playing = self.world.gate.is_open();
        self.stream()?;
        let stream = watch.lap();
        let scripted = self.script.as_mut().map(|script| script.play(&mut self.world, dt));
        let events = self.world.step(scripted.transpose()?.unwrap_or(velocity), dt)?;
        if let Some(new_from_old) = events.rebase {
            self.stage.rebase(new_from_old)?;
        }
        let step = watch.lap();

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut clock = self.clock.take_if(|_| playing && output.is_some() && self.times.is_some());
        clock.iter().for_each(|clock| clock.start(&mut encoder));
        self.stage.simulate(&mut encoder, &self.world, dt)?;
        let simulate = watch.lap();
        match output {
            Some(output) => self.draw(&mut encoder, output)?,
            None => self.streak = 0,
        }
        clock.iter_mut().for_each(|clock| clock.stop(&self.gpu, &mut encoder));
        self.clock = self.clock.take().or(clock);
        let record = watch.lap();
        let submission = self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()?;
        let jobs = [stream, step, simulate, record, watch.lap()];

        self.frames += 1;
        if playing {
            self.played += f64::from(dt);
            self.times.iter_mut().for_each(|times| times.jobs.push(jobs));
            self.collect_gpu_times();
        } else if self.world.gate.is_open() {
            self.loaded_after_s = Some(self.started.elapsed().as_secs_f64());
        }
        Ok(submission)
    }

    fn collect_gpu_times(&mut self) {
        if let (Some(times), Some(clock)) = (&mut self.times, &mut self.clock) {
            times.gpu.extend(std::iter::from_fn(|| clock.next()));
        }
    }

    /// Lets the terrain catch up, and reports what goes wrong with it.
    pub fn stream(&mut self) -> Result<()> {
        self.world.stream()?;
        self.health.check(&self.world, &mut self.sources)
    }

    fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        output: &wgpu::TextureView,
    ) -> Result<()> {
        if self.streak == 0 {
            self.stage.renderer.reset_history();
        }
        self.stage.draw(encoder, &self.world, output)?;
        let log = self.shows_log.then(|| {
            let entries = self.sources.log.entries();
            let newest = entries[entries.len().saturating_sub(LOG_LINES)..].iter();
            newest.fold("Network log".to_owned(), |text, entry| format!("{text}\n{entry}"))
        });
        let waiting = !self.world.gate.is_open();
        let captions = Captions {
            fps: self.fps.map(|fps| fps.round() as u32),
            credits: self.credits.clone(),
            notices: self.sources.notices.clone(),
            waiting,
            log,
        };
        self.hud.draw(&self.gpu, encoder, output, captions);
        self.streak = self.streak.saturating_add(1);
        self.frames_drawn += 1;
        Ok(())
    }

    /// Makes the next frame start afresh, with nothing blended in from earlier ones.
    pub fn forget_picture(&mut self) {
        self.streak = 0;
    }

    /// Draws the present moment into `canvas`, as often as it takes for the picture to settle.
    pub fn draw_still(&mut self, canvas: &Canvas, at_least: u32) -> Result<()> {
        for _ in 0..SETTLING_FRAMES.saturating_sub(self.streak).max(at_least) {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            self.draw(&mut encoder, &canvas.view)?;
            self.gpu.wait(Some(self.gpu.queue.submit([encoder.finish()])))?;
        }
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.flags.seconds.is_some_and(|seconds| self.has_played(seconds))
    }

    fn has_played(&self, seconds: f64) -> bool {
        self.world.gate.is_open() && self.played >= seconds - 1e-4
    }

    /// Whether a screenshot is wanted of the frame just played; `last` says that no other follows.
    pub fn screenshot_is_due(&self, last: bool) -> bool {
        let pushed = self.world.cast.as_ref().is_some_and(|cast| cast.ball.pushes > 0);
        let now = match self.flags.screenshot_at {
            Some(seconds) => self.has_played(seconds),
            None => pushed && self.flags.script == Some(ScriptKind::Tour),
        };
        self.flags.screenshot.is_some() && !self.screenshot_is_taken && (now || last)
    }

    pub fn save_screenshot(&mut self, canvas: &Canvas) -> Result<()> {
        self.screenshot_is_taken = true;
        self.flags.screenshot.iter().try_for_each(|path| canvas.save(&self.gpu, path))
    }

    /// Saves `canvas` under the number of the frame just played, if frames are being kept.
    pub fn save_frame(&self, canvas: &Canvas) -> Result<()> {
        let mut paths = self.flags.frames.iter().map(|folder| folder.join(frame_name(self.frames)));
        paths.try_for_each(|path| canvas.save(&self.gpu, &path))
    }

    /// Waits for the GPU's last counters, and writes the report.
    pub fn finish(&mut self) -> Result<()> {
        self.gpu.wait(None)?;
        self.collect_gpu_times();
        if let (Some(path), Some(times)) = (&self.flags.report, &self.times) {
            let report = Report {
                adapter: &self.gpu.adapter.get_info().name,
                terrain: &self.sources.terrain.info().name,
                frames: self.frames,
                frames_drawn: self.frames_drawn,
                loaded_after_s: self.loaded_after_s,
                world: &self.world,
                counts: self.stage.counts()?,
                times,
                renderer: &self.stage.renderer,
            };
            std::fs::write(path, format!("{:#}\n", report.to_json()?))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        for path in
            [&self.flags.screenshot, &self.flags.frames, &self.flags.report].into_iter().flatten()
        {
            info!("Wrote {}", path.display());
        }
        Ok(())
    }
}
