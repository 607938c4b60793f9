//! The canvas of nodes.

use particles::Effect;

use crate::rig::*;

fn with_graph(graph: Value) -> Rig {
    let mut rig =
        Rig::with(&one_layer(json!({ "modifiers": [{ "type": "expression", "graph": graph }] })));
    rig.click("Select layers[0].modifiers[0]");
    rig.click("Large");
    rig.hover(rig.center("Graph canvas"));
    rig.press(Modifiers::NONE, Key::F);
    rig
}

fn shader(file: &str) -> String {
    Effect::from_json(file).unwrap().wgsl("a").unwrap()
}

fn shader_of(actions: Value) -> String {
    shader(
        &one_layer(
            json!({ "modifiers": [{ "type": "expression", "graph": { "actions": actions } }] }),
        )
        .to_string(),
    )
}

fn nodes(rig: &mut Rig) -> Vec<Value> {
    rig.effect()["layers"][0]["modifiers"][0]["graph"]["nodes"].as_array().unwrap().clone()
}

fn add(rig: &mut Rig, query: &str, offset: Vec2) {
    rig.hover(rig.center("Graph canvas") + offset);
    rig.press(Modifiers::NONE, Key::Tab);
    rig.type_in(query);
    assert!(!rig.has("Quit"), "Tab has moved the focus to the menu");
}

fn wire(rig: &mut Rig, from: &str, to: &str) {
    rig.drag(rig.center(&format!("Output of {from}")), rig.center(to));
}

fn header(rig: &Rig, id: &str) -> Pos2 {
    rig.node(&format!("Node {id}")).rect().center_top() + vec2(0.0, 8.0)
}

fn grow() -> Value {
    json!([{ "type": "set", "attribute": "size", "value": ["mul", "life", 0.5] }])
}

#[test]
fn a_graph_is_made_from_the_palette_and_wires() {
    let mut rig = with_graph(json!({ "nodes": [] }));
    add(&mut rig, "set size", vec2(150.0, 0.0));
    add(&mut rig, "life", vec2(-300.0, 0.0));
    // A wire that is let go on the canvas goes to a new node.
    rig.drag(rig.center("Output of life"), rig.center("Graph canvas") - vec2(80.0, 60.0));
    rig.type_in("mul");
    wire(&mut rig, "mul", "value of set");
    let constant = nodes(&mut rig).iter().position(|it| it["type"] == "constant").unwrap();
    rig.enter(&format!("layers[0].modifiers[0].graph.nodes[{constant}].value"), "0.5");
    assert_eq!(shader(&rig.text()), shader_of(grow()));
    assert_eq!(nodes(&mut rig).len(), 4);
}

#[test]
fn actions_open_as_nodes_and_change_form_only_with_an_edit() {
    let mut rig = with_graph(json!({ "actions": grow() }));
    let before = rig.text();
    assert!(before.contains("actions") && rig.center("Node life 1").x < rig.center("Node mul 3").x);
    rig.drag(header(&rig, "life 1"), header(&rig, "life 1") + vec2(0.0, 80.0));
    assert_eq!(
        (nodes(&mut rig)[0]["editor"]["y"].clone(), shader(&rig.text())),
        (json!(80), shader(&before))
    );
    rig.undo();
    assert_eq!(rig.text(), before);
}

#[test]
fn the_shipped_graphs_mean_the_same_as_nodes_and_none_overlap() {
    use egui_kittest::kittest::Queryable;
    for (name, place) in
        [("lightning", "layers[0].on_spawn"), ("tornado", "layers[0].modifiers[0]")]
    {
        let mut rig = Rig::new();
        rig.editor().open_shipped(name);
        let before = Effect::from_json(&rig.text()).unwrap();
        let expression = before.layers[0]
            .modifiers
            .iter()
            .position(|it| matches!(it, particles::Modifier::Expression(_)))
            .unwrap();
        rig.reveal(&place.replace("modifiers[0]", &format!("modifiers[{expression}]")));
        rig.hover(rig.center("Graph canvas"));
        rig.press(Modifiers::COMMAND, Key::A);
        let boxes: Vec<_> =
            rig.harness.query_all_by_label_contains("Node ").map(|it| it.rect()).collect();
        assert!(
            boxes.len() > 5
                && boxes.iter().all(|a| boxes.iter().filter(|b| a.intersects(**b)).count() == 1)
        );
        let all = boxes[0].center();
        rig.drag(all, all + vec2(20.0, 0.0));
        let (after, layer) = (Effect::from_json(&rig.text()).unwrap(), &before.layers[0].name);
        assert!(after != before && after.wgsl(layer).unwrap() == before.wgsl(layer).unwrap());
    }
}

#[test]
fn a_wrong_type_and_a_loop_are_each_shown_on_their_node() {
    let mut rig = with_graph(json!({ "actions": grow() }));
    add(&mut rig, "position", vec2(-200.0, 120.0));
    wire(&mut rig, "position", "value of set 4");
    add(&mut rig, "sin", vec2(100.0, 120.0));
    wire(&mut rig, "sin", "b of mul 3");
    rig.drag(rig.center("Output of mul 3"), header(&rig, "sin"));
    rig.click("Problems (2)");
    assert!(
        rig.has("Problem at layers[0].modifiers[0].graph.nodes[1]")
            && rig.has("Problem at layers[0].modifiers[0].graph.nodes[2]")
    );
    rig.click("Problem at layers[0].modifiers[0].graph.nodes[2]");
    assert!(rig.says("takes a scalar, and is given a vec3"));
}

#[test]
fn a_wire_is_cut_by_a_stroke_or_by_pulling_it_out() {
    let mut rig = with_graph(json!({ "actions": grow() }));
    let middle = rig.center("Output of life 1").lerp(rig.center("a of mul 3"), 0.5);
    rig.drag_with(Modifiers::COMMAND, middle - vec2(0.0, 60.0), middle + vec2(0.0, 60.0));
    assert_eq!(
        shader(&rig.text()),
        shader_of(json!([{ "type": "set", "attribute": "size", "value": ["mul", 1, 0.5] }]))
    );
    rig.drag_by("value of set 4", vec2(-10.0, 120.0));
    assert_eq!(
        shader(&rig.text()),
        shader_of(json!([{ "type": "set", "attribute": "size", "value": 1 }]))
    );
}

#[test]
fn a_box_of_nodes_is_copied_with_its_wires_and_constants() {
    let mut rig = with_graph(json!({ "actions": grow() }));
    let canvas = rig.node("Graph canvas").rect();
    rig.drag(canvas.min + vec2(8.0, 8.0), canvas.max - vec2(8.0, 8.0));
    rig.harness.event(Event::Copy);
    rig.steps(1);
    let copied = rig.harness.output().platform_output.commands.iter().find_map(|it| match it {
        eframe::egui::OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    });
    rig.hover(canvas.center() + vec2(-200.0, 100.0));
    rig.harness.event(Event::Paste(copied.unwrap()));
    rig.steps(2);
    assert_eq!(shader(&rig.text()), shader_of(json!([grow()[0], grow()[0]])));
    rig.press(Modifiers::NONE, Key::Delete);
    assert_eq!((nodes(&mut rig).len(), shader(&rig.text())), (4, shader_of(grow())));
}

#[test]
fn a_new_mix_takes_the_width_of_what_it_is_wired_to() {
    let mut rig = with_graph(json!({ "nodes": [] }));
    add(&mut rig, "set color", vec2(80.0, 0.0));
    add(&mut rig, "mix", vec2(-300.0, 0.0));
    wire(&mut rig, "mix", "value of set");
    let white = json!([1, 1, 1, 1]);
    let mix = json!([{ "type": "set", "attribute": "color", "value": ["mix", white, white, 1] }]);
    assert_eq!(shader(&rig.text()), shader_of(mix));
}

#[test]
fn a_number_in_a_graph_of_actions_changes_only_itself() {
    let mut rig = with_graph(json!({ "actions": grow() }));
    let before = rig.text();
    rig.enter("layers[0].modifiers[0].graph.nodes[1].value", "0.25");
    assert_eq!(rig.text(), before.replace("0.5", "0.25"));
}

#[test]
fn a_pasted_variable_gets_a_name_of_its_own() {
    let mut rig = with_graph(json!({ "nodes": [] }));
    add(&mut rig, "let", vec2(0.0, 0.0));
    let copied = json!({ "nodes": nodes(&mut rig) }).to_string();
    rig.hover(rig.center("Graph canvas") + vec2(-200.0, 100.0));
    rig.harness.event(Event::Paste(copied));
    rig.steps(2);
    assert_eq!(nodes(&mut rig).iter().filter(|it| it["type"] == "let").count(), 2);
    Effect::from_json(&rig.text()).unwrap();
}
