//! How a host describes its renderer, its camera and its G-buffer.

use glam::Mat4;
use wgpu::{
    TextureFormat, TextureFormatFeatureFlags, TextureSampleType, TextureUsages, TextureView,
};

use crate::error::{Result, require, rigid, within};

/// Which end of the depth range is far. Pixels at that end are sky, and receive nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthDirection {
    /// 0 is near and 1 is far.
    Standard,
    /// 1 is near and 0 is far.
    Reversed,
}

/// How the host's normals are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Normals {
    /// There is no normal texture; normals are worked out from depth.
    #[default]
    FromDepth,
    /// `xyz`, from -1 to 1.
    Signed,
    /// `xyz`, from 0 to 1.
    Unsigned,
    /// An octahedral pair in `xy`, folded about Z, from -1 to 1.
    Octahedral,
    /// The same, from 0 to 1.
    OctahedralUnsigned,
}

/// Which pixels receive decals. A `channel` is 0 to 3, for red to alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Receivers {
    /// All but the sky.
    #[default]
    Everything,
    /// Those that share a bit with [`Decal::mask`](crate::Decal::mask), in an unsigned integer
    /// texture or a stencil view.
    Bits {
        /// The channel that holds the bits.
        channel: u32,
    },
    /// Those over 0.5 in a float or normalised texture.
    Flag {
        /// The channel that holds the flag.
        channel: u32,
    },
}

/// What does not change about the host's renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Host {
    /// The direction of its depth.
    pub depth: DepthDirection,
    /// The encoding of [`Surface::with_normal`]'s texture. Default: none.
    pub normals: Normals,
    /// Whether those normals are in view space, and not world space. Default: false.
    pub view_space_normals: bool,
    /// The meaning of [`Surface::with_receivers`]'s texture. Default: none.
    pub receivers: Receivers,
    /// The format of the picture that unlit decals blend over, if there are any. Default: none.
    pub unlit_format: Option<TextureFormat>,
    /// The sample count of all those textures. Decals are worked out for each pixel's first sample.
    /// Default: 1.
    pub sample_count: u32,
}

impl Host {
    /// A host that has only a depth texture.
    pub fn new(depth: DepthDirection) -> Self {
        Self {
            depth,
            normals: Normals::default(),
            view_space_normals: false,
            receivers: Receivers::default(),
            unlit_format: None,
            sample_count: 1,
        }
    }

    pub(crate) fn receiver_channel(&self) -> u32 {
        match self.receivers {
            Receivers::Everything => 0,
            Receivers::Bits { channel } | Receivers::Flag { channel } => channel,
        }
    }

    pub(crate) fn validate(&self, features: wgpu::Features) -> Result<()> {
        within("the receivers' channel", self.receiver_channel(), 0, 3)?;
        let samples = self.sample_count;
        let native = features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        let possible = samples == 1 || samples == 4 || native && [2, 8, 16].contains(&samples);
        require(possible, "sample_count", "a count that the device supports", samples)?;
        let Some(format) = self.unlit_format else { return Ok(()) };
        let can = format.guaranteed_format_features(features);
        let blends = features.contains(format.required_features())
            && can.allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT)
            && can.flags.contains(TextureFormatFeatureFlags::BLENDABLE)
            && (native || can.flags.sample_count_supported(samples));
        require(blends, "unlit_format", "a format that the device can blend into", format)
    }
}

/// The camera that drew the G-buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// A rotation and a translation.
    pub view_from_world: Mat4,
    /// Perspective or orthographic, with any jitter that the depth was drawn with.
    pub clip_from_view: Mat4,
    /// The viewport in pixels, from the top left corner of the host's textures.
    pub size: [u32; 2],
}

impl View {
    /// A view from its three parts.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4, size: [u32; 2]) -> Self {
        Self { view_from_world, clip_from_view, size }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        rigid("view_from_world", glam::DAffine3::from_mat4(self.view_from_world.as_dmat4()))?;
        let projection = self.clip_from_view.as_dmat4();
        let inverts = projection.determinant().is_normal() && projection.inverse().is_finite();
        require(inverts, "clip_from_view", "finite and invertible", self.clip_from_view)?;
        require(!self.size.contains(&0), "the view's size", "at least one pixel", self.size)
    }
}

/// The host's G-buffer: 2D views of textures that have `TEXTURE_BINDING` usage.
#[derive(Clone, Copy, Debug)]
pub struct Surface<'a> {
    pub(crate) depth: &'a TextureView,
    pub(crate) normal: Option<&'a TextureView>,
    pub(crate) receivers: Option<&'a TextureView>,
}

impl<'a> Surface<'a> {
    /// A depth texture, or a float texture with depth in red. If it also has stencil and several
    /// layers or levels, the view must be of the depth aspect alone.
    pub fn new(depth: &'a TextureView) -> Self {
        Self { depth, normal: None, receivers: None }
    }

    /// Adds the texture that [`Host::normals`] describes.
    pub fn with_normal(self, normal: &'a TextureView) -> Self {
        Self { normal: Some(normal), ..self }
    }

    /// Adds the texture that [`Host::receivers`] describes.
    pub fn with_receivers(self, receivers: &'a TextureView) -> Self {
        Self { receivers: Some(receivers), ..self }
    }

    pub(crate) fn validate(&self, host: &Host, view: &View) -> Result<()> {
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
    let covers = size[0] >= view.size[0] && size[1] >= view.size[1];
    require(covers, name, format_args!("at least the view's {:?}", view.size), size)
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
