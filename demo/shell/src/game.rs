//! What the shell asks of a game.

use anyhow::Result;
use geo_terrain::{GeoScene, Sources};
use render_deferred::Renderer;
use serde_json::Value;

use crate::{Controls, Flags, Gpu, Place, Profile};

/// What a game is built from.
pub struct Opening<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// The flags that every game has.
    pub flags: &'a Flags,
    /// What this GPU can carry.
    pub profile: &'a Profile,
    /// Its terrain and imagery.
    pub sources: &'a Sources,
    /// Where it starts.
    pub at: Place,
}

/// A game. Each frame is `stream`, `step`, `simulate` and, if the frame is shown, `draw`.
pub trait Game: Sized {
    /// The flags that it has beyond the shell's.
    type Flags;
    /// The window's title.
    const TITLE: &str;
    /// Its crate's name, whose log lines are shown.
    const CRATE: &str;
    /// The HUD's help for the keys that move, ahead of that for the shell's own.
    const KEYS: &str;
    /// Where it starts without `--at`, and where the generated canyon is.
    const HOME: Place;

    /// Builds it. It is resized before its first frame.
    fn open(opening: &Opening, flags: &Self::Flags) -> Result<Self>;

    /// Its terrain, whose health and counters the shell reports.
    fn scene(&self) -> &GeoScene;
    /// Its renderer, whose size and history the shell manages.
    fn renderer(&mut self) -> &mut Renderer;

    /// Lets the terrain catch up with a picture of this size. No time passes.
    fn stream(&mut self, viewport: [u32; 2]) -> Result<()>;
    /// Plays `dt` seconds.
    fn step(&mut self, controls: &Controls, dt: f32) -> Result<()>;
    /// Records what the GPU has to do for those seconds, whether or not they are drawn.
    fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()>;
    /// Records the picture.
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, output: &wgpu::Texture) -> Result<()>;

    /// Whether the ground that the next step needs has loaded or failed. A headless step waits for it.
    fn ground_is_ready(&self) -> Result<bool>;
    /// Whether it has any ground to start on.
    fn has_ground(&self) -> bool;
    /// Whether the world has loaded. `--seconds` and the frame times count from then.
    fn is_playing(&self) -> bool;
    /// Whether the moment for a screenshot has come, where the user named none.
    fn is_at_its_best(&self) -> bool;

    /// Starts again, on `R`.
    fn reset(&mut self) -> Result<()>;
    /// The flags that restore the present view, for `P`.
    fn pose_flags(&self) -> Option<String>;
    /// Its own keys of the report, as an object. `loaded_after_s` is by the clock.
    fn report(&mut self, loaded_after_s: Option<f64>) -> Result<Value>;
}
