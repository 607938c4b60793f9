//! The draws of a prepared view, and the rules for when they still hold.

use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::{BindGroup, Buffer, RenderPipeline, TextureView};

use super::View;
use crate::error::{Error, Result};

/// The offset of `corners` in `arguments.wgsl`.
const DRAW_OFFSET: u64 = 16;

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
            Vertices::Meshes(arguments) => pass.draw_indirect(arguments, DRAW_OFFSET),
            Vertices::Quads { arguments, indices } => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed_indirect(arguments, DRAW_OFFSET);
            }
        }
    }
}

/// The view that `draw` shows, or why there is none.
pub(crate) struct Prepared(Result<Frame, &'static str>);

struct Frame {
    draws: Vec<Draw>,
    seen_from: (View, Option<TextureView>),
    drawn: AtomicBool,
    /// It took the place of another view that was never drawn. A host may skip a draw, but if it
    /// then draws twice, it meant one of the two for that other view.
    replaced_another: bool,
    /// The particles that it reads are due to be moved.
    rebased: bool,
}

impl Default for Prepared {
    fn default() -> Self {
        Self(Err("no view has been prepared; call `prepare_view` first"))
    }
}

impl Prepared {
    pub fn replace(&mut self, view: &View, depth: Option<&TextureView>, draws: Vec<Draw>) {
        let seen_from = (view.clone(), depth.cloned());
        let replaced_another = self.0.as_ref().is_ok_and(|old| {
            !old.drawn.load(Ordering::Relaxed)
                && (old.replaced_another || old.seen_from != seen_from)
        });
        let drawn = AtomicBool::new(false);
        self.0 = Ok(Frame { draws, seen_from, drawn, replaced_another, rebased: false });
    }

    /// A step moves the particles, and writes over the lists.
    pub fn note_step(&mut self) {
        self.0 = Err("no view has been prepared since `simulate`; call `prepare_view` after it");
    }

    pub fn note_rebase(&mut self) {
        self.0.iter_mut().for_each(|frame| frame.rebased = true);
    }

    /// A snapshot carries out any rebase that is waiting.
    pub fn note_snapshot(&mut self) {
        if self.0.as_ref().is_ok_and(|frame| frame.rebased) {
            self.0 = Err("`rebase` and `snapshot` have moved the particles; \
                          call `prepare_view` after them");
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) -> Result<()> {
        let refuse = |problem| Error::OutOfOrder { call: "draw", problem };
        let frame = self.0.as_ref().map_err(|&problem| refuse(problem))?;
        if frame.drawn.swap(true, Ordering::Relaxed) && frame.replaced_another {
            return Err(refuse(
                "several views were prepared, and only the last is kept; \
                 call `prepare_view` and `draw` for each in turn",
            ));
        }
        frame.draws.iter().for_each(|draw| draw.record(pass));
        Ok(())
    }
}
