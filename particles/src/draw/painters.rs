//! A painter for each target that the host draws into.

use super::{DrawCompiler, Painter, Target, View};
use crate::error::{Result, within_limit};

pub(crate) const MOST_TARGETS: usize = 16;
/// One of several painters that has gone unused for so many steps frees what it holds for each pixel.
const IDLE_STEPS: u64 = 120;

/// The first is for the views that name no target.
pub(crate) struct Painters(Vec<Painter>);

impl Painters {
    pub fn new(device: &wgpu::Device, target: Target) -> Result<Self> {
        Ok(Self(vec![Painter::new(device, target, 0)?]))
    }

    pub fn first(&self) -> &Painter {
        &self.0[0]
    }

    pub fn of_view(&mut self, view: &View) -> Result<&mut Painter> {
        let target = view.target.unwrap_or(self.first().target);
        self.of(Target { is_canted: view.is_canted(), ..target })
    }

    /// Makes one for a target that is new.
    pub fn of(&mut self, target: Target) -> Result<&mut Painter> {
        let known = self.0.iter().position(|it| it.target == target);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            within_limit("`Particles`", index as u64 + 1, MOST_TARGETS as u64, "targets", "")?;
            self.0.push(Painter::new(&self.first().device, target, index)?);
        }
        Ok(&mut self.0[index])
    }

    pub fn compilers(&self) -> Vec<DrawCompiler> {
        self.0.iter().map(|painter| painter.compiler.clone()).collect()
    }

    pub fn note_step(&mut self, step: u64) {
        if self.0.len() > 1 {
            let idle = self.0.iter_mut().filter(|it| it.last_used + IDLE_STEPS == step);
            idle.for_each(Painter::release_pixels);
        }
    }
}
