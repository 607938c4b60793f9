//! The pass after lighting.

use decals::glam::{UVec2, Vec3, Vec4};
use decals::*;
use harness::Gpu;
use wgpu::TextureFormat::Rgba16Float;

use crate::scene::*;
use crate::stage::*;

const PICTURE: Vec4 = Vec4::new(0.8, 0.4, 2.0, 0.25);

fn unlit_pool() -> Decals {
    let mut host = host();
    host.unlit_format = Some(Rgba16Float);
    pool_for(&host, settings())
}

fn unlit(blend: Blend, tint: Vec4) -> Decal {
    let mut decal = square(tint);
    decal.shading = Shading::Unlit(blend);
    decal
}

#[test]
fn blends_stack_as_if_drawn_one_by_one() {
    use Blend::{Additive, Alpha, Multiply};
    let (stage, mut decals) = (Stage::floor(), unlit_pool());
    let stacks: [&[Blend]; 5] = [
        &[Alpha],
        &[Additive],
        &[Multiply],
        &[Additive, Multiply, Alpha],
        &[Multiply, Alpha, Multiply, Additive],
    ];
    for stack in stacks {
        decals.clear();
        // A lit decal belongs to the other pass.
        decals.insert(square(GREEN)).unwrap();
        let mut expected = PICTURE.truncate();
        for (index, &blend) in stack.iter().enumerate() {
            let (color, alpha) = (Vec3::new(0.9, 0.2 * index as f32, 0.3), 0.6);
            decals.insert(unlit(blend, color.extend(alpha))).unwrap();
            expected = match blend {
                Alpha => expected.lerp(color, alpha),
                Additive => expected + color * alpha,
                _ => expected.lerp(expected * color, alpha),
            };
        }
        let picture = target(SIZE, Rgba16Float, 1, PICTURE);
        Gpu::shared()
            .run(|e| decals.render_unlit(e, &stage.view, &stage.surface(), &picture))
            .unwrap();
        for (hit, found) in stage.hits.iter().zip(read(&picture)) {
            let inside = in_square(&hit.unwrap()) > 0.0;
            assert_near(found, if inside { expected.extend(PICTURE.w) } else { PICTURE }, 0.005);
        }
        assert_eq!(stage.shoot(&mut decals).color[stage.at(0.0, 0.0)], GREEN);
    }
}

#[test]
fn several_views_and_sizes_share_one_submit() {
    let mut decals = unlit_pool();
    decals.insert(unlit(Blend::Alpha, RED)).unwrap();
    let mut small = oblique();
    small.size = UVec2::new(37, 50);
    let stages = [from_above(), oblique(), small].map(|view| Stage::new(view, &[FLOOR]));
    let pictures =
        stages.each_ref().map(|stage| target(stage.view.size, Rgba16Float, 1, Vec4::ZERO));
    Gpu::shared().run(|encoder| {
        for (stage, picture) in stages.iter().zip(&pictures) {
            decals.render_unlit(encoder, &stage.view, &stage.surface(), picture).unwrap();
        }
    });
    for (stage, picture) in stages.iter().zip(&pictures) {
        let red: Vec<_> = read(picture).iter().map(|color| Vec4::splat(color.x)).collect();
        stage.assert_covers(&red, in_square);
    }
}

#[test]
fn changes_between_the_two_passes_of_a_submit_leave_the_first_alone() {
    let mut settings = settings();
    settings.capacity = 2;
    let mut host = host();
    host.unlit_format = Some(Rgba16Float);
    let (stage, mut decals) = (Stage::floor(), pool_for(&host, settings));
    let surface = stage.surface();
    let centre = stage.at(0.0, 0.0);
    for unlit_first in [false, true] {
        let kinds = [square, |tint| unlit(Blend::Alpha, tint)];
        let [first, second] = if unlit_first { [kinds[1], kinds[0]] } else { kinds };
        decals.clear();
        decals.insert(first(GREEN)).unwrap();
        decals.insert(second(RED)).unwrap();
        let picture = target(SIZE, Rgba16Float, 1, Vec4::W);
        let mut layers = None;
        Gpu::shared().run(|encoder| {
            for unlit in [unlit_first, !unlit_first] {
                if unlit {
                    decals.render_unlit(encoder, &stage.view, &surface, &picture).unwrap();
                } else {
                    layers = decals.render_lit(encoder, &stage.view, &surface).unwrap().cloned();
                }
                // It takes the slot of the decal that was just drawn.
                decals.insert(second(BLUE)).unwrap();
            }
        });
        let found = [read(&layers.unwrap().color)[centre], read(&picture)[centre]];
        assert_eq!(found, if unlit_first { [BLUE, GREEN] } else { [GREEN, BLUE] });
    }
}
