//! A layer's colliders.

use super::layout::{LayerLayout, is_dynamic};
use super::sdf;
use super::text::{Literal, block, placed};
use crate::effect::{Effect, Layer, Modifier, modifier as m};

/// `first_contact`, and the sweeps that it calls. Empty for a layer without colliders.
pub(super) fn contacts(effect: &Effect, layer: &Layer, layout: &LayerLayout) -> String {
    use Modifier as M;
    let mut tests = Vec::new();
    let mut sphere = layout.first_sphere;
    let (mut can_bounce, mut on_heightmap, mut on_sdf) = (false, false, false);
    let unless_killed = |kill: bool, response| if kill { "KILL" } else { response };
    let origin = sdf::origin(effect);
    for modifier in &layer.modifiers {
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
                        (format!("parameter({sphere}u).xyz"), format!("parameter({sphere}u).w"))
                    }
                    false => (center.wgsl(), radius.wgsl()),
                };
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
            _ => continue,
        };
        sphere += usize::from(is_dynamic(modifier));
        can_bounce |= response == "BOUNCE";
        let (number, bounce, friction) = (tests.len(), bounce.wgsl(), friction.wgsl());
        let contact = format!("Contact({sweep}, {number}u, {response}, {bounce}, {friction})");
        let test = format!("first = earlier(first, {contact});");
        tests.push(block(&format!("if (among & {}u) != 0u", 1u32 << number), [test]));
    }
    if tests.is_empty() {
        return String::new();
    }

    let start = "var first = Contact(MISS, 0u, BOUNCE, 0.0, 0.0);".to_owned();
    let body = [start].into_iter().chain(tests).chain(["return first;".to_owned()]);
    [
        block("fn first_contact(a: vec3f, b: vec3f, among: u32) -> Contact", body).as_str(),
        &format!("\nconst CAN_BOUNCE = {can_bounce};\n\n"),
        include_str!("../simulate/collide.wgsl"),
        if on_heightmap { include_str!("../simulate/heightmap.wgsl") } else { "" },
        if on_sdf { include_str!("../simulate/sdf_contact.wgsl") } else { "" },
    ]
    .concat()
}
