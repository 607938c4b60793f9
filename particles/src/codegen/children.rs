//! The events by which layers give birth to each other, and what follows a particle's path.

use super::layout::{EffectLayout, MAX_TURNOVER};
use super::text::{Literal, block};
use crate::effect::{Effect, Layer, Offspring, Trigger};

/// An inbox has room for more than one event from each of its parents' places up to this many.
const EVENTS_WITH_TURNOVER: u64 = 1 << 16;
/// Of a rule's list, so that each rule has a channel of its own.
const MAX_RULES: usize = 16;

/// For counts that may change.
const EDITABLE_LANES: u32 = 16;

/// The events that make a layer's children.
pub(crate) struct Inbox {
    first_quad: u64,
    /// The quads of an event that hold its velocity and its colour: 0, 1 or 2.
    inherited: u32,
    event_quads: u32,
    pub events: u64,
    /// Threads that share one event's children.
    pub lanes: u32,
}

impl Inbox {
    pub(super) fn new(
        effect: &Effect,
        layer: &Layer,
        first_quad: u64,
        is_editable: bool,
    ) -> Option<Self> {
        let rules = || effect.parents_of(layer).map(|(_, rule)| rule);
        let fewest =
            rules().map(|rule| rule.trigger.count().map_or(1, |count| count.min.max(1))).min()?;
        let fewest = if is_editable { 1 } else { fewest };
        let most = rules().map(|rule| match rule.trigger {
            Trigger::Death { count, .. } | Trigger::Contact { count, .. } => count.max,
            // In a step of 1/60 s, at 10 m/s.
            Trigger::Alive { rate, per_metre } => {
                ((rate + 10.0 * per_metre) / 60.0).min(256.0) as u32
            }
        });
        let places = effect.parents_of(layer).map(|(parent, rule)| {
            // A path has a piece before an impact, and one after.
            let can_bounce = parent.modifiers.iter().any(|it| it.is_collider());
            let repeats = can_bounce && !matches!(rule.trigger, Trigger::Death { .. });
            u64::from(parent.capacity) << u32::from(repeats)
        });
        let places: u64 = places.sum();
        let sent = (places * u64::from(MAX_TURNOVER + 1)).min(EVENTS_WITH_TURNOVER).max(places);
        let inherited = match is_editable || rules().any(|rule| rule.inherit_color > 0.0) {
            true => 2,
            false => u32::from(rules().any(|rule| rule.inherit_velocity != 0.0)),
        };
        let is_spaced = rules().any(|rule| matches!(rule.trigger, Trigger::Alive { .. }));
        Some(Self {
            first_quad,
            inherited,
            event_quads: 2 + inherited + if is_spaced { 1 + inherited.min(1) } else { 0 },
            events: sent.min(layer.capacity.div_ceil(fewest).into()),
            lanes: if is_editable {
                EDITABLE_LANES
            } else {
                most.max()?.next_power_of_two().min(256)
            },
        })
    }

    pub fn quads(&self) -> u64 {
        self.events * u64::from(self.event_quads)
    }

    fn wgsl(&self, layer: usize) -> String {
        let Self { first_quad, inherited, event_quads, events, .. } = self;
        format!("Inbox({layer}u, {first_quad}u, {event_quads}u, {inherited}u, {events}u)")
    }
}

/// What a particle does along its path, at an impact and at its death, and the kernel that bears this
/// layer's own children.
pub(super) fn events(effect: &Effect, layout: &EffectLayout, index: usize) -> String {
    let (layer, own) = (&effect.layers[index], &layout.layers[index]);
    let (mut at_death, mut at_impact, mut on_the_way) = (Vec::new(), Vec::new(), Vec::new());
    for offspring in layer.offspring() {
        let Some(rule) = rule(effect, layout, layer, offspring) else { continue };
        let looks = if offspring.inherit_color > 0.0 || layout.is_editable {
            "derive_looks();\n"
        } else {
            ""
        };
        match offspring.trigger {
            Trigger::Death { count, only_on_contact } => {
                let send = format!(
                    "send_at_death({rule}, vec2u({}, {}));",
                    count.min.wgsl(),
                    count.max.wgsl()
                );
                at_death.push(if only_on_contact {
                    block("if fate.on_contact", [send])
                } else {
                    send
                });
            }
            Trigger::Contact { count, min_speed } => {
                let send = format!(
                    "{looks}send_at_impact({rule}, vec2u({}, {}), after, normal);",
                    count.min.wgsl(),
                    count.max.wgsl()
                );
                at_impact.push(block(&format!("if speed >= {}", min_speed.wgsl()), [send]));
            }
            Trigger::Alive { rate, per_metre } => {
                let (owed, rates) =
                    (format!("owed[{}]", offspring.index), [rate, per_metre].wgsl());
                on_the_way
                    .push(format!("{looks}{owed} = send_along({rule}, {rates}, {owed}, here);"));
            }
        }
    }
    if own.logic.death.is_some() {
        at_death.insert(0, block("if !before_death()", ["return;".into()]));
    }
    if own.logic.death.is_some()
        || layer.on_death.iter().any(|it| it.inherit_color > 0.0 || layout.is_editable)
    {
        at_death.insert(0, "derive_looks();".into());
    }
    if own.storage.trail.is_some() {
        on_the_way.push("lay_trail(here, is_corner);".into());
    }
    if !on_the_way.is_empty() {
        at_impact.insert(
            0,
            "arrive(Waypoint(after.position, arrival, after.seconds_left), true);\nbehind = after;"
                .into(),
        );
    }
    let mut code = [
        block("fn split()", at_death),
        block("fn impact(after: Waypoint, arrival: vec3f, normal: vec3f, speed: f32)", at_impact),
        block("fn arrive(here: Waypoint, is_corner: bool)", on_the_way),
    ]
    .concat();

    if own.inbox.is_some() || layer.offspring().next().is_some() {
        code += &format!("\nconst EVENT_QUADS_IN_SLOT = {}u;\n\n", layout.event_quads);
        code += include_str!("../simulate/events.wgsl");
    }
    if let Some(inbox) = &own.inbox {
        code += &format!("\nconst INBOX = {};\n", inbox.wgsl(index));
        code += &format!("const LANES_PER_EVENT = {}u;\n\n", inbox.lanes);
        code += include_str!("../simulate/children.wgsl");
    }
    code
}

/// `Rule` in `events.wgsl`.
fn rule(
    effect: &Effect,
    layout: &EffectLayout,
    parent: &Layer,
    offspring: Offspring,
) -> Option<String> {
    let child = effect.layer_index(offspring.into)?;
    let list = match offspring.trigger {
        Trigger::Death { .. } => 0,
        Trigger::Contact { .. } => 1,
        Trigger::Alive { .. } => 2,
    };
    Some(format!(
        "Rule({}, CHILD_CHANNELS + {}u, {}, {}, {})",
        layout.layers[child].inbox.as_ref()?.wgsl(child),
        list * MAX_RULES + offspring.index,
        offspring.inherit_velocity.wgsl(),
        offspring.inherit_color.wgsl(),
        (f32::from(effect.layers[child].is_local()) - f32::from(parent.is_local())).wgsl(),
    ))
}
