//! The forces, in terms of `motion.wgsl`.

use glam::{DVec3, Vec3};

use super::sdf;
use super::text::Literal;
use crate::effect::{Effect, Modifier, Space, modifier as m};

/// A noise field slides this way with time: along no axis, so that it does not repeat soon.
const NOISE_DRIFT: DVec3 = DVec3::new(0.53, 0.71, 0.46);

/// For a modifier that time drives, its cycles a second. The CPU multiplies them by the time in
/// `f64`, and the shader gets the product as a `Phase`.
pub(super) fn frequency(modifier: &Modifier) -> Option<DVec3> {
    use Modifier as M;
    Some(match *modifier {
        M::SwirlForce(m::SwirlForce { speed, .. }) => {
            DVec3::X * f64::from(speed) / std::f64::consts::TAU
        }
        M::Wind(m::Wind { frequency, .. }) => DVec3::X * f64::from(frequency),
        M::CurlNoise(m::CurlNoise { time_scale, .. }) | M::Noise(m::Noise { time_scale, .. }) => {
            NOISE_DRIFT * f64::from(time_scale)
        }
        _ => return None,
    })
}

/// The acceleration of a force that is the same everywhere. `phase` is its parameter.
pub(super) fn even_acceleration(modifier: &Modifier, phase: usize) -> Option<String> {
    use Modifier as M;
    Some(match *modifier {
        M::Gravity(m::Gravity { strength }) => Vec3::new(0.0, -strength, 0.0).wgsl(),
        M::Force(m::Force { direction, strength }) => (direction.normalize() * strength).wgsl(),
        M::SwirlForce(m::SwirlForce { strength, .. }) => {
            format!("swirl(phase({phase}u)) * {}", strength.wgsl())
        }
        M::Wind(m::Wind { direction, strength, turbulence, .. }) => format!(
            "{} * mix(1.0, gust(phase({phase}u)), {})",
            (direction.normalize() * strength).wgsl(),
            turbulence.wgsl()
        ),
        _ => return None,
    })
}

/// The acceleration of a force that varies with place alone. `origin` is where the emitter is while
/// the particle is at `p.position`.
pub(super) fn field_acceleration(
    modifier: &Modifier,
    phase: usize,
    origin: &str,
) -> Option<String> {
    use Modifier as M;
    let in_field = |scale: f32| format!("drifted(p.position * {}, phase({phase}u))", scale.wgsl());
    let offset_from = |point: Vec3, space| match space {
        Space::World => format!("p.position - {}", point.wgsl()),
        Space::Emitter => format!("p.position - ({origin} + {})", point.wgsl()),
    };
    let (direction, strength) = match *modifier {
        M::Vortex(m::Vortex { strength }) => (format!("around_y(p.position - {origin})"), strength),
        M::CurlNoise(m::CurlNoise { scale, strength, octaves, .. }) => {
            (format!("curl_octaves({}, {octaves}u)", in_field(scale)), strength)
        }
        M::Noise(m::Noise { scale, strength, .. }) => {
            (format!("noise_at({})", in_field(scale)), strength)
        }
        M::Attractor(m::Attractor { position, strength, radius, space }) => {
            (format!("attraction({}, {})", offset_from(position, space), radius.wgsl()), strength)
        }
        M::RadialForce(m::RadialForce { center, strength, space }) => {
            (format!("unit_or({}, vec3f())", offset_from(center, space)), strength)
        }
        _ => return None,
    };
    Some(format!("{direction} * {}", strength.wgsl()))
}

/// The code of any force.
pub(super) fn force(
    modifier: &Modifier,
    effect: &Effect,
    phase: usize,
    origin: &str,
) -> Option<String> {
    use Modifier as M;
    if let Some(acceleration) = even_acceleration(modifier, phase) {
        return Some(format!("push_evenly({acceleration});"));
    }
    Some(match *modifier {
        M::Drag(m::Drag { coefficient }) => format!("drag({});", coefficient.wgsl()),
        // Nothing orbits a force that pushes away, so it can have the even forces' head start.
        M::RadialForce(m::RadialForce { strength, .. }) if strength > 0.0 => {
            format!("push_evenly({});", field_acceleration(modifier, phase, origin)?)
        }
        M::SpeedLimit(m::SpeedLimit { max }) => format!("clamp_speed({});", max.wgsl()),
        M::SdfAttractor(m::SdfAttractor { strength, offset }) => {
            let origin =
                if effect.sdf_space == Space::Emitter { origin } else { sdf::origin(effect) };
            let (strength, offset) = (strength.wgsl(), offset.wgsl());
            format!("attract_to_sdf(p.position - {origin}, {strength}, {offset});")
        }
        _ => format!("push({});", field_acceleration(modifier, phase, origin)?),
    })
}
