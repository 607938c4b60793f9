//! The fox's clips. Paws follow paths on the ground and the legs are solved to reach them, so a
//! planted paw moves backwards at one constant speed and never slides.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, vec2};

use super::skeleton::{Leg, Skeleton};

/// One moment: where the hips are, and every joint's rotation relative to its parent.
pub struct Pose {
    pub hips: Vec3,
    pub rotations: Vec<Quat>,
}

/// Evenly spaced poses of a loop; the last repeats the first.
pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    pub poses: Vec<Pose>,
}

struct Gait {
    seconds: f32,
    /// The share of the cycle for which a paw is planted, and how far it travels meanwhile.
    duty: f32,
    reach: f32,
    /// How high a paw swings.
    lift: f32,
    /// When in the cycle each leg lands.
    landings: [f32; 4],
}

/// A fox's everyday pace is a trot: diagonal pairs land together.
const WALK: Gait =
    Gait { seconds: 0.5, duty: 0.5, reach: 0.4, lift: 0.07, landings: [0.0, 0.5, 0.5, 0.0] };
/// A rotary gallop: the front pair, a gathered flight, the hind pair, a stretched flight.
const RUN: Gait =
    Gait { seconds: 0.4, duty: 0.2, reach: 0.46, lift: 0.13, landings: [0.0, 0.12, 0.62, 0.5] };

pub fn all(skeleton: &Skeleton) -> Vec<Clip> {
    let clip = |name, seconds, keys: usize, pose: fn(&Skeleton, f32) -> Pose| {
        let poses = (0..=keys).map(|key| pose(skeleton, (key % keys) as f32 / keys as f32));
        Clip { name, seconds, poses: poses.collect() }
    };
    vec![
        clip("Idle", 6.0, 72, idle),
        clip("Walk", WALK.seconds, 40, walk),
        clip("Run", RUN.seconds, 50, run),
    ]
}

fn wave(phase: f32) -> f32 {
    (TAU * phase).sin()
}

/// Turns to the left by `yaw` and dips the nose by `pitch`.
fn turn(yaw: f32, pitch: f32) -> Quat {
    Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch)
}

fn idle(skeleton: &Skeleton, phase: f32) -> Pose {
    let mut pose = Pose::rest(skeleton);
    pose.hips.y += 0.004 * wave(3.0 * phase) - 0.004;
    // The flattened wave dwells at each side, as a watchful animal does.
    let look = (2.2 * wave(phase)).tanh();
    pose.rotations[skeleton.neck] = turn(0.08 * look, 0.16 + 0.03 * wave(2.0 * phase));
    pose.rotations[skeleton.head] = turn(0.12 * look, -0.08 + 0.05 * wave(2.0 * phase + 0.3));
    for (ear, moment) in skeleton.ears.into_iter().zip([0.3, 0.72]) {
        pose.rotations[ear] = turn(0.0, -0.45 * (-((phase - moment) * 45.0).powi(2)).exp());
    }
    pose.wag(skeleton, |lag| turn(0.13 * wave(2.0 * phase - lag), 0.03 * wave(phase - lag)));
    for leg in skeleton.legs {
        pose.reach(skeleton, leg, Vec2::ZERO, 0.0, 0.0);
    }
    pose
}

fn walk(skeleton: &Skeleton, phase: f32) -> Pose {
    let mut pose = Pose::rest(skeleton);
    pose.hips.y += -0.036 + 0.008 * wave(2.0 * phase - 0.25);
    pose.rotations[skeleton.neck] = turn(0.0, 0.3 + 0.025 * wave(2.0 * phase - 0.4));
    pose.rotations[skeleton.head] = turn(0.03 * wave(phase), -0.24);
    pose.wag(skeleton, |lag| turn(0.09 * wave(phase - lag), 0.05 + 0.03 * wave(2.0 * phase - lag)));
    pose.stride(skeleton, &WALK, phase);
    pose
}

fn run(skeleton: &Skeleton, phase: f32) -> Pose {
    let mut pose = Pose::rest(skeleton);
    // The back arches most in the gathered flight, and the nose is lowest on the front paws.
    let arch = 0.2 * wave(phase - 0.16);
    let pitch = 0.07 * wave(phase + 0.1);
    pose.hips.y += -0.066 + 0.014 * wave(2.0 * phase - 0.57) + 0.22 * pitch - 0.1 * arch;
    pose.rotations[skeleton.hips] = turn(0.0, pitch - arch);
    pose.rotations[skeleton.spine] = turn(0.0, arch);
    pose.rotations[skeleton.chest] = turn(0.0, 0.6 * arch);
    pose.rotations[skeleton.neck] = turn(0.0, 0.48 - 0.5 * arch - 0.6 * pitch);
    pose.rotations[skeleton.head] = turn(0.0, -0.42);
    for ear in skeleton.ears {
        pose.rotations[ear] = turn(0.0, -0.4);
    }
    pose.wag(skeleton, |lag| turn(0.0, 0.02 + 0.11 * wave(phase - 0.25 - lag)));
    pose.rotations[skeleton.tail[0]] *= turn(0.0, 0.25 + 0.5 * arch);
    pose.stride(skeleton, &RUN, phase);
    pose
}

impl Pose {
    fn rest(skeleton: &Skeleton) -> Self {
        Self {
            hips: skeleton.offset(skeleton.hips),
            rotations: vec![Quat::IDENTITY; skeleton.joints.len()],
        }
    }

    /// A joint's transform in model space.
    fn world(&self, skeleton: &Skeleton, joint: usize) -> Affine3A {
        let local = |offset| Affine3A::from_rotation_translation(self.rotations[joint], offset);
        match skeleton.joints[joint].parent {
            Some(parent) => self.world(skeleton, parent) * local(skeleton.offset(joint)),
            None => local(self.hips),
        }
    }

    /// Sends a wave down the tail: `bend` gets each joint's delay, in cycles.
    fn wag(&mut self, skeleton: &Skeleton, bend: impl Fn(f32) -> Quat) {
        for (index, joint) in skeleton.tail.into_iter().enumerate() {
            self.rotations[joint] = bend(0.11 * index as f32);
        }
    }

    fn stride(&mut self, skeleton: &Skeleton, gait: &Gait, phase: f32) {
        for (leg, landing) in skeleton.legs.into_iter().zip(gait.landings) {
            let since = (phase - landing).rem_euclid(1.0);
            let swing = ((since - gait.duty) / (1.0 - gait.duty)).max(0.0);
            let ahead = if since < gait.duty {
                0.5 - since / gait.duty
            } else {
                // The paw follows through behind, and reaches out before it lands.
                -0.5 * (PI * swing).cos() - 0.16 * wave(swing)
            };
            let height = (PI * swing).sin().max(0.0).powf(0.7);
            let curl = (PI * swing).sin().powi(2) * (1.3 - swing) * gait.lift * 11.0;
            let lean = -ahead * 1.1 + if leg.front { curl } else { 0.2 * curl };
            self.reach(
                skeleton,
                leg,
                vec2(ahead * gait.reach, height * gait.lift),
                lean,
                curl * 1.2,
            );
        }
    }

    /// Puts a paw at `shift` (forwards, up) from its place at rest, with the bone above it pitched by
    /// `lean` and the paw itself by `curl`. The two bones above follow from the law of cosines.
    fn reach(&mut self, skeleton: &Skeleton, leg: Leg, shift: Vec2, lean: f32, curl: f32) {
        let side_view = |point: Vec3| vec2(point.z, point.y);
        let [_, upper, lower, cannon] = leg.joints.map(|joint| side_view(skeleton.offset(joint)));
        let top = self.world(skeleton, leg.joints[0]);
        let paw = side_view(skeleton.joints[leg.joints[3]].rest) + shift;
        // A positive pitch, about +X, is clockwise in the side view.
        let span = paw - Vec2::from_angle(-lean).rotate(cannon) - side_view(top.translation.into());
        let (a, b) = (upper.length(), lower.length());
        let c = span.length().min(0.999 * (a + b));
        let bend = ((a * a + c * c - b * b) / (2.0 * a * c)).clamp(-1.0, 1.0).acos();
        let knee =
            Vec2::from_angle(if leg.front { -bend } else { bend }).rotate(span.normalize()) * a;
        let body = -side_view(top.matrix3.z_axis.into()).to_angle();
        let pitches = [body, -upper.angle_to(knee), -lower.angle_to(span - knee), lean, curl];
        for (joint, pair) in leg.joints.into_iter().zip(pitches.windows(2)) {
            self.rotations[joint] = turn(0.0, pair[1] - pair[0]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planted_paws_stay_on_the_ground_and_move_at_one_speed() {
        let skeleton = Skeleton::fox();
        for (gait, pose) in [(WALK, walk as fn(&Skeleton, f32) -> Pose), (RUN, run)] {
            for (leg, landing) in skeleton.legs.into_iter().zip(gait.landings) {
                for step in 0..20 {
                    let share = step as f32 / 20.0;
                    let paw = pose(&skeleton, landing + share * gait.duty)
                        .world(&skeleton, leg.joints[3]);
                    let wanted =
                        skeleton.joints[leg.joints[3]].rest + Vec3::Z * gait.reach * (0.5 - share);
                    let miss = wanted.distance(paw.translation.into());
                    assert!(miss < 0.005, "{miss} m off at {share} of the stance from {landing}");
                }
            }
        }
    }
}
