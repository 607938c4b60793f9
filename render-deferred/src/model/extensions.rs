//! Which extensions are honoured, and when another one stops a file.

use std::collections::BTreeSet;

use super::schema::Root;
use super::{Loaded, ModelError};

pub(super) const BASIS: &str = "KHR_texture_basisu";
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";
pub(super) const WEBP: &str = "EXT_texture_webp";

const HONOURED: [&str; 9] = [
    LIGHTS,
    EMISSIVE_STRENGTH,
    INSTANCING,
    SPECULAR_GLOSSINESS,
    TEXTURE_TRANSFORM,
    UNLIT,
    VISIBILITY,
    WEBP,
    "KHR_mesh_quantization",
];

/// The starts of the names of extensions that add lights, sound, physics, behaviour or metadata,
/// and leave the meshes and their default materials as they are.
const ADDITIONS: &[&str] = &[
    "EXT_instance_features",
    "EXT_lights_",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "KHR_animation_pointer",
    "KHR_audio",
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_lights_",
    "KHR_materials_variants",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_",
    "KHR_xmp",
    "MSFT_audio_emitter",
    "MSFT_lod",
    "OMI_",
];

/// Each needs a search of the document. No real file comes near it.
const MAX_ESSENTIAL: usize = 32;

pub(super) fn is_honoured(name: &str) -> bool {
    HONOURED.contains(&name) || codec(name).is_some_and(|(_, is_on)| is_on)
}

/// The Cargo feature that decodes an extension, and whether it is on.
pub(super) fn codec(name: &str) -> Option<(&'static str, bool)> {
    match name {
        BASIS => Some(("ktx2", cfg!(feature = "ktx2"))),
        DRACO => Some(("draco", cfg!(feature = "draco"))),
        _ => MESHOPT.contains(&name).then_some(("meshopt", cfg!(feature = "meshopt"))),
    }
}

/// What follows the name of an extension that is refused.
pub(super) fn remedy(name: &str) -> String {
    codec(name).map_or(String::new(), |(feature, _)| {
        format!(" without render-deferred's feature `{feature}`")
    })
}

/// The required extensions without which an object that carries one cannot be drawn.
///
/// One that the root carries, or that no object does, may change the meaning of anything, and stops
/// the file here.
pub(super) fn essential(root: &Root) -> Loaded<BTreeSet<String>> {
    let mut essential = BTreeSet::new();
    for name in root.extensions_required.iter() {
        let is_addition = ADDITIONS.iter().any(|start| name.starts_with(start));
        if is_honoured(name) || is_addition || !essential.insert(name.clone()) {
            continue;
        }
        let key = format!("\"{name}\"");
        let is_local = root.extensions.names().all(|global| global != name)
            && root.item_texts().any(|text| text.contains(&key));
        if !is_local || essential.len() > MAX_ESSENTIAL {
            return Err(ModelError::UnsupportedExtension(name.clone()));
        }
    }
    Ok(essential)
}
