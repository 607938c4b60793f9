//! One frame of a game, the same with a window and without.

use anyhow::{Context, Result, bail};
use geo_terrain::Sources;
use tracing::warn;
use web_time::Instant;

use crate::canvas::Canvas;
use crate::captions::{Captioner, Captions};
use crate::finisher::{Finisher, Finishing};
use crate::gpu_clock::GpuClock;
use crate::times::{FrameTimes, Stopwatch};
use crate::{Controls, Flags, Game, Gpu, Opening, Profile, sources};

/// What has to be fetched before a game can be built.
pub struct Supplies {
    pub sources: Sources,
    /// See [`Opening::download`].
    pub download: Option<Vec<u8>>,
    /// When the fetching began.
    pub started: Instant,
}

pub struct App<G> {
    pub gpu: Gpu,
    pub game: G,
    pub flags: Flags,
    /// Simulated seconds since the world loaded.
    pub played: f64,
    size: [u32; 2],
    /// Only where pictures may be saved. A window draws its own text over the picture.
    captioner: Option<Captioner>,
    pub sources: Sources,
    pub credits: String,
    /// How many of the sources' notices the log has.
    notices_logged: usize,
    finisher: Finisher,
    clock: Option<GpuClock>,
    /// Kept only when somebody will read them.
    pub times: Option<FrameTimes>,
    pub frames: u64,
    pub frames_drawn: u64,
    /// Whether the last frame was drawn, and how many have been since the picture was unsettled.
    has_history: bool,
    streak: u32,
    started: Instant,
    /// Seconds by the clock from the start until the world had loaded.
    pub loaded_after_s: Option<f64>,
}

impl<G: Game> App<G> {
    pub fn new(
        gpu: Gpu,
        flags: Flags,
        own_flags: &G::Flags,
        profile: &Profile,
        Supplies { sources, download, started }: Supplies,
    ) -> Result<Self> {
        sources.notices().iter().for_each(|notice| warn!("{notice}"));
        let (at, download) = (sources::start(&flags, G::HOME, &sources), download.as_deref());
        let opening =
            Opening { gpu: &gpu, flags: &flags, profile, sources: &sources, download, at };
        let saves_pictures = flags.headless || flags.screenshot.is_some() || flags.frames.is_some();
        let mut app = Self {
            game: G::open(&opening, own_flags)?,
            size: profile.size,
            captioner: saves_pictures.then(|| Captioner::new(&gpu)),
            finisher: Finisher::new()?,
            clock: GpuClock::new(&gpu),
            credits: sources.credits(),
            notices_logged: sources.notices().len(),
            played: 0.0,
            times: flags.wants_report().then(FrameTimes::default),
            frames: 0,
            frames_drawn: 0,
            has_history: false,
            streak: 0,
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
        let first_part = output.map(|output| self.draw(&mut encoder, output)).transpose()?;
        if output.is_none() {
            self.forget_picture();
        }
        clock.iter_mut().for_each(|clock| clock.stop(&self.gpu, &mut encoder));
        self.clock = self.clock.take().or(clock);
        let record = watch.lap();
        let submission = self.submit(first_part, encoder)?;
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

    /// Draws the present moment once more.
    pub fn redraw(&mut self, output: &Canvas) -> Result<wgpu::SubmissionIndex> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let first_part = self.draw(&mut encoder, output)?;
        self.submit(Some(first_part), encoder)
    }

    fn submit(
        &self,
        first_part: Option<Finishing>,
        rest: wgpu::CommandEncoder,
    ) -> Result<wgpu::SubmissionIndex> {
        let rest = rest.finish();
        let first_part = first_part.map(Finishing::wait).transpose()?;
        Ok(self.gpu.queue.submit(first_part.into_iter().chain([rest])))
    }

    pub fn collect_gpu_times(&mut self) {
        if let (Some(times), Some(clock)) = (&mut self.times, &mut self.clock) {
            times.gpu.extend(std::iter::from_fn(|| clock.next()));
        }
    }

    /// Lets the terrain catch up, and reports what goes wrong with it.
    pub fn stream(&mut self) -> Result<()> {
        self.game.stream(self.size)?;
        let scene = self.game.scene();
        // Imagery that the user named has to work. The default may fail, and the ground is coloured.
        if let Some(error) = scene.imagery_error().filter(|_| !self.flags.imagery.is_empty()) {
            bail!("--imagery: {error}");
        }
        self.sources.check(scene, self.game.has_ground()).context("cannot load the terrain")?;
        for notice in &self.sources.notices()[self.notices_logged..] {
            warn!("{notice}");
        }
        self.notices_logged = self.sources.notices().len();
        Ok(())
    }

    /// Gives the frame's first part, and leaves `encoder` with the rest.
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, output: &Canvas) -> Result<Finishing> {
        if !self.has_history {
            self.game.renderer().reset_history();
        }
        self.game.begin_drawing(encoder)?;
        let rest = self.gpu.device.create_command_encoder(&Default::default());
        let first_part = self.finisher.begin(std::mem::replace(encoder, rest));
        self.game.draw(encoder, output.view.texture())?;
        if let Some(captioner) = &mut self.captioner {
            let notices = if self.flags.headless { self.sources.notices() } else { &[] };
            let captions = Captions {
                credits: self.credits.clone(),
                notices: notices.to_vec(),
                waiting: self.flags.headless && !self.game.is_playing(),
            };
            captioner.draw(&self.gpu, encoder, &output.view, captions);
        }
        self.has_history = true;
        self.streak = self.streak.saturating_add(1);
        self.frames_drawn += 1;
        Ok(first_part)
    }

    /// Whether the credits are in the picture itself.
    pub fn is_captioned(&self) -> bool {
        self.captioner.is_some()
    }

    /// Makes the next frame start afresh, with nothing blended in from earlier ones.
    pub fn forget_picture(&mut self) {
        (self.has_history, self.streak) = (false, 0);
    }

    /// Notes that what is shown has changed, though no time has passed.
    pub fn unsettle_picture(&mut self) {
        self.streak = 0;
    }

    /// Whether enough frames in a row have been drawn for TAA and the occlusion's noise to settle.
    pub fn picture_has_settled(&self) -> bool {
        self.streak >= 8
    }

    pub fn is_over(&self) -> bool {
        self.flags.seconds.is_some_and(|seconds| self.has_played(seconds))
    }

    pub fn has_played(&self, seconds: f64) -> bool {
        self.game.is_playing() && self.played >= seconds - 1e-4
    }
}
