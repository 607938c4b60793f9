//! The live decals. All memory is taken at the start, and nothing here touches the GPU.

mod changes;
mod order;
mod record;

use std::collections::VecDeque;

use bytemuck::Zeroable;
use changes::Changes;
pub(crate) use order::Kind;
use order::Order;
pub(crate) use record::{FLAGS, Moment, Record};

use crate::error::{Error, Result};
use crate::identity::Identity;
use crate::texture::Frames;
use crate::{Blend, Decal, Shading};

/// Counts of a pool's decals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How many are alive now.
    pub alive: u32,
    /// How many have ever been inserted.
    pub inserted: u64,
    /// How many were taken away early, to make room for a newer one.
    pub recycled: u64,
}

/// A decal in a pool. It goes stale when the decal expires, or is removed or recycled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DecalHandle {
    pool: Identity,
    slot: u32,
    generation: u32,
}

/// What the scans of a frame read, kept apart from the rest so that they stay in cache.
#[derive(Clone, Copy)]
struct Slot {
    /// Changes whenever the slot is emptied.
    generation: u32,
    /// Infinite for an empty slot or an endless decal.
    expiry: f64,
}

#[derive(Clone, Copy)]
struct Entry {
    decal: Decal,
    frames: Frames,
    birth: f64,
    /// How many were inserted before it.
    serial: u64,
}

/// How many live decals each pass has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub lit: u32,
    pub unlit: u32,
    /// Of the unlit ones.
    pub multiplying: u32,
}

pub(crate) struct Pool {
    identity: Identity,
    slots: Vec<Slot>,
    entries: Vec<Option<Entry>>,
    records: Vec<Record>,
    /// Reused in turn, so that decals inserted together are uploaded together.
    free: VecDeque<u32>,
    /// Oldest first. Stale handles stay until they reach the front or the queue is full.
    by_age: VecDeque<DecalHandle>,
    /// For each [`Kind`], since each has its own copy of the records.
    changes: [Changes; 2],
    order: Order,
    /// No decal expires before this.
    next_expiry: f64,
    pub now: f64,
    pub counts: Counts,
    inserted: u64,
    recycled: u64,
}

impl Pool {
    pub fn new(capacity: u32) -> Self {
        let size = capacity as usize;
        Self {
            identity: Identity::new(),
            slots: vec![Slot { generation: 0, expiry: f64::INFINITY }; size],
            entries: vec![None; size],
            records: vec![Record::zeroed(); size],
            free: (0..capacity).collect(),
            by_age: VecDeque::with_capacity(2 * size),
            changes: [(); 2].map(|()| Changes::new(size)),
            order: Order::with_capacity(size),
            next_expiry: f64::INFINITY,
            now: 0.0,
            counts: Counts::default(),
            inserted: 0,
            recycled: 0,
        }
    }

    pub fn insert(&mut self, decal: Decal, frames: Frames) -> DecalHandle {
        let slot = loop {
            if let Some(slot) = self.free.pop_front() {
                break slot;
            }
            let oldest = self.by_age.pop_front().expect("a full pool has an oldest decal");
            self.recycled += u64::from(self.remove(oldest).is_ok());
        };
        if self.by_age.len() == 2 * self.slots.len() {
            self.by_age.retain(|old| self.slots[old.slot as usize].generation == old.generation);
        }
        let generation = self.slots[slot as usize].generation;
        let handle = DecalHandle { pool: self.identity, slot, generation };
        self.by_age.push_back(handle);
        self.write(slot, Entry { decal, frames, birth: self.now, serial: self.inserted });
        self.inserted += 1;
        handle
    }

    pub fn update(&mut self, handle: DecalHandle, decal: Decal, frames: Frames) -> Result<()> {
        let entry = Entry { decal, frames, ..*self.entry(handle)? };
        self.write(handle.slot, entry);
        Ok(())
    }

    pub fn get(&self, handle: DecalHandle) -> Option<&Decal> {
        self.entry(handle).ok().map(|entry| &entry.decal)
    }

    pub fn remove(&mut self, handle: DecalHandle) -> Result<()> {
        self.entry(handle)?;
        self.empty(handle.slot);
        Ok(())
    }

    pub fn clear(&mut self) {
        (0..self.slots.len() as u32).for_each(|slot| self.empty(slot));
    }

    pub fn advance(&mut self, seconds: f32) {
        self.now += f64::from(seconds);
        if self.now < self.next_expiry {
            return;
        }
        self.next_expiry = f64::INFINITY;
        for slot in 0..self.slots.len() {
            match self.slots[slot].expiry {
                expiry if expiry <= self.now => self.empty(slot as u32),
                expiry if expiry < self.next_expiry => self.next_expiry = expiry,
                _ => {}
            }
        }
    }

    pub fn decals(&self) -> impl Iterator<Item = &Decal> {
        self.entries.iter().flatten().map(|entry| &entry.decal)
    }

    pub fn change_all(&mut self, change: impl Fn(&mut Decal)) {
        for slot in 0..self.entries.len() {
            if let Some(mut entry) = self.entries[slot] {
                change(&mut entry.decal);
                self.write(slot as u32, entry);
            }
        }
    }

    pub fn stats(&self) -> Stats {
        let alive = self.counts.lit + self.counts.unlit;
        Stats { alive, inserted: self.inserted, recycled: self.recycled }
    }

    pub fn changes(&self, kind: Kind) -> &Changes {
        &self.changes[kind as usize]
    }

    /// By slot.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// A pass's slots from the bottom up.
    pub fn order(&mut self, kind: Kind) -> &[u32] {
        self.order.settle();
        self.order.of(kind)
    }

    fn entry(&self, handle: DecalHandle) -> Result<&Entry> {
        let index = handle.slot as usize;
        let current =
            handle.pool == self.identity && self.slots[index].generation == handle.generation;
        let entry = current.then(|| self.entries[index].as_ref()).flatten();
        entry.ok_or(Error::StaleDecal(handle))
    }

    fn write(&mut self, slot: u32, entry: Entry) {
        let index = slot as usize;
        let old = self.entries[index].replace(entry);
        if let Some(old) = &old {
            self.counts.add(&old.decal, -1);
        }
        let old_key = old.as_ref().map(Entry::key);
        if old_key != Some(entry.key()) {
            old_key.into_iter().for_each(|key| self.leave_order(key));
            self.order.join(entry.key(), slot);
            self.changes[Kind::of(entry.key()) as usize].mark_order();
        }
        self.counts.add(&entry.decal, 1);
        let expiry = entry.birth + entry.decal.lifetime.map_or(f64::INFINITY, f64::from);
        self.slots[index].expiry = expiry;
        self.next_expiry = self.next_expiry.min(expiry);
        self.records[index] = Record::new(&entry.decal, entry.frames, entry.birth);
        self.changes[Kind::of(entry.key()) as usize].mark_record(slot);
    }

    fn empty(&mut self, slot: u32) {
        let Some(entry) = self.entries[slot as usize].take() else { return };
        self.counts.add(&entry.decal, -1);
        let emptied = &mut self.slots[slot as usize];
        emptied.generation = emptied.generation.wrapping_add(1);
        emptied.expiry = f64::INFINITY;
        self.free.push_back(slot);
        self.leave_order(entry.key());
    }

    fn leave_order(&mut self, key: u64) {
        self.order.leave(key);
        self.changes[Kind::of(key) as usize].mark_order();
    }
}

impl Entry {
    fn key(&self) -> u64 {
        order::key(&self.decal, self.serial)
    }
}

impl Counts {
    fn add(&mut self, decal: &Decal, change: i32) {
        let pass = if decal.is_lit() { &mut self.lit } else { &mut self.unlit };
        *pass = pass.wrapping_add_signed(change);
        if decal.shading == Shading::Unlit(Blend::Multiply) {
            self.multiplying = self.multiplying.wrapping_add_signed(change);
        }
    }
}

#[cfg(test)]
mod tests;
