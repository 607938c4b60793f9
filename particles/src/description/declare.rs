//! Macros that declare a public type, its rows of the table and its form in a file, all at once.
//!
//! ```text
//! /// The help, in a file's terms and without links.
//! name: Type ["unit"] as Into = default => within(UNIT).role(Role::Position),
//! ```
//!
//! All that follows the type is optional. `as Into` lets Rust callers give anything that converts.
//! A key without a default is required, and one at its default is not written. After `=>` come
//! calls of [`Key`]'s methods.

use super::{Described, Key, Kind, Mark, Record, Scope};
use crate::check::Place;
use crate::error::Result;
pub(crate) use crate::json::{Field, Object, Value};

/// What `record!` implements.
pub(crate) trait Declared: Sized {
    fn record() -> Record;

    /// Refuses any key but its own and those `beside` them, which the caller reads.
    fn from_object(object: &Object, beside: &[&str]) -> Result<Self>;

    /// Each field's key and value, or `None` where it is at its default.
    fn entries(&self) -> Vec<Option<(&'static str, Value)>>;

    fn validate_keys(&self, scope: &Scope, place: Place) -> Result<()>;

    /// The first of its fields' marks.
    fn first_mark(&self) -> Option<Mark<'_>>;

    fn to_object(&self, first: Option<(&'static str, Value)>) -> Value {
        Value::object([first].into_iter().chain(self.entries()).flatten())
    }
}

impl<T: Declared> Field for T {
    fn read(value: &Value, place: Place) -> Result<Self> {
        Self::from_object(&Object::new(value, place)?, &[])
    }

    fn write(&self) -> Value {
        self.to_object(None)
    }
}

impl<T: Declared> Described for T {
    fn kind() -> Kind {
        Kind::Record(Self::record())
    }

    fn validate(&self, _: &Key, scope: &Scope, place: Place) -> Result<()> {
        self.validate_keys(scope, place)
    }

    fn mark(&self, _: &Key) -> Option<Mark<'_>> {
        self.first_mark()
    }
}

impl Key {
    pub(crate) fn unit(self, symbol: &'static str) -> Self {
        Self { unit: Some(symbol), ..self }
    }

    pub(crate) fn default<T: Field>(self, value: T) -> Self {
        Self { default: Some(value.write().to_string()), ..self }
    }

    /// This key's value in `object`. A list that is too long is refused before it is read.
    pub(crate) fn read<T: Field>(&self, object: &Object) -> Result<Option<T>> {
        self.check_not_too_long(object.length(self.name), object.place.key(self.name))?;
        object.get(self.name)
    }
}

/// The value of an absent key.
macro_rules! default_or_missing {
    ($object:ident, $key:ident) => {
        $object.missing($key.name)?
    };
    ($object:ident, $key:ident, $default:expr) => {
        $default
    };
}

/// The type in which a constructor or a builder method takes a field.
macro_rules! argument {
    ($type:ty) => { $type };
    ($type:ty, $conversion:ident) => { impl $conversion<$type> };
}

/// `new`, which takes the required fields in order, and `Default` if there are none.
///
/// It moves the fields one by one to two lists: the required ones, and those with a default.
macro_rules! constructor {
    ($name:ident [] [$($field:ident = $default:expr,)*]) => {
        impl $name {
            /// With every field at its default.
            pub fn new() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
    ($name:ident [$($given:ident: $type:ty,)*] [$($field:ident = $default:expr,)*]) => {
        impl $name {
            /// From the fields that have no default.
            pub fn new($($given: $type),*) -> Self {
                Self { $($given: $given.into(),)* $($field: $default,)* }
            }
        }
    };
    ($name:ident [$($required:tt)*] [$($others:tt)*] $field:ident: $type:ty, $($rest:tt)*) => {
        $crate::description::declare::constructor!($name [$($required)* $field: $type,] [$($others)*] $($rest)*);
    };
    ($name:ident $required:tt [$($others:tt)*] $field:ident: $type:ty = $default:expr, $($rest:tt)*) => {
        $crate::description::declare::constructor!($name $required [$($others)* $field = $default,] $($rest)*);
    };
}

/// A struct, written as an object, with a constructor and a builder method for each field.
macro_rules! record {
    ($(#[doc = $help:literal])* pub struct $name:ident {$(
        $(#[doc = $doc:literal])*
        $field:ident: $type:ty $([$unit:literal])? $(as $conversion:ident)? $(= $default:expr)?
            $(=> $($rule:ident $arguments:tt).+)?,
    )*}) => {
        $(#[doc = $help])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {$(
            $(#[doc = $doc])*
            #[doc = ""]
            $(#[doc = concat!(" Unit: ", $unit, ".")])?
            $(#[doc = concat!(" Default: `", stringify!($default), "`.")])?
            pub $field: $type,
        )*}

        $crate::description::declare::constructor!($name [] []
            $($field: $crate::description::declare::argument!($type $(, $conversion)?) $(= $default)?,)*
        );

        impl $name {$(
            #[doc = concat!("Sets the field `", stringify!($field), "`.")]
            #[must_use]
            pub fn $field(
                mut self,
                $field: $crate::description::declare::argument!($type $(, $conversion)?),
            ) -> Self {
                self.$field = $field.into();
                self
            }
        )*}

        const _: () = {
            use std::sync::LazyLock;

            use $crate::check::Place;
            use $crate::description::{Declared, Key, Mark, Record, Scope, declare};
            use $crate::error::Result;

            static KEYS: LazyLock<[Key; <[&str]>::len(&[$(stringify!($field)),*])]> = LazyLock::new(|| [$(
                Key::new(
                    stringify!($field),
                    <$type as $crate::description::Described>::kind(),
                    concat!($($doc, "\n"),*),
                )
                $(.unit($unit))?
                $(.default::<$type>($default))?
                $($(.$rule $arguments)+)?,
            )*]);

            // In each method, a field's name stands for its key.
            impl Declared for $name {
                fn record() -> Record {
                    Record::new(stringify!($name), concat!($($help, "\n"),*), || &*KEYS)
                }

                fn from_object(object: &declare::Object, beside: &[&str]) -> Result<Self> {
                    let [$($field),*] = &*KEYS;
                    object.allow(&[beside, &[$($field.name),*]].concat())?;
                    Ok(Self {$($field: match $field.read(object)? {
                        Some(given) => given,
                        None => declare::default_or_missing!(object, $field $(, $default)?),
                    },)*})
                }

                fn entries(&self) -> Vec<Option<(&'static str, declare::Value)>> {
                    let [$($field),*] = &*KEYS;
                    vec![$((true $(&& !<$type>::eq(&self.$field, &$default))?)
                        .then(|| ($field.name, declare::Field::write(&self.$field))),)*]
                }

                fn validate_keys(&self, _scope: &Scope, _place: Place) -> Result<()> {
                    let [$($field),*] = &*KEYS;
                    $($crate::description::Described::validate(
                        &self.$field, $field, _scope, _place.key($field.name),
                    )?;)*
                    Ok(())
                }

                fn first_mark(&self) -> Option<Mark<'_>> {
                    let [$($field),*] = &*KEYS;
                    None $(.or_else(|| $crate::description::Described::mark(&self.$field, $field)))*
                }
            }
        };
    };
}

/// An enum, written as an object whose `type` names the variant.
///
/// Each variant holds a record of the same name, so that it can gain a key without breaking anyone.
macro_rules! tagged {
    ($(#[doc = $help:literal])* pub enum $name:ident {$(
        $(#[doc = $doc:literal])*
        $variant:ident = $tag:literal $(| $alias:literal)? $(in $group:literal)? $({ $($fields:tt)* })?,
    )*}) => {
        $(#[doc = $help])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])* $variant($variant),)*
        }

        $(
            $crate::description::record!($(#[doc = $doc])* pub struct $variant { $($($fields)*)? });

            impl From<$variant> for $name {
                fn from(variant: $variant) -> Self {
                    Self::$variant(variant)
                }
            }
        )*

        const _: () = {
            use $crate::check::Place;
            use $crate::description::declare::{Field, Object, Value};
            use $crate::description::{self, Declared, Described, Key, Kind, Scope};
            use $crate::error::{Result, unknown};

            impl $name {
                pub(crate) fn union() -> description::Union {
                    description::Union::new(stringify!($name), concat!($($help, "\n"),*), vec![$(
                        description::Variant {
                            tag: $tag,
                            aliases: &[$($alias)?],
                            group: None $(.or(Some($group)))?,
                            record: $variant::record(),
                        },
                    )*])
                }
            }

            impl Field for $name {
                fn read(value: &Value, place: Place) -> Result<Self> {
                    let object = Object::new(value, place)?;
                    let tag = object.need::<String>("type")?;
                    match &*tag.to_ascii_lowercase() {
                        $($tag $(| $alias)? => Declared::from_object(&object, &["type"]).map(Self::$variant),)*
                        _ => unknown(place.key("type"), "type", &tag, [$($tag),*]),
                    }
                }

                fn write(&self) -> Value {
                    match self {
                        $(Self::$variant(it) => it.to_object(Some(("type", $tag.into()))),)*
                    }
                }
            }

            impl Described for $name {
                fn kind() -> Kind {
                    Kind::Union(Self::union())
                }

                fn validate(&self, _: &Key, scope: &Scope, place: Place) -> Result<()> {
                    match self { $(Self::$variant(it) => it.validate_keys(scope, place),)* }
                }
            }
        };
    };
}

/// An enum without fields, written as a string.
macro_rules! choice {
    ($(#[doc = $help:literal])* pub enum $name:ident {
        $($(#[doc = $doc:literal])* $variant:ident = $tag:literal,)*
    }) => {
        $(#[doc = $help])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])* $variant,)*
        }

        const _: () = {
            use $crate::check::Place;
            use $crate::description::declare::{Field, Value};
            use $crate::description::{Choice, Described, Kind};
            use $crate::error::{Result, unknown};

            impl $name {
                /// The name in an effect file.
                pub fn name(self) -> &'static str {
                    match self { $(Self::$variant => $tag,)* }
                }
            }

            impl Field for $name {
                fn read(value: &Value, place: Place) -> Result<Self> {
                    let name = String::read(value, place)?;
                    match &*name.to_ascii_lowercase() {
                        $($tag => Ok(Self::$variant),)*
                        _ => unknown(place, "name", &name, [$($tag),*]),
                    }
                }

                fn write(&self) -> Value {
                    self.name().into()
                }
            }

            impl Described for $name {
                fn kind() -> Kind {
                    let options = [$(($tag, concat!($($doc, "\n"),*))),*];
                    Kind::Choice(Choice::new(stringify!($name), concat!($($help, "\n"),*), &options))
                }
            }
        };
    };
}

pub(crate) use {argument, choice, constructor, default_or_missing, record, tagged};
