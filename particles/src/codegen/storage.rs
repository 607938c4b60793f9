//! What a particle stores beyond its position, velocity, age and seed.

use super::layout::Logic;
use super::wide::{Growing, WideValues};
use crate::effect::{Effect, Facing, Geometry, Layer, Modifier, Range};
use crate::logic::{Attribute, Input, Stage, Statement, Verb};

/// Seconds from which an age is too coarse to be added to or multiplied: `OLD_AGE` in `clock.wgsl`.
const OLD_AGE: f32 = 256.0;
const HEADING: &str = "p.heading";
/// `load_motion` reads these.
const MOTION_QUADS: u32 = 2;

#[derive(Clone)]
pub(crate) struct Storage {
    pub(super) stored: Stored,
    pub(super) growing: Growing,
    pub(super) has_own_spin: bool,
    /// Whether it keeps what drawing would work out from the age, since that can be too coarse.
    pub(super) has_cycles: bool,
    /// The values in each quad after the motion's.
    packed: Vec<Vec<Field>>,
    /// The quad whose last word is a ribbon's serial.
    pub serial_quad: Option<u32>,
    /// The quad that begins with a direction in the world, which a rebase must turn.
    pub heading_quad: Option<u32>,
    pub trail: Option<TrailPoints>,
    pub(super) quads: u32,
}

/// The attributes that depend on a particle's past. The others follow from its seed and age.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub size: bool,
    pub aspect: bool,
    pub rotation: bool,
    pub color: bool,
    /// The age that `on_spawn` gave a child, until its first step.
    pub first_age: bool,
}

/// The ring of points that a trail keeps, after the particle's other quads.
#[derive(Clone, Copy)]
pub(crate) struct TrailPoints {
    pub first_quad: u32,
    pub points: u32,
    /// A place, and the looks there unless they follow from the age.
    pub quads_each: u32,
}

/// A variable of the shader.
#[derive(Clone)]
struct Field {
    name: String,
    words: usize,
    is_float: bool,
}

impl Storage {
    pub(super) fn new(effect: &Effect, layer: &Layer, logic: &Logic, is_editable: bool) -> Self {
        use {Attribute as A, Modifier as M};
        // What `before_death` writes is handed on at once.
        let lasting = || logic.statements().filter(|it| it.stage != Stage::Death);
        let written = |attribute| lasting().any(|it| it.written() == Some(attribute));
        let used = |attribute: A| {
            let is_read = |it: &Statement| it.stage == Stage::Step && it.reads(attribute.input());
            written(attribute) || lasting().any(is_read)
        };
        let read_later =
            |input| logic.statements().any(|it| it.stage != Stage::Birth && it.reads(input));
        let has = |wanted: fn(&M) -> bool| layer.modifiers.iter().any(wanted);
        let spins = has(|it| matches!(it, M::RotationRate(_)));
        // A spin is its rate times the age, unless something else sets the rotation or the age.
        let spin_has_a_past =
            spins && (written(A::Age) || has(|it| matches!(it, M::RotationOverLifetime(_))));
        let stored = Stored {
            size: used(A::Size) || has(|it| matches!(it, M::SizeBySpeed(_))),
            aspect: written(A::Aspect),
            rotation: used(A::Rotation) || spin_has_a_past,
            color: used(A::Color)
                || used(A::Alpha)
                || has(|it| matches!(it, M::ColorByPosition(_) | M::ColorByVelocity(_)))
                || effect
                    .parents_of(layer)
                    .any(|(_, rule)| rule.inherit_color > 0.0 || is_editable),
            first_age: effect.parents_of(layer).next().is_some()
                && lasting().any(|it| it.stage == Stage::Birth && it.written() == Some(A::Age)),
        };
        let growing = growing(layer, logic);
        let loops = layer.render.flipbook.as_ref().is_some_and(|book| book.fps > 0.0);
        let has_own_spin = layer.initial.spin != Range::exactly(0.0) || is_editable;
        let has_cycles = growing.age && (loops || has_own_spin || (spins && !stored.rotation));
        let is_ribbon = layer.render.geometry == Geometry::Ribbon;
        let trail = layer.render.trails();

        let floats = [
            (stored.color, "p.color", 4),
            (written(A::Custom), "p.custom", 4),
            (growing.custom, "p.custom_remainder", 4),
            (layer.is_local(), "p.turn", 4),
            (layer.render.facing == Facing::Shape, HEADING, 3),
            (read_later(Input::ShapeUv), "p.shape_uv", 2),
            (stored.size, "p.size", 1),
            (stored.aspect, "p.aspect", 1),
            (stored.rotation, "p.rotation", 1),
            (written(A::Lifetime), "p.lifetime", 1),
            (stored.first_age, "p.first_age", 1),
            (has_own_spin && layer.can_stick(), "p.held_since", 1),
            (has_cycles, "p.loop_age", 1),
            (has_cycles, "p.spin", 1),
            (has_cycles && has_own_spin, "p.own_spin", 1),
            (trail.is_some(), "trail.part", 1),
            (trail.is_some(), "trail.fade", 1),
        ];
        let counts = [
            (trail.is_some(), "trail.whole"),
            (trail.is_some(), "trail.laid"),
            (is_ribbon, "p.breaks"),
            (!is_ribbon && read_later(Input::Index), "p.serial"),
        ];
        let float = |name: &str, words| Field { name: name.into(), words, is_float: true };
        let count = |name: &str| Field { name: name.into(), words: 1, is_float: false };
        let fields =
            (floats.into_iter().filter(|it| it.0).map(|(_, name, words)| float(name, words)))
                .chain((0..layer.on_alive.len()).map(|rule| float(&format!("owed[{rule}]"), 1)))
                .chain(counts.into_iter().filter(|it| it.0).map(|it| count(it.1)));
        let mut packed = Vec::new();
        fields.for_each(|field| _ = pack(&mut packed, field));
        let serial_quad = is_ribbon.then(|| {
            let quad = pack(&mut packed, count("p.serial"));
            let spare = 4 - packed[quad].iter().map(|field| field.words).sum::<usize>();
            let last = packed[quad].len() - 1;
            packed[quad].splice(last..last, (0..spare).map(|_| count(SPARE)));
            MOTION_QUADS + quad as u32
        });

        let heading = packed.iter().position(|quad| quad[0].name == HEADING && !layer.is_local());
        let heading_quad = heading.map(|quad| MOTION_QUADS + quad as u32);
        let first_quad = MOTION_QUADS + packed.len() as u32;
        let quads_each = 1 + u32::from(stored.color || stored.size);
        // Two more than its segments, since both ends of a trail lie between points.
        let trail = trail.map(|it| TrailPoints { first_quad, points: it.segments + 2, quads_each });
        let quads = first_quad + trail.map_or(0, |it| it.points * it.quads_each);
        Self {
            stored,
            growing,
            has_own_spin,
            has_cycles,
            packed,
            serial_quad,
            heading_quad,
            trail,
            quads,
        }
    }

    /// Whether it stores the shader's variable of this name.
    pub(super) fn holds(&self, name: &str) -> bool {
        self.packed.iter().flatten().any(|field| field.name == name)
    }

    /// The lines that read the `wanted` fields of the particle at `quad` of `buffer`.
    pub(super) fn loads_from(&self, buffer: &str, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut lines = Vec::new();
        for (at, fields) in (MOTION_QUADS..).zip(&self.packed) {
            lines.push(format!("let words{at} = {buffer}[quad + {at}u];"));
            let mut first = 0;
            for Field { name, words, is_float } in fields {
                let bits = format!("words{at}.{}", &"xyzw"[first..first + words]);
                first += words;
                match (is_float, words) {
                    _ if name == SPARE || !wanted(name) => {}
                    (false, _) => lines.push(format!("{name} = {bits};")),
                    (true, 1) => lines.push(format!("{name} = bitcast<f32>({bits});")),
                    (true, _) => lines.push(format!("{name} = bitcast<vec{words}f>({bits});")),
                }
            }
        }
        lines
    }

    /// The lines that write them.
    pub(super) fn stores(&self) -> impl Iterator<Item = String> {
        (MOTION_QUADS..).zip(&self.packed).map(|(at, fields)| {
            let bits =
                fields.iter().map(|Field { name, words, is_float }| match (is_float, words) {
                    (false, _) => name.clone(),
                    (true, 1) => format!("bitcast<u32>({name})"),
                    (true, _) => format!("bitcast<vec{words}u>({name})"),
                });
            let spare =
                (fields.iter().map(|field| field.words).sum()..4).map(|_: usize| SPARE.to_owned());
            format!(
                "particles[quad + {at}u] = vec4u({});",
                bits.chain(spare).collect::<Vec<_>>().join(", ")
            )
        })
    }
}

/// What an unused word holds.
const SPARE: &str = "0u";

/// Puts `field` in the first quad that has room, and gives that quad's index.
fn pack(quads: &mut Vec<Vec<Field>>, field: Field) -> usize {
    let has_room =
        |quad: &Vec<Field>| quad.iter().map(|it| it.words).sum::<usize>() + field.words <= 4;
    let index = quads.iter().position(has_room).unwrap_or(quads.len());
    quads.resize_with(quads.len().max(index + 1), Vec::new);
    quads[index].push(field);
    index
}

fn growing(layer: &Layer, logic: &Logic) -> Growing {
    use Attribute as A;
    let age = layer.initial.lifetime.max > OLD_AGE || logic.changes_lifespan();
    // A timestamp, or a sum over a long life.
    let custom = logic.statements().any(|it| match it.verb {
        Verb::Set(A::Custom, value) | Verb::Add(A::Custom, value) => {
            WideValues::new(it, Growing { age, custom: false }).is_wide(value)
                || (age && (matches!(it.verb, Verb::Add(..)) || it.reads(Input::Custom)))
        }
        _ => false,
    });
    Growing { age, custom }
}
