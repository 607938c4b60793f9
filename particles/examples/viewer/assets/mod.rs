//! The files that an effect names.

mod force_grid;
pub mod gltf;
pub mod texture;

use std::fmt::Display;
use std::path::Path;

use particles::{Assets, Blend, Effect, Mesh, Sdf, SdfGrid, sdf, wgpu};

use crate::Result;
use crate::arguments::Scene;

/// Puts the file's name before an error.
pub fn in_file<T>(file: &Path, result: std::result::Result<T, impl Display>) -> Result<T> {
    result.map_err(|error| format!("{}: {error}", file.display()).into())
}

pub fn load(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    effect: &Effect,
    scene: &Scene,
) -> Result<Assets> {
    let beside = |name: &str| scene.effect.with_file_name("").join(name);
    let mut assets = Assets::default();

    let textures = effect.textures();
    // Every header is checked before any picture is decoded.
    let mut texels = 0;
    for name in &textures {
        in_file(&beside(name), texture::check_size(device, &beside(name), &mut texels))?;
    }
    for name in textures {
        let mut users =
            effect.layers.iter().filter(|it| it.render.texture.as_deref() == Some(name));
        let alpha = match users.any(|layer| layer.render.blend == Blend::Premultiplied) {
            true => texture::Alpha::Premultiplied,
            false => texture::Alpha::Straight,
        };
        let view = in_file(&beside(name), texture::load(device, queue, &beside(name), alpha))?;
        assets = assets.texture(name, view);
    }

    for name in effect.meshes() {
        let mesh = if name == "cube" { Mesh::cube() } else { load_mesh(&beside(name))? };
        assets = assets.mesh(name, mesh);
    }

    for name in effect.force_grids() {
        assets = assets.force_grid(name, in_file(&beside(name), force_grid::load(&beside(name)))?);
    }

    match (&scene.sdf_mesh, effect.sdf.as_ref().is_some_and(has_grid)) {
        (None, false) => Ok(assets),
        (Some(file), true) => {
            let grid = SdfGrid::from_mesh(&load_mesh(file)?, scene.sdf_resolution);
            Ok(assets.sdf_grid(in_file(file, grid)?))
        }
        (None, true) => in_file(&scene.effect, Err("its `sdf` has a `grid`: give --sdf-mesh FILE")),
        (Some(_), false) => in_file(&scene.effect, Err("has no `grid` in an `sdf` for --sdf-mesh")),
    }
}

fn load_mesh(file: &Path) -> Result<Mesh> {
    let triangles = in_file(file, gltf::load(file))?;
    in_file(file, Mesh::new(&triangles, &Vec::from_iter(0..triangles.len() as u32)))
}

fn has_grid(field: &Sdf) -> bool {
    match field {
        Sdf::Grid(_) => true,
        Sdf::Union(sdf::Union { shapes, .. })
        | Sdf::Subtraction(sdf::Subtraction { shapes, .. })
        | Sdf::Intersection(sdf::Intersection { shapes, .. }) => shapes.iter().any(has_grid),
        _ => false,
    }
}
