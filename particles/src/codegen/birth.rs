//! A layer's shape, and the velocity that its particles start with.

use glam::Vec3;

use super::anchor::Anchor;
use super::layout::{Asset, EffectLayout};
use super::text::{Literal, block, drawn};
use crate::effect::{Effect, Layer, Shape, shape, turn_by};

pub(super) fn start(effect: &Effect, layout: &EffectLayout, layer: &Layer) -> String {
    const UP: &str = "vec3f(0.0, 1.0, 0.0)";
    const ANYWHERE: &str = "random_direction(HEADING_CHANNELS, -1.0)";
    let disc = |radius: f32| format!("{} * point_in_disc()", radius.wgsl());
    let plain = |heading: &str, place: String| {
        format!("let heading = {heading};\nvar start = Start({place}, heading, vec2f());")
    };
    let field = Anchor::of(layer, effect.sdf_space);
    let mut library = String::new();
    let start = match &layer.shape {
        Shape::Point(_) => plain(ANYWHERE, "vec3f()".into()),
        Shape::Box(shape::Box { half_extents }) => plain(
            UP,
            format!("{} * (2.0 * random_in_cube(PLACE_CHANNELS) - 1.0)", half_extents.wgsl()),
        ),
        Shape::Sphere(shape::Sphere { radius, surface }) => {
            let depth =
                if *surface { "" } else { " * pow(random(PLACE_CHANNELS) + 1e-20, 1.0 / 3.0)" };
            plain(ANYWHERE, format!("heading * {}{depth}", radius.wgsl()))
        }
        Shape::Cone(shape::Cone { radius, angle }) => plain(
            &format!("random_direction(HEADING_CHANNELS, {})", angle.cos().wgsl()),
            disc(*radius),
        ),
        Shape::Disc(shape::Disc { radius }) => plain(UP, disc(*radius)),
        Shape::Ring(shape::Ring { radius, thickness }) => {
            let [inner, outer] =
                [-0.5, 0.5].map(|side| (radius + side * thickness).max(0.0).powi(2).wgsl());
            plain(
                "point_on_circle()",
                format!("heading * sqrt(mix({inner}, {outer}, random(PLACE_CHANNELS)))"),
            )
        }
        Shape::Line(shape::Line { start, end }) => {
            plain(UP, format!("mix({}, {}, random(PLACE_CHANNELS))", start.wgsl(), end.wgsl()))
        }
        Shape::Mesh(shape::Mesh { mesh }) => {
            library += include_str!("../simulate/mesh_shape.wgsl");
            format!("var start = start_on_mesh({});", layout.asset(&Asset::Mesh(mesh.clone())))
        }
        Shape::SdfSurface(_) => {
            library += include_str!("../simulate/sdf_shape.wgsl");
            library += &block(
                "fn from_field(point: vec3f) -> vec3f",
                [format!("return {};", field.vector("point"))],
            );
            format!("var start = start_on_sdf({});", layout.asset(&Asset::SdfBounds))
        }
    };
    let turn = (layer.rotation != Vec3::ZERO || layout.is_editable).then(|| {
        let axes = Vec3::AXES.map(|axis| (turn_by(layer.rotation) * axis).wgsl()).join(", ");
        format!("let turn = mat3x3f({axes});\nstart = Start(turn * start.place, turn * start.heading, start.uv);")
    });
    let shape = [
        start,
        turn.unwrap_or_default(),
        format!("start.place += {};\nreturn start;", layer.offset.wgsl()),
    ];
    let speed = [format!("return {};", drawn(layer.initial.speed, "SPEED_CHANNEL"))];
    let mut velocity = Anchor::of_layer(layer).length("own");
    if layer.initial.inherit_velocity != 0.0 || layout.is_editable {
        velocity += &format!(" + emitter_velocity() * {}", layer.initial.inherit_velocity.wgsl());
    }
    [
        format!("\nconst INITIAL_VELOCITY = {};\n", layer.initial.velocity.wgsl()),
        format!("const ON_SDF = {};\n", matches!(layer.shape, Shape::SdfSurface(_))),
        format!("const SDF_FOLLOWS = {};\n", field != Anchor::World),
        block("fn shape_start() -> Start", shape),
        block("fn initial_speed() -> f32", speed),
        block("fn first_velocity(own: vec3f) -> vec3f", [format!("return {velocity};")]),
        library,
    ]
    .concat()
}
