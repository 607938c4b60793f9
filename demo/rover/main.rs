//! A rover, green hills and checkpoints. `docs/your-own-game.md` walks through it.

mod course;
mod nature;
mod stage;

use anyhow::{Result, ensure};
use course::{Checkpoint, LEG, PATIENCE};
use demo::{Autopilot, Compositor, Land, TerrainDraws};
use geo_terrain::{GeoScene, Geodetic, SceneSettings};
use glam::{Vec3, vec3};
use physics_bridge::{BodyHandle, FollowCamera, Framing, Orbit, PhysicsWorld, Subject};
use physics_bridge::{Vehicle, VehicleState, bearing};
use render_deferred::{Camera, Renderer};
use serde_json::{Value, json};
use shell::{Controls, Game, Guide, Marker, Opening, Place, Profile, Quality, Weather};
use stage::Stage;

/// The hull's size and the wheels' radius, in metres.
const HULL: Vec3 = vec3(1.8, 0.6, 3.6);
const WHEEL: f32 = 0.5;

/// A rover, green hills and checkpoints, on any terrain.
#[derive(clap::Parser)]
#[command(name = "rover", bin_name = "cargo xtask rover", version)]
struct CommandLine {
    #[command(flatten)]
    shell: shell::Flags,
    /// Local solar time
    #[arg(long, value_name = "HH:MM", default_value = "16:00", value_parser = shell::hours)]
    time: f32,
}

fn main() -> std::process::ExitCode {
    shell::main::<Rover, _>(|CommandLine { shell, time }| (shell, time))
}

struct Rover {
    land: Land,
    stage: Stage,
    camera: FollowCamera,
    /// The vehicle and where it is bound, once there is ground to start on.
    cast: Option<(BodyHandle, Checkpoint)>,
    autopilot: Option<Autopilot>,
    score: Score,
}

#[derive(Default)]
struct Score {
    metres: f64,
    checkpoints: u32,
    /// How often it was set back on its wheels.
    rightings: u32,
}

impl Rover {
    /// The vehicle's state, and the checkpoint in world space.
    fn state(&self) -> Option<(VehicleState, Vec3)> {
        let (body, checkpoint) = self.cast.as_ref()?;
        Some((self.land.physics.vehicle(*body).ok()?, self.land.frame.to_world(checkpoint.place)))
    }

    fn look(&mut self, controls: &Controls, dt: f32) -> Result<()> {
        let Some((body, _)) = self.cast else { return Ok(()) };
        self.camera.orbit.adjust(controls.drag / 4.0, Controls::ZOOM.powf(controls.wheel));
        self.land.follow(&mut self.camera, Subject::of(&self.land.physics, body)?, dt)
    }

    fn lens(&self) -> Camera {
        Camera::looking_at(self.camera.eye(), self.camera.target(), Vec3::Y)
    }
}

fn chase_camera(at: Vec3, yaw: f32) -> Result<FollowCamera> {
    let mut framing = Framing::default();
    (framing.height, framing.headroom) = (1.0, 0.12);
    Ok(FollowCamera::new(Orbit::new(yaw, 12.0, 10.0), framing, Subject::new(at, Vec3::ZERO))?)
}

impl Game for Rover {
    type Flags = f32;
    const TITLE: &str = "Rover";
    const CRATE: &str = env!("CARGO_CRATE_NAME");
    const KEYS: &str = "W/S drive · A/D steer · Shift brake\nDrag look · wheel zoom";
    const HOME: Place = Place { lon: -112.1071, lat: 36.0608 };

    fn open(opening: &Opening, &hours: &f32) -> Result<Self> {
        let Opening { gpu, flags, profile, sources, at, .. } = *opening;
        let renderer = Renderer::new(&gpu.device, &gpu.queue, profile.settings())?;
        let lushness = if profile.quality == Quality::Low { 0.3 } else { 1.0 };
        let species = nature::species(renderer.assets(), lushness)?;
        let mut settings = SceneSettings::default();
        settings.triangle_budget = profile.triangles();
        settings.scatter = species.iter().map(|it| it.rule.clone()).collect();
        let mut scene = GeoScene::new(sources.terrain.clone(), sources.imagery.clone(), settings)?;
        let terrain = TerrainDraws::with_species(&mut scene, renderer.assets(), &species);
        let physics = PhysicsWorld::new(Default::default())?;
        Ok(Self {
            land: Land::new(scene, Geodetic::new(at.lon, at.lat, 0.0), physics)?
                .with_species(&species),
            stage: Stage::new(Compositor::new(&gpu.device, &gpu.queue, renderer)?, terrain, hours)?,
            camera: chase_camera(Vec3::ZERO, 0.0)?,
            cast: None,
            autopilot: flags.headless.then(Autopilot::default),
            score: Score::default(),
        })
    }

    fn stream(&mut self, size: [u32; 2]) -> Result<()> {
        let (frame, focus) = (&self.land.frame, self.camera.subject());
        let views = [
            demo::terrain_view(frame, &self.lens(), size),
            self.stage.map.view(frame, focus, size),
        ];
        self.land.stream_views(&views, &[(focus, LEG)])?;
        self.stage.terrain.follow(&mut self.land.scene);
        if self.cast.is_some() {
            return Ok(());
        }
        let Some(start) = self.land.on_ground(Vec3::ZERO) else {
            ensure!(!self.land.scene.is_idle(), "the terrain has no heights at the start");
            return Ok(());
        };
        // The first, flat tiles run far below the sea.
        self.camera = chase_camera(start.max(Vec3::ZERO), 0.0)?;
        if self.ground_is_ready()? {
            let checkpoint = Checkpoint::lay(&mut self.land, start, 0.0)?;
            let facing = (self.land.frame.to_world(checkpoint.place) - start).with_y(0.0);
            let vehicle = Vehicle::new(HULL, 900.0, WHEEL);
            self.cast = Some((self.land.physics.add_vehicle(vehicle, start, facing)?, checkpoint));
            self.camera = chase_camera(start, bearing(facing))?;
        }
        Ok(())
    }

    fn step(&mut self, controls: &Controls, dt: f32) -> Result<()> {
        let Some(((rover, goal), (body, checkpoint))) = self.state().zip(self.cast.as_mut()) else {
            return Ok(());
        };
        let (at, heading) = (rover.pose.translation, bearing(rover.forward));
        let is_parking = controls.way.y == 0.0 && rover.speed.abs() < 1.0;
        let [throttle, steer, brake] = match &mut self.autopilot {
            Some(autopilot) => autopilot.drive(&self.land, &rover, goal, dt),
            None => [controls.way.y, controls.way.x, f32::from(controls.hurry || is_parking)],
        };
        self.land.physics.drive(*body, throttle, steer, brake)?;
        self.land.advance(at, dt)?;
        let moved = self.land.physics.vehicle(*body)?;
        self.stage.follow(&moved, throttle)?;
        self.score.metres += f64::from((moved.pose.translation - at).with_y(0.0).length());
        checkpoint.age += dt;
        let is_reached = checkpoint.is_reached(self.land.physics.sensor_events());
        if is_reached || self.autopilot.is_some() && checkpoint.age > PATIENCE {
            let from = if is_reached { goal } else { at };
            self.land.physics.remove_sensor(checkpoint.sensor)?;
            *checkpoint = Checkpoint::lay(&mut self.land, from, heading)?;
            self.score.checkpoints += u32::from(is_reached);
        }
        let is_still = self.land.physics.body(*body)?.velocity.length() < 0.3;
        if is_still && (rover.pose.rotation * Vec3::Y).y < 0.2 {
            self.reset()?;
        }
        // An `f32` grows coarse far from the origin, so the origin follows the rover.
        if at.length() > Land::LEASH {
            let new_from_old = self.land.move_anchor(at)?;
            self.camera.rebase(new_from_old)?;
            self.stage.rebase(new_from_old)?;
        }
        let behind = Orbit { yaw: heading, ..self.camera.orbit };
        self.camera.orbit.approach(behind, (0.25 * rover.speed.abs() * dt).min(1.0));
        self.look(controls, dt)
    }

    fn look_around(&mut self, controls: &Controls) -> Result<()> {
        self.look(controls, 0.0)
    }

    fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        self.stage.scene.delta_time += dt;
        self.stage.gpu.simulate(encoder, dt)
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, output: &wgpu::Texture) -> Result<()> {
        let cast = self.state();
        self.stage.scene.camera = self.lens();
        self.stage.compose(&mut self.land, cast.as_ref())?;
        let Stage { gpu, map, scene, .. } = &mut self.stage;
        gpu.draw(encoder, scene, output)?;
        scene.delta_time = 0.0;
        cast.map_or(Ok(()), |(it, goal)| map.draw(encoder, scene, output, it.pose.to_mat4(), goal))
    }

    fn guide(&self) -> Result<Guide> {
        let Some((rover, goal)) = self.state() else { return Ok(Guide::default()) };
        let label = format!("Checkpoint, {:.0} m", goal.distance(rover.pose.translation));
        let text =
            format!("{:.0} km/h · {} passed", rover.speed.abs() * 3.6, self.score.checkpoints);
        let marker = Some(Marker::new(goal, label, &self.stage.gpu.renderer));
        Ok(Guide { text, offers_reset: false, marker })
    }

    fn reset(&mut self) -> Result<()> {
        let (Some((rover, goal)), Some((body, _))) = (self.state(), &self.cast) else {
            return Ok(());
        };
        self.score.rightings += 1;
        let at = rover.pose.translation;
        Ok(self.land.physics.place_vehicle(*body, at, (goal - at).with_y(0.0))?)
    }

    fn report(&mut self, _: Option<f64>) -> Result<Value> {
        let body = self.cast.as_ref().map(|(body, _)| self.land.physics.body(*body)).transpose()?;
        let Score { metres, checkpoints, rightings } = self.score;
        let rescues = rightings + body.map_or(0, |it| it.rescues);
        Ok(json!({ "distance_m": metres, "checkpoints": checkpoints, "rescues": rescues }))
    }

    fn set_profile(&mut self, profile: &Profile) -> Result<()> {
        self.land.scene.set_triangle_budget(profile.triangles())?;
        Ok(self.renderer().set_settings(profile.settings())?)
    }

    fn scene(&self) -> &GeoScene {
        &self.land.scene
    }

    fn renderer(&mut self) -> &mut Renderer {
        &mut self.stage.gpu.renderer
    }

    fn ground_is_ready(&self) -> Result<bool> {
        let radius = if self.cast.is_some() { 15.0 } else { LEG };
        Ok(self.land.is_settled(self.camera.subject(), radius))
    }

    fn has_ground(&self) -> bool {
        self.cast.is_some() || self.land.on_ground(Vec3::ZERO).is_some()
    }

    fn is_playing(&self) -> bool {
        self.cast.is_some()
    }

    fn weather(&self) -> Weather {
        Weather { hours: self.stage.hours, rain: None, flashes: None }
    }

    fn set_weather(&mut self, weather: Weather) -> Result<()> {
        self.stage.hours = weather.hours;
        Ok(())
    }

    fn flags_elsewhere(&self) -> f32 {
        self.stage.hours
    }

    fn view_flags(&self) -> Option<Vec<(&'static str, Option<String>)>> {
        let Geodetic { lon, lat, .. } = self.land.frame.to_geodetic(self.camera.subject());
        let time = shell::clock_time(self.stage.hours);
        Some(vec![("at", Some(format!("{lon:.6},{lat:.6}"))), ("time", Some(time))])
    }
}
