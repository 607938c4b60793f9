//! What a model holds and the renderer leaves out.

/// Something in a glTF file that is not drawn, or not as its author meant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Ignored {
    /// An extension that is not implemented. The file's fallback is drawn, where it has one.
    Extension(String),
    /// Primitives of points.
    Points,
    /// Primitives of lines.
    Lines,
    /// Primitives without positions, or with too few for a triangle.
    EmptyPrimitives,
    /// Textures without an image that can be read. Their maps are left out.
    EmptyTextures,
    /// Maps whose set of coordinates the primitive lacks. They show one texel throughout.
    MissingCoordinates,
}

impl std::fmt::Display for Ignored {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Extension(name) => return write!(formatter, "the extension {name}"),
            Self::Points => "points",
            Self::Lines => "lines",
            Self::EmptyPrimitives => "primitives without positions for a triangle",
            Self::EmptyTextures => "textures without an image",
            Self::MissingCoordinates => "the placing of maps whose texture coordinates are missing",
        })
    }
}
