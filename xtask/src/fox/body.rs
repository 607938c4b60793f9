//! The fox's shape and markings.

use glam::{Quat, Vec3, Vec4, vec3};

use super::loft::{Ring, Skin, Spot, Surface, Vertex};
use super::skeleton::{Leg, SIDES, Skeleton};

const ORANGE: Vec3 = vec3(0.62, 0.21, 0.045);
const RUST: Vec3 = vec3(0.42, 0.1, 0.022);
const TAWNY: Vec3 = vec3(0.68, 0.34, 0.11);
const WHITE: Vec3 = vec3(0.82, 0.78, 0.7);
const BROWN: Vec3 = vec3(0.035, 0.022, 0.016);
const BLACK: Vec3 = vec3(0.008, 0.008, 0.008);
const AMBER: Vec3 = vec3(0.5, 0.2, 0.02);
/// The middle of the left eye.
const EYE: Vec3 = vec3(0.0415, 0.667, 0.512);

/// The coat, and the wet parts: eyes and nose.
pub fn build(skeleton: &Skeleton) -> [Surface; 2] {
    let [mut coat, mut wet] = [(); 2].map(|()| Surface::default());
    trunk(&mut coat, skeleton);
    head(&mut coat, skeleton);
    tail(&mut coat, skeleton);
    let skin = Skin::rigid(skeleton.head);
    for (side, joint) in SIDES.into_iter().zip(skeleton.ears) {
        ear(&mut coat, side, Skin::rigid(joint));
        let (mirror, colors) = (vec3(side, 1.0, 1.0), [BLACK, BLACK, AMBER, AMBER, BLACK]);
        bead(&mut wet, EYE * mirror, vec3(0.6, 0.25, 0.76) * mirror * 0.016, skin, colors);
    }
    bead(&mut wet, vec3(0.0, 0.61, 0.669), Vec3::Z * 0.0135, skin, [BLACK; 5]);
    for limb in skeleton.legs {
        leg(&mut coat, skeleton, limb);
    }
    [coat, wet]
}

/// 0 at `from`, 1 at `to`, and smooth between.
fn fade(from: f32, to: f32, at: f32) -> f32 {
    let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn ring(z: f32, y: f32, half_width: f32, half_height: f32, skin: Skin) -> Ring {
    Ring { center: vec3(0.0, y, z), half_width, half_height, skin }
}

fn trunk(surface: &mut Surface, &Skeleton { hips, spine, chest, neck, head, .. }: &Skeleton) {
    let rings = [
        ring(-0.39, 0.468, 0.03, 0.035, Skin::rigid(hips)),
        ring(-0.35, 0.456, 0.072, 0.08, Skin::rigid(hips)),
        ring(-0.27, 0.45, 0.092, 0.1, Skin::rigid(hips)),
        ring(-0.15, 0.456, 0.086, 0.092, Skin(hips, spine, 0.3)),
        ring(-0.03, 0.44, 0.095, 0.108, Skin(hips, spine, 0.8)),
        ring(0.09, 0.424, 0.104, 0.126, Skin(spine, chest, 0.5)),
        ring(0.19, 0.43, 0.104, 0.132, Skin::rigid(chest)),
        ring(0.275, 0.47, 0.094, 0.12, Skin(chest, neck, 0.4)),
        ring(0.335, 0.535, 0.084, 0.098, Skin(chest, neck, 0.9)),
        ring(0.382, 0.6, 0.078, 0.082, Skin(neck, head, 0.6)),
        ring(0.415, 0.65, 0.06, 0.06, Skin::rigid(head)),
    ];
    surface.tube(&rings, [16, 2], |Spot { along, height, .. }| {
        let bib = fade(5.5, 8.5, along);
        let white = fade(-0.7 + 0.5 * bib, -0.95 + 0.45 * bib, height) * fade(1.5, 3.5, along);
        let flank = ORANGE
            .lerp(TAWNY, 0.6 * fade(0.2, -0.6, height))
            .lerp(RUST, 0.85 * fade(0.45, 1.0, height));
        flank.lerp(WHITE, white).extend(0.55 + 0.3 * bib * fade(10.0, 9.0, along))
    });
}

fn head(surface: &mut Surface, skeleton: &Skeleton) {
    let rings = [
        (0.345, 0.655, 0.035, 0.035),
        (0.37, 0.655, 0.072, 0.066),
        (0.42, 0.652, 0.092, 0.08),
        (0.47, 0.648, 0.086, 0.072),
        (0.515, 0.636, 0.06, 0.053),
        (0.55, 0.622, 0.038, 0.038),
        (0.6, 0.611, 0.028, 0.029),
        (0.648, 0.604, 0.02, 0.021),
        (0.67, 0.604, 0.011, 0.011),
    ]
    .map(|(z, y, width, height)| ring(z, y, width, height, Skin::rigid(skeleton.head)));
    surface.tube(&rings, [26, 3], |Spot { position, along, height }| {
        let from_eye = position.with_x(position.x.abs()).distance(EYE);
        // The dark skin round an eye is drawn out along the head, and slants up at the back.
        let offset = position.with_x(position.x.abs()) - EYE;
        let almond = (offset - 0.42 * offset.project_onto(vec3(-0.55, -0.4, 0.73))).length();
        let white = fade(0.3, 0.0, height) * fade(0.8, 2.0, along);
        let mouth = fade(0.2, 0.05, (height + 0.42).abs()) * fade(4.0, 5.0, along);
        // A dark line runs from the eye to the whiskers.
        let tear =
            0.7 * fade(0.35, 0.1, (height - 0.35).abs()) * fade(1.2, 0.3, (along - 5.0).abs());
        let color = ORANGE.lerp(RUST, 0.6 * fade(3.5, 6.0, along)).lerp(WHITE, white);
        let cheek = fade(0.6, 0.0, height) * fade(4.0, 2.8, along);
        let length =
            (0.1 + 0.28 * fade(5.0, 1.5, along) + 0.55 * cheek) * fade(0.02, 0.05, from_eye);
        color.lerp(BROWN, fade(0.031, 0.02, almond).max(mouth).max(tear)).extend(length)
    });
}

/// A ball, with bands of colour around its `pole`.
fn bead(surface: &mut Surface, center: Vec3, pole: Vec3, skin: Skin, colors: [Vec3; 5]) {
    const FROM_POLE: [f32; 7] = [0.15, 0.38, 0.48, 0.72, 0.82, 1.7, 2.6];
    let turn = Quat::from_rotation_arc(Vec3::Z, pole.normalize());
    surface.shell(FROM_POLE.len(), 9, |row, angle| {
        let way =
            turn * Quat::from_rotation_z(angle) * Quat::from_rotation_x(FROM_POLE[row]) * Vec3::Z;
        Vertex::new(center + way * pole.length(), colors[row.min(4)].extend(0.0), skin)
    });
}

/// In section it is a crescent, which opens forwards and a little outwards.
fn ear(surface: &mut Surface, side: f32, skin: Skin) {
    const ROWS: usize = 6;
    let (root, tip) = (vec3(0.05, 0.685, 0.42), vec3(0.1, 0.825, 0.43));
    let (across, ahead) = (vec3(0.78, -0.27, -0.56), vec3(0.57, -0.18, 0.8));
    surface.shell(ROWS, 12, |row, angle| {
        let (share, (sin, cos)) = (row as f32 / (ROWS - 1) as f32, angle.sin_cos());
        let width = 0.052 * (1.04 - share * share) * (1.0 - 0.15 * share);
        let depth = if cos > 0.0 { cos } else { -0.5 * cos };
        let position = root.lerp(tip, share) + (across * sin + ahead * (0.3 - depth)) * width;
        let back = ORANGE.lerp(BROWN, fade(0.2, 0.5, share)).extend(0.12);
        let hollow = fade(-0.5, -1.0, cos) * fade(0.9, 0.4, share);
        let lining = TAWNY
            .lerp(WHITE, 0.45)
            .lerp(BROWN, (0.93 * hollow).max(fade(0.6, 1.0, share)))
            .extend(0.3 * (1.0 - share));
        Vertex::new(position * vec3(side, 1.0, 1.0), back.lerp(lining, fade(0.0, -0.4, cos)), skin)
    });
}

fn tail(surface: &mut Surface, &Skeleton { hips, tail: [a, b, c, d], .. }: &Skeleton) {
    let round = |z, y, radius: f32, skin| ring(z, y, radius * 0.94, radius, skin);
    let rings = [
        round(-0.33, 0.495, 0.036, Skin::rigid(hips)),
        round(-0.41, 0.485, 0.036, Skin(hips, a, 0.8)),
        round(-0.5, 0.458, 0.054, Skin(a, b, 0.4)),
        round(-0.6, 0.422, 0.073, Skin(b, c, 0.15)),
        round(-0.7, 0.396, 0.081, Skin(b, c, 0.7)),
        round(-0.8, 0.381, 0.073, Skin(c, d, 0.4)),
        round(-0.91, 0.385, 0.047, Skin::rigid(d)),
        round(-1.0, 0.405, 0.006, Skin::rigid(d)),
    ];
    // This path runs along -Z, which turns the tube's "up" downwards.
    surface.tube(&rings, [10, 2], |Spot { along, height, .. }| {
        let brush =
            ORANGE.lerp(RUST, fade(0.0, -1.0, height)).lerp(BROWN, 0.55 * fade(3.0, 5.0, along));
        brush.lerp(WHITE, fade(5.0, 5.6, along)).extend(0.6 + 0.4 * fade(1.0, 2.5, along))
    });
}

fn leg(surface: &mut Surface, skeleton: &Skeleton, Leg { joints, front }: Leg) {
    let [upper, lower, cannon, paw] = joints;
    let [top, knee, ankle, toe] = joints.map(|joint| skeleton.joints[joint].rest);
    let (body, bulk) = if front { (skeleton.chest, 1.0) } else { (skeleton.hips, 1.35) };
    let at = |center, half_width, half_height, skin| Ring { center, half_width, half_height, skin };
    let inwards = vec3(-top.x * 0.35, 0.0, 0.0);
    let rings = [
        at(top + inwards + (top - knee) * 0.42, 0.016, 0.03, Skin::rigid(body)),
        at(top, 0.044, 0.066 * bulk, Skin(body, upper, 0.6)),
        at(top.lerp(knee, 0.55), 0.042, 0.056 * bulk, Skin::rigid(upper)),
        at(knee, 0.031, 0.038 * bulk, Skin(upper, lower, 0.5)),
        at(knee.lerp(ankle, 0.45), 0.023, 0.026 * bulk, Skin::rigid(lower)),
        at(ankle, 0.019, 0.021, Skin(lower, cannon, 0.5)),
        at(toe + Vec3::Y * 0.006, 0.018, 0.019, Skin(cannon, paw, 0.5)),
    ];
    surface.tube(&rings, [8, 2], |Spot { along, .. }| {
        ORANGE.lerp(BROWN, fade(2.8, 4.3, along)).extend(0.1 + 0.42 * fade(4.0, 1.5, along))
    });
    let pad = |z, half_width, half_height: f32| {
        at(vec3(toe.x, half_height, toe.z + z), half_width, half_height, Skin::rigid(paw))
    };
    let rings = [
        pad(-0.024, 0.012, 0.014),
        pad(-0.005, 0.023, 0.022),
        pad(0.03, 0.026, 0.019),
        pad(0.054, 0.014, 0.009),
    ];
    surface.tube(&rings, [8, 1], |_| Vec4::from((BROWN, 0.08)));
}
