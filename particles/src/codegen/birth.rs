//! A layer's shape, and the events by which layers give birth to each other.

use super::layout::{EffectLayout, Inbox};
use super::text::{Literal, block, drawn};
use crate::effect::{Effect, Layer, Shape, shape};

pub(super) fn start(layer: &Layer) -> String {
    const UP: &str = "vec3f(0.0, 1.0, 0.0)";
    let anywhere = || "random_direction(HEADING_CHANNELS, -1.0)".to_owned();
    let disc = |radius: f32| format!("{} * point_in_disc()", radius.wgsl());
    let (heading, place) = match layer.shape {
        Shape::Point(_) => (anywhere(), "vec3f()".to_owned()),
        Shape::Box(shape::Box { half_extents }) => {
            let unit = "vec3f(random(PLACE_CHANNELS), random(PLACE_CHANNELS + 1u), random(PLACE_CHANNELS + 2u))";
            (UP.to_owned(), format!("{} * (2.0 * {unit} - 1.0)", half_extents.wgsl()))
        }
        Shape::Sphere(shape::Sphere { radius, surface }) => {
            let depth =
                if surface { "" } else { " * pow(random(PLACE_CHANNELS) + 1e-20, 1.0 / 3.0)" };
            (anywhere(), format!("heading * {}{depth}", radius.wgsl()))
        }
        Shape::Cone(shape::Cone { radius, angle }) => {
            (format!("random_direction(HEADING_CHANNELS, {})", angle.cos().wgsl()), disc(radius))
        }
        Shape::Disc(shape::Disc { radius }) => (UP.to_owned(), disc(radius)),
    };
    let place = format!("{} + {place}", layer.offset.wgsl());
    let shape = [format!("let heading = {heading};"), format!("return Start({place}, heading);")];
    let speed = [format!("return {};", drawn(layer.initial.speed, "SPEED_CHANNEL"))];
    format!("\nconst INITIAL_VELOCITY = {};\n", layer.initial.velocity.wgsl())
        + &block("fn shape_start() -> Start", shape)
        + &block("fn initial_speed() -> f32", speed)
}

/// `split`, which a dying particle runs, and the kernel that bears this layer's own children.
pub(super) fn events(effect: &Effect, layout: &EffectLayout, index: usize) -> String {
    let layer = &effect.layers[index];
    let literal = |index: usize, inbox: &Inbox| {
        let Inbox { first_quad, event_quads, events, .. } = inbox;
        format!("Inbox({index}u, {first_quad}u, {event_quads}u, {events}u)")
    };
    let sends = layer.on_death.iter().enumerate().filter_map(|(rule, split)| {
        let child = effect.layer_index(&split.into)?;
        let send = format!(
            "send({}, {rule}u, vec2u({}u, {}u), {}, {});",
            literal(child, layout.layers[child].inbox.as_ref()?),
            split.count.min,
            split.count.max,
            split.inherit_velocity.wgsl(),
            split.inherit_color.wgsl(),
        );
        Some(if split.only_on_contact { block("if fate.on_contact", [send]) } else { send })
    });
    let gives_color = layer.on_death.iter().any(|split| split.inherit_color > 0.0);
    let looks = gives_color.then(|| "derive_looks();".to_owned());
    let mut code = block("fn split()", looks.into_iter().chain(sends));

    let inbox = &layout.layers[index].inbox;
    if inbox.is_some() || !layer.on_death.is_empty() {
        code += &format!("\nconst EVENT_QUADS_IN_SLOT = {}u;\n\n", layout.event_quads);
        code += include_str!("../simulate/events.wgsl");
    }
    if let Some(inbox) = inbox {
        code += &format!("\nconst INBOX = {};\n", literal(index, inbox));
        code += &format!("const LANES_PER_EVENT = {}u;\n\n", inbox.lanes);
        code += include_str!("../simulate/children.wgsl");
    }
    code
}
