//! The gallery's rain, from its file to the picture.

use particles::glam::{Vec3, Vec3Swizzles};
use particles::{Assets, Effect};

use crate::canvas::{self, Canvas};
use crate::rasteriser::TOLERANCE;
use crate::rig::*;

#[test]
fn drops_splash_on_the_ground_and_on_a_ball_that_keeps_it_dry() {
    let mut effect = Effect::from_json(include_str!("../../effects/rain.json")).unwrap();
    effect.layers[0].initial.velocity.x = 0.0;
    effect.layers[0].modifiers.remove(1);
    let mut rig =
        Rig::with(&effect, &Assets::default(), canvas::target()).placed(at(0.0, -3.0, 0.0));
    let ground = heightmap(64, 0.5, |place| Some(0.1 * place.x - 2.0));
    let ball = Vec3::new(2.0, 0.5, 0.0);
    rig.particles.set_heightmap(&ground).unwrap();
    rig.emitter().set_sphere(0, ball, 1.5).unwrap();
    rig.run(90, DT);

    let (rain, splash) = (rig.counters("rain", 90), rig.counters("splash", 90));
    let hits = rain.contacts[0] + rain.contacts[1];
    assert_eq!((rain.born, rain.dropped, splash.dropped), (30_000, 0, 0));
    assert_eq!(rain.alive, rain.born - hits);
    assert_eq!(splash.born, 4 * hits);
    assert!(rain.contacts[0] > 10_000 && rain.contacts[1] > 200, "{rain:?}");
    let drops = rig.read("rain");
    assert_eq!(drops.len() as u64, rain.alive);
    for drop in drops {
        let place = drop.position;
        assert!(place.y >= ground.height_at(place.xz()).unwrap() - 1e-4);
        assert!(
            place.y > ball.y || place.xz().distance(ball.xz()) > 1.499,
            "{place} is under the ball"
        );
    }

    let (computed, hardware) =
        (Canvas::new().draw(&mut rig), Canvas::new().hardware_only().draw(&mut rig));
    assert!(computed.sum().z > 100.0, "{}", computed.sum());
    let share = Canvas::new().computed_only().draw(&mut rig).sum().z / computed.sum().z;
    assert!(share > 0.9, "only {share} of the light was computed");
    assert_eq!(Canvas::new().hardware_only().computed_only().draw(&mut rig).sum().z, 0.0);
    assert!(hardware.difference(&computed) < TOLERANCE, "{}", hardware.difference(&computed));
}
