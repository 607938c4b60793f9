//! Dealing a step's births to the parts of a pool, which has one slot if it has several parts.

use super::schedule::Quad;
use crate::codegen::{EffectLayout, RECORD_HEAD_QUADS, dealt};

/// Each part's inputs, from those of the `whole`. `ordered` has each layer's births so far, these included.
/// An order is as `Order` in `bindings.wgsl`.
pub(super) fn deal(
    layout: &EffectLayout,
    whole: &[Quad],
    ordered: impl Iterator<Item = u64>,
) -> Vec<Vec<Quad>> {
    let mut hands = vec![whole.to_vec(); layout.parts() as usize];
    for (index, (layer, ordered)) in layout.layers.iter().zip(ordered).enumerate() {
        let (order, parts) = (RECORD_HEAD_QUADS + 2 * index, layer.parts);
        let [in_bursts, by_rate, first_burst, bursts] = whole[order];
        let [start, span, excess, excess_high] = whole[order + 1];
        let [start, span] = [start, span].map(f32::from_bits);
        let next = ((ordered - u64::from(in_bursts + by_rate)) % u64::from(parts)) as u32;
        let after_bursts = (next + in_bursts) % parts;
        for (part, hand) in (0..parts).zip(&mut hands) {
            let [in_burst, in_rate] = [next, after_bursts].map(|it| (part + parts - it) % parts);
            // Each burst holds the ticket after its last.
            for burst in 0..bursts {
                let end = &mut hand[(first_burst + 2 * burst) as usize][3];
                *end = dealt(*end, in_burst, parts);
            }
            let own = dealt(by_rate, in_rate, parts);
            let gap = span / by_rate.max(1) as f32;
            let timing = [start + gap * in_rate as f32, gap * (own * parts) as f32];
            let [start, span] = timing.map(f32::to_bits);
            hand[order] = [dealt(in_bursts, in_burst, parts), own, first_burst, bursts];
            hand[order + 1] =
                if part == 0 { [start, span, excess, excess_high] } else { [start, span, 0, 0] };
        }
    }
    hands
}
