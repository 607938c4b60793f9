//! What is chosen once for a pool.

use crate::error::{Result, require, within};
use crate::pool::Record;

/// The most that the textures may take on the GPU, in GiB.
const TEXTURE_GIBIBYTES: u64 = 8;

/// The sizes of a [`Decals`](crate::Decals), which never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// How many decals can be alive. One more recycles the oldest. Default: 1,024.
    pub capacity: u32,
    /// The side of every texture, a power of two. Other images are resampled to it. Default: 256.
    pub texture_size: u32,
    /// How many images there is room for; each frame of a flipbook takes one. A texel takes
    /// 11 bytes with its mip levels, and all layers together at most 8 GiB. Default: 32.
    pub texture_layers: u32,
    /// The most samples that filtering takes at a grazing angle, from 1 to 16. Default: 8.
    pub anisotropy: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self { capacity: 1024, texture_size: 256, texture_layers: 32, anisotropy: 8 }
    }
}

impl Settings {
    pub(crate) fn validate(&self, limits: &wgpu::Limits) -> Result<()> {
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let most = (bytes / size_of::<Record>() as u64).min(1 << 19) as u32;
        within("capacity", self.capacity, 1, most)?;
        let size = self.texture_size;
        within("texture_size", size, 1, limits.max_texture_dimension_2d)?;
        require(size.is_power_of_two(), "texture_size", "a power of two", size)?;
        let most_layers = limits.max_texture_array_layers.min(u16::MAX.into());
        within("texture_layers", self.texture_layers, 1, most_layers)?;
        // Two maps of four bytes, and a third more for their mip levels.
        let bytes = u64::from(size).pow(2) * u64::from(self.texture_layers) * 8 * 4 / 3;
        require(
            bytes <= TEXTURE_GIBIBYTES << 30,
            "the memory for `texture_layers` of `texture_size`",
            format_args!("at most {TEXTURE_GIBIBYTES} GiB"),
            format_args!("{} GiB", bytes.div_ceil(1 << 30)),
        )?;
        within("anisotropy", self.anisotropy, 1, 16)
    }
}
