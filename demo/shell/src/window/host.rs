//! What differs between a window on the desktop and a canvas in a web page.

use std::path::Path;

use anyhow::Result;
use geo_terrain::SourceOptions;

use super::Loading;
use crate::app::App;
use crate::canvas::Canvas;
use crate::{Flags, Game, Profile};

/// The program or the page around a [`Window`](super::Window).
pub trait Host: 'static {
    /// A page has no quitting, and its size is the user's alone to choose, and it works between frames.
    const IS_PAGE: bool;

    /// How tiles are fetched, kept and meshed.
    fn source_options(&self, flags: &Flags) -> SourceOptions;
    /// Fetches a file that a game could not read itself.
    fn download(&self, _file: &Path) -> impl Future<Output = Result<Option<Vec<u8>>>> + 'static {
        async { Ok(None) }
    }
    /// The URLs of the files that have been dropped on it since the last call.
    fn take_dropped(&mut self) -> Vec<String> {
        Vec::new()
    }
    /// Fails once something of its own has.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Takes the size that suits the GPU, if it can.
    fn take_size(&self, _profile: &Profile) {}
    /// Whether nobody can see it.
    fn is_hidden(&self) -> bool;
    /// Whether the player is known to have a touch screen, before any touch.
    fn has_touch_screen(&self) -> bool {
        false
    }

    /// Shows a progress bar of its own, if it has one, or with `None` the game.
    fn show_loading(&mut self, _loading: Option<Loading>) {}
    /// Gives the player the flags of a view, and says where they are.
    fn share(&mut self, flags: &[(&str, Option<String>)]) -> &'static str;

    /// Follows each step, which may have been `drawn`.
    fn after_frame<G: Game>(&mut self, _: &mut App<G>, _: &Canvas, _drawn: bool) -> Result<()> {
        Ok(())
    }
    /// Hands over the results, once the run's time is up or its window has been closed.
    fn finish<G: Game>(&mut self, app: &mut App<G>, canvas: &Canvas) -> Result<()>;
    /// Shows why the game cannot go on.
    fn fail(&mut self, error: anyhow::Error);
    /// Closes the window.
    fn quit(&self) {}
}
