//! The shader that takes a layer's particles into a changed effect.

use super::layout::EffectLayout;
use super::looks;
use super::source::Source;
use super::storage::Storage;
use super::text::block;
use crate::effect::Effect;

/// Where one layer's particles and state lie.
#[derive(Clone)]
pub(crate) struct Residence {
    storage: Storage,
    capacity: u32,
    /// Words of `state`: to the layer's own in the first slot, and from one slot to the next.
    state: [usize; 2],
}

impl Residence {
    pub fn of(layout: &EffectLayout, index: usize) -> Self {
        Self {
            storage: layout.layers[index].storage.clone(),
            capacity: layout.layers[index].capacity_in(0),
            state: [layout.state_word(0, index), layout.state_word(1, 0)],
        }
    }

    fn wgsl(&self) -> String {
        let Self { capacity, state: [first, stride], .. } = self;
        format!("Residence({capacity}u, {}u, {first}u, {stride}u)", self.storage.quads)
    }
}

/// `None` if the particles lack what the layer now needs and their seeds cannot give: a ribbon's order.
pub(crate) fn migration_shader(
    old: &Residence,
    effect: &Effect,
    layout: &EffectLayout,
    index: usize,
) -> Option<String> {
    let new = Residence::of(layout, index);
    if new.storage.serial_quad.is_some() && old.storage.serial_quad.is_none() {
        return None;
    }
    let rings = old.storage.trail.zip(new.storage.trail);
    let rings =
        rings.filter(|(old, new)| (old.points, old.quads_each) == (new.points, new.quads_each));
    let [old_trail, trail_quads] =
        rings.map_or([0; 2], |(old, _)| [old.first_quad, old.points * old.quads_each]);
    let is_kept =
        |name: &str| new.storage.holds(name) && (rings.is_some() || !name.starts_with("trail."));
    let text = [
        format!("const OLD = {};\nconst NEW = {};\n", old.wgsl(), new.wgsl()),
        format!("const OLD_TRAIL_QUAD = {old_trail}u;\nconst KEPT_TRAIL_QUADS = {trail_quads}u;\n"),
        block("fn load_old_fields(quad: u32)", old.storage.loads_from("old_particles", is_kept)),
        block("fn store_fields(quad: u32)", new.storage.stores()),
        looks::particle(&effect.layers[index], &layout.layers[index]),
        include_str!("../simulate/migrate.wgsl").into(),
        include_str!("state.wgsl").into(),
    ];
    Some(Source(text.concat()).wgsl(None))
}
