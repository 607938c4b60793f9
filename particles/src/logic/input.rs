//! What expressions read and write.

use super::Type;
use crate::json::choice;

macro_rules! inputs {
    (
        writable { $($doc:literal $attribute:ident = $name:literal, $kind:ident;)* }
        read_only { $($other_doc:literal $other:ident = $other_name:literal, $other_kind:ident;)* }
    ) => {
        choice! {
            /// What an action can write.
            pub enum Attribute { $(#[doc = $doc] $attribute = $name,)* }
        }

        choice! {
            /// What an expression can read.
            pub enum Input {
                $(#[doc = $doc] $attribute = $name,)*
                $(#[doc = $other_doc] $other = $other_name,)*
            }
        }

        impl Attribute {
            /// The input that reads it.
            pub(crate) fn input(self) -> Input {
                match self { $(Self::$attribute => Input::$attribute,)* }
            }
        }

        impl Input {
            pub(crate) fn kind(self) -> Type {
                match self { $(Self::$attribute => Type::$kind,)* $(Self::$other => Type::$other_kind,)* }
            }
        }
    };
}

inputs! {
    writable {
        "A vec3, in the world." Position = "position", VEC3;
        "A vec3, in m/s." Velocity = "velocity", VEC3;
        "Seconds since birth." Age = "age", SCALAR;
        "The age at which the particle dies." Lifetime = "lifetime", SCALAR;
        "A scalar, in metres." Size = "size", SCALAR;
        "A scalar, in radians." Rotation = "rotation", SCALAR;
        "Linear RGBA, as a vec4." Color = "color", VEC4;
        "The colour's last component." Alpha = "alpha", SCALAR;
        "A vec4 that starts at zero and that only expressions use." Custom = "custom", VEC4;
    }
    read_only {
        "Age over lifetime." Life = "life", SCALAR;
        "A condition: whether a collider holds the particle." Stuck = "stuck", Bool;
        "The emitter's time at the end of the step." Time = "time", SCALAR;
        "The part of the step that the particle has lived." Dt = "dt", SCALAR;
        "A vec3, in the world." EmitterPosition = "emitter_position", VEC3;
    }
}
