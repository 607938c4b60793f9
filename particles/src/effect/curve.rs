//! Curves for expressions to sample.

use crate::description::{Role, record};
use crate::logic::Constant;

record! {
    /// A value that is linear between keys, and level before the first and after the last.
    pub struct Curve {
        /// Unique within the effect.
        name: String as Into => role(Role::Name),
        /// In order of `at`, and all of one type.
        keys: Vec<CurveKey> as Into => not_empty().at_most(64),
    }
}

record! {
    /// A point of a curve.
    pub struct CurveKey {
        /// Where it is.
        at: f32 => role(Role::CurvePosition),
        /// The curve's value there.
        value: Constant as Into,
    }
}
