//! The operations of expressions, and their signatures.

use crate::description::{Operation, Parameter, Port, Type, choice};

const NUMBERS: Port = Port::Numbers;
const VECTOR: Port = Port::Vector(2);
const CONDITION: Port = Port::Exactly(Type::Bool);
const SCALAR: Port = Port::Exactly(Type::SCALAR);
const VEC2: Port = Port::Exactly(Type::VEC2);
const VEC3: Port = Port::Exactly(Type::VEC3);
const VEC4: Port = Port::Exactly(Type::VEC4);

macro_rules! operations {
    ($($group:literal {$(
        $doc:literal $variant:ident = $name:literal ($($parameter:ident: $port:expr),*) -> $result:expr;
    )*})*) => {
        choice! {
            /// An operation. Arithmetic works on each component, and a scalar mixes with a vector.
            pub enum Op { $($(#[doc = $doc] $variant = $name,)*)* }
        }

        /// In the order of [`Op`]'s variants.
        pub(crate) static OPERATIONS: &[Operation] = &[$($(Operation {
            name: $name,
            help: $doc,
            group: $group,
            parameters: &[$(Parameter { name: stringify!($parameter), port: $port }),*],
            result: $result,
        },)*)*];
    };
}

operations! {
    "Arithmetic" {
        "`a + b`." Add = "add" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "`a - b`." Sub = "sub" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "`a * b`." Mul = "mul" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "`a / b`, or 0 where `b` is 0." Div = "div" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "`a - b * floor(a / b)`, or 0 where `b` is 0." Mod = "mod" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "`-a`." Neg = "neg" (a: NUMBERS) -> NUMBERS;
        "The absolute value." Abs = "abs" (a: NUMBERS) -> NUMBERS;
        "-1, 0 or 1." Sign = "sign" (a: NUMBERS) -> NUMBERS;
        "Rounds down." Floor = "floor" (a: NUMBERS) -> NUMBERS;
        "Rounds up." Ceil = "ceil" (a: NUMBERS) -> NUMBERS;
        "Rounds to the nearest, and halves to even." Round = "round" (a: NUMBERS) -> NUMBERS;
        "`a - floor(a)`." Fract = "fract" (a: NUMBERS) -> NUMBERS;
        "The square root, or 0 of a negative number." Sqrt = "sqrt" (a: NUMBERS) -> NUMBERS;
        "The absolute value of `a` to the power `b`." Pow = "pow" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "e to the power `a`." Exp = "exp" (a: NUMBERS) -> NUMBERS;
        "The natural logarithm, of at least 1e-30." Log = "log" (a: NUMBERS) -> NUMBERS;
        "The sine." Sin = "sin" (angle: NUMBERS) -> NUMBERS;
        "The cosine." Cos = "cos" (angle: NUMBERS) -> NUMBERS;
        "The tangent." Tan = "tan" (angle: NUMBERS) -> NUMBERS;
        "The inverse sine, of -1 to 1." Asin = "asin" (a: NUMBERS) -> NUMBERS;
        "The inverse cosine, of -1 to 1." Acos = "acos" (a: NUMBERS) -> NUMBERS;
        "The inverse tangent." Atan = "atan" (a: NUMBERS) -> NUMBERS;
        "The angle of the point `x`, `y`." Atan2 = "atan2" (y: NUMBERS, x: NUMBERS) -> NUMBERS;
        "The lesser." Min = "min" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "The greater." Max = "max" (a: NUMBERS, b: NUMBERS) -> NUMBERS;
        "`x`, held between `low` and `high`."
        Clamp = "clamp" (x: NUMBERS, low: NUMBERS, high: NUMBERS) -> NUMBERS;
        "Clamps to 0 to 1." Saturate = "saturate" (x: NUMBERS) -> NUMBERS;
        "From `a` to `b` by `t`." Mix = "mix" (a: NUMBERS, b: NUMBERS, t: NUMBERS) -> NUMBERS;
        "1 where `x` is at least `edge`, else 0." Step = "step" (edge: NUMBERS, x: NUMBERS) -> NUMBERS;
        "A smooth step from 0 to 1, as `x` goes from `low` to `high`."
        Smoothstep = "smoothstep" (low: NUMBERS, high: NUMBERS, x: NUMBERS) -> NUMBERS;
    }
    "Geometry" {
        "A vector's length." Length = "length" (v: VECTOR) -> SCALAR;
        "The distance between two points." Distance = "distance" (a: VECTOR, b: VECTOR) -> SCALAR;
        "The dot product." Dot = "dot" (a: VECTOR, b: VECTOR) -> SCALAR;
        "The cross product." Cross = "cross" (a: VEC3, b: VEC3) -> VEC3;
        "A unit vector, or zero of zero." Normalize = "normalize" (v: VECTOR) -> VECTOR;
        "`v` mirrored in the plane of a unit `normal`." Reflect = "reflect" (v: VEC3, normal: VEC3) -> VEC3;
    }
    "Conditions" {
        "`a < b`." Less = "less" (a: SCALAR, b: SCALAR) -> CONDITION;
        "`a <= b`." LessEqual = "less_equal" (a: SCALAR, b: SCALAR) -> CONDITION;
        "`a > b`." Greater = "greater" (a: SCALAR, b: SCALAR) -> CONDITION;
        "`a >= b`." GreaterEqual = "greater_equal" (a: SCALAR, b: SCALAR) -> CONDITION;
        "`a == b`." Equal = "equal" (a: SCALAR, b: SCALAR) -> CONDITION;
        "`a != b`." NotEqual = "not_equal" (a: SCALAR, b: SCALAR) -> CONDITION;
        "Both conditions." And = "and" (a: CONDITION, b: CONDITION) -> CONDITION;
        "Either condition." Or = "or" (a: CONDITION, b: CONDITION) -> CONDITION;
        "The opposite condition." Not = "not" (a: CONDITION) -> CONDITION;
        "`yes` if `condition` holds, else `no`."
        Select = "select" (condition: CONDITION, yes: NUMBERS, no: NUMBERS) -> NUMBERS;
    }
    "Components" {
        "A vector of two scalars." Vec2 = "vec2" (x: SCALAR, y: SCALAR) -> VEC2;
        "A vector of three scalars." Vec3 = "vec3" (x: SCALAR, y: SCALAR, z: SCALAR) -> VEC3;
        "A vector of four scalars." Vec4 = "vec4" (x: SCALAR, y: SCALAR, z: SCALAR, w: SCALAR) -> VEC4;
        "The first component." X = "x" (v: VECTOR) -> SCALAR;
        "The second component." Y = "y" (v: VECTOR) -> SCALAR;
        "The third component." Z = "z" (v: Port::Vector(3)) -> SCALAR;
        "The fourth component." W = "w" (v: VEC4) -> SCALAR;
        "The first three components." Xyz = "xyz" (v: Port::Vector(3)) -> VEC3;
    }
    "Random" {
        "0 to 1, fixed for the particle's life. Each `stream` gives another."
        Random = "random" (stream: SCALAR) -> SCALAR;
        "0 to 1, new in each step. Each `stream` gives another."
        StepRandom = "step_random" (stream: SCALAR) -> SCALAR;
    }
    "Fields" {
        "Vector noise, about -1 to 1." Noise = "noise" (point: VEC3) -> VEC3;
        "Divergence-free noise." CurlNoise = "curl_noise" (point: VEC3) -> VEC3;
        "The distance to the effect's `sdf`, which it must have." Sdf = "sdf" (point: VEC3) -> SCALAR;
        "The unit gradient of the effect's `sdf`, which it must have."
        SdfGradient = "sdf_gradient" (point: VEC3) -> VEC3;
    }
}

impl Op {
    fn operation(self) -> &'static Operation {
        &OPERATIONS[self as usize]
    }

    /// Whether scalar arguments are widened to the result's type.
    pub(crate) fn widens(self) -> bool {
        self.operation().result == Port::Numbers
    }

    /// Whether a large argument gives a large result, whose last digits can still matter.
    pub(crate) fn keeps_growth(self) -> bool {
        use Op::*;
        matches!(
            self,
            Add | Sub
                | Mul
                | Div
                | Mod
                | Neg
                | Abs
                | Floor
                | Ceil
                | Round
                | Min
                | Max
                | Clamp
                | Mix
                | Sqrt
                | Dot
                | Cross
                | Length
                | Distance
                | Select
                | Vec2
                | Vec3
                | Vec4
                | X
                | Y
                | Z
                | W
                | Xyz
        )
    }

    /// The result's type, or what the operation wants in place of `given`.
    pub(crate) fn result(self, given: &[Type]) -> Result<Type, String> {
        let operation = self.operation();
        operation.result_type(given).ok_or_else(|| {
            let ports = || operation.parameters.iter().map(|parameter| parameter.port);
            let count = match ports().len() {
                1 => "1 argument".to_owned(),
                count => format!("{count} arguments"),
            };
            let free = ports().filter(|port| !matches!(port, Port::Exactly(_))).count();
            let widths = if free > 1 { " with vectors of one width" } else { "" };
            let (name, wanted, given) = (operation.name, list(ports()), list(given.iter()));
            format!("`{name}` takes {count} {wanted}{widths}, and got {given}")
        })
    }
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("({})", items.map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}
