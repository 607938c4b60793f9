//! The `expression` modifier.

use particles::expr::*;
use particles::glam::{Vec3, Vec4};
use particles::{
    Action, Attribute, Effect, Graph, Initial, Layer, Op, Property, Range, modifier, node,
};

use crate::rig::*;

fn actions(actions: Value) -> Value {
    json!([{ "type": "expression", "graph": { "actions": actions } }])
}

fn with_graph(graph: Graph) -> Effect {
    let layer = Layer::new("a", 1, Initial::new(Range::exactly(9.0)))
        .modifier(modifier::Expression::new(graph));
    Effect::new([layer]).properties(vec![Property::new("limit", 2.0)])
}

fn with_nodes(nodes: Value) -> Result<Effect, particles::Error> {
    let modifiers = json!([{ "type": "expression", "graph": { "nodes": nodes } }]);
    parse(
        json!({ "layers": [layer(1, json!({ "modifiers": modifiers }))], "properties": [{ "name": "limit", "value": 2 }] }),
    )
}

#[test]
fn every_operation_and_input_gives_its_value() {
    let truth = |condition: Value| json!(["select", condition, 1, 0]);
    let (yes, no) = (json!(["less", 1, 2]), json!(["less", 2, 2]));
    let cases = [
        (json!(["y", ["add", [1, 2], 3]]), 5.0),
        (json!(["sub", 1, 3]), -2.0),
        (json!(["z", ["mul", 2, [1, 2, 3]]]), 6.0),
        (json!(["w", ["div", [1, 2, 3, 4], [1, 0, 1, 8]]]), 0.5),
        (json!(["div", 1, 0]), 0.0),
        (json!(["mod", -1, 3]), 2.0),
        (json!(["mod", 1, 0]), 0.0),
        (json!(["neg", -2]), 2.0),
        (json!(["abs", -2]), 2.0),
        (json!(["sign", -2]), -1.0),
        (json!(["floor", -1.5]), -2.0),
        (json!(["ceil", -1.5]), -1.0),
        (json!(["round", 2.5]), 2.0),
        (json!(["fract", -1.25]), 0.75),
        (json!(["sqrt", 9]), 3.0),
        (json!(["sqrt", -9]), 0.0),
        (json!(["pow", -2, 3]), 8.0),
        (json!(["exp", 2]), 2f32.exp()),
        (json!(["log", 5]), 5f32.ln()),
        (json!(["sin", 1]), 1f32.sin()),
        (json!(["cos", 1]), 1f32.cos()),
        (json!(["tan", 1]), 1f32.tan()),
        (json!(["asin", 2]), 1f32.asin()),
        (json!(["acos", 0.3]), 0.3f32.acos()),
        (json!(["atan", 2]), 2f32.atan()),
        (json!(["atan2", 1, -2]), 1f32.atan2(-2.0)),
        (json!(["atan2", 0, 0]), 0.0),
        (json!(["min", 1, 2]), 1.0),
        (json!(["max", 1, 2]), 2.0),
        (json!(["clamp", 7, 1, 3]), 3.0),
        (json!(["saturate", 7]), 1.0),
        (json!(["x", ["mix", [2, 0], [6, 0], 0.25]]), 3.0),
        (json!(["step", 1, 2]), 1.0),
        (json!(["smoothstep", 1, 5, 2]), 0.15625),
        (json!(["smoothstep", 1, 1, 2]), 1.0),
        (json!(["length", ["vec2", 3, 4]]), 5.0),
        (json!(["distance", [1, 1], [4, 5]]), 5.0),
        (json!(["dot", ["vec3", 1, 2, 3], ["xyz", ["vec4", 4, 5, 6, 7]]]), 32.0),
        (json!(["z", ["cross", [2, 0, 0], [0, 3, 0]]]), 6.0),
        (json!(["x", ["normalize", [3, 4]]]), 0.6),
        (json!(["x", ["normalize", [0, 0, 0]]]), 0.0),
        (json!(["y", ["reflect", [1, -2, 0], [0, 1, 0]]]), 2.0),
        (truth(json!(["less_equal", 2, 2])), 1.0),
        (truth(json!(["greater", 2, 2])), 0.0),
        (truth(json!(["greater_equal", 2, 2])), 1.0),
        (truth(json!(["equal", 2, 2])), 1.0),
        (truth(json!(["not_equal", 2, 2])), 0.0),
        (truth(json!(["and", yes, no])), 0.0),
        (truth(json!(["or", yes, no])), 1.0),
        (truth(json!(["not", "stuck"])), 1.0),
        (json!(["sdf", [0, 3, 4]]), 4.0),
        (json!(["z", ["sdf_gradient", [0, 3, 4]]]), 0.8),
        (json!(["y", "emitter_position"]), 6.0),
        (json!(["mul", ["add", "time", "age"], "dt"]), 0.5),
        (json!(["add", "life", "lifetime"]), 4.125),
    ];
    // Each particle picks the case of its own x, so that one shader holds them all.
    let set = |(index, (value, _)): (usize, &(Value, f32))| json!({ "type": "set", "attribute": "size", "value": value, "when": ["equal", ["x", "position"], index] });
    let changes = json!({ "capacity": 99, "initial": { "lifetime": 4 }, "modifiers": actions(cases.iter().enumerate().map(set).collect()) });
    let file = json!({ "layers": [layer(0, changes)], "sdf": { "type": "sphere", "radius": 1 } });
    let mut rig = Rig::new(file).placed(at(0.0, 6.0, 0.0));
    (0..cases.len()).for_each(|x| rig.emitter().burst("a", Vec3::X * x as f32, 1).unwrap());
    let found = rig.run(1, 0.5).read("a");
    assert_eq!(found.len(), cases.len());
    for ((source, expected), particle) in cases.iter().zip(found) {
        assert!((particle.size - expected).abs() < 1e-3, "{source} gave {}", particle.size);
    }
}

#[test]
fn actions_write_every_attribute_in_order_and_kill() {
    let list = json!([
        { "type": "add", "attribute": "custom", "value": [1, 0, 0, 0] },
        { "type": "set", "attribute": "velocity", "value": ["mul", ["xyz", "custom"], 2] },
        { "type": "add", "attribute": "position", "value": [0, 1, 0] },
        { "type": "add", "attribute": "age", "value": 1 },
        { "type": "add", "attribute": "lifetime", "value": 10 },
        { "type": "set", "attribute": "size", "value": ["mul", "size", 2] },
        { "type": "add", "attribute": "rotation", "value": "size" },
        { "type": "set", "attribute": "color", "value": [1, 2, 3, 0.5] },
        { "type": "add", "attribute": "alpha", "value": ["mul", "alpha", 0.5] },
        { "type": "kill", "when": ["greater", ["x", "custom"], 2.5] },
    ]);
    let mut rig = Rig::new(json!([layer(
        1,
        json!({ "initial": { "lifetime": 2, "size": 1 }, "modifiers": actions(list) })
    )]));
    let it = rig.run(2, 1.0).only("a");
    assert_eq!(
        (it.position, it.velocity, it.color),
        (Vec3::new(6.0, 2.0, 0.0), Vec3::X * 4.0, Vec4::new(1.0, 2.0, 3.0, 0.75))
    );
    assert_eq!([it.age, it.lifetime, it.size, it.rotation], [4.0, 22.0, 4.0, 6.0]);
    assert!(rig.run(1, 1.0).read("a").is_empty());
}

#[test]
fn stable_random_numbers_keep_and_step_ones_change() {
    let value = json!([
        "vec4",
        ["random", 0],
        ["random", 1],
        ["step_random", 0],
        ["x", ["noise", "velocity"]]
    ]);
    let changes = json!({ "initial": { "speed": 9 }, "modifiers": actions(json!([{ "type": "set", "attribute": "color", "value": value }])) });
    let mut rig = Rig::new(json!([layer(1000, changes)]));
    let (first, second) = (rig.run(1, DT).read("a"), rig.run(1, DT).read("a"));
    let apart = |a: usize, b: usize| {
        mean(first.iter().zip(&second).map(|(one, two)| (one.color[a] - two.color[b]).abs()))
    };
    assert_eq!((apart(0, 0), apart(3, 3)), (0.0, 0.0));
    // Two independent even numbers are a third apart on average.
    [(0, 1), (2, 2), (0, 2)]
        .into_iter()
        .for_each(|(a, b)| assert_near(apart(a, b), 1.0 / 3.0, 0.03));
    assert_near(mean(first.iter().map(|it| it.color.w.abs())), 0.3, 0.15);
}

#[test]
fn a_particle_whose_motion_overflows_ends() {
    let list =
        json!([{ "type": "set", "attribute": "velocity", "value": ["mul", "velocity", 1e9] }]);
    let mut modifiers = actions(list);
    modifiers.as_array_mut().unwrap().push(json!({ "type": "heightmap_collision" }));
    let mut rig =
        Rig::new(json!([layer(50, json!({ "initial": { "speed": 1 }, "modifiers": modifiers }))]));
    rig.particles.set_heightmap(&heightmap(9, 1.0, |_| Some(-1e6))).unwrap();
    assert_eq!(rig.run(8, DT).counters("a", 8).alive, 0);
}

#[test]
fn properties_change_for_one_emitter_and_between_the_steps_of_one_submit() {
    let list = json!([{ "type": "add", "attribute": "position", "value": ["mul", { "property": "push" }, { "property": "gain" }] }]);
    let mut modifiers = actions(list);
    modifiers
        .as_array_mut()
        .unwrap()
        .push(json!({ "type": "sphere_collision", "radius": 0, "dynamic": true }));
    let properties =
        json!([{ "name": "gain", "value": 2 }, { "name": "push", "value": [1, 0, 0] }]);
    let mut rig = Rig::new(
        json!({ "layers": [layer(1, json!({ "modifiers": modifiers }))], "properties": properties }),
    );
    let other = rig.particles.add_emitter(rig.effect, at(0.0, 0.0, 0.0)).unwrap();
    rig.gpu.run(|encoder| {
        for (push, dt) in [(Vec3::Y, 0.25), (Vec3::Z * 3.0, 0.5)] {
            rig.emitter().set_property("push", push).unwrap();
            rig.particles.simulate(encoder, dt).unwrap();
        }
    });
    assert_eq!((rig.only("a").position, rig.only("a").age), (Vec3::new(0.0, 2.0, 6.0), 0.75));
    assert_eq!(rig.read_of(other, "a")[0].position, Vec3::X * 4.0);
    assert_refused(rig.emitter().set_property("push", 1.0), &["push", "vec3", "scalar"]);
    assert_refused(rig.emitter().set_property("gain", f32::NAN), &["gain", "NaN"]);
    assert_refused(rig.emitter().set_property("pull", 1.0), &["pull", "`gain`, `push`"]);
}

#[test]
fn both_forms_give_identical_wgsl_and_editor_data_survives() {
    let tree = with_graph(Graph::Actions(vec![
        Action::set(Attribute::Velocity, velocity() * 0.5 + noise(position()) * 0.5),
        Action::kill().when(greater(length(velocity()), property("limit"))),
    ]));
    let nodes = with_nodes(json!([
        { "type": "operation", "id": "sum", "op": "add", "inputs": ["slowed", "stirred"], "editor": { "x": 1.5, "uid": u64::MAX } },
        { "type": "set", "id": "out", "attribute": "velocity", "value": "sum" },
        { "type": "constant", "id": "half", "value": 0.5 },
        { "type": "constant", "id": "half again", "value": 0.5 },
        { "type": "input", "id": "unused */ }", "name": "color" },
        { "type": "kill", "id": "end", "when": "fast" },
        { "type": "operation", "id": "stirred", "op": "mul", "inputs": ["noise", "half again"] },
        { "type": "operation", "id": "noise", "op": "noise", "inputs": ["p"] },
        { "type": "operation", "id": "slowed", "op": "mul", "inputs": ["v", "half"] },
        { "type": "input", "id": "p", "name": "position" },
        { "type": "input", "id": "v", "name": "velocity" },
        { "type": "operation", "id": "fast", "op": "greater", "inputs": ["speed", "max"] },
        { "type": "operation", "id": "speed", "op": "length", "inputs": ["v"] },
        { "type": "property", "id": "max", "name": "limit" },
    ]));
    let mut nodes = nodes.unwrap();
    nodes.layers[0].initial.lifetime = Range::exactly(9.0);
    let wgsl = tree.wgsl("a").unwrap();
    assert_eq!(nodes.wgsl("a").unwrap(), wgsl);
    assert!(wgsl.contains("= noise(v") && !wgsl.contains("limit"));
    let saved = nodes.to_json().unwrap();
    assert!(saved.contains(r#"{ "uid": 18446744073709551615, "x": 1.5 }"#), "{saved}");
    assert_eq!(Effect::from_json(&saved).unwrap(), nodes);
}

#[test]
fn a_faulty_graph_is_refused_with_the_node_named() {
    let op = |id, op, inputs: &[&str]| json!({ "type": "operation", "id": id, "op": op, "inputs": inputs });
    let v = json!({ "type": "input", "id": "v", "name": "velocity" });
    let set = json!({ "type": "set", "id": "out", "attribute": "size", "value": "v" });
    let cases = [
        (json!([op("a", "neg", &["b"]), op("b", "neg", &["a"])]), ["node `a`", "cycle"]),
        (json!([op("a", "neg", &["gone"])]), ["node `a`", "`gone`"]),
        (json!([v, op("a", "less", &["v", "v"])]), ["nodes[1] (node `a`)", "got (vec3, vec3)"]),
        (json!([v, op("a", "add", &["v"])]), ["node `a`", "takes 2"]),
        (json!([v, op("a", "sdf", &["v"])]), ["node `a`", "`sdf`"]),
        (json!([v, v]), ["nodes[1]", "same id"]),
        (json!([v, set]), ["node `out`", "`size` is a scalar"]),
        (json!([v, set, op("a", "neg", &["out"])]), ["node `a`", "no value"]),
        (json!([v, { "type": "kill", "id": "k", "when": "v" }]), ["node `k`", "condition"]),
        (json!([{ "type": "property", "id": "p", "name": "limt" }]), ["node `p`", "`limit`"]),
    ];
    cases.into_iter().for_each(|(nodes, words)| assert_refused(with_nodes(nodes), &words));
    let mismatch =
        with_graph(Graph::Actions(vec![Action::add(Attribute::Velocity, velocity() + color())]));
    assert_refused(mismatch.validate(), &["modifiers[0].graph.actions[0].value", "(vec3, vec4)"]);
}

#[test]
fn nesting_ten_thousand_deep_is_refused_in_every_form() {
    let tree = (0..10_000).fold(size(), |inner, _| -inner);
    let tree = with_graph(Graph::Actions(vec![Action::set(Attribute::Size, tree)]));
    assert_refused(tree.clone().to_json(), &["actions[0].value", "more than 100 deep"]);

    let link = |at: usize| {
        node::Operation::new(at.to_string(), Op::Neg, vec![(at + 1).to_string()]).into()
    };
    let chain =
        |length| with_graph(Graph::Nodes { nodes: (0..length).map(link).collect(), editor: None });
    assert_refused(chain(10_000).validate(), &["at most 4096"]);
    assert_refused(chain(4000).validate(), &["node `100`", "more than 100 deep"]);

    let text = format!(
        r#"{{"version": 1, "layers": {}1{}}}"#,
        r#"["neg","#.repeat(10_000),
        "]".repeat(10_000)
    );
    assert_refused(Effect::from_json(&text), &["line 1", "nested more than"]);

    let deepest = (1..100).fold(size(), |inner, _| -inner);
    let deepest = with_graph(Graph::Actions(vec![Action::set(Attribute::Size, deepest)]));
    assert_eq!(Effect::from_json(&deepest.to_json().unwrap()).unwrap(), deepest);
}
