//! Adding, steering and reading characters.

use glam::Vec3;
use rapier3d::prelude::RigidBodyBuilder;

use super::PhysicsWorld;
use crate::body::{Kind, Walker};
use crate::error::{Error, Result, finite, positive, require};
use crate::limits;
use crate::{BodyHandle, Character, CharacterState};

impl PhysicsWorld {
    /// Adds a character with its feet at `feet`, or on the ground if that is higher.
    pub fn add_character(
        &mut self,
        character: Character,
        feet: Vec3,
        facing: Vec3,
    ) -> Result<BodyHandle> {
        character.validate()?;
        finite("feet", feet)?;
        let facing = self.heading(facing)?;
        let mut walker = Walker::new(character, facing);
        let center = self.stand(walker.place(feet, facing, self.up()), feet, &character);
        finite("feet", center)?;
        let rigid = RigidBodyBuilder::dynamic().lock_rotations();
        let kind = Kind::Character(walker);
        self.add_sphere(kind, rigid, character.collider(), character.radius, center)
    }

    /// Puts a character's feet somewhere else, facing this way, as [`Self::teleport`] does.
    pub fn place_character(&mut self, body: BodyHandle, feet: Vec3, facing: Vec3) -> Result<()> {
        finite("feet", feet)?;
        let (facing, up) = (self.heading(facing)?, self.up());
        let character = self.walker(body)?.settings;
        let center = Walker::new(character, facing).place(feet, facing, up);
        let center = self.stand(center, feet, &character);
        finite("feet", center)?;
        let assembly = self.movable_assembly(body, center)?;
        self.walker(body)?.place(feet, facing, up);
        self.place(&assembly, center);
        Ok(())
    }

    /// Sets the velocity that a character tries to keep, until it is next set. Only the horizontal
    /// part counts, and it is relative to what the character stands on. It turns to face along it.
    pub fn steer(&mut self, body: BodyHandle, velocity: Vec3) -> Result<()> {
        finite("velocity", velocity)?;
        self.walker(body).map(|walker| walker.steer(velocity))
    }

    /// Turns a character on the spot, at its turn rate. Steering overrides it.
    pub fn face(&mut self, body: BodyHandle, facing: Vec3) -> Result<()> {
        let facing = self.heading(facing)?;
        self.walker(body).map(|walker| walker.face(facing))
    }

    /// Makes a grounded character leave the ground at `speed` m/s. Returns whether it will: one
    /// that is in the air, pinned or held does not.
    pub fn jump(&mut self, body: BodyHandle, speed: f32) -> Result<bool> {
        positive("speed", speed)?;
        limits::speed("speed", speed)?;
        let free = !self.find(body)?.0.is_frozen();
        self.walker(body).map(|walker| free && walker.jump(speed))
    }

    /// A character's feet, facing and footing.
    pub fn character(&self, handle: BodyHandle) -> Result<CharacterState> {
        let (body, rigid) = self.find(handle)?;
        let Kind::Character(walker) = &body.kind else { return Err(Error::NotACharacter(handle)) };
        let blend = self.clock.blend();
        Ok(walker.state(body.pose(rigid, blend).translation, rigid.linvel(), self.up(), blend))
    }

    fn walker(&mut self, handle: BodyHandle) -> Result<&mut Walker> {
        match &mut self.find_mut(handle)?.0.kind {
            Kind::Character(walker) => Ok(walker),
            _ => Err(Error::NotACharacter(handle)),
        }
    }

    pub(super) fn heading(&self, facing: Vec3) -> Result<Vec3> {
        let level = facing.normalize_or_zero().reject_from_normalized(self.up());
        require(level.length() > 1e-3, "facing", "finite and not vertical or zero", facing)?;
        Ok(level.normalize())
    }

    /// Feet put on a slope facing downhill would leave the sphere ahead of them in the air.
    fn stand(&self, center: Vec3, feet: Vec3, character: &Character) -> Vec3 {
        let standing = self.ground_at(feet).is_some_and(|hit| hit.distance < 0.05);
        let reach = character.radius + character.forward_offset * character.max_slope.tan();
        let resting = self.resting_position(center, character.radius);
        resting.filter(|resting| standing && resting.distance(center) < reach).unwrap_or(center)
    }
}
