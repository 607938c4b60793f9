//! One draw call of a prepared view.

use wgpu::{BindGroup, Buffer, RenderPipeline};

/// It holds all that it reads, so it outlasts the emitter or effect that it shows.
pub(crate) struct Draw {
    pub pipeline: RenderPipeline,
    pub groups: [BindGroup; 2],
    pub vertices: Vertices,
}

pub(crate) enum Vertices {
    /// This many, with no buffer.
    Counted(u32),
    /// As many as a layer's arguments say.
    Meshes(Buffer),
    Quads {
        arguments: Buffer,
        indices: Buffer,
    },
}

impl Draw {
    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.groups[0], &[]);
        pass.set_bind_group(1, &self.groups[1], &[]);
        match &self.vertices {
            Vertices::Counted(count) => pass.draw(0..*count, 0..1),
            Vertices::Meshes(arguments) => pass.draw_indirect(arguments, 0),
            Vertices::Quads { arguments, indices } => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed_indirect(arguments, 0);
            }
        }
    }
}
