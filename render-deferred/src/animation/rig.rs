//! What a figure does beyond its clips: it looks at things, its loose parts lag behind it, and its feet find the ground.

use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles};

use super::{Pose, Skeleton};

/// Radians that a head turns at most, to the side and up or down, and the rate a second at which it does.
const GAZE_LIMITS: Vec2 = Vec2::new(1.1, 0.4);
const GAZE_RATE: f32 = 6.0;
/// The spring of loose parts: radians a second, and the share of critical damping.
const SPRING: f32 = 11.0;
const DAMPING: f32 = 0.35;
/// Radians that each of their joints bends at most.
const GREATEST_BEND: f32 = 0.3;
/// Joints above a foot that bend for it.
const LEG_JOINTS: usize = 3;

/// Which of a [`Figure`](crate::Figure)'s joints move of their own accord, by their indices in
/// [`Model::node_names`](crate::Model::node_names).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rig {
    /// Those that share the turn towards [`Footing::gaze`](crate::Footing::gaze), ending with the head.
    pub neck: Vec<usize>,
    /// Those that lag behind a turn, a start or a leap, and swing back: a tail's, or ears.
    pub loose: Vec<usize>,
}

impl Rig {
    /// Of these joints.
    pub fn new(neck: Vec<usize>, loose: Vec<usize>) -> Self {
        Self { neck, loose }
    }
}

/// Turns to the left and upwards, in radians.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    gaze: Vec2,
    bend: Vec2,
    bending: Vec2,
}

impl Motion {
    /// `seen` leads from the head to what it looks at, with +Z ahead and +Y up. `pull` is the bend at which the loose parts would rest.
    pub fn advance(&mut self, seen: Option<Vec3>, pull: Vec2, seconds: f32) {
        let angles = seen.map_or(Vec2::ZERO, |way| {
            Vec2::new(way.x.atan2(way.z), way.y.atan2(way.xz().length()))
        });
        // What is well behind it, it lets be.
        let wanted =
            if angles.x.abs() > 2.2 { Vec2::ZERO } else { angles.clamp(-GAZE_LIMITS, GAZE_LIMITS) };
        self.gaze = wanted.lerp(self.gaze, (-GAZE_RATE * seconds).exp());

        // The damped spring in closed form, which holds for a step of any length.
        let (rest, decay, frequency) = (
            pull.clamp_length_max(GREATEST_BEND),
            SPRING * DAMPING,
            SPRING * (1.0 - DAMPING * DAMPING).sqrt(),
        );
        let ((sin, cos), fade) = ((frequency * seconds).sin_cos(), (-decay * seconds).exp());
        let offset = self.bend - rest;
        let quadrature = (self.bending + decay * offset) / frequency;
        let now = (offset * cos + quadrature * sin) * fade;
        (self.bend, self.bending) =
            (rest + now, (quadrature * cos - offset * sin) * fade * frequency - decay * now);
    }

    /// `axes` turns the figure's axes into the model's.
    pub fn apply(&self, rig: &Rig, skeleton: &Skeleton, axes: Quat, pose: &mut Pose) {
        let rotation = |angles: Vec2| {
            axes * Quat::from_rotation_y(angles.x)
                * Quat::from_rotation_x(-angles.y)
                * axes.inverse()
        };
        rig.loose.iter().for_each(|&joint| turn(skeleton, pose, joint, rotation(self.bend)));
        let share = Quat::IDENTITY.slerp(rotation(self.gaze), 1.0 / rig.neck.len().max(1) as f32);
        rig.neck.iter().for_each(|&joint| turn(skeleton, pose, joint, share));
    }
}

/// Turns a joint about itself, with all that hangs from it, in the model's space.
fn turn(skeleton: &Skeleton, pose: &mut Pose, joint: usize, rotation: Quat) {
    let pivot = pose.matrices[joint].w_axis.truncate();
    let change = Mat4::from_rotation_translation(rotation, pivot - rotation * pivot);
    let mut is_moved = vec![false; pose.matrices.len()];
    for &node in &skeleton.order {
        is_moved[node] =
            node == joint || skeleton.parents[node].is_some_and(|parent| is_moved[parent]);
        if is_moved[node] {
            pose.matrices[node] = change * pose.matrices[node];
        }
    }
}

/// Bends a leg until its foot has moved by `shift`, by cyclic coordinate descent. The foot keeps its tilt.
pub(super) fn reach(
    skeleton: &Skeleton,
    pose: &mut Pose,
    foot: usize,
    feet: &[usize],
    shift: Vec3,
) {
    let place = |pose: &Pose, node: usize| pose.matrices[node].w_axis.truncate();
    let is_own = |&joint: &usize| {
        feet.iter().all(|&other| other == foot || skeleton.ancestors(other).all(|it| it != joint))
    };
    let leg: Vec<_> = skeleton.ancestors(foot).take_while(is_own).take(LEG_JOINTS).collect();
    let (goal, mut tilt) = (place(pose, foot) + shift, Quat::IDENTITY);
    for &joint in leg.iter().cycle().take(12 * leg.len()) {
        if place(pose, foot).distance(goal) < 0.02 * shift.length() {
            break;
        }
        let pivot = place(pose, joint);
        if let (Some(from), Some(to)) =
            ((place(pose, foot) - pivot).try_normalize(), (goal - pivot).try_normalize())
        {
            let rotation = Quat::from_rotation_arc(from, to);
            turn(skeleton, pose, joint, rotation);
            tilt = rotation * tilt;
        }
    }
    turn(skeleton, pose, foot, tilt.normalize().inverse());
}
