//! Footing between faces that are each too steep to stand on: a pit, a trench, a gap between balls.

use glam::{Mat3, Vec3};

/// Two faces must lean apart by about this many radians to hold anything without friction.
const MIN_TAPER: f32 = 0.02;

/// A direction goes into a face if their dot product is further below zero than this.
const INTO_FACE: f32 = 0.02;

/// Going up a crease takes steering within 40° of it, so that pressing into a wall gives no height.
const ALONG_CREASE: f32 = 0.766;

/// The normals of everything that a sphere touches.
pub(super) struct Wedge {
    pub normals: Vec<Vec3>,
    pub up: Vec3,
    /// The least share of up in the normal of a floor.
    pub min_rise: f32,
}

/// The line in which two faces meet.
#[derive(Clone, Copy)]
struct Crease {
    faces: [Vec3; 2],
    /// Square to the line and as near to up as can be: the way in which the two push together.
    normal: Vec3,
}

impl Wedge {
    /// The normal of the floor that the faces amount to, if they hold the sphere as one would.
    pub fn floor(&self) -> Option<Vec3> {
        let rise = |crease: &Crease| crease.normal.dot(self.up);
        let best = self.creases().max_by(|a, b| rise(a).total_cmp(&rise(b)))?;
        // A third face that closes the crease's lower end makes a pit.
        let closes = |&third: &Vec3| {
            let faces = Mat3::from_cols(best.faces[0], best.faces[1], third);
            faces.determinant().abs() > MIN_TAPER && (faces.inverse() * self.up).min_element() > 0.0
        };
        if self.normals.iter().any(closes) {
            return Some(self.up);
        }
        (rise(&best) >= self.min_rise).then_some(best.normal)
    }

    /// The most of a horizontal velocity that goes along a walkable crease, and its floor.
    pub fn walk(&self, velocity: Vec3, wanted: Vec3) -> Option<(Vec3, Vec3)> {
        let walkable = self.creases().filter(|crease| crease.normal.dot(self.up) >= self.min_rise);
        let ways = walkable.filter_map(|crease| {
            let line = crease.faces[0].cross(crease.faces[1]).normalize();
            let line = line * line.dot(velocity).signum();
            let heading = line.reject_from_normalized(self.up).normalize();
            let open = self.normals.iter().all(|normal| normal.dot(line) > -INTO_FACE);
            let meant = line.dot(self.up) < INTO_FACE
                || wanted.dot(heading) >= ALONG_CREASE * wanted.length();
            (open && meant).then(|| (heading * velocity.dot(heading), crease.normal))
        });
        ways.max_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))
    }

    /// The pairs of faces against both of which gravity presses the sphere.
    fn creases(&self) -> impl Iterator<Item = Crease> {
        let later =
            |(index, &a): (usize, &Vec3)| self.normals[index + 1..].iter().map(move |&b| (a, b));
        self.normals.iter().enumerate().flat_map(later).filter_map(|(a, b)| {
            let (rise_a, rise_b, cosine) = (a.dot(self.up), b.dot(self.up), a.dot(b));
            let (load_a, load_b) = (rise_a - cosine * rise_b, rise_b - cosine * rise_a);
            let line = a.cross(b).try_normalize()?;
            let normal = self.up.reject_from_normalized(line).try_normalize()?;
            let holds = load_a > 0.0 && load_b > 0.0 && rise_a + rise_b > MIN_TAPER;
            holds.then_some(Crease { faces: [a, b], normal })
        })
    }
}
