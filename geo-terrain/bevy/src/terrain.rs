//! The component that names a source, and opening it.

use std::fmt;
use std::sync::Arc;

use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use geo_terrain::{
    Deferred, Error, GeoScene, ImagerySource, SceneSettings, SourceOptions, Sources, TerrainSource,
    View,
};

use crate::tasks::TaskPools;
use crate::tiles::Tiles;

/// Ground that streams in for the cameras. Its tiles are its children. The plugin sets its `Transform`, since only the
/// [`GeoOrigin`](crate::GeoOrigin) says where the ground is. Changing this component opens the source again.
#[derive(Component, Reflect, Clone)]
#[reflect(Component, Default, Debug, Clone)]
#[require(Transform, Visibility, TerrainStatus, crate::Unshifted)]
pub struct GeoTerrain {
    /// `generated`, `aws`, a file, a folder or a URL: whatever [`TerrainSource::open`] takes. A path is the
    /// process's, and not in the asset folder.
    pub source: String,
    /// The same for [`ImagerySource::open`]. Without it, colour comes from height and slope.
    pub imagery: Option<String>,
    /// Whether the ground near a [`ColliderArea`](crate::ColliderArea) changes only when the game
    /// [accepts](GeoScene::accept) a change, so that colliders can take several frames to build.
    pub waits_for_colliders: bool,
    /// Budgets, relief, water and scatter.
    #[reflect(ignore, clone)]
    pub settings: SceneSettings,
    /// The cache, keys and the like. Unless they have a job runner, Bevy's task pools do the work.
    #[reflect(ignore, clone)]
    pub options: SourceOptions,
}

impl Default for GeoTerrain {
    fn default() -> Self {
        Self::new("generated")
    }
}

impl GeoTerrain {
    /// With no imagery, and the library's defaults.
    pub fn new(source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            imagery: None,
            waits_for_colliders: false,
            settings: default(),
            options: default(),
        }
    }

    /// Sets [`Self::imagery`].
    #[must_use]
    pub fn with_imagery(self, imagery: impl Into<String>) -> Self {
        Self { imagery: Some(imagery.into()), ..self }
    }
}

/// A source's name may hold a key.
impl fmt::Debug for GeoTerrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GeoTerrain").field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// How a [`GeoTerrain`] is doing. The plugin writes it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Debug, Clone)]
#[non_exhaustive]
pub enum TerrainStatus {
    /// Its sources are being opened.
    #[default]
    Opening,
    /// Tiles are on their way.
    Streaming,
    /// It has all that the cameras need.
    Idle,
    /// Why it has no ground. That is also in the log.
    Failed(String),
}

impl TerrainStatus {
    pub(crate) fn fail(status: &mut Mut<Self>, error: &Error) {
        if status.set_if_neq(Self::Failed(error.to_string())) {
            error!("The terrain cannot be loaded: {error}");
        }
    }
}

/// The library's scene, once a [`GeoTerrain`] has opened: for edits, statistics and all else that it offers.
/// The plugin calls its `update` and takes its events.
#[derive(Component, Deref, DerefMut)]
#[require(Tiles)]
pub struct TerrainScene {
    #[deref]
    pub(crate) scene: GeoScene,
    pub(crate) sources: Sources,
    /// How many of the sources' notices the log has.
    pub(crate) logged: usize,
    /// Those of the last frame that had any.
    pub(crate) views: Vec<View>,
}

impl TerrainScene {
    /// The line that must be shown wherever the ground is.
    pub fn credit(&self) -> String {
        self.sources.credits()
    }

    /// What the sources cover, and their notices.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}

#[derive(Component)]
pub(crate) struct Opening(SyncCell<Pending>);

struct Pending {
    terrain: Deferred<TerrainSource>,
    imagery: Option<Deferred<ImagerySource>>,
    options: SourceOptions,
}

impl Pending {
    fn start(terrain: &GeoTerrain) -> Self {
        let mut options = terrain.options.clone();
        options.job_runner.get_or_insert_with(|| Arc::new(TaskPools));
        Self {
            terrain: TerrainSource::start_open(&terrain.source, &options),
            imagery: terrain.imagery.as_ref().map(|name| ImagerySource::start_open(name, &options)),
            options,
        }
    }

    fn poll(&mut self, settings: &SceneSettings) -> Option<Result<TerrainScene, Error>> {
        let imagery = self.imagery.as_mut().map(|it| it.poll().cloned());
        let terrain = self.terrain.poll()?.clone();
        let imagery = imagery.map_or(Some(Ok(None)), |it| Some(it?.map(Some)))?;
        Some(terrain.and_then(|terrain| {
            let mut sources = Sources::new(terrain, self.options.clone());
            imagery?.into_iter().for_each(|imagery| sources.set_imagery(imagery));
            let scene =
                GeoScene::new(sources.terrain.clone(), sources.imagery.clone(), settings.clone())?;
            Ok(TerrainScene { scene, sources, logged: 0, views: Vec::new() })
        }))
    }
}

pub(crate) fn open(
    mut commands: Commands,
    mut terrains: Query<(Entity, Ref<GeoTerrain>, Option<&mut Opening>, &mut TerrainStatus)>,
) {
    for (entity, terrain, opening, mut status) in &mut terrains {
        let mut entity = commands.entity(entity);
        if terrain.is_changed() {
            entity
                .remove::<TerrainScene>()
                .insert(Opening(SyncCell::new(Pending::start(&terrain))));
            status.set_if_neq(TerrainStatus::Opening);
        } else if let Some(opened) = opening.and_then(|mut it| it.0.get().poll(&terrain.settings)) {
            entity.remove::<Opening>();
            match opened {
                Ok(scene) => _ = entity.insert(scene),
                Err(error) => TerrainStatus::fail(&mut status, &error),
            }
        }
    }
}

pub(crate) fn close(removal: On<Remove<GeoTerrain>>, mut commands: Commands) {
    commands.entity(removal.entity).try_remove::<(TerrainScene, Opening, TerrainStatus)>();
}
