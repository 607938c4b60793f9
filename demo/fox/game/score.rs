//! What the report counts. Nothing here changes the game. `docs/demo.md` says what each key means.

use anyhow::{Context, Result};
use glam::Vec3;
use physics_bridge::Activity;
use serde_json::{Value, json};

use super::stage::Counts;
use super::world::{Ball, Cast, Events, Fox, UNDERFOOT, World};

#[derive(Debug, Default)]
pub struct Score {
    /// Metres that the fox has covered.
    pub distance: f64,
    /// The least so far, of the fox and of the ball.
    pub clearances: [Option<f32>; 2],
    /// How many times the fox has come into contact with the free ball.
    pub pushes: u32,
    /// How many times it has leapt.
    pub jumps: u32,
    /// How often the gate has let the ball go.
    pub releases: u32,
    /// How often the anchor has moved.
    pub reanchors: u32,
    /// How often a body sank into fully loaded ground. Physics lifts it out within the step, so its
    /// clearance does not show that.
    pub sinkings: u32,
}

impl Score {
    /// [`World::step`], counted.
    pub fn watch_step(&mut self, world: &mut World, velocity: Vec3, dt: f32) -> Result<Events> {
        let bodies = world.cast.iter().flat_map(|cast| [cast.fox.body, cast.ball.body]);
        let before = bodies.map(|body| Ok((body, world.land.physics.body(body)?)));
        let before: Vec<_> = before.collect::<Result<_>>()?;
        let events = world.step(velocity, dt)?;
        self.releases += u32::from(events.released);
        self.reanchors += u32::from(events.rebase.is_some());
        let Some(Cast { fox, ball, .. }) = &world.cast else { return Ok(events) };

        let physics = &world.land.physics;
        self.distance += f64::from(fox.state(physics)?.speed * dt);
        if ball.state(physics)?.activity != Activity::Pinned {
            let contacts = physics.contact_events().iter();
            self.pushes +=
                contacts.filter(|e| e.started_between(fox.body, ball.body)).count() as u32;
        }
        for ((body, before), least) in before.into_iter().zip(&mut self.clearances) {
            let now = physics.body(body)?;
            // A body that waits for its ground has no clearance to speak of.
            if !matches!(now.activity, Activity::Held | Activity::Pinned) {
                *least = least.iter().copied().chain(physics.clearance(body)?).reduce(f32::min);
            }
            // A pinned ball is set on its ground, and a body steps up onto a coarse neighbour that
            // stands higher.
            let was_lifted = now.lifts > before.lifts && before.activity != Activity::Pinned;
            self.sinkings +=
                u32::from(was_lifted && world.land.is_settled(now.position, UNDERFOOT));
        }
        Ok(events)
    }

    pub fn report(
        &self,
        world: &World,
        counts: &Counts,
        [plants, rocks]: [usize; 2],
        loaded_after_s: Option<f64>,
    ) -> Result<Value> {
        let (physics, frame) = (&world.land.physics, &world.land.frame);
        let cast =
            world.cast.as_ref().context("the world had not loaded, so there is no report")?;
        let (fox, ball) = (physics.body(cast.fox.body)?, physics.body(cast.ball.body)?);
        let (fox_at, ball_at) = (frame.to_geodetic(fox.position), frame.to_geodetic(ball.position));
        let in_datum =
            |at: geo_terrain::Geodetic| at.height - world.land.scene.datum_height(at.lon, at.lat);
        let Counts { drops, splashes, .. } = counts;
        Ok(json!({
            "gate": {
                "releases": self.releases, "waited_s": world.gate.waited(), "wall_s": loaded_after_s,
            },
            "fox": {
                "lon": fox_at.lon, "lat": fox_at.lat, "height_m": in_datum(fox_at) - f64::from(Fox::RADIUS),
                "distance_m": self.distance, "jumps": self.jumps,
                "min_clearance_m": self.clearances[0], "rescues": fox.rescues,
            },
            "ball": {
                "lon": ball_at.lon, "lat": ball_at.lat, "height_m": in_datum(ball_at) - f64::from(Ball::RADIUS),
                "descent_m": cast.ball.home.height - ball_at.height,
                "moved_m": frame.to_world(cast.ball.home).distance(ball.position),
                "pushes": self.pushes,
                "min_clearance_m": self.clearances[1], "rescues": ball.rescues,
            },
            "rain": {
                "alive": drops.alive, "ground_hits": drops.contacts[0], "ball_hits": drops.contacts[1],
                "depth_hits": drops.contacts[2], "splashes": splashes.born, "dropped": drops.dropped + splashes.dropped,
            },
            "scatter": { "plants": plants, "rocks": rocks },
            "foot_splashes": counts.foot_splashes,
            "ripples": counts.ripples,
            "reanchors": self.reanchors,
            "sinkings": self.sinkings,
        }))
    }
}
