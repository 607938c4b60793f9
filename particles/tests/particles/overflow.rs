//! Looks that an expression has driven out of range.

use particles::glam::Vec3;
use particles::{Assets, Mesh};

use crate::canvas::{self, Canvas};
use crate::rig::*;

#[test]
fn a_particle_whose_looks_overflow_is_not_drawn_and_spoils_no_other() {
    let wild = json!(["sub", ["exp", { "property": "a" }], ["exp", { "property": "b" }]]);
    let values = [
        ("size", wild.clone()),
        ("rotation", wild.clone()),
        ("color", json!(["vec4", 1, wild, 1, 1])),
    ];
    // Each spoils the particles at one height.
    let actions = (1..).zip(&values).map(|(height, (attribute, value))| {
        json!({ "type": "set", "attribute": attribute, "value": value, "when": ["equal", ["y", "position"], height] })
    });
    let modifiers =
        json!([{ "type": "expression", "graph": { "actions": actions.collect::<Vec<_>>() } }]);
    let properties = json!([{ "name": "a", "value": 0 }, { "name": "b", "value": 0 }]);
    let assets = Assets::default().mesh("cube", Mesh::cube());
    let looks = [
        json!({}),
        json!({ "facing": "velocity", "sort": true }),
        json!({ "geometry": "mesh", "mesh": "cube", "facing": "axis" }),
        json!({ "geometry": "ribbon" }),
    ];
    for render in looks {
        let changes = json!({ "capacity": 8, "spawn": {}, "initial": { "size": 0.4 }, "modifiers": modifiers, "render": render });
        let effect = effect(json!({ "layers": [layer(0, changes)], "properties": properties }));
        let mut rig = Rig::with(&effect, &assets, canvas::target());
        for x in [-2.0, -1.0, 0.0] {
            rig.emitter().burst("a", Vec3::X * x, 1).unwrap();
        }
        let sound = Canvas::new().draw(rig.run(1, DT));
        assert!(sound.sum().x > 50.0, "{render}");
        for height in [1.0, 2.0, 3.0] {
            rig.emitter().burst("a", Vec3::new(1.0, height, 0.0), 1).unwrap();
        }
        for (name, a, b) in [("infinity", 200.0, 0.0), ("NaN", 200.0, 200.0), ("1e30", 69.0, 0.0)] {
            rig.emitter().set_property("a", a).unwrap();
            rig.emitter().set_property("b", b).unwrap();
            let picture = Canvas::new().draw(rig.run(2, DT));
            assert_eq!(rig.read("a").len(), 6);
            assert!(picture == sound, "{render} with {name}: {}", picture.sum());
        }
    }
}

#[test]
fn a_vast_sprite_adds_no_more_than_its_own_colour() {
    let draw = |size: f32| {
        let initial = json!({ "size": size, "color": [1, 1, 1, 0.5] });
        Canvas::new().draw(Rig::new(json!([layer(1, json!({ "initial": initial }))])).run(1, DT))
    };
    assert!(draw(1e4).pixels.iter().all(|pixel| (pixel.x - 0.5).abs() < 0.01));
    // Clipping has no precision left at this size, and may lose a triangle.
    assert!(draw(1e9).pixels.iter().all(|pixel| (0.0..0.51).contains(&pixel.x)));
}
