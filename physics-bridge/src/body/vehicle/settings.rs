//! What the host sets and reads of a vehicle.

use glam::{Vec3, vec3};
use rapier3d::math::Pose;
use rapier3d::prelude::{Collider, ColliderBuilder, MassProperties};

use crate::Touched;
use crate::error::{Result, finite, not_negative, positive, radius, require};
use crate::limits;

const MOST_WHEELS: usize = 32;

/// One of a [`Vehicle`]'s wheels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// Its hub, from the hull's centre, when it bears an even share of the weight.
    pub position: Vec3,
    /// In metres, from 0.01.
    pub radius: f32,
    /// Whether it turns with the steering. Default: false.
    pub steers: bool,
    /// Whether the engine drives it. Default: true.
    pub is_driven: bool,
}

impl Wheel {
    /// A driven wheel that does not steer.
    pub fn new(position: Vec3, radius: f32) -> Self {
        Self { position, radius, steers: false, is_driven: true }
    }
}

/// A box on sprung wheels. It faces -Z, with Y up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vehicle {
    /// The hull's width, height and length in metres, each from 0.03.
    pub size: Vec3,
    /// In kilograms.
    pub mass: f32,
    /// From the hull's centre. Default: at its floor.
    pub center_of_mass: Vec3,
    /// From 1 to 32. Default: four, at the hull's floor, of which the front two steer.
    pub wheels: Vec<Wheel>,
    /// Metres from a wheel's lowest to its highest. Default: its radius.
    pub travel: f32,
    /// How often it would bounce on its springs, in hertz. Default: 1.5.
    pub spring_frequency: f32,
    /// 1 is just enough to keep it from bouncing. Default: 0.6.
    pub damping: f32,
    /// The tyres' coefficient of friction. Default: 1.1.
    pub grip: f32,
    /// At full throttle on level ground, in m/s². Default: 6.
    pub acceleration: f32,
    /// With full brakes, as far as the grip allows, in m/s². Default: 10.
    pub braking: f32,
    /// In m/s. Default: 25.
    pub top_speed: f32,
    /// At full lock, in radians up to 1.2. At speed it turns no more than the grip allows. Default: 0.6.
    pub max_steer: f32,
}

impl Vehicle {
    /// A four-wheel drive.
    pub fn new(size: Vec3, mass: f32, wheel_radius: f32) -> Self {
        let wheel = |[x, z]: [f32; 2]| Wheel {
            steers: z < 0.0,
            ..Wheel::new(size * vec3(x, -0.5, z), wheel_radius)
        };
        Self {
            size,
            mass,
            center_of_mass: Vec3::NEG_Y * size.y / 2.0,
            wheels: [[-0.5, -0.35], [0.5, -0.35], [-0.5, 0.35], [0.5, 0.35]].map(wheel).into(),
            travel: wheel_radius,
            spring_frequency: 1.5,
            damping: 0.6,
            grip: 1.1,
            acceleration: 6.0,
            braking: 10.0,
            top_speed: 25.0,
            max_steer: 0.6,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        finite("size", self.size)?;
        require(self.size.min_element() >= 0.03, "size", "at least 0.03 each way", self.size)?;
        positive("mass", self.mass)?;
        finite("center_of_mass", self.center_of_mass)?;
        let count = self.wheels.len();
        require((1..=MOST_WHEELS).contains(&count), "the number of wheels", "from 1 to 32", count)?;
        for wheel in &self.wheels {
            finite("a wheel's position", wheel.position)?;
            radius("a wheel's radius", wheel.radius)?;
        }
        positive("travel", self.travel)?;
        let frequency = self.spring_frequency;
        require(
            (0.01..=100.0).contains(&frequency),
            "spring_frequency",
            "0.01 to 100 Hz",
            frequency,
        )?;
        not_negative("damping", self.damping)?;
        not_negative("grip", self.grip)?;
        not_negative("acceleration", self.acceleration)?;
        not_negative("braking", self.braking)?;
        not_negative("top_speed", self.top_speed)?;
        limits::speed("top_speed", self.top_speed)?;
        require(
            (0.0..=1.2).contains(&self.max_steer),
            "max_steer",
            "0 to 1.2 radians",
            self.max_steer,
        )
    }

    /// From the ground to the hull's centre, at rest.
    pub(crate) fn ride_height(&self) -> f32 {
        self.wheels
            .iter()
            .map(|wheel| wheel.radius - wheel.position.y)
            .fold(self.size.y / 2.0, f32::max)
    }

    /// The box from the hull's centre down to the ground, by which sensors feel the wheels. Wheel by wheel, a line on
    /// the road would be crossed twice.
    pub(crate) fn undercarriage(&self, pose: &Pose) -> Collider {
        let (half, depth) = (self.size / 2.0, self.ride_height() / 2.0);
        ColliderBuilder::cuboid(half.x, depth, half.z)
            .position(*pose * Pose::from_translation(Vec3::NEG_Y * depth))
            .build()
    }

    pub(crate) fn collider(&self) -> ColliderBuilder {
        let (half, squares) = (self.size / 2.0, self.size * self.size);
        let inertia = (squares.element_sum() - squares) * self.mass / 12.0;
        ColliderBuilder::cuboid(half.x, half.y, half.z)
            .mass_properties(MassProperties::new(self.center_of_mass, self.mass, inertia))
            .friction(0.2)
    }
}

/// Where a wheel meets what it rolls on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelContact {
    /// In the world.
    pub point: Vec3,
    /// Of the surface there.
    pub normal: Vec3,
    /// What it rolls on.
    pub on: Touched,
    /// How fast the tyre slides, in m/s.
    pub skid: f32,
}

/// A wheel, for drawing it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelState {
    /// Its hub in the world, sprung, steered and turned, with its axle along X.
    pub pose: Pose,
    /// `None` in the air.
    pub contact: Option<WheelContact>,
}

/// A vehicle, for drawing and steering it. Poses are interpolated between steps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleState {
    /// Of the hull's centre.
    pub pose: Pose,
    /// The unit vector along its nose.
    pub forward: Vec3,
    /// Along that, in m/s.
    pub speed: f32,
    /// In the order of [`Vehicle::wheels`].
    pub wheels: Vec<WheelState>,
}
