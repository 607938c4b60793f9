//! A layer's colliders.

use super::layout::{LayerLayout, is_dynamic};
use super::sdf;
use super::text::{Literal, block, placed};
use crate::effect::{Effect, Layer, Modifier, Space, modifier as m};

/// How far something in `space` moves in the step.
pub(super) fn travel(space: Space) -> &'static str {
    if space == Space::Emitter { "emitter.travel" } else { "vec3f()" }
}

/// `first_contact`, and the sweeps that it calls.
///
/// A collider that moves is tested where it ends the step, against a segment whose start has moved
/// with it. `share` is how much of its motion through the step that takes in. Those whose bits are in
/// `arrived` count as having made it already.
pub(super) fn contacts(effect: &Effect, layer: &Layer, layout: &LayerLayout) -> String {
    use Modifier as M;
    let (mut tests, mut bounds) = (Vec::new(), Vec::new());
    let mut sphere = 2 * layout.earlier_spheres;
    let (mut can_bounce, mut on_heightmap, mut on_sdf) = (false, false, false);
    let unless_killed = |kill: bool, response| if kill { "KILL" } else { response };
    let origin = sdf::origin(effect);
    let test = |drift: &str, share: &str, sweep: &str, rest: &str| {
        let first = format!("first = earlier(first, Contact({sweep}, {rest}));");
        [format!("let drift = {drift} * {share};\nlet a = start + drift;"), first]
    };
    for modifier in &layer.modifiers {
        let mut drift = match *modifier {
            M::PlaneCollision(m::PlaneCollision { space, .. })
            | M::SphereCollision(m::SphereCollision { space, .. })
            | M::Bounds(m::Bounds { space, .. }) => travel(space),
            M::SdfCollision(_) | M::SdfStick(_) => travel(effect.sdf_space),
            _ => travel(Space::World),
        }
        .to_owned();
        let mut moving_radius = "0.0".to_owned();
        let (sweep, response, bounce, friction) = match *modifier {
            M::PlaneCollision(m::PlaneCollision {
                center,
                normal,
                bounce,
                friction,
                kill,
                space,
            }) => {
                let (center, normal) = (placed(&center.wgsl(), space), normal.normalize().wgsl());
                let sweep = format!("sweep_plane(a, b, {center}, {normal})");
                (sweep, unless_killed(kill, "BOUNCE"), bounce, friction)
            }
            M::SphereCollision(m::SphereCollision {
                center,
                radius,
                dynamic,
                bounce,
                friction,
                kill,
                space,
            }) => {
                let (center, radius) = match dynamic {
                    true => {
                        drift = format!("({drift} + parameter({}u).xyz)", sphere + 1);
                        (format!("parameter({sphere}u).xyz"), format!("parameter({sphere}u).w"))
                    }
                    false => (center.wgsl(), radius.wgsl()),
                };
                if dynamic || space == Space::Emitter {
                    moving_radius.clone_from(&radius);
                }
                let sweep = format!("sweep_sphere(a, b, {}, {radius})", placed(&center, space));
                (sweep, unless_killed(kill, "BOUNCE"), bounce, friction)
            }
            M::HeightmapCollision(m::HeightmapCollision { kill, stick, bounce, friction }) => {
                on_heightmap = true;
                let response = unless_killed(kill, if stick { "STICK" } else { "BOUNCE" });
                ("sweep_heightmap(a, b)".to_owned(), response, bounce, friction)
            }
            M::SdfCollision(m::SdfCollision { bounce, friction, kill }) => {
                on_sdf = true;
                let sweep = format!("sweep_sdf(a, b, {origin}, 0.0, false)");
                (sweep, unless_killed(kill, "BOUNCE"), bounce, friction)
            }
            M::SdfStick(m::SdfStick { threshold }) => {
                on_sdf = true;
                let sweep = format!("sweep_sdf(a, b, {origin}, {}, true)", threshold.wgsl());
                (sweep, "STICK_AT_REST", 0.0, 0.0)
            }
            M::Bounds(m::Bounds { min, max, space }) => {
                let (min, max) = (placed(&min.wgsl(), space), placed(&max.wgsl(), space));
                let sweep = format!("sweep_out_of_box(a, b, {min}, {max})");
                bounds.push(block(
                    "",
                    test(
                        &drift,
                        "select(0.0, share, arrived == 0u)",
                        &sweep,
                        "0u, LEAVE, 0.0, 0.0, drift, 0.0",
                    ),
                ));
                continue;
            }
            _ => continue,
        };
        sphere += 2 * usize::from(is_dynamic(modifier));
        can_bounce |= response == "BOUNCE";
        let (number, bounce, friction) = (tests.len(), bounce.wgsl(), friction.wgsl());
        let bit = 1u32 << number;
        let share = format!("select(0.0, share, (arrived & {bit}u) == 0u)");
        let rest = format!("{number}u, {response}, {bounce}, {friction}, drift, {moving_radius}");
        tests.push(block(
            &format!("if (among & {bit}u) != 0u"),
            test(&drift, &share, &sweep, &rest),
        ));
    }

    let head =
        "fn first_contact(start: vec3f, b: vec3f, among: u32, share: f32, arrived: u32) -> Contact";
    let body = ["var first = NO_CONTACT;".to_owned()].into_iter().chain(tests).chain(bounds);
    [
        block(head, body.chain(["return first;".to_owned()])).as_str(),
        &format!("\nconst CAN_BOUNCE = {can_bounce};\n"),
        &format!("const HAS_CORNERS = {};\n\n", on_heightmap || on_sdf),
        include_str!("../simulate/collide.wgsl"),
        include_str!("../simulate/response.wgsl"),
        include_str!("../simulate/sweep.wgsl"),
        if on_heightmap { include_str!("../simulate/heightmap.wgsl") } else { "" },
        if on_sdf { include_str!("../simulate/sdf_contact.wgsl") } else { "" },
    ]
    .concat()
}
