//! What the shell asks of a game.

use std::path::Path;

use anyhow::Result;
use geo_terrain::{GeoScene, Sources};
use glam::{Vec2, Vec3};
use render_deferred::Renderer;
use serde_json::Value;

use crate::{Flags, Gpu, Place, Profile};

/// The length of a frame in seconds, headless or under a script.
pub const STEP: f32 = 1.0 / 60.0;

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
    /// The content of [`Game::file`] in a browser, where the game cannot read it.
    pub download: Option<&'a [u8]>,
    /// Where it starts.
    pub at: Place,
}

/// What the player does in a frame. A headless run does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// To the right and forwards, and no longer than 1: WASD, the arrows or the stick.
    pub way: Vec2,
    /// Shift is down, or the stick is at its rim.
    pub hurry: bool,
    /// Space or the jump button has just been pressed.
    pub jump: bool,
    /// Points dragged to the right and down.
    pub drag: Vec2,
    /// Notches of the wheel away from the player, or as much spreading of two fingers.
    pub wheel: f32,
}

impl Controls {
    /// What a notch of the wheel leaves of a camera's distance.
    pub const ZOOM: f32 = 0.9;
}

/// What the panel sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weather {
    /// Local solar time.
    pub hours: f32,
    /// As a multiple of what is usual at the present quality. `None` in a game that has no rain.
    pub rain: Option<f32>,
    /// Whether lightning flashes. `None` in a game that has none.
    pub flashes: Option<bool>,
}

/// What the screen tells the player.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guide {
    /// What to do, or how it went.
    pub text: String,
    /// Whether a button offers to start again.
    pub offers_reset: bool,
    /// The thing to go to.
    pub marker: Option<Marker>,
}

/// Something that the screen points to while it is out of sight.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// From the camera: right, up and ahead, scaled so that the picture's edges are at x = ±z and y = ±z.
    pub direction: Vec3,
    /// Whether it cannot be made out even inside the picture.
    pub is_hidden: bool,
    /// Its name and distance.
    pub label: String,
}

impl Marker {
    /// Points to a place that a view's last picture may not have had in it.
    pub fn new(place: Vec3, label: String, view: &Renderer) -> Self {
        let info = view.frame_info();
        let clip = info.projection * info.view * place.extend(1.0);
        Self { direction: Vec3::new(clip.x, clip.y, clip.w), is_hidden: false, label }
    }
}

/// A game. Each frame is `stream`, `step`, `simulate` and, if the frame is shown, `begin_drawing` and `draw`.
pub trait Game: Sized + 'static {
    /// The flags that it has beyond the shell's.
    type Flags: Clone;
    /// The window's title.
    const TITLE: &str;
    /// Its crate's name, whose log lines are shown.
    const CRATE: &str;
    /// The HUD's help for the keys that move, ahead of that for the shell's own.
    const KEYS: &str;
    /// Where it starts without `--at`, and where the generated canyon is.
    const HOME: Place;

    /// The file that its flags name, if any, and the flag's name.
    fn file(_flags: &Self::Flags) -> Option<(&'static str, &Path)> {
        None
    }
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
    /// Moves only the camera, in place of a step while the game is paused.
    fn look_around(&mut self, controls: &Controls) -> Result<()>;
    /// Records what the GPU has to do for those seconds, whether or not they are drawn.
    fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()>;
    /// Records a first part of the picture, which another thread finishes while `draw` records the rest.
    fn begin_drawing(&mut self, _encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        Ok(())
    }
    /// Records the picture.
    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, output: &wgpu::Texture) -> Result<()>;

    /// Whether a script plays it, whose steps are of one length and wait for their ground.
    fn is_scripted(&self) -> bool {
        false
    }
    /// Whether the ground that the next step needs has loaded or failed.
    fn ground_is_ready(&self) -> Result<bool>;
    /// Whether it has any ground to start on.
    fn has_ground(&self) -> bool;
    /// Whether the world has loaded. `--seconds` and the frame times count from then.
    fn is_playing(&self) -> bool;
    /// Whether the moment for a screenshot has come, where the user named none.
    fn is_at_its_best(&self) -> bool {
        false
    }

    /// What the screen says, and points to.
    fn guide(&self) -> Result<Guide>;
    /// What the panel shows.
    fn weather(&self) -> Weather;
    /// Takes what the panel has set.
    fn set_weather(&mut self, weather: Weather) -> Result<()>;
    /// Goes on at another quality.
    fn set_profile(&mut self, profile: &Profile) -> Result<()>;
    /// Starts again, on `R`.
    fn reset(&mut self) -> Result<()>;
    /// The flags with which it opens at another place, in the present weather.
    fn flags_elsewhere(&self) -> Self::Flags;
    /// The names and values of the flags that restore the present view, for `P`. One without a value is to be left out.
    fn view_flags(&self) -> Option<Vec<(&'static str, Option<String>)>>;
    /// Its own keys of the report, as an object. `loaded_after_s` is by the clock.
    fn report(&mut self, loaded_after_s: Option<f64>) -> Result<Value>;
}
