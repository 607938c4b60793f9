//! Several views of one scene, and none.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;
use std::collections::HashSet;

const HERE: Geodetic = Geodetic::new(LON, LAT, 1900.0);
/// Far beyond the horizon.
const THERE: Geodetic = Geodetic::new(20.0, -30.0, 1900.0);

fn player(at: Geodetic) -> View {
    view_from(at, Vec3::new(1.0, -0.3, -1.0), [1280, 720])
}

fn host_with(views: &[View], settings: SceneSettings) -> Host {
    let mut host = Host::new(hill_source(), None, settings);
    (host.view, host.more_views) = (views[0], views[1..].to_vec());
    host
}

fn shown_in(host: &Host, view: usize) -> HashSet<TileId> {
    host.scene.tiles().filter(|tile| tile.is_visible_in(view)).map(|it| it.mesh.tile()).collect()
}

fn zoom_at(host: &Host, at: Geodetic) -> u8 {
    host.scene.height_at(at.lon, at.lat).unwrap().zoom
}

#[test]
fn each_half_of_a_split_screen_shows_what_it_would_alone() {
    let views = [player(HERE), player(THERE)];
    let mut both = host_with(&views, settings());
    assert_eq!(both.settle().coverage(), 1.0);
    for (index, view) in views.into_iter().enumerate() {
        let alone = shown_in(host_with(&[view], settings()).settle(), 0);
        assert!(alone.len() > 10);
        assert_eq!(shown_in(&both, index), alone);
    }
    for tile in both.scene.tiles() {
        assert_eq!(tile.visible, tile.is_visible_in(0) || tile.is_visible_in(1));
        assert!([2, 32, usize::MAX].iter().all(|&view| !tile.is_visible_in(view)));
    }
}

#[test]
fn a_minimap_adds_detail_behind_the_player_and_takes_none_away() {
    let behind = Geodetic::new(LON - 0.2, LAT - 0.2, 4000.0);
    let minimap = view_from(behind, Vec3::NEG_Y, [512, 512]);
    let mut host = Host::of(hill_source());
    let (before, zoom) = (host.settle().tiles(), zoom_at(&host, behind));
    host.more_views.push(minimap);
    let after = host.settle().tiles();
    assert!(zoom_at(&host, behind) >= zoom + 2);
    assert!(!after.iter().any(|new| before.iter().any(|old| holds(*new, *old))));

    host.more_views.clear();
    assert_eq!(host.settle().tiles(), before);
}

#[test]
fn views_share_the_triangle_budget_and_a_tile_in_two_counts_once() {
    let mut settings = settings();
    (settings.triangle_budget, settings.max_screen_error) = (12_000, 2.0);
    let run = |views: &[View]| {
        let mut host = host_with(views, settings.clone());
        host.settle_with(|host| assert!(host.scene.stats().triangles <= 12_000));
        host
    };
    let (one, twice) = (run(&[player(HERE)]), run(&[player(HERE); 2]));
    assert_eq!((one.tiles(), one.scene.stats()), (twice.tiles(), twice.scene.stats()));

    let (apart, swapped) =
        (run(&[player(HERE), player(THERE)]), run(&[player(THERE), player(HERE)]));
    assert!((5..shown_in(&one, 0).len()).contains(&shown_in(&apart, 0).len()));
    assert_eq!(shown_in(&apart, 0), shown_in(&swapped, 1));
    assert_eq!(apart.tiles(), swapped.tiles());
}

#[test]
fn imagery_is_as_sharp_as_the_closest_view_asks() {
    let widest = |views: &[View]| {
        let load = |_| ImageTile::new(256, vec![200; 4 << 16]).map(Some);
        let imagery = Fake { info: SourceInfo::new("grey", 22), asked: Asked::default(), load };
        let mut settings = settings();
        (settings.max_screen_error, settings.max_texel_size) = (1000.0, 16.0);
        let imagery = Some(ImagerySource::new(imagery).unwrap());
        let mut host = Host::new(hill_source(), imagery, settings);
        (host.view, host.more_views) = (views[0], views[1..].to_vec());
        host.settle().scene.tiles().map(|tile| tile.color.width()).max().unwrap()
    };
    let orbit = view_from(Geodetic::new(LON, LAT, 2e7), Vec3::NEG_Y, [1280, 720]);
    assert_eq!((widest(&[orbit]), widest(&[orbit, player(HERE)])), (256, 1024));
}

#[test]
fn without_a_view_only_the_points_of_interest_refine_the_ground() {
    let mut host = Host::of(hill_source()).with_point(30.0);
    for _ in 0..1000 {
        host.scene.update_views(&[], &host.points);
        host.accept();
    }
    assert!(host.scene.is_idle() && host.scene.is_settled_around(LON, LAT, 30.0));
    assert_eq!((zoom_at(&host, HERE), zoom_at(&host, THERE), host.coverage()), (17, 1, 1.0));
    assert_eq!((host.scene.stats().drawn, host.scene.input_error()), (0, None));
}

#[test]
fn a_bad_view_is_named_and_the_last_good_one_in_its_place_is_used() {
    let mut host = host_with(&[player(HERE), player(THERE)], settings());
    let before = (host.settle().tiles(), shown_in(&host, 1));
    let minimised = view_from(THERE, Vec3::X, [0, 0]);
    host.more_views = vec![minimised];
    assert_eq!((host.settle().tiles(), shown_in(&host, 1)), before);
    assert!(host.scene.input_error().unwrap().to_string().contains("number 1"));

    // One that was never good shows nothing, and the views after it keep their numbers.
    let no_angle = View::new(&host.frame, Vec3::ZERO, Vec3::X, Vec3::Y, 0.0, [9, 9]);
    let mut host = host_with(&[no_angle, player(THERE)], settings());
    assert_eq!((shown_in(host.settle(), 0).len(), shown_in(&host, 1)), (0, before.1));
}

#[test]
fn views_past_the_32nd_are_counted_and_ignored() {
    let mut views = vec![player(HERE); 32];
    views.extend([player(THERE); 2]);
    let mut host = host_with(&views, settings());
    assert_eq!(host.settle().scene.stats().invalid_inputs, 2 * host.updates as u64);
    assert!(host.scene.input_error().unwrap().to_string().contains("over 32"));
    assert_eq!(shown_in(&host, 31), shown_in(&host, 0));
    assert!(zoom_at(&host, THERE) < 5 && zoom_at(&host, HERE) > 10);
}

#[test]
fn an_orthographic_view_shows_its_rectangle_at_one_scale_from_any_height() {
    let frame = GeoFrame::new(HERE);
    let [low, high] = [2000.0, 60_000.0].map(|height| {
        let map = View::orthographic(
            &frame,
            Vec3::Y * height,
            Vec3::NEG_Y,
            Vec3::NEG_Z,
            1000.0,
            [800, 400],
        );
        let mut host = host_with(&[map], settings());
        for tile in host.settle().scene.tiles().filter(|tile| tile.visible) {
            let Aabb { min, max } = tile.mesh.world_bounds(&frame);
            assert!(min.x < 1010.0 && max.x > -1010.0 && min.z < 510.0 && max.z > -510.0);
        }
        shown_in(&host, 0)
    });
    assert!(low == high && low.len() >= 2 && low.iter().all(|tile| tile.zoom >= 12), "{low:?}");
}
