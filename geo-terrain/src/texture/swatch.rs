//! What a colour of the ground says of its cover.

/// The imagery around a place, from [`DrawnTile::swatch`](crate::DrawnTile::swatch).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Swatch {
    /// The excess green index, `(2g - r - b) / (r + g + b)` of sRGB (Woebbecke et al. 1995). It is about 0 on rock,
    /// sand and snow, 0.05 to 0.1 on scrub, and over 0.15 on meadows and woods.
    pub greenness: f32,
    /// The mean of the three, from 0 to 1. It is under 0.35 on woods, and over 0.8 on snow.
    pub lightness: f32,
}

impl Swatch {
    /// Of an sRGB colour.
    pub fn new(colour: [u8; 3]) -> Self {
        let [red, green, blue] = colour.map(f32::from);
        let sum = red + green + blue;
        Self { greenness: (2.0 * green - red - blue) / sum.max(1.0), lightness: sum / 765.0 }
    }
}
