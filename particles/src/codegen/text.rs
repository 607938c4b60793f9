//! Numbers and functions as WGSL text.

use glam::{Vec2, Vec3, Vec4};

use super::source::{either, number};
use crate::effect::Range;

/// One of the effect's numbers, marked for a [`Source`](super::source::Source).
pub(super) trait Literal {
    fn wgsl(&self) -> String;
}

impl Literal for f32 {
    fn wgsl(&self) -> String {
        number(self, 'f')
    }
}

impl Literal for u32 {
    fn wgsl(&self) -> String {
        number(self, 'u')
    }
}

impl Literal for [f32] {
    fn wgsl(&self) -> String {
        match self {
            [scalar] => scalar.wgsl(),
            _ => {
                let parts: Vec<_> = self.iter().map(Literal::wgsl).collect();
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
    let [min, max] = [range.min, range.max].map(|it| it.wgsl());
    let mix = format!("mix({min}, {max}, random({channel}))");
    // A mix of equal numbers is not always that number.
    either(
        if range.min == range.max { &min } else { &mix },
        &format!("select({mix}, {min}, {min} == {max})"),
    )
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

/// The lines that leave in `value` a curve at `at`, as a chain of blends from each key to the next.
pub(super) fn curve(keys: &[(f32, String)], at: &str) -> Vec<String> {
    let first = keys.first().map(|(_, value)| format!("var value = {value};"));
    let blends = keys.windows(2).map(|pair| {
        let (start, (end, value)) = (pair[0].0, &pair[1]);
        let rate = (1.0 / (end - start).max(1e-7)).wgsl();
        format!("value = mix(value, {value}, saturate(({at} - {}) * {rate}));", start.wgsl())
    });
    first.into_iter().chain(blends).collect()
}
