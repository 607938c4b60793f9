//! A glTF primitive's morph targets, of which only the vertices that each one stores are read.

use super::Loaded;
use super::accessor::Accessor;
use crate::MorphTarget;

/// The offsets of positions, normals and tangents.
pub(super) type Target<'f> = [Option<Accessor<'f>>; 3];

/// The most numbers that decoding a target writes, for a primitive that uses this many vertices.
pub(super) fn cost(target: &Target, vertex_count: u64) -> u64 {
    let stored = |it: &Accessor| it.sparse_rows().map_or(vertex_count, |rows| rows.len() as u64);
    let rows = target.iter().flatten().map(stored).sum::<u64>().min(vertex_count);
    1 + rows * 3 * target.iter().flatten().count() as u64
}

/// `vertices` are the file's numbers of those that the mesh keeps, in order.
pub(super) fn decode(target: &Target, vertices: &[u32]) -> Loaded<MorphTarget> {
    let stored: Option<Vec<_>> = target.iter().flatten().map(Accessor::sparse_rows).collect();
    let moved = stored.map(|lists| {
        let kept = lists.into_iter().flatten().filter_map(|row| vertices.binary_search(&row).ok());
        let mut moved: Vec<_> = kept.map(|vertex| vertex as u32).collect();
        moved.sort_unstable();
        moved.dedup();
        moved
    });
    let rows: Vec<_> = match &moved {
        Some(moved) => moved.iter().map(|&vertex| vertices[vertex as usize] as usize).collect(),
        None => vertices.iter().map(|&row| row as usize).collect(),
    };
    let [positions, normals, tangents] = target
        .each_ref()
        .map(|it| it.as_ref().map_or(Ok(Vec::new()), |it| it.floats(rows.iter().copied())));
    // Exporters leave the tangents of degenerate triangles undefined.
    Ok(MorphTarget {
        vertices: moved,
        positions: positions?,
        normals: normals?,
        tangents: tangents.unwrap_or_default(),
    })
}
