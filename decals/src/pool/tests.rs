use glam::Vec3;

use super::*;
use crate::Projector;

/// The pool beside the plainest list that could do its job, under a long run of mixed calls.
#[test]
fn it_matches_a_plain_list_and_never_grows() {
    let mut pool = Pool::new(150);
    let room = |p: &Pool| [p.free.capacity(), p.by_age.capacity(), p.order.slots.capacity()];
    let first_room = room(&pool);
    let copy = |()| (vec![Record::zeroed(); 150], Vec::new(), 0);
    let mut uploaded = [[(); 2]; 3].map(|kinds| kinds.map(copy));
    let mut list: Vec<(DecalHandle, Decal, f64)> = Vec::new();
    let mut seed = 1u64;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    for call in 0..30_000 {
        let mut decal = Decal::new(Projector::downward(Vec3::X * call as f32, Vec3::ONE));
        decal.priority = [i8::MIN, -1, 0, 0, i8::MAX][random(5)];
        decal.lifetime = (random(2) == 0).then(|| 1.0 + random(40) as f32);
        if random(3) == 0 {
            decal.shading = Shading::Unlit(Blend::Multiply);
        }
        match random(10) {
            0 => {
                pool.advance(0.5);
                let now = pool.now;
                list.retain(|(_, d, birth)| d.lifetime.is_none_or(|l| birth + f64::from(l) > now));
            }
            1 | 2 if !list.is_empty() => {
                let (handle, ..) = list.remove(random(list.len()));
                pool.remove(handle).unwrap();
                assert!(matches!(pool.remove(handle), Err(Error::StaleDecal(it)) if it == handle));
            }
            3 if !list.is_empty() => {
                let index = random(list.len());
                pool.update(list[index].0, decal, Frames::default()).unwrap();
                list[index].1 = decal;
            }
            _ => {
                let oldest = (list.len() == 150).then(|| list.remove(0).0);
                list.push((pool.insert(decal, Frames::default()), decal, pool.now));
                assert!(oldest.is_none_or(|oldest| pool.get(oldest).is_none()));
            }
        }
        // Frames come in bursts, so that there are also long runs with none.
        if call % 3000 < 100 {
            let mut sorted = list.clone();
            sorted.sort_by_key(|(_, decal, _)| decal.priority);
            for (kind, lit) in [(Kind::Lit, true), (Kind::Unlit, false)] {
                // Each frame goes to one of three copies, which has missed the others' changes.
                let (records, order, revision) = &mut uploaded[random(3)][kind as usize];
                let changes = pool.changes(kind);
                let before = std::mem::replace(revision, changes.revision);
                for run in changes.records_since(before) {
                    records[run.clone()].copy_from_slice(&pool.records()[run]);
                }
                if changes.order > before {
                    *order = pool.order(kind).to_vec();
                }
                let drawn = order.iter().map(|&slot| records[slot as usize].origin[0]);
                let expected = sorted.iter().filter(|(_, decal, _)| decal.is_lit() == lit);
                assert!(drawn.eq(expected.map(|(_, decal, _)| decal.projector.position.x)));
            }
            let unlit = list.iter().filter(|(_, decal, _)| !decal.is_lit()).count() as u32;
            assert_eq!((pool.counts.unlit, pool.counts.multiplying), (unlit, unlit));
        }
    }
    assert!(pool.stats().recycled > 1000);
    assert_eq!(room(&pool), first_room);
}
