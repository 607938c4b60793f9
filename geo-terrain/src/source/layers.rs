//! Quantized meshes from a `layer.json` and those under it. A tile comes from the first layer that has it.

use super::availability::Availability;
use super::endpoint::Endpoint;
use super::open::Layer;
use super::{Loaded, Loader};
use crate::jobs::{DecodedMesh, QuantizedMeshJob, Runner};
use crate::lattice::Heights;
use crate::net::Patience;
use crate::tiling::MAX_ZOOM;
use crate::{Error, SourceInfo, TileId};
use std::sync::Arc;

struct MeshLayer {
    endpoint: Arc<Endpoint>,
    availability: Availability,
    extent: SourceInfo,
}

pub(super) struct Layers(Vec<MeshLayer>);

impl Layers {
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        let prepare = |Layer { mut endpoint, mut manifest, mut info, open_ended }| {
            let extensions = match manifest.extensions.join("-") {
                names if names.is_empty() => names,
                names => format!(";extensions={names}"),
            };
            endpoint.http.client.accept = format!(
                "application/vnd.quantized-mesh{extensions},application/octet-stream;q=0.9"
            );
            if open_ended {
                info.max_zoom = MAX_ZOOM;
            }
            let availability = Availability::new(&mut manifest);
            MeshLayer { endpoint: Arc::new(endpoint), availability, extent: info }
        };
        Self(layers.into_iter().map(prepare).collect())
    }

    pub fn endpoints(&self) -> Vec<Arc<Endpoint>> {
        self.0.iter().map(|layer| layer.endpoint.clone()).collect()
    }
}

impl MeshLayer {
    async fn fetch(
        &self,
        tile: TileId,
        patience: &Patience,
        runner: &Runner,
    ) -> Result<Option<DecodedMesh>, Error> {
        let file = |bytes| self.endpoint.file(tile, self.extent.tiling, bytes);
        let decode = |bytes| runner.run(QuantizedMeshJob { file: file(bytes) });
        self.endpoint.load(tile, &decode, patience).await
    }
}

impl Loader<Heights> for Layers {
    fn load<'a>(
        &'a self,
        tile: TileId,
        patience: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, Heights> {
        Box::pin(async move {
            for layer in &self.0 {
                let fetch = |tile| Box::pin(layer.fetch(tile, patience, runner)) as Loaded<_>;
                if layer.extent.may_have(tile)
                    && let Some(mesh) = layer.availability.load(tile, &fetch).await?
                {
                    return Ok(mesh.heights);
                }
            }
            Ok(None)
        })
    }
}

/// Widens a layer's description to take in a layer under it.
pub(super) fn merge(info: &mut SourceInfo, parent: &SourceInfo) {
    info.min_zoom = info.min_zoom.min(parent.min_zoom);
    info.max_zoom = info.max_zoom.max(parent.max_zoom);
    let (own, other) = (info.bounds, parent.bounds);
    let wraps = own[0] > own[2] || other[0] > other[2];
    let (west, east) =
        if wraps { (-180.0, 180.0) } else { (own[0].min(other[0]), own[2].max(other[2])) };
    info.bounds = [west, own[1].min(other[1]), east, own[3].max(other[3])];
    if !info.credit.split("; ").any(|credit| credit == parent.credit) {
        let credits = [&*info.credit, &*parent.credit].into_iter().filter(|text| !text.is_empty());
        info.credit = credits.collect::<Vec<_>>().join("; ");
    }
    let notices: Vec<_> = info.notice.iter().chain(&parent.notice).cloned().collect();
    info.notice = (!notices.is_empty()).then(|| notices.join("; "));
}
