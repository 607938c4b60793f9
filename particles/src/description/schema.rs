//! The table as a JSON Schema. It is draft 7, the newest that all the usual text editors know.

use std::collections::BTreeMap;

use super::{Description, Key, Kind, Record, Role, Union};
use crate::error::Result;
use crate::json::Value;

/// The keywords of one schema, in order.
type Keywords = Vec<(&'static str, Value)>;

impl Description {
    /// The text of a JSON Schema for effect files: the crate's `effect.schema.json`.
    ///
    /// It checks each key on its own, in lower case. Rules between keys and the types of
    /// expressions are left to loading.
    pub fn json_schema(&self) -> Result<String> {
        let mut writer = Writer { description: self, definitions: BTreeMap::new() };
        let mut top = vec![
            ("$schema", "http://json-schema.org/draft-07/schema#".into()),
            ("title", "A particle effect".into()),
        ];
        top.extend(writer.record(&self.file, false)?);
        top.push(("definitions", Value::object(writer.definitions)));
        Value::object(top).to_file()
    }
}

struct Writer<'a> {
    description: &'a Description,
    definitions: BTreeMap<&'static str, Value>,
}

impl Writer<'_> {
    /// A reference to the definition `name`, which `define` gives if it is the first.
    fn reference(
        &mut self,
        name: &'static str,
        define: impl FnOnce(&mut Self) -> Result<Keywords>,
    ) -> Result<Keywords> {
        if !self.definitions.contains_key(name) {
            // Entered first, since a definition may refer to itself.
            self.definitions.insert(name, Value::Null);
            let definition = Value::object(define(self)?);
            self.definitions.insert(name, definition);
        }
        // Draft 7 ignores whatever stands beside a bare `$ref`.
        Ok(vec![("allOf", Value::List(vec![link(name)]))])
    }

    fn record(&mut self, record: &Record, has_type: bool) -> Result<Keywords> {
        let mut properties = Vec::from_iter(has_type.then_some(("type", Value::Bool(true))));
        for key in record.keys() {
            let unit = key.unit.map(|unit| format!(" Unit: {unit}.")).unwrap_or_default();
            let mut keywords = vec![("description", Value::Text(format!("{}{unit}", key.help)))];
            keywords.extend(self.value(key, &key.kind)?);
            if let Some(default) = &key.default {
                keywords.push(("default", Value::parse(default)?));
            }
            properties.push((key.name, Value::object(keywords)));
        }
        let required = record.keys().iter().filter(|key| key.default.is_none());
        Ok(vec![
            ("description", record.help.as_str().into()),
            ("type", "object".into()),
            ("properties", Value::object(properties)),
            ("required", required.map(|key| key.name).collect()),
            ("additionalProperties", Value::Bool(false)),
        ])
    }

    /// Branches on `type`, so that a mistake is reported against that variant alone.
    fn union(&mut self, union: &Union) -> Result<Keywords> {
        let (mut tags, mut branches) = (Vec::new(), Vec::new());
        for variant in &union.variants {
            let names = || [variant.tag].into_iter().chain(variant.aliases.iter().copied());
            tags.extend(names().map(|name| (name, variant.record.help.as_str())));
            let is_variant = vec![
                ("properties", Value::object([("type", one_of(names()))])),
                ("required", Value::from_iter(["type"])),
            ];
            branches.push(branch(is_variant, self.record(&variant.record, true)?));
        }
        Ok(vec![
            ("description", union.help.as_str().into()),
            ("type", "object".into()),
            ("properties", Value::object([("type", Value::object(names_with_help(tags)))])),
            ("required", Value::from_iter(["type"])),
            ("allOf", Value::List(branches)),
        ])
    }

    fn value(&mut self, key: &Key, kind: &Kind) -> Result<Keywords> {
        Ok(match kind {
            Kind::Bool => of_type("boolean"),
            Kind::Integer => number("integer", key),
            Kind::Number => number("number", key),
            Kind::Vector(width) => vector(key, *width),
            Kind::Constant => any_of([number("number", key), list(number("number", key), 2, 4)]),
            Kind::Text => of_type("string"),
            Kind::Range(end) => {
                let end = self.value(key, end)?;
                any_of([end.clone(), list(end, 2, 2)])
            }
            Kind::Choice(choice) => self.reference(choice.name, |_| {
                Ok(names_with_help(choice.options.iter().map(|it| (it.name, &*it.help)).collect()))
            })?,
            Kind::Record(record) => self.reference(record.name, |it| it.record(record, false))?,
            Kind::Union(union) => self.reference(union.name, |it| it.union(union))?,
            Kind::OneOf(records) => {
                let form = |record: &Record| self.value(key, &Kind::Record(record.clone()));
                any_of(records.iter().map(form).collect::<Result<Vec<_>>>()?)
            }
            Kind::List(entry) => {
                let mut keywords = of_type("array");
                keywords.push(("items", Value::object(self.value(key, entry)?)));
                keywords
                    .extend((key.min_entries > 0).then(|| ("minItems", key.min_entries.into())));
                keywords.extend(key.max_entries.map(|most| ("maxItems", most.into())));
                keywords
            }
            // Unlike `anyOf`, this reports a mistake inside the value at its own place.
            Kind::Optional(inner) => vec![
                ("if", Value::object(of_type("null"))),
                ("else", Value::object(self.value(key, inner)?)),
            ],
            Kind::Expression => self.reference("Expr", |it| it.expression(key))?,
            Kind::Any => Vec::new(),
        })
    }

    /// Branches on the value's form, so that a validator visits each argument once.
    fn expression(&mut self, key: &Key) -> Result<Keywords> {
        let Description { inputs, operations, .. } = self.description;
        let starts_with = |first: Value| {
            vec![
                ("type", "array".into()),
                ("minItems", 1.into()),
                ("items", Value::List(vec![first])),
            ]
        };
        let mut by_length = BTreeMap::<_, Vec<_>>::new();
        for operation in *operations {
            by_length.entry(1 + operation.parameters.len()).or_default().push(operation.name);
        }
        let lengths = by_length.into_iter().map(|(length, names)| {
            let exactly = vec![("minItems", length.into()), ("maxItems", length.into())];
            branch(starts_with(one_of(names)), exactly)
        });
        let operation = names_with_help(operations.iter().map(|it| (it.name, it.help)).collect());
        let call = vec![
            ("items", Value::List(vec![Value::object(operation)])),
            ("additionalItems", link("Expr")),
            ("allOf", lengths.collect()),
        ];
        let named = |(kind, is_sampled): (&'static str, bool)| {
            let name = (kind, Value::object(of_type("string")));
            let keys =
                Vec::from_iter([name].into_iter().chain(is_sampled.then(|| ("at", link("Expr")))));
            vec![
                ("type", "object".into()),
                ("required", keys.iter().map(|key| key.0).collect()),
                ("properties", Value::object(keys)),
                ("additionalProperties", Value::Bool(false)),
            ]
        };
        let named = [("property", false), ("variable", false), ("curve", true), ("texture", true)]
            .map(named);
        let input = names_with_help(inputs.iter().map(|it| (it.name, it.help)).collect());
        Ok(vec![
            ("if", Value::object(starts_with(Value::object(of_type("string"))))),
            ("then", Value::object(call)),
            (
                "else",
                Value::object(any_of(
                    [self.value(key, &Kind::Constant)?, input].into_iter().chain(named),
                )),
            ),
        ])
    }
}

fn link(definition: &str) -> Value {
    Value::object([("$ref", Value::Text(format!("#/definitions/{definition}")))])
}

fn of_type(name: &str) -> Keywords {
    vec![("type", name.into())]
}

fn any_of(forms: impl IntoIterator<Item = Keywords>) -> Keywords {
    vec![("anyOf", forms.into_iter().map(Value::object).collect())]
}

fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Value {
    Value::object([("enum", Value::from_iter(names))])
}

fn branch(condition: Keywords, then: Keywords) -> Value {
    Value::object([("if", Value::object(condition)), ("then", Value::object(then))])
}

/// `enumDescriptions` is an extension that Visual Studio Code shows, and validators ignore.
fn names_with_help(options: Vec<(&str, &str)>) -> Keywords {
    vec![
        ("enum", options.iter().map(|option| option.0).collect()),
        ("enumDescriptions", options.iter().map(|option| option.1).collect()),
    ]
}

fn number(type_name: &str, key: &Key) -> Keywords {
    vec![
        ("type", type_name.into()),
        ("minimum", (*key.range.start()).into()),
        ("maximum", (*key.range.end()).into()),
    ]
}

fn list(entry: Keywords, fewest: usize, most: usize) -> Keywords {
    vec![
        ("type", "array".into()),
        ("items", Value::object(entry)),
        ("minItems", fewest.into()),
        ("maxItems", most.into()),
    ]
}

fn vector(key: &Key, width: usize) -> Keywords {
    let mut keywords = list(number("number", key), width, width);
    match key.role {
        Role::Direction => {
            let zero = Value::from_iter(vec![0.0; width]);
            keywords.push(("not", Value::object([("const", zero)])));
        }
        Role::Color => {
            let mut channels = vec![Value::Bool(true); width - 1];
            channels.push(Value::object([("maximum", 1.into())]));
            let alpha = Value::object([("items", Value::List(channels))]);
            keywords.push(("allOf", Value::List(vec![alpha])));
        }
        _ => {}
    }
    keywords
}
