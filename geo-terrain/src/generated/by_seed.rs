//! A landscape crosses to a worker as its place and seed: its plan is megabytes, and the worker can make it again.

use super::{Generated, Origin};
use crate::task::lock;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::{Arc, Mutex};

pub fn serialize<S: Serializer>(land: &Arc<Generated>, to: S) -> Result<S::Ok, S::Error> {
    land.origin.serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<Generated>, D::Error> {
    /// Making the plan takes far longer than making a tile.
    static LATEST: Mutex<Option<Arc<Generated>>> = Mutex::new(None);
    let (origin, mut latest) = (Origin::deserialize(from)?, lock(&LATEST));
    if let Some(land) = latest.as_ref().filter(|land| land.origin == origin) {
        return Ok(land.clone());
    }
    Ok(latest.insert(Arc::new(Generated::of(origin).map_err(D::Error::custom)?)).clone())
}
