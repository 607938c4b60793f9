//! Times the particles crate beside bevy_hanabi and a bare kernel, and prints Markdown.
//!
//! Arguments choose sections: `cloud`, `emitters`, `limit`, `rain`, `empty`. By default all run.

mod bare;
mod hanabi;
#[path = "../../../particles/benches/gpu/scenes.rs"]
mod scenes;
mod timing;

use std::process::ExitCode;

use hanabi::Hanabi;
use harness::{Gpu, wgpu};
use scenes::Scene;
use timing::{FrameTime, mean_light, median};

type Outcome = Result<(), particles::Error>;
type Section = fn(&Bench) -> Outcome;

const SECTIONS: [(&str, Section); 5] =
    [("cloud", cloud), ("emitters", emitters), ("limit", limit), ("rain", rain), ("empty", empty)];

struct Bench {
    gpu: Gpu,
    /// Fewer on a software GPU, where the real counts would take hours.
    million: u32,
    frames: u32,
}

fn main() -> ExitCode {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    let names = SECTIONS.map(|section| section.0);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("unknown section `{unknown}`; allowed: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    let gpu = Gpu::with_everything();
    println!("{} ({:?}, {})", gpu.info.name, gpu.info.backend, gpu.info.driver_info);
    let (million, frames) = if gpu.is_software() { (10_000, 10) } else { (1_000_000, 200) };
    if gpu.is_software() {
        println!("This is a software GPU: counts are a hundredth, and ratios say little.");
    }
    let bench = Bench { gpu, million, frames };
    let mut exit = ExitCode::SUCCESS;
    for (name, section) in SECTIONS {
        if (chosen.is_empty() || chosen.iter().any(|it| it == name))
            && let Err(error) = section(&bench)
        {
            eprintln!("\n`{name}` does not fit this device: {error}");
            exit = ExitCode::FAILURE;
        }
    }
    exit
}

impl Bench {
    /// By the wall clock, as Hanabi is timed.
    fn wall(&self, mut record: impl FnMut(&mut wgpu::CommandEncoder)) -> FrameTime {
        let submit = || {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.gpu.queue.submit([encoder.finish()]);
        };
        FrameTime::measure(self.frames, submit, || self.gpu.wait())
    }

    /// Median milliseconds between GPU timestamps.
    fn stamped(&self, mut record: impl FnMut(&mut wgpu::CommandEncoder)) -> f64 {
        median((0..self.frames).map(|_| self.gpu.time(&mut record).as_secs_f64() * 1e3).collect())
    }

    /// Hanabi's frames with one tiny effect, hidden and shown. Its fixed costs are subtracted with them.
    fn empty_hanabi(&self) -> [FrameTime; 2] {
        let mut hanabi = Hanabi::new(10, 1);
        assert_eq!(hanabi.adapter(), self.gpu.info.name, "the two sides chose different adapters");
        let hidden = hanabi.time(self.frames);
        hanabi.show();
        [hidden, hanabi.time(self.frames)]
    }
}

fn same_count(ours: u64, theirs: u64) {
    println!("\nAlive: {ours} here, {theirs} in Hanabi.");
    assert!(ours.abs_diff(theirs) * 50 < ours, "the live counts differ by over 2%");
}

fn compare(work: &str, ours: f64, theirs: f64) {
    // Noise can outweigh the work, and a driver that blocks in its submit leaves no wait to measure.
    let measured = ours > 0.0 && theirs > 0.0;
    let ratio = if measured { format!("{:.1}×", theirs / ours) } else { "not measurable".into() };
    println!("| {work} | {ours:.3} ms | {theirs:.3} ms | {ratio} |");
}

const COMPARISON: &str = "\n| Work | particles | Hanabi | Ratio |\n|---|---|---|---|";

fn cloud(bench: &Bench) -> Outcome {
    let alive = 4 * bench.million;
    let [empty_hidden, empty_shown] = bench.empty_hanabi();
    let mut hanabi = Hanabi::new(alive, 1);
    let their_step = hanabi.time(bench.frames).less(empty_hidden);
    hanabi.show();
    let their_frame = hanabi.time(bench.frames / 4).less(empty_shown);
    let (their_count, their_light) = (hanabi.alive(), hanabi.mean_light());
    drop(hanabi);

    let mut scene = Scene::new(&bench.gpu, &scenes::cloud(alive), 1)?;
    let empty = bench.wall(|encoder| scene.clear(encoder));
    let step = bench.wall(|encoder| {
        scene.simulate(encoder);
        scene.clear(encoder);
    });
    let frame = |scene: &mut Scene| {
        let time = bench.wall(|encoder| {
            scene.simulate(encoder);
            scene.clear(encoder);
            scene.draw(encoder);
        });
        time.less(empty)
    };
    let our_frame = frame(&mut scene);
    let light = mean_light(&bench.gpu.read_texture(scene.color.texture()));
    let stages = [Scene::simulate, Scene::prepare, Scene::draw]
        .map(|stage| bench.stamped(|encoder| stage(&mut scene, encoder)));
    scene.view.compute_raster_limit = 0;
    let hardware = frame(&mut scene);

    same_count(scene.alive("cloud"), their_count);
    println!("Mean light in the picture: {light:.4} here, {their_light:.4} in Hanabi.");
    assert!((light / their_light - 1.0).abs() < 0.05, "the pictures' light differs by over 5%");
    println!(
        "Empty frames' waits: {:.3} ms here, {:.3} ms in Hanabi.",
        empty.wait, empty_hidden.wait
    );
    println!("{COMPARISON}");
    compare("Simulate, GPU wait", step.less(empty).wait, their_step.wait);
    compare("Simulate, whole frame", step.less(empty).whole, their_step.whole);
    compare("Simulate and draw, GPU wait", our_frame.wait, their_frame.wait);
    compare("Simulate and draw, whole frame", our_frame.whole, their_frame.whole);
    compare("The same without the compute rasteriser, GPU wait", hardware.wait, their_frame.wait);
    print_stages(stages);
    Ok(())
}

fn print_stages([simulate, prepare, both]: [f64; 3]) {
    let draw = both - prepare;
    println!(
        "\nBy timestamps: simulate {simulate:.3} ms, prepare_view {prepare:.3} ms, draw {draw:.3} ms."
    );
}

fn emitters(bench: &Bench) -> Outcome {
    let count = bench.million / 1000;
    let [empty, _] = bench.empty_hanabi();
    let mut hanabi = Hanabi::new(1000, count);
    let theirs = hanabi.time(bench.frames / 4).less(empty);
    let their_count = hanabi.alive();
    drop(hanabi);

    let mut scene = Scene::new(&bench.gpu, &scenes::cloud(1000), count)?;
    let ours = bench.wall(|encoder| scene.simulate(encoder));
    same_count(scene.alive("cloud"), their_count);
    println!("{COMPARISON}");
    let work = format!("Simulate {count} emitters of 1000, CPU and GPU, nothing subtracted here");
    compare(&work, ours.whole, theirs.whole);
    Ok(())
}

fn limit(bench: &Bench) -> Outcome {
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

fn rain(bench: &Bench) -> Outcome {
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
        let stages = [Scene::simulate, Scene::prepare, Scene::draw]
            .map(|stage| bench.stamped(|encoder| stage(&mut scene, encoder)));
        let (alive, splashes) = (scene.alive("rain"), scene.alive("splash"));
        assert!(alive >= drops.into(), "only {alive} drops are in the air");
        let bytes = bytes_each(&scene, &effect);
        print!(
            "\n{alive} drops and {splashes} splashes; {bytes:.1} bytes for each of their capacity."
        );
        print_stages(stages);
    }
    Ok(())
}

fn empty(bench: &Bench) -> Outcome {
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
