//! Every key of the format has a field that changes it.

use std::collections::HashSet;

use eframe::egui::accesskit::Role;
use egui_kittest::kittest::{NodeT, Queryable};
use particles::Effect;
use particles::description::{Key as FormatKey, Kind, Record};

use crate::rig::*;

/// A file that has one key at its example, and the key's place as a JSON pointer.
struct Sample {
    key: &'static FormatKey,
    file: Value,
    pointer: String,
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

/// Each record once.
fn walk(
    record: &Record,
    file: &Value,
    object: &str,
    seen: &mut HashSet<usize>,
    samples: &mut Vec<Sample>,
) {
    if !seen.insert(record.keys().as_ptr() as usize) {
        return;
    }
    for key in record.keys() {
        let (mut file, pointer) = (file.clone(), format!("{object}/{}", key.name));
        file.pointer_mut(object).unwrap()[key.name] = parse(&key.example());
        let forms: Vec<_> = match key.kind.innermost() {
            Kind::Record(record) => vec![(record, record.example())],
            Kind::OneOf(records) => records.iter().map(|it| (it, it.example())).collect(),
            Kind::Union(union) => {
                union.variants.iter().map(|it| (&it.record, it.example())).collect()
            }
            _ => Vec::new(),
        };
        let inner = if matches!(key.kind, Kind::List(_)) {
            format!("{pointer}/0")
        } else {
            pointer.clone()
        };
        for (record, example) in &forms {
            let mut file = file.clone();
            *file.pointer_mut(&inner).unwrap() = parse(example);
            walk(record, &file, &inner, seen, samples);
        }
        // An object is edited by its keys, and a union by its type too.
        match key.kind.innermost() {
            Kind::Union(_) => samples.push(Sample { key, file, pointer: format!("{inner}/type") }),
            _ if forms.is_empty() && key.name != "version" => {
                samples.push(Sample { key, file, pointer })
            }
            _ => {}
        }
    }
}

fn place_of(pointer: &str) -> String {
    let step = |part: &str| {
        if part.parse::<usize>().is_ok() { format!("[{part}]") } else { format!(".{part}") }
    };
    pointer.split('/').skip(1).map(step).collect::<String>().split_off(1)
}

#[test]
fn every_key_can_be_changed_in_the_inspector() {
    let (file, mut samples) = (Effect::description().file, Vec::new());
    walk(&file, &parse(&file.example()), "", &mut HashSet::new(), &mut samples);
    assert!(samples.len() > 260, "only {} keys", samples.len());
    let mut rig = Rig::new();
    rig.harness.set_size(vec2(1280.0, 1600.0));
    rig.write("other.fga", "");
    for Sample { key, mut file, pointer } in samples {
        // Something else for a name to refer to.
        for list in ["layers", "properties", "curves"] {
            file[list] = Value::from_iter(
                file[list]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .cloned()
                    .chain([json!({ "name": "other" })]),
            );
        }
        if let Some(nodes) = pointer
            .find("/nodes/")
            .and_then(|at| file.pointer_mut(&pointer[..at + 6])?.as_array_mut())
        {
            nodes.push(json!({ "type": "let", "id": "other", "name": "other" }));
        }
        rig.open("effect.json", file.to_string());
        let place = place_of(&pointer);
        rig.reveal(&place);
        let label = [place.clone(), format!("{place}[0]")]
            .into_iter()
            .find(|it| rig.has(it))
            .unwrap_or_else(|| panic!("{place} has no field"));
        // The inspector is drawn before the canvas, which can have the field too.
        let field = rig
            .harness
            .query_all_by_label(&label)
            .max_by(|a, b| a.rect().left().total_cmp(&b.rect().left()))
            .unwrap();
        let (role, before) =
            (field.accesskit_node().role(), file.pointer(&pointer).unwrap().clone());
        field.click();
        rig.steps(3);
        match role {
            Role::CheckBox => {}
            Role::SpinButton => {
                let now = before.as_f64().or(before[0].as_f64()).unwrap();
                let others = [now + 1.0, now - 1.0, key.range.start().midpoint(*key.range.end())];
                rig.type_in(
                    &others.into_iter().find(|it| key.range.contains(it)).unwrap().to_string(),
                );
            }
            Role::TextInput => rig.type_in("7"),
            Role::ComboBox => {
                let is_other =
                    |it: &egui_kittest::Node| it.accesskit_node().toggled() == Some(false.into());
                let options = rig
                    .harness
                    .query_all_by_role(Role::Button)
                    .filter(is_other)
                    .filter(|it| it.rect().left() > 900.0 && it.rect().top() < 1500.0);
                options
                    .min_by(|a, b| a.rect().top().total_cmp(&b.rect().top()))
                    .unwrap_or_else(|| panic!("{place} offers nothing"))
                    .click();
                rig.steps(3);
            }
            other => panic!("{place} is a {other:?}"),
        }
        assert_ne!(rig.effect().pointer(&pointer), Some(&before), "{place}");
        rig.undo();
        assert_eq!(rig.effect().pointer(&pointer), Some(&before), "{place}");
    }
}

#[test]
fn a_key_is_added_by_a_change_and_removed_by_its_reset() {
    let mut rig = Rig::with(&one_layer(json!({})));
    rig.click("Select layers[0].render");
    rig.enter("layers[0].render.softness", "0,25");
    rig.click("Use layers[0].render.near_fade");
    assert_eq!(
        rig.effect()["layers"][0]["render"],
        json!({ "softness": 0.25, "near_fade": [0.5, 1] })
    );
    rig.click("Reset layers[0].render.softness");
    rig.click("Use layers[0].render.near_fade");
    assert_eq!(rig.effect()["layers"][0]["render"], json!({}));
}

#[test]
fn a_curves_point_is_dragged_between_its_neighbours() {
    let curve =
        json!([{ "at": 0, "value": 0 }, { "at": 0.5, "value": 0.5 }, { "at": 0.75, "value": 1 }]);
    let mut rig = Rig::with(&one_layer(json!({ "render": { "size_curve": curve } })));
    rig.reveal("layers[0].render.size_curve");
    rig.steps(20);
    let top = rig.center("Point layers[0].render.size_curve[2]");
    rig.drag(rig.center("Point layers[0].render.size_curve[1]"), top + vec2(30.0, 0.0));
    assert_eq!(
        rig.effect()["layers"][0]["render"]["size_curve"][1],
        json!({ "at": 0.75, "value": 1 })
    );
    rig.undo();
    rig.click("Add to layers[0].render.size_curve");
    assert_eq!(
        rig.effect()["layers"][0]["render"]["size_curve"][1],
        json!({ "at": 0.25, "value": 0.25 })
    );
}

#[test]
fn a_colours_intensity_keeps_its_hue() {
    let mut rig =
        Rig::with(&one_layer(json!({ "initial": { "lifetime": 1, "color": [2, 1, 0, 0.5] } })));
    rig.click("Select layers[0].initial");
    rig.click("Pick layers[0].initial.color");
    rig.harness
        .query_all_by_label("Intensity")
        .find(|it| it.accesskit_node().role() == Role::Slider)
        .unwrap()
        .set_value_accesskit(8.0);
    rig.steps(2);
    assert_eq!(rig.effect()["layers"][0]["initial"]["color"], json!([8, 4, 0, 0.5]));
}

#[test]
fn all_problems_are_listed_and_each_leads_to_its_field() {
    let modifiers = json!([{ "type": "gravitee" }, { "type": "drag", "coefficient": -1 }, { "type": "plane_collision", "bounce": 2, "colour": 1 }]);
    let mut rig = Rig::with(&one_layer(
        json!({ "capacity": 0, "modifiers": modifiers, "render": { "texture": "lost.png" } }),
    ));
    rig.click("Problems (6)");
    for place in [
        "capacity",
        "modifiers[0].type",
        "modifiers[1].coefficient",
        "modifiers[2].bounce",
        "modifiers[2].colour",
        "render.texture",
    ] {
        rig.click(&format!("Problem at layers[0].{place}"));
        assert!(rig.has(&format!("layers[0].{place}")), "{place}");
    }
    rig.click("Problem at layers[0].modifiers[2].colour");
    rig.click("Remove layers[0].modifiers[2].colour");
    assert!(rig.has("Problems (5)"));
}
