//! How a host describes its renderer.

mod surface;
mod view;

pub use surface::Surface;
pub(crate) use surface::check_texture;
pub use view::View;
use wgpu::{TextureFormat, TextureFormatFeatureFlags, TextureUsages};

use crate::error::{Result, require, within};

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
    /// The encoding of [`Surface::with_normals`]'s texture. Default: none.
    pub normals: Normals,
    /// Whether those normals are in view space, and not world space. Default: false.
    pub view_space_normals: bool,
    /// The meaning of [`Surface::with_receivers`]'s texture. Default: none.
    pub receivers: Receivers,
    /// The format of the picture that unlit decals blend over, if there are any. Default: none.
    pub unlit_format: Option<TextureFormat>,
    /// The sample count of all those textures. Unlit decals are worked out for every sample, and
    /// lit ones for that of [`Surface::with_sample`]. Default: 1.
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
