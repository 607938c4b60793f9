//! The host's G-buffer, and whether its textures fit their description.

use wgpu::{TextureFormat, TextureSampleType, TextureUsages, TextureView};

use super::{Host, Normals, Receivers, View};
use crate::error::{Result, require, within};

/// The host's G-buffer: 2D views of textures that have `TEXTURE_BINDING` usage.
#[derive(Clone, Copy, Debug)]
pub struct Surface<'a> {
    pub(crate) depth: &'a TextureView,
    pub(crate) normal: Option<&'a TextureView>,
    pub(crate) receivers: Option<&'a TextureView>,
    pub(crate) sample: u32,
}

impl<'a> Surface<'a> {
    /// A depth texture, or a float texture with depth in red. If it also has stencil and several
    /// layers or levels, the view must be of the depth aspect alone.
    pub fn new(depth: &'a TextureView) -> Self {
        Self { depth, normal: None, receivers: None, sample: 0 }
    }

    /// Adds the texture that [`Host::normals`] describes.
    pub fn with_normals(self, normals: &'a TextureView) -> Self {
        Self { normal: Some(normals), ..self }
    }

    /// Adds the texture that [`Host::receivers`] describes.
    pub fn with_receivers(self, receivers: &'a TextureView) -> Self {
        Self { receivers: Some(receivers), ..self }
    }

    /// Chooses the sample of a multisampled G-buffer that the lit layers describe, in place of the
    /// first. A host that lights every sample calls `render_lit` before lighting each. The unlit
    /// pass always draws them all.
    pub fn with_sample(self, sample: u32) -> Self {
        Self { sample, ..self }
    }

    pub(crate) fn validate(&self, host: &Host, view: &View) -> Result<()> {
        within("the surface's sample", self.sample, 0, host.sample_count - 1)?;
        let check = |name, texture: Option<&TextureView>, wanted: Option<(bool, u32)>| {
            let described = "given if, and only if, the `Host` describes it";
            let found = format_args!("{}", if texture.is_some() { "given" } else { "missing" });
            require(texture.is_some() == wanted.is_some(), name, described, found)?;
            let Some((texture, (integer, channel))) = texture.zip(wanted) else { return Ok(()) };
            check_texture(name, texture, TextureUsages::TEXTURE_BINDING, host, view)?;
            check_format(name, texture.texture().format(), integer, channel)
        };
        check("the depth texture", Some(self.depth), Some((false, 0)))?;
        let normal = match host.normals {
            Normals::FromDepth => None,
            Normals::Signed | Normals::Unsigned => Some((false, 2)),
            Normals::Octahedral | Normals::OctahedralUnsigned => Some((false, 1)),
        };
        check("the normal texture", self.normal, normal)?;
        let receivers = match host.receivers {
            Receivers::Everything => None,
            Receivers::Bits { channel } => Some((true, channel)),
            Receivers::Flag { channel } => Some((false, channel)),
        };
        check("the receiver texture", self.receivers, receivers)
    }
}

pub(crate) fn check_texture(
    name: &'static str,
    texture: &TextureView,
    usage: TextureUsages,
    host: &Host,
    view: &View,
) -> Result<()> {
    let texture = texture.texture();
    require(texture.dimension() == wgpu::TextureDimension::D2, name, "2D", texture.dimension())?;
    require(texture.usage().contains(usage), name, format_args!("{usage:?}"), texture.usage())?;
    let (samples, size) = (host.sample_count, [texture.width(), texture.height()]);
    let found = texture.sample_count();
    require(found == samples, name, format_args!("of sample count {samples}"), found)?;
    let covers = size[0] >= view.size.x && size[1] >= view.size.y;
    require(covers, name, format_args!("at least the view's {}", view.size), size)
}

fn check_format(
    name: &'static str,
    format: TextureFormat,
    integer: bool,
    channel: u32,
) -> Result<()> {
    let aspect = match (format.is_depth_stencil_format(), integer) {
        (false, _) => wgpu::TextureAspect::All,
        (true, true) => wgpu::TextureAspect::StencilOnly,
        (true, false) => wgpu::TextureAspect::DepthOnly,
    };
    let fits = match format.sample_type(Some(aspect), None) {
        Some(TextureSampleType::Uint) => integer,
        Some(TextureSampleType::Float { .. } | TextureSampleType::Depth) => !integer,
        _ => false,
    };
    let kind = if integer { "unsigned integers" } else { "floats" };
    let holds = fits && channel < format.components_with_aspect(aspect).into();
    require(holds, name, format_args!("at least {} channels of {kind}", channel + 1), format)
}
