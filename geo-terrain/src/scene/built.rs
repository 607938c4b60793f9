//! Tells the host of each new mesh and texture, on the thread that made it.

use super::load::Product;
use crate::stream::Job;
use crate::{Texture, TileMesh};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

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

pub(super) type Hook = Arc<dyn Fn(Built<'_>) + Send + Sync>;

/// The same job, which shows its product to the hook before it returns.
pub(super) fn announcing(job: Job<Product>, hook: Option<&Hook>) -> Job<Product> {
    let Some(hook) = hook.cloned() else { return job };
    Box::new(move || {
        let product = job();
        let announce = |built| {
            if catch_unwind(AssertUnwindSafe(|| hook(built))).is_err() {
                tracing::warn!(?built, "the host's hook panicked");
            }
        };
        match &product {
            Product::Content(content) => {
                if let Some(surface) = &content.surface {
                    announce(Built::Mesh(&surface.mesh));
                    announce(Built::Normals(&surface.normals));
                    announce(Built::Color(&surface.painted));
                }
            }
            Product::Drape(drape) => drape.texture.iter().map(Built::Color).for_each(announce),
        }
        product
    })
}
