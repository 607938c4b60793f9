//! Loading a particle, and the looks that are stored or worked out when it is drawn.

use super::anchor::Anchor;
use super::layout::LayerLayout;
use super::storage::{Storage, Stored};
use super::text::{Literal, block, curve, drawn};
use crate::effect::modifier as m;
use crate::effect::{ColorKey, Layer, Modifier, Range, SizeKey};

/// What every shader that reads this layer's particles needs.
pub(super) fn particle(layer: &Layer, layout: &LayerLayout) -> String {
    let (storage, render) = (&layout.storage, &layer.render);
    let can_stick = layer.can_stick();
    let derived = (0..layer.modifiers.len())
        .filter_map(|index| look(layer, index, &storage.stored))
        .filter_map(|look| (!look.stored).then_some(look.code));
    let cycles = match storage.has_cycles {
        true => String::new(),
        false => format!("p.loop_age = p.age;\np.spin = p.age * {};", spin(layer).wgsl()),
    };
    let own_spin = match own_spin(layer, storage) {
        Some(rate) if storage.has_cycles => {
            format!("p.rotation += select(p.own_spin, p.held_since * {rate}, p.stuck);")
        }
        Some(rate) => format!("p.rotation += select(p.age, p.held_since, p.stuck) * {rate};"),
        None => String::new(),
    };
    let as_drawn = [
        "derive_looks();".into(),
        own_spin,
        tint("p.color", &render.color_curve, "life()"),
        scale("p.size", &render.size_curve, "life()"),
        scale("p.aspect", &render.aspect_curve, "life()"),
        if layer.is_local() {
            "p.size *= length(p.turn);\np.turn = normalize(p.turn);"
        } else {
            ""
        }
        .into(),
    ];
    let load =
        ["let quad = particle * PARTICLE_QUADS;\nload_motion(quad);\ninitial_attributes();".into()];
    [
        include_str!("particle.wgsl").to_owned(),
        format!("\nconst CAN_STICK = {can_stick};\nconst LOCAL = {};\n", layer.is_local()),
        format!("const PARTICLE_QUADS = {}u;\n", layout.particle_quads),
        match layer.on_alive.len() {
            0 => String::new(),
            rules => format!("var<private> owed: array<f32, {rules}>;\n"),
        },
        block("fn initial_attributes()", initial_attributes(layer)),
        block(
            "fn load(particle: u32)",
            load.into_iter().chain(storage.loads_from("particles", |_| true)),
        ),
        block("fn derive_looks()", [cycles].into_iter().chain(derived)),
        block("fn looks_as_drawn()", as_drawn),
        block("fn load_for_drawing(particle: u32)", ["load(particle);\nlooks_as_drawn();".into()]),
        trail(layer, storage),
    ]
    .concat()
}

fn initial_attributes(layer: &Layer) -> Vec<String> {
    let initial = &layer.initial;
    let color = match initial.second_color {
        Some(second) => {
            format!("mix({}, {}, random(COLOR_CHANNEL))", initial.color.wgsl(), second.wgsl())
        }
        None => initial.color.wgsl(),
    };
    let mut lines = vec![
        format!("p.lifetime = {};", drawn(initial.lifetime, "LIFETIME_CHANNEL")),
        format!("p.size = {};", drawn(initial.size, "SIZE_CHANNEL")),
        format!("p.aspect = {};", drawn(initial.aspect, "ASPECT_CHANNEL")),
        format!("p.rotation = {};", drawn(initial.rotation, "ROTATION_CHANNEL")),
        format!("p.color = {color};"),
    ];
    // Starting half way makes the count over any path the nearest whole number.
    lines.extend((0..layer.on_alive.len()).map(|rule| format!("owed[{rule}] = 0.5;")));
    lines.extend(layer.render.trails().map(|_| "trail = NEW_TRAIL;".into()));
    lines
}

/// `has_died`, and for a layer with trails, their points.
fn trail(layer: &Layer, storage: &Storage) -> String {
    let Some((trail, ring)) = layer.render.trails().zip(storage.trail) else {
        return block("fn has_died() -> bool", ["return false;".into()]);
    };
    let curves = [
        "var point = laid;".into(),
        tint("point.color", &trail.color_curve, "point.along"),
        scale("point.size", &trail.width_curve, "point.along"),
        "return point;".into(),
    ];
    [
        format!("\nconst TRAIL_SEGMENTS = {}u;\n", trail.segments),
        format!("const TRAIL_INTERVAL = {};\n", (trail.lifetime / trail.segments as f32).wgsl()),
        format!("const TRAIL_QUAD = {}u;\n", ring.first_quad),
        format!("const TRAIL_KEEPS_LOOKS = {};\n", ring.quads_each > 1),
        format!("const TRAIL_KEEPS_SIZE = {};\n", storage.stored.size),
        format!("const TRAIL_KEEPS_COLOR = {};\n", storage.stored.color),
        block("fn with_trail_curves(laid: TrailPoint) -> TrailPoint", curves),
        include_str!("trail.wgsl").into(),
    ]
    .concat()
}

/// The rate of `initial.spin`, if there is any.
fn own_spin(layer: &Layer, storage: &Storage) -> Option<String> {
    storage.has_own_spin.then(|| drawn(layer.initial.spin, "SPIN_CHANNEL"))
}

/// Radians a second.
fn spin(layer: &Layer) -> f32 {
    let speeds = layer.modifiers.iter().map(|modifier| match modifier {
        Modifier::RotationRate(m::RotationRate { speed }) => *speed,
        _ => 0.0,
    });
    speeds.sum()
}

/// For a long life, takes the whole turns and loops out of what drawing reads.
fn unwind(layer: &Layer, storage: &Storage) -> Vec<String> {
    let mut lines = Vec::new();
    if storage.growing.age && storage.stored.rotation {
        let wrap = "p.rotation = wide_angle(widen(vec4f(p.rotation))).x;".to_owned();
        lines.push(block("if p.age >= OLD_AGE", [wrap]));
    }
    if storage.has_cycles {
        let wide = |number: f32| format!("widen(vec4f({}))", number.wgsl());
        lines.push(format!("p.spin = wide_rotation(wide_mul(wide_age(), {}));", wide(spin(layer))));
        let turns = |rate| {
            format!("p.own_spin = wide_rotation(wide_mul(wide_age(), widen(vec4f({rate}))));")
        };
        lines.extend(own_spin(layer, storage).map(turns));
        if let Some(book) = layer.render.flipbook.as_ref().filter(|book| book.fps > 0.0) {
            let (fps, frames) = (wide(book.fps), wide((book.columns * book.rows) as f32));
            let frame = format!("wide_mod(wide_mul(wide_age(), {fps}), {frames})");
            lines.push(format!("p.loop_age = wide_div({frame}, {fps}).high.x;"));
        }
    }
    lines
}

pub(super) fn store(layer: &Layer, layout: &LayerLayout) -> String {
    let motion = "let quad = particle * PARTICLE_QUADS;\nstore_motion(quad);".to_owned();
    let lines = unwind(layer, &layout.storage).into_iter().chain([motion]);
    block("fn store(particle: u32)", lines.chain(layout.storage.stores()))
}

fn tint(color: &str, keys: &[ColorKey], at: &str) -> String {
    multiply(color, keys.iter().map(|key| (key.at, key.value.wgsl())).collect(), at)
}

fn scale(size: &str, keys: &[SizeKey], at: &str) -> String {
    multiply(size, keys.iter().map(|key| (key.at, key.value.wgsl())).collect(), at)
}

/// Multiplies `target` by a curve, if that has keys.
fn multiply(target: &str, keys: Vec<(f32, String)>, at: &str) -> String {
    if keys.is_empty() {
        return String::new();
    }
    block("", curve(&keys, at).into_iter().chain([format!("{target} *= value;")]))
}

/// A modifier that changes only how a particle looks.
pub(super) struct Look {
    pub code: String,
    /// Whether it runs in each step. Otherwise it runs when the particle is drawn.
    pub stored: bool,
}

pub(super) fn look(layer: &Layer, index: usize, stored: &Stored) -> Option<Look> {
    use Modifier as M;
    let over_life = |name: &str, start: &dyn Literal, end: &dyn Literal| {
        format!("p.{name} = mix({}, {}, life());", start.wgsl(), end.wgsl())
    };
    let (stored, code) = match &layer.modifiers[index] {
        M::SizeRandom(m::SizeRandom { min, max }) => {
            let channel = format!("MODIFIER_CHANNELS + {index}u");
            (stored.size, format!("p.size = {};", drawn(Range::new(*min, *max), &channel)))
        }
        M::SizeOverLifetime(m::SizeOverLifetime { start, end }) => {
            (stored.size, over_life("size", start, end))
        }
        M::SizeBySpeed(m::SizeBySpeed { speed_min, speed_max, size_min, size_max }) => {
            let rate = (1.0 / (speed_max - speed_min).max(1e-9)).wgsl();
            let speed =
                if layer.is_local() { "length(to_axes(p.velocity))" } else { "length(p.velocity)" };
            let share = format!("saturate(({speed} - {}) * {rate})", speed_min.wgsl());
            (true, format!("p.size = mix({}, {}, {share});", size_min.wgsl(), size_max.wgsl()))
        }
        M::RotationRate(m::RotationRate { speed }) => {
            let earlier = |wanted: fn(&M) -> bool| layer.modifiers[..index].iter().any(wanted);
            let turn = if !stored.rotation {
                // The first stands for them all.
                if earlier(|it| matches!(it, M::RotationRate(_))) {
                    return None;
                }
                "p.spin".to_owned()
            } else if earlier(|it| matches!(it, M::RotationOverLifetime(_))) {
                // The rotation is set afresh in each step, so this is an offset and no spin.
                format!("{} * REFERENCE_STEP", speed.wgsl())
            } else {
                format!("{} * dt", speed.wgsl())
            };
            (stored.rotation, format!("p.rotation += {turn};"))
        }
        M::RotationOverLifetime(m::RotationOverLifetime { start, end }) => {
            (stored.rotation, over_life("rotation", start, end))
        }
        M::ColorOverLifetime(m::ColorOverLifetime { start_color, end_color }) => {
            (stored.color, over_life("color", start_color, end_color))
        }
        M::AlphaOverLifetime(m::AlphaOverLifetime { start, end }) => {
            (stored.color, over_life("color.a", start, end))
        }
        M::ColorByPosition(m::ColorByPosition { min, max, space }) => {
            let place = Anchor::of(layer, *space).own_point("emitter.origin", "p.position");
            let (corner, size) = (min.wgsl(), (*max - *min).wgsl());
            let lines = [
                format!("let within = ({place} - {corner}) / {size};"),
                "p.color = select(p.color, vec4f(within, p.color.a), all(within == saturate(within)));"
                    .into(),
            ];
            (true, block("", lines))
        }
        M::ColorByVelocity(_) => {
            (true, "p.color = vec4f(unit_or(abs(p.velocity), p.color.rgb), p.color.a);".into())
        }
        _ => return None,
    };
    Some(Look { code, stored })
}
