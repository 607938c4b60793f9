//! Places in an effect's JSON.

use std::fmt;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// It reads as the library's errors write it: `layers[0].initial.size`. The empty one is the effect.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// Of an error's place, which may go on after a space. One that names no key gives the empty path.
    pub fn parse(place: &str) -> Self {
        let place =
            if place.starts_with("the ") { "" } else { place.split(" (").next().unwrap_or("") };
        let step = |part: &str| match part.strip_suffix(']').and_then(|digits| digits.parse().ok())
        {
            Some(index) => Step::Index(index),
            None => Step::Key(part.into()),
        };
        Self(place.split(['.', '[']).filter(|part| !part.is_empty()).map(step).collect())
    }

    pub fn layer(index: usize) -> Self {
        Self::default().key("layers").index(index)
    }

    #[must_use]
    pub fn key(&self, name: &str) -> Self {
        Self([&self.0[..], &[Step::Key(name.into())]].concat())
    }

    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }

    /// Its first `steps`, or as many as it has.
    #[must_use]
    pub fn prefix(&self, steps: usize) -> Self {
        Self(self.0.iter().take(steps).cloned().collect())
    }

    #[must_use]
    pub fn parent(&self) -> Self {
        self.prefix(self.0.len().saturating_sub(1))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    pub fn last_index(&self) -> Option<usize> {
        match self.0.last()? {
            Step::Index(index) => Some(*index),
            Step::Key(_) => None,
        }
    }

    pub fn last_key(&self) -> Option<&str> {
        match self.0.last()? {
            Step::Key(name) => Some(name),
            Step::Index(_) => None,
        }
    }

    /// The layer that it lies in.
    pub fn layer_index(&self) -> Option<usize> {
        match &self.0[..] {
            [Step::Key(name), Step::Index(index), ..] if name == "layers" => Some(*index),
            _ => None,
        }
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(name) => value.get(name),
            Step::Index(index) => value.get(index),
        })
    }

    pub fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, step| match step {
            Step::Key(name) => value.get_mut(name),
            Step::Index(index) => value.get_mut(index),
        })
    }

    /// Replaces the value, or adds it to its object.
    pub fn set(&self, root: &mut Value, value: Value) {
        match (self.last_key(), self.parent().get_mut(root)) {
            (Some(name), Some(Value::Object(object))) => drop(object.insert(name.into(), value)),
            _ => self.get_mut(root).into_iter().for_each(|old| *old = value.clone()),
        }
    }

    pub fn remove(&self, root: &mut Value) -> Option<Value> {
        match (self.0.last()?, self.parent().get_mut(root)?) {
            (Step::Key(name), Value::Object(object)) => object.remove(name),
            (Step::Index(index), Value::Array(list)) if *index < list.len() => {
                Some(list.remove(*index))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("the effect");
        }
        self.0.iter().enumerate().try_for_each(|(nth, step)| match step {
            Step::Key(name) => write!(f, "{}{name}", if nth == 0 { "" } else { "." }),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
