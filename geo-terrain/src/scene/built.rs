//! Tells the host of each new mesh and texture, on the thread that made it.

use super::content::{Content, Draped};
use super::events::Resources;
use super::load::{Finished, Product};
use crate::stream::{Work, catch_panic};
use crate::{Texture, TileMesh};
use std::sync::{Arc, PoisonError, RwLock};

/// What a worker has just made, as passed to the hook of [`GeoScene::on_built`](crate::GeoScene::on_built).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Built<'a> {
    /// A future [`DrawnTile::mesh`](crate::DrawnTile::mesh).
    Mesh(&'a Arc<TileMesh>),
    /// A future [`DrawnTile::color`](crate::DrawnTile::color).
    Color(&'a Arc<Texture>),
    /// A future [`DrawnTile::normals`](crate::DrawnTile::normals).
    Normals(&'a Arc<Texture>),
}

type Callback = Box<dyn Fn(Built<'_>) + Send + Sync>;

/// Owns the host's callback. Workers outlive a scene, and a callback that ran or was dropped on one
/// of them could meet a graphics driver that the process's exit is already unloading.
pub(super) struct Hook(Arc<RwLock<Option<Callback>>>);

impl Hook {
    pub fn new(callback: impl Fn(Built<'_>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(RwLock::new(Some(Box::new(callback)))))
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// The same job, which shows its product to the hook before it returns.
pub(super) fn announcing(job: Work<Finished>, hook: Option<&Hook>) -> Work<Finished> {
    let Some(shared) = hook.map(|hook| hook.0.clone()) else { return job };
    Box::pin(async move {
        let Finished { product, mut fault } = job.await;
        let mut announce = |built| {
            let hook = shared.read().unwrap_or_else(PoisonError::into_inner);
            let Some(hook) = &*hook else { return };
            if let Err(panic) = catch_panic("the hook of `on_built`", || hook(built)) {
                fault.get_or_insert(panic);
            }
        };
        match &product {
            Product::Content(content) => content.resources().for_each(&mut announce),
            Product::Drape(drape) => drape.resources().for_each(&mut announce),
        }
        Finished { product, fault }
    })
}

impl Resources for Content {
    fn resources(&self) -> impl Iterator<Item = Built<'_>> {
        self.surface.iter().flat_map(|surface| {
            [
                Built::Mesh(&surface.mesh),
                Built::Normals(&surface.normals),
                Built::Color(&surface.painted),
            ]
        })
    }
}

impl Resources for Draped {
    fn resources(&self) -> impl Iterator<Item = Built<'_>> {
        self.texture.iter().map(Built::Color)
    }
}
