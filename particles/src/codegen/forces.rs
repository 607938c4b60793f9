//! The forces, in terms of `motion.wgsl`.

use glam::{DVec3, Vec3};

use super::anchor::Anchor;
use super::layout::{Asset, EffectLayout};
use super::sdf;
use super::source::either;
use super::text::Literal;
use crate::effect::{Effect, Layer, Modifier, Space, modifier as m};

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

/// One modifier of a layer, as a force.
pub(super) struct Force<'a> {
    pub effect: &'a Effect,
    pub layout: &'a EffectLayout,
    pub layer: &'a Layer,
    pub modifier: &'a Modifier,
    /// The parameter of its phase, if it has one.
    pub phase: usize,
    /// Where the emitter is while the particle is at `p.position`.
    pub origin: &'a str,
}

impl Force<'_> {
    /// The acceleration, if it is the same everywhere.
    pub fn even_acceleration(&self) -> Option<String> {
        use Modifier as M;
        let (own, phase) = (Anchor::of_layer(self.layer), self.phase);
        Some(match *self.modifier {
            M::Gravity(m::Gravity { strength }) => {
                own.length(&Vec3::new(0.0, -strength, 0.0).wgsl())
            }
            M::Force(m::Force { direction, strength }) => {
                own.vector(&(direction.normalize() * strength).wgsl())
            }
            M::SwirlForce(m::SwirlForce { strength, .. }) => {
                own.vector(&format!("swirl(phase({phase}u)) * {}", strength.wgsl()))
            }
            M::Wind(m::Wind { direction, strength, turbulence, .. }) => own.length(&format!(
                "{} * mix(1.0, gust(phase({phase}u)), {})",
                (direction.normalize() * strength).wgsl(),
                turbulence.wgsl()
            )),
            _ => return None,
        })
    }

    /// The acceleration, if it varies with place alone.
    pub fn field_acceleration(&self) -> Option<String> {
        use Modifier as M;
        let Self { layer, phase, origin, .. } = *self;
        let own = Anchor::of_layer(layer);
        let anchor = |space| Anchor::of(layer, space);
        let in_noise = |scale: f32| {
            format!(
                "drifted({} * {}, phase({phase}u))",
                own.own_point(origin, "p.position"),
                scale.wgsl()
            )
        };
        let offset_from = |point: Vec3, space| {
            format!("p.position - {}", anchor(space).point_from(origin, &point.wgsl()))
        };
        let (field, strength) = match *self.modifier {
            M::Vortex(m::Vortex { strength, axis }) => (
                format!(
                    "cross(p.position - {origin}, {})",
                    own.direction(&axis.normalize().wgsl())
                ),
                strength,
            ),
            M::CurlNoise(m::CurlNoise { scale, strength, octaves, .. }) => (
                own.vector(&format!("curl_octaves({}, {})", in_noise(scale), octaves.wgsl())),
                strength,
            ),
            M::Noise(m::Noise { scale, strength, .. }) => {
                (own.vector(&format!("noise_at({})", in_noise(scale))), strength)
            }
            M::Attractor(m::Attractor { position, strength, radius, space }) => {
                let (offset, radius) =
                    (offset_from(position, space), anchor(space).length(&radius.wgsl()));
                (anchor(space).length(&format!("attraction({offset}, {radius})")), strength)
            }
            M::RadialForce(m::RadialForce { center, strength, space }) => (
                anchor(space).length(&format!("unit_or({}, vec3f())", offset_from(center, space))),
                strength,
            ),
            M::ForceField(m::ForceField { ref grid, strength, space }) => {
                let grid = self.layout.asset(&Asset::ForceGrid(grid.clone()));
                let point = anchor(space).own_point(origin, "p.position");
                (anchor(space).vector(&format!("force_grid({grid}, {point})")), strength)
            }
            _ => return None,
        };
        Some(format!("{field} * {}", strength.wgsl()))
    }

    /// The code of any force.
    pub fn code(&self) -> Option<String> {
        use Modifier as M;
        if let Some(acceleration) = self.even_acceleration() {
            return Some(format!("push_evenly({acceleration});"));
        }
        Some(match *self.modifier {
            M::Drag(m::Drag { coefficient }) => format!("drag({});", coefficient.wgsl()),
            // Nothing orbits a force that pushes away, so it can have the even forces' head start.
            M::RadialForce(m::RadialForce { strength, .. }) => {
                let field = self.field_acceleration()?;
                let [outwards, inwards] =
                    ["push_evenly", "push"].map(|verb| format!("{verb}({field});"));
                let editable =
                    format!("if {} > 0.0 {{ {outwards} }} else {{ {inwards} }}", strength.wgsl());
                either(if strength > 0.0 { &outwards } else { &inwards }, &editable)
            }
            M::SpeedLimit(m::SpeedLimit { max }) => {
                format!("clamp_speed({});", Anchor::of_layer(self.layer).length(&max.wgsl()))
            }
            M::SdfAttractor(m::SdfAttractor { strength, offset }) => {
                let space = self.effect.sdf_space;
                let origin =
                    if space == Space::Emitter { self.origin } else { sdf::origin(self.effect) };
                let offset = Anchor::of(self.layer, space).length(&offset.wgsl());
                format!("attract_to_sdf(p.position - {origin}, {}, {offset});", strength.wgsl())
            }
            _ => format!("push({});", self.field_acceleration()?),
        })
    }
}
