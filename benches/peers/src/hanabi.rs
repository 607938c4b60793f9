//! The scenes in bevy_hanabi's terms.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_hanabi::prelude::*;

use crate::scenes::{self, DT, Variation};

const COLOR: Vec4 = Vec4::new(1.0, 1.0, 1.0, 0.1);

/// `scenes::varied_cloud` with sprites of `size`, in Hanabi's terms.
fn sprites(alive: u32, nth: u32, size: f32, textured: bool) -> EffectAsset {
    let (writer, variation) = (ExprWriter::new(), Variation::new(nth));
    let center = writer.lit(Vec3::ZERO).expr();
    let (radius, speed) = (writer.lit(variation.radius).expr(), writer.lit(variation.speed).expr());
    let (age, lifetime) = (writer.lit(0.0).expr(), writer.lit(1.0).uniform(writer.lit(3.0)).expr());
    let gravity = writer.lit(Vec3::NEG_Y * variation.gravity).expr();
    let drag = writer.lit(variation.drag).expr();
    let (rate, capacity) = scenes::cloud_budget(alive);
    let mut module = writer.finish();
    if textured {
        module.add_texture_slot("puff", SlotDimension::D2);
    }
    let effect = EffectAsset::new(capacity, SpawnerSettings::rate(rate.into()), module)
        .with_simulation_condition(SimulationCondition::Always)
        .init(SetPositionSphereModifier { center, radius, dimension: ShapeDimension::Volume })
        .init(SetVelocitySphereModifier { center, speed })
        .init(SetAttributeModifier::new(Attribute::AGE, age))
        .init(SetAttributeModifier::new(Attribute::LIFETIME, lifetime))
        .update(AccelModifier::new(gravity))
        .update(LinearDragModifier::new(drag))
        .render(SetColorModifier::new(COLOR))
        .render(SetSizeModifier { size: Vec3::splat(size).into() })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane));
    if textured { effect.render(ParticleTextureModifier::new(0)) } else { effect }
}

pub fn cloud(alive: u32, nth: u32) -> EffectAsset {
    sprites(alive, nth, 0.1, false)
}

pub fn smoke(alive: u32) -> EffectAsset {
    sprites(alive, 0, scenes::LARGE_PUFF, true)
}

pub fn ribbon() -> EffectAsset {
    let writer = ExprWriter::new();
    let attributes = [
        (Attribute::POSITION, writer.lit(Vec3::ZERO)),
        (Attribute::AGE, writer.lit(0.0)),
        (Attribute::LIFETIME, writer.lit(scenes::RIBBON_SECONDS)),
        (Attribute::RIBBON_ID, writer.lit(0u32)),
    ];
    let attributes = attributes.map(|(name, value)| SetAttributeModifier::new(name, value.expr()));
    let spawner = SpawnerSettings::rate((1.0 / DT).into());
    let effect = EffectAsset::new(scenes::RIBBON_CAPACITY, spawner, writer.finish())
        .with_simulation_condition(SimulationCondition::Always)
        .with_motion_integration(MotionIntegration::None)
        .render(SetColorModifier::new(COLOR))
        .render(SetSizeModifier { size: Vec3::splat(scenes::RIBBON_WIDTH).into() })
        .render(OrientModifier::new(OrientMode::FaceCameraPosition));
    attributes.into_iter().fold(effect, EffectAsset::init)
}

pub fn puff() -> Image {
    let size = Extent3d { width: scenes::PUFF_SIDE, height: scenes::PUFF_SIDE, ..default() };
    let (format, usages) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    Image::new(size, TextureDimension::D2, scenes::puff_texels(), format, usages)
}
