//! Short names for building an [`Expr`]: `velocity() * 0.5 + noise(position())`.

use super::expr::Term;
use super::{Expr, Input, Op};

macro_rules! inputs {
    ($($function:ident => $input:ident,)*) => {$(
        #[doc = concat!("Reads [`Input::", stringify!($input), "`].")]
        pub fn $function() -> Expr {
            Input::$input.into()
        }
    )*};
}

inputs! {
    position => Position, velocity => Velocity, age => Age, lifetime => Lifetime, life => Life,
    size => Size, rotation => Rotation, color => Color, alpha => Alpha, custom => Custom,
    stuck => Stuck, time => Time, dt => Dt, emitter_position => EmitterPosition, emitter_random => EmitterRandom,

    emitter_velocity => EmitterVelocity, emitter_x => EmitterX, emitter_y => EmitterY,
    emitter_z => EmitterZ, index => Index, aspect => Aspect, shape_uv => ShapeUv,
    contact_normal => ContactNormal, in_contact => InContact,
}

macro_rules! operations {
    ($($function:ident($($argument:ident),*) => $op:ident,)*) => {$(
        #[doc = concat!("Applies [`Op::", stringify!($op), "`].")]
        pub fn $function($($argument: impl Into<Expr>),*) -> Expr {
            Expr::apply(Op::$op, [$($argument.into()),*])
        }
    )*};
}

operations! {
    less(a, b) => Less, greater(a, b) => Greater, select(condition, yes, no) => Select,
    min(a, b) => Min, max(a, b) => Max, clamp(x, low, high) => Clamp, mix(a, b, t) => Mix,
    sin(x) => Sin, cos(x) => Cos, length(v) => Length, normalize(v) => Normalize,
    dot(a, b) => Dot, cross(a, b) => Cross, x(v) => X, y(v) => Y, z(v) => Z,
    vec2(x, y) => Vec2, vec3(x, y, z) => Vec3, vec4(x, y, z, w) => Vec4, random(channel) => Random,
    step_random(channel) => StepRandom, noise(point) => Noise, curl_noise(point) => CurlNoise,
    sdf(point) => Sdf, sdf_gradient(point) => SdfGradient,
}

/// Reads one of the effect's properties.
pub fn property(name: impl Into<String>) -> Expr {
    Expr::of(Term::Property(name.into()), None)
}

/// Reads a local variable, from an earlier [`Action::define`](crate::Action::define).
pub fn variable(name: impl Into<String>) -> Expr {
    Expr::of(Term::Variable(name.into()), None)
}

/// Samples one of the effect's curves at a scalar.
pub fn curve(name: impl Into<String>, at: impl Into<Expr>) -> Expr {
    Expr::of(Term::Curve(name.into()), Some(at.into()))
}

/// Samples one of the host's textures at a vec2, from 0 at its top left to 1.
pub fn texture(name: impl Into<String>, at: impl Into<Expr>) -> Expr {
    Expr::of(Term::Texture(name.into()), Some(at.into()))
}
