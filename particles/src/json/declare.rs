//! Macros that declare a public type together with its form in a file.
//!
//! A field is `name: Type`, then `as Into` if Rust callers may give anything that converts to it,
//! then `= default` unless it is required, then `=> least..=most` if its numbers have a narrower
//! range than usual. A field at its default is not written.

/// The value of an absent key.
macro_rules! default_or_missing {
    ($object:ident, $field:ident) => {
        $object.missing(stringify!($field))?
    };
    ($object:ident, $field:ident, $default:expr) => {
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
        $crate::json::constructor!($name [$($required)* $field: $type,] [$($others)*] $($rest)*);
    };
    ($name:ident $required:tt [$($others:tt)*] $field:ident: $type:ty = $default:expr, $($rest:tt)*) => {
        $crate::json::constructor!($name $required [$($others)* $field = $default,] $($rest)*);
    };
}

/// A struct, written as an object, with a constructor and a builder method for each field.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident {$(
        $(#[$doc:meta])*
        $field:ident: $type:ty $(as $conversion:ident)? $(= $default:expr)? $(=> $bounds:expr)?,
    )*}) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {$(
            $(#[$doc])*
            $(#[doc = concat!("\nDefault: `", stringify!($default), "`.")])?
            pub $field: $type,
        )*}

        $crate::json::constructor!($name [] []
            $($field: $crate::json::argument!($type $(, $conversion)?) $(= $default)?,)*
        );

        impl $name {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
            #[must_use]
            pub fn $field(mut self, $field: $crate::json::argument!($type $(, $conversion)?)) -> Self {
                self.$field = $field.into();
                self
            }
        )*}

        impl $crate::json::Record for $name {
            fn from_object(object: &$crate::json::Object, beside: &[&str]) -> $crate::error::Result<Self> {
                object.allow(&[beside, &[$(stringify!($field)),*]].concat())?;
                Ok(Self {$($field: match object.get(stringify!($field))? {
                    Some(given) => given,
                    None => $crate::json::default_or_missing!(object, $field $(, $default)?),
                },)*})
            }

            fn entries(&self) -> Vec<Option<(&'static str, $crate::json::Value)>> {
                vec![$((true $(&& !<$type>::eq(&self.$field, &$default))?)
                    .then(|| (stringify!($field), $crate::json::Field::write(&self.$field))),)*]
            }

            fn check_fields(&self, _place: $crate::json::Place) -> $crate::error::Result<()> {
                $({
                    use $crate::json::{Bounds, Field};
                    let [.., bounds] = [Bounds::ANY $(, Bounds::of($bounds))?];
                    Field::check(&self.$field, bounds, _place.key(stringify!($field)))?;
                })*
                Ok(())
            }
        }
    };
}

/// An enum, written as an object whose `type` names the variant.
///
/// Each variant holds a record of the same name, so that it can gain a key without breaking anyone.
macro_rules! tagged {
    ($(#[$meta:meta])* pub enum $name:ident {$(
        $(#[$doc:meta])* $variant:ident = $tag:literal $(| $alias:literal)? $({ $($fields:tt)* })?,
    )*}) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant($variant),)*
        }

        $(
            $crate::json::record!($(#[$doc])* pub struct $variant { $($($fields)*)? });

            impl From<$variant> for $name {
                fn from(variant: $variant) -> Self {
                    Self::$variant(variant)
                }
            }
        )*

        const _: () = {
            use $crate::error::{Result, unknown};
            use $crate::json::{Bounds, Field, Object, Place, Record, Value};

            impl Field for $name {
                fn read(value: &Value, place: Place) -> Result<Self> {
                    let object = Object::new(value, place)?;
                    let tag = object.need::<String>("type")?;
                    match &*tag.to_ascii_lowercase() {
                        $($tag $(| $alias)? => Record::from_object(&object, &["type"]).map(Self::$variant),)*
                        _ => unknown(place.key("type"), "type", &tag, [$($tag),*]),
                    }
                }

                fn write(&self) -> Value {
                    match self {
                        $(Self::$variant(it) => it.to_object(Some(("type", Value::Text($tag.into())))),)*
                    }
                }

                fn check(&self, _: Bounds, place: Place) -> Result<()> {
                    match self { $(Self::$variant(it) => it.check_fields(place),)* }
                }
            }
        };
    };
}

/// An enum without fields, written as a string.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$doc:meta])* $variant:ident = $tag:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        const _: () = {
            use $crate::error::{Result, unknown};
            use $crate::json::{Field, Place, Value};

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
                    Value::Text(self.name().to_owned())
                }
            }
        };
    };
}

pub(crate) use {argument, choice, constructor, default_or_missing, record, tagged};
