//! Questions about the drawn surface.

use super::GeoScene;
use super::selection::Loaded;
use super::volume::Disc;
use crate::geodesy::{Meridian, Parallel, arc_cosine, wrap_longitude};
use crate::mesh::{Footing, HeightIndex, Ray};
use crate::tiling::Fixed;
use crate::{Aabb, Error, GeoFrame};
use glam::{DVec2, DVec3, Vec3};

/// A vertical query starts this far above the frame's origin, clear of any mountain, and goes as far as the Earth's centre.
const SKY: f64 = 30_000.0;
const EARTH_DEPTH: f64 = 6.4e6;
/// Metres from a skirt at which the neighbour's ground is sought: their straight edges leave a crack on a round Earth.
const CLEAR_OF_SKIRT: f64 = 0.02;

/// The drawn surface at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// Metres, in the source's datum.
    pub height: f64,
    /// Metres above the WGS84 ellipsoid, as a [`Geodetic`](crate::Geodetic) and a satellite receiver have them.
    pub ellipsoidal_height: f64,
    /// The zoom of the source's tile that answered.
    pub zoom: u8,
    /// The triangle's steepness, in degrees from level.
    pub slope: f32,
}

/// Where a ray meets the drawn surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Metres along the ray.
    pub distance: f32,
    /// In world space.
    pub position: Vec3,
    /// The triangle's unit normal, in world space.
    pub normal: Vec3,
}

/// Evenly spaced nodes in rows: world x and z, or longitude and latitude.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The first node.
    pub origin: DVec2,
    /// From one column to the next, and from one row to the next. Either may be negative.
    pub step: DVec2,
    /// Nodes in a row.
    pub columns: usize,
    /// The number of rows.
    pub rows: usize,
}

impl Grid {
    fn is_empty(&self) -> bool {
        self.columns == 0 || self.rows == 0
    }

    /// Checks that the grid fits `out`, and marks its nodes there as unknown.
    fn clear(&self, out: &mut [f32], row_stride: usize) -> Result<(), Error> {
        if !(self.origin.is_finite() && self.step.is_finite() && self.step.recip().is_finite()) {
            return Err(Error::invalid(
                "grid",
                "its origin must be finite, and its steps finite and not zero",
            ));
        }
        if self.is_empty() {
            return Ok(());
        }
        let needed = (self.rows - 1).saturating_mul(row_stride).saturating_add(self.columns);
        if row_stride < self.columns || out.len() < needed {
            let (columns, rows, length) = (self.columns, self.rows, out.len());
            return Err(Error::invalid(
                "grid",
                format!(
                    "{columns} × {rows} nodes do not fit {length} values in rows of {row_stride}"
                ),
            ));
        }
        out.chunks_mut(row_stride)
            .take(self.rows)
            .for_each(|row| row[..self.columns].fill(f32::NAN));
        Ok(())
    }
}

impl GeoScene {
    /// The drawn triangle at a longitude and latitude. `None` where nothing has loaded or the source has no data.
    pub fn height_at(&self, lon: f64, lat: f64) -> Option<Ground> {
        let place = self.recipe.info.tiling.fixed(lon, lat)?;
        let tile = self.drawn.locator.tile_at(place)?;
        let footing = self.footing(tile, place, Meridian::new(lon), Parallel::new(lat))?;
        Some(Ground {
            height: footing.height - self.datum_height(lon, lat),
            ellipsoidal_height: footing.height,
            zoom: tile.source_zoom,
            slope: arc_cosine(footing.level),
        })
    }

    /// Metres of [water](crate::SceneSettings::water) under the drawn surface, and 0 on land. `None` where nothing has loaded.
    ///
    /// It is true to 2 cm at the shore, and to a tenth at 20 m. Data has no bed under a lake, so there it is made up.
    pub fn water_depth_at(&self, lon: f64, lat: f64) -> Option<f32> {
        let tiling = self.recipe.info.tiling;
        let mesh = self.drawn.locator.mesh_at(&self.resident, tiling.fixed(lon, lat)?)?;
        Some(mesh.depth_at(mesh.tile().within(tiling.to_map(lon, lat)?)).max(0.0))
    }

    /// [`Self::height_at`] for a grid of longitudes and latitudes. Row `r` starts at `out[r * row_stride]`; NaN is unknown.
    pub fn fill_heights(
        &self,
        grid: &Grid,
        out: &mut [f32],
        row_stride: usize,
    ) -> Result<(), Error> {
        grid.clear(out, row_stride)?;
        if grid.is_empty() {
            return Ok(());
        }
        let tiling = self.recipe.info.tiling;
        let lons = (0..grid.columns).map(|column| grid.origin.x + column as f64 * grid.step.x);
        let column = |(index, lon)| {
            Some((index, lon, Fixed::new(tiling.x(lon), tiling.roots())?, Meridian::new(lon)))
        };
        let columns: Vec<_> = lons.enumerate().filter_map(column).collect();
        for (index, row) in out.chunks_mut(row_stride).take(grid.rows).enumerate() {
            let lat = grid.origin.y + index as f64 * grid.step.y;
            let (parallel, Some(y)) = (Parallel::new(lat), Fixed::new(tiling.y(lat), 1)) else {
                continue;
            };
            let mut rest = &columns[..];
            while let Some(&(_, _, first, _)) = rest.first() {
                let Some(tile) = self.drawn.locator.tile_at([first, y]) else {
                    rest = &rest[1..];
                    continue;
                };
                while let Some((&(column, lon, x, meridian), later)) = rest.split_first()
                    && x.tile(tile.zoom.into()) == first.tile(tile.zoom.into())
                {
                    rest = later;
                    if let Some(footing) = self.footing(tile, [x, y], meridian, parallel) {
                        row[column] = (footing.height - self.datum_height(lon, lat)) as f32;
                    }
                }
            }
        }
        Ok(())
    }

    /// The world Y of the drawn surface over or under a world x and z, along the frame's own Y axis.
    pub fn ground_y(&self, frame: &GeoFrame, x: f32, z: f32) -> Option<f32> {
        let origin = DVec3::new(x.into(), SKY - frame.anchor().height, z.into());
        self.cast_in_ecef(&ray_in_ecef(frame, origin, DVec3::NEG_Y)?, EARTH_DEPTH)
            .map(|(distance, _)| (origin.y - distance) as f32)
    }

    /// [`Self::ground_y`] for a grid of world x and z. Row `r` starts at `out[r * row_stride]`; NaN is unknown.
    ///
    /// To fill a part of a larger grid, pass that part, `out` from its first node, and the larger grid's stride.
    pub fn fill_ground_y(
        &self,
        frame: &GeoFrame,
        grid: &Grid,
        out: &mut [f32],
        row_stride: usize,
    ) -> Result<(), Error> {
        grid.clear(out, row_stride)?;
        if grid.is_empty() {
            return Ok(());
        }
        let far =
            grid.origin + grid.step * (DVec2::new(grid.columns as f64, grid.rows as f64) - 1.0);
        let (low, high) =
            (grid.origin.min(far).as_vec2() - 1.0, grid.origin.max(far).as_vec2() + 1.0);
        for id in self.drawn.nodes() {
            let Aabb { min, max } = self.tree[id].metrics.volume.world_bounds(frame);
            if min.x <= high.x
                && max.x >= low.x
                && min.z <= high.y
                && max.z >= low.y
                && let Some(mesh) = self.resident.mesh(id)
            {
                mesh.rasterise(&mesh.placement(frame), grid, out, row_stride);
            }
        }
        Ok(())
    }

    /// The first place within `max_distance` where a ray in world space meets the drawn surface from above,
    /// or the step between two tiles of different detail.
    pub fn cast_ray(
        &self,
        frame: &GeoFrame,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<RayHit> {
        let (origin, direction) = (origin.as_dvec3(), direction.as_dvec3().try_normalize()?);
        let ray = ray_in_ecef(frame, origin, direction)?;
        let surface = self.cast_in_ecef(&ray, max_distance.into());
        let within = surface.map_or(max_distance.into(), |(distance, _)| distance);
        let (distance, normal) = self.cast_at_steps(&ray, within).or(surface)?;
        Some(RayHit {
            distance: distance as f32,
            position: (origin + direction * distance).as_vec3(),
            normal: frame.direction_to_world(normal).as_vec3(),
        })
    }

    /// Whether all ground within `radius` metres of a place is as fine as it will get, with its colliders accepted.
    /// Ground that is absent or has failed counts as settled. It takes a point of interest that covers the circle.
    pub fn is_settled_around(&self, lon: f64, lat: f64, radius: f64) -> bool {
        let Some(disc) = Disc::new(self.recipe.info.tiling, lon, lat, radius) else { return true };
        let mut settled = self.new_edits.is_none();
        let is_within = |id| disc.distance(self.tree[id].tile) <= radius.max(0.0);
        self.selection.cut.walk(&self.tree, self.tree.roots(), &is_within, &mut |id| {
            settled &= !self.tree[id].is_refinable() && !self.resident.states()[id].lacks_edits;
            settled &= match self.resident.states()[id].loaded {
                Loaded::Nothing => false,
                Loaded::Empty => true,
                Loaded::Mesh => self.colliders.locks()[id].has_collider,
            };
        });
        settled
    }

    /// A number that grows whenever the surface changes.
    pub fn revision(&self) -> u64 {
        self.drawn.revision()
    }

    /// World boxes whose x and z cover all ground that has changed since an earlier [`Self::revision`].
    pub fn changed_since(
        &self,
        revision: u64,
        frame: &GeoFrame,
    ) -> impl Iterator<Item = Aabb> + use<> {
        let mut changed = Vec::new();
        if revision < self.revision() {
            for &id in self.selection.cut.tiles() {
                if self.drawn.has_changed_since(id, revision) {
                    let Aabb { min, max } = self.tree[id].metrics.volume.world_bounds(frame);
                    // The old surface lay at another height, and so a little to the side where the vertical leans.
                    let margin = (max - min).max_element() * 0.002;
                    changed.push(Aabb { min: min - margin, max: max + margin });
                }
            }
        }
        changed.into_iter()
    }

    /// Where the vertical at a place in `tile` meets the drawn triangles.
    #[inline(always)]
    fn footing(
        &self,
        tile: &HeightIndex,
        at: [Fixed; 2],
        meridian: Meridian,
        parallel: Parallel,
    ) -> Option<Footing> {
        if tile.is_near_an_edge(at)
            && let Some(footing) = self.footing_off_the_map(tile, at, meridian, parallel)
        {
            return Some(footing);
        }
        tile.footing(at, meridian, parallel)
    }

    /// The footing by a vertical ray, unless that meets the triangle that the map shows, or none.
    #[cold]
    fn footing_off_the_map(
        &self,
        tile: &HeightIndex,
        at: [Fixed; 2],
        meridian: Meridian,
        parallel: Parallel,
    ) -> Option<Footing> {
        let up = parallel.up(meridian);
        let ray = Ray { origin: parallel.point(meridian, SKY), direction: -up };
        let (distance, normal) = if tile.is_near_a_seam(at) {
            self.cast_in_ecef(&ray, EARTH_DEPTH)?
        } else {
            let mesh = self.drawn.locator.mesh_at(&self.resident, at)?;
            let local = ray.seen_from(&mesh.frame);
            if mesh.meets_leaf(at, &local) {
                return None;
            }
            let own = mesh.cast(&local, EARTH_DEPTH);
            own.map(|(distance, normal)| (distance, *mesh.frame.axes() * normal))?
        };
        Some(Footing { height: SKY - distance, level: normal.dot(up) })
    }

    /// As [`TerrainSource::datum_height`](crate::TerrainSource::datum_height): metres from the ellipsoid up to where the source's heights are 0.
    #[inline]
    pub fn datum_height(&self, lon: f64, lat: f64) -> f64 {
        self.recipe.geoid.as_ref().map_or(0.0, |geoid| geoid.height(wrap_longitude(lon), lat))
    }

    /// The first skirt that the ray meets where no neighbour's ground lies over it.
    fn cast_at_steps(&self, ray: &Ray, mut within: f64) -> Option<(f64, DVec3)> {
        let meshes = || self.drawn.nodes().filter_map(|id| self.resident.mesh(id));
        let mut hit = None;
        for mesh in meshes() {
            let local = ray.seen_from(&mesh.frame);
            let Some((distance, normal)) = mesh.cast_at_skirts(&local, within) else { continue };
            let point = local.origin + local.direction * distance + normal * CLEAR_OF_SKIRT;
            let up = *mesh.frame.axes() * mesh.frame.up_at(point.as_vec3()).as_dvec3();
            let down = Ray { origin: mesh.frame.world_to_ecef(point) + up * SKY, direction: -up };
            let is_buried = meshes()
                .filter(|other| other.id() != mesh.id())
                .any(|other| other.cast(&down.seen_from(&other.frame), SKY).is_some());
            if !is_buried {
                (within, hit) = (distance, Some((distance, *mesh.frame.axes() * normal)));
            }
        }
        hit
    }

    /// The distance and the normal of the first hit on the surface.
    fn cast_in_ecef(&self, ray: &Ray, mut within: f64) -> Option<(f64, DVec3)> {
        let mut hit = None;
        for mesh in self.drawn.nodes().filter_map(|id| self.resident.mesh(id)) {
            if let Some((distance, normal)) = mesh.cast(&ray.seen_from(&mesh.frame), within) {
                (within, hit) = (distance, Some((distance, *mesh.frame.axes() * normal)));
            }
        }
        hit
    }
}

fn ray_in_ecef(frame: &GeoFrame, origin: DVec3, direction: DVec3) -> Option<Ray> {
    origin
        .is_finite()
        .then(|| Ray { origin: frame.world_to_ecef(origin), direction: *frame.axes() * direction })
}
