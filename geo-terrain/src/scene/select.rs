//! Which tiles should be split: a function of the view, the points of interest and the tiles' facts.
//!
//! Every node gets an *urge*, its error on the screen on a logarithmic scale, never above its parent's. No budget has a
//! say in it, so a tighter one selects a part of what a looser one does.

use super::tree::{NodeId, Tree, Verdict};
use super::volume::Disc;
use super::{SceneSettings, View};
use crate::SourceInfo;
use crate::jobs::Finest;

/// The urge of a tile that a point of interest forces to split.
pub(super) const FORCED: u8 = u8::MAX;
/// Tiles out of view keep some detail, for shadows and for a turn of the head.
const UNSEEN: f32 = 0.3;
/// A split tile stays so until its error is this much smaller, so that a swaying camera swaps nothing.
const HYSTERESIS: f32 = 1.2;
/// For the same reason it counts as in view until it is this many radians outside.
const VIEW_MARGIN: f32 = 0.15;
/// Updates for which the view must stay the same before those end, and the selection forgets how it came about.
pub(super) const REST: u32 = 30;
/// The ellipsoid's greatest radius of curvature, which gives the furthest horizon.
const EARTH_RADIUS: f32 = 6.4e6;
/// Ground between the eye and a tile may lie this far below both, and below sea level.
const HORIZON_MARGIN: f32 = 500.0;

pub(super) struct Selection<'a> {
    pub info: &'a SourceInfo,
    pub settings: &'a SceneSettings,
    pub view: &'a View,
    pub discs: &'a [Disc],
    pub finest: Finest,
    pub frame: u64,
    /// Whether the view has been the same from the start, or for [`REST`] updates.
    pub resting: bool,
}

impl Selection<'_> {
    /// Gives its verdict to each node that is shown or wanted.
    pub fn run(&self, tree: &mut Tree) {
        let mut discs = self.discs.to_vec();
        tree.roots().for_each(|root| self.visit(tree, root, FORCED, &mut discs));
    }

    /// `discs` are those that may reach the node. Passing on only the ones that do keeps many points cheap.
    fn visit(&self, tree: &mut Tree, id: NodeId, parent_urge: u8, discs: &mut [Disc]) {
        let node = &mut tree[id];
        let facts = &node.facts;
        let offset = facts.volume.offset_from(self.view.eye);
        let distance = facts.volume.distance(offset);
        let eye_height = self.view.place.height as f32;
        let floor = facts.heights[0].min(eye_height).min(0.0) - HORIZON_MARGIN;
        let horizon =
            |height: f32| ((height - floor) * (2.0 * EARTH_RADIUS + height - floor)).sqrt();
        let above_horizon = distance <= horizon(eye_height) + horizon(facts.heights[1]);
        let lingers = node.split && !self.resting;
        let margin = if lingers { VIEW_MARGIN * facts.volume.furthest(offset) } else { 0.0 };
        let [ground_in_view, visible] = facts
            .volume
            .in_frustum(offset, margin, facts.skirt, self.view)
            .map(|is| is && above_horizon);

        // A tile stays near a little longer than it takes to become so, or a body on the line would swap it every frame.
        let was_near = node.verdict.near && node.verdict.frame + 1 == self.frame;
        let (mut near, mut within_reach) = (false, 0);
        for index in 0..discs.len() {
            let (apart, radius) = (discs[index].distance(node.tile), discs[index].radius);
            if apart <= radius * 1.2 + 5.0 {
                near |= was_near || apart <= radius;
                discs.swap(within_reach, index);
                within_reach += 1;
            }
        }
        let discs = &mut discs[..if near { within_reach } else { 0 }];

        let urge = if !facts.refinable || self.finest.includes(node.tile) {
            0
        } else if near {
            FORCED
        } else if facts.known && above_horizon {
            let weight =
                if ground_in_view { 1.0 } else { UNSEEN } * if lingers { HYSTERESIS } else { 1.0 };
            let pixels = weight * facts.error * self.view.focal_length / distance.max(1.0);
            quantise(pixels / self.settings.max_screen_error).min(parent_urge)
        } else {
            0
        };
        let off_centre = 2.0 - offset.normalize_or_zero().dot(self.view.forward.into());
        let order = if near {
            f32::from(node.tile.zoom) - 100.0
        } else {
            distance * off_centre * if visible { 1.0 } else { 16.0 }
        };
        node.verdict = Verdict { frame: self.frame, visible, near, urge, distance, order };
        if urge == 0 && !node.split {
            return;
        }

        if node.children.is_none() {
            tree.grow(id, self.info);
        }
        tree.children(id).for_each(|child| self.visit(tree, child, urge, discs));
    }
}

/// 0 for a ratio up to 1, then 16 steps for each doubling: the exponent and the top of the mantissa.
fn quantise(ratio: f32) -> u8 {
    if ratio > 1.0 {
        (((ratio.to_bits() - 1f32.to_bits()) >> 19) + 1).min(u32::from(FORCED) - 1) as u8
    } else {
        0
    }
}
