//! Skeletal animation on the CPU.

mod clip;
mod cross_fade;
mod figure;
mod gait;
mod rig;
mod skeleton;
mod stride;

pub(crate) use clip::{Channel, Interpolation, Property};
pub use clip::{Clip, ClipSample};
pub use cross_fade::CrossFade;
pub use figure::{Figure, Footing};
pub use gait::Gait;
pub use rig::Rig;
pub use skeleton::Pose;
pub(crate) use skeleton::{Skeleton, Transform};
