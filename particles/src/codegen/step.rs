//! The shader that takes a layer through one step.

use super::layout::{EffectLayout, LayerLayout};
use super::text::{Literal, block, placed};
use super::{LAYER, SIMULATION_BINDINGS, birth, contacts, forces, logic, looks, sdf};
use crate::effect::{Effect, Layer, Modifier, modifier as m};
use crate::logic::{Attribute, Op, Source, Statement, Verb};

const LOOKS: [Attribute; 4] =
    [Attribute::Size, Attribute::Rotation, Attribute::Color, Attribute::Alpha];
const ORIGIN_BEFORE_MOVE: &str = "origin_before_move()";
const STOP_IF_DEAD: &str = "if fate.dead {\n    return;\n}";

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
    let last_moments_show = own.colliders > 0 || !layer.on_death.is_empty();
    // Where a particle leaves its bounds matters only if something shows it.
    let sweeps = last_moments_show && has(is_contact);
    let constants = [
        ("LONG_LIVED", own.growing.age),
        ("HAS_PARENTS", own.inbox.is_some()),
        ("LAST_MOMENTS_SHOW", last_moments_show),
    ];
    let writer = Writer { effect, layer, layout: own, effect_layout: layout, sweeps };
    [
        block("fn run_modifiers()", writer.modifiers()).as_str(),
        &block("fn looks_at_birth()", writer.looks_at_birth()),
        &constants.map(|(name, value)| format!("const {name} = {value};\n")).concat(),
        &birth::start(layer),
        &looks::store(layer, own),
        &birth::events(effect, layout, index),
        &if sweeps { contacts::contacts(effect, layer, own) } else { String::new() },
        &effect.sdf.as_ref().filter(|_| uses_sdf).map(sdf::field).unwrap_or_default(),
        if uses_noise { include_str!("../simulate/noise.wgsl") } else { "" },
        if own.uses_wide() { include_str!("../simulate/wide.wgsl") } else { "" },
        &looks::particle(layer, own),
        include_str!("../simulate/motion.wgsl"),
        include_str!("../simulate/clock.wgsl"),
        include_str!("../simulate/birth.wgsl"),
        include_str!("../simulate/update.wgsl"),
        SIMULATION_BINDINGS,
        LAYER,
    ]
    .join("\n")
}

fn is_contact(modifier: &Modifier) -> bool {
    modifier.is_collider() || matches!(modifier, Modifier::Bounds(_))
}

fn total_drag(modifiers: &[Modifier]) -> f32 {
    let coefficient = |modifier: &Modifier| match *modifier {
        Modifier::Drag(m::Drag { coefficient }) => coefficient,
        _ => 0.0,
    };
    modifiers.iter().map(coefficient).fold(0.0, |sum, it| sum + it)
}

struct Writer<'a> {
    effect: &'a Effect,
    layer: &'a Layer,
    layout: &'a LayerLayout,
    effect_layout: &'a EffectLayout,
    /// Whether the move is tested against colliders and bounds.
    sweeps: bool,
}

impl Writer<'_> {
    fn modifiers(&self) -> Vec<String> {
        let modifiers = &self.layer.modifiers;
        let the_move = modifiers.iter().position(is_contact).unwrap_or(modifiers.len());
        let mut lines = vec!["before_forces();".to_owned()];
        lines.extend(self.foresight(the_move));
        lines.extend((0..the_move).filter_map(|index| self.modifier(index, false)));
        if total_drag(modifiers) > 0.0 {
            lines.push(format!("balance_drag({});", total_drag(&modifiers[the_move..]).wgsl()));
        }

        // Every collider acts in the move, since the one that is met first may be listed last.
        let mut unlisted = ((1u64 << self.layout.colliders) - 1) as u32;
        lines.push(unless_stuck(match self.sweeps {
            true => format!("move_among({unlisted}u);\n{STOP_IF_DEAD}"),
            false => "p.position = moved(p.position, pace * dt);".to_owned(),
        }));
        for (index, modifier) in modifiers.iter().enumerate().skip(the_move) {
            if modifier.is_collider() {
                unlisted &= unlisted - 1;
            }
            let Some(code) = self.modifier(index, true) else { continue };
            lines.push(if unlisted != 0 && self.writes(index, Attribute::Position) {
                let jump = unless_stuck(format!("jump_among(start, {unlisted}u);\n{STOP_IF_DEAD}"));
                block("", ["let start = p.position;".to_owned(), code, jump])
            } else {
                code
            });
        }
        // User logic can overflow. A particle whose motion is no longer a number ends.
        if self.layout.statements().next().is_some() {
            let bits = "bitcast<vec4u>(vec4f(p.position + p.velocity, p.age))";
            lines.push(format!(
                "fate.dead = any(({bits} & vec4u(0x7f800000u)) == vec4u(0x7f800000u));"
            ));
        }
        lines
    }

    /// Bends the move by the forces that come after it, unless something may undo them.
    fn foresight(&self, the_move: usize) -> Vec<String> {
        let later = || self.layer.modifiers.iter().enumerate().skip(the_move);
        let undone = later().any(|(_, modifier)| matches!(modifier, Modifier::SpeedLimit(_)))
            || (0..self.layer.modifiers.len()).any(|index| self.writes(index, Attribute::Velocity));
        let foresee = |(index, modifier)| {
            let before_drag = total_drag(&self.layer.modifiers[index..]) > 0.0;
            match forces::even_acceleration(modifier, self.phase(index)) {
                Some(even) => Some(format!("foresee({even}, {before_drag});")),
                None => forces::field_acceleration(modifier, self.phase(index), ORIGIN_BEFORE_MOVE)
                    .filter(|_| before_drag)
                    .map(|field| format!("expect({field});")),
            }
        };
        later().filter(|_| !undone).filter_map(foresee).collect()
    }

    fn writes(&self, index: usize, attribute: Attribute) -> bool {
        let mut statements = self.layout.programs[index].iter().flat_map(|it| &it.statements);
        statements.any(|statement| statement.written() == Some(attribute))
    }

    /// The parameter at which a modifier's phase begins, if it has one.
    fn phase(&self, index: usize) -> usize {
        let earlier = self.layer.modifiers[..index].iter().filter_map(forces::frequency).count();
        self.effect_layout.first_phase + 2 * (self.layout.earlier_phases + earlier)
    }

    /// The code that a modifier other than a collider runs in each step, if any.
    fn modifier(&self, index: usize, moved: bool) -> Option<String> {
        if let Some(look) = looks::look(self.layer, index, &self.layout.stored) {
            return look.stored.then_some(look.code);
        }
        if let Some(program) = &self.layout.programs[index] {
            return Some(program.statements.iter().map(|it| self.statement(it, moved)).collect());
        }
        let modifier = &self.layer.modifiers[index];
        if let Modifier::Bounds(m::Bounds { min, max, space }) = modifier {
            let (min, max) = (placed(&min.wgsl(), *space), placed(&max.wgsl(), *space));
            let outside = format!("if any(p.position < {min}) || any(p.position > {max})");
            let leave = format!("leave_box({min}, {max}, {});\nreturn;", contacts::travel(*space));
            return Some(block(&outside, [leave]));
        }
        let origin = if moved { "emitter.origin" } else { ORIGIN_BEFORE_MOVE };
        forces::force(modifier, self.effect, self.phase(index), origin).map(unless_stuck)
    }

    fn statement(&self, statement: &Statement, moved: bool) -> String {
        let first_property = self.effect_layout.first_property;
        logic::statement(statement, self.effect, first_property, self.layout.growing, moved)
    }

    /// A particle can be drawn before its first step, and must not flash its initial looks then.
    fn looks_at_birth(&self) -> Vec<String> {
        let sets_a_look_afresh = |statement: &&Statement| {
            matches!(statement.verb, Verb::Set(attribute, _) if LOOKS.contains(&attribute))
                && !LOOKS.iter().any(|look| statement.reads(look.input()))
        };
        let mut lines = vec!["dt = 0.0;\nage_remainder = 0.0;".to_owned()];
        for (index, program) in self.layout.programs.iter().enumerate() {
            let look = looks::look(self.layer, index, &self.layout.stored);
            lines.extend(look.filter(|look| look.stored).map(|look| look.code));
            let statements = program.iter().flat_map(|it| &it.statements);
            lines.extend(statements.filter(sets_a_look_afresh).map(|it| self.statement(it, true)));
        }
        lines
    }
}

fn unless_stuck(code: String) -> String {
    block("if !p.stuck", [code])
}
