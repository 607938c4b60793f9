//! Each pass draws the decals as they were when it was recorded, however it is submitted.

use decals::glam::{UVec2, Vec3, Vec4};
use decals::*;
use harness::Gpu;
use wgpu::TextureFormat::Rgba16Float;

use crate::scene::*;
use crate::stage::*;

const SMALL: UVec2 = UVec2::splat(9);

fn small_stage() -> Stage {
    let mut view = from_above();
    view.size = SMALL;
    Stage::new(view, &[FLOOR])
}

fn unlit_pool(settings: Settings) -> Decals {
    let mut host = host();
    host.unlit_format = Some(Rgba16Float);
    pool_for(&host, settings)
}

fn paint(tint: Vec4) -> Decal {
    let mut decal = square(tint);
    decal.shading = Shading::Unlit(Blend::Alpha);
    decal
}

fn encoder() -> wgpu::CommandEncoder {
    Gpu::shared().device.create_command_encoder(&Default::default())
}

fn submit(encoders: impl IntoIterator<Item = wgpu::CommandEncoder>) {
    Gpu::shared().queue.submit(encoders.into_iter().map(wgpu::CommandEncoder::finish));
}

/// Records an unlit pass over a black picture of its own.
fn record(
    decals: &mut Decals,
    encoder: &mut wgpu::CommandEncoder,
    stage: &Stage,
    view: &View,
) -> wgpu::TextureView {
    // A new texture is black, and unlike `target` takes no submit to become so.
    let picture = Gpu::shared().device.create_texture(&describe(SMALL, Rgba16Float, 1));
    let picture = picture.create_view(&Default::default());
    decals.render_unlit(encoder, view, &stage.surface(), &picture).unwrap();
    picture
}

fn centre(picture: &wgpu::TextureView) -> Vec3 {
    read(picture)[40].truncate()
}

#[test]
fn hundreds_of_views_share_one_submit() {
    let (stage, mut decals) = (small_stage(), unlit_pool(settings()));
    decals.insert(paint(RED)).unwrap();
    let mut aside = stage.view;
    aside.view_from_world *= glam::Mat4::from_translation(Vec3::X * 50.0);
    let mut encoder = encoder();
    let sees_it = |pass: usize| pass.is_multiple_of(3);
    let views = (0..200).map(|pass| if sees_it(pass) { &stage.view } else { &aside });
    let pictures: Vec<_> =
        views.map(|view| record(&mut decals, &mut encoder, &stage, view)).collect();
    submit([encoder]);
    for (pass, picture) in pictures.iter().enumerate() {
        assert_eq!(centre(picture), Vec3::X * f32::from(sees_it(pass)), "pass {pass}");
    }
}

#[test]
fn decals_change_between_passes_whatever_becomes_of_their_encoders() {
    let (stage, mut decals) = (small_stage(), unlit_pool(settings()));
    let below = decals.insert(paint(RED)).unwrap();
    for round in 0..3 {
        let mut encoders = [(); 3].map(|()| encoder());
        let [first, dropped, last] = &mut encoders;
        let mut expected = Vec::new();
        let mut shoot = |decals: &mut Decals, encoder: &mut _, color: Vec4| {
            expected.push((record(decals, encoder, &stage, &stage.view), color.truncate()));
        };
        decals.update(below, paint(RED)).unwrap();
        shoot(&mut decals, first, RED);
        let mut moved = paint(RED);
        moved.projector.position.x = 50.0;
        decals.update(below, moved).unwrap();
        shoot(&mut decals, first, Vec4::ZERO);
        decals.update(below, paint(GREEN)).unwrap();
        let above = decals.insert(paint(BLUE)).unwrap();
        record(&mut decals, dropped, &stage, &stage.view);
        shoot(&mut decals, last, BLUE);
        decals.remove(above).unwrap();
        shoot(&mut decals, last, GREEN);

        let [first, _, last] = encoders;
        submit(if round == 1 { [last, first] } else { [first, last] });
        for (pass, (picture, color)) in expected.iter().enumerate() {
            assert_eq!(centre(picture), *color, "round {round}, pass {pass}");
        }
    }
}

#[test]
fn a_texture_that_takes_another_s_place_leaves_earlier_passes_alone() {
    let mut settings = settings();
    settings.texture_layers = 1;
    let (stage, mut decals) = (small_stage(), unlit_pool(settings));
    let show = |decals: &mut Decals, color: Vec4| {
        let texel = color.to_array().map(|value| (value * 255.0) as u8);
        let texture = decals.add_texture(&image(1, |_, _| texel)).unwrap();
        let mut decal = paint(Vec4::ONE);
        decal.texture = Some(texture);
        decals.insert(decal).unwrap();
        texture
    };
    let mut first = encoder();
    let pictures = [RED, GREEN].map(|color| {
        let texture = show(&mut decals, color);
        let picture = record(&mut decals, &mut first, &stage, &stage.view);
        decals.clear();
        decals.remove_texture(texture).unwrap();
        picture
    });
    show(&mut decals, BLUE);
    record(&mut decals, &mut encoder(), &stage, &stage.view);
    submit([first]);
    assert_eq!(pictures.each_ref().map(centre), [Vec3::X, Vec3::Y]);
    for _ in 0..2 {
        let picture = Gpu::shared().run(|e| record(&mut decals, e, &stage, &stage.view));
        assert_eq!(centre(&picture), Vec3::Z);
    }
}
