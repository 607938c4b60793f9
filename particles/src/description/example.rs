//! Valid values to start from, for a tool that adds something to an effect.

use super::{Key, Kind, Record, Role, Variant};

impl Key {
    /// A value for this key as JSON text. It is never `null`, and a list has an entry.
    ///
    /// A name that refers to something else (see [`Role`]) is a placeholder for the caller to replace.
    pub fn example(&self) -> String {
        let usual = self.default.as_deref().filter(|json| !matches!(*json, "null" | "[]"));
        self.suggestion.or(usual).map_or_else(|| self.example_of(&self.kind), str::to_owned)
    }

    fn example_of(&self, kind: &Kind) -> String {
        let one = 1f64.clamp(*self.range.start(), *self.range.end()).to_string();
        match kind {
            Kind::Bool => "false".to_owned(),
            Kind::Integer | Kind::Number | Kind::Constant | Kind::Expression => one,
            Kind::Vector(3) if self.role == Role::Direction => "[0, 1, 0]".to_owned(),
            Kind::Vector(3) if self.role == Role::Position => "[0, 0, 0]".to_owned(),
            Kind::Vector(width) => format!("[{}]", vec![one; *width].join(", ")),
            Kind::Text => r#""unnamed""#.to_owned(),
            Kind::Choice(choice) => format!(r#""{}""#, choice.options[0].name),
            Kind::Record(record) => record.example(),
            Kind::OneOf(records) => records[0].example(),
            Kind::Union(union) => union.variants[0].example(),
            Kind::List(entry) => format!("[{}]", self.example_of(entry)),
            Kind::Range(inner) | Kind::Optional(inner) => self.example_of(inner),
            Kind::Any => "{}".to_owned(),
        }
    }
}

impl Record {
    /// An object as JSON text, with the [example](Key::example) of each required key.
    pub fn example(&self) -> String {
        object(None, self)
    }
}

impl Variant {
    /// As [`Record::example`], with its `type`.
    pub fn example(&self) -> String {
        object(Some(format!(r#""type": "{}""#, self.tag)), &self.record)
    }
}

fn object(first: Option<String>, record: &Record) -> String {
    let required = record.keys().iter().filter(|key| key.default.is_none());
    let entries = required.map(|key| format!(r#""{}": {}"#, key.name, key.example()));
    format!("{{ {} }}", first.into_iter().chain(entries).collect::<Vec<_>>().join(", "))
}
