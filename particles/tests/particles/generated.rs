//! The files that are made from the description: the JSON Schema and the manual's tables.

use std::collections::BTreeMap;

use particles::Effect;
use particles::description::{Description, Key, Kind, Port, Record, Role, Union};

const REWRITE: &str = "FOXRAIN_REWRITE=1 cargo test -p particles --test particles generated::";
const TABLE_START: &str = "<!-- table: ";
const TABLE_END: &str = "<!-- end -->";

fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn assert_current(path: &str, expected: &str) {
    if std::env::var_os("FOXRAIN_REWRITE").is_some() {
        std::fs::write(path, expected).unwrap();
    }
    assert!(read(path) == expected, "{path} differs from the description; run\n{REWRITE}");
}

#[test]
fn the_committed_schema_is_the_descriptions() {
    assert_current("effect.schema.json", &Effect::description().json_schema().unwrap());
}

#[test]
fn the_manuals_tables_are_the_descriptions() {
    let path = "../docs/effect-files.md";
    let (manual, mut tables) = (read(path), tables(&Effect::description()));
    let mut parts = manual.split(TABLE_START);
    let mut expected = parts.next().unwrap().to_owned();
    for part in parts {
        let name = part.split_once(" -->").unwrap().0;
        let table = tables.remove(name).unwrap_or_else(|| panic!("no table is left for {name}"));
        let after = part.split_once(TABLE_END).unwrap().1;
        expected += &format!("{TABLE_START}{name} -->\n{table}\n{TABLE_END}{after}");
    }
    if let Some(name) = tables.keys().next() {
        panic!("{path} needs the lines `{TABLE_START}{name} -->` and `{TABLE_END}`");
    }
    assert_current(path, &expected);
}

/// Markdown tables by name.
type Tables = BTreeMap<String, String>;

fn tables(description: &Description) -> Tables {
    let mut tables = Tables::new();
    add_tables(&mut tables, &Kind::Record(description.file.clone()));

    let inputs = description.inputs.iter().map(|input| {
        let unit = input.unit.map(|unit| format!(", in {unit}")).unwrap_or_default();
        let writable = if input.writable { "Yes" } else { "No" };
        row(&[&code(input.name), &format!("{}{unit}", input.value_type), writable, input.help])
    });
    tables.insert("inputs".into(), table(&["Input", "Type", "Attribute", "Meaning"], inputs));

    let port = |port: Port| if port == Port::Numbers { "numbers".into() } else { port.to_string() };
    let operations = description.operations.iter().map(|operation| {
        let runs = operation.parameters.chunk_by(|a, b| a.port == b.port).map(|run| {
            let names: Vec<_> = run.iter().map(|parameter| code(parameter.name)).collect();
            format!("{}: {}", names.join(", "), port(run[0].port))
        });
        let takes = runs.collect::<Vec<_>>().join("; ");
        row(&[&code(operation.name), &takes, &port(operation.result), operation.help])
    });
    tables
        .insert("operations".into(), table(&["Operation", "Takes", "Gives", "Result"], operations));
    tables
}

/// Adds the tables of `kind` and of all that it holds.
fn add_tables(tables: &mut Tables, kind: &Kind) {
    let mut added: Vec<&Record> = Vec::new();
    match kind.innermost() {
        Kind::Record(record) => {
            let rows = record.keys().iter().map(|key| key_row(&[], key));
            tables.insert(record.name.into(), table(&["Key", "Value", "Default", "Meaning"], rows));
            added.push(record);
        }
        Kind::OneOf(forms) => {
            forms.iter().for_each(|form| add_tables(tables, &Kind::Record(form.clone())));
        }
        Kind::Union(union) => {
            for (name, table) in union_tables(union) {
                if tables.insert(name, table).is_some() {
                    return;
                }
            }
            added.extend(union.variants.iter().map(|variant| &variant.record));
        }
        _ => {}
    }
    added.iter().flat_map(|record| record.keys()).for_each(|key| add_tables(tables, &key.kind));
}

/// One for each group, with a row for each variant and then one for each of its keys.
fn union_tables(union: &Union) -> impl Iterator<Item = (String, String)> {
    union.variants.chunk_by(|a, b| a.group == b.group).map(|variants| {
        let rows = variants.iter().flat_map(|variant| {
            let mut help = variant.record.help.clone();
            help.extend(variant.aliases.iter().map(|alias| format!(" Also read as `{alias}`.")));
            let keys = variant.record.keys().iter().map(|key| key_row(&[""], key));
            [row(&[&code(variant.tag), "", "", "", &help])].into_iter().chain(keys)
        });
        let group = variants[0].group.map(|group| format!(", {group}")).unwrap_or_default();
        let headings = ["`type`", "Key", "Value", "Default", "Meaning"];
        (format!("{}{group}", union.name), table(&headings, rows))
    })
}

fn key_row(before: &[&str], key: &Key) -> String {
    let default = key.default.as_deref().map_or("Required".into(), code);
    let mut help = key.help.clone();
    // `space` is explained once, in prose, since so many modifiers have it.
    if let Kind::Choice(choice) = &key.kind
        && own_table(choice.name).is_none()
        && choice.name != "Space"
    {
        help.extend(choice.options.iter().map(|it| format!("<br>`{}`: {}", it.name, it.help)));
    }
    row(&[before, &[&code(key.name), &value(key), &default, &help]].concat())
}

fn own_table(choice: &str) -> Option<&'static str> {
    match choice {
        "Attribute" => Some("An attribute"),
        "Input" => Some("An input"),
        "Op" => Some("An operation"),
        _ => None,
    }
}

/// A key's form, range and unit.
fn value(key: &Key) -> String {
    let mut words = vec![form(key, &key.kind)];
    match (*key.range.start(), *key.range.end()) {
        (-1e9, 1e9) => {}
        (least, 1e9) => words.push(format!("{least} or more")),
        (least, most) if least == most => return least.to_string(),
        (least, most) => words.push(format!("{least} to {most}")),
    }
    words.extend(key.unit.map(|unit| format!("in {unit}")));
    words.extend((key.min_entries > 0).then(|| format!("at least {}", key.min_entries)));
    words.extend(key.max_entries.map(|most| format!("at most {most}")));
    if let Role::Port(port) = key.role {
        words.push(format!("giving {}{port}", if port == Port::Attribute { "" } else { "a " }));
    }
    words.join(", ")
}

fn form(key: &Key, kind: &Kind) -> String {
    match kind {
        Kind::Bool => "`true` or `false`".into(),
        Kind::Integer => "Whole number".into(),
        Kind::Number => "Number".into(),
        Kind::Vector(_) if key.role == Role::Direction => "Direction".into(),
        Kind::Vector(_) if key.role == Role::Color => "Colour".into(),
        Kind::Vector(width) => format!("{width} numbers"),
        Kind::Constant => "A number, or 2 to 4".into(),
        Kind::Text => "String".into(),
        Kind::Range(end) => format!("{} or `[min, max]`", form(key, end)),
        Kind::Choice(choice) => own_table(choice.name).map_or_else(
            || choice.options.iter().map(|it| code(it.name)).collect::<Vec<_>>().join(", "),
            str::to_owned,
        ),
        Kind::Record(Record { name, .. }) | Kind::Union(Union { name, .. }) => (*name).into(),
        Kind::OneOf(forms) => forms.iter().map(|it| it.name).collect::<Vec<_>>().join(" or "),
        Kind::List(entry) => format!("List of {}", form(key, entry)),
        Kind::Optional(inner) => form(key, inner),
        Kind::Expression => "Expression".into(),
        Kind::Any => "Any JSON".into(),
        other => panic!("the manual has no words for {other:?}"),
    }
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

fn row(cells: &[&str]) -> String {
    let cells = cells.iter().map(|cell| cell.replace('|', "\\|").replace("\n\n", " "));
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

fn table(headings: &[&str], rows: impl Iterator<Item = String>) -> String {
    format!("\n{}{}|\n{}", row(headings), "|---".repeat(headings.len()), rows.collect::<String>())
}
