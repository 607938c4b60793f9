//! The operations of expressions, and their types.

use super::Type;
use crate::json::choice;

/// What an operation takes and gives.
#[derive(Clone, Copy)]
enum Signature {
    /// This many numbers of one width, or scalars, which are widened; gives that width.
    Each(usize),
    /// This many vectors of one width; gives a scalar.
    Measure(usize),
    /// A vector; gives the same.
    Direction,
    /// A condition and two numbers.
    Select,
    /// A vector of at least this width; gives the type.
    Part(usize, Type),
    Fixed(&'static [Type], Type),
}

macro_rules! operations {
    ($($doc:literal $variant:ident = $name:literal, $signature:expr;)*) => {
        choice! {
            /// An operation. Arithmetic works on each component, and a scalar mixes with a vector.
            pub enum Op { $(#[doc = $doc] $variant = $name,)* }
        }

        impl Op {
            fn signature(self) -> Signature {
                use Signature::*;
                const B: Type = Type::Bool;
                const S: Type = Type::SCALAR;
                const V: Type = Type::VEC3;
                match self { $(Self::$variant => $signature,)* }
            }
        }
    };
}

operations! {
    "`a + b`." Add = "add", Each(2);
    "`a - b`." Sub = "sub", Each(2);
    "`a * b`." Mul = "mul", Each(2);
    "`a / b`, or 0 where `b` is 0." Div = "div", Each(2);
    "`a - b * floor(a / b)`, or 0 where `b` is 0." Mod = "mod", Each(2);
    "`-a`." Neg = "neg", Each(1);
    "The absolute value." Abs = "abs", Each(1);
    "-1, 0 or 1." Sign = "sign", Each(1);
    "Rounds down." Floor = "floor", Each(1);
    "Rounds up." Ceil = "ceil", Each(1);
    "Rounds to the nearest, and halves to even." Round = "round", Each(1);
    "`a - floor(a)`." Fract = "fract", Each(1);
    "The square root, or 0 of a negative number." Sqrt = "sqrt", Each(1);
    "The absolute value of `a` to the power `b`." Pow = "pow", Each(2);
    "e to the power `a`." Exp = "exp", Each(1);
    "The natural logarithm, of at least 1e-30." Log = "log", Each(1);
    "The sine." Sin = "sin", Each(1);
    "The cosine." Cos = "cos", Each(1);
    "The tangent." Tan = "tan", Each(1);
    "The inverse sine, of -1 to 1." Asin = "asin", Each(1);
    "The inverse cosine, of -1 to 1." Acos = "acos", Each(1);
    "The inverse tangent." Atan = "atan", Each(1);
    "The angle of `y`, `x`." Atan2 = "atan2", Each(2);
    "The lesser." Min = "min", Each(2);
    "The greater." Max = "max", Each(2);
    "`x`, held between `low` and `high`." Clamp = "clamp", Each(3);
    "Clamps to 0 to 1." Saturate = "saturate", Each(1);
    "From `a` to `b` by `t`." Mix = "mix", Each(3);
    "Of `edge`, `x`: 1 from the edge on, else 0." Step = "step", Each(2);
    "Of `low`, `high`, `x`: a smooth step from 0 to 1." Smoothstep = "smoothstep", Each(3);
    "A vector's length." Length = "length", Measure(1);
    "The distance between two points." Distance = "distance", Measure(2);
    "The dot product." Dot = "dot", Measure(2);
    "The cross product." Cross = "cross", Fixed(&[V, V], V);
    "A unit vector, or zero of zero." Normalize = "normalize", Direction;
    "A vec3 mirrored in the plane of a unit normal." Reflect = "reflect", Fixed(&[V, V], V);
    "`a < b`." Less = "less", Fixed(&[S, S], B);
    "`a <= b`." LessEqual = "less_equal", Fixed(&[S, S], B);
    "`a > b`." Greater = "greater", Fixed(&[S, S], B);
    "`a >= b`." GreaterEqual = "greater_equal", Fixed(&[S, S], B);
    "`a == b`." Equal = "equal", Fixed(&[S, S], B);
    "`a != b`." NotEqual = "not_equal", Fixed(&[S, S], B);
    "Both conditions." And = "and", Fixed(&[B, B], B);
    "Either condition." Or = "or", Fixed(&[B, B], B);
    "The opposite condition." Not = "not", Fixed(&[B], B);
    "Of `condition`, `yes`, `no`." Select = "select", Select;
    "A vector of two scalars." Vec2 = "vec2", Fixed(&[S, S], Type::Float(2));
    "A vector of three scalars." Vec3 = "vec3", Fixed(&[S, S, S], V);
    "A vector of four scalars." Vec4 = "vec4", Fixed(&[S, S, S, S], Type::VEC4);
    "The first component." X = "x", Part(2, S);
    "The second component." Y = "y", Part(2, S);
    "The third component." Z = "z", Part(3, S);
    "The fourth component." W = "w", Part(4, S);
    "The first three components." Xyz = "xyz", Part(3, V);
    "0 to 1, fixed for the particle's life; each argument gives another." Random = "random", Fixed(&[S], S);
    "0 to 1, new in each step; each argument gives another." StepRandom = "step_random", Fixed(&[S], S);
    "Vector noise at a point, about -1 to 1." Noise = "noise", Fixed(&[V], V);
    "Divergence-free noise at a point." CurlNoise = "curl_noise", Fixed(&[V], V);
    "The effect's distance field at a point." Sdf = "sdf", Fixed(&[V], S);
    "The unit gradient of that field." SdfGradient = "sdf_gradient", Fixed(&[V], V);
}

impl Op {
    /// Whether scalar arguments are widened to the result's type.
    pub(crate) fn widens(self) -> bool {
        matches!(self.signature(), Signature::Each(_) | Signature::Select)
    }

    /// The result's type, or what the operation wants in place of `given`.
    pub(crate) fn result(self, given: &[Type]) -> Result<Type, String> {
        let vector = |kind: Type, least| matches!(kind, Type::Float(width) if width >= least);
        let (result, wanted) = match self.signature() {
            Signature::Each(count) => (
                common_width(given).filter(|_| given.len() == count),
                format!("{count} scalar(s) or vector(s) of one width"),
            ),
            Signature::Measure(count) => (
                (given.len() == count && given.iter().all(|&t| t == given[0] && vector(t, 2)))
                    .then_some(Type::SCALAR),
                format!("{count} vector(s) of one width"),
            ),
            Signature::Direction => {
                (matches!(*given, [only] if vector(only, 2)).then(|| given[0]), "a vector".into())
            }
            Signature::Select => (
                matches!(given, [Type::Bool, _, _]).then(|| common_width(&given[1..])).flatten(),
                "a condition and 2 scalars or vectors of one width".into(),
            ),
            Signature::Part(least, result) => (
                matches!(*given, [only] if vector(only, least)).then_some(result),
                format!("a vector of {least} or more"),
            ),
            Signature::Fixed(wanted, result) => ((given == wanted).then_some(result), list(wanted)),
        };
        result.ok_or_else(|| format!("`{}` takes {wanted}, and got {}", self.name(), list(given)))
    }
}

fn common_width(types: &[Type]) -> Option<Type> {
    types.iter().try_fold(Type::SCALAR, |common, &next| match next {
        Type::Bool => None,
        Type::SCALAR => Some(common),
        _ => (common == Type::SCALAR || common == next).then_some(next),
    })
}

fn list(types: &[Type]) -> String {
    format!("({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}
