//! The facade's calls that tell the simulation of the host's scene: its ground, its depth and its cameras.

use glam::{DMat4, DVec2};

use super::Particles;
use crate::draw::View;
use crate::error::Result;
use crate::heightmap::Heightmap;
use crate::simulate::DepthSource;

/// Where the depth that particles collide with comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DepthChoice {
    NextView,
    /// A view has given one since the last step.
    Taken,
    Host,
}

impl Particles {
    /// Copies the ground that every `heightmap_collision` meets from the next step on.
    pub fn set_heightmap(&mut self, heightmap: &Heightmap) -> Result<()> {
        self.simulator.scene.ground.set(&self.simulator.device, heightmap)
    }

    /// Takes the ground away.
    pub fn clear_heightmap(&mut self) {
        self.simulator.scene.ground.clear();
    }

    /// Records a copy of the depth that every `depth_collision` meets from now on, such as one drawn
    /// from above. It is a depth-only view, with depth from 0 to 1 in either direction.
    ///
    /// Without this call, each step meets the depth of the first view that was prepared after the
    /// step before.
    pub fn set_collision_depth(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        depth: &wgpu::TextureView,
    ) -> Result<()> {
        view.check()?;
        self.copy_depth(encoder, view, depth)?;
        self.depth_choice = DepthChoice::Host;
        Ok(())
    }

    /// Forgets the depth that particles collide with, and takes it from the views again.
    pub fn clear_collision_depth(&mut self) {
        self.simulator.scene.depth.clear(&self.simulator.device);
        self.depth_choice = DepthChoice::NextView;
    }

    /// Wakes, in the next step, the emitters with `culling` that `view` can see.
    ///
    /// The views that were prepared last do that too. So this is needed only before a cut, after
    /// which a sleeping emitter would be missing for one frame.
    pub fn expect_view(&mut self, view: &View) -> Result<()> {
        view.check()?;
        self.simulator
            .watchers
            .note_view(view.view_from_world.as_dmat4(), view.clip_from_view.as_dmat4());
        Ok(())
    }

    /// Takes what the next step needs from a view that is being prepared.
    pub(super) fn note_view(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        depth: Option<&wgpu::TextureView>,
    ) -> Result<()> {
        self.expect_view(view)?;
        let is_wanted = self.depth_choice == DepthChoice::NextView && self.meets_depth();
        if let Some(depth) = depth.filter(|_| is_wanted) {
            self.copy_depth(encoder, view, depth)?;
            self.depth_choice = DepthChoice::Taken;
        }
        Ok(())
    }

    /// As a step begins.
    pub(super) fn update_scene(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if self.depth_choice != DepthChoice::Host {
            self.depth_choice = DepthChoice::NextView;
            if !self.meets_depth() {
                self.clear_collision_depth();
            }
        }
        self.simulator.watchers.note_step();
        self.simulator.scene.update(&self.simulator.transfers, encoder);
    }

    fn meets_depth(&self) -> bool {
        self.effects.values().any(|effect| effect.compiled.layout.camera_parameter.is_some())
    }

    fn copy_depth(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        depth: &wgpu::TextureView,
    ) -> Result<()> {
        let shift =
            (view.jitter.as_dvec2() * DVec2::new(2.0, -2.0) / view.size.as_dvec2()).extend(0.0);
        let source = DepthSource {
            view_from_world: view.view_from_world.as_dmat4(),
            clip_from_view: DMat4::from_translation(shift) * view.clip_from_view.as_dmat4(),
            depth,
            corner: view.origin.unwrap_or_default(),
            size: view.size,
        };
        self.simulator.scene.depth.copy_from(&self.simulator.device, encoder, &source)
    }
}
