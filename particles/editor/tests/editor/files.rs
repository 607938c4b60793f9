//! Opening and saving, and that no work is lost.

use eframe::egui::{ViewportCommand, ViewportEvent, ViewportId};
use particles::Effect;

use crate::rig::*;

const FIXTURES: [&str; 2] = [
    include_str!("../../../tests/fixtures/version-1.json"),
    include_str!("../../../tests/fixtures/staples.json"),
];
const PNG: &[u8] = include_bytes!("../../../effects/assets/beam.png");

fn save(rig: &mut Rig) {
    rig.press(Modifiers::COMMAND, Key::S);
}

fn changed() -> Rig {
    let mut rig = Rig::with(&one_layer(json!({})));
    rig.enter("layers[0].capacity", "77");
    rig
}

fn capacity(text: &str) -> u32 {
    Effect::from_json(text).unwrap().layers[0].capacity
}

/// Whether `part` is all there in `whole`, which may have more keys.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, it)| whole.get(key).is_some_and(|own| holds(own, it)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| holds(a, b))
        }
        _ => {
            whole == part
                || (whole, part) == (&json!("heightmap_collision"), &json!("block_collision"))
        }
    }
}

#[test]
fn opening_and_saving_changes_no_meaning_and_drops_no_key() {
    for fixture in FIXTURES {
        let mut rig = Rig::new();
        rig.open("effect.json", fixture);
        save(&mut rig);
        let saved = rig.read("effect.json");
        assert!(
            saved != fixture
                && holds(
                    &serde_json::from_str(&saved).unwrap(),
                    &serde_json::from_str(fixture).unwrap()
                )
        );
        // The order of the keys in a node's `editor` means nothing.
        let meaning = |text| {
            serde_json::from_str::<Value>(&Effect::from_json(text).unwrap().to_json().unwrap())
                .unwrap()
        };
        assert_eq!(meaning(&saved), meaning(fixture));
    }
}

#[test]
fn a_file_in_other_letters_or_in_utf_16_is_the_same_effect() {
    let clean = one_layer(json!({ "modifiers": [{ "type": "gravity", "strength": 2 }], "render": { "blend": "additive" } })).to_string();
    let shouted = clean.to_uppercase().replace("\"A\"", "\"a\"");
    let wide: Vec<_> =
        format!("\u{feff}{shouted}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [clean.as_bytes(), &wide].map(|bytes| {
        let mut rig = Rig::new();
        rig.open("effect.json", bytes);
        rig.text()
    });
    assert_eq!(texts[0], texts[1]);
}

#[test]
fn one_value_changes_one_line() {
    let mut rig =
        Rig::with(&one_layer(json!({ "modifiers": [{ "type": "drag", "coefficient": 1 }] })));
    for place in [
        "layers[0].capacity",
        "layers[0].offset[1]",
        "layers[0].modifiers[0].coefficient",
        "layers[0].render.softness",
        "layers[0].initial.size",
    ] {
        let before = rig.text();
        rig.reveal(place);
        rig.enter(place, "123456");
        let after = rig.text();
        let only_in =
            |a: &str, b: &str| a.lines().filter(|line| !b.lines().any(|it| it == *line)).count();
        assert!(
            only_in(&after, &before) == 1 && only_in(&before, &after) <= 1,
            "{before}\n{after}"
        );
    }
}

#[test]
fn an_invalid_effect_is_saved_and_reopened_whole() {
    let broken = one_layer(
        json!({ "capacity": "many", "notes": { "by": [1, 2] }, "modifiers": [3, { "type": "sparkle" }] }),
    );
    let mut rig = Rig::with(&broken);
    rig.enter("layers[0].offset[0]", "2");
    save(&mut rig);
    let mut later = rig.restarted();
    later.editor().open_file(&rig.path("effect.json"));
    assert!(holds(&later.effect(), &broken) && later.effect()["layers"][0]["offset"][0] == 2);
}

#[test]
fn a_file_that_cannot_be_read_gives_its_cause_and_leaves_the_effect() {
    let mut rig = changed();
    for (bytes, cause) in [
        (&b"{ \"version\": 1,\n // note\n }"[..], "line 2"),
        (b"{ \"version\": 1, \"layers\": [], \"layers\": [] }", "appears twice"),
        (b"{ \"version\": 2, \"layers\": [] }", "version 2"),
        (b"[1, 2]", "not an effect"),
        (b"{ \"layers\": \"\xe9\" }", "UTF-8"),
    ] {
        rig.drop_file(rig.write("other.json", bytes));
        assert!(rig.says(cause), "{cause}");
        rig.click("OK");
        assert_eq!(capacity(&rig.text()), 77);
    }
}

#[test]
fn a_save_that_fails_says_so_and_keeps_the_draft() {
    let mut rig = changed();
    rig.answer_with("effect.json/within-a-file.json");
    rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    assert!(rig.says("Not saved") && capacity(&rig.read("effect.json")) == 100);
    assert!(rig.restarted().has("Recover"));
}

#[test]
fn work_that_was_not_saved_outlasts_a_crash() {
    let mut rig = changed();
    let elsewhere = Rig::new();
    rig.drop_file(elsewhere.write("glow.png", PNG));
    let mut later = rig.restarted();
    later.editor().open_file(&rig.path("effect.json"));
    later.steps(2);
    assert!(later.text() == rig.text() && later.has("Problems"));
    save(&mut later);
    assert_eq!(std::fs::read(rig.path("glow.png")).unwrap(), PNG);
    assert!(!rig.restarted().has("Recover"));

    let mut untitled = Rig::new();
    untitled.click("Empty effect");
    untitled.enter("layers[0].capacity", "5");
    let mut later = untitled.restarted();
    later.click("Recover");
    assert_eq!(capacity(&later.text()), 5);
}

#[test]
fn closing_or_opening_asks_first() {
    let commands =
        |rig: &Rig| rig.harness.output().viewport_output[&ViewportId::ROOT].commands.clone();
    let mut rig = changed();
    rig.harness
        .input_mut()
        .viewports
        .entry(ViewportId::ROOT)
        .or_default()
        .events
        .push(ViewportEvent::Close);
    rig.steps(1);
    assert!(commands(&rig).contains(&ViewportCommand::CancelClose));
    rig.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.clear();
    rig.steps(2);
    rig.click("Cancel");
    rig.press(Modifiers::COMMAND, Key::N);
    assert_eq!(capacity(&rig.text()), 77);
    rig.click("Save");
    assert!(capacity(&rig.read("effect.json")) == 77 && capacity(&rig.text()) != 77);
}

#[test]
fn what_is_being_typed_is_saved_too() {
    let mut rig = Rig::with(&one_layer(json!({})));
    for (field, typed) in [("layers[0].name", "embers"), ("layers[0].capacity", "4321")] {
        rig.click(field);
        rig.press(Modifiers::COMMAND, Key::A);
        rig.harness.event(Event::Text(typed.into()));
        save(&mut rig);
        assert!(rig.read("effect.json").contains(typed), "{typed}");
    }
}

#[test]
fn a_change_outside_is_loaded_unless_there_are_changes_here() {
    let sized = |capacity: u32| one_layer(json!({ "capacity": capacity })).to_string();
    let mut rig = Rig::with(&one_layer(json!({})));
    rig.write("effect.json", sized(5));
    rig.steps(20);
    assert!(capacity(&rig.text()) == 5 && !rig.has("not saved"));
    rig.write("effect.json", "{ half");
    rig.steps(20);
    assert!(capacity(&rig.text()) == 5 && rig.says("cannot be read"));

    rig.enter("layers[0].capacity", "77");
    rig.write("effect.json", sized(1234));
    rig.steps(20);
    assert_eq!(capacity(&rig.text()), 77);
    rig.click("Load the file");
    assert_eq!(capacity(&rig.text()), 1234);
    rig.undo();
    assert_eq!(capacity(&rig.text()), 77);
}

#[test]
fn a_shipped_effect_is_saved_with_its_assets_and_over_no_others() {
    let mut rig = Rig::new();
    rig.click("Lightning");
    rig.write("taken/assets/beam.png", "another picture");
    rig.answer_with("taken/bolt.json");
    save(&mut rig);
    assert!(rig.says("assets/beam.png") && rig.read("taken/assets/beam.png") == "another picture");
    rig.click("OK");
    rig.answer_with("free/bolt");
    save(&mut rig);
    let effect = Effect::load(rig.path("free/bolt.json")).unwrap();
    assert!(
        effect.textures().len() > 1
            && effect.textures().iter().all(|name| rig.path("free").join(name).is_file())
    );
}

#[cfg(unix)]
#[test]
fn a_save_keeps_a_link_and_the_files_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut rig = Rig::new();
    let real = rig.write("real.json", one_layer(json!({})).to_string());
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    let link = rig.path("link.json");
    symlink(&real, &link).unwrap();
    rig.editor().open_file(&link);
    rig.steps(3);
    rig.enter("layers[0].capacity", "77");
    save(&mut rig);
    assert!(link.is_symlink() && capacity(&rig.read("real.json")) == 77);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn what_is_being_typed_is_taken_when_another_row_is_clicked() {
    for (field, typed) in [("layers[0].name", "embers"), ("layers[0].capacity", "4321")] {
        let mut rig =
            Rig::with(&one_layer(json!({ "modifiers": [{ "type": "drag", "coefficient": 1 }] })));
        rig.click(field);
        rig.press(Modifiers::COMMAND, Key::A);
        rig.harness.event(Event::Text(typed.into()));
        rig.click("Select layers[0].modifiers[0]");
        assert!(rig.text().contains(typed), "{typed}");
    }
}

#[test]
fn a_second_editor_does_not_cost_the_first_its_draft() {
    let mut first = changed();
    let mut second = first.restarted();
    second.editor().open_file(&first.path("effect.json"));
    second.steps(2);
    second.undo();
    first.steps(2);
    let mut later = first.restarted();
    later.click("Recover");
    assert_eq!(capacity(&later.text()), 77);
}

#[test]
fn a_change_outside_is_not_saved_over_unasked_and_is_forgotten_once_taken_back() {
    let mut rig = changed();
    let before = rig.read("effect.json");
    rig.write("effect.json", one_layer(json!({ "capacity": 1234 })).to_string());
    rig.steps(20);
    save(&mut rig);
    assert!(capacity(&rig.read("effect.json")) == 1234 && rig.says("Not saved"));
    rig.write("effect.json", before);
    rig.steps(20);
    assert!(!rig.has("Load the file"));
}
