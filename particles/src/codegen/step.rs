//! The shader that takes a layer through one step.

use super::anchor::Anchor;
use super::forces::{self, Force};
use super::layout::{EffectLayout, LayerLayout};
use super::logic::LogicWriter;
use super::source::{Source, either};
use super::text::{Literal, block};
use super::{GAPS, LAYER, SIMULATION_BINDINGS, birth, children, contacts, looks, sdf};
use crate::effect::{Effect, Layer, Modifier, Shape, modifier as m};
use crate::logic::{self, Attribute, Op, Statement, Verb};

const LOOKS: [Attribute; 5] =
    [Attribute::Size, Attribute::Aspect, Attribute::Rotation, Attribute::Color, Attribute::Alpha];
const ORIGIN_BEFORE_MOVE: &str = "origin_before_move()";
const STOP_IF_DEAD: &str = "if fate.dead {\n    return;\n}";

pub(crate) fn step_shader(effect: &Effect, layout: &EffectLayout, index: usize) -> Source {
    use Modifier as M;
    let (layer, own) = (&effect.layers[index], &layout.layers[index]);
    let applies = |ops: [Op; 2]| {
        let mut values = own.logic.statements().flat_map(|statement| &statement.values);
        values.any(|value| matches!(&value.source, logic::Source::Apply(op, _) if ops.contains(op)))
    };
    let has = |wanted: fn(&M) -> bool| layer.modifiers.iter().any(wanted);
    let uses_noise = applies([Op::Noise, Op::CurlNoise])
        || has(|it| matches!(it, M::Noise(_) | M::CurlNoise(_) | M::Wind(_)));
    let uses_sdf = applies([Op::Sdf, Op::SdfGradient])
        || matches!(layer.shape, Shape::SdfSurface(_))
        || has(|it| matches!(it, M::SdfAttractor(_) | M::SdfCollision(_) | M::SdfStick(_)));
    let uses_assets = uses_sdf
        || matches!(layer.shape, Shape::Mesh(_))
        || has(|it| matches!(it, M::ForceField(_)));
    let last_moments_show =
        own.colliders > 0 || own.storage.trail.is_some() || layer.offspring().next().is_some();
    // Where a particle leaves its bounds matters only if something shows it.
    let sweeps = last_moments_show && has(is_contact);
    let constants = [
        ("LONG_LIVED", own.storage.growing.age),
        ("HAS_PARENTS", own.inbox.is_some()),
        ("IS_SOLITARY", own.is_solitary),
        ("HAS_ON_SPAWN", own.logic.birth.is_some()),
        ("HAS_FIRST_AGE", own.storage.stored.first_age),
        ("LAST_MOMENTS_SHOW", last_moments_show),
    ];
    let logic = LogicWriter::new(effect, layout, layer, own);
    let writer = Writer { effect, layer, layout: own, effect_layout: layout, logic, sweeps };
    let field = |sdf| sdf::field(sdf, Anchor::of(layer, effect.sdf_space));
    let text = [
        &*block("fn run_modifiers()", writer.modifiers()),
        &block("fn looks_at_birth()", writer.looks_at_birth()),
        &writer.logic.functions(),
        &constants.map(|(name, value)| format!("const {name} = {value};\n")).concat(),
        &birth::start(effect, layout, layer),
        &looks::store(layer, own),
        &children::events(effect, layout, index),
        &writer.emitter_motion(),
        &writer.trail(),
        &if sweeps { contacts::contacts(effect, layout, layer, own) } else { String::new() },
        &effect.sdf.as_ref().filter(|_| uses_sdf).map(field).unwrap_or_default(),
        if uses_assets { include_str!("../simulate/assets.wgsl") } else { "" },
        if uses_noise { include_str!("../simulate/noise.wgsl") } else { "" },
        if own.uses_wide() { include_str!("../simulate/wide.wgsl") } else { "" },
        &looks::particle(layer, own),
        include_str!("../simulate/motion.wgsl"),
        include_str!("../simulate/clock.wgsl"),
        include_str!("../simulate/birth.wgsl"),
        include_str!("../simulate/update.wgsl"),
        include_str!("../simulate/tallies.wgsl"),
        GAPS,
        SIMULATION_BINDINGS,
        LAYER,
    ]
    .join("\n");
    Source(text)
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

/// `code`, where there is any drag among `modifiers`.
fn if_dragged(modifiers: &[Modifier], code: &str) -> String {
    let drag = total_drag(modifiers);
    either(if drag > 0.0 { code } else { "" }, &format!("if {} > 0.0 {{ {code} }}", drag.wgsl()))
}

struct Writer<'a> {
    effect: &'a Effect,
    layer: &'a Layer,
    layout: &'a LayerLayout,
    effect_layout: &'a EffectLayout,
    logic: LogicWriter<'a>,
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
        let balance = format!("balance_drag({});", total_drag(&modifiers[the_move..]).wgsl());
        lines.push(if_dragged(modifiers, &balance));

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
        if self.layout.logic.step.iter().flatten().any(|it| !it.statements.is_empty()) {
            lines.push("fate.dead = has_overflowed();".into());
        }
        lines
    }

    /// Bends the move by the forces that come after it, unless something may undo them.
    fn foresight(&self, the_move: usize) -> Vec<String> {
        let later = || self.layer.modifiers.iter().enumerate().skip(the_move);
        let undone = later().any(|(_, modifier)| matches!(modifier, Modifier::SpeedLimit(_)))
            || (0..self.layer.modifiers.len()).any(|index| self.writes(index, Attribute::Velocity));
        let foresee = |(index, _)| {
            let rest = &self.layer.modifiers[index..];
            let force = self.force(index, ORIGIN_BEFORE_MOVE);
            match force.even_acceleration() {
                Some(even) => {
                    let drag = total_drag(rest);
                    let before_drag =
                        either(&(drag > 0.0).to_string(), &format!("{} > 0.0", drag.wgsl()));
                    Some(format!("foresee({even}, {before_drag});"))
                }
                None => force
                    .field_acceleration()
                    .map(|field| if_dragged(rest, &format!("expect({field});"))),
            }
        };
        later().filter(|_| !undone).filter_map(foresee).collect()
    }

    fn writes(&self, index: usize, attribute: Attribute) -> bool {
        let mut statements = self.layout.logic.step[index].iter().flat_map(|it| &it.statements);
        statements.any(|statement| statement.written() == Some(attribute))
    }

    fn force(&self, index: usize, origin: &'static str) -> Force<'_> {
        let Self { effect, layer, effect_layout: layout, .. } = *self;
        let earlier = layer.modifiers[..index].iter().filter_map(forces::frequency).count();
        let phase = layout.first_phase + 2 * (self.layout.earlier_phases + earlier);
        Force { effect, layout, layer, modifier: &layer.modifiers[index], phase, origin }
    }

    /// The code that a modifier other than a collider runs in each step, if any.
    fn modifier(&self, index: usize, moved: bool) -> Option<String> {
        if let Some(look) = looks::look(self.layer, index, &self.layout.storage.stored) {
            return look.stored.then_some(look.code);
        }
        if let Some(program) = &self.layout.logic.step[index] {
            return Some(self.logic.statements(&program.statements, moved));
        }
        if let Modifier::Bounds(m::Bounds { min, max, space }) = self.layer.modifiers[index] {
            let anchor = Anchor::of(self.layer, space);
            let (place, min, max) =
                (anchor.own_point("emitter.origin", "p.position"), min.wgsl(), max.wgsl());
            let way = match anchor {
                Anchor::Axes => "to_axes(pace)".into(),
                _ => format!("pace - {} * share_of_step(1.0)", anchor.travel()),
            };
            let leave = format!("leave_box({place}, {min}, {max}, {way});\nreturn;");
            return Some(block(
                &format!("if any({place} < {min}) || any({place} > {max})"),
                [leave],
            ));
        }
        let origin = if moved { "emitter.origin" } else { ORIGIN_BEFORE_MOVE };
        self.force(index, origin).code().map(unless_stuck)
    }

    /// A particle can be drawn before its first step, and must not flash its initial looks then.
    fn looks_at_birth(&self) -> Vec<String> {
        let is_wanted = |statement: &&Statement| match statement.verb {
            Verb::Set(attribute, _) => {
                LOOKS.contains(&attribute)
                    && !LOOKS.iter().any(|look| statement.reads(look.input()))
            }
            verb => matches!(verb, Verb::Let(..)),
        };
        let mut lines = vec!["dt = 0.0;\nage_remainder = 0.0;\ntouched = vec3f();".to_owned()];
        for (index, program) in self.layout.logic.step.iter().enumerate() {
            let look = looks::look(self.layer, index, &self.layout.storage.stored);
            lines.extend(look.filter(|look| look.stored).map(|look| look.code));
            lines.extend(
                program
                    .iter()
                    .map(|it| self.logic.statements(it.statements.iter().filter(is_wanted), true)),
            );
        }
        lines
    }

    /// `emitter_velocity`, and what `local.wgsl` gives or a world layer has in its place.
    fn emitter_motion(&self) -> String {
        let EffectLayout { velocity_parameter, frame_parameter, .. } = *self.effect_layout;
        let velocity =
            velocity_parameter.map_or("vec3f()".into(), |at| format!("parameter({at}u).xyz"));
        let frame = match frame_parameter.filter(|_| self.layer.is_local()) {
            Some(at) => format!("\nconst FRAME_PARAMETER = {at}u;\n\n{}", include_str!("../simulate/local.wgsl")),
            None => "\nfn is_carried() -> bool { return false; }\nfn carry(particle: u32) {}\nfn take_turn() {}\nfn to_own_turn(vector: vec3f) -> vec3f { return vector; }\n".into(),
        };
        block("fn emitter_velocity() -> vec3f", [format!("return {velocity};")]) + &frame
    }

    /// What `lay_trail.wgsl` gives, or a layer without trails has in its place.
    fn trail(&self) -> String {
        match self.layout.storage.trail {
            Some(_) => include_str!("../simulate/lay_trail.wgsl").into(),
            None => "fn lingers() -> bool { return false; }\n".into(),
        }
    }
}

fn unless_stuck(code: String) -> String {
    block("if !p.stuck", [code])
}
