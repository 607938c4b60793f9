//! Loading a particle, and the looks that are stored or worked out when it is drawn.

use super::layout::{LayerLayout, Stored};
use super::text::{Literal, block, drawn, placed};
use crate::effect::{Layer, Modifier, Range, modifier as m};

/// What every shader that reads this layer's particles needs.
pub(super) fn particle(layer: &Layer, layout: &LayerLayout) -> String {
    let initial = &layer.initial;
    let can_stick = layer.modifiers.iter().any(|modifier| {
        matches!(
            modifier,
            Modifier::HeightmapCollision(m::HeightmapCollision { stick: true, .. })
                | Modifier::SdfStick(_)
        )
    });
    let derived = (0..layer.modifiers.len())
        .filter_map(|index| look(layer, index, &layout.stored))
        .filter_map(|look| (!look.stored).then_some(look.code));
    let cycles = match layout.cycles_quad {
        Some(_) => String::new(),
        None => format!("p.loop_age = p.age;\np.spin = p.age * {};", spin(layer).wgsl()),
    };
    let colors = layer.render.color_curve.iter().map(|key| (key.at, key.value.wgsl()));
    let sizes = layer.render.size_curve.iter().map(|key| (key.at, key.value.wgsl()));
    let for_drawing = ["load(particle);".into(), "derive_looks();".into()];
    let curves = [curve("color", colors.collect()), curve("size", sizes.collect())];
    [
        include_str!("particle.wgsl").to_owned(),
        format!("\nconst CAN_STICK = {can_stick};\nconst LOCAL = false;\n"),
        format!("const PARTICLE_QUADS = {}u;\n", layout.particle_quads),
        block(
            "fn initial_attributes()",
            [
                format!("p.lifetime = {};", drawn(initial.lifetime, "LIFETIME_CHANNEL")),
                format!("p.size = {};", drawn(initial.size, "SIZE_CHANNEL")),
                format!("p.rotation = {};", drawn(initial.rotation, "ROTATION_CHANNEL")),
                format!("p.color = {};", initial.color.wgsl()),
                "p.aspect = 1.0;".into(),
            ],
        ),
        block("fn load(particle: u32)", load(layout)),
        block("fn derive_looks()", [cycles].into_iter().chain(derived)),
        block("fn load_for_drawing(particle: u32)", for_drawing.into_iter().chain(curves)),
    ]
    .concat()
}

fn load(layout: &LayerLayout) -> Vec<String> {
    let mut lines: Vec<String> = vec![
        "let quad = particle * PARTICLE_QUADS;".into(),
        "load_motion(quad);".into(),
        "initial_attributes();".into(),
    ];
    let vectors = [
        ("color", layout.color_quad),
        ("custom", layout.custom_quad),
        ("custom_remainder", layout.custom_remainder_quad),
    ];
    for (name, quad) in vectors {
        lines.extend(quad.map(|at| format!("p.{name} = bitcast<vec4f>(particles[quad + {at}u]);")));
    }
    if let Some(at) = layout.cycles_quad {
        lines.push(format!("let cycles = bitcast<vec4f>(particles[quad + {at}u]);"));
        lines.push("p.loop_age = cycles.x;\np.spin = cycles.y;".into());
    }
    if let Some(at) = layout.scalars_quad {
        lines.push(format!("let scalars = particles[quad + {at}u];\np.serial = scalars.w;"));
        let Stored { size, rotation, lifetime, .. } = layout.stored;
        let scalars =
            [(size, "size", 'x'), (rotation, "rotation", 'y'), (lifetime, "lifetime", 'z')];
        for (_, name, part) in scalars.into_iter().filter(|scalar| scalar.0) {
            lines.push(format!("p.{name} = bitcast<f32>(scalars.{part});"));
        }
    }
    lines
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
fn unwind(layer: &Layer, layout: &LayerLayout) -> Vec<String> {
    let mut lines = Vec::new();
    if layout.growing.age && layout.stored.rotation {
        let wrap = "p.rotation = wide_angle(widen(vec4f(p.rotation))).x;".to_owned();
        lines.push(block("if p.age >= OLD_AGE", [wrap]));
    }
    if layout.cycles_quad.is_some() {
        let wide = |number: f32| format!("widen(vec4f({}))", number.wgsl());
        lines.push(format!("p.spin = wide_rotation(wide_mul(wide_age(), {}));", wide(spin(layer))));
        if let Some(book) = layer.render.flipbook.as_ref().filter(|book| book.fps > 0.0) {
            let (fps, frames) = (wide(book.fps), wide((book.columns * book.rows) as f32));
            let frame = format!("wide_mod(wide_mul(wide_age(), {fps}), {frames})");
            lines.push(format!("p.loop_age = wide_div({frame}, {fps}).high.x;"));
        }
    }
    lines
}

pub(super) fn store(layer: &Layer, layout: &LayerLayout) -> String {
    let extras = [
        (layout.color_quad, "bitcast<vec4u>(p.color)"),
        (layout.custom_quad, "bitcast<vec4u>(p.custom)"),
        (layout.custom_remainder_quad, "bitcast<vec4u>(p.custom_remainder)"),
        (layout.cycles_quad, "bitcast<vec4u>(vec4f(p.loop_age, p.spin, 0.0, 0.0))"),
        (
            layout.scalars_quad,
            "vec4u(bitcast<vec3u>(vec3f(p.size, p.rotation, p.lifetime)), p.serial)",
        ),
    ];
    let extras = (extras.into_iter())
        .filter_map(|(quad, value)| Some(format!("particles[quad + {}u] = {value};", quad?)));
    let motion = "let quad = particle * PARTICLE_QUADS;\nstore_motion(quad);".to_owned();
    block(
        "fn store(particle: u32)",
        unwind(layer, layout).into_iter().chain([motion]).chain(extras),
    )
}

/// Multiplies `attribute` by a curve, as a chain of blends from each key to the next.
fn curve(attribute: &str, keys: Vec<(f32, String)>) -> String {
    let Some((_, first)) = keys.first() else { return String::new() };
    let blends = keys.windows(2).map(|pair| {
        let (start, (end, value)) = (pair[0].0, &pair[1]);
        let rate = (1.0 / (end - start).max(1e-7)).wgsl();
        format!("factor = mix(factor, {value}, saturate((life() - {}) * {rate}));", start.wgsl())
    });
    let apply = format!("p.{attribute} *= factor;");
    block("", [format!("var factor = {first};")].into_iter().chain(blends).chain([apply]))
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
            let share = format!("saturate((length(p.velocity) - {}) * {rate})", speed_min.wgsl());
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
            let (corner, size) = (placed(&min.wgsl(), *space), (*max - *min).wgsl());
            let lines = [
                format!("let within = (p.position - {corner}) / {size};"),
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
