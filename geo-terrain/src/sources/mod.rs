//! A program's terrain and imagery together, with what its user should be told about them.

mod fallback;
mod health;

use crate::{Error, ImagerySource, NetworkLog, SourceOptions, TerrainSource};
use health::Health;

/// The terrain and imagery that a program shows, with their credits and notices.
///
/// ```
/// use geo_terrain::{GeoScene, SceneSettings, SourceOptions, Sources};
///
/// let mut options = SourceOptions::default();
/// options.offline = true;
/// let mut sources = Sources::reach("aws", Some("generated"), (-112.1071, 36.0608), options)?;
/// assert!(sources.is_fallback());
/// println!("{}\n{}", sources.credits(), sources.notices().join("\n"));
///
/// let scene = GeoScene::new(sources.terrain.clone(), None, SceneSettings::default())?;
/// // After each update of the scene:
/// sources.check(&scene, scene.tiles().next().is_some())?;
/// # Ok::<(), geo_terrain::Error>(())
/// ```
#[derive(Debug)]
pub struct Sources {
    /// The heights.
    pub terrain: TerrainSource,
    /// The ground's colour.
    pub imagery: Option<ImagerySource>,
    options: SourceOptions,
    notices: Vec<String>,
    is_fallback: bool,
    health: Health,
}

impl Sources {
    /// Opens `terrain` as [`TerrainSource::open`] does, with no imagery and no fallback.
    pub fn open(terrain: &str, options: SourceOptions) -> Result<Self, Error> {
        Ok(Self::new(TerrainSource::open(terrain, &options)?, options))
    }

    /// Takes terrain that is open already. `options` are for the imagery, and hold the log.
    pub fn new(terrain: TerrainSource, options: SourceOptions) -> Self {
        Self {
            notices: terrain.info().notice.iter().cloned().collect(),
            terrain,
            imagery: None,
            options,
            is_fallback: false,
            health: Health::default(),
        }
    }

    /// Opens imagery as [`ImagerySource::open`] does, with [`Self::options`].
    pub fn open_imagery(&mut self, imagery: &str) -> Result<(), Error> {
        self.set_imagery(ImagerySource::open(imagery, &self.options)?);
        Ok(())
    }

    /// Takes imagery that is open already.
    pub fn set_imagery(&mut self, imagery: ImagerySource) {
        self.notices.extend(imagery.info().notice.clone());
        self.imagery = Some(imagery);
    }

    /// The options in use. They are offline if [`Self::reach`] found only the cache to answer.
    pub fn options(&self) -> &SourceOptions {
        &self.options
    }

    /// The latest requests of both sources.
    pub fn log(&self) -> &NetworkLog {
        &self.options.log
    }

    /// One line to show wherever the ground is shown. A source with no credit is named.
    pub fn credits(&self) -> String {
        let imagery = self.imagery.as_ref().map(|imagery| ("Imagery", imagery.info()));
        let sources = [("Terrain", self.terrain.info())].into_iter().chain(imagery);
        let credits = sources.map(|(kind, info)| {
            format!("{kind}: {}", if info.credit.is_empty() { &info.name } else { &info.credit })
        });
        credits.collect::<Vec<_>>().join(" · ")
    }

    /// What the user should know, oldest first. The list only grows, and holds no key.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Adds a notice of the host's.
    pub fn notify(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }
}
