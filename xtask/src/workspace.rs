//! What cargo says about the workspace's own packages.

use serde_json::Value;

use crate::process::{Failure, cargo, output, root};

pub fn metadata() -> Result<Value, Failure> {
    let text =
        output(cargo(&["metadata", "--format-version", "1", "--no-deps"]).current_dir(root()))?;
    Ok(serde_json::from_str(&text)
        .map_err(|error| format!("cargo metadata gave no JSON: {error}"))?)
}

pub fn package<'a>(metadata: &'a Value, name: &str) -> Option<&'a Value> {
    metadata["packages"].as_array()?.iter().find(|package| package["name"] == name)
}

/// A member's direct dependencies of every kind; none for any other package.
pub fn dependencies<'a>(
    metadata: &'a Value,
    name: &str,
) -> impl Iterator<Item = &'a Value> + use<'a> {
    package(metadata, name).and_then(|it| it["dependencies"].as_array()).into_iter().flatten()
}
