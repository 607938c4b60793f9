//! Effects as assets, and loading their files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use effect_stage::{CUBE, Files};
use particles::Effect;

/// A handle of the right type loads a file of any name.
pub(crate) const EXTENSIONS: &[&str] = &["effect.json"];

/// An effect with all that it names. Changing it, or its files, changes its emitters while they play.
#[derive(Asset, TypePath, Clone, Debug)]
#[non_exhaustive]
pub struct ParticleEffect {
    /// Its layers.
    pub effect: Effect,
    /// Its textures, meshes and fields. Loading a file fills in all but a distance field's grid.
    pub assets: particles::Assets,
    /// Bevy's images, by the names of the textures that they stand for. The effect waits until they have loaded.
    pub images: BTreeMap<String, Handle<Image>>,
}

impl ParticleEffect {
    /// One that names nothing yet.
    pub fn new(effect: Effect) -> Self {
        Self { effect, assets: default(), images: default() }
    }

    /// Gives one of its textures.
    #[must_use]
    pub fn with_image(mut self, name: impl Into<String>, image: Handle<Image>) -> Self {
        self.images.insert(name.into(), image);
        self
    }
}

impl From<Effect> for ParticleEffect {
    fn from(effect: Effect) -> Self {
        Self::new(effect)
    }
}

/// It decodes as the editor does, so that an effect looks the same in both: with mips, and a glTF scene as one mesh.
#[derive(TypePath)]
pub(crate) struct EffectLoader {
    device: RenderDevice,
    queue: RenderQueue,
}

impl FromWorld for EffectLoader {
    fn from_world(world: &mut World) -> Self {
        Self {
            device: world.resource::<RenderDevice>().clone(),
            queue: world.resource::<RenderQueue>().clone(),
        }
    }
}

impl AssetLoader for EffectLoader {
    type Asset = ParticleEffect;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<ParticleEffect> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let (effect, mut files) = (Effect::from_bytes(&bytes)?, Fetched::default());
        let meshes = effect.meshes().into_iter().filter(|&name| name != CUBE);
        for name in effect.textures().into_iter().chain(effect.force_grids()).chain(meshes) {
            files.fetch(context, name).await?;
        }
        // Only reading a glTF file tells which others it needs.
        for name in effect.meshes() {
            while effect_stage::load_mesh(&files, name).is_err()
                && let Some(missing) = files.missing.take()
            {
                files.fetch(context, &missing).await?;
            }
        }
        let assets =
            effect_stage::load_assets(self.device.wgpu_device(), &self.queue, &effect, &files);
        let assets = assets.map_err(|error| error.to_string())?;
        Ok(ParticleEffect { assets, ..ParticleEffect::new(effect) })
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}

/// The files that have been read, by their names in the effect.
#[derive(Default)]
struct Fetched {
    files: BTreeMap<String, Vec<u8>>,
    /// The first that was asked for in vain.
    missing: OnceLock<String>,
}

impl Fetched {
    /// Reading through the context makes a change to the file reload the effect.
    async fn fetch(&mut self, context: &mut LoadContext<'_>, name: &str) -> Result {
        let path = context.path().resolve_embed(&AssetPath::from_path(Path::new(name)));
        let bytes =
            context.read_asset_bytes(path).await.map_err(|error| format!("{name}: {error}"))?;
        self.files.insert(name.into(), bytes);
        Ok(())
    }
}

impl Files for Fetched {
    fn read(&self, name: &str, most: u64) -> effect_stage::Result<Vec<u8>> {
        match self.files.get(name) {
            Some(bytes) if bytes.len() as u64 > most => {
                Err(format!("is over the limit of {most} bytes").into())
            }
            Some(bytes) => Ok(bytes.clone()),
            None => {
                Err(format!("{} has not been read", self.missing.get_or_init(|| name.into()))
                    .into())
            }
        }
    }
}
