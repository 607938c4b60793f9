//! Trees and bushes: stems, boughs that reach out to the crown's outline, and cards with sprays of leaves along those.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};

use super::spray::{self, Leaves};
use crate::error::{color_within, within};
use crate::random::Random;
use crate::{AlphaMode, Assets, Draw, Error, MaterialData, MeshData, PrototypeData, TextureMap};

/// The golden angle, which spreads boughs evenly round a stem.
const BOUGH_TURN: f32 = 2.399_963;
/// For each level of detail: the sprays that one stands for, and its end as a multiple of the plant's size, plus metres.
const LEVELS: [(u32, f32, f32); 2] = [(1, 7.0, 12.0), (4, 19.0, 18.0)];

/// A description of a tree or a bush, for [`Assets::plant`]. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plant {
    /// From the ground to its top.
    pub height: f32,
    /// The crown's radius.
    pub spread: f32,
    /// The share of its height that is bare stem, 0 to 0.9.
    pub clearance: f32,
    /// The crown's outline: 0 for a dome, and 1 for a cone.
    pub taper: f32,
    /// How far its stems twist and its outline breaks up, 0 to 1.
    pub gnarl: f32,
    /// How steeply its boughs rise, as a gradient from -1 to 3.
    pub lift: f32,
    /// 1 to 16.
    pub stems: u32,
    /// 1 to 500.
    pub boughs: u32,
    /// On each bough, 1 to 100. Each is two triangles.
    pub sprays: u32,
    /// The length of a spray.
    pub spray_size: f32,
    /// What a spray is made of.
    pub leaves: Leaves,
    /// Linear.
    pub leaf_color: Vec3,
    /// Linear.
    pub bark_color: Vec3,
    /// Another grows another plant of the same kind.
    pub seed: u32,
}

impl Plant {
    /// A green tree with one stem and a round crown.
    pub fn new(height: f32, spread: f32, leaves: Leaves) -> Self {
        Self {
            height,
            spread,
            clearance: 0.25,
            taper: 0.0,
            gnarl: 0.4,
            lift: 0.5,
            stems: 1,
            boughs: 36,
            sprays: 14,
            spray_size: 0.36 * spread,
            leaves,
            leaf_color: vec3(0.1, 0.17, 0.04),
            bark_color: vec3(0.13, 0.1, 0.075),
            seed: 0,
        }
    }

    fn validate(&self) -> Result<(), Error> {
        let numbers = [
            ("plant.height", self.height, 0.01, 200.0),
            ("plant.spread", self.spread, 0.01, 200.0),
            ("plant.clearance", self.clearance, 0.0, 0.9),
            ("plant.taper", self.taper, 0.0, 1.0),
            ("plant.gnarl", self.gnarl, 0.0, 1.0),
            ("plant.lift", self.lift, -1.0, 3.0),
            ("plant.stems", self.stems as f32, 1.0, 16.0),
            ("plant.boughs", self.boughs as f32, 1.0, 500.0),
            ("plant.sprays", self.sprays as f32, 1.0, 100.0),
            ("plant.spray_size", self.spray_size, 0.001, 100.0),
        ];
        numbers
            .into_iter()
            .try_for_each(|(name, value, low, high)| within(name, value, low, high))?;
        color_within("plant.leaf_color", self.leaf_color, 1.0)?;
        color_within("plant.bark_color", self.bark_color, 1.0)
    }

    /// The crown's radius at a share of its height.
    fn outline(&self, share: f32) -> f32 {
        let dome = (1.0 - ((share - 0.3) / 0.72).powi(2)).max(0.0).sqrt();
        self.spread * (dome + (1.03 - share - dome) * self.taper)
    }

    /// Six points, from under the ground to near the top.
    fn stem(&self, nth: u32, random: &mut Random) -> [Vec3; 6] {
        let splay = if self.stems > 1 { 0.4 * self.spread } else { 0.0 };
        let lean = Quat::from_rotation_y(TAU * nth as f32 / self.stems as f32) * Vec3::X * splay;
        let (top, mut wander) = (self.height * (0.72 + 0.25 * self.taper), Vec3::ZERO);
        [-0.12f32, 0.1, 0.28, 0.5, 0.75, 1.0].map(|share| {
            wander += random.direction().with_y(0.0)
                * self.gnarl
                * self.spread
                * (0.2 * share.max(0.0).sqrt());
            wander + lean * share.max(0.0).powf(0.8) + Vec3::Y * top * share
        })
    }

    /// A tube that narrows from `radius`.
    fn limb(&self, mesh: &mut MeshData, path: &[Vec3], radius: f32, sides: u32) {
        for (ring, &center) in path.iter().enumerate() {
            let along = (path[(ring + 1).min(path.len() - 1)] - path[ring.saturating_sub(1)])
                .normalize_or(Vec3::Y);
            let (turn, first) =
                (Quat::from_rotation_arc(Vec3::Y, along), mesh.positions.len() as u32);
            for side in 0..sides {
                let outward =
                    turn * Quat::from_rotation_y(TAU * side as f32 / sides as f32) * Vec3::Z;
                // Every second side is a furrow.
                let furrow = 1.0 - 0.2 * (side % 2) as f32;
                let width = radius * (1.0 - 0.9 * ring as f32 / (path.len() - 1) as f32) * furrow;
                super::push(
                    mesh,
                    center + outward * width,
                    outward,
                    spray::SOLID,
                    self.bark_color * furrow.powi(3),
                );
                if ring > 0 {
                    let (own, next) = (first + side, first + (side + 1) % sides);
                    mesh.indices.extend([own - sides, next - sides, next, own - sides, next, own]);
                }
            }
        }
    }

    /// One in every `thinning` sprays is kept, and grows to make up for the rest.
    fn grow(&self, thinning: u32) -> MeshData {
        let (mut mesh, mut random) = (MeshData::default(), Random::new(self.seed));
        let girth = (0.018 * self.height + 0.035 * self.spread) / (self.stems as f32).sqrt();
        let stems: Vec<_> = (0..self.stems).map(|nth| self.stem(nth, &mut random)).collect();
        stems
            .iter()
            .for_each(|stem| self.limb(&mut mesh, stem, girth, if thinning == 1 { 8 } else { 3 }));
        let (bottom, top) = (self.clearance * self.height, self.height - 0.5 * self.spray_size);
        for nth in 0..self.boughs {
            // A cone has more of its boughs low down.
            let share =
                ((nth as f32 + random.unit()) / self.boughs as f32).powf(1.0 + 0.35 * self.taper);
            let (stem, height) =
                (&stems[nth as usize % stems.len()], bottom + (top - bottom) * share);
            let on_stem = |y: f32| {
                let above = stem.iter().position(|point| point.y >= y).unwrap_or(5).max(1);
                stem[above - 1].lerp(
                    stem[above],
                    ((y - stem[above - 1].y) / (stem[above].y - stem[above - 1].y)).min(1.0),
                )
            };
            let reach = (self.outline(share) - 0.5 * self.spray_size).max(0.0)
                * random.between(1.0 - 0.6 * self.gnarl, 1.0 + 0.2 * self.gnarl);
            let outward = Quat::from_rotation_y(BOUGH_TURN * nth as f32 + random.unit()) * Vec3::X;
            let root = on_stem((height - self.lift * reach).max(0.04 * self.height));
            let tip = (on_stem(height) * 0.5 + outward * reach).with_y(height);
            let elbow = root.midpoint(tip)
                + (random.direction() * 0.2 * self.gnarl - Vec3::Y * 0.1) * reach;
            if thinning == 1 {
                self.limb(&mut mesh, &[root, elbow, tip], 0.3 * girth * (1.1 - share), 3);
            }
            let shade = random.between(0.75, 1.15);
            for spray in 0..self.sprays {
                // Those of a conifer lie all along its boughs, and the others in a clump at the end.
                let along = 1.0 - random.unit() * (0.45 + 0.9 * self.taper);
                let (scatter, roll, shade) =
                    (random.direction(), random.direction(), shade * random.between(0.7, 1.25));
                let foot =
                    elbow.lerp(tip, along) + scatter * self.spray_size * (0.35 - 0.25 * self.taper);
                let way = ((tip - elbow).normalize_or(Vec3::Y)
                    + scatter * (1.2 - 0.5 * self.taper))
                    .normalize_or(Vec3::Y);
                let size = self.spray_size
                    * random.between(0.8, 1.2)
                    * (thinning as f32).powf(0.4)
                    * (1.0 - 0.45 * self.taper * share);
                if (nth * self.sprays + spray).is_multiple_of(thinning) {
                    let across = way.cross(roll + Vec3::Y * self.taper).normalize_or(Vec3::X);
                    self.card(
                        &mut mesh,
                        foot - way * 0.3 * size,
                        [across * size, way * size],
                        tip,
                        shade,
                    );
                }
            }
        }
        mesh
    }

    /// Its normals are those of the crown and of its clump, and it is darker deep inside.
    fn card(
        &self,
        mesh: &mut MeshData,
        foot: Vec3,
        [across, along]: [Vec3; 2],
        clump: Vec3,
        shade: f32,
    ) {
        let first = mesh.positions.len() as u32;
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            let position = foot + across * (uv.x - 0.5) + along * (1.0 - uv.y);
            let share = ((position.y / self.height - self.clearance) / (1.0 - self.clearance))
                .clamp(0.0, 1.0);
            let outward = position.with_y(0.0) / self.outline(share).max(0.3 * self.spread);
            let normal =
                outward + Vec3::Y * (0.15 + share) + (position - clump).normalize_or_zero() * 0.55;
            let openness = vec2(outward.length(), share).length().min(1.0).powi(2);
            super::push(
                mesh,
                position,
                normal,
                uv,
                self.leaf_color * shade * (0.35 + 0.65 * openness) * (0.75 + 0.35 * share),
            );
        }
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
}

impl Assets {
    /// Grows and uploads a plant: two levels of detail, which an impostor follows out to `reach` metres.
    pub fn plant(&self, plant: &Plant, reach: f32) -> Result<PrototypeData, Error> {
        plant.validate()?;
        let material = self.material(&MaterialData {
            base_color_map: Some(TextureMap::new(self.texture(&spray::paint(plant.leaves))?)),
            alpha_mode: AlphaMode::Mask(0.42),
            double_sided: true,
            translucency: 0.45,
            roughness: 0.7,
            wetness: 0.4,
            ..MaterialData::default()
        })?;
        let size = plant.height.midpoint(2.0 * plant.spread);
        // A tall stem is stiffer for its height.
        let mut prototype = PrototypeData {
            sway: (0.16 / plant.height.sqrt()).min(0.4),
            ..PrototypeData::new(reach)
        };
        for (thinning, sizes, metres) in LEVELS {
            let draw = Draw::new(&self.mesh(&plant.grow(thinning))?, &material, Mat4::IDENTITY);
            prototype = prototype.with_level(vec![draw], sizes * size + metres);
        }
        Ok(prototype)
    }
}
