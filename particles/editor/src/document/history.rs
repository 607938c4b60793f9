//! Undo and redo.

use serde_json::Value;

/// About the bytes of text in the steps that are kept. The oldest go first.
const ROOM: usize = 64 << 20;

/// Each step is the whole effect as text, which takes a tenth of the memory of its tree.
pub struct History {
    /// The effect after the latest step.
    committed: Value,
    undone: Vec<String>,
    earlier: Vec<String>,
}

impl History {
    pub fn new(effect: &Value) -> Self {
        Self { committed: effect.clone(), undone: Vec::new(), earlier: Vec::new() }
    }

    /// Makes one step of all that has changed since the last. Gives whether anything had.
    pub fn commit(&mut self, effect: &Value) -> bool {
        if *effect == self.committed {
            return false;
        }
        self.earlier.push(std::mem::replace(&mut self.committed, effect.clone()).to_string());
        self.undone.clear();
        let mut bytes: usize = self.earlier.iter().map(String::len).sum();
        while bytes > ROOM && self.earlier.len() > 1 {
            bytes -= self.earlier.remove(0).len();
        }
        true
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self, effect: &mut Value) {
        self.commit(effect);
        Self::step(&mut self.earlier, &mut self.undone, &mut self.committed, effect);
    }

    pub fn redo(&mut self, effect: &mut Value) {
        self.commit(effect);
        Self::step(&mut self.undone, &mut self.earlier, &mut self.committed, effect);
    }

    fn step(
        from: &mut Vec<String>,
        to: &mut Vec<String>,
        committed: &mut Value,
        effect: &mut Value,
    ) {
        if let Some(next) = from.pop().and_then(|text| serde_json::from_str(&text).ok()) {
            to.push(std::mem::replace(committed, next).to_string());
            effect.clone_from(committed);
        }
    }
}
