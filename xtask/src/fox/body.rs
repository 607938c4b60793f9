//! The fox's shape and markings.

use glam::{Vec3, vec3};

use super::loft::{Ring, Skin, Surface};
use super::skeleton::{Leg, SIDES, Skeleton};

const ORANGE: Vec3 = vec3(0.86, 0.23, 0.025);
const RUST: Vec3 = vec3(0.7, 0.15, 0.018);
const WHITE: Vec3 = vec3(0.9, 0.86, 0.78);
const BROWN: Vec3 = vec3(0.035, 0.018, 0.012);
const BLACK: Vec3 = vec3(0.008, 0.007, 0.007);

pub fn build(skeleton: &Skeleton) -> Surface {
    let mut surface = Surface::default();
    trunk(&mut surface, skeleton);
    head(&mut surface, skeleton);
    tail(&mut surface, skeleton);
    for (side, joint) in SIDES.into_iter().zip(skeleton.ears) {
        ear(&mut surface, side, Skin::rigid(joint));
        face(&mut surface, side, Skin::rigid(skeleton.head));
    }
    for limb in skeleton.legs {
        leg(&mut surface, skeleton, limb);
    }
    surface
}

fn ring(z: f32, y: f32, half_width: f32, half_height: f32, skin: Skin) -> Ring {
    Ring { center: vec3(0.0, y, z), half_width, half_height, skin, ragged: 0.0 }
}

fn trunk(surface: &mut Surface, &Skeleton { hips, spine, chest, neck, head, .. }: &Skeleton) {
    let rings = [
        ring(-0.395, 0.465, 0.035, 0.04, Skin::rigid(hips)),
        ring(-0.355, 0.452, 0.08, 0.088, Skin::rigid(hips)),
        ring(-0.27, 0.448, 0.104, 0.112, Skin::rigid(hips)),
        ring(-0.15, 0.452, 0.098, 0.104, Skin(hips, spine, 0.3)),
        ring(-0.03, 0.44, 0.104, 0.116, Skin(hips, spine, 0.8)),
        ring(0.09, 0.426, 0.116, 0.136, Skin(spine, chest, 0.5)),
        Ring { ragged: 0.025, ..ring(0.19, 0.432, 0.12, 0.146, Skin::rigid(chest)) },
        ring(0.28, 0.468, 0.116, 0.142, Skin(chest, neck, 0.4)),
        ring(0.338, 0.535, 0.104, 0.122, Skin(chest, neck, 0.9)),
        ring(0.385, 0.605, 0.09, 0.098, Skin(neck, head, 0.6)),
        ring(0.415, 0.66, 0.065, 0.065, Skin::rigid(head)),
    ];
    surface.tube(&rings, 12, |band, height| match band {
        7.. if height < -0.5 => WHITE,
        8.. if height < 0.0 => WHITE,
        2.. if height < -0.8 => WHITE,
        _ if height > 0.8 => RUST,
        _ => ORANGE,
    });
}

fn head(surface: &mut Surface, skeleton: &Skeleton) {
    let skin = Skin::rigid(skeleton.head);
    let rings = [
        ring(0.335, 0.668, 0.04, 0.04, skin),
        ring(0.365, 0.666, 0.085, 0.078, skin),
        ring(0.425, 0.662, 0.112, 0.096, skin),
        ring(0.485, 0.655, 0.1, 0.086, skin),
        ring(0.53, 0.638, 0.064, 0.06, skin),
        ring(0.57, 0.621, 0.041, 0.04, skin),
        ring(0.645, 0.609, 0.025, 0.026, skin),
        ring(0.655, 0.615, 0.019, 0.018, skin),
        ring(0.678, 0.617, 0.012, 0.011, skin),
    ];
    surface.tube(&rings, 12, |band, height| match band {
        7 => BLACK,
        1.. if height < 0.0 => WHITE,
        3.. if height > 0.8 => RUST,
        _ => ORANGE,
    });
}

/// An eye and the tufts of a cheek.
fn face(surface: &mut Surface, side: f32, skin: Skin) {
    let at = |x: f32, y, z| vec3(x * side, y, z);
    let eye = [
        at(0.039, 0.682, 0.533),
        at(0.052, 0.705, 0.511),
        at(0.081, 0.699, 0.491),
        at(0.067, 0.674, 0.517),
    ];
    surface.spike(&eye, at(0.066, 0.695, 0.521), skin, |_| BLACK);
    let upper =
        [at(0.09, 0.655, 0.495), at(0.094, 0.7, 0.425), at(0.08, 0.65, 0.37), at(0.08, 0.6, 0.44)];
    surface.spike(
        &upper,
        at(0.165, 0.628, 0.385),
        skin,
        |face| if face < 2 { ORANGE } else { WHITE },
    );
    let lower =
        [at(0.07, 0.61, 0.48), at(0.095, 0.635, 0.42), at(0.06, 0.6, 0.37), at(0.04, 0.572, 0.43)];
    surface.spike(&lower, at(0.132, 0.565, 0.375), skin, |_| WHITE);
}

fn ear(surface: &mut Surface, side: f32, skin: Skin) {
    let at = |x: f32, y, z| vec3(x * side, y, z);
    // The rim's two edges, and the back.
    let root = [at(0.016, 0.742, 0.448), at(0.108, 0.692, 0.432), at(0.055, 0.72, 0.365)];
    let waist = [at(0.04, 0.808, 0.446), at(0.125, 0.782, 0.43), at(0.077, 0.798, 0.39)];
    let tip = at(0.108, 0.888, 0.44);
    let inside = at(0.076, 0.78, 0.41);
    let mut facet = |corners: [Vec3; 3], color| {
        surface.triangle(corners.map(|corner| (corner, skin)), inside, color);
    };
    for edge in 0..2 {
        facet([root[edge], root[2], waist[2]], RUST);
        facet([root[edge], waist[2], waist[edge]], RUST);
        facet([waist[edge], waist[2], tip], BROWN);
    }
    let rim = [root[0], waist[0], tip, waist[1], root[1]];
    let hollow = at(0.075, 0.77, 0.424);
    let lining = rim.map(|corner| corner.lerp(hollow, 0.28));
    for a in 0..rim.len() {
        let b = (a + 1) % rim.len();
        let color = if a == 1 || a == 2 { BROWN } else { ORANGE };
        facet([rim[a], rim[b], lining[b]], color);
        facet([rim[a], lining[b], lining[a]], color);
        facet([lining[a], lining[b], hollow], WHITE * 0.75);
    }
}

fn tail(surface: &mut Surface, &Skeleton { hips, tail: [a, b, c, d], .. }: &Skeleton) {
    let round = |z, y, radius: f32, skin| ring(z, y, radius * 0.94, radius, skin);
    let rings = [
        round(-0.33, 0.495, 0.04, Skin::rigid(hips)),
        round(-0.41, 0.485, 0.043, Skin(hips, a, 0.8)),
        round(-0.5, 0.46, 0.074, Skin(a, b, 0.4)),
        round(-0.6, 0.425, 0.102, Skin(b, c, 0.15)),
        round(-0.7, 0.398, 0.114, Skin(b, c, 0.7)),
        Ring { ragged: 0.05, ..round(-0.79, 0.383, 0.102, Skin(c, d, 0.4)) },
        round(-0.915, 0.388, 0.064, Skin::rigid(d)),
        round(-1.03, 0.415, 0.004, Skin::rigid(d)),
    ];
    // This path runs along -Z, which turns the tube's "up" downwards.
    surface.tube(&rings, 10, |band, height| match band {
        5.. => WHITE,
        _ if height < -0.8 => RUST,
        _ => ORANGE,
    });
}

fn leg(surface: &mut Surface, skeleton: &Skeleton, Leg { joints, front }: Leg) {
    let [upper, lower, cannon, paw] = joints;
    let [top, knee, ankle, toe] = joints.map(|joint| skeleton.joints[joint].rest);
    let body = if front { skeleton.chest } else { skeleton.hips };
    let bulk = if front { 1.0 } else { 1.32 };
    let at = |center, half_width, half_height, skin| Ring {
        center,
        half_width,
        half_height,
        skin,
        ragged: 0.0,
    };
    let inwards = vec3(-top.x * 0.35, 0.0, 0.0);
    let rings = [
        at(top + inwards + (top - knee) * 0.45, 0.02, 0.035, Skin::rigid(body)),
        at(top, 0.056, 0.072 * bulk, Skin(body, upper, 0.6)),
        at(top.lerp(knee, 0.55), 0.05, 0.062 * bulk, Skin::rigid(upper)),
        at(knee, 0.036, 0.042 * bulk, Skin(upper, lower, 0.5)),
        Ring {
            ragged: 0.03,
            ..at(knee.lerp(ankle, 0.35), 0.028, 0.031 * bulk, Skin::rigid(lower))
        },
        at(ankle, 0.021, 0.024, Skin(lower, cannon, 0.5)),
        at(toe + Vec3::Y * 0.012, 0.02, 0.021, Skin(cannon, paw, 0.5)),
    ];
    surface.tube(&rings, 8, |band, _| if band < 4 { ORANGE } else { BROWN });
    let pad = |z, half_width, half_height: f32| {
        at(vec3(toe.x, half_height, toe.z + z), half_width, half_height, Skin::rigid(paw))
    };
    let rings = [
        pad(-0.026, 0.015, 0.016),
        pad(-0.005, 0.025, 0.023),
        pad(0.03, 0.029, 0.02),
        pad(0.055, 0.017, 0.01),
    ];
    surface.tube(&rings, 6, |_, _| BROWN);
}
