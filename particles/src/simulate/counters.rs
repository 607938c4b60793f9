//! Counts that come back from the GPU without anyone waiting.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::codegen::{EffectLayout, STATE_HEAD_WORDS};
use crate::gpu::Transfers;

// Words of a layer's state, as in `state.wgsl`.
const ALIVE: usize = 0;
const BORN: usize = 4;
const DROPPED: usize = 6;
const FADING: usize = 9;

/// One layer of one emitter, since the emitter was added or reset.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// They describe the end of this call of [`simulate`](crate::Particles::simulate), counted from
    /// 1. It is 0, as they all are, until the first arrive.
    pub step: u64,
    /// Particles alive.
    pub alive: u64,
    /// Births of every kind.
    pub born: u64,
    /// Births that found the layer full.
    pub dropped: u64,
    /// Impacts on each collider, in the order of the modifiers. Resting or sliding on one is none.
    pub contacts: Vec<u64>,
}

/// The newest copy of a pool's state that has arrived.
#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Delivery>>);

#[derive(Default)]
struct Delivery {
    step: u64,
    words: Vec<u32>,
    any_alive: bool,
}

impl Mailbox {
    pub fn request(
        &self,
        transfers: &Transfers,
        encoder: &mut wgpu::CommandEncoder,
        state: &wgpu::Buffer,
        state_words: usize,
        step: u64,
    ) {
        let mailbox = self.clone();
        transfers.download(encoder, state, move |bytes| {
            let mut newest = mailbox.newest();
            if step > newest.step {
                newest.step = step;
                newest.words.resize(bytes.len() / 4, 0);
                bytemuck::cast_slice_mut(&mut newest.words).copy_from_slice(bytes);
                newest.any_alive = newest.words.chunks(state_words).any(|layer| layer[ALIVE] > 0);
            }
        });
    }

    /// Whether a copy from `step` or later has arrived, with nothing alive in it.
    pub fn is_empty_since(&self, step: u64) -> bool {
        let newest = self.newest();
        newest.step >= step.max(1) && !newest.any_alive
    }

    /// The same for one slot.
    pub fn slot_is_empty_since(&self, layout: &EffectLayout, slot: usize, step: u64) -> bool {
        let newest = self.newest();
        let mut layers =
            (0..layout.layers.len()).map(|layer| layout.state_word(slot, layer) + ALIVE);
        newest.step >= step.max(1) && layers.all(|word| newest.words.get(word) == Some(&0))
    }

    /// Whether a copy from `step` or later has arrived.
    pub fn has_heard_of(&self, step: u64) -> bool {
        self.newest().step >= step.max(1)
    }

    /// Declares that the newest copy still holds after `step`.
    pub fn extend_to(&self, step: u64) {
        self.newest().step = step;
    }

    fn newest(&self) -> MutexGuard<'_, Delivery> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Zeros unless a copy from `first_step` or later has arrived.
    pub fn read(
        &self,
        layout: &EffectLayout,
        slot: usize,
        layer: usize,
        first_step: Option<u64>,
    ) -> Counters {
        let newest = self.newest();
        let colliders = layout.layers[layer].colliders;
        if first_step.is_none_or(|first| newest.step < first) {
            return Counters { contacts: vec![0; colliders], ..Counters::default() };
        }
        let words = &newest.words[layout.state_word(slot, layer)..];
        let total = |word: usize| u64::from(words[word]) | u64::from(words[word + 1]) << 32;
        Counters {
            step: newest.step,
            alive: words[ALIVE].saturating_sub(words[FADING]).into(),
            born: total(BORN),
            dropped: total(DROPPED),
            contacts: (0..colliders).map(|at| total(STATE_HEAD_WORDS + 2 * at)).collect(),
        }
    }
}
