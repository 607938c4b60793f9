//! A table with one entry for each node of the tree.

use super::tree::NodeId;
use std::ops::{Index, IndexMut};

/// Each part of the scene keeps what it knows of the tiles in a table of its own. An entry that was never written reads
/// as the default, so no table has to be told when the tree grows.
#[derive(Default)]
pub(super) struct PerNode<T> {
    entries: Vec<T>,
    unwritten: T,
}

impl<T: Default> PerNode<T> {
    /// The entries up to the last that was written.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, &T)> {
        (0..).zip(&self.entries)
    }

    #[cold]
    fn extend_to(&mut self, id: NodeId) {
        self.entries.resize_with(id as usize + 1, T::default);
    }
}

impl<T: Copy> PerNode<T> {
    /// Becomes equal to `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.entries.clone_from(&other.entries);
    }
}

impl<T> Index<NodeId> for PerNode<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: NodeId) -> &T {
        self.entries.get(id as usize).unwrap_or(&self.unwritten)
    }
}

impl<T: Default> IndexMut<NodeId> for PerNode<T> {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut T {
        if id as usize >= self.entries.len() {
            self.extend_to(id);
        }
        &mut self.entries[id as usize]
    }
}
