//! Reading accessors of any component type, in place and with every bound checked.

use super::document::{File, SparseTable};
use super::json::Whole;
use super::schema::{self, Shape};
use super::{Loaded, ModelError, malformed};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: usize, part: &str) -> Loaded<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            code => return Err(malformed(part, format!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    #[inline]
    fn decode(self, b: &[u8]) -> f64 {
        match self {
            Self::I8 => b[0].cast_signed().into(),
            Self::U8 => b[0].into(),
            Self::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            Self::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
        }
    }
}

/// An accessor whose items are known to lie within their buffers.
#[derive(Clone)]
pub(super) struct Accessor<'f> {
    index: usize,
    pub count: usize,
    /// Components in an item.
    pub width: usize,
    component: Component,
    normalized: bool,
    /// From the first item on, and the stride. Without them, items are zero.
    dense: Option<(&'f [u8], usize)>,
    sparse: Option<Sparse<'f>>,
}

#[derive(Clone)]
struct Sparse<'f> {
    table: SparseTable,
    values: &'f [u8],
}

/// Equal for accessors that read the same bytes in the same way.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct AccessorKey {
    dense: Option<(*const u8, usize)>,
    layout: (usize, usize, Component, bool),
    sparse: Option<usize>,
}

impl<'f> Accessor<'f> {
    /// The accessor that `referrer` names. Its items must have one of these `widths`.
    pub fn new(file: &'f File, index: Whole, widths: &[usize], referrer: &str) -> Loaded<Self> {
        let source: &schema::Accessor = file.get(index, referrer)?;
        let part = &format!("accessor {}", index.get());
        let component = Component::from_code(source.component_type.get(), part)?;
        let width = match source.shape {
            Shape::Scalar => 1,
            Shape::Vec2 => 2,
            Shape::Vec3 => 3,
            Shape::Vec4 | Shape::Mat2 => 4,
            Shape::Mat3 => 9,
            Shape::Mat4 => 16,
        };
        if !widths.contains(&width) {
            return Err(malformed(
                part,
                format!("its items have {width} components, not {}", widths[0]),
            ));
        }
        let (count, size) = (source.count.get(), width * component.size());
        let dense = source.buffer_view.map(|view| {
            let (bytes, stride) = file.view(view, part)?;
            let stride = stride.max(size);
            Ok((span(bytes, source.byte_offset, count, [stride, size], part)?, stride))
        });
        let sparse = source.sparse.as_ref().map(|sparse| {
            let schema::SparseValues { buffer_view, byte_offset } = sparse.values;
            let values = file.view(buffer_view, part)?.0;
            let values = span(values, byte_offset, sparse.count.get(), [size; 2], part)?;
            Ok(Sparse { values, table: sparse_table(file, index.get(), sparse, count, part)? })
        });
        let (dense, sparse) = (dense.transpose()?, sparse.transpose()?);
        let (index, normalized) = (index.get(), source.normalized);
        Ok(Self { index, count, width, component, normalized, dense, sparse })
    }

    pub fn key(&self) -> AccessorKey {
        AccessorKey {
            dense: self.dense.map(|(bytes, stride)| (bytes.as_ptr(), stride)),
            layout: (self.count, self.width, self.component, self.normalized),
            sparse: self.sparse.as_ref().map(|_| self.index),
        }
    }

    /// The only rows that can be other than zero, unless all can.
    pub fn sparse_rows(&self) -> Option<impl ExactSizeIterator<Item = u32>> {
        let table = self.sparse.as_ref().map_or(&[][..], |sparse| &sparse.table);
        self.dense.is_none().then(|| table.iter().map(|entry| entry.0))
    }

    /// The same accessor over decompressed items, whose components have this glTF type.
    #[cfg(feature = "draco")]
    pub fn over(self, bytes: &'f [u8], code: usize, width: usize) -> Loaded<Self> {
        if width != self.width {
            return Err(self.fault("its compressed items have another number of components"));
        }
        let component = Component::from_code(code, &format!("accessor {}", self.index))?;
        let stride = width * component.size();
        Ok(Self {
            count: bytes.len() / stride,
            component,
            dense: Some((bytes, stride)),
            sparse: None,
            ..self
        })
    }

    pub fn has_data(&self) -> bool {
        self.dense.is_some() || self.sparse.is_some()
    }

    /// The item at `row`, which is less than `count`. Components past its width are zero.
    #[inline]
    pub fn float<const N: usize>(&self, row: usize) -> [f32; N] {
        let (scale, least) = match (self.normalized, self.component) {
            (true, Component::I8) => (127.0, -1.0),
            (true, Component::U8) => (255.0, 0.0),
            (true, Component::I16) => (32_767.0, -1.0),
            (true, Component::U16) => (65_535.0, 0.0),
            _ => return self.numbers(row).map(|number| number as f32),
        };
        self.numbers(row).map(|number| (number / scale).max(least) as f32)
    }

    /// The items at `rows`, which must be finite.
    pub fn floats<const N: usize>(
        &self,
        rows: impl Iterator<Item = usize>,
    ) -> Loaded<Vec<[f32; N]>> {
        let items: Vec<_> = rows.map(|row| self.float(row)).collect();
        if items.as_flattened().iter().all(|value| value.is_finite()) {
            return Ok(items);
        }
        Err(self.fault("it holds a number that is not finite"))
    }

    /// For an accessor that [`Self::integer`] will read.
    pub fn of_integers(self) -> Loaded<Self> {
        match self.component {
            Component::U8 | Component::U16 | Component::U32 => Ok(self),
            _ => Err(self.fault("it must hold unsigned integers")),
        }
    }

    #[inline]
    pub fn integer<const N: usize>(&self, row: usize) -> [u32; N] {
        self.numbers(row).map(|number| number as u32)
    }

    pub fn fault(&self, problem: &str) -> ModelError {
        malformed(format!("accessor {}", self.index), problem)
    }

    #[inline]
    fn numbers<const N: usize>(&self, row: usize) -> [f64; N] {
        let size = self.component.size();
        let replaced = self.sparse.as_ref().and_then(|Sparse { table, values }| {
            let found = table.binary_search_by_key(&(row as u32), |entry| entry.0).ok()?;
            Some(&values[table[found].1 as usize * self.width * size..])
        });
        let mut numbers = [0.0; N];
        if let Some(bytes) =
            replaced.or_else(|| self.dense.map(|(all, stride)| &all[row * stride..]))
        {
            for at in 0..self.width.min(N) {
                numbers[at] = self.component.decode(&bytes[at * size..]);
            }
        }
        numbers
    }
}

/// The bytes of `count` items, from `offset` in a view.
fn span<'f>(
    view: &'f [u8],
    offset: Whole,
    count: usize,
    [stride, size]: [usize; 2],
    part: &str,
) -> Loaded<&'f [u8]> {
    let length =
        count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
    let bytes = view.get(offset.get()..).and_then(|rest| rest.get(..length));
    bytes.ok_or_else(|| malformed(part, "it runs past its buffer view's end"))
}

fn sparse_table(
    file: &File,
    accessor: usize,
    sparse: &schema::Sparse,
    item_count: usize,
    part: &str,
) -> Loaded<SparseTable> {
    if let Some(table) = file.sparse_tables.borrow().get(&accessor) {
        return Ok(table.clone());
    }
    let schema::SparseIndices { buffer_view, byte_offset, component_type } = sparse.indices;
    let (component, count) =
        (Component::from_code(component_type.get(), part)?, sparse.count.get());
    let bytes =
        span(file.view(buffer_view, part)?.0, byte_offset, count, [component.size(); 2], part)?;
    file.budget.add_numbers(2 * count as u64)?;
    let indices = bytes.chunks(component.size()).map(|index| component.decode(index) as u32);
    let mut table: Vec<_> = indices.zip(0..).collect();
    table.sort_unstable();
    if table.last().is_some_and(|last| last.0 as usize >= item_count) {
        return Err(malformed(part, "a sparse index is past its end"));
    }
    Ok(file.sparse_tables.borrow_mut().entry(accessor).or_insert(table.into()).clone())
}
