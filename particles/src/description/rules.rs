//! Holding a value to what its key says, whether it came from a file or from Rust.

use std::collections::HashSet;

use glam::{Vec2, Vec3, Vec4};

use super::{Key, Kind, Role};
use crate::check::{Bounds, Check, Place};
use crate::error::{Result, require, unknown};

/// A type that a key can have.
pub(crate) trait Described {
    fn kind() -> Kind;

    /// Refuses what `key` does not allow.
    fn validate(&self, _key: &Key, _scope: &Scope, _place: Place) -> Result<()> {
        Ok(())
    }

    /// What this value, or a key within it, is compared by in a list.
    fn mark(&self, _key: &Key) -> Option<Mark<'_>> {
        None
    }
}

/// What names in an effect can refer to.
pub(crate) struct Scope<'a> {
    pub layers: Vec<&'a str>,
}

/// A key's name and value, for the rules between the entries of a list.
pub(crate) enum Mark<'a> {
    Unique(&'static str, &'a str),
    Ascending(&'static str, f32),
}

impl Key {
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.range.clone())
    }

    pub(crate) fn check_not_too_long(&self, entries: usize, place: Place) -> Result<()> {
        let limit = self.max_entries.unwrap_or(usize::MAX);
        let problem = format_args!("has {entries} entries; at most {limit} are allowed");
        require(entries <= limit, place, problem)
    }
}

impl Described for bool {
    fn kind() -> Kind {
        Kind::Bool
    }
}

impl Described for u32 {
    fn kind() -> Kind {
        Kind::Integer
    }

    fn validate(&self, key: &Key, _: &Scope, place: Place) -> Result<()> {
        self.check(key.bounds(), place)
    }
}

impl Described for f32 {
    fn kind() -> Kind {
        Kind::Number
    }

    fn validate(&self, key: &Key, _: &Scope, place: Place) -> Result<()> {
        self.check(key.bounds(), place)
    }

    fn mark(&self, key: &Key) -> Option<Mark<'_>> {
        (key.role == Role::CurvePosition).then_some(Mark::Ascending(key.name, *self))
    }
}

impl Described for Vec2 {
    fn kind() -> Kind {
        Kind::Vector(2)
    }

    fn validate(&self, key: &Key, _: &Scope, place: Place) -> Result<()> {
        self.check(key.bounds(), place)
    }
}

impl Described for Vec3 {
    fn kind() -> Kind {
        Kind::Vector(3)
    }

    fn validate(&self, key: &Key, _: &Scope, place: Place) -> Result<()> {
        self.check(key.bounds(), place)?;
        let problem = format_args!("is {self}, which has no direction");
        require(key.role != Role::Direction || self.try_normalize().is_some(), place, problem)
    }
}

impl Described for Vec4 {
    fn kind() -> Kind {
        Kind::Vector(4)
    }

    fn validate(&self, key: &Key, _: &Scope, place: Place) -> Result<()> {
        if key.role == Role::Color {
            self.w.check(Bounds::of(0..=1), place.index(3))?;
        }
        self.check(key.bounds(), place)
    }
}

impl Described for String {
    fn kind() -> Kind {
        Kind::Text
    }

    fn validate(&self, key: &Key, scope: &Scope, place: Place) -> Result<()> {
        if key.role == Role::Layer && !scope.layers.contains(&self.as_str()) {
            return unknown(place, "layer", self, &scope.layers);
        }
        Ok(())
    }

    fn mark(&self, key: &Key) -> Option<Mark<'_>> {
        (key.role == Role::Name).then_some(Mark::Unique(key.name, self))
    }
}

impl<T: Described> Described for Option<T> {
    fn kind() -> Kind {
        Kind::Optional(Box::new(T::kind()))
    }

    fn validate(&self, key: &Key, scope: &Scope, place: Place) -> Result<()> {
        self.as_ref().map_or(Ok(()), |inner| inner.validate(key, scope, place))
    }
}

impl<T: Described> Described for Vec<T> {
    fn kind() -> Kind {
        Kind::List(Box::new(T::kind()))
    }

    fn validate(&self, key: &Key, scope: &Scope, place: Place) -> Result<()> {
        require(self.len() >= key.min_entries, place, "needs at least one entry")?;
        key.check_not_too_long(self.len(), place)?;
        let (mut names, mut reached) = (HashSet::new(), f32::NEG_INFINITY);
        for (index, entry) in self.iter().enumerate() {
            let place = place.index(index);
            entry.validate(key, scope, place)?;
            match entry.mark(key) {
                Some(Mark::Unique(key, name)) => {
                    let problem = format_args!("`{name}` is already the name of an earlier one");
                    require(names.insert(name), place.key(key), problem)?;
                }
                Some(Mark::Ascending(key, at)) => {
                    let problem = "must not be less than that of the key before";
                    require(at >= reached, place.key(key), problem)?;
                    reached = at;
                }
                None => {}
            }
        }
        Ok(())
    }
}
