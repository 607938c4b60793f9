//! glTF animations.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;

use super::accessor::{Accessor, AccessorKey};
use super::document::File;
use super::schema::{self, Animation, Node};
use super::{Loaded, malformed};
use crate::Clip;
use crate::animation::{Channel, Interpolation, Property};

/// The file's animations, checked and counted but not decoded.
#[derive(Default)]
pub(super) struct Clips<'f> {
    clips: Vec<(String, Vec<PlannedChannel>)>,
    times: Distinct<'f>,
    values: Distinct<'f>,
}

struct PlannedChannel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: usize,
    values: usize,
}

/// Accessors, each once however many channels share it, with the first animation that uses it.
#[derive(Default)]
struct Distinct<'f> {
    accessors: Vec<(Accessor<'f>, usize)>,
    known: HashMap<AccessorKey, usize>,
}

impl<'f> Distinct<'f> {
    /// Each item is decoded to `numbers` of them.
    fn add(
        &mut self,
        file: &File,
        accessor: Accessor<'f>,
        numbers: u64,
        animation: usize,
    ) -> Loaded<usize> {
        let index = *self.known.entry(accessor.key()).or_insert(self.accessors.len());
        if index == self.accessors.len() {
            file.budget.add_numbers(accessor.count as u64 * numbers)?;
            self.accessors.push((accessor, animation));
        }
        Ok(index)
    }
}

impl<'f> Clips<'f> {
    pub fn plan(file: &'f File) -> Loaded<Self> {
        let mut plan = Self::default();
        for index in 0..file.root.animations.len() {
            let animation: &Animation = file.item(index)?;
            let mut channels = Vec::new();
            for channel in animation.channels.iter() {
                channels.extend(plan.channel(file, (index, animation), channel)?);
            }
            plan.clips.push((animation.name.clone().unwrap_or_default(), channels));
        }
        Ok(plan)
    }

    pub fn animated_nodes(&self) -> impl Iterator<Item = usize> {
        self.clips
            .iter()
            .flat_map(|(_, channels)| channels)
            .filter(|it| it.property != Property::Weights)
            .map(|channel| channel.node)
    }

    pub fn decode(self) -> Loaded<Vec<Clip>> {
        let times = |(accessor, animation): &(Accessor, usize)| {
            let times = accessor.floats::<1>(0..accessor.count)?.into_flattened();
            if times.is_empty() || !times.is_sorted() {
                let problem = "its key times are missing or out of order";
                return Err(malformed(format!("animation {animation}"), problem));
            }
            Ok(times.into())
        };
        let values = |(accessor, _): &(Accessor, usize)| {
            Ok(accessor.floats(0..accessor.count)?.into_iter().map(Vec4::from_array).collect())
        };
        let times: Vec<Arc<[f32]>> =
            self.times.accessors.iter().map(times).collect::<Loaded<_>>()?;
        let values: Vec<Arc<[Vec4]>> =
            self.values.accessors.iter().map(values).collect::<Loaded<_>>()?;
        let channel = |planned: &PlannedChannel| Channel {
            node: planned.node,
            property: planned.property,
            interpolation: planned.interpolation,
            times: times[planned.times].clone(),
            values: values[planned.values].clone(),
        };
        let clip =
            |(name, channels): (_, Vec<_>)| Clip::new(name, channels.iter().map(channel).collect());
        Ok(self.clips.into_iter().map(clip).collect())
    }

    fn channel(
        &mut self,
        file: &'f File,
        (index, animation): (usize, &Animation),
        channel: &schema::Channel,
    ) -> Loaded<Option<PlannedChannel>> {
        file.check_extensions(&channel.target.extensions)?;
        let (node, property, width) = match (channel.target.node, channel.target.path.as_str()) {
            (Some(node), "translation") => (node, Property::Translation, 3),
            (Some(node), "rotation") => (node, Property::Rotation, 4),
            (Some(node), "scale") => (node, Property::Scale, 3),
            (Some(node), "weights") => (node, Property::Weights, 1),
            // Any other target belongs to an extension.
            _ => return Ok(None),
        };
        let part = &format!("animation {index}");
        let sampler = animation.samplers.get(channel.sampler.get());
        let sampler = sampler.ok_or_else(|| malformed(part, "it names a missing sampler"))?;
        let (interpolation, values_a_key) = match sampler.interpolation {
            schema::Interpolation::Step => (Interpolation::Step, 1),
            schema::Interpolation::Linear => (Interpolation::Linear, 1),
            schema::Interpolation::CubicSpline => (Interpolation::CubicSpline, 3),
        };
        let times = Accessor::new(file, sampler.input, &[1], part)?;
        let values = Accessor::new(file, sampler.output, &[width], part)?;
        let needed = times.count.saturating_mul(values_a_key);
        // A key has one weight for each morph target.
        let lanes =
            if property == Property::Weights { (values.count / needed.max(1)).max(1) } else { 1 };
        if values.count != needed * lanes {
            return Err(malformed(
                part,
                format!("it has {} values for {} keys", values.count, times.count),
            ));
        }
        Ok(Some(PlannedChannel {
            node: file.index::<Node>(node, part)?,
            property,
            interpolation,
            times: self.times.add(file, times, 1, index)?,
            values: self.values.add(file, values, 4, index)?,
        }))
    }
}
