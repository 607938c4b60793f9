//! Each format's header, read into a [`Raster`](super::sheet::Raster).

pub(super) mod ascii_grid;
mod geokeys;
pub(super) mod geotiff;
pub(super) mod hgt;
pub(super) mod image;
pub(super) mod raw;
pub(super) mod sidecar;
mod tiff_tags;

/// With a decimal point or comma.
fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().ok().or_else(|| text.replace(',', ".").parse().ok())
}

/// UTF-8, or what its byte-order mark says.
fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
