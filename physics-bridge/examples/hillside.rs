//! A character pushes a ball off a ledge. The ground streams in around the ball as it falls, coarse
//! at first and then fine, and leaves again behind it.

use std::collections::BTreeMap;

use physics_bridge::glam::{DAffine3, DVec3, Vec3};
use physics_bridge::{
    Ball, Character, Error, GroundBuilder, GroundHandle, GroundMesh, PendingGround, PhysicsWorld,
    Settings,
};

const TILE: f32 = 64.0;

/// Level up to x = 0, and then a rough slope.
fn height(x: f32, z: f32) -> f32 {
    let down = x.max(0.0);
    -0.7 * down + 1.5 * (down * 0.2).sin() * (z * 0.15).cos()
}

/// The tile whose corner is at `[column, row]` tiles from the origin, with vertices from there.
fn mesh([column, row]: [i32; 2], cells: u32) -> GroundMesh {
    let side = cells + 1;
    let vertices = (0..side * side).map(|index| {
        let [x, z] = [index % side, index / side].map(|i| i as f32 / cells as f32 * TILE);
        Vec3::new(x, height(x + column as f32 * TILE, z + row as f32 * TILE), z)
    });
    let corners = (0..cells * cells).map(|index| index / cells * side + index % cells);
    let triangles = corners.flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]);
    GroundMesh::new(vertices.collect(), triangles.collect())
}

#[derive(Default)]
struct Tile {
    ground: Option<GroundHandle>,
    /// The levels still to come, finest first.
    pending: Vec<PendingGround>,
}

/// Keeps the tiles around some points, and swaps in each level when its build is done.
fn stream(
    world: &mut PhysicsWorld,
    builder: &GroundBuilder,
    tiles: &mut BTreeMap<[i32; 2], Tile>,
    points: [Vec3; 2],
) -> Result<(), Error> {
    let cells = points.map(|point| (point / TILE).floor().as_ivec3());
    let around =
        cells.iter().flat_map(|cell| (0..9).map(|i| [cell.x + i % 3 - 1, cell.z + i / 3 - 1]));
    let wanted: Vec<_> = around.collect();
    for (_, tile) in tiles.extract_if(.., |key, _| !wanted.contains(key)) {
        world.swap_ground(tile.ground.as_slice(), &[])?;
    }
    for key in wanted {
        let tile = tiles.entry(key).or_insert_with(|| {
            let [coarse, fine] = [2, 32].map(|cells| builder.build(move || mesh(key, cells)));
            Tile { ground: None, pending: vec![fine, coarse] }
        });
        if let Some(shape) = tile.pending.last_mut().and_then(PendingGround::poll) {
            tile.pending.pop();
            let corner = DVec3::new(key[0].into(), 0.0, key[1].into()) * f64::from(TILE);
            let pose = DAffine3::from_translation(corner);
            tile.ground = world.swap_ground(tile.ground.as_slice(), &[(&shape?, pose)])?.pop();
        }
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut world = PhysicsWorld::new(Settings::default())?;
    let builder = GroundBuilder::new(1)?;
    let mut tiles = BTreeMap::new();
    // There is no ground yet. Both wait where they are until it comes.
    let ball = world.add_ball(Ball::new(1.5, 20.0), Vec3::new(-6.0, 1.5, 5.0))?;
    let fox = world.add_character(Character::default(), Vec3::new(-12.0, 0.0, 5.0), Vec3::X)?;

    println!("time  ball x  height  speed  clearance  tiles");
    while world.steps() < 20 * 60 {
        let (center, feet) = (world.pose(ball)?.translation, world.character(fox)?.feet);
        stream(&mut world, &builder, &mut tiles, [center, feet])?;
        world.steer(fox, if feet.x < -3.0 { Vec3::X * 5.0 } else { Vec3::ZERO })?;
        world.advance(1.0 / 60.0)?;

        for push in world.contact_events().iter().filter(|e| e.started_between(fox, ball)) {
            println!("      pushed at {:.1} m/s", push.speed);
        }
        if world.steps().is_multiple_of(120) {
            let (time, speed) = (world.steps() / 60, world.body(ball)?.velocity.length());
            let (clearance, count) =
                (world.clearance(ball)?.unwrap_or(f32::NAN), world.ground_count());
            let Vec3 { x, y, .. } = center;
            println!("{time:2} s  {x:6.1}  {y:6.1}  {speed:5.1}  {clearance:9.3}  {count:5}");
        }
        // Stands in for drawing a frame, which gives the builder its time.
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Ok(())
}
