//! The game without a GPU.

use crate::game::CommandLine;
use clap::Parser;
use glam::{Vec3, vec3};
use physics_bridge::{Orbit, bearing, direction};

use crate::game::guide::guide;
use crate::game::world::{Ball, Fox, Script, ScriptKind, Start, World};
use crate::rig;

fn height_of_ball(world: &World) -> f64 {
    world.land.frame.to_geodetic(rig::ball(world).position).height
}

fn the_ball_rests_then_goes_over(source: &str) {
    let mut world = rig::loaded(source, Start::default());
    let opening = (world.camera.orbit, guide(&world).unwrap());
    let (ledge, top) = (rig::ball(&world).position, height_of_ball(&world));
    assert!(
        world.land.physics.ground_at(ledge).unwrap().normal.angle_between(Vec3::Y)
            < 3_f32.to_radians()
    );
    rig::play(&mut world, &mut Script::new(ScriptKind::Idle, true), 40);
    assert!(rig::ball(&world).position.distance(ledge) < 0.1);
    assert!(world.score.distance < 0.05, "the fox creeps");

    let fox_height = rig::fox(&world).feet.y;
    rig::play(&mut world, &mut Script::new(ScriptKind::Tour, true), 40);
    assert!(world.score.pushes > 0);
    assert!(top - height_of_ball(&world) > 100.0, "it fell {} m", top - height_of_ball(&world));
    let fox = rig::fox(&world);
    assert!(fox.grounded && fox.speed < 0.05 && fox_height - fox.feet.y < 20.0, "{fox:?}");
    assert_eq!(world.score.releases, 1);
    rig::assert_nothing_fell_through(&world);

    let told = guide(&world).unwrap();
    assert!(told.text.contains("m down") && told.offers_reset, "{told:?}");
    assert!(told.marker.unwrap().is_hidden);

    assert_ne!(world.camera.orbit, opening.0);
    world.reset().unwrap();
    assert_eq!(world.camera.orbit, opening.0);
    assert!(opening.1.text.contains("over the edge") && !opening.1.offers_reset);
    assert_eq!(guide(&world).unwrap().text, opening.1.text);
    rig::play(&mut world, &mut Script::new(ScriptKind::Idle, true), 3);
    assert!(rig::ball(&world).position.distance(ledge) < 0.1);
    assert!(rig::fox(&world).feet.distance(ledge) < 6.0);
    assert_eq!(world.score.releases, 1);
}

#[test]
fn the_ball_rests_then_goes_over_the_generated_rim() {
    the_ball_rests_then_goes_over("generated");
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_ball_rests_then_goes_over_the_real_rim() {
    the_ball_rests_then_goes_over(&rig::data("mather-point/terrain"));
}

#[test]
fn the_marker_is_on_the_side_to_which_the_camera_has_to_turn() {
    let mut world = rig::loaded("generated", Start::default());
    let outward = rig::cast(&world).outward;
    let mut seen_after = |turn: f32| {
        world.camera.orbit = Orbit::new(outward + turn, 5.0, 2.0);
        world.follow_fox(0.0).unwrap();
        guide(&world).unwrap().marker.unwrap()
    };
    let ahead = seen_after(0.0);
    assert!(
        ahead.direction.truncate().length() < ahead.direction.z && !ahead.is_hidden,
        "{ahead:?}"
    );
    let (left, right) = (seen_after(90.0).direction, seen_after(-90.0).direction);
    assert!(left.x < -left.z.abs() && right.x > right.z.abs(), "{left} and {right}");
    assert!(seen_after(180.0).direction.z < 0.0);
}

#[test]
fn the_fox_leaps_a_metre_and_not_again_until_it_has_landed() {
    let mut world = rig::loaded("generated", Start::default());
    let ground = rig::fox(&world).feet.y;
    assert!(world.jump().unwrap());
    let mut highest = ground;
    for frame in 0..90 {
        rig::step(&mut world, Vec3::ZERO);
        highest = highest.max(rig::fox(&world).feet.y);
        assert!(frame != 20 || !world.jump().unwrap());
    }
    assert!((highest - ground - 1.0).abs() < 0.1, "{} m", highest - ground);
    assert!(world.jump().unwrap());
}

#[test]
fn a_printed_pose_restores_the_view() {
    let mut world = rig::loaded("generated", Start::default());
    for frame in 0..400 {
        rig::step(&mut world, if frame < 200 { direction(200.0) * Fox::RUN } else { Vec3::ZERO });
    }
    let words =
        world.pose_flags().unwrap().map(|(name, value)| [format!("--{name}"), value.unwrap()]);
    let CommandLine { shell, game: flags } =
        CommandLine::parse_from(["demo".into()].into_iter().chain(words.concat()));
    let start = Start {
        at: shell.at.unwrap(),
        heading: flags.heading,
        ledge: flags.ledge,
        camera: flags.camera,
        ..Start::default()
    };
    let again = rig::loaded("generated", start);
    let eye = world.land.frame.to_world(again.land.frame.to_geodetic(again.camera.eye()));
    assert!(eye.distance(world.camera.eye()) < 0.05, "{eye} is not {}", world.camera.eye());
    assert!((bearing(rig::fox(&again).facing) - 200.0).abs() < 0.2);
    let ball = world.land.frame.to_world(again.land.frame.to_geodetic(rig::ball(&again).position));
    assert!(ball.distance(rig::ball(&world).position) < 0.05, "{ball}");
    let (first, second) = (rig::cast(&world), rig::cast(&again));
    assert!((first.outward - second.outward).abs() < 0.1 && first.side == second.side);
}

#[test]
fn an_upright_screen_opens_with_the_fox_well_inside_it() {
    let mut world = rig::loaded("generated", Start::default());
    world.viewport = [360, 640];
    let (eye, feet) = (world.camera.eye(), rig::fox(&world).feet);
    let aside =
        (bearing(feet - eye) - bearing(world.camera.target() - eye)).to_radians().tan().abs();
    let half_width = (world.fov_y() / 2.0).tan() * 360.0 / 640.0;
    assert!(aside < 0.6 * half_width, "{aside} of {half_width}");
}

#[test]
fn a_rolling_or_falling_ball_keeps_its_path_when_the_anchor_moves() {
    let path = |moves: bool, turn: f32, lift: f32| {
        let mut world = rig::loaded("generated", Start::default());
        let (first_frame, cast) = (world.land.frame, rig::cast(&world));
        let (ball, way) = (cast.ball.body, direction(cast.outward + turn));
        world.land.physics.set_velocity(ball, way * 12.0 + Vec3::Y * lift).unwrap();
        let mut path = Vec::new();
        for frame in 0..240 {
            if moves && frame % 80 == 20 {
                world
                    .move_anchor(vec3(1500.0, 0.0, -1400.0) * if frame == 100 { -1.0 } else { 1.0 })
                    .unwrap();
            }
            rig::step(&mut world, Vec3::ZERO);
            path.push(
                first_frame.to_world(world.land.frame.to_geodetic(rig::ball(&world).position)),
            );
        }
        path
    };
    // Inland, and thrown clear of the lip: a glancing blow there would magnify any rounding.
    for (turn, lift) in [(135.0, 0.0), (0.0, 4.0)] {
        let (fixed, moved) = (path(false, turn, lift), path(true, turn, lift));
        assert!(fixed[0].distance(fixed[239]) > 10.0);
        let apart = fixed.iter().zip(&moved).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        assert!(apart < 0.05, "the paths are {apart} m apart");
    }
}

#[test]
fn a_roaming_fox_takes_the_anchor_along_and_the_ball_waits() {
    let mut world = rig::loaded("generated", Start { reanchor: true, ..Start::default() });
    let ledge = world.land.frame.to_geodetic(rig::ball(&world).position);
    rig::play(&mut world, &mut Script::new(ScriptKind::Roam, true), 480);
    let fox = rig::fox(&world);
    assert!(world.score.reanchors >= 1 && fox.feet.length() < 2001.0);
    let away = fox.feet.distance(world.land.frame.to_world(ledge));
    assert!(away > 2600.0, "only {away} m away");
    assert!(rig::ball(&world).position.distance(world.land.frame.to_world(ledge)) < 0.1);
    assert!(
        world.land.physics.gravity().normalize().distance(-world.land.frame.up_at(fox.feet)) < 5e-5
    );
    rig::assert_nothing_fell_through(&world);

    world.reset().unwrap();
    rig::play(&mut world, &mut Script::new(ScriptKind::Idle, true), 3);
    let ball = rig::ball(&world).position;
    assert!(ball.distance(world.land.frame.to_world(ledge)) < 0.1);
    assert!((ball.y - Ball::RADIUS - rig::fox(&world).feet.y).abs() < 1.0);
    rig::assert_nothing_fell_through(&world);
}

#[test]
fn the_camera_stays_near_the_surface_while_the_coarsest_tiles_load() {
    let mut world = rig::world("generated", Start::default());
    rig::stream_until(&mut world, |world| {
        let height = world.land.frame.to_geodetic(world.camera.eye()).height;
        assert!((-500.0..9000.0).contains(&height), "the camera is at {height} m");
        world.cast.is_some()
    });
}

#[test]
fn a_start_at_sea_moves_to_the_shore_and_the_fox_stays_out_of_deep_water() {
    let offshore = |metres: f64| Start {
        at: shell::Place { lon: -112.1071 + metres / 127_000.0, lat: 36.0608 + metres / 157_000.0 },
        heading: Some(45.0),
        ..Start::default()
    };
    let mut world = rig::loaded("generated-coast", offshore(900.0));
    let ashore = world
        .land
        .frame
        .to_world(geo_terrain::Geodetic::new(offshore(900.0).at.lon, offshore(900.0).at.lat, 0.0))
        .with_y(0.0);
    assert!(
        world.land.water_depth(rig::fox(&world).feet) == 0.0
            && (300.0..900.0).contains(&ashore.length()),
        "{ashore}"
    );
    (0..900).for_each(|_| rig::step(&mut world, ashore.normalize() * Fox::RUN));
    let depth = world.land.water_depth(rig::fox(&world).feet);
    assert!(0.0 < depth && depth < 2.0 * Fox::WADING, "{depth}");

    let mut world = rig::world("generated-coast", offshore(12_000.0));
    let error = std::iter::repeat_with(|| world.stream()).find_map(Result::err).unwrap();
    assert!(error.to_string().contains("no shore within 5 km"), "{error}");
}

#[test]
fn the_tour_stops_at_a_rounded_edge() {
    let mut world = rig::loaded("generated-coast", Start::default());
    let start = rig::fox(&world).feet;
    rig::play(&mut world, &mut Script::new(ScriptKind::Tour, true), 25);
    let [fox, ball] = [rig::fox(&world).feet, rig::ball(&world).position].map(|at| start.y - at.y);
    assert!(fox < 10.0 && ball > 100.0, "the fox went down {fox} m, and the ball {ball} m");
}
