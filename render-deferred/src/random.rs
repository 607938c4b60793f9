//! Repeatable random numbers, for what the crate makes up.

use glam::Vec3;

/// SplitMix64 (Steele et al. 2014).
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u32) -> Self {
        Self(u64::from(seed) << 32)
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// Evenly over the sphere.
    pub fn direction(&mut self) -> Vec3 {
        let (y, (x, z)) =
            (self.between(-1.0, 1.0), (std::f32::consts::TAU * self.unit()).sin_cos());
        (Vec3::new(x, 0.0, z) * (1.0 - y * y).sqrt()).with_y(y)
    }
}
