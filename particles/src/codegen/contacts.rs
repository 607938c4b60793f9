//! A layer's colliders.

use glam::Vec3;

use super::anchor::Anchor;
use super::layout::{EffectLayout, LayerLayout};
use super::sdf;
use super::text::{Literal, block};
use crate::effect::modifier::{self as m, Response};
use crate::effect::{Effect, Layer, Modifier, Space};

/// The parameters that hold a dynamic collider and its motion. `bodies.rs` writes them.
pub(super) fn dynamic_quads(modifier: &Modifier) -> usize {
    match modifier {
        Modifier::SphereCollision(it) if it.dynamic => 2,
        Modifier::CapsuleCollision(it) if it.dynamic => 4,
        Modifier::BoxCollision(it) if it.dynamic => 6,
        _ => 0,
    }
}

/// The WGSL of one collider's test.
struct Sweep {
    /// Where the segment from `a` to `b` meets it.
    hit: String,
    /// How far it moves in the step, near `start`.
    drift: String,
    /// Of a sphere that can move.
    radius: String,
}

/// `first_contact`, and the sweeps that it calls.
///
/// A collider that moves is tested where it ends the step, against a segment whose start has moved
/// with it. `share` is how much of its motion through the step that takes in. Those whose bits are in
/// `arrived` count as having made it already.
pub(super) fn contacts(
    effect: &Effect,
    shared: &EffectLayout,
    layer: &Layer,
    layout: &LayerLayout,
) -> String {
    use Modifier as M;
    let (mut tests, mut bounds, mut parameter) = (Vec::new(), Vec::new(), layout.first_body);
    for modifier in &layer.modifiers {
        let Some(Sweep { hit, drift, radius }) = sweep(effect, layer, modifier, parameter) else {
            continue;
        };
        parameter += dynamic_quads(modifier);
        let test = |moves: &str, number: usize, response: &str| {
            [
                format!(
                    "let drift = {drift} * select(0.0, share, {moves});\nlet a = start + drift;"
                ),
                format!(
                    "first = earlier(first, Contact({hit}, {number}u, {response}, drift, {radius}));"
                ),
            ]
        };
        let response = match modifier.response() {
            Some(Response::Bounce { bounce, friction }) => {
                format!("BOUNCE, {}, {}", bounce.wgsl(), friction.wgsl())
            }
            Some(Response::Kill) => "KILL, 0.0, 0.0".into(),
            Some(Response::Settle) => "SETTLE, 0.0, 0.0".into(),
            Some(Response::Stick) => "STICK, 0.0, 0.0".into(),
            Some(Response::StickAtRest) => "STICK_AT_REST, 0.0, 0.0".into(),
            None => {
                bounds.push(block("", test("arrived == 0u", 0, "LEAVE, 0.0, 0.0")));
                continue;
            }
        };
        let bit = 1u32 << tests.len();
        let test = test(&format!("(arrived & {bit}u) == 0u"), tests.len(), &response);
        tests.push(block(&format!("if (among & {bit}u) != 0u"), test));
    }

    let has = |wanted: fn(&M) -> bool| layer.modifiers.iter().any(wanted);
    let can_bounce = has(|it| matches!(it.response(), Some(Response::Bounce { .. })));
    let on_heightmap = has(|it| matches!(it, M::HeightmapCollision(_)));
    let on_sdf = has(|it| matches!(it, M::SdfCollision(_) | M::SdfStick(_)));
    let on_solids = has(|it| matches!(it, M::BoxCollision(_) | M::CapsuleCollision(_)));
    let camera = shared.camera_parameter.filter(|_| has(|it| matches!(it, M::DepthCollision(_))));
    let depth = camera.map(|at| {
        format!("const CAMERA_PARAMETER = {at}u;\n\n{}", include_str!("../simulate/depth.wgsl"))
    });
    let head =
        "fn first_contact(start: vec3f, b: vec3f, among: u32, share: f32, arrived: u32) -> Contact";
    let body = ["var first = NO_CONTACT;".to_owned()].into_iter().chain(tests).chain(bounds);
    [
        block(head, body.chain(["return first;".to_owned()])).as_str(),
        &format!("\nconst CAN_BOUNCE = {can_bounce};\n"),
        &format!("const HAS_CORNERS = {};\n\n", on_heightmap || on_sdf || depth.is_some()),
        include_str!("../simulate/collide.wgsl"),
        include_str!("../simulate/response.wgsl"),
        include_str!("../simulate/sweep.wgsl"),
        if on_heightmap { include_str!("../simulate/heightmap.wgsl") } else { "" },
        if on_sdf { include_str!("../simulate/sdf_contact.wgsl") } else { "" },
        if on_solids { include_str!("../simulate/solids.wgsl") } else { "" },
        depth.as_deref().unwrap_or_default(),
    ]
    .concat()
}

/// Of a collider or `bounds`. A dynamic one's parameters begin at `first`.
fn sweep(effect: &Effect, layer: &Layer, modifier: &Modifier, first: usize) -> Option<Sweep> {
    use Modifier as M;
    let anchor = Anchor::of(
        layer,
        match *modifier {
            M::PlaneCollision(m::PlaneCollision { space, .. })
            | M::SphereCollision(m::SphereCollision { space, .. })
            | M::BoxCollision(m::BoxCollision { space, .. })
            | M::CapsuleCollision(m::CapsuleCollision { space, .. })
            | M::Bounds(m::Bounds { space, .. }) => space,
            M::SdfCollision(_) | M::SdfStick(_) => effect.sdf_space,
            _ => Space::World,
        },
    );
    let is_dynamic = dynamic_quads(modifier) > 0;
    let parameter = |nth: usize, part: &str| format!("parameter({}u){part}", first + nth);
    let given = |nth, part, fixed: String| if is_dynamic { parameter(nth, part) } else { fixed };
    // Where the particle starts, from where the emitter was then.
    let start =
        anchor.own_point(&format!("(emitter.origin - {} * share)", anchor.travel()), "start");
    let (mut own_drift, mut moving_radius) = (String::new(), "0.0".to_owned());
    let hit = match modifier {
        M::PlaneCollision(it) => {
            let normal = anchor.direction(&it.normal.normalize().wgsl());
            format!("sweep_plane(a, b, {}, {normal})", anchor.point(&it.center.wgsl()))
        }
        M::SphereCollision(it) => {
            let radius = anchor.length(&given(0, ".w", it.radius.wgsl()));
            if is_dynamic || anchor == Anchor::Origin {
                moving_radius.clone_from(&radius);
            }
            own_drift = parameter(1, ".xyz");
            format!(
                "sweep_sphere(a, b, {}, {radius})",
                anchor.point(&given(0, ".xyz", it.center.wgsl()))
            )
        }
        M::BoxCollision(it) => {
            let center = given(0, ".xyz", it.center.wgsl());
            let axes = [0, 1, 2].map(|axis| {
                anchor.direction(&given(1 + axis, ".xyz", (it.turn() * Vec3::AXES[axis]).wgsl()))
            });
            let half = [0, 1, 2].map(|axis| given(1 + axis, ".w", it.half_extents[axis].wgsl()));
            let half = anchor.length(&format!("vec3f({})", half.join(", ")));
            own_drift = format!(
                "box_drift({start} - {center}, {}, {})",
                parameter(4, ".xyz"),
                parameter(5, "")
            );
            format!(
                "sweep_box(a, b, {}, mat3x3f({}), {half})",
                anchor.point(&center),
                axes.join(", ")
            )
        }
        M::CapsuleCollision(it) => {
            let ends = [given(0, ".xyz", it.start.wgsl()), given(1, ".xyz", it.end.wgsl())];
            let radius = anchor.length(&given(0, ".w", it.radius.wgsl()));
            let travels = [2, 3].map(|nth| parameter(nth, ".xyz")).join(", ");
            own_drift = format!("capsule_drift({start}, {}, {travels})", ends.join(", "));
            format!(
                "sweep_capsule(a, b, {}, {radius})",
                ends.map(|end| anchor.point(&end)).join(", ")
            )
        }
        M::DepthCollision(it) => format!("sweep_depth(a, b, {})", it.thickness.wgsl()),
        M::HeightmapCollision(_) => "sweep_heightmap(a, b)".to_owned(),
        M::SdfCollision(_) => format!("sweep_sdf(a, b, {}, 0.0, false)", sdf::origin(effect)),
        M::SdfStick(it) => {
            format!(
                "sweep_sdf(a, b, {}, {}, true)",
                sdf::origin(effect),
                anchor.length(&it.threshold.wgsl())
            )
        }
        M::Bounds(m::Bounds { min, max, .. }) if anchor == Anchor::Axes => {
            let ends = ["a", "b"].map(|end| anchor.own_point("emitter.origin", end)).join(", ");
            format!("hit_at(a, b, sweep_out_of_box({ends}, {}, {}).t)", min.wgsl(), max.wgsl())
        }
        M::Bounds(m::Bounds { min, max, .. }) => {
            format!(
                "sweep_out_of_box(a, b, {}, {})",
                anchor.point(&min.wgsl()),
                anchor.point(&max.wgsl())
            )
        }
        _ => return None,
    };
    let drift = match is_dynamic {
        true => format!("({} + {})", anchor.travel(), anchor.vector(&own_drift)),
        false => anchor.travel().to_owned(),
    };
    Some(Sweep { hit, drift, radius: moving_radius })
}
