//! Logic as it is written in a file.

use glam::{Vec2, Vec3, Vec4};

use super::expr::Term;
use super::graph::{ACTION_KEYS, NODE_KEYS};
use super::{Constant, Expr, Graph, Input, Op};
use crate::check::Place;
use crate::error::{Result, invalid};
use crate::json::{Field, Object, Value};

/// Any JSON value. It survives loading and saving, and has no effect on the particles.
#[derive(Clone, Debug, PartialEq)]
pub struct EditorData(Value);

impl EditorData {
    /// From JSON text.
    pub fn from_json(text: &str) -> Result<Self> {
        Value::parse(text).map(Self)
    }

    /// As JSON text.
    pub fn to_json(&self) -> String {
        self.0.to_string()
    }
}

impl Field for EditorData {
    fn read(value: &Value, _: Place) -> Result<Self> {
        Ok(Self(value.clone()))
    }

    fn write(&self) -> Value {
        self.0.clone()
    }
}

impl Field for Graph {
    fn read(value: &Value, place: Place) -> Result<Self> {
        let ([actions], [nodes, editor]) = (&*ACTION_KEYS, &*NODE_KEYS);
        let object = Object::new(value, place)?;
        object.allow(&[actions.name, nodes.name, editor.name])?;
        match (actions.read(&object)?, nodes.read(&object)?) {
            (Some(list), None) => object.allow(&[actions.name]).map(|()| Self::Actions(list)),
            (None, Some(nodes)) => {
                Ok(Self::Nodes { nodes, editor: editor.read(&object)?.flatten() })
            }
            _ => invalid(place, "needs either `actions` or `nodes`"),
        }
    }

    fn write(&self) -> Value {
        let ([actions_key], [nodes_key, editor_key]) = (&*ACTION_KEYS, &*NODE_KEYS);
        match self {
            Self::Actions(actions) => Value::object([(actions_key.name, actions.write())]),
            Self::Nodes { nodes, editor } => {
                let editor = editor.as_ref().map(|data| (editor_key.name, data.write()));
                Value::object([(nodes_key.name, nodes.write())].into_iter().chain(editor))
            }
        }
    }
}

impl Field for Expr {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value {
            Value::Text(_) => Input::read(value, place).map(Self::from),
            Value::Object(_) => read_named(&Object::new(value, place)?),
            Value::List(items) if matches!(items.first(), Some(Value::Text(_))) => {
                let op = Op::read(&items[0], place.index(0))?;
                let arguments = (1..items.len()).map(|at| Self::read(&items[at], place.index(at)));
                Ok(Self::apply(op, arguments.collect::<Result<Vec<_>>>()?))
            }
            _ => Constant::read(value, place).map(Self::from),
        }
    }

    fn write(&self) -> Value {
        let mut stack = Vec::new();
        for term in &self.terms {
            let value = match term {
                Term::Constant(constant) => constant.write(),
                Term::Input(input) => input.write(),
                Term::Property(name) => Value::object([("property", name.write())]),
                Term::Variable(name) => Value::object([("variable", name.write())]),
                Term::Curve(name) => Value::object([
                    ("curve", name.write()),
                    ("at", stack.pop().unwrap_or_default()),
                ]),
                Term::Texture(name) => Value::object([
                    ("texture", name.write()),
                    ("at", stack.pop().unwrap_or_default()),
                ]),
                Term::Apply(op, count) => {
                    let arguments = stack.drain(stack.len() - count..);
                    Value::List([op.write()].into_iter().chain(arguments).collect())
                }
            };
            stack.push(value);
        }
        stack.pop().unwrap_or_default()
    }
}

/// An expression that reads or samples something by its name.
fn read_named(object: &Object) -> Result<Expr> {
    type Form = (&'static [&'static str], fn(String) -> Term);
    const FORMS: [Form; 4] = [
        (&["property"], Term::Property),
        (&["variable"], Term::Variable),
        (&["curve", "at"], Term::Curve),
        (&["texture", "at"], Term::Texture),
    ];
    for (keys, term) in FORMS {
        if let Some(name) = object.get(keys[0])? {
            object.allow(keys)?;
            return Ok(Expr::of(term(name), keys.get(1).map(|at| object.need(at)).transpose()?));
        }
    }
    object.allow(&["property", "variable", "curve", "texture", "at"])?;
    invalid(object.place, "needs a `property`, a `variable`, a `curve` or a `texture`")
}

impl Field for Constant {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value {
            Value::List(items) if items.len() == 2 => Vec2::read(value, place).map(Self::Vec2),
            Value::List(items) if items.len() == 3 => Vec3::read(value, place).map(Self::Vec3),
            Value::List(items) if items.len() == 4 => Vec4::read(value, place).map(Self::Vec4),
            _ if value.number().is_some() => f32::read(value, place).map(Self::Scalar),
            other => place.expected("a number or a list of 2 to 4 numbers", other),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Scalar(number) => number.write(),
            vector => vector.numbers().to_vec().write(),
        }
    }
}
