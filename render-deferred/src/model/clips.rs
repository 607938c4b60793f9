//! glTF animations.

use glam::{Vec3, Vec4};
use gltf::animation as source;

use super::document::File;
use super::{Loaded, malformed};
use crate::Clip;
use crate::animation::{Channel, Interpolation, Property};

pub(super) fn load(file: &File) -> Loaded<Vec<Clip>> {
    let clip = |animation: gltf::Animation| {
        let channels = animation.channels().filter_map(|each| channel(file, &each).transpose());
        Ok(Clip::new(animation.name().unwrap_or_default().into(), channels.collect::<Loaded<_>>()?))
    };
    file.document.animations().map(clip).collect()
}

fn channel(file: &File, channel: &source::Channel) -> Loaded<Option<Channel>> {
    let property = match channel.target().property() {
        source::Property::Translation => Property::Translation,
        source::Property::Rotation => Property::Rotation,
        source::Property::Scale => Property::Scale,
        source::Property::MorphTargetWeights => return Ok(None),
    };
    let sampler = channel.sampler();
    let (interpolation, values_a_key) = match sampler.interpolation() {
        source::Interpolation::Step => (Interpolation::Step, 1),
        source::Interpolation::Linear => (Interpolation::Linear, 1),
        source::Interpolation::CubicSpline => (Interpolation::CubicSpline, 3),
    };
    let times = file.floats::<1>(&sampler.input())?.into_flattened();
    let values: Vec<_> = if property == Property::Rotation {
        file.floats(&sampler.output())?.into_iter().map(Vec4::from_array).collect()
    } else {
        file.floats(&sampler.output())?
            .into_iter()
            .map(|v| Vec3::from_array(v).extend(0.0))
            .collect()
    };
    let part = || format!("animation {}", channel.animation().index());
    if times.is_empty() || !times.is_sorted() {
        return Err(malformed(part(), "its key times are missing or out of order"));
    }
    if values.len() != times.len() * values_a_key {
        return Err(malformed(
            part(),
            format!("it has {} values for {} keys", values.len(), times.len()),
        ));
    }
    Ok(Some(Channel {
        node: channel.target().node().index(),
        property,
        interpolation,
        times,
        values,
    }))
}
