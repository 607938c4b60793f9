//! The effect's distance field.

use super::anchor::Anchor;
use super::text::{Literal, block};
use crate::effect::{Effect, Sdf, Space, sdf};

/// The world position from which the field is measured.
pub(super) fn origin(effect: &Effect) -> &'static str {
    match effect.sdf_space {
        Space::World => "vec3f()",
        Space::Emitter => "emitter.origin",
    }
}

/// `sdf`, which takes an offset from that origin in the world's axes.
pub(super) fn field(sdf: &Sdf, anchor: Anchor) -> String {
    let point = if anchor == Anchor::Axes { "to_axes(offset)" } else { "offset" };
    let mut lines = vec![format!("let point = {point};")];
    let result = distance(sdf, &mut lines);
    lines.push(format!("return {};", anchor.length(&result)));
    block("fn sdf(offset: vec3f) -> f32", lines) + "\n" + include_str!("../simulate/sdf.wgsl")
}

/// Appends the lines that find the distance to `sdf`, and gives the name that holds it.
fn distance(sdf: &Sdf, lines: &mut Vec<String>) -> String {
    let from = |center: &glam::Vec3| format!("point - {}", center.wgsl());
    let value = match sdf {
        Sdf::Sphere(sdf::Sphere { center, radius }) => {
            format!("length({}) - {}", from(center), radius.wgsl())
        }
        Sdf::Box(sdf::Box { center, half_extents, rounding }) => {
            let rounding = rounding.min(half_extents.min_element());
            let core = (*half_extents - rounding).wgsl();
            format!("sdf_box({}, {core}) - {}", from(center), rounding.wgsl())
        }
        Sdf::Torus(sdf::Torus { center, axis, major_radius, minor_radius }) => format!(
            "distance(about_axis({}, {}), {}) - {}",
            from(center),
            axis.normalize().wgsl(),
            [*major_radius, 0.0].wgsl(),
            minor_radius.wgsl()
        ),
        Sdf::Capsule(sdf::Capsule { start, end, radius }) => {
            format!("sdf_segment({}, {}) - {}", from(start), (*end - *start).wgsl(), radius.wgsl())
        }
        Sdf::Cylinder(sdf::Cylinder { center, axis, radius, half_height }) => {
            let (axis, size) = (axis.normalize().wgsl(), [*radius, *half_height].wgsl());
            format!("sdf_cylinder({}, {axis}, {size})", from(center))
        }
        Sdf::Plane(sdf::Plane { center, normal }) => {
            format!("dot({}, {})", from(center), normal.normalize().wgsl())
        }
        Sdf::Grid(_) => "sdf_grid(point)".to_owned(),
        Sdf::Union(sdf::Union { shapes, blend }) => combine(shapes, *blend, ["", ""], lines),
        Sdf::Subtraction(sdf::Subtraction { shapes, blend }) => {
            combine(shapes, *blend, ["-", ""], lines)
        }
        Sdf::Intersection(sdf::Intersection { shapes, blend }) => {
            combine(shapes, *blend, ["-", "-"], lines)
        }
    };
    bind(value, lines)
}

/// Every combination is a minimum with some signs turned: of the running result, and of the next shape.
fn combine(shapes: &[Sdf], blend: f32, [own, next]: [&str; 2], lines: &mut Vec<String>) -> String {
    let mut result = distance(&shapes[0], lines);
    for shape in &shapes[1..] {
        let other = distance(shape, lines);
        let blend = blend.wgsl();
        result = bind(format!("{own}smooth_min({own}{result}, {next}{other}, {blend})"), lines);
    }
    result
}

fn bind(value: String, lines: &mut Vec<String>) -> String {
    let name = format!("d{}", lines.len());
    lines.push(format!("let {name} = {value};"));
    name
}
