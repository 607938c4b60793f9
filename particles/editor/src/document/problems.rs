//! All that is wrong with an effect.
//!
//! The library stops at the first fault. So each is taken out of a copy, which is then checked again.

use particles::{Effect, Error};
use serde_json::{Value, json};

use super::format::{parse, slot_at};
use super::{Path, Step};
use crate::graph;

const MAX_ROUNDS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub path: Path,
    pub message: String,
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        match error {
            Error::InvalidValue { place, problem, .. } => {
                Self { path: Path::parse(place), message: problem.clone() }
            }
            Error::TooLarge { place, .. } => {
                Self { path: Path::parse(place), message: error.to_string() }
            }
            _ => Self { path: Path::default(), message: error.to_string() },
        }
    }
}

/// The effect, or its problems.
pub fn check(effect: &Value) -> Result<Effect, Vec<Problem>> {
    let mut error = match Effect::from_json(&effect.to_string()) {
        Ok(valid) => return Ok(valid),
        Err(error) => error,
    };
    let (mut copy, mut problems) = (effect.clone(), Vec::<Problem>::new());
    let (mut removed, mut changed) = (Vec::new(), Vec::<Path>::new());
    for _ in 0..MAX_ROUNDS {
        let Problem { path: in_copy, message } = Problem::from(&error);
        let path = before_removals(&in_copy, &removed);
        let is_our_doing = changed.iter().any(|it| it.is_within(&path) || path.is_within(it));
        if !is_our_doing {
            // The editor's own check of a graph of nodes finds every fault, and words a loose wire better.
            let in_nodes = graph_around(effect, &path)
                .map(|it| graph::problems(effect, &it))
                .unwrap_or_default();
            if !in_nodes.iter().any(|it| path.is_within(&it.path)) {
                problems.push(Problem { path, message });
            }
            problems.extend(in_nodes);
        }
        let Some(mended) = take_out(&mut copy, &in_copy) else { break };
        changed.push(before_removals(&mended, &removed));
        removed.extend(mended.last_index().map(|_| mended));
        match Effect::from_json(&copy.to_string()) {
            Ok(_) => break,
            Err(next) => error = next,
        }
    }
    Err(problems)
}

/// Where the place of the copy was, before the `removed` entries were taken out of their lists in turn.
fn before_removals(path: &Path, removed: &[Path]) -> Path {
    let mut path = path.clone();
    for gone in removed.iter().rev() {
        let is_in_list = path.is_within(&gone.parent());
        if let (Some(Step::Index(index)), Some(at)) =
            (path.0.get_mut(gone.0.len() - 1), gone.last_index())
        {
            *index += usize::from(is_in_list && *index >= at);
        }
    }
    path
}

/// The graph of nodes that holds a place.
fn graph_around(effect: &Value, path: &Path) -> Option<Path> {
    let mut prefixes = (1..=path.0.len()).map(|steps| path.prefix(steps));
    prefixes.find(|it| {
        slot_at(effect, it).is_some_and(|slot| slot.is_graph())
            && it.key("nodes").get(effect).is_some()
    })
}

/// Changes the least that it can, at `path` or around it. Gives what it changed.
fn take_out(effect: &mut Value, path: &Path) -> Option<Path> {
    if let Some(graph) = graph_around(effect, path) {
        graph.set(effect, json!({ "actions": [] }));
        return Some(graph);
    }
    (1..=path.0.len()).rev().map(|steps| path.prefix(steps)).find(|place| {
        match (slot_at(effect, place), place.last_key()) {
            (Some(slot), Some(_)) if slot.key.default.is_none() => {
                let example = parse(&slot.key.example());
                let differs = place.get(effect) != Some(&example);
                place.set(effect, example);
                differs
            }
            // A part of a vector or of an expression cannot go alone.
            (None, _)
                if slot_at(effect, &place.parent())
                    .is_none_or(|it| it.entry().is_none() && place.last_key().is_none())
                    && place.0.len() > 1 =>
            {
                false
            }
            _ => place.remove(effect).is_some(),
        }
    })
}
