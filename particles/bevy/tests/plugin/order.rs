//! Particles among Bevy's transparent meshes and sprites.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::Viewport;
use bevy::core_pipeline::oit::OrderIndependentTransparencySettings;

use crate::*;

const THIN_RED: [f32; 4] = [1.0, 0.0, 0.0, 0.5];
/// Of thin red particles and thin blue things, on black.
const RED_OVER_BLUE: Vec3 = Vec3::new(0.5, 0.0, 0.25);
const BLUE_OVER_RED: Vec3 = Vec3::new(0.25, 0.0, 0.5);
const RED_BETWEEN_BLUES: Vec3 = Vec3::new(0.25, 0.0, 0.625);

fn thin_blue() -> Color {
    Color::linear_rgba(0.0, 0.0, 1.0, 0.5)
}

impl Studio {
    /// Emitters of one effect, whose squares have soft edges and so read the depth.
    fn squares<const N: usize>(&mut self, size: f32, places: [Vec3; N]) -> [Entity; N] {
        let effect = self.effect(&square(size, THIN_RED, r#", "softness": 0.01"#));
        places.map(|place| {
            let parts = (ParticleEmitter::new(effect.clone()), Transform::from_translation(place));
            let emitter = self.world().spawn(parts).id();
            self.wait_for(emitter);
            emitter
        })
    }

    /// They share a mesh and a material, so Bevy would draw them as one batch.
    fn panes(&mut self, places: &[Vec3]) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        let glass = StandardMaterial { alpha_mode: AlphaMode::Blend, ..unlit(thin_blue().into()) };
        let pane = (
            Mesh3d(self.world().resource_mut::<Assets<Mesh>>().add(Rectangle::from_length(1.0))),
            MeshMaterial3d(self.world().resource_mut::<Assets<StandardMaterial>>().add(glass)),
        );
        for &place in places {
            self.world().spawn((pane.clone(), Transform::from_translation(place)));
        }
        pane
    }
}

#[test]
fn emitters_of_one_effect_lie_behind_between_and_before_panes() {
    let mut studio = studio();
    let camera = studio.camera(flat_camera());
    studio.panes(&[-2.0 * Vec3::X, 0.2 * Vec3::Z, -0.2 * Vec3::Z, 0.1 * Vec3::Z + 2.0 * Vec3::X]);
    studio.squares(1.0, [vec3(-2.0, 0.0, -0.3), 0.05 * Vec3::Z, vec3(2.0, 0.0, 0.3)]);
    type Change = fn(&mut EntityWorldMut);
    let changes: [(&str, Change); 2] = [
        ("panes", |_| ()),
        ("panes-taa", |it| _ = it.insert((Msaa::Off, TemporalAntiAliasing::default()))),
    ];
    for (name, change) in changes {
        change(&mut studio.world().entity_mut(camera));
        let picture = studio.run(5).picture(name);
        for (x, expected) in [(-2.0, BLUE_OVER_RED), (0.0, RED_BETWEEN_BLUES), (2.0, RED_OVER_BLUE)]
        {
            assert_close(at(&picture, x, 0.0), expected, 0.02);
        }
    }
}

#[test]
fn an_emitter_on_a_panes_own_entity_lies_over_it_unless_its_bias_says_otherwise() {
    let mut studio = studio();
    let viewport = Viewport { physical_size: UVec2::new(SIDE / 2, SIDE), ..default() };
    studio.camera((flat_camera(), Camera { viewport: Some(viewport), ..default() }));
    let (pane, [emitter]) = (studio.panes(&[]), studio.squares(1.0, [Vec3::ZERO]));
    studio.world().entity_mut(emitter).insert(pane);
    assert_close(at(&studio.picture("own-pane"), -2.0, 0.0), RED_OVER_BLUE, 0.02);
    studio.world().get_mut::<ParticleEmitter>(emitter).unwrap().depth_bias = -1.0;
    assert_close(at(&studio.picture("biased"), -2.0, 0.0), BLUE_OVER_RED, 0.02);
}

#[test]
fn order_independent_panes_lie_over_the_emitters_behind_them() {
    let mut studio = studio();
    studio.camera((flat_camera(), Msaa::Off, OrderIndependentTransparencySettings::default()));
    studio.panes(&[-2.0 * Vec3::X, 2.0 * Vec3::X]);
    studio.squares(1.0, [vec3(-2.0, 0.0, -0.3), vec3(2.0, 0.0, 0.3)]);
    let picture = studio.run(5).picture("oit");
    assert_close(at(&picture, -2.0, 0.0), BLUE_OVER_RED, 0.02);
    assert_close(at(&picture, 2.0, 0.0), RED_OVER_BLUE, 0.02);
}

#[test]
fn in_2d_they_take_their_turn_among_sprites_by_z_however_many_there_are() {
    let mut studio = studio();
    studio.camera((Camera2d, Tonemapping::None));
    // More turns than the library lets a host hold views. Every other emitter is behind its sprite.
    let cell = |nth: usize| uvec2(nth as u32 % 12, nth as u32 / 12) * 10 + 5;
    let middle =
        |nth| ((cell(nth).as_vec2() - SIDE as f32 / 2.0) * vec2(1.0, -1.0)).extend(nth as f32);
    let places: [_; 144] = std::array::from_fn(|nth| middle(nth) + Vec3::Z * [-0.3, 0.3][nth % 2]);
    studio.squares(8.0, places);
    for nth in 0..places.len() {
        let sprite = Sprite::from_color(thin_blue(), Vec2::splat(8.0));
        studio.world().spawn((sprite, Transform::from_translation(middle(nth))));
    }
    let picture = studio.picture("sprites");
    for nth in 0..places.len() {
        let found = pixel(&picture, cell(nth).x, cell(nth).y);
        assert_close(found, [BLUE_OVER_RED, RED_OVER_BLUE][nth % 2], 0.02);
    }
}
