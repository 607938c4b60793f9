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
        "Height as a multiple of what `size` gives." Aspect = "aspect", SCALAR;
        "Anticlockwise, as the camera sees a sprite." Rotation = "rotation", SCALAR ["rad"];
        "Linear RGBA." Color = "color", VEC4;
        "The colour's last component." Alpha = "alpha", SCALAR;
        "Four numbers that start at zero and that only expressions use." Custom = "custom", VEC4;
    }
    read_only {
        "Age over lifetime." Life = "life", SCALAR;
        "Whether a collider holds the particle." Stuck = "stuck", Bool;
        "The emitter's time at the end of the step, or at the birth or death in a graph for those."
        Time = "time", SCALAR ["s"];
        "The part of the step that the particle has lived. Only a modifier has it." Dt = "dt", SCALAR ["s"];
        "Where the emitter is, in the world." EmitterPosition = "emitter_position", VEC3 ["m"];
        "How the emitter moves, in the world." EmitterVelocity = "emitter_velocity", VEC3 ["m/s"];
        "The emitter's X axis in the world, as long as its scale." EmitterX = "emitter_x", VEC3;
        "The emitter's Y axis in the world, as long as its scale." EmitterY = "emitter_y", VEC3;
        "The emitter's Z axis in the world, as long as its scale." EmitterZ = "emitter_z", VEC3;
        "A random number from 0 to 1 that all of an emitter's particles share. The emitter's seed chooses it."
        EmitterRandom = "emitter_random", SCALAR;
        "The order of its birth in its emitter's layer, from 0. The children of one step are numbered parent by parent." Index = "index", SCALAR;
        "The texture coordinates of its birthplace on a `mesh` shape. On other shapes, zero."
        ShapeUv = "shape_uv", VEC2;
        "The normal of the last surface that it touched in this step, or zero. A modifier has it after a collider, and `on_spawn` has that of the contact that bore a child."
        ContactNormal = "contact_normal", VEC3;
        "Whether `contact_normal` is not zero." InContact = "in_contact", Bool;
    }
}

impl Input {
    pub(crate) fn kind(self) -> Type {
        INPUTS[self as usize].value_type
    }
}

/// A set of inputs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Inputs(u64);

impl Inputs {
    pub fn only(input: Input) -> Self {
        Self(1 << input as u32)
    }

    pub fn has(self, input: Input) -> bool {
        self.0 & Self::only(input).0 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// When a graph runs, which decides what it can read.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub stage: Stage,
    /// Whether a contact can have come before it.
    pub has_contact: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Birth,
    Step,
    Death,
}

impl Moment {
    /// Why `input` would have no meaning.
    pub fn lacks(self, input: Input) -> Option<&'static str> {
        match (input, self.stage) {
            (Input::Dt, Stage::Birth | Stage::Death) => {
                Some("this graph runs once, and has no step")
            }
            (Input::ContactNormal | Input::InContact, stage) if !self.has_contact => {
                Some(match stage {
                    Stage::Birth => "no contact bears this layer's particles",
                    Stage::Step => "no collider comes before this in the layer's `modifiers`",
                    Stage::Death => "the layer has no collider",
                })
            }
            _ => None,
        }
    }
}
