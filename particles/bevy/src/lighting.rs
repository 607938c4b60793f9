//! Bevy's lights and fog, in the library's terms: what a white matte surface shows.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::light::{AmbientLight, DirectionalLight, GlobalAmbientLight, PointLight, SpotLight};
#[cfg(feature = "pbr")]
use bevy::pbr::{DistanceFog, FogFalloff};
use bevy::prelude::*;
use particles::{Light, Shadow, View};

/// A lit particle goes over all its view's point and spot lights, so a view gets only so many, the nearest.
const MOST_LIGHTS: usize = 64;
/// The share of ambient light that Bevy's white matte surface shows: its environment BRDF at full roughness.
const AMBIENT_SHOWN: f32 = 0.452;

#[cfg(not(feature = "pbr"))]
#[derive(Component, Clone)]
pub(crate) enum DistanceFog {}

/// Before exposure.
#[derive(Default)]
pub(crate) struct Lighting {
    distant: Vec<Sun>,
    local: Vec<(RenderLayers, Light)>,
    /// By the camera's entity in the main world.
    cameras: EntityHashMap<Surroundings>,
}

struct Sun {
    entity: Entity,
    layers: RenderLayers,
    towards: Vec3,
    light: Vec3,
}

struct Surroundings {
    layers: RenderLayers,
    ambient: Vec3,
    fog: Option<DistanceFog>,
    /// By the directional light's entity in the main world.
    shadows: EntityHashMap<Shadow>,
}

type Lights<'w, 's, T> = Query<
    'w,
    's,
    (
        Entity,
        &'static T,
        &'static GlobalTransform,
        &'static InheritedVisibility,
        Option<&'static RenderLayers>,
    ),
>;
type CameraParts<'a> = (
    Entity,
    &'a Camera,
    Option<&'a RenderLayers>,
    Option<&'a AmbientLight>,
    Option<&'a DistanceFog>,
);

fn shining<'a, T: Component>(
    lights: &'a Lights<T>,
) -> impl Iterator<Item = (Entity, &'a T, &'a GlobalTransform, RenderLayers)> {
    let visible = lights.iter().filter(|light| light.3.get());
    visible.map(|(entity, light, place, _, layers)| {
        (entity, light, place, layers.cloned().unwrap_or_default())
    })
}

fn linear(color: Color) -> Vec3 {
    color.to_linear().to_vec3().max(Vec3::ZERO)
}

/// Bevy spreads a light's lumens over the whole sphere, a spot light's too.
fn bulb(place: &GlobalTransform, color: Color, lumens: f32, range: f32, radius: f32) -> Light {
    let intensity = linear(color) * lumens.max(0.0) / (4.0 * PI * PI);
    let mut light = Light::point(place.translation(), intensity, range.max(0.0));
    light.radius = light.radius.max(radius);
    light
}

pub(crate) fn gather(
    InMut(lighting): InMut<Lighting>,
    (distant, points, spots): (Lights<DirectionalLight>, Lights<PointLight>, Lights<SpotLight>),
    cameras: Query<CameraParts>,
    ambient: Option<Res<GlobalAmbientLight>>,
) {
    lighting.distant = Vec::from_iter(shining(&distant).map(|(entity, light, place, layers)| {
        let light = linear(light.color) * light.illuminance.max(0.0) / PI;
        Sun { entity, layers, towards: place.back().into(), light }
    }));
    let points = shining(&points).map(|(_, light, place, layers)| {
        (layers, bulb(place, light.color, light.intensity, light.range, light.radius))
    });
    let spots = shining(&spots).map(|(_, light, place, layers)| {
        let outer = light.outer_angle.clamp(0.0, FRAC_PI_2);
        let all_round = bulb(place, light.color, light.intensity, light.range, light.radius);
        (layers, all_round.spot(place.forward().into(), light.inner_angle.clamp(0.0, outer), outer))
    });
    lighting.local = points.chain(spots).collect();

    let everywhere = ambient.map_or(Vec3::ZERO, |light| linear(light.color) * light.brightness);
    let active = cameras.iter().filter(|camera| camera.1.is_active);
    lighting.cameras = EntityHashMap::from_iter(active.map(|(entity, _, layers, ambient, fog)| {
        let ambient = ambient
            .map_or(everywhere, |light| linear(light.color) * light.brightness)
            .max(Vec3::ZERO);
        (
            entity,
            Surroundings {
                layers: layers.cloned().unwrap_or_default(),
                ambient,
                fog: fog.cloned(),
                shadows: default(),
            },
        )
    }));
}

impl Lighting {
    #[cfg(feature = "pbr")]
    pub fn shadows_mut(&mut self, camera: Entity) -> Option<&mut EntityHashMap<Shadow>> {
        self.cameras.get_mut(&camera).map(|it| &mut it.shadows)
    }

    /// Bevy exposes light, and leaves what is unlit and the fog as they are.
    pub fn light(&self, view: &mut View, camera: Entity, eye: Vec3, exposure: f32) {
        let Some(Surroundings { layers, ambient, fog, shadows }) = self.cameras.get(&camera) else {
            return;
        };
        let distant = || self.distant.iter().filter(|sun| sun.layers.intersects(layers));
        if let Some(key) =
            distant().max_by(|a, b| a.light.element_sum().total_cmp(&b.light.element_sum()))
        {
            (view.light_direction, view.light_color) = (key.towards, key.light * exposure);
            view.shadow = shadows.get(&key.entity).cloned();
        }
        // A sprite shows half of a light, from wherever that comes.
        let others = distant().map(|sun| sun.light).sum::<Vec3>() * exposure - view.light_color;
        view.ambient = ambient * AMBIENT_SHOWN * exposure + 0.5 * others.max(Vec3::ZERO);

        view.lights =
            self.local.iter().filter(|it| it.0.intersects(layers)).map(|it| it.1).collect();
        if view.lights.len() > MOST_LIGHTS {
            let gap = |light: &Light| light.position.distance(eye) - light.range;
            view.lights.select_nth_unstable_by(MOST_LIGHTS, |a, b| gap(a).total_cmp(&gap(b)));
            view.lights.truncate(MOST_LIGHTS);
        }
        view.lights.iter_mut().for_each(|light| light.intensity *= exposure);
        fog.iter().for_each(|fog| set_fog(view, fog));
    }
}

#[cfg(feature = "pbr")]
fn set_fog(view: &mut View, fog: &DistanceFog) {
    use particles::FogFalloff as Own;
    (view.fog_color, view.fog_opacity) = (linear(fog.color), fog.color.alpha().clamp(0.0, 1.0));
    (view.fog_falloff, view.fog_density) = match fog.falloff {
        FogFalloff::Linear { start, end } => (Own::Linear { start, end: end.max(start) }, 0.0),
        FogFalloff::Exponential { density } => (Own::Exponential, density),
        FogFalloff::ExponentialSquared { density } => (Own::ExponentialSquared, density),
        FogFalloff::Atmospheric { extinction, inscattering } => {
            (Own::Atmospheric { extinction, inscattering }, 0.0)
        }
    };
}

#[cfg(not(feature = "pbr"))]
fn set_fog(_: &mut View, fog: &DistanceFog) {
    match *fog {}
}
