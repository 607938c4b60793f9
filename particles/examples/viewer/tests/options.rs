//! The flags that move the emitter and shape the picture.

use particles::glam::Vec3;

use super::*;

/// From here a metre is 20 of the picture's 80 pixels of height.
const FRONT: &str = "--size 120x80 --camera 0,0,5.479";

fn picture(changes: Value, flags: &str) -> RgbaImage {
    Folder::new().view(changes, flags).unwrap().1
}

#[test]
fn a_fixed_camera_shows_a_square_where_perspective_puts_it() {
    let picture = picture(json!({ "offset": [1, 0.5, 0] }), &format!("{FRONT} --steps 1"));
    assert_eq!(picture.dimensions(), (120, 80));
    let square: Vec<_> = (20..40).flat_map(|y| (70..90).map(move |x| (x, y))).collect();
    assert_eq!(lit_pixels(&picture), square);
}

#[test]
fn a_camera_may_look_straight_down_at_a_target() {
    let flags = "--size 120x80 --camera 3,5.479,-2,3,0,-2 --steps 1";
    assert_eq!(lit_pixels(&picture(json!({ "offset": [3, 0, -3] }), flags))[0], (50, 10));
}

#[test]
fn the_emitter_moves_at_its_velocity() {
    let velocity = Vec3::new(-4.0, 0.0, 2.0);
    let flags = "--size 8x8 --steps 30 --emitter-velocity -4,0,2";
    let (mut stage, _) = Folder::new().view(json!({ "spawn": { "rate": 100 } }), flags).unwrap();
    let particles = stage.read().unwrap().concat();
    assert!(particles.len() >= 49);
    for particle in particles {
        assert!(
            particle.position.abs_diff_eq(velocity * (0.5 - particle.age), 1e-4),
            "{particle:?}"
        );
    }
}

#[test]
fn a_contact_sheet_shows_evenly_spaced_moments_in_rows() {
    let moving = json!({ "initial": { "lifetime": 9, "size": 1, "velocity": [2, 0, 0] } });
    let sheet = picture(moving, &format!("{FRONT} --steps 60 --frames 4"));
    assert_eq!(sheet.dimensions(), (240, 160));
    for (frame, left) in [(0, 60), (1, 70), (2, 80), (3, 90)] {
        let frame = image::imageops::crop_imm(&sheet, frame % 2 * 120, frame / 2 * 80, 120, 80);
        assert_eq!(lit_pixels(&frame.to_image())[0], (left, 30));
    }
}

#[test]
fn the_ground_hides_what_is_under_it() {
    let lit = |flag| {
        let flags = format!("--size 120x80 --camera 0,0.5,5.479,0,0.5,0 --steps 1 {flag}");
        lit_pixels(&picture(json!({}), &flags)).len()
    };
    assert_eq!((lit(""), lit("--ground")), (400, 200));
}

#[test]
fn opaque_layers_are_drawn() {
    let changes = json!({ "render": { "profile": "square", "blend": "opaque" } });
    assert_eq!(lit_pixels(&picture(changes, &format!("{FRONT} --steps 1"))).len(), 400);
}

#[test]
fn bloom_spreads_what_is_brighter_than_white() {
    let lit = |brightness: f32, flag| {
        let color = [brightness, brightness, brightness, 1.0];
        let changes = json!({ "initial": { "lifetime": 9, "size": 1, "color": color } });
        lit_pixels(&picture(changes, &format!("{FRONT} --steps 1 {flag}"))).len()
    };
    assert_eq!((lit(30.0, ""), lit(0.5, "--bloom")), (400, 400));
    assert!(lit(30.0, "--bloom") > 800);
}

#[test]
fn bad_flags_name_their_fault() {
    for (flags, cause) in [
        ("--size 640", "two sides"),
        ("--size 0x480", "from 1 to 8192"),
        ("--camera 1,2", "3 numbers for the eye"),
        ("--camera 1,2,3,1,2,3", "at its target"),
        ("--emitter-velocity 1,nan,0", "`nan` is not a number"),
        ("--steps 3 --frames 4", "needs as many --steps"),
        ("--size 8192x8192 --frames 4", "lower --size or --frames"),
    ] {
        assert_refused(Folder::new().view(json!({}), flags), &[cause]);
    }
}
