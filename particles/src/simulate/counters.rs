//! Counts that come back from the GPU without anyone waiting.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::codegen::{EffectLayout, STATE_HEAD_WORDS};
use crate::gpu::Download;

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
    /// For each layer, the most places that a slot had in use.
    fullest: Vec<u32>,
    /// The pool's `births` at the time.
    births: Vec<u64>,
}

impl Delivery {
    /// Adds up the states of the parts, which lie one after another in `bytes`.
    fn take_in(&mut self, bytes: &[u8], parts: usize, state_words: usize) {
        let mut copies = bytes.chunks(bytes.len() / parts);
        self.words.resize(bytes.len() / parts / 4, 0);
        bytemuck::cast_slice_mut(&mut self.words)
            .copy_from_slice(copies.next().unwrap_or_default());
        for copy in copies {
            let other: Vec<u32> = bytemuck::pod_collect_to_vec(copy);
            let layers = self.words.chunks_exact_mut(state_words).zip(other.chunks(state_words));
            for (sum, other) in layers {
                sum[ALIVE] += other[ALIVE];
                sum[FADING] += other[FADING];
                for word in
                    [BORN, DROPPED].into_iter().chain((STATE_HEAD_WORDS..state_words).step_by(2))
                {
                    let both = total(sum, word) + total(other, word);
                    sum[word..][..2].copy_from_slice(&[both as u32, (both >> 32) as u32]);
                }
            }
        }
        let layers = self.births.len();
        self.fullest = vec![0; layers];
        for (nth, state) in self.words.chunks(state_words).enumerate() {
            self.fullest[nth % layers] = self.fullest[nth % layers].max(state[ALIVE]);
        }
    }
}

fn total(words: &[u32], word: usize) -> u64 {
    u64::from(words[word]) | u64::from(words[word + 1]) << 32
}

impl Mailbox {
    /// For the `states` of a pool's parts after `step`, by which it has ordered so many `births`.
    pub fn request(
        &self,
        states: Vec<wgpu::Buffer>,
        state_words: usize,
        step: u64,
        births: Vec<u64>,
    ) -> Download {
        let (mailbox, parts) = (self.clone(), states.len());
        let receive = move |bytes: &[u8]| {
            let mut newest = mailbox.newest();
            if step > newest.step {
                (newest.step, newest.births) = (step, births);
                newest.take_in(bytes, parts, state_words);
            }
        };
        Download { sources: states, receive: Box::new(receive) }
    }

    /// One for a pool of `slots`, whose first come from those that are `kept`. Copies that are on their
    /// way do not reach it.
    pub fn renumbered(&self, layout: &EffectLayout, kept: &[usize], slots: usize) -> Self {
        let (old, each) = (self.newest(), layout.state_word(1, 0));
        let mut words = vec![0; slots * each];
        for (new, slot) in words.chunks_mut(each).zip(kept) {
            if let Some(state) = old.words.get(slot * each..(slot + 1) * each) {
                new.copy_from_slice(state);
            }
        }
        let (fullest, births) = (old.fullest.clone(), old.births.clone());
        Self(Arc::new(Mutex::new(Delivery { step: old.step, words, fullest, births })))
    }

    /// The most places that a slot of a layer can have in use, now that the pool has ordered so many
    /// `births`. Children that were born since the newest copy are not in it.
    pub fn most_alive(&self, layer: usize, births: u64) -> u64 {
        let newest = self.newest();
        let then = newest.fullest.get(layer).zip(newest.births.get(layer));
        then.map_or(births, |(&fullest, &ordered)| u64::from(fullest) + births - ordered)
    }

    /// Whether a copy from `step` or later has arrived, with nothing alive in it.
    pub fn is_empty_since(&self, step: u64) -> bool {
        let newest = self.newest();
        newest.step >= step.max(1) && newest.fullest.iter().all(|&it| it == 0)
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
        let total = |word| total(words, word);
        Counters {
            step: newest.step,
            alive: words[ALIVE].saturating_sub(words[FADING]).into(),
            born: total(BORN),
            dropped: total(DROPPED),
            contacts: (0..colliders).map(|at| total(STATE_HEAD_WORDS + 2 * at)).collect(),
        }
    }
}
