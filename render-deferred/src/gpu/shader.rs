//! Assembling shaders from files, and the structs that they share with Rust.

/// A shader module: a prelude, and then its own files in order.
pub(crate) struct Shader {
    pub label: &'static str,
    pub files: &'static [&'static str],
}

impl Shader {
    pub fn source(&self, prelude: &str) -> String {
        prelude.to_owned() + &self.files.concat()
    }
}

/// A Rust struct's layout, from which its WGSL twin is written.
pub(crate) struct Layout {
    pub name: &'static str,
    pub fields: &'static [Field],
}

pub(crate) struct Field {
    pub name: &'static str,
    pub wgsl_type: fn() -> String,
    #[cfg_attr(not(test), expect(dead_code, reason = "the layout test reads it"))]
    pub offset: usize,
}

impl Layout {
    pub fn declaration(&self) -> String {
        let field = |field: &Field| format!("{}: {}, ", field.name, (field.wgsl_type)());
        format!("struct {} {{ {}}}\n", self.name, self.fields.iter().map(field).collect::<String>())
    }
}

pub(crate) trait WgslType {
    fn name() -> String;
}

macro_rules! wgsl_types {
    ($($rust:ty => $wgsl:literal),*) => {$(
        impl WgslType for $rust {
            fn name() -> String {
                $wgsl.into()
            }
        }
    )*};
}

wgsl_types!(
    f32 => "f32", u32 => "u32", glam::Vec2 => "vec2f", glam::Vec3 => "vec3f",
    glam::Vec4 => "vec4f", glam::Mat3A => "mat3x3f", glam::Mat4 => "mat4x4f"
);

impl<T: WgslType, const N: usize> WgslType for [T; N] {
    fn name() -> String {
        format!("array<{}, {N}>", T::name())
    }
}

/// Declares a struct for both languages. List it in `STRUCTS`.
macro_rules! shared_struct {
    ($(#[$doc:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $ty:ty,)* }) => {
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        pub(crate) struct $name {
            $($(#[$note])* pub $field: $ty,)*
        }

        impl $crate::gpu::WgslType for $name {
            fn name() -> String {
                stringify!($name).into()
            }
        }

        impl $name {
            pub const LAYOUT: $crate::gpu::Layout = $crate::gpu::Layout {
                name: stringify!($name),
                fields: &[$($crate::gpu::Field {
                    name: stringify!($field),
                    wgsl_type: <$ty as $crate::gpu::WgslType>::name,
                    offset: std::mem::offset_of!($name, $field),
                }),*],
            };
        }
    };
}
pub(crate) use shared_struct;
