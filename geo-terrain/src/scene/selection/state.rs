//! What selection is told of a tile, in place of its content.

/// What has loaded for a tile.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::scene) enum Loaded {
    #[default]
    Nothing,
    /// The source has no ground there. It can join the cut, and draws nothing.
    Empty,
    Mesh,
}

#[derive(Clone, Copy, Default)]
pub(in crate::scene) struct TileState {
    pub loaded: Loaded,
    /// Its content was made without a source tile that may yet come, for another triangle budget, or with other edits.
    pub is_fallback: bool,
    /// For the last of those reasons.
    pub lacks_edits: bool,
    /// Newer content has come, and waits to be swapped in.
    pub has_replacement: bool,
}

impl TileState {
    pub fn is_loaded(self) -> bool {
        self.loaded != Loaded::Nothing
    }

    /// Whether loading could give it anything that it lacks.
    pub fn is_incomplete(self) -> bool {
        !self.has_replacement && (!self.is_loaded() || self.is_fallback)
    }
}

/// Why a tile may change only with the host's consent.
#[derive(Clone, Copy, Default)]
pub(in crate::scene) struct Lock {
    /// The host has a collider for it.
    pub has_collider: bool,
    /// The open proposal counts on it.
    pub is_proposed: bool,
}

impl Lock {
    pub fn is_locked(self) -> bool {
        self.has_collider || self.is_proposed
    }
}
