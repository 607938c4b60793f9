//! One frame of a game, the same with a window and without.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use geo_terrain::Sources;
use tracing::{info, warn};

use crate::canvas::Canvas;
use crate::gpu_clock::GpuClock;
use crate::hud::{Captions, Hud};
use crate::outputs::frame_name;
use crate::times::{FrameTimes, Stopwatch};
use crate::{Controls, Flags, Game, Gpu, Opening, Profile, report, sources};

/// Frames over which TAA and the occlusion's noise settle.
const SETTLING_FRAMES: u32 = 8;
const LOG_LINES: usize = 14;

pub struct App<G> {
    pub gpu: Gpu,
    pub game: G,
    pub flags: Flags,
    /// Simulated seconds since the world loaded.
    pub played: f64,
    /// Shown in the HUD, with the key help.
    pub fps: Option<f32>,
    pub shows_log: bool,
    size: [u32; 2],
    hud: Hud,
    pub sources: Sources,
    credits: String,
    /// How many of the sources' notices the log has.
    notices_logged: usize,
    clock: Option<GpuClock>,
    /// Kept only when somebody will read them.
    pub times: Option<FrameTimes>,
    pub frames: u64,
    pub frames_drawn: u64,
    /// How many frames in a row have been drawn.
    streak: u32,
    screenshot_is_taken: bool,
    started: Instant,
    /// Seconds by the clock from the start until the world had loaded.
    pub loaded_after_s: Option<f64>,
}

impl<G: Game> App<G> {
    pub fn new(gpu: Gpu, flags: Flags, own_flags: &G::Flags, profile: &Profile) -> Result<Self> {
        let started = Instant::now();
        if let (Some(at), Some(end)) = (flags.screenshot_at, flags.seconds) {
            ensure!(
                at <= end,
                "--screenshot-at {at} is after the run's end at {end} s; raise --seconds"
            );
        }
        let at = flags.at.unwrap_or(G::HOME);
        let sources = sources::open(&flags, at, G::HOME)?;
        sources.notices().iter().for_each(|notice| warn!("{notice}"));
        let opening = Opening { gpu: &gpu, flags: &flags, profile, sources: &sources, at };
        let mut app = Self {
            game: G::open(&opening, own_flags)?,
            size: profile.size,
            hud: Hud::new(&gpu, G::KEYS),
            clock: GpuClock::new(&gpu),
            credits: sources.credits(),
            notices_logged: sources.notices().len(),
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
            sources,
        };
        app.resize(profile.size)?;
        Ok(app)
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        self.size = size;
        self.forget_picture();
        self.game.renderer().resize(size[0], size[1])?;
        self.gpu.check()
    }

    pub fn reset(&mut self) -> Result<()> {
        self.forget_picture();
        self.game.reset()
    }

    /// Streams, steps by `dt`, draws into `output` if there is one, and submits.
    pub fn frame(
        &mut self,
        controls: &Controls,
        dt: f32,
        output: Option<&Canvas>,
    ) -> Result<wgpu::SubmissionIndex> {
        let mut watch = Stopwatch::start();
        let playing = self.game.is_playing();
        self.stream()?;
        let stream = watch.lap();
        self.game.step(controls, dt)?;
        let step = watch.lap();

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut clock = self.clock.take_if(|_| playing && output.is_some() && self.times.is_some());
        clock.iter().for_each(|clock| clock.start(&mut encoder));
        self.game.simulate(&mut encoder, dt)?;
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
        } else if self.game.is_playing() {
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
        self.game.stream(self.size)?;
        let scene = self.game.scene();
        // Imagery that the user named has to work. The default may fail, and the ground is coloured.
        if let Some(error) = scene.imagery_error().filter(|_| self.flags.imagery.is_some()) {
            bail!("--imagery: {error}");
        }
        self.sources.check(scene, self.game.has_ground()).context("cannot load the terrain")?;
        for notice in &self.sources.notices()[self.notices_logged..] {
            warn!("{notice}");
        }
        self.notices_logged = self.sources.notices().len();
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, output: &Canvas) -> Result<()> {
        if self.streak == 0 {
            self.game.renderer().reset_history();
        }
        self.game.draw(encoder, output.view.texture())?;
        let log = self.shows_log.then(|| {
            let entries = self.sources.log().entries();
            let newest = entries[entries.len().saturating_sub(LOG_LINES)..].iter();
            newest.fold("Network log".to_owned(), |text, entry| format!("{text}\n{entry}"))
        });
        let waiting = !self.game.is_playing();
        let captions = Captions {
            fps: self.fps.map(|fps| fps.round() as u32),
            credits: self.credits.clone(),
            notices: self.sources.notices().to_vec(),
            waiting,
            log,
        };
        self.hud.draw(&self.gpu, encoder, &output.view, captions);
        self.streak = self.streak.saturating_add(1);
        self.frames_drawn += 1;
        Ok(())
    }

    /// Makes the next frame start afresh, with nothing blended in from earlier ones.
    pub fn forget_picture(&mut self) {
        self.streak = 0;
    }

    pub fn is_over(&self) -> bool {
        self.flags.seconds.is_some_and(|seconds| self.has_played(seconds))
    }

    fn has_played(&self, seconds: f64) -> bool {
        self.game.is_playing() && self.played >= seconds - 1e-4
    }

    /// Whether a screenshot is wanted of the frame just played; `last` says that no other follows.
    pub fn screenshot_is_due(&self, last: bool) -> bool {
        let now = match self.flags.screenshot_at {
            Some(seconds) => self.has_played(seconds),
            None => self.game.is_at_its_best(),
        };
        self.flags.screenshot.is_some() && !self.screenshot_is_taken && (now || last)
    }

    /// Draws the present moment as often as it takes for the picture to settle, and saves it.
    pub fn save_screenshot(&mut self, canvas: &Canvas) -> Result<()> {
        while self.streak < SETTLING_FRAMES {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            self.draw(&mut encoder, canvas)?;
            self.gpu.wait(Some(self.gpu.queue.submit([encoder.finish()])))?;
        }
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
        if let Some(path) = self.flags.report.clone() {
            std::fs::write(&path, format!("{:#}\n", report::to_json(self)?))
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
