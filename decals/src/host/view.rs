//! The host's camera.

use glam::{Mat4, UVec2};

use crate::error::{Result, require, rigid};

/// The camera that drew the G-buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// A rotation and a translation.
    pub view_from_world: Mat4,
    /// Perspective or orthographic, with any jitter that the depth was drawn with.
    pub clip_from_view: Mat4,
    /// The viewport in pixels, from the top left corner of the host's textures.
    pub size: UVec2,
}

impl View {
    /// A view from its three parts.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4, size: UVec2) -> Self {
        Self { view_from_world, clip_from_view, size }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        rigid("view_from_world", glam::DAffine3::from_mat4(self.view_from_world.as_dmat4()))?;
        let projection = self.clip_from_view.as_dmat4();
        let inverts = projection.determinant().is_normal() && projection.inverse().is_finite();
        require(inverts, "clip_from_view", "finite and invertible", self.clip_from_view)?;
        require(
            self.size.min_element() > 0,
            "the view's size",
            "at least one pixel",
            self.size.to_array(),
        )
    }
}
