//! Rectangles of grid nodes.

use glam::IVec2;

/// Nodes from `start` up to, and not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rectangle {
    pub start: IVec2,
    pub end: IVec2,
}

impl Rectangle {
    pub fn within(self, other: Self) -> Option<Self> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        start.cmplt(end).all().then_some(Self { start, end })
    }

    pub fn around(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The parts outside `hole`.
    pub fn without(self, hole: Self) -> Vec<Self> {
        let Some(Self { start, end }) = hole.within(self) else { return vec![self] };
        let parts = [
            (self.start, self.end.with_y(start.y)),
            (self.start.with_y(end.y), self.end),
            (start.with_x(self.start.x), end.with_x(start.x)),
            (start.with_x(end.x), end.with_x(self.end.x)),
        ];
        parts.into_iter().filter_map(|(start, end)| Self { start, end }.within(self)).collect()
    }

    pub fn index(self, node: IVec2) -> usize {
        let offset = node - self.start;
        (offset.y * (self.end.x - self.start.x) + offset.x) as usize
    }
}
