//! What the emitters of an effect hold, and where.

use glam::DVec3;

use super::children::Inbox;
use super::storage::Storage;
use super::wide::WideValues;
use super::{contacts, forces};
use crate::check::Place;
use crate::effect::modifier::{self as m, Response};
use crate::effect::{Effect, Layer, Modifier, Shape};
use crate::error::Result;
use crate::logic::{Attribute, Graph, Input, Program, Statement};

/// The quads of a slot's record before its layers' orders: `ORDERS` in `bindings.wgsl`.
pub(crate) const RECORD_HEAD_QUADS: usize = 8;
/// The words of a layer's state before its contact totals: `CONTACTS` in `state.wgsl`.
pub(crate) const STATE_HEAD_WORDS: usize = 11;
/// Births that one place in a layer can see in a step: `MAX_TURNOVER` in `update.wgsl`.
pub(crate) const MAX_TURNOVER: u32 = 64;
/// As `local.wgsl` reads them.
pub(crate) const FRAME_QUADS: usize = 5;
/// As `depth.wgsl` reads them.
pub(crate) const CAMERA_QUADS: usize = 10;

/// Sizes are for one emitter, in words of 4 bytes or quads of 16.
pub(crate) struct EffectLayout {
    pub layers: Vec<LayerLayout>,
    /// Whether it must serve any value of the effect's numbers, apart from sizes and very long lives.
    pub is_editable: bool,
    /// A record's parameters are its dynamic colliders, a quad for each property, two for each
    /// phase, and those of the next three that the effect uses.
    pub(super) first_property: usize,
    pub(super) first_phase: usize,
    pub velocity_parameter: Option<usize>,
    /// How the particles of local layers are carried.
    pub frame_parameter: Option<usize>,
    /// The camera of the depth that particles collide with.
    pub camera_parameter: Option<usize>,
    /// The cycles a second of each phase.
    pub frequencies: Vec<DVec3>,
    /// In the order of `assets.wgsl`'s table.
    pub assets: Vec<Asset>,
    pub record_quads: usize,
    /// For each layer.
    pub state_words: usize,
    pub event_quads: u64,
}

/// What a simulation reads from the host's assets, apart from textures.
#[derive(Clone, PartialEq)]
pub(crate) enum Asset {
    /// First, if it is there.
    SdfGrid,
    SdfBounds,
    Mesh(String),
    ForceGrid(String),
}

pub(crate) struct LayerLayout {
    pub(super) logic: Logic,
    pub storage: Storage,
    /// The parameter of its first dynamic collider.
    pub(super) first_body: usize,
    /// In the layers before this one.
    pub(super) earlier_phases: usize,
    pub particle_quads: u32,
    /// How many [parts](super::parts) share the layer, and its capacity over them all.
    pub parts: u32,
    pub(super) whole_capacity: u32,
    /// Whether it neither has children nor receives any.
    pub is_solitary: bool,
    pub colliders: usize,
    /// Whether anything but the lifetime that `initial` gives can end a particle.
    pub can_die_early: bool,
    pub inbox: Option<Inbox>,
}

/// A layer's graphs.
pub(super) struct Logic {
    pub birth: Option<Program>,
    /// For each modifier that is an expression.
    pub step: Vec<Option<Program>>,
    pub death: Option<Program>,
}

impl EffectLayout {
    pub fn new(effect: &Effect, is_editable: bool) -> Result<Self> {
        effect.validate()?;
        let (mut layers, mut body_quads, mut event_quads) = (Vec::new(), 0, 0);
        let mut frequencies = Vec::new();
        for layer in &effect.layers {
            let layout = LayerLayout::new(
                effect,
                layer,
                body_quads,
                frequencies.len(),
                event_quads,
                is_editable,
            )?;
            frequencies.extend(layer.modifiers.iter().filter_map(forces::frequency));
            body_quads += layer.modifiers.iter().map(contacts::dynamic_quads).sum::<usize>();
            event_quads += layout.inbox.as_ref().map_or(0, Inbox::quads);
            layers.push(layout);
        }
        let colliders = layers.iter().map(|layer| layer.colliders).max().unwrap_or(0);
        let first_phase = body_quads + effect.properties.len();

        let has_local = effect.layers.iter().any(Layer::is_local);
        let reads_velocity = has_local
            || is_editable
            || effect.layers.iter().any(|layer| layer.initial.inherit_velocity != 0.0)
            || layers
                .iter()
                .flat_map(|it| it.logic.statements())
                .any(|it| it.reads(Input::EmitterVelocity));
        let mut modifiers = effect.layers.iter().flat_map(|layer| &layer.modifiers);
        let meets_depth = modifiers.any(|it| matches!(it, Modifier::DepthCollision(_)));
        let mut parameters = first_phase + 2 * frequencies.len();
        let mut parameter_if = |needed: bool, quads: usize| {
            let first = parameters;
            parameters += if needed { quads } else { 0 };
            needed.then_some(first)
        };
        Ok(Self {
            velocity_parameter: parameter_if(reads_velocity, 1),
            frame_parameter: parameter_if(has_local, FRAME_QUADS),
            camera_parameter: parameter_if(meets_depth, CAMERA_QUADS),
            record_quads: RECORD_HEAD_QUADS + 2 * layers.len() + parameters,
            state_words: STATE_HEAD_WORDS + 2 * colliders,
            assets: assets(effect),
            layers,
            is_editable,
            first_property: body_quads,
            first_phase,
            frequencies,
            event_quads,
        })
    }

    /// `state_of` in `layer.wgsl`.
    pub fn state_word(&self, slot: usize, layer: usize) -> usize {
        (slot * self.layers.len() + layer) * self.state_words
    }

    /// The quad of a slot's record at which a parameter lies.
    pub fn parameter_quad(&self, parameter: usize) -> usize {
        RECORD_HEAD_QUADS + 2 * self.layers.len() + parameter
    }

    /// The WGSL for the first word of one of [`Self::assets`].
    pub(super) fn asset(&self, asset: &Asset) -> String {
        format!("assets[{}u]", self.assets.iter().take_while(|it| *it != asset).count())
    }
}

fn assets(effect: &Effect) -> Vec<Asset> {
    let mut assets =
        Vec::from_iter(effect.sdf.iter().find(|it| it.uses_grid()).map(|_| Asset::SdfGrid));
    for layer in &effect.layers {
        let shape = match &layer.shape {
            Shape::Mesh(shape) => Some(Asset::Mesh(shape.mesh.clone())),
            Shape::SdfSurface(_) => Some(Asset::SdfBounds),
            _ => None,
        };
        let fields = layer.modifiers.iter().filter_map(|modifier| match modifier {
            Modifier::ForceField(field) => Some(Asset::ForceGrid(field.grid.clone())),
            _ => None,
        });
        for asset in shape.into_iter().chain(fields) {
            if !assets.contains(&asset) {
                assets.push(asset);
            }
        }
    }
    assets
}

impl LayerLayout {
    fn new(
        effect: &Effect,
        layer: &Layer,
        first_body: usize,
        earlier_phases: usize,
        first_event: u64,
        is_editable: bool,
    ) -> Result<Self> {
        let logic = Logic::new(effect, layer, is_editable)?;
        let storage = Storage::new(effect, layer, &logic, is_editable);
        let can_kill = |modifier: &Modifier| {
            // Any logic can overflow.
            matches!(modifier, Modifier::Bounds(_) | Modifier::Expression(_))
                || modifier.response() == Some(Response::Kill)
        };
        Ok(Self {
            particle_quads: storage.quads,
            parts: 1,
            whole_capacity: layer.capacity,
            is_solitary: layer.offspring().next().is_none()
                && effect.parents_of(layer).next().is_none(),
            can_die_early: logic.birth.is_some() || layer.modifiers.iter().any(can_kill),
            logic,
            storage,
            first_body,
            earlier_phases,
            colliders: layer.modifiers.iter().filter(|modifier| modifier.is_collider()).count(),
            inbox: Inbox::new(effect, layer, first_event, is_editable),
        })
    }

    /// Whether logic can make a particle outlive the lifetime that `initial` gives.
    pub fn can_live_longer(&self) -> bool {
        self.logic.changes_lifespan()
    }

    /// Whether its simulation calls on `wide.wgsl`.
    pub(super) fn uses_wide(&self) -> bool {
        let Storage { growing, stored, has_cycles, .. } = self.storage;
        has_cycles
            || growing.custom
            || (growing.age && stored.rotation)
            || self.logic.statements().any(|it| WideValues::new(it, growing).any())
    }
}

impl Logic {
    fn new(effect: &Effect, layer: &Layer, is_editable: bool) -> Result<Self> {
        let lower = |graph: Option<&Graph>, moment| {
            let program = |graph| match is_editable {
                true => Program::editable(graph, effect, moment),
                false => Program::new(graph, effect, moment, Place::Top),
            };
            graph.map(program).transpose()
        };
        let step = layer.modifiers.iter().enumerate().map(|(index, modifier)| match modifier {
            Modifier::Expression(m::Expression { graph }) => {
                lower(Some(graph), layer.step_at(index))
            }
            _ => Ok(None),
        });
        Ok(Self {
            birth: lower(layer.on_spawn.as_ref(), effect.birth_of(layer))?,
            step: step.collect::<Result<_>>()?,
            death: lower(layer.before_death.as_ref(), layer.death())?,
        })
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        let programs = self.birth.iter().chain(self.step.iter().flatten()).chain(&self.death);
        programs.flat_map(|program| &program.statements)
    }

    pub fn changes_lifespan(&self) -> bool {
        self.statements()
            .any(|it| matches!(it.written(), Some(Attribute::Age | Attribute::Lifetime)))
    }
}
