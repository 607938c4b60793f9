//! A glTF file's JSON, less what is legal but that the `gltf` crate refuses.

use gltf::json::deserialize::{from_slice, from_value};
use gltf::json::{Root, Value};

use super::{Loaded, ModelError, malformed};

const EXTENSIONS: &[&str] = &[
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) fn parse(bytes: &[u8]) -> Loaded<Root> {
    let mut json: Value = from_slice(bytes)
        .map_err(|error| malformed("the file", format!("it is neither GLB nor JSON: {error}")))?;
    check_support(&json)?;
    drop_what_is_not_used(&mut json);
    from_value(json.clone())
        .map_err(|error| faulty_item(&json).unwrap_or_else(|| malformed("the file", error)))
}

/// Comes first, because another version or an extension may change the shape of everything else.
fn check_support(json: &Value) -> Loaded<()> {
    let version = json["asset"]["version"].as_str();
    if let Some(version) = version.filter(|version| version.split('.').next() != Some("2")) {
        return Err(malformed("the file", format!("it is glTF {version}; only 2 is supported")));
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    match required.filter_map(Value::as_str).find(|name| !EXTENSIONS.contains(name)) {
        Some(name) => Err(ModelError::UnsupportedExtension(name.into())),
        None => Ok(()),
    }
}

fn items<'a>(json: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

fn drop_what_is_not_used(json: &mut Value) {
    for scene in items(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for primitive in items(json, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        if let Some(Value::Object(attributes)) = primitive.get_mut("attributes") {
            // An application's own attributes, and an extension's.
            attributes.retain(|name, _| !name.starts_with('_') && !name.contains(':'));
        }
    }
    for animation in items(json, "animations") {
        if let Some(Value::Array(channels)) = animation.get_mut("channels") {
            // A target without a node belongs to an extension.
            let is_foreign = |target: &Value| target.is_object() && target["node"].is_null();
            channels.retain(|channel| !is_foreign(&channel["target"]));
        }
    }
}

/// Finds the first item of a top-level list that does not parse alone.
fn faulty_item(json: &Value) -> Option<ModelError> {
    let asset = Value::from_iter([("version", "2.0")]);
    json.as_object()?.iter().find_map(|(list, items)| {
        items.as_array()?.iter().enumerate().find_map(|(index, item)| {
            let alone = [("asset", asset.clone()), (list, Value::Array(vec![item.clone()]))];
            let error = from_value::<Root>(Value::from_iter(alone)).err()?;
            Some(malformed(format!("{list}[{index}]"), error))
        })
    })
}
