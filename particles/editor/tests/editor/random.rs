//! Seeded random edits, which undo must take back.

use eframe::egui::accesskit::Role;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::rig::*;

/// A linear congruential generator, with Knuth's constants.
struct Dice(u64);

impl Dice {
    fn below(&mut self, sides: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % sides
    }
}

/// Any widget below the menu bar that shows.
fn pick(rig: &Rig, dice: &mut Dice) -> Pos2 {
    let roles = [Role::Button, Role::SpinButton, Role::CheckBox, Role::ComboBox, Role::TextInput];
    let widgets = rig
        .harness
        .query_all_by(|it| roles.contains(&it.role()))
        .filter(|it| it.accesskit_node().bounding_box().is_some());
    let places: Vec<_> = widgets
        .map(|it| it.rect().center())
        .filter(|it| (30.0..715.0).contains(&it.y) && (0.0..1280.0).contains(&it.x))
        .collect();
    places[dice.below(places.len())]
}

fn act(rig: &mut Rig, dice: &mut Dice) {
    let at = pick(rig, dice);
    match dice.below(10) {
        0..4 => {
            rig.hover(at);
            [true, false].into_iter().for_each(|pressed| rig.button(at, pressed, Modifiers::NONE));
            rig.steps(1);
        }
        4 | 5 => {
            rig.drag(at, at + vec2(dice.below(120) as f32 - 60.0, dice.below(40) as f32 - 20.0))
        }
        6 => rig.drag(at, pick(rig, dice)),
        7 => rig.type_in(["0", "2.5", "-1", "x", "1e30", "mul", "[1]"][dice.below(7)]),
        _ => {
            rig.hover(at);
            let keys = [
                (Modifiers::COMMAND, Key::D),
                (Modifiers::NONE, Key::Delete),
                (Modifiers::SHIFT, Key::A),
                (Modifiers::NONE, Key::Tab),
                (Modifiers::NONE, Key::L),
            ];
            let (modifiers, key) = keys[dice.below(keys.len())];
            rig.press(modifiers, key);
        }
    }
}

#[test]
fn undo_takes_random_edits_back_to_the_first_file_and_redo_brings_them_again() {
    for (seed, (name, place)) in (1..).zip([
        ("fire", "layers[1].initial"),
        ("lightning", "layers[0].on_spawn"),
        ("swarm", "sdf"),
        ("welding", "layers[0].render"),
    ]) {
        let (mut rig, mut dice) = (Rig::new(), Dice(seed));
        rig.editor().open_shipped(name);
        rig.reveal(place);
        let mut states = vec![rig.text()];
        for _ in 0..250 {
            act(&mut rig, &mut dice);
            states.push(rig.text());
        }
        rig.press(Modifiers::NONE, Key::Escape);
        states.push(rig.text());
        states.dedup();
        assert!(states.len() > 15, "only {} edits of {name}", states.len());
        // One action of the test's can be two edits: leaving a field, and what the click then does.
        for (modifiers, end) in [
            (Modifiers::COMMAND, &states[0]),
            (Modifiers::COMMAND | Modifiers::SHIFT, &states[states.len() - 1]),
        ] {
            (0..2 * states.len()).for_each(|_| rig.press(modifiers, Key::Z));
            assert_eq!(rig.text(), *end, "{name}");
        }
    }
}

#[test]
fn a_whole_drag_is_one_step() {
    let mut rig = Rig::with(&one_layer(json!({})));
    let before = rig.text();
    rig.drag_by("layers[0].offset[1]", vec2(80.0, 0.0));
    assert!(rig.effect()["layers"][0]["offset"][1].as_f64().unwrap() > 0.2);
    rig.undo();
    assert_eq!(rig.text(), before);
}
