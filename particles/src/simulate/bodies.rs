//! The colliders that the host moves, and their parameters as `codegen/contacts.rs` reads them.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::frame::axis_and_angle;
use crate::codegen::Anchor;
use crate::effect::{Effect, Layer, Modifier};

#[derive(Clone, Copy)]
pub(super) enum Solid {
    Sphere { center: Vec3, radius: f32 },
    Capsule { start: Vec3, end: Vec3, radius: f32 },
    Box { center: Vec3, turn: Quat, half_extents: Vec3 },
}

#[derive(Clone)]
pub(super) struct Body {
    solid: Solid,
    anchor: Anchor,
    /// Whether the host has set it. Until then it is only the effect's placeholder.
    placed: bool,
    /// As the last step left it; `None` if it is to appear without a sweep.
    last: Option<Solid>,
}

impl Solid {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Sphere { .. } => "sphere",
            Self::Capsule { .. } => "capsule",
            Self::Box { .. } => "box",
        }
    }

    fn is_on(&self) -> bool {
        match *self {
            Self::Sphere { radius, .. } | Self::Capsule { radius, .. } => radius > 0.0,
            Self::Box { half_extents, .. } => half_extents != Vec3::ZERO,
        }
    }

    fn transform(&mut self, by: Affine3A) {
        match self {
            Self::Sphere { center, .. } => *center = by.transform_point3(*center),
            Self::Capsule { start, end, .. } => {
                [*start, *end] = [*start, *end].map(|it| by.transform_point3(it))
            }
            Self::Box { center, turn, .. } => {
                *center = by.transform_point3(*center);
                *turn = (Quat::from_mat3a(&by.matrix3) * *turn).normalize();
            }
        }
    }
}

impl Body {
    /// As an emitter starts with them.
    pub fn all_of(effect: &Effect) -> Vec<Self> {
        effect.layers.iter().flat_map(Layer::dynamic_colliders).collect()
    }

    /// The `new` ones, of which those that the host had set among the `old` stay where they were.
    pub fn carried_over(old: &[Self], new: &[Self]) -> Vec<Self> {
        let carry = |(index, body): (usize, &Self)| {
            let is_alike = |other: &&Self| other.kind() == body.kind();
            let earlier =
                old.iter().filter(is_alike).nth(new[..index].iter().filter(is_alike).count());
            earlier.filter(|it| it.placed && it.anchor == body.anchor).unwrap_or(body).clone()
        };
        new.iter().enumerate().map(carry).collect()
    }

    pub fn kind(&self) -> &'static str {
        self.solid.kind()
    }

    pub fn set(&mut self, solid: Solid) {
        (self.solid, self.placed) = (solid, true);
    }

    pub fn forget_path(&mut self) {
        self.last = None;
    }

    pub fn rebase(&mut self, new_from_old: Affine3A) {
        let change = match self.anchor {
            Anchor::World => new_from_old,
            Anchor::Origin => Affine3A { translation: Default::default(), ..new_from_old },
            Anchor::Axes => return,
        };
        [&mut self.solid]
            .into_iter()
            .chain(&mut self.last)
            .for_each(|solid| solid.transform(change));
    }

    /// Hands `put` its parameters for a step, in which it makes its move.
    pub fn advance(&mut self, mut put: impl FnMut(&[Vec4])) {
        let last = self.last.unwrap_or(self.solid);
        self.last = (self.placed && self.solid.is_on()).then_some(self.solid);
        match (self.solid, last) {
            (Solid::Sphere { center, radius }, Solid::Sphere { center: from, .. }) => {
                put(&[center.extend(radius), (center - from).extend(0.0)]);
            }
            (
                Solid::Capsule { start, end, radius },
                Solid::Capsule { start: old_start, end: old_end, .. },
            ) => {
                put(&[start, end, start - old_start, end - old_end].map(|it| it.extend(radius)));
            }
            (
                Solid::Box { center, turn, half_extents },
                Solid::Box { center: from, turn: old_turn, .. },
            ) => {
                let [x, y, z] =
                    [0, 1, 2].map(|axis| (turn * Vec3::AXES[axis]).extend(half_extents[axis]));
                let swing = if turn == old_turn {
                    Vec4::ZERO
                } else {
                    axis_and_angle(turn * old_turn.inverse())
                };
                put(&[center.extend(0.0), x, y, z, (center - from).extend(0.0), swing]);
            }
            _ => unreachable!("a body keeps its kind"),
        }
    }
}

impl Layer {
    fn dynamic_colliders(&self) -> impl Iterator<Item = Body> {
        self.modifiers.iter().filter_map(|modifier| {
            let (solid, space) = match modifier {
                Modifier::SphereCollision(it) if it.dynamic => {
                    (Solid::Sphere { center: it.center, radius: it.radius }, it.space)
                }
                Modifier::CapsuleCollision(it) if it.dynamic => {
                    (Solid::Capsule { start: it.start, end: it.end, radius: it.radius }, it.space)
                }
                Modifier::BoxCollision(it) if it.dynamic => (
                    Solid::Box {
                        center: it.center,
                        turn: it.turn(),
                        half_extents: it.half_extents,
                    },
                    it.space,
                ),
                _ => return None,
            };
            Some(Body { solid, anchor: Anchor::of(self, space), placed: false, last: None })
        })
    }
}
