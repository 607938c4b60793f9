//! Effects as assets.

use std::path::Path;

use bevy::asset::RenderAssetUsages;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use crate::*;

fn watching(folder: &Path) -> Studio {
    let file_path = folder.to_str().unwrap().into();
    let mut studio = Studio::new(
        ParticlesPlugin,
        AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() },
    );
    studio.camera(flat_camera());
    studio
}

fn load(studio: &mut Studio, path: &'static str) -> Entity {
    let effect = studio.world().resource::<AssetServer>().load(path);
    studio.world().spawn((ParticleEmitter::new(effect), EmitterCounters::default())).id()
}

fn plain(texel: [u8; 4]) -> Image {
    Image::new_fill(
        Extent3d::default(),
        TextureDimension::D2,
        &texel,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    )
}

#[track_caller]
fn wait_until_shown(studio: &mut Studio, color: Vec3) {
    assert!((0..500).any(|_| at(&studio.picture("reloaded"), 0.0, 0.0) == color), "never {color}");
}

#[test]
fn saving_a_file_or_its_texture_changes_the_particles_that_are_alive() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("fx/art")).unwrap();
    let save = |color| {
        std::fs::write(
            folder.path().join("fx/a.json"),
            square(1.0, color, r#", "texture": "art/a #1.png""#),
        )
        .unwrap()
    };
    let paint = |texel| {
        plain(texel)
            .try_into_dynamic()
            .unwrap()
            .save(folder.path().join("fx/art/a #1.png"))
            .unwrap()
    };
    save([1.0; 4]);
    paint([255, 255, 0, 255]);
    let mut studio = watching(folder.path());
    let emitter = load(&mut studio, "fx/a.json");
    assert_eq!(at(&studio.wait_for(emitter).picture("loaded"), 0.0, 0.0), Vec3::new(1.0, 1.0, 0.0));
    save([0.0, 1.0, 1.0, 1.0]);
    wait_until_shown(&mut studio, Vec3::Y);
    paint([255, 0, 255, 255]);
    wait_until_shown(&mut studio, Vec3::Z);
    let has_error =
        |world: &mut World| world.get::<EmitterStatus>(emitter).unwrap().error.is_some();
    std::fs::write(folder.path().join("fx/a.json"), "{").unwrap();
    assert_eq!(at(&studio.until(has_error).picture("broken"), 0.0, 0.0), Vec3::Z);
    save([1.0, 1.0, 0.0, 1.0]);
    wait_until_shown(&mut studio, Vec3::X);
    assert!(!has_error(studio.world()));
    assert_eq!(studio.world().get::<EmitterCounters>(emitter).unwrap().layers["a"].born, 1);
}

#[test]
fn shipped_effects_load_with_their_textures_and_meshes() {
    let mut studio = watching(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../effects"));
    let emitter = load(&mut studio, "explosion.json");
    let picture = studio.wait_for(emitter).run(8).picture("explosion");
    assert!(at(&picture, 0.0, 0.5).x > 0.3);
}

#[test]
fn a_file_that_is_broken_or_lacks_its_texture_is_named_in_the_status() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("broken.json"), square(1.0, [1.0; 4], r#", "blnd": 1"#))
        .unwrap();
    std::fs::write(
        folder.path().join("bare.json"),
        square(1.0, [1.0; 4], r#", "texture": "gone.png""#),
    )
    .unwrap();
    let mut studio = watching(folder.path());
    for (path, cause) in
        [("broken.json", "blnd"), ("bare.json", "gone.png"), ("absent.json", "absent.json")]
    {
        let emitter = load(&mut studio, path);
        let error = |world: &mut World| world.get::<EmitterStatus>(emitter).unwrap().error.clone();
        let error = error(studio.until(|world| error(world).is_some()).world()).unwrap();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_emitter_with_no_effect_or_whose_image_is_absent_says_so() {
    let mut studio = studio();
    let image = studio.world().resource::<AssetServer>().load("absent.png");
    let effect = Effect::from_json(&square(1.0, [1.0; 4], r#", "texture": "own""#)).unwrap();
    let effect = ParticleEffect::new(effect).with_image("own", image);
    let effect = studio.world().resource_mut::<Assets<ParticleEffect>>().add(effect);
    for (effect, cause) in [(effect, "absent.png"), (default(), "no `effect`")] {
        let emitter = studio.world().spawn(ParticleEmitter::new(effect)).id();
        let error = |world: &mut World| world.get::<EmitterStatus>(emitter).unwrap().error.clone();
        let error = error(studio.until(|world| error(world).is_some()).world()).unwrap();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_effect_made_in_rust_shows_an_image_of_bevys_and_follows_it() {
    let mut studio = studio();
    studio.camera(flat_camera());
    let image = studio.world().resource_mut::<Assets<Image>>().add(plain([255, 0, 0, 255]));
    let effect = Effect::from_json(&square(1.0, [1.0; 4], r#", "texture": "own""#)).unwrap();
    let effect = ParticleEffect::new(effect).with_image("own", image.clone());
    let effect = studio.world().resource_mut::<Assets<ParticleEffect>>().add(effect);
    studio.world().spawn(ParticleEmitter::new(effect));
    wait_until_shown(&mut studio, Vec3::X);
    studio.world().resource_mut::<Assets<Image>>().insert(&image, plain([0, 255, 0, 255])).unwrap();
    wait_until_shown(&mut studio, Vec3::Y);
}
