//! Macros that declare a public type together with its form in a file.
//!
//! A field is `name: Type`, then `= default` unless it is required, then `=> least..=most` if its
//! numbers have a narrower range than usual. A field at its default is not written.

/// The value of an absent key.
macro_rules! default_or_missing {
    ($object:ident, $field:ident) => {
        $object.missing(stringify!($field))?
    };
    ($object:ident, $field:ident, $default:expr) => {
        $default
    };
}

/// A struct, written as an object, with a builder method for each field.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$doc:meta])* $field:ident: $type:ty $(= $default:expr)? $(=> $bounds:expr)?,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl $name {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
            #[must_use]
            pub fn $field(mut self, $field: $type) -> Self {
                self.$field = $field;
                self
            }
        )*}

        const _: () = {
            use $crate::error::Result;
            use $crate::json::{Bounds, Field, Object, Place, Value, default_or_missing};

            impl Field for $name {
                fn read(value: &Value, place: Place) -> Result<Self> {
                    let object = Object::new(value, place)?;
                    object.allow(&[$(stringify!($field)),*])?;
                    Ok(Self {$($field: match object.get(stringify!($field))? {
                        Some(given) => given,
                        None => default_or_missing!(object, $field $(, $default)?),
                    },)*})
                }

                fn write(&self) -> Value {
                    let entries = [$((true $(&& !<$type>::eq(&self.$field, &$default))?)
                        .then(|| (stringify!($field).to_owned(), self.$field.write())),)*];
                    Value::Object(entries.into_iter().flatten().collect())
                }

                fn check(&self, _: Bounds, place: Place) -> Result<()> {
                    $(
                        let [.., bounds] = [Bounds::ANY $(, Bounds::of($bounds))?];
                        self.$field.check(bounds, place.key(stringify!($field)))?;
                    )*
                    Ok(())
                }
            }
        };
    };
    (#[default] $(#[$meta:meta])* struct $name:ident {
        $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr $(=> $bounds:expr)?,)*
    }) => {
        record!($(#[$meta])* pub struct $name {
            $($(#[$doc])* $field: $type = $default $(=> $bounds)?,)*
        });

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

/// An enum, written as an object whose `type` names the variant.
macro_rules! tagged {
    ($(#[$meta:meta])* pub enum $name:ident {$(
        $(#[$variant_doc:meta])* $variant:ident = $tag:literal $(| $alias:literal)? $({
            $($(#[$doc:meta])* $field:ident: $type:ty $(= $default:expr)? $(=> $bounds:expr)?,)*
        })?,
    )*}) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant $({ $($(#[$doc])* $field: $type,)* })?,)*
        }

        const _: () = {
            use $crate::error::{Result, unknown};
            use $crate::json::{Bounds, Field, Object, Place, Value, default_or_missing};

            impl Field for $name {
                fn read(value: &Value, place: Place) -> Result<Self> {
                    let object = Object::new(value, place)?;
                    match &*object.need::<String>("type")? {
                        $($tag $(| $alias)? => {
                            object.allow(&["type" $($(, stringify!($field))*)?])?;
                            Ok(Self::$variant $({$($field: match object.get(stringify!($field))? {
                                Some(given) => given,
                                None => default_or_missing!(object, $field $(, $default)?),
                            },)*})?)
                        })*
                        other => unknown(place.key("type"), "type", other, [$($tag),*]),
                    }
                }

                fn write(&self) -> Value {
                    match self {$(Self::$variant $({ $($field,)* })? => {
                        let entries = [
                            Some(("type".to_owned(), Value::Text($tag.to_owned()))),
                            $($((true $(&& !<$type>::eq($field, &$default))?)
                                .then(|| (stringify!($field).to_owned(), $field.write())),)*)?
                        ];
                        Value::Object(entries.into_iter().flatten().collect())
                    })*}
                }

                fn check(&self, _: Bounds, place: Place) -> Result<()> {
                    match self {$(Self::$variant $({ $($field,)* })? => {$($(
                        let [.., bounds] = [Bounds::ANY $(, Bounds::of($bounds))?];
                        $field.check(bounds, place.key(stringify!($field)))?;
                    )*)?})*}
                    Ok(())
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
                    match &*String::read(value, place)? {
                        $($tag => Ok(Self::$variant),)*
                        other => unknown(place, "name", other, [$($tag),*]),
                    }
                }

                fn write(&self) -> Value {
                    Value::Text(self.name().to_owned())
                }
            }
        };
    };
}

pub(crate) use {choice, default_or_missing, record, tagged};
