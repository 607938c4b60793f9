//! Buffer views that meshoptimizer has compressed.

use bytemuck::{cast_slice, cast_slice_mut};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::document::File;
use super::extensions::MESHOPT;
use super::json::Whole;
use super::schema::BufferView;
use super::{Loaded, malformed};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer: Whole,
    #[serde(default)]
    byte_offset: Whole,
    byte_length: Whole,
    byte_stride: Whole,
    count: Whole,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// The view's bytes, if it is compressed.
pub(super) fn inflate<'f>(
    file: &'f File,
    index: usize,
    view: &BufferView,
    part: &str,
) -> Loaded<Option<&'f [u8]>> {
    let inflated = &file.inflated_views[index];
    if inflated.get().is_none() {
        let [older, newer] = MESHOPT.map(|name| view.extensions.get::<Compression>(name, part));
        let Some(source) = newer?.or(older?) else { return Ok(None) };
        let packed = file.span(source.buffer, [source.byte_offset, source.byte_length], part)?;
        file.budget.add_inflated(source.count.get() as u64 * source.byte_stride.get() as u64)?;
        let bytes = decode(&source, packed).map_err(|problem| malformed(part, problem))?;
        inflated.get_or_init(|| bytes);
    }
    Ok(inflated.get().map(Vec::as_slice))
}

fn decode(source: &Compression, packed: &[u8]) -> Result<Vec<u8>, &'static str> {
    let (count, stride) = (source.count.get(), source.byte_stride.get());
    // In words, so that it is aligned for every filter.
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let is_sound = match (source.mode, stride) {
        (Mode::Attributes, 4..=256) if stride.is_multiple_of(4) => {
            vertexcodec::decode_vertex_buffer(cast_slice_mut(&mut words), count, stride, packed)
                .is_ok()
        }
        (Mode::Triangles, 2) if count.is_multiple_of(3) => {
            indexcodec::decode_index_buffer::<u16>(&mut cast_slice_mut(&mut words)[..count], packed)
                .is_ok()
        }
        (Mode::Triangles, 4) if count.is_multiple_of(3) => {
            indexcodec::decode_index_buffer(&mut words, packed).is_ok()
        }
        (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(
            &mut cast_slice_mut(&mut words)[..count],
            packed,
        )
        .is_ok(),
        (Mode::Indices, 4) => indexcodec::decode_index_sequence(&mut words, packed).is_ok(),
        _ => return Err("its compression's stride or count does not suit its mode"),
    };
    if !is_sound {
        return Err("its compressed data is damaged");
    }
    match (source.filter, stride) {
        (Filter::None, _) => {}
        (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(&mut words)),
        (Filter::Octahedral, 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(&mut words)),
        (Filter::Quaternion, 8) => vertexfilter::decode_filter_quat(cast_slice_mut(&mut words)),
        (Filter::Exponential, 4..) => vertexfilter::decode_filter_exp(&mut words),
        (Filter::Color, 4) => vertexfilter::decode_filter_color8(cast_slice_mut(&mut words)),
        (Filter::Color, 8) => vertexfilter::decode_filter_color16(cast_slice_mut(&mut words)),
        _ => return Err("its compression's stride does not suit its filter"),
    }
    Ok(cast_slice(&words)[..count * stride].to_vec())
}
