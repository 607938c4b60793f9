//! The statements of an `expression` modifier.

use super::sdf;
use super::text::{Literal, block};
use super::wide::{Growing, WideValues};
use crate::effect::Effect;
use crate::logic::{Attribute, Input, Op, Source, Statement, Type, Verb};

/// Follows a change of velocity that is no force: see `motion.wgsl`.
const PLAIN_MOVE: &str = "pace = p.velocity;\nsteady_gain = vec3f();";

/// `moved` tells whether the statement comes after the step's move.
pub(super) fn statement(
    statement: &Statement,
    effect: &Effect,
    first_property: usize,
    growing: Growing,
    moved: bool,
) -> String {
    let wide = WideValues::new(statement, growing);
    let values = statement.values.iter().enumerate().map(|(index, value)| {
        if wide.is_wide(index) {
            return wide.define(index);
        }
        let code = match &value.source {
            // A variable, so that no compiler folds a division by zero or the like into an error.
            Source::Constant(constant) => {
                return format!("var v{index} = {};", constant.numbers().wgsl());
            }
            Source::Input(input) => read(*input).to_owned(),
            Source::Property(property) => {
                let width = effect.properties[*property].value.numbers().len();
                format!("parameter({}u).{}", first_property + property, &"xyzw"[..width])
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
                    apply(*op, &arguments, value.kind, sdf::origin(effect))
                })
            }
        };
        format!("let v{index} = {code};")
    });
    let action = action(statement, &wide, growing, moved);
    let moves = matches!(statement.written(), Some(Attribute::Position | Attribute::Velocity));
    let conditions = statement.condition.map(|at| format!("v{at}"));
    let conditions: Vec<_> =
        conditions.into_iter().chain(moves.then(|| "!p.stuck".into())).collect();
    let action = match (conditions.is_empty(), statement.verb) {
        // Nothing may follow a bare `return`.
        (true, Verb::Kill) => block("if true", [action]),
        (true, _) => action,
        (false, _) => block(&format!("if {}", conditions.join(" && ")), [action]),
    };
    block("", values.chain([action]))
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
        Set(attribute, value) => format!("{} = v{value};", read(attribute.input())),
        Add(attribute, value) => format!("{} += v{value};", read(attribute.input())),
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

fn read(input: Input) -> &'static str {
    match input {
        Input::Position => "p.position",
        Input::Velocity => "p.velocity",
        Input::Age => "p.age",
        Input::Lifetime => "p.lifetime",
        Input::Size => "p.size",
        Input::Rotation => "p.rotation",
        Input::Color => "p.color",
        Input::Alpha => "p.color.a",
        Input::Custom => "p.custom",
        Input::Life => "life()",
        Input::Stuck => "p.stuck",
        Input::Time => "clock().z",
        Input::Dt => "dt",
        Input::EmitterPosition => "emitter.origin",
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
