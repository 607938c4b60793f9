//! What plays, as exported pictures show it.

use image::RgbaImage;

use crate::rig::*;

fn fountain() -> Value {
    one_layer(json!({
        "spawn": { "rate": 60, "bursts": [{ "time": 0.5, "count": 10 }] },
        "shape": { "type": "disc", "radius": 0.5 },
        "initial": { "lifetime": 1, "speed": [1, 2], "size": 0.2, "color": [1, 0, 0, 1] },
        "modifiers": [{ "type": "drag", "coefficient": 0 }],
        "render": { "blend": "additive" },
    }))
}

/// Of 64 pixels square, with nothing behind the particles.
fn export(rig: &mut Rig, item: &str) -> RgbaImage {
    rig.settle();
    rig.click("File");
    rig.click(item);
    ["Pixels, first", "Pixels, second"].into_iter().for_each(|side| rig.enter(side, "64"));
    if item.contains("picture") {
        rig.click("Transparent background");
    }
    rig.answer_with("picture.png");
    rig.click("Export");
    rig.settle();
    let picture = image::open(rig.path("picture.png")).unwrap().into_rgba8();
    std::fs::remove_file(rig.path("picture.png")).unwrap();
    picture
}

fn picture(rig: &mut Rig) -> RgbaImage {
    export(rig, "Export picture…")
}

fn cover(picture: &RgbaImage) -> u32 {
    picture.pixels().map(|it| u32::from(it[3])).sum()
}

#[test]
fn a_seek_gives_the_same_picture_each_time() {
    let mut rig = Rig::playing(&fountain());
    assert!(rig.has("Burst of a at 0.50 s"));
    rig.enter("Time", "0.8");
    let first = picture(&mut rig);
    rig.click("Step forward");
    assert!(cover(&first) > 10_000 && picture(&mut rig) != first);
    rig.click("Play");
    rig.steps(30);
    rig.enter("Time", "0.8");
    assert!(picture(&mut rig) == first);
    rig.click("Mute a");
    assert_eq!(cover(&picture(&mut rig)), 0);
}

#[test]
fn a_dragged_number_needs_no_rebuild_and_an_invalid_one_leaves_the_last_good_effect() {
    let mut rig = Rig::playing(&fountain());
    rig.enter("Time", "0.8");
    let (first, rebuilds) = (picture(&mut rig), rig.editor().rebuilds());
    for place in
        ["layers[0].modifiers[0].coefficient", "layers[0].initial.size", "layers[0].initial.spin"]
    {
        rig.reveal(place);
        rig.drag_by(place, vec2(60.0, 0.0));
    }
    rig.click("Select layers[0].shape");
    rig.drag_by("Drag layers[0].shape.radius", vec2(-40.0, 0.0));
    rig.drag_by("Move layers[0].offset along Y", vec2(0.0, -20.0));
    let layer = rig.effect()["layers"][0].take();
    assert!(
        layer["shape"]["radius"].as_f64() > Some(0.6)
            && layer["offset"][0] == 0
            && layer["offset"][1].as_f64() > Some(0.05),
        "{layer}"
    );
    let second = picture(&mut rig);
    assert!(rig.editor().rebuilds() == rebuilds && cover(&second) > cover(&first));

    rig.reveal("layers[0].render.lit_per_pixel");
    rig.click("layers[0].render.lit_per_pixel");
    assert!(rig.has("Problems (1)") && picture(&mut rig) == second);
}

#[test]
fn a_change_of_structure_keeps_the_particles_playing() {
    let bursts = json!({ "bursts": [{ "time": 0, "count": 7 }] });
    let mut rig = Rig::playing(&one_layer(
        json!({ "capacity": 5, "spawn": bursts, "initial": { "lifetime": 200 } }),
    ));
    rig.click("Insight");
    rig.steps(10);
    assert!(rig.has("5 / 5") && rig.has("2"));
    let rebuilds = rig.editor().rebuilds();
    // A restart would now bear all seven.
    rig.click("Fit a");
    rig.settle();
    rig.steps(10);
    assert!(
        rig.effect()["layers"][0]["capacity"] == 9
            && rig.editor().rebuilds() == rebuilds + 1
            && rig.has("5 / 5")
    );
    rig.click("Restart");
    rig.steps(10);
    assert!(rig.has("7 / 7") && rig.says(" ms"));
}

#[test]
fn a_flipbook_has_the_frames_of_a_lap() {
    let grow = json!([{ "type": "size_over_lifetime", "start": 0, "end": 1 }]);
    let mut rig = Rig::playing(&one_layer(
        json!({ "spawn": { "bursts": [{ "time": 0, "count": 1 }] }, "modifiers": grow }),
    ));
    let sheet = export(&mut rig, "Export flipbook…");
    let frame = |nth: u32| {
        cover(&image::imageops::crop_imm(&sheet, 64 * (nth % 8), 64 * (nth / 8), 64, 64).to_image())
            as f32
    };
    assert_eq!((sheet.dimensions(), frame(0)), ((512, 512), 0.0));
    assert!((frame(40) / frame(20) - 4.0).abs() < 0.8, "{} {}", frame(20), frame(40));
}
