//! The shader that takes a layer through one step.

use super::layout::{EffectLayout, LayerLayout};
use super::text::{Literal, block, placed};
use super::{LAYER, SIMULATION_BINDINGS, birth, contacts, logic, looks, sdf};
use crate::effect::{Effect, Layer, Modifier, modifier as m};
use crate::logic::{Attribute, Op, Source, Statement, Verb};

const LOOKS: [Attribute; 4] =
    [Attribute::Size, Attribute::Rotation, Attribute::Color, Attribute::Alpha];

pub(crate) fn step_shader(effect: &Effect, layout: &EffectLayout, index: usize) -> String {
    use Modifier as M;
    let (layer, own) = (&effect.layers[index], &layout.layers[index]);
    let applies = |ops: [Op; 2]| {
        let mut values = own.statements().flat_map(|statement| &statement.values);
        values.any(|value| matches!(&value.source, Source::Apply(op, _) if ops.contains(op)))
    };
    let has = |wanted: fn(&M) -> bool| layer.modifiers.iter().any(wanted);
    let uses_noise = applies([Op::Noise, Op::CurlNoise])
        || has(|it| matches!(it, M::Noise(_) | M::CurlNoise(_) | M::Wind(_)));
    let uses_sdf = applies([Op::Sdf, Op::SdfGradient])
        || has(|it| matches!(it, M::SdfAttractor(_) | M::SdfCollision(_) | M::SdfStick(_)));
    let writer = Writer { effect, layer, layout: own, first_property: layout.spheres };
    [
        block("fn run_modifiers()", writer.modifiers()).as_str(),
        &block("fn looks_at_birth()", writer.looks_at_birth()),
        &birth::start(layer),
        &looks::store(own),
        &birth::events(effect, layout, index),
        &contacts::contacts(effect, layer, own),
        &effect.sdf.as_ref().filter(|_| uses_sdf).map(sdf::field).unwrap_or_default(),
        if uses_noise { include_str!("../simulate/noise.wgsl") } else { "" },
        &looks::particle(layer, own),
        include_str!("../simulate/update.wgsl"),
        SIMULATION_BINDINGS,
        LAYER,
    ]
    .join("\n")
}

struct Writer<'a> {
    effect: &'a Effect,
    layer: &'a Layer,
    layout: &'a LayerLayout,
    first_property: usize,
}

impl Writer<'_> {
    fn modifiers(&self) -> Vec<String> {
        let collides = self.layout.colliders > 0;
        let start = if collides { "sweep_start = p.position;" } else { "" };
        let the_move = unless_stuck(format!("{start}\np.position += p.velocity * dt;"));
        let mut the_move = Some(the_move);
        let mut lines = Vec::new();
        if collides {
            lines.push("before_forces();".to_owned());
        }

        // Colliders in a row are resolved together, and leave to a later row what it meets first.
        let all = ((1u64 << self.layout.colliders) - 1) as u32;
        let (mut row, mut colliders) = (0u32, 0);
        let resolve = |row: &mut u32| {
            let stop = block("if fate.dead", ["return;".to_owned()]);
            let row = std::mem::take(row);
            let later = all & !u32::MAX.checked_shr(row.leading_zeros()).unwrap_or(0);
            (row != 0).then(|| unless_stuck(format!("collide({row}u, {later}u);{stop}")))
        };
        for (index, modifier) in self.layer.modifiers.iter().enumerate() {
            if modifier.is_collider() || matches!(modifier, Modifier::Bounds(_)) {
                lines.extend(the_move.take());
            }
            if modifier.is_collider() {
                row |= 1 << colliders;
                colliders += 1;
            } else if let Some(code) = self.modifier(modifier, index) {
                lines.extend(resolve(&mut row));
                lines.push(code);
            }
        }
        lines.extend(resolve(&mut row));
        lines.extend(the_move);
        // User logic can overflow. A particle whose motion is no longer a number ends.
        if self.layout.statements().next().is_some() {
            let bits = "bitcast<vec4u>(vec4f(p.position + p.velocity, p.age))";
            lines.push(format!(
                "fate.dead = any(({bits} & vec4u(0x7f800000u)) == vec4u(0x7f800000u));"
            ));
        }
        lines
    }

    /// The code that a modifier other than a collider runs in each step, if any.
    fn modifier(&self, modifier: &Modifier, index: usize) -> Option<String> {
        if let Some(look) = looks::look(modifier, index, &self.layout.stored) {
            return look.stored.then_some(look.code);
        }
        if let Some(program) = &self.layout.programs[index] {
            return Some(program.statements.iter().map(|it| self.statement(it)).collect());
        }
        if let Modifier::Bounds(m::Bounds { min, max, space }) = modifier {
            let (min, max) = (placed(&min.wgsl(), *space), placed(&max.wgsl(), *space));
            let outside = format!("if any(p.position < {min}) || any(p.position > {max})");
            return Some(block(&outside, ["fate.dead = true;\nreturn;".to_owned()]));
        }
        force(modifier, self.effect).map(unless_stuck)
    }

    fn statement(&self, statement: &Statement) -> String {
        logic::statement(statement, self.effect, self.first_property)
    }

    /// A particle can be drawn before its first step, and must not flash its initial looks then.
    fn looks_at_birth(&self) -> Vec<String> {
        let sets_a_look_afresh = |statement: &&Statement| {
            matches!(statement.verb, Verb::Set(attribute, _) if LOOKS.contains(&attribute))
                && !LOOKS.iter().any(|look| statement.reads(look.input()))
        };
        let mut lines = Vec::new();
        for (index, modifier) in self.layer.modifiers.iter().enumerate() {
            let look = looks::look(modifier, index, &self.layout.stored);
            lines.extend(look.filter(|look| look.stored).map(|look| look.code));
            let statements = self.layout.programs[index].iter().flat_map(|it| &it.statements);
            lines.extend(statements.filter(sets_a_look_afresh).map(|it| self.statement(it)));
        }
        lines
    }
}

fn unless_stuck(code: String) -> String {
    block("if !p.stuck", [code])
}

fn force(modifier: &Modifier, effect: &Effect) -> Option<String> {
    use Modifier as M;
    let accelerate = |acceleration: String| format!("p.velocity += {acceleration} * dt;");
    let in_field = |scale: f32, drift: f32| {
        format!("p.position * {} + NOISE_DRIFT * (emitter.time * {})", scale.wgsl(), drift.wgsl())
    };
    Some(match *modifier {
        M::Gravity(m::Gravity { strength }) => format!("p.velocity.y -= {} * dt;", strength.wgsl()),
        M::Drag(m::Drag { coefficient }) => {
            format!("p.velocity -= p.velocity * min(1.0, {} * dt);", coefficient.wgsl())
        }
        M::Force(m::Force { direction, strength }) => {
            accelerate((direction.normalize() * strength).wgsl())
        }
        M::SwirlForce(m::SwirlForce { speed, strength }) => {
            format!("let turn = fract({} * emitter.time / TAU) * TAU;\n", speed.wgsl())
                + &accelerate(format!("vec3f(cos(turn), 0.0, sin(turn)) * {}", strength.wgsl()))
        }
        M::Vortex(m::Vortex { strength }) => {
            "let r = p.position - emitter.origin;\n".to_owned()
                + &accelerate(format!("vec3f(-r.z, 0.0, r.x) * {}", strength.wgsl()))
        }
        M::CurlNoise(m::CurlNoise { scale, strength, time_scale, octaves }) => {
            let point = in_field(scale, time_scale);
            accelerate(format!("curl_octaves({point}, {octaves}u) * {}", strength.wgsl()))
        }
        M::Noise(m::Noise { scale, strength, time_scale }) => {
            accelerate(format!("noise({}) * {}", in_field(scale, time_scale), strength.wgsl()))
        }
        M::Wind(m::Wind { direction, strength, turbulence, frequency }) => accelerate(format!(
            "{} * mix(1.0, gust(emitter.time * {}), {})",
            (direction.normalize() * strength).wgsl(),
            frequency.wgsl(),
            turbulence.wgsl()
        )),
        M::Attractor(m::Attractor { position, strength, radius, space }) => {
            let pull =
                format!("{} * max(0.0, 1.0 - length(r) / {})", strength.wgsl(), radius.wgsl());
            format!("let r = {} - p.position;\n", placed(&position.wgsl(), space))
                + &accelerate(format!("unit_or(r, vec3f()) * {pull}"))
        }
        M::RadialForce(m::RadialForce { center, strength, space }) => {
            let center = placed(&center.wgsl(), space);
            accelerate(format!("unit_or(p.position - {center}, vec3f()) * {}", strength.wgsl()))
        }
        M::SpeedLimit(m::SpeedLimit { max }) => {
            format!("p.velocity *= min(1.0, {} / max(length(p.velocity), 1e-20));", max.wgsl())
        }
        M::SdfAttractor(m::SdfAttractor { strength, offset }) => {
            let origin = sdf::origin(effect);
            format!(
                "attract_to_sdf(p.position - {origin}, {}, {});",
                strength.wgsl(),
                offset.wgsl()
            )
        }
        _ => return None,
    })
}
