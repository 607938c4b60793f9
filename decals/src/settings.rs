//! What is chosen once for a pool.

use crate::error::{Result, require, within};
use crate::pool::Record;

/// The sizes of a [`Decals`](crate::Decals), which never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// How many decals can be alive. One more recycles the oldest. Default: 1,024.
    pub capacity: u32,
    /// The side of every texture, a power of two. Other images are resampled to it. Default: 256.
    pub texture_size: u32,
    /// How many images there is room for; each frame of a flipbook takes one. Default: 32.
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
        within("texture_layers", self.texture_layers, 1, limits.max_texture_array_layers)?;
        within("anisotropy", self.anisotropy, 1, 16)
    }
}
