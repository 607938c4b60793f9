//! The shaders that both naga and Chromium must accept.

use harness::wgsl::Shader;
use particles::description::{Kind, Operation, Record, Type};
use particles::wgpu::TextureFormat;
use particles::*;

use crate::files::{STAPLES, VERSION_1, manuals_effect};
use crate::rig::*;

/// Each is a target, whether the GPU is a software one, and whether the effect is editable. Together they take both sides of every
/// choice that a shader makes by either: clipping, multisampling, the view's binding and the lanes.
fn hosts() -> [(Target, bool, bool); 3] {
    let (float, clipping) = (TextureFormat::Rgba16Float, TextureFormat::Bgra8UnormSrgb);
    [
        (Target::new(float), false, false),
        (Target::new(clipping), true, false),
        (Target::new(clipping).sample_count(4), false, true),
    ]
}

/// Those of `effect` on one of the [`hosts`], which `turn` goes round.
fn shaders(name: &str, effect: &Effect, turn: usize) -> Vec<Shader> {
    let (target, is_software, is_editable) = hosts()[turn % hosts().len()];
    let sources = shader_sources(effect, target, is_software, is_editable).unwrap().into_iter();
    sources.map(|(label, source)| Shader::new(format!("{name}: {label}"), source)).collect()
}

/// The gallery, the demo's effects, the manual's, and the fixtures that have every key, on each host.
pub fn shipped() -> Vec<Shader> {
    let mut effects = vec![
        ("the manual".to_owned(), manuals_effect()),
        ("the fixture".to_owned(), Effect::from_json(VERSION_1).unwrap()),
        ("the staples".to_owned(), Effect::from_json(STAPLES).unwrap()),
    ];
    for folder in ["effects", "../demo/assets"] {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let files = paths.filter(|path| path.extension().is_some_and(|it| it == "json"));
        let before = effects.len();
        effects.extend(files.map(|it| (it.display().to_string(), Effect::load(it).unwrap())));
        assert!(effects.len() > before, "{folder} has no effect");
    }
    let mut all = Vec::new();
    for (name, effect) in &effects {
        for turn in 0..hosts().len() {
            // Bindings and workgroup memory, which pipelines check, are the same for every effect.
            let with_pipelines =
                (name == "the fixture" && turn < 2) || (name == "the staples" && turn == 0);
            let shaders = shaders(name, effect, turn).into_iter();
            all.extend(shaders.map(|shader| shader.with_pipelines(with_pipelines)));
        }
    }
    all
}

/// Sets about one number in four to a value at the edge of what is allowed anywhere.
fn strain(value: &mut Value, dice: &mut Dice) {
    match value {
        Value::Number(_) if dice.below(4) == 0 => {
            *value = [0.0, 1e-6, 1e-38, 1.0, 1e9, -1e9][dice.below(6)].into()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| strain(item, dice)),
        Value::Object(entries) => entries.values_mut().for_each(|item| strain(item, dice)),
        _ => {}
    }
}

/// The steps of the fixture's layers, with lists of its modifiers drawn from a seed.
pub fn random_modifiers() -> Vec<Shader> {
    let mut file: Value = serde_json::from_str(VERSION_1).unwrap();
    let layers = file["layers"].as_array().unwrap().clone();
    let all: Vec<_> =
        layers.iter().flat_map(|layer| layer["modifiers"].as_array().unwrap()).collect();
    let mut dice = Dice(2);
    let shader = |turn| {
        let mut own = layers[dice.below(layers.len())].clone();
        own["name"] = "looks".into();
        own["modifiers"] = json!([]);
        for _ in 0..dice.below(12) {
            // A strained modifier may be refused, but never accepted and then miscompiled.
            let mut modifier = all[dice.below(all.len())].clone();
            if dice.below(2) == 0 {
                strain(&mut modifier, &mut dice);
            }
            file["layers"] = json!([layer(1, json!({ "modifiers": [modifier] }))]);
            if parse(file.clone()).is_ok() {
                own["modifiers"].as_array_mut().unwrap().push(modifier);
            }
        }
        file["layers"] = json!([own]);
        Shader::new(format!("modifier list {turn}"), effect(file.clone()).wgsl("looks").unwrap())
    };
    (0..150).map(shader).collect()
}

/// The JSON pointers of the numbers in `value`, which lies `at` that one.
pub fn numbers(value: &Value, at: &str) -> Vec<String> {
    let within = |key: &dyn std::fmt::Display, item| numbers(item, &format!("{at}/{key}"));
    match value {
        Value::Number(_) => vec![at.to_owned()],
        Value::Array(items) => (0..).zip(items).flat_map(|(n, it)| within(&n, it)).collect(),
        Value::Object(entries) => entries.iter().flat_map(|(key, it)| within(key, it)).collect(),
        _ => Vec::new(),
    }
}

/// Each fixture with every number that may take it set to one extreme, for each extreme. A compiler
/// refuses an expression of constants that overflows or divides by zero.
pub fn extremes() -> Vec<Shader> {
    [VERSION_1, STAPLES].into_iter().flat_map(extremes_of).collect()
}

fn extremes_of(fixture: &str) -> Vec<Shader> {
    let fixture: Value = serde_json::from_str(fixture).unwrap();
    let mut places = numbers(&fixture, "");
    // The device's limits bound these, before any shader is written.
    places.retain(|place| !place.contains("/capacity") && !place.contains("/count"));
    let with_extreme = |(turn, extreme): (usize, f64)| {
        let mut file = fixture.clone();
        for place in &places {
            let before = std::mem::replace(file.pointer_mut(place).unwrap(), extreme.into());
            if parse(file.clone()).is_err() {
                *file.pointer_mut(place).unwrap() = before;
            }
        }
        assert_ne!(file, fixture);
        shaders(&format!("the fixture at {extreme:e}"), &effect(file), turn)
    };
    [0.0, 1e-45, 1e-18, 1e9, -1e9].into_iter().enumerate().flat_map(with_extreme).collect()
}

fn record<'a>(parent: &'a Record, key: &str) -> &'a Record {
    let Kind::Record(record) = parent.key(key).unwrap().kind.innermost() else { panic!("{key}") };
    record
}

/// Every geometry with every facing, blend and profile. The other keys of `render` are drawn from a
/// seed: left out, usual, or strained.
pub fn renders() -> Vec<Shader> {
    let description = Effect::description();
    let render = record(record(&description.file, "layers"), "render");
    let mut choices = vec![json!({})];
    for key in render.keys() {
        let Kind::Choice(choice) = &key.kind else { continue };
        let with_each = |before: &Value| {
            let with = |name: &str| {
                let mut after = before.clone();
                after[key.name] = name.into();
                after
            };
            choice.options.iter().map(|option| with(option.name)).collect::<Vec<_>>()
        };
        choices = choices.iter().flat_map(with_each).collect();
    }
    let is_strip = |chosen: &Value| chosen["geometry"] == "ribbon" || chosen["geometry"] == "trail";
    let turns = |it: &Value| matches!(it["facing"].as_str(), Some("tumble" | "upright" | "shape"));
    choices.retain(|chosen| chosen["geometry"] != "none" && !(is_strip(chosen) && turns(chosen)));

    let file = |render: &Value| json!([layer(1, json!({ "render": render }))]);
    let (mut all, mut dice) = (Vec::new(), Dice(3));
    for mut chosen in choices {
        if chosen["geometry"] == "mesh" {
            chosen["mesh"] = "cube".into();
        }
        for key in render.keys() {
            if chosen.get(key.name).is_some() || dice.below(3) == 0 {
                continue;
            }
            let mut with_key = chosen.clone();
            with_key[key.name] = match key.kind {
                Kind::Bool => true.into(),
                Kind::Number => 0.5.into(),
                Kind::Vector(2) => json!([0.25, 0.5]),
                _ if key.name == "flipbook" => {
                    let (fps, way) =
                        [(0, "still"), (0, "cross_fade"), (8, "cross_fade")][dice.below(3)];
                    json!({ "columns": 4, "rows": 2, "first_frame": [1, 5], "fps": fps, way: true })
                }
                _ => serde_json::from_str(&key.example()).unwrap(),
            };
            strain(&mut with_key[key.name], &mut dice);
            if parse(file(&with_key)).is_ok() {
                chosen = with_key;
            }
        }
        all.extend(shaders(&chosen.to_string(), &effect(file(&chosen)), dice.below(hosts().len())));
    }
    all
}

/// An operation on every list of types that it takes, as conditions that read the result. Numbers are
/// zeros, or else the time, which is worked out in extended precision.
fn applications(operation: &Operation, number: &Value) -> Vec<Value> {
    let types = [Type::Bool, Type::SCALAR, Type::VEC2, Type::VEC3, Type::VEC4];
    let argument = |kind: &Type| match *kind {
        Type::Float(1) => number.clone(),
        Type::Float(width) => json!(["mul", number, vec![1; width]]),
        _ => "stuck".into(),
    };
    let count = operation.parameters.len() as u32;
    let condition = |choice: usize| {
        let given: Vec<_> =
            (0..count).map(|at| types[choice / types.len().pow(at) % types.len()]).collect();
        let result = operation.result_type(&given)?;
        let call: Value =
            [operation.name.into()].into_iter().chain(given.iter().map(argument)).collect();
        Some(match result {
            Type::Float(1) => json!(["less", call, 1]),
            Type::Float(_) => json!(["less", ["x", call], 1]),
            _ => call,
        })
    };
    (0..types.len().pow(count)).filter_map(condition).collect()
}

/// Every operation, every input read, and every attribute set and added to, in a short and a long life.
pub fn operations() -> Vec<Shader> {
    let description = Effect::description();
    let mut graphs = Vec::new();
    for group in description.operations.chunks(4) {
        let each = |it| [json!(0), json!("time")].map(|number| applications(it, &number)).concat();
        let actions = group.iter().flat_map(each).map(|it| json!({ "type": "kill", "when": it }));
        graphs.push((format!("operations from {}", group[0].name), actions.collect(), 1.0));
    }
    let mut actions = Vec::new();
    for input in description.inputs {
        let when = match input.value_type {
            Type::Float(1) => json!(["less", input.name, 1]),
            Type::Float(_) => json!(["less", ["x", input.name], 1]),
            _ => input.name.into(),
        };
        actions.push(json!({ "type": "kill", "when": when }));
        for verb in ["set", "add"].into_iter().filter(|_| input.writable) {
            actions.extend([json!(0), json!("dt"), json!("time")].map(|factor| {
                json!({ "type": verb, "attribute": input.name, "value": ["mul", input.name, factor] })
            }));
        }
    }
    actions.push(json!({ "type": "kill" }));
    graphs.extend([1.0, 1e9].map(|life| (format!("a life of {life} s"), actions.clone(), life)));

    let shader = |(name, actions, lifetime): (String, Vec<Value>, f32)| {
        let modifiers = json!([{ "type": "plane_collision" }, { "type": "expression", "graph": { "actions": actions } }]);
        let layer =
            layer(1, json!({ "initial": { "lifetime": lifetime }, "modifiers": modifiers }));
        let file = json!({ "sdf": { "type": "sphere", "radius": 1 }, "layers": [layer] });
        Shader::new(name, effect(file).wgsl("a").unwrap())
    };
    graphs.into_iter().map(shader).collect()
}
