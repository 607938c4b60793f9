//! A shader's text with the effect's numbers marked in it.
//!
//! A *baked* shader has them as literals, which the compiler folds. An *editable* one reads them from
//! the layer's uniform, so it stays the same while they change.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hasher};

/// On each side of a number.
const NUMBER: char = '\u{1}';
/// Before, between and after a baked text and its editable counterpart.
const EITHER: char = '\u{2}';
/// In `layer.wgsl`.
const PLACE_OF_TABLE: &str = "    // An editable effect's numbers follow.\n";
const TABLE: &str = "layer.numbers";

/// `suffix` is WGSL's: `f` or `u`.
pub(super) fn number(value: impl Debug, suffix: char) -> String {
    format!("{NUMBER}{value:?}{suffix}{NUMBER}")
}

/// For code that a number's value can shorten. The `editable` form must serve every value.
pub(super) fn either(baked: &str, editable: &str) -> String {
    format!("{EITHER}{baked}{EITHER}{editable}{EITHER}")
}

pub(crate) struct Source(pub(super) String);

enum Piece<'a> {
    Text(&'a str),
    Number(&'a str),
}

impl Source {
    fn pieces(&self, editable: bool) -> impl Iterator<Item = Piece<'_>> {
        let left_out = if editable { 1 } else { 2 };
        let parts = self.0.split(EITHER).enumerate().filter(move |(nth, _)| nth % 3 != left_out);
        let pieces = parts.flat_map(|(_, part)| part.split(NUMBER).enumerate());
        pieces.map(|(nth, text)| if nth % 2 == 0 { Piece::Text(text) } else { Piece::Number(text) })
    }

    /// The bits of its numbers, as the editable shader reads them.
    pub fn numbers(&self) -> Vec<u32> {
        let bits = self.pieces(true).filter_map(|piece| match piece {
            Piece::Number(text) => match text.split_at(text.len() - 1) {
                (digits, "u") => digits.parse().ok(),
                (digits, _) => digits.parse().ok().map(f32::to_bits),
            },
            Piece::Text(_) => None,
        });
        bits.collect()
    }

    /// Equal where [`Self::wgsl`] is, and quicker.
    pub fn key(&self, first_quad: Option<usize>) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write_usize(first_quad.unwrap_or(usize::MAX));
        for piece in self.pieces(first_quad.is_some()) {
            hasher.write(match piece {
                Piece::Number(text) if first_quad.is_some() => &text.as_bytes()[text.len() - 1..],
                Piece::Number(text) | Piece::Text(text) => text.as_bytes(),
            });
        }
        hasher.finish()
    }

    /// Editable, if it is given the quad of the layer's table at which its numbers begin.
    pub fn wgsl(&self, first_quad: Option<usize>) -> String {
        let (mut text, mut word) = (String::new(), 4 * first_quad.unwrap_or(0));
        for piece in self.pieces(first_quad.is_some()) {
            match piece {
                Piece::Number(literal) if first_quad.is_some() => {
                    let bits = format!("{TABLE}[{}].{}", word / 4, ["x", "y", "z", "w"][word % 4]);
                    text += &if literal.ends_with('u') {
                        bits
                    } else {
                        format!("bitcast<f32>({bits})")
                    };
                    word += 1;
                }
                Piece::Number(literal) if literal.starts_with('-') => {
                    text.extend(["(", literal, ")"])
                }
                Piece::Number(plain) | Piece::Text(plain) => text += plain,
            }
        }
        if first_quad.is_none() {
            return text;
        }
        let table = format!("    @align(16) numbers: array<vec4u, {}>,\n", word.div_ceil(4).max(1));
        inline_constants(&text.replacen(PLACE_OF_TABLE, &table, 1))
    }
}

/// A `const` cannot read a buffer, so the value of each that would takes the place of its name.
fn inline_constants(text: &str) -> String {
    fn definition(line: &str) -> Option<(&str, &str)> {
        let definition = line.strip_prefix("const ")?.strip_suffix(";\n")?.split_once(" = ");
        definition.filter(|(_, value)| value.contains(TABLE))
    }
    let lines = || text.split_inclusive('\n');
    let values: HashMap<_, _> = lines().filter_map(definition).collect();
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut inlined = String::with_capacity(text.len());
    for line in lines().filter(|line| definition(line).is_none()) {
        for word in line.split_inclusive(|letter| !is_in_name(letter)) {
            let name = word.trim_end_matches(|letter| !is_in_name(letter));
            match values.get(name) {
                Some(value) => inlined.extend(["(", value, ")", &word[name.len()..]]),
                None => inlined += word,
            }
        }
    }
    inlined
}
