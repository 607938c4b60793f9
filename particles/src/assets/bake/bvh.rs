//! A bounding volume hierarchy of triangles, for nearest points and winding numbers.

use std::f32::consts::PI;
use std::ops::Range;

use glam::Vec3;

type Triangle = [Vec3; 3];

const TRIANGLES_IN_LEAF: usize = 4;
/// From this many of its radii away, a node's triangles count as one dipole. It is the β of Barill
/// and others, "Fast Winding Numbers for Soups and Clouds" (2018).
const FAR: f32 = 2.0;

pub(super) struct Bvh {
    triangles: Vec<Triangle>,
    /// Depth first, so a node's first child follows it.
    nodes: Vec<Node>,
}

struct Node {
    low: Vec3,
    high: Vec3,
    /// The triangles' centre of area.
    center: Vec3,
    /// The distance from `center` to the farthest corner of the bounds.
    radius: f32,
    /// The sum of the triangles' normals, each as long as its area.
    vector_area: Vec3,
    content: Content,
}

enum Content {
    Triangles(Range<usize>),
    Children { second: usize },
}

impl Node {
    fn distance_squared(&self, point: Vec3) -> f32 {
        point.distance_squared(point.max(self.low).min(self.high))
    }
}

impl Bvh {
    /// `triangles` must not be empty. They may be degenerate.
    pub fn new(triangles: Vec<Triangle>) -> Self {
        let mut bvh = Self { triangles, nodes: Vec::new() };
        bvh.add_node(0..bvh.triangles.len());
        bvh
    }

    /// Splits at the median of the longest axis, which keeps the depth logarithmic.
    fn add_node(&mut self, range: Range<usize>) {
        let triangles = &mut self.triangles[range.clone()];
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let (mut vector_area, mut moment, mut area) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for &[a, b, c] in &*triangles {
            (low, high) = (low.min(a).min(b).min(c), high.max(a).max(b).max(c));
            let normal = (b - a).cross(c - a) / 2.0;
            vector_area += normal;
            moment += (a + b + c) / 3.0 * normal.length();
            area += normal.length();
        }
        let center = if area > 0.0 { (moment / area).clamp(low, high) } else { low };
        let radius = (center - low).max(high - center).length();
        let (index, content) = (self.nodes.len(), Content::Triangles(range.clone()));
        self.nodes.push(Node { low, high, center, radius, vector_area, content });
        if range.len() > TRIANGLES_IN_LEAF {
            let (axis, half) = ((high - low).max_position(), range.len() / 2);
            let along = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
            triangles.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
            self.add_node(range.start..range.start + half);
            self.nodes[index].content = Content::Children { second: self.nodes.len() };
            self.add_node(range.start + half..range.end);
        }
    }

    /// A point of some triangle.
    pub fn any_point(&self) -> Vec3 {
        self.triangles[0][0]
    }

    /// The point of the triangles that is nearest to `point`. `guess` is any point of them, and a
    /// good one shortens the search.
    pub fn nearest(&self, point: Vec3, guess: Vec3) -> Vec3 {
        self.nearest_under(0, point, guess)
    }

    fn nearest_under(&self, index: usize, point: Vec3, mut best: Vec3) -> Vec3 {
        match &self.nodes[index].content {
            Content::Triangles(range) => {
                for triangle in &self.triangles[range.clone()] {
                    best = nearer(point, best, nearest_on_triangle(point, triangle));
                }
            }
            &Content::Children { second } => {
                let mut children =
                    [index + 1, second].map(|it| (it, self.nodes[it].distance_squared(point)));
                if children[1].1 < children[0].1 {
                    children.swap(0, 1);
                }
                for (child, distance_squared) in children {
                    if distance_squared < point.distance_squared(best) {
                        best = self.nearest_under(child, point, best);
                    }
                }
            }
        }
        best
    }

    /// How many times the triangles enclose `point`: 1 inside a closed mesh and 0 outside it, and
    /// in between near a hole. From Jacobson and others, "Robust Inside-Outside Segmentation using
    /// Generalized Winding Numbers" (2013).
    pub fn winding_number(&self, point: Vec3) -> f32 {
        self.solid_angle_under(0, point) / (4.0 * PI)
    }

    fn solid_angle_under(&self, index: usize, point: Vec3) -> f32 {
        let node = &self.nodes[index];
        let offset = node.center - point;
        let distance = offset.length();
        if distance > FAR * node.radius {
            return node.vector_area.dot(offset) / (distance * distance * distance);
        }
        match &node.content {
            Content::Triangles(range) => {
                self.triangles[range.clone()].iter().map(|it| solid_angle(point, it)).sum()
            }
            &Content::Children { second } => {
                self.solid_angle_under(index + 1, point) + self.solid_angle_under(second, point)
            }
        }
    }
}

fn nearer(point: Vec3, a: Vec3, b: Vec3) -> Vec3 {
    if point.distance_squared(b) < point.distance_squared(a) { b } else { a }
}

fn nearest_on_segment(point: Vec3, start: Vec3, end: Vec3) -> Vec3 {
    let along = end - start;
    let share = (point - start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    start + along * share.clamp(0.0, 1.0)
}

fn nearest_on_triangle(point: Vec3, &[a, b, c]: &Triangle) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let left_of = |start: Vec3, end: Vec3| (end - start).cross(point - start).dot(normal);
    let weights = Vec3::new(left_of(b, c), left_of(c, a), left_of(a, b));
    // A mix of the corners stays on the triangle, even if it is too thin to have a true normal.
    if weights.min_element() > 0.0 {
        let weights = weights / weights.element_sum();
        return a * weights.x + b * weights.y + c * weights.z;
    }
    let on = |start, end| nearest_on_segment(point, start, end);
    nearer(point, nearer(point, on(a, b), on(b, c)), on(c, a))
}

/// Positive from behind. From van Oosterom and Strackee, "The Solid Angle of a Plane Triangle" (1983).
fn solid_angle(point: Vec3, &[a, b, c]: &Triangle) -> f32 {
    let normal = (b - a).cross(c - a);
    let [a, b, c] = [a - point, b - point, c - point];
    let volume = a.dot(normal);
    // In the triangle's plane, or with no area, rounding alone would choose between 0 and ±2π.
    if volume == 0.0 {
        return 0.0;
    }
    let [la, lb, lc] = [a.length(), b.length(), c.length()];
    2.0 * volume.atan2(la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
}
