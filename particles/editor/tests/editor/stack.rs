//! Adding, ordering, copying and naming.

use particles::Effect;

use crate::rig::*;

fn types(rig: &mut Rig, layer: usize) -> Vec<Value> {
    rig.effect()["layers"][layer]["modifiers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["type"].clone())
        .collect()
}

#[test]
fn parts_are_found_by_typing_and_reordered_by_dragging() {
    let mut rig = Rig::with(&one_layer(json!({})));
    for query in ["grav", "CURL", "plane coll"] {
        rig.click("Add to a");
        rig.type_in(query);
    }
    assert_eq!(types(&mut rig, 0), ["gravity", "curl_noise", "plane_collision"]);
    rig.drag(
        rig.center("Select layers[0].modifiers[2]"),
        rig.center("Select layers[0].modifiers[0]") - vec2(0.0, 4.0),
    );
    assert_eq!(types(&mut rig, 0), ["plane_collision", "gravity", "curl_noise"]);

    rig.click("Select layers[0]");
    rig.press(Modifiers::COMMAND, Key::D);
    rig.steps(10);
    rig.drag(rig.center("Select layers[0].modifiers[1]"), rig.center("Add to a 2"));
    assert_eq!(types(&mut rig, 1), ["plane_collision", "gravity", "curl_noise", "gravity"]);
    rig.press(Modifiers::NONE, Key::Delete);
    assert_eq!((types(&mut rig, 0).len(), types(&mut rig, 1).len()), (2, 3));
    Effect::from_json(&rig.text()).unwrap();
}

#[test]
fn a_rule_for_children_comes_with_their_layer() {
    let mut rig = Rig::with(&one_layer(json!({})));
    rig.click("Add to a");
    rig.type_in("on alive");
    let effect = Effect::from_json(&rig.text()).unwrap();
    assert_eq!(effect.layers[0].on_alive[0].into, effect.layers[1].name);
}

#[test]
fn references_follow_a_new_name() {
    let actions = json!([{ "type": "set", "attribute": "size", "value": ["mul", { "property": "a" }, { "curve": "a", "at": { "property": "a" } }] }]);
    let nodes = json!([{ "type": "property", "id": "a", "name": "a" }, { "type": "set", "id": "out", "attribute": "size", "value": "a" }]);
    let modifiers = json!([{ "type": "expression", "graph": { "actions": actions } }, { "type": "expression", "graph": { "nodes": nodes } }]);
    let mut file = one_layer(json!({ "modifiers": modifiers, "on_death": [{ "into": "a" }] }));
    (file["properties"], file["curves"]) = (
        json!([{ "name": "a", "value": 1 }, { "name": "taken", "value": 2 }]),
        json!([{ "name": "a", "keys": [{ "at": 0, "value": 1 }] }]),
    );
    let mut rig = Rig::with(&file);
    let shader = Effect::from_json(&rig.text()).unwrap().wgsl("a").unwrap();
    for (place, name) in [
        ("layers[0].name", "fire"),
        ("properties[0].name", "taken"),
        ("curves[0].name", "swell"),
        ("layers[0].modifiers[1].graph.nodes[0].id", "dial"),
    ] {
        rig.reveal(place);
        rig.enter(place, name);
    }
    assert!(!rig.text().contains("\"a\"") && rig.text().contains("taken 2"), "{}", rig.text());
    assert_eq!(Effect::from_json(&rig.text()).unwrap().wgsl("fire").unwrap(), shader);
}

#[test]
fn every_card_of_the_gallery_opens_its_effect_with_no_problem() {
    let files = std::fs::read_dir("../effects")
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_file());
    let mut rig = Rig::new();
    for file in files {
        let mut caption = file.file_stem().unwrap().to_str().unwrap().replace('_', " ");
        caption[..1].make_ascii_uppercase();
        rig.click(&caption);
        assert_eq!(Effect::from_json(&rig.text()).unwrap(), Effect::load(&file).unwrap());
        assert!(rig.has("Problems"), "{caption}");
        rig.click("File");
        rig.click("Gallery");
    }
    rig.click("Empty effect");
    assert!(Effect::from_json(&rig.text()).unwrap().layers[0].spawn.rate > 0.0);
}

#[test]
fn a_name_and_enter_in_one_frame_choose_by_that_name() {
    let mut rig = Rig::with(&one_layer(json!({})));
    rig.click("Add to a");
    let enter = Event::Key {
        key: Key::Enter,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    rig.harness.input_mut().events.extend([Event::Text("attractor".into()), enter]);
    rig.steps(2);
    assert_eq!(types(&mut rig, 0), ["attractor"]);
}
