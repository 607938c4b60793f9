//! The fox's joints. At rest none is rotated, so a joint is just a place.

use glam::{Vec3, vec3};

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// In model space.
    pub rest: Vec3,
}

/// From the body down: shoulder or hip, elbow or knee, wrist or hock, paw.
#[derive(Clone, Copy)]
pub struct Leg {
    pub joints: [usize; 4],
    pub front: bool,
}

/// Parents come before their children in `joints`; the other fields index it.
pub struct Skeleton {
    pub joints: Vec<Joint>,
    pub hips: usize,
    pub spine: usize,
    pub chest: usize,
    pub neck: usize,
    pub head: usize,
    /// Left, right.
    pub ears: [usize; 2],
    pub tail: [usize; 4],
    /// Front left, front right, hind left, hind right.
    pub legs: [Leg; 4],
}

/// The sign of x on the fox's left and right.
pub const SIDES: [f32; 2] = [1.0, -1.0];

impl Skeleton {
    pub fn fox() -> Self {
        let mut joints = Vec::new();
        let mut add = |name: &str, parent, rest| {
            joints.push(Joint { name: name.to_owned(), parent, rest });
            joints.len() - 1
        };
        let hips = add("hips", None, vec3(0.0, 0.46, -0.26));
        let spine = add("spine", Some(hips), vec3(0.0, 0.46, -0.06));
        let chest = add("chest", Some(spine), vec3(0.0, 0.46, 0.12));
        let neck = add("neck", Some(chest), vec3(0.0, 0.49, 0.27));
        let head = add("head", Some(neck), vec3(0.0, 0.63, 0.39));
        let ears = [("ear_left", 0), ("ear_right", 1)]
            .map(|(name, side)| add(name, Some(head), vec3(0.06 * SIDES[side], 0.73, 0.42)));

        let mut parent = hips;
        let tail = [(1, 0.49, -0.37), (2, 0.455, -0.52), (3, 0.405, -0.67), (4, 0.38, -0.82)].map(
            |(number, y, z)| {
                parent = add(&format!("tail_{number}"), Some(parent), vec3(0.0, y, z));
                parent
            },
        );

        let front = [
            ("shoulder", 0.44, 0.22),
            ("elbow", 0.28, 0.155),
            ("wrist", 0.105, 0.19),
            ("paw", 0.022, 0.2),
        ];
        let hind = [
            ("hip", 0.45, -0.27),
            ("knee", 0.29, -0.195),
            ("hock", 0.15, -0.325),
            ("foot", 0.022, -0.305),
        ];
        let legs = [(true, 0), (true, 1), (false, 0), (false, 1)].map(|(is_front, side)| {
            let (mut parent, bones) = if is_front { (chest, front) } else { (hips, hind) };
            let joints = bones.map(|(name, y, z)| {
                let name = format!("{name}_{}", ["left", "right"][side]);
                parent = add(&name, Some(parent), vec3(0.068 * SIDES[side], y, z));
                parent
            });
            Leg { joints, front: is_front }
        });
        Self { joints, hips, spine, chest, neck, head, ears, tail, legs }
    }

    /// A joint's place at rest relative to its parent.
    pub fn offset(&self, joint: usize) -> Vec3 {
        let Joint { parent, rest, .. } = self.joints[joint];
        rest - parent.map_or(Vec3::ZERO, |parent| self.joints[parent].rest)
    }
}
