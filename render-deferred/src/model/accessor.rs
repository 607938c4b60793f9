//! Reading accessors of any component type, with every bound checked.

use gltf::accessor::DataType;
use gltf::accessor::sparse::IndexType;

use super::document::File;
use super::{Loaded, ModelError, malformed};

/// The most items that an accessor without a buffer view may ask to have zero-filled.
const MAX_IMPLICIT_ITEMS: usize = 1 << 24;

impl File {
    /// The items, whose components must number `N`.
    pub fn floats<const N: usize>(&self, accessor: &gltf::Accessor) -> Loaded<Vec<[f32; N]>> {
        let (scale, least) = match (accessor.normalized(), accessor.data_type()) {
            (true, DataType::I8) => (127.0, -1.0),
            (true, DataType::U8) => (255.0, 0.0),
            (true, DataType::I16) => (32_767.0, -1.0),
            (true, DataType::U16) => (65_535.0, 0.0),
            _ => (1.0, f64::MIN),
        };
        let items = self.numbers::<N>(accessor)?;
        if !items.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(fault(accessor, "it holds a number that is not finite"));
        }
        Ok(items.into_iter().map(|item| item.map(|x| (x / scale).max(least) as f32)).collect())
    }

    pub fn integers<const N: usize>(&self, accessor: &gltf::Accessor) -> Loaded<Vec<[u32; N]>> {
        if !matches!(accessor.data_type(), DataType::U8 | DataType::U16 | DataType::U32) {
            return Err(fault(accessor, "it must hold unsigned integers"));
        }
        Ok(self.numbers::<N>(accessor)?.into_iter().map(|item| item.map(|x| x as u32)).collect())
    }

    fn numbers<const N: usize>(&self, accessor: &gltf::Accessor) -> Loaded<Vec<[f64; N]>> {
        let (kind, count) = (accessor.data_type(), accessor.count());
        let found = accessor.dimensions().multiplicity();
        if found != N {
            return Err(fault(accessor, &format!("its items have {found} components, not {N}")));
        }
        let overrun = || fault(accessor, "it runs past its buffer view's end");
        let mut items = match accessor.view() {
            Some(view) => self.read(&view, accessor.offset(), count, kind)?.ok_or_else(overrun)?,
            None if count <= MAX_IMPLICIT_ITEMS => vec![[0.0; N]; count],
            None => return Err(fault(accessor, "it has too many items and no buffer view")),
        };
        let Some(sparse) = accessor.sparse() else { return Ok(items) };
        let (indices, values) = (sparse.indices(), sparse.values());
        let index_kind = match indices.index_type() {
            IndexType::U8 => DataType::U8,
            IndexType::U16 => DataType::U16,
            IndexType::U32 => DataType::U32,
        };
        let indices =
            self.read::<1>(&indices.view(), indices.offset(), sparse.count(), index_kind)?;
        let values = self.read::<N>(&values.view(), values.offset(), sparse.count(), kind)?;
        let (indices, values) = indices.zip(values).ok_or_else(overrun)?;
        for ([index], value) in indices.into_iter().zip(values) {
            let missing = || fault(accessor, "a sparse index is past its end");
            *items.get_mut(index as usize).ok_or_else(missing)? = value;
        }
        Ok(items)
    }

    /// `None` if the items do not fit in the view.
    fn read<const N: usize>(
        &self,
        view: &gltf::buffer::View,
        offset: usize,
        count: usize,
        kind: DataType,
    ) -> Loaded<Option<Vec<[f64; N]>>> {
        let size = kind.size();
        let stride = view.stride().unwrap_or(0).max(size * N);
        let chunks = self.view(view)?.get(offset..).unwrap_or_default().chunks(stride);
        let item = |bytes: &[u8]| std::array::from_fn(|at| decode(kind, &bytes[at * size..]));
        let items: Vec<_> = chunks.take(count).filter(|c| c.len() >= size * N).map(item).collect();
        Ok((items.len() == count).then_some(items))
    }
}

fn decode(kind: DataType, b: &[u8]) -> f64 {
    match kind {
        DataType::I8 => b[0].cast_signed().into(),
        DataType::U8 => b[0].into(),
        DataType::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
        DataType::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
        DataType::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        DataType::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
    }
}

fn fault(accessor: &gltf::Accessor, problem: &str) -> ModelError {
    malformed(format!("accessor {}", accessor.index()), problem)
}
