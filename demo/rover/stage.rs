//! What is drawn: the rover, its dust and tracks, the weather and the minimap.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_8};

use anyhow::Result;
use demo::{Compositor, Land, Minimap, TerrainDraws, TyreTracks};
use glam::{DAffine3, Mat4, Vec3, vec3, vec4};
use particles::EmitterHandle;
use physics_bridge::VehicleState;
use render_deferred::{AlphaMode, Assets, Draw, Light, MeshData, Scene, TimeOfDay};

use crate::course::GATE;
use crate::{HULL, WHEEL, nature};

const LAMPS: [Vec3; 2] = [vec3(-0.6, 0.1, -1.82), vec3(0.6, 0.1, -1.82)];
const PIPE: Vec3 = vec3(0.7, 0.7, 1.55);
const PAINT: Vec3 = vec3(0.6, 0.13, 0.02);
const BEACON: Vec3 = vec3(0.1, 0.7, 1.0);

pub struct Stage {
    pub gpu: Compositor,
    pub terrain: TerrainDraws,
    pub map: Minimap,
    pub scene: Scene,
    pub hours: f32,
    /// The hull, the lamps, the windscreen, a wheel and a checkpoint.
    props: [Draw; 5],
    emitters: [EmitterHandle; 2],
    tracks: TyreTracks,
}

impl Stage {
    pub fn new(mut gpu: Compositor, terrain: TerrainDraws, hours: f32) -> Result<Self> {
        let dust = gpu.add_emitter(include_str!("../assets/dust.json"))?;
        let flame = gpu.add_emitter(include_str!("../assets/exhaust.json"))?;
        let tracks = TyreTracks::new(&mut gpu.decals, 0.45, vec4(0.06, 0.045, 0.025, 0.8))?;
        let map = Minimap::new(&gpu.renderer, 400.0, [PAINT * 1.6, BEACON])?;
        let (props, mut scene) = (props(gpu.renderer.assets())?, Scene::default());
        scene.ground = nature::ground();
        (scene.environment.clouds, scene.environment.wind) = (0.3, vec3(4.0, 0.0, 2.0));
        Ok(Self { gpu, terrain, map, scene, hours, props, emitters: [dust, flame], tracks })
    }

    /// Everything that remembers a world position must hear that the origin has moved.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        self.tracks.rebase(new_from_old);
        self.map.renderer.rebase(new_from_old)?;
        self.gpu.rebase(new_from_old)
    }

    pub fn follow(&mut self, rover: &VehicleState, throttle: f32) -> Result<()> {
        let rear = &rover.wheels[2..];
        let dust = rear[0].contact.map_or(0.0, |it| rover.speed.abs() + 3.0 * it.skid);
        let sources = [(vec3(0.0, -0.7, 1.6), dust), (PIPE, 0.15 + throttle.abs())];
        for (emitter, (place, rate)) in self.emitters.into_iter().zip(sources) {
            let mut emitter = self.gpu.particles.emitter_mut(emitter)?;
            emitter.set_transform(rover.pose.to_mat4() * Mat4::from_translation(place))?;
            emitter.set_rate_scale(rate)?;
        }
        self.tracks.follow(&mut self.gpu.decals, rear)
    }

    /// Fills the scene's lists.
    pub fn compose(&mut self, land: &mut Land, cast: Option<&(VehicleState, Vec3)>) -> Result<()> {
        let Scene { camera, environment: sky, draws, instances, lights, delta_time, .. } =
            &mut self.scene;
        let eye = demo::place_sky(sky, &land.frame, camera.position);
        sky.set_time_of_day(&TimeOfDay::new(self.hours, eye.lat as f32));
        let is_dusk = sky.sun.direction.y < 0.1;
        (sky.fog.density, sky.fog.altitude) = (if is_dusk { 2e-4 } else { 2e-5 }, sky.altitude);
        self.terrain.blend(*delta_time);
        self.terrain.refresh(&mut land.scene, &land.frame, draws)?;
        self.terrain.instances().clone_into(instances);
        let Some((rover, checkpoint)) = cast else { return Ok(()) };

        let [body @ .., wheel, gate] = &self.props;
        draws.extend(body.iter().map(|part| part.at(rover.pose.to_mat4()).moving(0)));
        draws.extend(rover.wheels.iter().map(|it| wheel.at(it.pose.to_mat4()).moving(0)));
        draws.push_mut(gate.at(Mat4::from_translation(*checkpoint))).casts_shadow = false;
        let headlight = |lamp: Vec3| {
            let place = rover.pose.transform_point(lamp - Vec3::Z * 0.1);
            let light = Light::point(place, vec3(300.0, 260.0, 190.0), 90.0);
            light.spot(rover.forward, 0.1, 0.5).with_shadow().with_beam(25.0)
        };
        *lights = if is_dusk { LAMPS.map(headlight).into() } else { Vec::new() };
        Ok(())
    }
}

fn props(assets: &Assets) -> Result<[Draw; 5]> {
    let (cube, rod) = (&MeshData::cuboid(Vec3::ONE), &MeshData::cylinder(0.5, 1.0, 24));
    let at = |place, size| Mat4::from_translation(place) * Mat4::from_scale(size);
    let (dark, pale, sized) = (Vec3::splat(0.025), Vec3::splat(0.5), Mat4::from_scale);
    let mut hull = vec![(cube, sized(HULL), PAINT)];
    hull.push((cube, at(vec3(0.0, 1.2, 0.3), vec3(1.7, 0.07, 1.6)), pale));
    hull.push((rod, at(PIPE - Vec3::Y * 0.2, vec3(0.13, 0.4, 0.13)), dark));
    for side in [-1.0, 1.0] {
        let post = |z| (rod, at(vec3(0.78 * side, 0.75, z), vec3(0.08, 0.9, 0.08)), dark);
        let seat = (cube, at(vec3(0.4 * side, 0.5, 0.7), vec3(0.5, 0.4, 0.16)), dark);
        let bumper = (cube, at(vec3(0.0, -0.25, 1.8 * side), vec3(1.9, 0.2, 0.2)), dark);
        hull.extend([post(-0.4), post(1.0), seat, bumper]);
    }
    let disc =
        |across, width| Mat4::from_rotation_z(FRAC_PI_2) * sized(vec3(across, width, across));
    let lug = |nth: u8| {
        Mat4::from_rotation_x(FRAC_PI_8 * f32::from(nth)) * sized(vec3(0.4, 2.0 * WHEEL, 0.1))
    };
    let mut wheel = vec![(rod, disc(1.9 * WHEEL, 0.38), dark), (rod, disc(0.45, 0.42), pale)];
    wheel.extend((0..8).map(|nth| (cube, lug(nth), dark)));
    let lamps = LAMPS.map(|lamp| (cube, at(lamp, vec3(0.3, 0.16, 0.05)), Vec3::ONE));
    let pane = (cube, at(vec3(0.0, 0.75, -0.42), vec3(1.5, 0.85, 0.02)), vec3(0.3, 0.5, 0.55));
    Ok([
        assets.prop(&hull, |it| it.roughness = 0.45)?,
        assets.prop(&lamps, |it| it.emissive = Vec3::splat(2.0))?,
        assets.prop(&[pane], |it| {
            (it.alpha_mode, it.base_color.w, it.roughness) = (AlphaMode::Glass, 0.2, 0.05)
        })?,
        assets.prop(&wheel, |_| {})?,
        assets.prop(&[(rod, sized(vec3(2.0 * GATE, 30.0, 2.0 * GATE)), BEACON)], |it| {
            (it.alpha_mode, it.base_color.w, it.emissive) = (AlphaMode::Blend, 0.25, BEACON * 0.08);
        })?,
    ])
}
