//! The values of a statement that grow with time, and so are worked out with `wide.wgsl`.

use crate::logic::{Input, Op, Source, Stage, Statement, Type, Typed};

/// The inputs besides `time` and `index` that can grow without bound.
#[derive(Clone, Copy)]
pub(super) struct Growing {
    pub age: bool,
    pub custom: bool,
}

/// A statement's value number `n` is `vn`, and a wide one is also `wn`.
pub(super) struct WideValues<'a> {
    statement: &'a Statement,
    wide: Vec<bool>,
}

impl<'a> WideValues<'a> {
    pub fn new(statement: &'a Statement, growing: Growing) -> Self {
        let grows = |value: &Typed| {
            let with = |input| value.origins.growing.has(input);
            with(Input::Time)
                || with(Input::Index)
                || (growing.age && with(Input::Age))
                || (growing.custom && with(Input::Custom))
        };
        Self { statement, wide: statement.values.iter().map(grows).collect() }
    }

    pub fn any(&self) -> bool {
        self.wide.contains(&true)
    }

    pub fn is_wide(&self, at: usize) -> bool {
        self.wide[at]
    }

    /// Any number as a `Wide`. A scalar fills every component.
    pub fn widened(&self, at: usize) -> String {
        match self.statement.values[at].kind {
            _ if self.wide[at] => format!("w{at}"),
            Type::Float(2) => format!("widen(v{at}.xyxy)"),
            Type::Float(3) => format!("widen(v{at}.xyzx)"),
            _ => format!("widen(vec4f(v{at}))"),
        }
    }

    /// The lines that define a wide value.
    pub fn define(&self, at: usize) -> String {
        let value = &self.statement.values[at];
        let code = match &value.source {
            Source::Input(Input::Time) if self.statement.stage == Stage::Step => {
                "wide_time()".to_owned()
            }
            Source::Input(Input::Time) => {
                "wide_sub(wide_time(), widen(vec4f(overtime)))".to_owned()
            }
            Source::Input(Input::Index) => "wide_count(p.serial)".to_owned(),
            Source::Variable(variable) => format!("local{}", variable.number),
            Source::Input(Input::Age) => "wide_age()".to_owned(),
            Source::Apply(op, arguments) => self.apply(*op, arguments),
            _ => "Wide(p.custom, p.custom_remainder)".to_owned(),
        };
        format!("let w{at} = {code};\nlet v{at} = w{at}.high.{};", components(value.kind))
    }

    fn apply(&self, op: Op, arguments: &[usize]) -> String {
        let wide: Vec<_> = arguments.iter().map(|&at| self.widened(at)).collect();
        let in_both_parts =
            |of: &dyn Fn(&str) -> String| format!("Wide({}, {})", of("high"), of("low"));
        let padded = |mut parts: Vec<String>| {
            parts.resize(4, "0.0".to_owned());
            format!("vec4f({})", parts.join(", "))
        };
        match op {
            Op::Select => {
                format!("wide_select(vec4(v{}), {}, {})", arguments[0], wide[1], wide[2])
            }
            Op::Vec2 | Op::Vec3 | Op::Vec4 => in_both_parts(&|part| {
                padded(wide.iter().map(|it| format!("{it}.{part}.x")).collect())
            }),
            Op::X | Op::Y | Op::Z | Op::W => {
                in_both_parts(&|part| format!("{}.{part}.{}", wide[0], op.name().repeat(4)))
            }
            Op::Xyz => wide[0].clone(),
            Op::Dot | Op::Length | Op::Distance => {
                let used = components(self.statement.values[arguments[0]].kind);
                let vectors = wide.iter().map(|it| {
                    in_both_parts(&|part| {
                        padded(used.chars().map(|axis| format!("{it}.{part}.{axis}")).collect())
                    })
                });
                format!("wide_{}({})", op.name(), vectors.collect::<Vec<_>>().join(", "))
            }
            _ => format!("wide_{}({})", op.name(), wide.join(", ")),
        }
    }

    /// An operation whose result is small, and hangs on the last digits of a wide argument.
    pub fn reduce(&self, op: Op, arguments: &[usize], result: Type) -> Option<String> {
        if !arguments.iter().any(|&at| self.wide[at]) {
            return None;
        }
        // Beside a plain number, time is compared as the plain number that it rounds to.
        let all_wide = arguments.iter().all(|&at| self.wide[at]);
        let [a, b, c] = [0, 1, 2].map(|at| arguments.get(at).map(|&at| self.widened(at)));
        let (a, b, c) = (a?, b.unwrap_or_default(), c.unwrap_or_default());
        let used = components(result);
        Some(match op {
            Op::Sin | Op::Cos | Op::Tan => format!("{}(wide_angle({a}).{used})", op.name()),
            Op::Fract => format!("min(wide_fract({a}).high, vec4f(0.99999994)).{used}"),
            Op::Noise | Op::CurlNoise => format!("{}_at(wide_phase({a}))", op.name()),
            Op::Smoothstep => format!("wide_smoothstep({a}, {b}, {c}).{used}"),
            Op::Random => format!("random(hash(wide_bits({a})))"),
            Op::Step if all_wide => format!("vec4f(!wide_below({b}, {a})).{used}"),
            Op::Less if all_wide => format!("wide_below({a}, {b}).x"),
            Op::Greater if all_wide => format!("wide_below({b}, {a}).x"),
            Op::LessEqual if all_wide => format!("!wide_below({b}, {a}).x"),
            Op::GreaterEqual if all_wide => format!("!wide_below({a}, {b}).x"),
            Op::Equal if all_wide => format!("wide_sub({a}, {b}).high.x == 0.0"),
            Op::NotEqual if all_wide => format!("wide_sub({a}, {b}).high.x != 0.0"),
            _ => return None,
        })
    }
}

fn components(kind: Type) -> &'static str {
    match kind {
        Type::Float(width) => &"xyzw"[..width],
        Type::Bool => "x",
    }
}
