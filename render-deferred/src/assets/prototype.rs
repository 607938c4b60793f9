//! What instances are copies of.

use std::sync::{Arc, Mutex};

use glam::{UVec2, Vec3};

use super::{Allocation, AlphaMode, Assets, Material, MaterialData, TextureMap};
use crate::error::{Error, Result, ensure, within};
use crate::gpu::{Image, Receipt};
use crate::{Bounds, Draw};

const MAX_LEVELS: usize = 4;
/// Along each side of an impostor's atlas. As in `instance.wgsl`.
pub(crate) const IMPOSTOR_CELLS: u32 = 8;
const CELL_TEXELS: u32 = 64;
/// The smallest has four texels to a cell. Below that, cells would bleed into each other.
const IMPOSTOR_MIPS: u32 = 5;
/// Low, so that thin branches do not vanish in the small mipmaps.
const IMPOSTOR_CUTOFF: f32 = 0.35;
/// The most that wind moves a top, over the height. As in `instance.wgsl`.
const GREATEST_LEAN: f32 = 0.3;

/// One level of detail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    /// Rigid meshes, placed in the prototype's space, whose Y is up.
    pub draws: Vec<Draw>,
    /// Metres from the camera at which the next level has taken over, for a scale of 1 and a field of view of 50°.
    /// The two are dithered over the last tenth.
    pub until: f32,
}

/// A description of a plant, a rock or a prop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PrototypeData {
    /// One to four, nearest first. Unless the last one's `until` is infinite, an impostor follows it: a picture of the
    /// first, from the nearest of 64 directions, that is lit anew. It has 64 texels a side, and does not emit or sway.
    pub levels: Vec<Level>,
    /// Metres from the camera at which an instance has shrunk to nothing. It starts to at nine tenths of that.
    pub reach: f32,
    /// How far its top leans in a [`wind`](crate::Environment::wind) of 10 m/s, over its height: 0 to 1.
    pub sway: f32,
    /// How far it gives way to [`benders`](crate::Scene::benders), from 0 for a tree to 1 for grass.
    pub yielding: f32,
}

impl PrototypeData {
    /// One that does not sway, and has no level yet.
    pub fn new(reach: f32) -> Self {
        Self { levels: Vec::new(), reach, sway: 0.0, yielding: 0.0 }
    }

    /// Adds a level.
    #[must_use]
    pub fn with_level(mut self, draws: Vec<Draw>, until: f32) -> Self {
        self.levels.push(Level { draws, until });
        self
    }

    fn validate(&self, assets: &Assets) -> Result {
        within("the number of prototype.levels", self.levels.len(), 1, MAX_LEVELS)?;
        let mut start = 0.0;
        for (index, Level { draws, until }) in self.levels.iter().enumerate() {
            let check = |(at, draw): (usize, &Draw)| {
                let is_rigid = draw.mesh.0.joint_count() == 0
                    && draw.morph_weights.iter().all(|&weight| weight == 0.0);
                ensure(
                    is_rigid,
                    "mesh",
                    "is skinned or morphed, and instances must be rigid: use ordinary draws for it",
                )
                .and(draw.validate(assets))
                .map_err(|error| error.in_item("draws", at))
            };
            ensure(!draws.is_empty(), "draws", "is empty")
                .and(ensure(
                    *until > start,
                    "until",
                    "must be above zero and above the last level's",
                ))
                .and(draws.iter().enumerate().try_for_each(check))
                .map_err(|error| error.in_item("prototype.levels", index))?;
            start = *until;
        }
        ensure(self.reach > 0.0, "prototype.reach", "must be above zero")?;
        within("prototype.yielding", self.yielding, 0.0, 1.0)?;
        within("prototype.sway", self.sway, 0.0, 1.0)
    }
}

/// An uploaded [`PrototypeData`]. Clones and sets of instances share it.
#[derive(Clone, Debug)]
pub struct Prototype(pub(crate) Arc<PrototypeParts>);

#[derive(Debug)]
pub(crate) struct PrototypeParts {
    /// Each draw, with the words that tell `instance.wgsl` of its matrices and its sway.
    pub levels: Vec<Vec<(Draw, wgpu::BindGroup)>>,
    /// Where each level gives way to the next. The rest are endless.
    pub ends: [f32; MAX_LEVELS],
    pub impostor: Option<Impostor>,
    /// Of the sphere around it.
    pub center: Vec3,
    pub radius: f32,
    /// With all that wind may add.
    pub swaying_radius: f32,
    pub reach: f32,
    pub casts_shadow: bool,
    pub allocation: Allocation,
}

#[derive(Debug)]
pub(crate) struct Impostor {
    pub material: Material,
    /// Colour and normals, both weighted by coverage.
    pub atlases: [wgpu::TextureView; 2],
    /// Of the frame that drew them.
    pub baking: Mutex<Option<Receipt>>,
}

impl Assets {
    /// Uploads a prototype. Its impostor is drawn in the first frame that has an instance of it within reach.
    pub fn prototype(&self, data: &PrototypeData) -> std::result::Result<Prototype, Error> {
        data.validate(self)?;
        let draws = || data.levels.iter().flat_map(|level| &level.draws);
        let bounds = draws()
            .map(|draw| draw.mesh.bounds().transformed(&draw.transform))
            .fold(Bounds::EMPTY, Bounds::union);
        ensure(bounds.size().length().is_finite(), "prototype.levels", "have no finite size")?;
        let (radius, height) = ((bounds.size().length() / 2.0).max(1e-6), bounds.max.y.max(1e-6));
        let part = |draw: &Draw| {
            let normal_matrix = crate::geometry::normal_matrix(&draw.transform).to_cols_array();
            let numbers = [
                &draw.transform.to_cols_array()[..],
                &normal_matrix,
                &[height, data.sway, data.yielding],
            ]
            .concat();
            (draw.clone(), self.extras(bytemuck::cast_slice(&numbers)))
        };
        let end = |level: usize| data.levels.get(level).map_or(f32::INFINITY, |it| it.until);
        let has_impostor = end(data.levels.len() - 1).is_finite();
        Ok(Prototype(Arc::new(PrototypeParts {
            levels: data
                .levels
                .iter()
                .map(|level| level.draws.iter().map(part).collect())
                .collect(),
            // A shader may assume that it meets no infinity.
            ends: std::array::from_fn(|level| end(level).min(1e30)),
            impostor: has_impostor
                .then(|| self.impostor(&data.levels[0].draws[0].material))
                .transpose()?,
            center: bounds.center(),
            radius,
            swaying_radius: radius
                + if data.sway + data.yielding > 0.0 { GREATEST_LEAN * height } else { 0.0 },
            reach: data.reach.min(1e30),
            casts_shadow: draws().any(|draw| draw.casts_shadow),
            allocation: self.allocate(0),
        })))
    }

    fn impostor(&self, like: &Material) -> Result<Impostor> {
        let side = IMPOSTOR_CELLS * CELL_TEXELS;
        let image = Image::hdr("impostor", UVec2::splat(side)).mips(IMPOSTOR_MIPS);
        let atlases = [(); 2].map(|()| image.create(&self.device));
        let bytes = u64::from(side * side) * 8 * 4 / 3;
        let [base_color_map, normal_map] = atlases
            .each_ref()
            .map(|atlas| Some(TextureMap::new(self.adopt_texture(atlas, true, bytes))));
        let like = &like.0.values;
        let material = self.material(&MaterialData {
            base_color_map,
            normal_map,
            roughness: like.roughness,
            wetness: like.wetness,
            translucency: (-like.metallic).max(0.0),
            receiver_mask: like.receiver_mask as u8,
            alpha_mode: AlphaMode::Mask(IMPOSTOR_CUTOFF),
            ..MaterialData::default()
        })?;
        Ok(Impostor { material, atlases, baking: Mutex::new(None) })
    }
}
