//! What one raster pass draws, and from where.

use glam::{Mat4, Vec3, Vec4};

use super::culling::{Detail, PlacedCluster};
use super::draws::Item;
use crate::bounds::Frustum;

/// All that a frame may draw.
#[derive(Clone, Copy)]
pub(super) struct Contents<'a> {
    pub items: &'a [Item<'a>],
    pub clusters: &'a [PlacedCluster<'a>],
    pub camera: Vec3,
    /// Differs in every frame in which wind moves things.
    pub wind_phase: u64,
}

pub(super) struct Pass<'a> {
    /// `None` for the G-buffer.
    pub shadow_map: Option<wgpu::TextureView>,
    pub clip_from_relative: Mat4,
    /// In relative space: a point, or with a `w` of 0 the way to a viewer at infinity.
    pub eye: Vec4,
    pub detail: Detail,
    pub items: Vec<&'a Item<'a>>,
    pub clusters: Vec<&'a PlacedCluster<'a>>,
}

impl<'a> Contents<'a> {
    /// A pass into a shadow map, without the casters whose box has a shorter diagonal than `smallest`.
    pub fn casters(
        &self,
        map: &wgpu::TextureView,
        clip_from_relative: Mat4,
        eye: Vec4,
        detail: Detail,
        smallest: f32,
    ) -> Pass<'a> {
        let frustum = Frustum::new(&clip_from_relative, self.camera);
        let item_casts = |item: &&Item| {
            item.draw.casts_shadow
                && item.bounds.size().length() >= smallest
                && frustum.touches(&item.bounds)
        };
        // Instances stand in crowds, whose shadows add up, so they count at half the size.
        let cluster_casts = |it: &&PlacedCluster| {
            it.prototype.casts_shadow
                && 4.0 * it.prototype.radius * it.cluster.scales[1] >= smallest
                && frustum.touches(&it.bounds)
        };
        Pass {
            shadow_map: Some(map.clone()),
            clip_from_relative,
            eye,
            detail,
            items: self.items.iter().filter(item_casts).collect(),
            clusters: self.clusters.iter().filter(cluster_casts).collect(),
        }
    }
}

impl Pass<'_> {
    /// Changes with what it draws, and with `wind_phase` if any of that sways. A sum, so that order does not count.
    pub fn fingerprint(&self, wind_phase: u64) -> u64 {
        let sways =
            self.clusters.iter().any(|it| it.prototype.swaying_radius > it.prototype.radius);
        let parts = self
            .items
            .iter()
            .map(|it| it.fingerprint)
            .chain(self.clusters.iter().map(|it| it.fingerprint));
        parts.fold(if sways { wind_phase } else { 0 }, u64::wrapping_add)
    }
}
