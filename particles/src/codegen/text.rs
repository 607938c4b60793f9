//! Numbers and functions as WGSL text.

use glam::{Vec2, Vec3, Vec4};

use crate::effect::{Range, Space};

pub(super) trait Literal {
    fn wgsl(&self) -> String;
}

impl Literal for f32 {
    fn wgsl(&self) -> String {
        if self.is_sign_negative() { format!("({self:?}f)") } else { format!("{self:?}f") }
    }
}

impl Literal for [f32] {
    fn wgsl(&self) -> String {
        match self {
            [scalar] => scalar.wgsl(),
            _ => {
                let parts: Vec<_> = self.iter().map(|number| format!("{number:?}f")).collect();
                format!("vec{}f({})", self.len(), parts.join(", "))
            }
        }
    }
}

macro_rules! vector_literals {
    ($($vector:ty),*) => {$(
        impl Literal for $vector {
            fn wgsl(&self) -> String {
                self.to_array().wgsl()
            }
        }
    )*};
}

vector_literals!(Vec2, Vec3, Vec4);

/// A value drawn from `range` with a channel of the particle's stable random numbers.
pub(super) fn drawn(range: Range, channel: &str) -> String {
    if range.min == range.max {
        return range.min.wgsl();
    }
    format!("mix({}, {}, random({channel}))", range.min.wgsl(), range.max.wgsl())
}

/// A point of `space`, in the world.
pub(super) fn placed(point: &str, space: Space) -> String {
    match space {
        Space::World => point.to_owned(),
        Space::Emitter => format!("(emitter.origin + {point})"),
    }
}

/// `head { lines }`, indented, with a blank line before it.
pub(super) fn block(head: &str, lines: impl IntoIterator<Item = String>) -> String {
    let mut text = format!("\n{head}{}{{\n", if head.is_empty() { "" } else { " " });
    for line in lines {
        line.lines().filter(|line| !line.is_empty()).for_each(|line| {
            text.extend(["    ", line, "\n"]);
        });
    }
    text + "}\n"
}
