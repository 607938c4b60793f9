//! What expressions read and write.

use crate::description::{self, Type, choice};

macro_rules! inputs {
    (
        writable {$(
            $doc:literal $attribute:ident = $name:literal, $kind:ident $([$unit:literal])?;
        )*}
        read_only {$(
            $other_doc:literal
            $other:ident = $other_name:literal, $other_kind:ident $([$other_unit:literal])?;
        )*}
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

        /// In the order of [`Input`]'s variants.
        pub(crate) static INPUTS: &[description::Input] = &[
            $(describe($name, $doc, Type::$kind, &[$($unit)?], true),)*
            $(describe($other_name, $other_doc, Type::$other_kind, &[$($other_unit)?], false),)*
        ];

        impl Attribute {
            /// The input that reads it.
            pub(crate) fn input(self) -> Input {
                match self { $(Self::$attribute => Input::$attribute,)* }
            }
        }
    };
}

const fn describe(
    name: &'static str,
    help: &'static str,
    value_type: Type,
    unit: &[&'static str],
    writable: bool,
) -> description::Input {
    description::Input { name, help, value_type, unit: unit.first().copied(), writable }
}

inputs! {
    writable {
        "Where the particle is, in the world." Position = "position", VEC3 ["m"];
        "How it moves, in the world." Velocity = "velocity", VEC3 ["m/s"];
        "The time since its birth." Age = "age", SCALAR ["s"];
        "The age at which it dies." Lifetime = "lifetime", SCALAR ["s"];
        "A sprite's width." Size = "size", SCALAR ["m"];
        "Anticlockwise, as the camera sees a sprite." Rotation = "rotation", SCALAR ["rad"];
        "Linear RGBA." Color = "color", VEC4;
        "The colour's last component." Alpha = "alpha", SCALAR;
        "Four numbers that start at zero and that only expressions use." Custom = "custom", VEC4;
    }
    read_only {
        "Age over lifetime." Life = "life", SCALAR;
        "Whether a collider holds the particle." Stuck = "stuck", Bool;
        "The emitter's time at the end of the step." Time = "time", SCALAR ["s"];
        "The part of the step that the particle has lived." Dt = "dt", SCALAR ["s"];
        "Where the emitter is, in the world." EmitterPosition = "emitter_position", VEC3 ["m"];
    }
}

impl Input {
    pub(crate) fn kind(self) -> Type {
        INPUTS[self as usize].value_type
    }
}
