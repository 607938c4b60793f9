//! The sections that Hanabi has no counterpart for.

use crate::scenes::{self, Scene};
use crate::{Bench, Outcome, bare};

pub fn limit(bench: &Bench) -> Outcome {
    println!("\n| Alive | Simulate | Bare kernel | Ratio |\n|---|---|---|---|");
    for count in [1, 4, 16].map(|millions| millions * bench.million) {
        let mut scene = Scene::new(&bench.gpu, &scenes::cloud(count), 1)?;
        let ours = bench.stamped(|encoder| scene.simulate(encoder));
        let bare = bench.stamped(bare::kernel(&bench.gpu, count));
        println!(
            "| {} | {ours:.3} ms | {bare:.3} ms | {:.2}× |",
            scene.alive("cloud"),
            ours / bare
        );
    }
    Ok(())
}

/// Every buffer of the scene's emitter over its capacity. Some appear only once it has been drawn.
fn bytes_each(scene: &Scene, effect: &particles::Effect) -> f64 {
    let room: u32 = effect.layers.iter().map(|layer| layer.capacity).sum();
    scene.particles.emitter_memory() as f64 / f64::from(room)
}

pub fn rain(bench: &Bench) -> Outcome {
    let mut drops_alone = scenes::rain(bench.million);
    drops_alone.layers.truncate(1);
    drops_alone.layers[0].on_death.clear();
    let mut scene = Scene::new(&bench.gpu, &drops_alone, 1)?;
    bench.gpu.run(|encoder| scene.prepare(encoder));
    println!("\nA raindrop without splashes takes {:.1} bytes.", bytes_each(&scene, &drops_alone));
    drop(scene);

    for drops in [1, 50].map(|millions| millions * bench.million) {
        let effect = scenes::rain(drops);
        let mut scene = Scene::new(&bench.gpu, &effect, 1)?;
        scene.stand_inside();
        bench.gpu.run(|encoder| scene.clear(encoder));
        let (alive, splashes) = (scene.alive("rain"), scene.alive("splash"));
        assert!(alive >= drops.into(), "only {alive} drops are in the air");
        let bytes = bytes_each(&scene, &effect);
        println!(
            "\n{alive} drops and {splashes} splashes; {bytes:.1} bytes for each of their capacity."
        );
        bench.print_stages(&mut scene);
    }
    Ok(())
}

pub fn empty(bench: &Bench) -> Outcome {
    let capacity = 10 * bench.million;
    println!();
    for alive in [0, 100] {
        let mut scene = Scene::new(&bench.gpu, &scenes::sparse(capacity, alive), 1)?;
        let time = bench.stamped(|encoder| scene.simulate(encoder));
        println!(
            "{} alive in a capacity of {capacity}: {time:.4} ms a step.",
            scene.alive("cloud")
        );
    }
    Ok(())
}

pub fn sorted(bench: &Bench) -> Outcome {
    let mut times = [0.0; 2];
    let cloud = scenes::cloud(bench.million);
    for (time, effect) in times.iter_mut().zip([cloud.clone(), scenes::sorted(cloud)]) {
        let mut scene = Scene::new(&bench.gpu, &effect, 1)?;
        scene.view.compute_raster_limit = 0;
        bench.gpu.run(|encoder| scene.clear(encoder));
        *time = bench.stamped(|encoder| scene.draw(encoder));
    }
    let [unsorted, sorted] = times;
    println!(
        "\nThe hardware draws {} in {unsorted:.3} ms, and sorted in {sorted:.3} ms: {:.2}×.",
        bench.million,
        sorted / unsorted
    );
    Ok(())
}

/// A layer that is mostly empty beside one that just fits, and a lone emitter before and after a crowd.
pub fn sparse(bench: &Bench) -> Outcome {
    const ALIVE: u32 = 100_000;
    const CROWD: usize = 10_000;
    println!("\n| {ALIVE} alive in | Step | Draw |\n|---|---|---|");
    for capacity in [scenes::cloud_budget(ALIVE).1, 2_000_000] {
        let mut scene = Scene::new(&bench.gpu, &scenes::sparse(capacity, ALIVE), 1)?;
        bench.gpu.run(|encoder| scene.clear(encoder));
        let [step, draw] = [Scene::simulate, Scene::draw]
            .map(|stage| bench.wall(|encoder| stage(&mut scene, encoder)).whole);
        println!("| {capacity} | {step:.3} ms | {draw:.3} ms |");
    }

    let mut scene = Scene::new(&bench.gpu, &scenes::cloud(1000), 1)?;
    let measure = |scene: &mut Scene| {
        (bench.wall(|encoder| scene.simulate(encoder)).whole, scene.particles.emitter_memory())
    };
    let before = measure(&mut scene);
    scene.host_crowd(CROWD)?;
    let after = measure(&mut scene);
    println!(
        "\nOne emitter takes {:.3} ms and {} bytes; after {CROWD} more have come and gone, {:.3} ms and {} bytes.",
        before.0, before.1, after.0, after.1
    );
    Ok(())
}
