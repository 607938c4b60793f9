//! The meshes and grids that a simulation reads, laid out as `assets.wgsl` and `mesh_shape.wgsl` expect.

use std::collections::BTreeMap;

use glam::{UVec3, Vec3};

use crate::assets::{Assets, Mesh};
use crate::check::Place;
use crate::codegen::Asset;
use crate::effect::{Effect, Modifier, Shape};
use crate::error::{Result, invalid, require, unknown};
use crate::gpu::{self, Transfers};

/// `CORNER_WORDS` in `mesh_shape.wgsl`.
const CORNER_WORDS: u64 = 8;

pub(crate) struct Tables {
    pub(super) buffer: wgpu::Buffer,
    meshes: BTreeMap<String, MeshTable>,
    /// Their first word, and the corners of the sampled field.
    sdf_bounds: Option<(usize, [Vec3; 2])>,
    /// What has changed since the last step, by its first word.
    changes: BTreeMap<usize, Vec<u32>>,
}

struct MeshTable {
    first_word: usize,
    triangles: usize,
}

impl Tables {
    pub(super) fn new(
        device: &wgpu::Device,
        effect: &Effect,
        wanted: &[Asset],
        assets: &Assets,
    ) -> Result<Self> {
        let (mut words, mut meshes) = (vec![0; wanted.len().max(1)], BTreeMap::new());
        let mut sdf_bounds = None;
        for (index, asset) in wanted.iter().enumerate() {
            let first_word = words.len();
            words[index] = first_word as u32;
            let user = user_of(effect, asset);
            let place = Place::argument(&user);
            let fits = |more: u64| gpu::check_fits(device, 4 * (first_word as u64 + more), place);
            match asset {
                Asset::SdfGrid => {
                    let Some(grid) = &assets.sdf_grid else {
                        return invalid("sdf", "has a `grid`, and the assets have no `sdf_grid`");
                    };
                    words.extend(grid_head(grid.min, grid.max, grid.samples));
                    fits((words.len() - first_word + grid.distances.len()) as u64)?;
                    words.extend(bytemuck::cast_slice::<_, u32>(&grid.distances));
                }
                Asset::SdfBounds => {
                    let grid =
                        assets.sdf_grid.as_ref().map_or([Vec3::ZERO; 2], |it| [it.min, it.max]);
                    sdf_bounds = Some((first_word, grid));
                    words.extend(bounds_words(effect, grid));
                }
                Asset::ForceGrid(name) => {
                    let grid = assets.find_force_grid(name, place)?;
                    words.extend(grid_head(grid.min, grid.max, grid.samples));
                    fits((words.len() - first_word + 3 * grid.vectors.len()) as u64)?;
                    words.extend(bytemuck::cast_slice::<_, u32>(&grid.vectors));
                }
                Asset::Mesh(name) => {
                    let mesh = assets.find_mesh(name, place)?;
                    let triangles = mesh.corners.len() / 3;
                    fits(1 + triangles as u64 * (1 + 3 * CORNER_WORDS))?;
                    words.extend(mesh_words(mesh, place)?);
                    meshes.insert(name.clone(), MeshTable { first_word, triangles });
                }
            }
        }
        Ok(Self {
            buffer: gpu::filled(device, "particle assets", &words),
            meshes,
            sdf_bounds,
            changes: BTreeMap::new(),
        })
    }

    pub fn set_mesh(&mut self, name: &str, mesh: &Mesh) -> Result<()> {
        let Some(table) = self.meshes.get(name) else {
            return unknown("name", "mesh shape", name, self.meshes.keys());
        };
        let (given, wanted) = (mesh.corners.len() / 3, table.triangles);
        require(
            given == wanted,
            "mesh",
            format_args!("has {given} triangles, and `{name}` has {wanted}"),
        )?;
        self.changes.insert(table.first_word, mesh_words(mesh, Place::argument("mesh"))?);
        Ok(())
    }

    /// After a change to the numbers of the effect's distance field.
    pub(super) fn fit_bounds(&mut self, effect: &Effect) {
        self.changes.extend(
            self.sdf_bounds
                .map(|(first_word, grid)| (first_word, bounds_words(effect, grid).into())),
        );
    }

    pub fn upload(&mut self, transfers: &Transfers, encoder: &mut wgpu::CommandEncoder) {
        for (first_word, words) in std::mem::take(&mut self.changes) {
            transfers.upload_at(
                encoder,
                &self.buffer,
                4 * first_word as u64,
                bytemuck::cast_slice(&words),
            );
        }
    }
}

fn bounds_words(effect: &Effect, grid: [Vec3; 2]) -> [u32; 6] {
    let [low, high] = effect.sdf.as_ref().and_then(|sdf| sdf.bounds(grid)).unwrap_or(grid);
    // A face that lay on the box would be found from one side alone.
    let margin = 0.1 * (high - low).abs().max_element();
    bytemuck::cast([low - margin, high + margin])
}

/// The first place in the effect that names `asset`.
fn user_of(effect: &Effect, asset: &Asset) -> String {
    let mut layers = effect.layers.iter().enumerate();
    let place = layers.find_map(|(index, layer)| match (asset, &layer.shape) {
        (Asset::Mesh(name), Shape::Mesh(shape)) if shape.mesh == *name => {
            Some(format!("layers[{index}].shape.mesh"))
        }
        (Asset::ForceGrid(name), _) => (layer.modifiers.iter())
            .position(|it| matches!(it, Modifier::ForceField(field) if field.grid == *name))
            .map(|at| format!("layers[{index}].modifiers[{at}].grid")),
        _ => None,
    });
    place.unwrap_or_else(|| "the `sdf_grid` asset".into())
}

fn grid_head(min: Vec3, max: Vec3, samples: UVec3) -> [u32; 9] {
    bytemuck::cast([bytemuck::cast(min), bytemuck::cast(max), samples])
}

fn mesh_words(mesh: &Mesh, place: Place) -> Result<Vec<u32>> {
    let triangles = mesh.corners.as_chunks::<3>().0;
    let areas = triangles.iter().scan(0.0, |sum, triangle| {
        let [a, b, c] = triangle.map(|corner| corner.position.as_dvec3());
        *sum += (b - a).cross(c - a).length();
        Some(*sum)
    });
    let areas: Vec<f64> = areas.collect();
    let whole = areas.last().copied().unwrap_or(0.0);
    require(whole > 0.0, place, "has no area for particles to be born on")?;
    let mut words = vec![triangles.len() as u32];
    words.extend(areas.iter().map(|area| (area / whole * 2f64.powi(32)) as u32));
    for corner in &*mesh.corners {
        words.extend(bytemuck::cast::<_, [u32; 6]>([corner.position, corner.normal]));
        words.extend(corner.uv.to_array().map(f32::to_bits));
    }
    Ok(words)
}
