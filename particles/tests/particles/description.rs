//! The description of the format, held against what loading really does.

use std::collections::HashSet;

use particles::description::{Key, Kind, Port, Record, Role, Type};
use particles::{Effect, Error};

use crate::rig::{Value, assert_refused, json, layer, parse};

/// One key, at its example in an effect that was built from the description alone.
struct Sample {
    key: &'static Key,
    file: Value,
    /// The JSON pointer of the object that has the key.
    object: String,
    /// The key's place, as errors give it.
    place: String,
}

impl Sample {
    fn example(&self) -> Value {
        serde_json::from_str(&self.key.example()).unwrap()
    }

    /// The file with the key at `value`, or without the key.
    fn file_with(&self, value: Option<Value>) -> Value {
        let mut file = self.file.clone();
        let object = file.pointer_mut(&self.object).unwrap().as_object_mut().unwrap();
        match value {
            Some(value) => object.insert(self.key.name.to_owned(), value),
            None => object.remove(self.key.name),
        };
        file
    }

    fn load_with(&self, value: Option<Value>) -> Result<Effect, Error> {
        Effect::from_json(&self.file_with(value).to_string())
    }

    /// What loading says of this key's own value, if anything.
    fn complaint(&self, value: Option<Value>) -> Option<String> {
        match self.load_with(value) {
            Err(Error::InvalidValue { place, problem, .. }) if place.starts_with(&self.place) => {
                Some(problem)
            }
            _ => None,
        }
    }
}

#[derive(Default)]
struct Walk {
    samples: Vec<Sample>,
    unions: HashSet<&'static str>,
}

impl Walk {
    fn record(&mut self, record: &Record, file: &Value, object: &str, place: &str) {
        for key in record.keys() {
            let place = format!("{place}.{}", key.name).trim_start_matches('.').to_owned();
            let mut sample =
                Sample { key, file: file.clone(), object: object.to_owned(), place: place.clone() };
            sample.file = sample.file_with(Some(sample.example()));
            self.kind(&key.kind, &sample.file, &format!("{object}/{}", key.name), &place);
            self.samples.push(sample);
        }
    }

    fn kind(&mut self, kind: &Kind, file: &Value, pointer: &str, place: &str) {
        let forms: Vec<_> = match kind {
            Kind::Optional(inner) => return self.kind(inner, file, pointer, place),
            Kind::List(entry) => {
                return self.kind(entry, file, &format!("{pointer}/0"), &format!("{place}[0]"));
            }
            Kind::Record(record) => vec![(record, record.example())],
            Kind::OneOf(records) => records.iter().map(|it| (it, it.example())).collect(),
            Kind::Union(union) if self.unions.insert(union.name) => {
                union.variants.iter().map(|it| (&it.record, it.example())).collect()
            }
            _ => return,
        };
        for (record, example) in forms {
            let mut file = file.clone();
            *file.pointer_mut(pointer).unwrap() = serde_json::from_str(&example).unwrap();
            self.record(record, &file, pointer, place);
        }
    }
}

/// Supplies what the examples' placeholders refer to, and what their help says that they need.
fn complete(file: &mut Value) {
    if file["sdf"].is_null() {
        file["sdf"] = json!({ "type": "grid" });
    }
    if file["properties"].is_null() {
        file["properties"] = json!([{ "name": "unnamed", "value": 1 }]);
    }
    let render = &mut file["layers"][0]["render"];
    render["texture"] = "unnamed".into();
    if render.get("mesh").is_some() {
        render["geometry"] = "mesh".into();
    }
    if render.get("alpha_cutoff").is_some() {
        render["blend"] = "opaque".into();
    }
    if render.get("trail").is_some() {
        render["geometry"] = "trail".into();
    }
    if render.get("strip_points").is_some() {
        render["geometry"] = "ribbon".into();
    }
    if file["curves"].is_null() {
        file["curves"] = json!([{ "name": "unnamed", "keys": [{ "at": 0, "value": 1 }] }]);
    }
    if file["loop"] == true {
        file["duration"] = 1.into();
    }
    let layer = &mut file["layers"][0];
    if layer.get("on_contact").is_some() {
        layer["modifiers"] = json!([{ "type": "plane_collision" }]);
    }
    if layer.get("before_death").is_some() {
        layer["on_death"] = json!([{ "into": "unnamed" }]);
    }
    if let Some(Value::Object(rule)) = layer.pointer_mut("/on_alive/0") {
        let other = if rule.contains_key("rate") { "per_metre" } else { "rate" };
        rule.insert(other.into(), 1.into());
    }
    if let Some(Value::Object(burst)) = layer.pointer_mut("/spawn/bursts/0")
        && (burst.contains_key("cycles") || burst.contains_key("interval"))
    {
        burst.extend([("cycles".into(), 2.into()), ("interval".into(), 1.into())]);
    }
    for graph in ["/modifiers/0/graph", "/on_spawn", "/before_death"] {
        let Some(Value::Array(nodes)) = layer.pointer_mut(&format!("{graph}/nodes")) else {
            continue;
        };
        nodes[0]["id"] = "sample".into();
        if nodes[0].get("when").is_some() {
            nodes[0]["when"] = "stuck".into();
        }
        let value = if nodes[0]["type"] == "texture" { json!([1, 1]) } else { json!(1) };
        if nodes[0]["type"] == "variable" {
            nodes.push(
                json!({ "type": "let", "id": "kept", "name": "unnamed", "value": "unnamed" }),
            );
        }
        nodes.push(json!({ "type": "constant", "id": "unnamed", "value": value }));
        nodes.push(json!({ "type": "input", "id": "stuck", "name": "stuck" }));
    }
}

fn samples() -> Vec<Sample> {
    let (mut walk, file) = (Walk::default(), Effect::description().file);
    walk.record(&file, &serde_json::from_str(&file.example()).unwrap(), "", "");
    walk.samples.iter_mut().for_each(|sample| complete(&mut sample.file));
    assert!(walk.samples.len() > 190, "only {} keys", walk.samples.len());
    walk.samples
}

#[test]
fn every_key_can_be_added_from_its_example_and_survives_saving() {
    for sample in samples() {
        let effect = Effect::from_json(&sample.file.to_string())
            .unwrap_or_else(|error| panic!("{error}, in {}", sample.file));
        assert_eq!(Effect::from_json(&effect.to_json().unwrap()).unwrap(), effect);
    }
}

#[test]
fn an_absent_key_has_its_stated_default_or_is_required() {
    for sample in samples() {
        let absent = sample.load_with(None).map_err(|error| error.to_string());
        match &sample.key.default {
            Some(default) => {
                let given = sample.load_with(Some(serde_json::from_str(default).unwrap()));
                assert_eq!(absent, given.map_err(|error| error.to_string()), "{}", sample.place);
            }
            None => {
                let refusal = absent.expect_err(&sample.place);
                let is_named = refusal.contains(sample.key.name);
                assert!(is_named && (refusal.contains("required") || refusal.contains("either")));
            }
        }
    }
}

#[test]
fn every_number_is_held_to_its_stated_range() {
    let mut tried = 0;
    for sample in samples().iter().filter(|sample| sample.key.name != "version") {
        let Key { kind, range, role, .. } = sample.key;
        let value = |number: f64| match kind.innermost() {
            Kind::Vector(4) if *role == Role::Color => Some(json!([number, number, number, 1])),
            Kind::Vector(width) => Some(json!(vec![number; *width])),
            Kind::Number | Kind::Integer | Kind::Constant | Kind::Expression => Some(json!(number)),
            _ => None,
        };
        for (edge, outwards) in [(*range.start(), -1.0), (*range.end(), 1.0)] {
            let Some(at_edge) = value(edge) else { continue };
            let complaint = sample.complaint(Some(at_edge)).unwrap_or_default();
            assert!(!complaint.contains("allowed:"), "{}: {complaint}", sample.place);
            let whole = matches!(kind.innermost(), Kind::Integer);
            let step = (edge.abs() * 1e-3).max(1e-9);
            let beyond = edge + outwards * if whole { step.ceil() } else { step };
            let complaint = sample.complaint(value(beyond)).unwrap_or_default();
            let is_refused = complaint.contains("allowed:") || complaint.contains("not negative");
            assert!(is_refused, "{} took {beyond}", sample.place);
            tried += 1;
        }
    }
    assert!(tried > 200, "{tried}");
}

#[test]
fn roles_and_list_lengths_are_enforced_wherever_they_are_stated() {
    let mut tried = 0;
    for sample in samples() {
        let mut refuses = |value: Value, words: &str| {
            let complaint = sample.complaint(Some(value)).unwrap_or_default();
            assert!(complaint.contains(words), "{}: {complaint:?}", sample.place);
            tried += 1;
        };
        match sample.key.role {
            Role::Direction => refuses(json!([0, 0, 0]), "no direction"),
            Role::Color => refuses(json!([1, 1, 1, 1.5]), "0 to 1"),
            Role::Tint => assert_eq!(sample.complaint(Some(json!([1, 1, 1, 1.5]))), None),
            Role::Layer => refuses(json!("absent"), "unknown layer"),
            _ => {}
        }
        if sample.key.min_entries > 0 {
            refuses(json!([]), "at least one");
        }
        if let Some(most) = sample.key.max_entries {
            refuses(json!(vec![0; most + 1]), &format!("at most {most}"));
        }
    }
    assert!(tried >= 20, "{tried}");
}

#[test]
fn a_list_built_in_rust_has_the_limit_of_a_file() {
    let mut effect = parse(json!([layer(1, json!({}))])).unwrap();
    effect.layers[0].modifiers = vec![particles::modifier::Gravity::new(1.0).into(); 128];
    effect.validate().unwrap();
    effect.layers[0].modifiers.push(particles::modifier::Gravity::new(1.0).into());
    assert_refused(effect.validate(), &["layers[0].modifiers", "129 entries; at most 128"]);
}

#[test]
fn help_is_there_and_has_no_rustdoc_links() {
    for Sample { key, place, .. } in samples() {
        assert!(key.help.ends_with('.') && !key.help.contains("[`"), "{place}: {}", key.help);
    }
}

#[test]
fn signatures_follow_the_rules_of_widths() {
    let operations = Effect::description().operations;
    let (condition, scalar, vec2, vec3) = (Type::Bool, Type::SCALAR, Type::VEC2, Type::VEC3);
    let cases: [(_, &[Type], _); 14] = [
        ("mix", &[scalar, scalar, scalar], Some(scalar)),
        ("mix", &[scalar, vec2, scalar], Some(vec2)),
        ("mix", &[vec3, vec2, scalar], None),
        ("mix", &[scalar, scalar], None),
        ("neg", &[condition], None),
        ("neg", &[Type::Float(5)], None),
        ("dot", &[vec2, vec2], Some(scalar)),
        ("dot", &[vec2, vec3], None),
        ("dot", &[vec2, scalar], None),
        ("normalize", &[vec2], Some(vec2)),
        ("select", &[condition, scalar, vec3], Some(vec3)),
        ("select", &[scalar, scalar, scalar], None),
        ("z", &[vec2], None),
        ("xyz", &[Type::VEC4], Some(vec3)),
    ];
    for (name, arguments, result) in cases {
        let operation = operations.iter().find(|it| it.name == name).unwrap();
        assert_eq!(operation.result_type(arguments), result, "{name} of {arguments:?}");
    }
}

#[test]
fn an_action_takes_the_inputs_that_its_ports_state() {
    let description = Effect::description();
    let set = &description.actions.variant("set").unwrap().record;
    assert_eq!(set.key("value").unwrap().role, Role::Port(Port::Attribute));
    assert_eq!(set.key("when").unwrap().role, Role::Port(Port::Exactly(Type::Bool)));
    let loads = |action: Value| {
        let modifier = json!({ "type": "expression", "graph": { "actions": [action] } });
        parse(json!([layer(1, json!({ "modifiers": [{ "type": "plane_collision" }, modifier] }))]))
            .is_ok()
    };
    for input in description.inputs {
        let kill = json!({ "type": "kill", "when": input.name });
        assert_eq!(loads(kill), input.value_type == Type::Bool, "{}", input.name);
        for target in description.inputs {
            let set = json!({ "type": "set", "attribute": target.name, "value": input.name });
            let fits = target.writable && target.value_type == input.value_type;
            assert_eq!(loads(set), fits, "{} = {}", target.name, input.name);
        }
    }
}
