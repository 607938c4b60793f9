//! What cameras make of particles.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, Viewport};
use bevy::pbr::{DistanceFog, FogFalloff};
use bevy::post_process::bloom::Bloom;

use crate::*;

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

/// Many small sprites that add up to solid red, so that the compute rasteriser has them.
const SWARM: &str = r#"{ "version": 1, "layers": [{ "name": "a", "capacity": 20000,
    "spawn": { "bursts": [{ "time": 0, "count": 20000 }] }, "shape": { "type": "box", "half_extents": [2, 2, 0] },
    "initial": { "lifetime": 1000, "size": 0.2, "color": [1, 0, 0, 1] } }] }"#;

#[test]
fn bevys_depth_hides_them_with_msaa_hdr_and_taa() {
    let mut studio = studio();
    let camera = studio.camera(flat_camera());
    let slant = Transform::from_xyz(1.0, 0.0, 1.0).with_rotation(Quat::from_rotation_z(0.2));
    studio.slab(Vec3::new(1.0, 9.0, 0.01), unlit(LinearRgba::BLUE), slant);
    studio.emitter(SWARM, ());
    type Change = fn(&mut EntityWorldMut);
    let changes: [(&str, Change, bool); 4] = [
        ("msaa", |_| (), true),
        ("hdr", |it| _ = it.insert(Hdr), true),
        ("no-msaa", |it| _ = it.insert(Msaa::Off), false),
        ("taa", |it| _ = it.insert(TemporalAntiAliasing::default()), false),
    ];
    for (name, change, is_smooth) in changes {
        change(&mut studio.world().entity_mut(camera));
        let picture = studio.run(5).picture(name);
        assert_close(at(&picture, -1.0, 0.0), Vec3::X, 0.02);
        assert_close(at(&picture, 1.1, 0.0), Vec3::Z, 0.02);
        assert_close(at(&picture, -3.0, 0.0), Vec3::ZERO, 0.02);
        // Along the slab's edge, some pixels are part red and part blue, and nothing else.
        let middle = (48..80)
            .flat_map(|y| (48..90).map(move |x| (x, y)))
            .map(|(x, y)| pixel(&picture, x, y));
        let mixed = Vec::from_iter(middle.filter(|it| it.x > 0.2 && it.z > 0.2));
        assert!(!is_smooth || mixed.len() > 20, "{name}: {}", mixed.len());
        assert!(mixed.iter().all(|it| (it.x + it.z - 1.0).abs() < 0.03), "{name}");
    }
}

#[test]
fn bright_ones_bloom() {
    let mut studio = studio();
    let camera = studio.camera((flat_camera(), Hdr));
    studio.emitter(&square(1.0, [50.0, 0.0, 0.0, 1.0], ""), ());
    assert_eq!(at(&studio.picture("no-bloom"), 0.8, 0.0), Vec3::ZERO);
    studio.world().entity_mut(camera).insert(Bloom::NATURAL);
    assert!(at(&studio.picture("bloom"), 0.8, 0.0).x > 0.05);
}

#[test]
fn they_take_the_light_and_the_fog_that_a_white_wall_beside_them_does() {
    let mut studio = studio();
    let camera = studio.camera(flat_camera());
    studio.world().insert_resource(GlobalAmbientLight::NONE);
    let matte = StandardMaterial { perceptual_roughness: 0.5, reflectance: 0.0, ..default() };
    studio.slab(Vec3::new(1.0, 1.0, 0.001), matte, Transform::from_xyz(0.6, 0.0, 0.0));
    // A sheet is a matte surface, where a sprite that faces the camera scatters as a cloud does.
    let sheet = square(1.0, [1.0; 4], r#", "lit": true, "facing": "shape""#)
        .replace(r#""space""#, r#""shape": { "type": "cone", "angle": 0, "radius": 0 }, "space""#);
    studio.emitter(
        &sheet,
        Transform::from_xyz(-0.6, 0.0, 0.0)
            .with_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::Z)),
    );
    let before = Transform::from_xyz(0.0, 0.0, 5.0);
    let color = Color::linear_rgb(1.0, 0.5, 0.2);
    let check = |studio: &mut Studio, name: &str| {
        let picture = studio.picture(name);
        assert!(at(&picture, 0.6, 0.0).max_element() > 0.15, "{name}");
        assert_close(at(&picture, -0.6, 0.0), at(&picture, 0.6, 0.0), 0.03);
    };
    let lights = [
        studio
            .world()
            .spawn((DirectionalLight { color, illuminance: 1500.0, ..default() }, before))
            .id(),
        studio.world().spawn((PointLight { color, intensity: 5e5, ..default() }, before)).id(),
        studio
            .world()
            .spawn((SpotLight { color, intensity: 5e5, inner_angle: 0.5, ..default() }, before))
            .id(),
    ];
    for (lit, name) in lights.into_iter().zip(["directional", "point", "spot"]) {
        for light in lights {
            let visibility = if light == lit { Visibility::Visible } else { Visibility::Hidden };
            studio.world().entity_mut(light).insert(visibility);
        }
        check(&mut studio, name);
    }
    studio.world().despawn(lights[2]);
    studio.world().insert_resource(GlobalAmbientLight { color, brightness: 500.0, ..default() });
    check(&mut studio, "ambient");
    let falloffs = [
        FogFalloff::Linear { start: 5.0, end: 15.0 },
        FogFalloff::ExponentialSquared { density: 0.07 },
        FogFalloff::Atmospheric {
            extinction: Vec3::new(0.05, 0.1, 0.2),
            inscattering: Vec3::splat(0.1),
        },
    ];
    for falloff in falloffs {
        let fog =
            DistanceFog { color: Color::linear_rgba(0.0, 0.2, 1.0, 0.8), falloff, ..default() };
        studio.world().entity_mut(camera).insert(fog);
        check(&mut studio, "fog");
    }
}

#[test]
fn a_roof_shades_them_from_the_brightest_sun_whichever_cascade_they_are_in() {
    let mut studio = studio();
    let camera = studio.camera(flat_camera());
    studio.world().insert_resource(GlobalAmbientLight::NONE);
    // Their cascades share a map. One of the faint ones comes first, in whichever order Bevy takes them.
    for (illuminance, from) in [(1.0, Vec3::X), (3000.0, Vec3::Y), (1.0, Vec3::X)] {
        let sun = DirectionalLight { illuminance, shadow_maps_enabled: true, ..default() };
        studio.world().spawn((sun, Transform::default().looking_to(-from, Vec3::Z)));
    }
    studio.slab(Vec3::new(3.0, 0.1, 3.0), default(), Transform::from_xyz(-2.0, 3.0, 0.0));
    let lit = square(1.0, [1.0; 4], r#", "lit": true"#);
    for x in [-2.0, 2.0] {
        studio.emitter(&lit, Transform::from_xyz(x, 0.0, 0.0));
    }
    for distance in [8.0, 30.0] {
        studio.world().entity_mut(camera).insert(Transform::from_xyz(0.0, 0.0, distance));
        let (picture, x) = (studio.picture("shadow"), 20.0 / distance);
        assert_close(at(&picture, -x, 0.0), Vec3::ZERO, 0.01);
        assert!(at(&picture, x, 0.0).min_element() > 0.3, "{distance}");
    }
}

#[test]
fn each_camera_draws_its_own_layers_in_its_own_viewport_and_the_nearer_effect_on_top() {
    let mut studio = studio();
    for (order, layers) in
        [RenderLayers::layer(0), RenderLayers::from_layers(&[0, 40])].into_iter().enumerate()
    {
        let physical_position = UVec2::X * SIDE / 2 * order as u32;
        let viewport = Some(Viewport {
            physical_position,
            physical_size: UVec2::new(SIDE / 2, SIDE),
            ..default()
        });
        studio.camera((
            flat_camera(),
            layers,
            Camera { order: order as isize, viewport, ..default() },
        ));
    }
    studio.emitter(
        &square(1.0, [0.0, 1.0, 0.0, 1.0], ""),
        (RenderLayers::layer(40), Transform::from_xyz(0.0, 0.0, 1.0)),
    );
    studio.emitter(&square(2.0, RED, ""), ());
    let picture = studio.picture("split-screen");
    for (x, expected) in [(-2.0, Vec3::X), (0.0, Vec3::ZERO), (1.2, Vec3::X), (2.0, Vec3::Y)] {
        assert_close(at(&picture, x, 0.0), expected, 0.01);
    }
}

#[test]
fn a_hud_leaves_out_what_a_3d_camera_draws() {
    let mut studio = studio();
    let world_camera = studio.camera(flat_camera());
    let over = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    studio.camera((Camera2d, over, Tonemapping::None));
    // Out of the 3D camera's view.
    studio.emitter(&square(8.0, RED, ""), Transform::from_xyz(32.0, 0.0, 0.0));
    assert_eq!(at(&studio.picture("hud"), 2.0, 0.0), Vec3::ZERO);
    studio.world().entity_mut(world_camera).insert(RenderLayers::layer(1));
    assert_eq!(at(&studio.picture("hud-effect"), 2.0, 0.0), Vec3::X);
}

#[test]
fn a_2d_camera_draws_blended_and_opaque_ones() {
    let mut studio = studio();
    studio.camera((Camera2d, Tonemapping::None));
    studio.emitter(&square(64.0, RED, ""), ());
    studio.emitter(
        &square(16.0, [0.0, 1.0, 0.0, 1.0], r#", "blend": "opaque""#),
        Transform::from_xyz(16.0, 0.0, 5.0),
    );
    let picture = studio.picture("2d");
    for (x, expected) in [(-1.0, Vec3::X), (1.0, Vec3::Y), (3.0, Vec3::ZERO)] {
        assert_close(at(&picture, x, 0.0), expected, 0.01);
    }
}
