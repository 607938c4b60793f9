//! The statements of a layer's graphs.

use std::collections::BTreeSet;

use super::layout::{EffectLayout, LayerLayout};
use super::sdf;
use super::text::{Literal, block, curve};
use super::wide::{Growing, WideValues};
use crate::effect::{Effect, Layer};
use crate::logic::{Attribute, Input, Op, Program, Source, Stage, Statement, Type, Verb};

/// Follows a change of velocity that is no force: see `motion.wgsl`.
const PLAIN_MOVE: &str = "pace = p.velocity;\nsteady_gain = vec3f();";

/// Writes one layer's logic.
pub(super) struct LogicWriter<'a> {
    effect: &'a Effect,
    layout: &'a LayerLayout,
    first_property: usize,
    /// In the order of their bindings.
    textures: Vec<&'a str>,
}

impl<'a> LogicWriter<'a> {
    pub fn new(
        effect: &'a Effect,
        shared: &EffectLayout,
        layer: &'a Layer,
        layout: &'a LayerLayout,
    ) -> Self {
        Self {
            effect,
            layout,
            first_property: shared.first_property,
            textures: layer.sampled_textures(),
        }
    }

    /// `on_spawn`, `before_death`, and the curves and textures that any graph samples.
    pub fn functions(&self) -> String {
        let logic = &self.layout.logic;
        let once = |name: &str, program: &Option<Program>| {
            let (body, verdict) = match program {
                Some(program) => (self.statements(&program.statements, true), "!has_overflowed()"),
                None => (String::new(), "true"),
            };
            block(&format!("fn {name}() -> bool"), [body, format!("return {verdict};")])
        };
        let mut code = once("on_spawn", &logic.birth) + &once("before_death", &logic.death);

        let values = logic.statements().flat_map(|statement| &statement.values);
        let curves = values.filter_map(|value| match value.source {
            Source::Curve(index, _) => Some(index),
            _ => None,
        });
        for index in curves.collect::<BTreeSet<_>>() {
            let keys = &self.effect.curves[index].keys;
            let head = format!("fn curve{index}(at: f32) -> {}", type_name(keys[0].value.kind()));
            let keys: Vec<_> =
                keys.iter().map(|key| (key.at, key.value.numbers().wgsl())).collect();
            code += &block(&head, curve(&keys, "at").into_iter().chain(["return value;".into()]));
        }
        if !self.textures.is_empty() {
            code += "\n@group(2) @binding(0) var bilinear: sampler;\n";
        }
        for nth in 0..self.textures.len() {
            code += &format!("@group(2) @binding({}) var image{nth}: texture_2d<f32>;\n", nth + 1);
        }
        code
    }

    /// Some of one graph's, with all its `let`s. `moved` tells whether they come after the step's move.
    pub fn statements<'s>(
        &self,
        statements: impl IntoIterator<Item = &'s Statement>,
        moved: bool,
    ) -> String {
        block("", statements.into_iter().map(|it| self.statement(it, moved)))
    }

    fn statement(&self, statement: &Statement, moved: bool) -> String {
        let growing = self.layout.storage.growing;
        let wide = WideValues::new(statement, growing);
        let values = (0..statement.values.len()).map(|index| self.value(statement, &wide, index));
        let action = action(statement, &wide, growing, moved);
        let moves = statement.stage == Stage::Step
            && matches!(statement.written(), Some(Attribute::Position | Attribute::Velocity));
        let conditions = statement.condition.map(|at| format!("v{at}"));
        let conditions: Vec<_> =
            conditions.into_iter().chain(moves.then(|| "!p.stuck".into())).collect();
        let action = match (conditions.is_empty(), statement.verb) {
            // Nothing may follow a bare `return`.
            (true, Verb::Kill) => block("if true", [action]),
            (true, _) => action,
            (false, _) => block(&format!("if {}", conditions.join(" && ")), [action]),
        };
        let declaration = match statement.verb {
            Verb::Let(number, value) if wide.is_wide(value) => format!("var local{number}: Wide;"),
            Verb::Let(number, value) => {
                format!("var local{number}: {};", type_name(statement.values[value].kind))
            }
            _ => String::new(),
        };
        declaration + &block("", values.chain([action]))
    }

    /// The lines that define the statement's value at `index`.
    fn value(&self, statement: &Statement, wide: &WideValues, index: usize) -> String {
        if wide.is_wide(index) {
            return wide.define(index);
        }
        let value = &statement.values[index];
        let code = match &value.source {
            // A variable, so that no compiler folds a division by zero or the like into an error.
            Source::Constant(constant) => {
                return format!("var v{index} = {};", constant.numbers().wgsl());
            }
            Source::Input(input) => read(*input, statement.stage),
            Source::Property(property) => {
                let width = self.effect.properties[*property].value.numbers().len();
                format!("parameter({}u).{}", self.first_property + property, &"xyzw"[..width])
            }
            Source::Variable(variable) => format!("local{}", variable.number),
            Source::Curve(curve, at) => format!("curve{curve}(v{at})"),
            Source::Texture(name, at) => {
                let nth = self.textures.iter().take_while(|it| *it != name).count();
                format!("textureSampleLevel(image{nth}, bilinear, v{at}, 0.0)")
            }
            Source::Apply(op, arguments) => {
                let argument = |&at: &usize| match (statement.values[at].kind, value.kind) {
                    (Type::Float(1), Type::Float(width @ 2..)) if op.widens() => {
                        format!("vec{width}f(v{at})")
                    }
                    _ => format!("v{at}"),
                };
                wide.reduce(*op, arguments, value.kind).unwrap_or_else(|| {
                    let arguments: Vec<_> = arguments.iter().map(argument).collect();
                    apply(*op, &arguments, value.kind, sdf::origin(self.effect))
                })
            }
        };
        format!("let v{index} = {code};")
    }
}

fn type_name(kind: Type) -> String {
    match kind {
        Type::Bool => "bool".into(),
        Type::Float(1) => "f32".into(),
        Type::Float(width) => format!("vec{width}f"),
    }
}

fn action(statement: &Statement, wide: &WideValues, growing: Growing, moved: bool) -> String {
    use {Attribute as A, Verb::*};
    let custom = |sum: String| {
        format!("let sum = {sum};\np.custom = sum.high;\np.custom_remainder = sum.low;")
    };
    match statement.verb {
        Add(A::Velocity, value) if statement.reads(Input::Dt) => push(statement, value),
        Add(A::Velocity, value) => format!("p.velocity += v{value};\n{PLAIN_MOVE}"),
        Set(A::Velocity, value) => {
            // The path is still bent if the new velocity is worked out from the old.
            let straighten = if statement.reads(Input::Velocity) { "" } else { "pull = vec3f();" };
            format!("p.velocity = v{value};\n{PLAIN_MOVE}\n{straighten}")
        }
        Set(A::Custom, value) if growing.custom => custom(wide.widened(value)),
        Add(A::Custom, value) if growing.custom => {
            custom(format!("wide_add(Wide(p.custom, p.custom_remainder), {})", wide.widened(value)))
        }
        Set(A::Rotation, value) if wide.is_wide(value) => {
            format!("p.rotation = wide_rotation(w{value});")
        }
        Add(A::Rotation, value) if wide.is_wide(value) => {
            format!("p.rotation += wide_rotation(w{value});")
        }
        Set(attribute, value) => {
            format!("{} = v{value};", read(attribute.input(), statement.stage))
        }
        Add(attribute, value) => {
            format!("{} += v{value};", read(attribute.input(), statement.stage))
        }
        Let(number, value) if wide.is_wide(value) => format!("local{number} = w{value};"),
        Let(number, value) => format!("local{number} = v{value};"),
        Kill if statement.stage != Stage::Step => "return false;".to_owned(),
        Kill if moved => "fate.dead = true;\nreturn;".to_owned(),
        // It dies where the step found it, so its children have the whole of its move to make.
        Kill => "fate.dead = true;\novertime += dt;\nreturn;".to_owned(),
    }
}

/// A rate times `dt` is a force: `push_evenly` or `push` in `motion.wgsl`. It is written out, since
/// the time that a driver takes to inline calls grows with the square of their number.
fn push(statement: &Statement, value: usize) -> String {
    let varying = [Input::Position, Input::Velocity, Input::Custom];
    let evenly = !varying.into_iter().any(|input| statement.reads(input));
    let lead = if evenly { "(0.5 + 0.5 * REFERENCE_STEP / dt)" } else { "1.0" };
    format!(
        "p.velocity += v{value};\npace += v{value} * {lead};\npull += v{value} / dt;\n\
         steady_gain += v{value} * (steady_lead / dt - {lead});"
    )
}

fn read(input: Input, stage: Stage) -> String {
    // A birth or a death is `overtime` before the step's end.
    let earlier = if stage == Stage::Step { "0.0" } else { "share_of_step(overtime)" };
    match input {
        Input::Alpha => "p.color.a".into(),
        Input::Life => "life()".into(),
        Input::Dt => "dt".into(),
        Input::EmitterPosition if stage == Stage::Step => "emitter.origin".into(),
        Input::EmitterPosition => format!("(emitter.origin - emitter.travel * {earlier})"),
        Input::EmitterRandom => "unit_float(hash(emitter_seed()))".into(),
        Input::EmitterVelocity => "emitter_velocity()".into(),
        Input::EmitterX => format!("emitter_axis(0u, {earlier})"),
        Input::EmitterY => format!("emitter_axis(1u, {earlier})"),
        Input::EmitterZ => format!("emitter_axis(2u, {earlier})"),
        Input::ContactNormal => "touched".into(),
        Input::InContact => "any(touched != vec3f())".into(),
        // `time` and `index` are always wide, and the rest are fields of `Particle`.
        _ => format!("p.{}", input.name()),
    }
}

/// Operations that WGSL leaves undefined for some arguments get a defined result here.
fn apply(op: Op, arguments: &[String], result: Type, sdf_origin: &str) -> String {
    let [a, b, c] = [0, 1, 2].map(|at| arguments.get(at).map_or("", String::as_str));
    let all = |number: f32| match result {
        Type::Float(width) => vec![number; width].wgsl(),
        Type::Bool => number.wgsl(),
    };
    let infix = |operator| format!("{a} {operator} {b}");
    match op {
        Op::Add => infix("+"),
        Op::Sub => infix("-"),
        Op::Mul => infix("*"),
        Op::Less => infix("<"),
        Op::LessEqual => infix("<="),
        Op::Greater => infix(">"),
        Op::GreaterEqual => infix(">="),
        Op::Equal => infix("=="),
        Op::NotEqual => infix("!="),
        Op::And => infix("&"),
        Op::Or => infix("|"),
        Op::Neg => format!("-{a}"),
        Op::Not => format!("!{a}"),
        Op::Div => format!("select({a} / {b}, {0}, {b} == {0})", all(0.0)),
        Op::Mod => format!("select({a} - {b} * floor({a} / {b}), {0}, {b} == {0})", all(0.0)),
        Op::Sqrt => format!("sqrt(max({a}, {}))", all(0.0)),
        Op::Pow => format!("pow(max(abs({a}), {}), {b})", all(1e-30)),
        Op::Log => format!("log(max({a}, {}))", all(1e-30)),
        Op::Asin | Op::Acos => format!("{}(clamp({a}, {}, {}))", op.name(), all(-1.0), all(1.0)),
        Op::Atan2 => format!("select(atan2({a}, {b}), {0}, abs({a}) + abs({b}) == {0})", all(0.0)),
        Op::Clamp => format!("min(max({a}, {b}), {c})"),
        Op::Smoothstep => {
            let share = format!("select(({c} - {a}) / ({b} - {a}), step({a}, {c}), {a} == {b})");
            format!("smoothstep({}, {}, {share})", all(0.0), all(1.0))
        }
        Op::Normalize => format!("{a} / max(length({a}), 1e-18)"),
        Op::Select => format!("select({c}, {b}, {a})"),
        Op::Vec2 | Op::Vec3 | Op::Vec4 => format!("{}f({})", op.name(), arguments.join(", ")),
        Op::X | Op::Y | Op::Z | Op::W | Op::Xyz => format!("{a}.{}", op.name()),
        Op::Random => format!("random(hash(bitcast<u32>({a})))"),
        Op::StepRandom => format!("random(hash(hash(bitcast<u32>({a})) + emitter_step()))"),
        Op::Sdf | Op::SdfGradient => format!("{}({a} - {sdf_origin})", op.name()),
        _ => format!("{}({})", op.name(), arguments.join(", ")),
    }
}
