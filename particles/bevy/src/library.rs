//! The effects that are in the render world, each compiled on a task pool.
//!
//! Cameras choose whole effects, so an asset is added once for each set of render layers that its emitters have.

use bevy::camera::visibility::RenderLayers;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use particles::wgpu::{CommandEncoder, TextureView};
use particles::{Blend, CompiledEffect, EffectHandle, Error, Modifier, Particles, Rebuilt};

use crate::ParticleEffect;

/// An asset, and the bit of its group.
pub(crate) type Key = (AssetId<ParticleEffect>, u32);

#[derive(Default)]
pub(crate) struct Library {
    entries: HashMap<Key, Entry>,
    /// Those of each group.
    layer_sets: Vec<RenderLayers>,
}

pub(crate) struct Entry {
    /// Once it has been compiled.
    pub handle: Option<EffectHandle>,
    /// The names of the layers that `handle` has.
    pub layers: Vec<String>,
    /// Why its last change failed. If it has a handle, it plays on as it was.
    pub error: Option<String>,
    asset: ParticleEffect,
    /// Those of the asset's images that were last given to the library. `None` if the asset has changed since.
    given: Option<Vec<TextureView>>,
    task: Option<Task<Result<Compiled, Error>>>,
    has_opaque_layers: bool,
    meets_depth: bool,
}

enum Compiled {
    New(CompiledEffect),
    Changed(Rebuilt),
}

impl Library {
    /// If every group is taken, frees one that is not among those `in_use`, for another set of layers.
    pub fn make_room(&mut self, particles: &mut Particles, layers: &RenderLayers, in_use: u32) {
        let index = (in_use | self.default_group()).trailing_ones();
        if let Some(set) = self.layer_sets.get_mut(index as usize) {
            set.clone_from(layers);
            for (_, entry) in self.entries.extract_if(|key, _| key.1 == 1 << index) {
                entry.handle.into_iter().for_each(|handle| drop(particles.remove_effect(handle)));
            }
        }
    }

    /// Effects are compiled for it ahead of their emitters.
    fn default_group(&self) -> u32 {
        let index = self.layer_sets.iter().position(|set| *set == RenderLayers::default());
        index.map_or(0, |index| 1 << index)
    }

    /// `None` while there are as many other sets as there are groups.
    pub fn group_of(&mut self, layers: &RenderLayers) -> Option<u32> {
        let known = self.layer_sets.iter().position(|set| set == layers);
        let index = known.unwrap_or(self.layer_sets.len());
        let bit = 1u32.checked_shl(index as u32)?;
        self.layer_sets.extend(known.is_none().then(|| layers.clone()));
        Some(bit)
    }

    pub fn groups_seen_by(&self, camera: &RenderLayers) -> u32 {
        let sets = self.layer_sets.iter().enumerate();
        sets.map(|(index, set)| u32::from(set.intersects(camera)) << index).sum()
    }

    /// Begins to add it, if it is new.
    pub fn entry(&mut self, key: Key, asset: &ParticleEffect) -> &Entry {
        self.entries.entry(key).or_insert_with(|| Entry {
            handle: None,
            layers: Vec::new(),
            error: None,
            asset: asset.clone(),
            given: None,
            task: None,
            has_opaque_layers: false,
            meets_depth: false,
        })
    }

    /// Follows a change to an asset, or its removal.
    pub fn replace(
        &mut self,
        particles: &mut Particles,
        id: AssetId<ParticleEffect>,
        asset: Option<&ParticleEffect>,
    ) {
        for group in (0..self.layer_sets.len()).map(|index| 1 << index) {
            match (asset, self.entries.get_mut(&(id, group))) {
                (Some(asset), Some(entry)) => (entry.asset, entry.given) = (asset.clone(), None),
                _ => {
                    let handle = self.entries.remove(&(id, group)).and_then(|entry| entry.handle);
                    handle.into_iter().for_each(|handle| drop(particles.remove_effect(handle)));
                }
            }
        }
    }

    /// Starts the compiling that is due, and takes in what has been compiled.
    pub fn advance(
        &mut self,
        particles: &mut Particles,
        encoder: &mut CommandEncoder,
        images: &RenderAssets<GpuImage>,
    ) {
        let mut entries = Vec::from_iter(&mut self.entries);
        entries.retain(|(_, it)| {
            it.given.is_none() || it.task.is_some() || !it.asset.images.is_empty()
        });
        for (&(_, group), entry) in entries {
            if let Err(error) = entry.advance(particles, encoder, images, group) {
                entry.error = Some(error.to_string());
            }
        }
    }

    pub fn has_opaque_layers(&self) -> bool {
        self.entries.values().any(|entry| entry.has_opaque_layers)
    }

    pub fn groups_that_meet_depth(&self) -> u32 {
        self.entries.iter().filter(|it| it.1.meets_depth).fold(0, |all, (key, _)| all | key.1)
    }
}

impl Entry {
    fn advance(
        &mut self,
        particles: &mut Particles,
        encoder: &mut CommandEncoder,
        images: &RenderAssets<GpuImage>,
        group: u32,
    ) -> Result<(), Error> {
        let views = self
            .asset
            .images
            .values()
            .map(|it| Some(TextureView::clone(&images.get(it)?.texture_view)));
        if let Some(views) =
            views.collect::<Option<Vec<_>>>().filter(|it| self.given.as_ref() != Some(it))
        {
            (self.given, self.task, self.error) = (Some(views.clone()), None, None);
            let named = self.asset.images.keys().zip(views);
            let assets = named
                .fold(self.asset.assets.clone(), |assets, (name, view)| assets.texture(name, view));
            let (effect, pool) = (&self.asset.effect, AsyncComputeTaskPool::get());
            self.task = match self.handle {
                Some(handle) => (particles.update_effect(handle, effect, &assets)?)
                    .map(|rebuild| pool.spawn(async { rebuild.compile().map(Compiled::Changed) })),
                None => {
                    let new = particles.new_effect(effect, &assets)?;
                    Some(pool.spawn(async { new.compile().map(Compiled::New) }))
                }
            };
            if self.task.is_none() {
                self.describe();
            }
        }
        // One that was begun before the asset's last change waits for that change's images.
        let Some(compiled) =
            self.task.as_mut().filter(|_| self.given.is_some()).and_then(check_ready)
        else {
            return Ok(());
        };
        self.task = None;
        match compiled? {
            Compiled::New(effect) => {
                let handle = *self.handle.insert(particles.add_compiled_effect(effect)?);
                particles.set_groups(handle, group)?;
            }
            Compiled::Changed(rebuilt) => particles.finish_update(encoder, rebuilt)?,
        }
        self.describe();
        Ok(())
    }

    /// Once the library plays the asset as it now is.
    fn describe(&mut self) {
        let layers = &self.asset.effect.layers;
        self.layers = layers.iter().map(|layer| layer.name.clone()).collect();
        self.has_opaque_layers = layers.iter().any(|layer| layer.render.blend == Blend::Opaque);
        let mut modifiers = layers.iter().flat_map(|layer| &layer.modifiers);
        self.meets_depth = modifiers.any(|it| matches!(it, Modifier::DepthCollision(_)));
    }
}
