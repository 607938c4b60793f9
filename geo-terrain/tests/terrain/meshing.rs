use crate::fixtures::dice;
use geo_terrain::glam::IVec2;
use geo_terrain::*;
use std::collections::HashSet;

#[test]
fn the_error_is_a_bound_and_the_mesh_has_no_cracks() {
    for (cells, tolerance, seed) in
        [2, 4, 16, 64].into_iter().flat_map(|n| (0..12).map(move |i| (n, 0.5 * i as f32, i)))
    {
        let side = cells + 1;
        let ground = |at: IVec2| {
            20.0 * (at.x as f32 * 0.11 + seed as f32).sin() * (at.y as f32 * 0.07).cos()
                + 2.0 * dice((at, seed)) as f32
        };
        let heights: Vec<_> =
            (0..side * side).map(|i| ground(IVec2::new(i % side, i / side))).collect();
        let mesh = Triangulation::new(&heights, tolerance).unwrap();
        assert!(mesh.error() <= tolerance);
        let (mut covered, mut edges) = (0, HashSet::new());
        for triangle in mesh.triangles() {
            let [a, b, c] =
                triangle.map(|i| IVec2::from(mesh.vertices()[i as usize].map(i32::from)));
            let (area, low, high) = ((b - a).perp_dot(c - a), a.min(b).min(c), a.max(b).max(c));
            assert!(area < 0);
            covered -= area;
            edges.extend([(a, b), (b, c), (c, a)]);
            for at in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
            {
                let [u, v, w] = [(b, c), (c, a), (a, b)]
                    .map(|(from, to)| (from - at).perp_dot(to - at) as f32 / area as f32);
                let error = (u * ground(a) + v * ground(b) + w * ground(c) - ground(at)).abs();
                assert!(
                    u.min(v).min(w) < 0.0 || error <= mesh.error() + 1e-4,
                    "{error} m at {at}, asked for {tolerance}"
                );
            }
        }
        assert_eq!(covered, 2 * cells * cells);
        let on_border =
            |a: IVec2, b: IVec2| (0..2).any(|axis| a[axis] == b[axis] && a[axis] % cells == 0);
        assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a)) || on_border(a, b)));
    }
}

#[test]
fn a_plane_takes_two_triangles_and_no_data_takes_none() {
    let mut heights: Vec<_> = (0..81).map(|i| (i % 9 + 3 * (i / 9)) as f32).collect();
    assert_eq!(Triangulation::new(&heights, 0.0).unwrap().triangles().len(), 2);
    heights[30] = f32::NAN;
    let mesh = Triangulation::new(&heights, 1.0).unwrap();
    assert!(
        !mesh.vertices().contains(&[3, 3])
            && [[2, 2], [4, 2], [2, 4], [4, 4]].iter().all(|shore| mesh.vertices().contains(shore))
    );
    assert!(Triangulation::new(&[f32::NAN; 81], 1.0).unwrap().triangles().is_empty());
}

#[test]
fn a_grid_of_the_wrong_shape_is_an_error() {
    for (count, error) in
        [(0, 1.0), (4, 1.0), (80, 1.0), (49, 1.0), (81, -1.0), (81, f32::NAN), (81, f32::INFINITY)]
    {
        assert!(matches!(Triangulation::new(&vec![0.0; count], error), Err(Error::Invalid { .. })));
    }
}
