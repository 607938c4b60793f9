//! Assembling shaders from files, and the structs that they share with Rust.

/// A shader module: the shared structs, `frame.wgsl`, and then its own files in order.
pub(crate) struct Shader {
    pub label: &'static str,
    pub files: &'static [&'static str],
}

impl Shader {
    fn source(&self) -> String {
        let mut source: String = STRUCTS.iter().map(|layout| layout.declaration()).collect();
        source.push_str(include_str!("../frame.wgsl"));
        source.extend(self.files.iter().copied());
        source
    }

    pub fn compile(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        tracing::debug!(shader = self.label, "compiling");
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(self.label),
            source: wgpu::ShaderSource::Wgsl(self.source().into()),
        })
    }
}

const STRUCTS: &[Layout] = &[
    crate::frame::Frame::LAYOUT,
    crate::assets::MaterialUniform::LAYOUT,
    crate::geometry::Instance::LAYOUT,
    crate::geometry::PassView::LAYOUT,
    crate::geometry::Cascades::LAYOUT,
    crate::lighting::PackedLight::LAYOUT,
];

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
    fn declaration(&self) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{geometry, lighting, post, sky};

    fn parse(shader: &Shader) -> Result<naga::Module, String> {
        use naga::valid::{Capabilities, ValidationFlags, Validator};
        let source = shader.source();
        let module =
            naga::front::wgsl::parse_str(&source).map_err(|e| e.emit_to_string(&source))?;
        // Packing half floats is core WebGPU, though naga lists it apart.
        let webgpu = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let mut validator = Validator::new(ValidationFlags::all(), webgpu);
        validator.validate(&module).map_err(|error| error.emit_to_string(&source))?;
        Ok(module)
    }

    /// Variants differ only in overridable constants, so this covers them all.
    #[test]
    fn every_shader_is_valid() {
        let all = [geometry::SHADERS, lighting::SHADERS, sky::SHADERS, post::SHADERS].concat();
        let errors: Vec<_> = all.into_iter().filter_map(|shader| parse(shader).err()).collect();
        assert!(errors.is_empty(), "{}", errors.join("\n"));
    }

    #[test]
    fn rust_and_wgsl_lay_structs_out_alike() {
        let module = parse(&Shader { label: "structs", files: &[] }).unwrap();
        for layout in STRUCTS {
            let mut types = module.types.iter().map(|(_, ty)| ty);
            let ty = types.find(|ty| ty.name.as_deref() == Some(layout.name)).unwrap();
            let naga::TypeInner::Struct { members, .. } = &ty.inner else { panic!("not a struct") };
            for (member, field) in members.iter().zip(layout.fields) {
                assert_eq!(member.offset as usize, field.offset, "{}.{}", layout.name, field.name);
            }
        }
    }
}
