//! Rain on the canyon, from both Bevy plugins. W and S fly, and A and D turn.
//!
//! `cargo run --release --ignore-rust-version`, in this folder, shows the generated canyon. Two arguments name other
//! terrain and imagery, such as `aws usgs`.

use bevy::light::light_consts::lux;
use bevy::math::DVec2;
use bevy::pbr::{DistanceFog, FogFalloff};
use bevy::prelude::*;
use geo_terrain_bevy::geo_terrain::Grid;
use geo_terrain_bevy::prelude::*;
use particles_bevy::particles::Heightmap;
use particles_bevy::prelude::*;

const CLOUD: Color = Color::srgb(0.42, 0.47, 0.54);
/// The ground under the rain has so many nodes a side, so many metres apart.
const NODES: u32 = 128;
const CELL: f32 = 0.5;
/// Metres: the least that the camera keeps above the ground.
const EYE_HEIGHT: f32 = 2.0;
/// Metres a second, and radians a second.
const SPEED: f32 = 15.0;
const TURN: f32 = 1.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, GeoTerrainPlugin, ParticlesPlugin))
        .insert_resource(ClearColor(CLOUD))
        .insert_resource(GlobalAmbientLight { color: CLOUD, brightness: 1200.0, ..default() })
        .add_systems(Startup, start)
        .add_systems(Update, (fly, show_credit))
        .add_systems(
            PostUpdate,
            (carry_rain, lay_ground)
                .chain()
                .after(GeoTerrainSystems::Place)
                .before(TransformSystems::Propagate),
        )
        .run()
}

fn start(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let mut arguments = std::env::args().skip(1);
    let mut terrain = GeoTerrain::new(arguments.next().unwrap_or("generated".into()));
    (terrain.imagery, terrain.settings.relief) = (arguments.next(), 1.0);
    commands.spawn(terrain);
    commands.spawn((
        Camera3d::default(),
        Projection::Perspective(PerspectiveProjection { far: 100_000.0, ..default() }),
        DistanceFog { color: CLOUD, falloff: FogFalloff::from_visibility(25_000.0), ..default() },
        GeoPlace::above_ground(-112.1071, 36.06114, EYE_HEIGHT.into()),
        Transform::default().looking_to(Vec3::new(0.4, -0.2, -1.0), Vec3::Y),
        FloatingOrigin::default(),
    ));
    let sun = DirectionalLight { illuminance: 2.5 * lux::OVERCAST_DAY, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -0.6, 0.2), Vec3::Y)));
    commands.spawn(ParticleEmitter::new(assets.load("rain.json")));
    commands.insert_resource(ParticleGround(Heightmap::new(UVec2::splat(NODES), CELL)?));
    Ok(())
}

fn fly(
    time: Res<Time>,
    keys: Res<ButtonInput<KeyCode>>,
    terrain: Terrain,
    mut camera: Single<&mut Transform, With<Camera>>,
) {
    let axis = |plus, minus| {
        (f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus))) * time.delta_secs()
    };
    let (ahead, left) = (axis(KeyCode::KeyW, KeyCode::KeyS), axis(KeyCode::KeyA, KeyCode::KeyD));
    camera.rotate_y(TURN * left);
    if ahead != 0.0 {
        let next = camera.translation + camera.forward().with_y(0.0) * SPEED * ahead;
        let floor = terrain.ground_y(next).map_or(next.y, |ground| ground + EYE_HEIGHT);
        camera.translation = next.with_y(next.y.max(floor));
    }
}

/// The cloud keeps over the camera, and the drops go along when the origin shifts.
fn carry_rain(
    camera: Single<&Transform, With<Camera>>,
    mut cloud: Single<&mut Transform, (With<ParticleEmitter>, Without<Camera>)>,
    mut shifts: MessageReader<OriginShifted>,
    mut rebases: MessageWriter<RebaseParticles>,
) {
    **cloud = Transform::from_translation(camera.translation);
    rebases.write_batch(shifts.read().map(|shift| RebaseParticles(shift.new_from_old)));
}

/// Keeps the drawn ground under the rain.
fn lay_ground(
    camera: Single<&Transform, With<Camera>>,
    (origin, scene): (If<Res<GeoOrigin>>, Single<&TerrainScene>),
    mut ground: ResMut<ParticleGround>,
    mut revision: Local<u64>,
) -> Result {
    let (frame, map) = (origin.frame(), ground.bypass_change_detection());
    map.center_on(camera.translation.xz())?;
    if origin.is_changed() {
        map.invalidate_all();
    }
    for changed in scene.changed_since(std::mem::replace(&mut revision, scene.revision()), &frame) {
        map.invalidate(changed.min.xz(), changed.max.xz());
    }
    let mut outcome = Ok(());
    let baked = map.bake(|patch| {
        let (origin, step) = (patch.origin.as_dvec2(), DVec2::splat(CELL.into()));
        let grid = Grid { origin, step, columns: patch.columns, rows: patch.rows };
        outcome =
            outcome.clone().and(scene.fill_ground_y(&frame, &grid, patch.heights, patch.stride));
    });
    if baked > 0 {
        ground.set_changed();
    }
    Ok(outcome?)
}

fn show_credit(terrain: Terrain, mut window: Single<&mut Window>) {
    let credit = terrain.credit();
    if window.title != credit {
        window.title = credit;
    }
}
