//! What every shader begins with: the structs that it shares with Rust, and `frame.wgsl`.

use crate::gpu::Layout;
use crate::{assets, frame, geometry, lighting, post, sky};

const STRUCTS: &[Layout] = &[
    frame::Frame::LAYOUT,
    assets::MaterialUniform::LAYOUT,
    geometry::PackedDraw::LAYOUT,
    geometry::LightViews::LAYOUT,
    assets::PackedInstance::LAYOUT,
    geometry::CullView::LAYOUT,
    geometry::CullJob::LAYOUT,
    geometry::CullPrototype::LAYOUT,
    lighting::PackedLayer::LAYOUT,
    lighting::PackedGround::LAYOUT,
    geometry::PassView::LAYOUT,
    geometry::Cascades::LAYOUT,
    lighting::PackedLight::LAYOUT,
];

pub(crate) fn source() -> String {
    STRUCTS.iter().map(Layout::declaration).collect::<String>() + include_str!("frame.wgsl")
}

/// The label and WGSL of every module, for tests that give them to a compiler other than the
/// device's. Variants differ only in overridable constants. Not a part of the API.
#[doc(hidden)]
pub fn shader_sources() -> Vec<(&'static str, String)> {
    let all = [geometry::SHADERS, lighting::SHADERS, sky::SHADERS, post::SHADERS].concat();
    all.into_iter().map(|shader| (shader.label, shader.source(&source()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<naga::Module, String> {
        use naga::valid::{Capabilities, ValidationFlags, Validator};
        let module = naga::front::wgsl::parse_str(source).map_err(|e| e.emit_to_string(source))?;
        // Packing half floats is core WebGPU, though naga lists it apart.
        let webgpu = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let mut validator = Validator::new(ValidationFlags::all(), webgpu);
        validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
        Ok(module)
    }

    #[test]
    fn every_shader_is_valid() {
        let errors: Vec<_> =
            shader_sources().iter().filter_map(|(_, source)| parse(source).err()).collect();
        assert!(errors.is_empty(), "{}", errors.join("\n"));
    }

    #[test]
    fn rust_and_wgsl_lay_structs_out_alike() {
        let module = parse(&source()).unwrap();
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
