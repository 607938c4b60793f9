//! The facade's calls that draw.

use super::{Particles, Playing};
use crate::draw::{Subject, View};
use crate::error::Result;

impl Particles {
    /// Records the culling, sorting and compute rasterising for one view, after the host's opaque
    /// depth is complete. For several views, prepare and draw each in turn.
    ///
    /// `depth` is a depth-only view of the target's depth. If the target has depth and this is
    /// `None`, every sprite takes the hardware path and none has soft edges.
    pub fn prepare_view(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        depth: Option<&wgpu::TextureView>,
    ) -> Result<()> {
        self.painter.check(view, depth)?;
        self.note_view(encoder, view, depth)?;
        self.settle(encoder);
        let mut subjects: Vec<_> = (self.effects.values_mut())
            .map(|Playing { compiled, drawing, pools, .. }| Subject { drawing, compiled, pools })
            .collect();
        let draws =
            self.painter.prepare(&self.simulator.transfers, encoder, view, depth, &mut subjects);
        self.prepared.replace(view, depth, draws);
        Ok(())
    }

    /// Blends the view that was prepared last into the host's pass, whose attachments are the
    /// [`Target`]'s. A depth that was given to [`Self::prepare_view`] must be attached read-only. It
    /// changes the pass's pipeline, its index buffer and its bind groups 0 and 1.
    ///
    /// It shows the particles as they were at [`Self::prepare_view`], whatever has since been added,
    /// removed, reset or rebased, and may be called more than once. It draws nothing, and fails with
    /// [`Error::OutOfOrder`]:
    ///
    /// - if no view has been prepared since the last [`Self::simulate`];
    /// - if a [`Self::rebase`] and then a [`Self::snapshot`] have come since;
    /// - at the second call, if different views were prepared with no draw between them.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Result<()> {
        self.prepared.draw(pass)
    }
}
