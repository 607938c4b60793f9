//! A canyon crosses to a worker as its place and seed: its plan is megabytes, and the worker can make it again.

use super::{Canyon, Origin};
use crate::task::lock;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::sync::{Arc, Mutex};

pub fn serialize<S: Serializer>(canyon: &Arc<Canyon>, to: S) -> Result<S::Ok, S::Error> {
    canyon.origin.serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<Canyon>, D::Error> {
    /// Making the plan takes far longer than making a tile.
    static LATEST: Mutex<Option<Arc<Canyon>>> = Mutex::new(None);
    let (origin, mut latest) = (Origin::deserialize(from)?, lock(&LATEST));
    if let Some(canyon) = latest.as_ref().filter(|canyon| canyon.origin == origin) {
        return Ok(canyon.clone());
    }
    Ok(latest.insert(Arc::new(Canyon::of(origin).map_err(D::Error::custom)?)).clone())
}
