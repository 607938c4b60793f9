//! The sections that run one scene in both engines.

use bevy::render::view::Msaa;
use bevy_hanabi::EffectAsset;
use particles::Effect;

use crate::hanabi;
use crate::scenes::{self, Scene};
use crate::stage::Stage;
use crate::timing::{FrameTime, mean_light};
use crate::{Bench, Outcome};

pub fn cloud(bench: &Bench) -> Outcome {
    let alive = 4 * bench.million;
    compare(bench, "the cloud", vec![(scenes::cloud(alive), hanabi::cloud(alive, 0))], 1)
}

pub fn emitters(bench: &Bench) -> Outcome {
    let effect = (scenes::cloud(1000), hanabi::cloud(1000, 0));
    compare(bench, "a cloud of 1000", vec![effect], bench.million / 1000)
}

pub fn effects(bench: &Bench) -> Outcome {
    let effect = |nth| (scenes::varied_cloud(1000, nth), hanabi::cloud(1000, nth));
    compare(bench, "different clouds of 1000", (0..bench.million / 1000).map(effect).collect(), 1)
}

pub fn ribbons(bench: &Bench) -> Outcome {
    let effect = (scenes::ribbon(), hanabi::ribbon());
    compare(bench, "a ribbon of 120 points", vec![effect], bench.million / 10_000)
}

pub fn smoke(bench: &Bench) -> Outcome {
    let alive = bench.million / 500;
    let effect = (scenes::smoke(alive, scenes::LARGE_PUFF, true), hanabi::smoke(alive));
    compare(bench, "large smoke", vec![effect], 1)
}

/// Our Bevy plugin, in the same app as Hanabi.
pub fn plugin(bench: &Bench) -> Outcome {
    let (alive, nothing) = (4 * bench.million, [FrameTime { wait: 0.0, whole: 0.0 }; 2]);
    println!("\n## The cloud in one Bevy app\n\n{HEADING}");
    for msaa in [Msaa::Off, Msaa::Sample4] {
        let mut stage = Stage::new(msaa);
        let [_, empty] = empty_frames(bench, &mut stage);
        stage.play_in_hanabi(vec![hanabi::cloud(alive, 0)], 1);
        let theirs = of_stage(bench, &mut stage, nothing);
        stage.play_in_plugin(scenes::cloud(alive));
        let ours = of_stage(bench, &mut stage, nothing);
        let samples = msaa.samples();
        print_row(&format!("{samples} sample(s), GPU wait"), ours.frame.wait, theirs.frame.wait);
        print_row(
            &format!("{samples} sample(s), whole frame"),
            ours.frame.whole,
            theirs.frame.whole,
        );
        let [less_ours, less_theirs] = [&ours, &theirs].map(|it| it.frame.less(empty).whole);
        print_row(
            &format!("{samples} sample(s), whole frame less an empty one"),
            less_ours,
            less_theirs,
        );
        ours.assert_like(&theirs);
    }
    Ok(())
}

const HEADING: &str = "| Work | particles | Hanabi | Ratio |\n|---|---|---|---|";

/// What one engine made of a scene.
struct Performance {
    step: FrameTime,
    frame: FrameTime,
    alive: u64,
    light: f64,
}

/// A frame with one tiny effect of Hanabi's, hidden and shown, so that its fixed costs go with Bevy's.
fn empty_frames(bench: &Bench, stage: &mut Stage) -> [FrameTime; 2] {
    assert_eq!(stage.adapter(), bench.gpu.info.name, "the two sides chose different adapters");
    stage.play_in_hanabi(vec![hanabi::cloud(10, 0)], 1);
    let hidden = stage.time(bench.frames);
    stage.show();
    let shown = stage.time(bench.frames);
    stage.clear();
    [hidden, shown]
}

/// Of what the stage plays, which it then clears.
fn of_stage(bench: &Bench, stage: &mut Stage, [hidden, shown]: [FrameTime; 2]) -> Performance {
    let step = stage.time(bench.frames / 2).less(hidden);
    stage.show();
    let frame = stage.time(bench.frames / 4).less(shown);
    let performance = Performance { step, frame, alive: stage.alive(), light: stage.mean_light() };
    stage.clear();
    performance
}

fn of_particles(bench: &Bench, scene: &mut Scene) -> Performance {
    // The card slows down while a scene is built, and the first frames would find it so.
    bench.wall(|encoder| scene.draw(encoder));
    let empty = bench.wall(|encoder| scene.clear(encoder));
    let [step, frame] = [false, true].map(|draws| {
        let time = bench.wall(|encoder| {
            scene.simulate(encoder);
            scene.clear(encoder);
            if draws {
                scene.draw(encoder);
            }
        });
        time.less(empty)
    });
    let light = mean_light(&bench.gpu.read_texture(scene.color.texture()));
    Performance { step, frame, alive: scene.alive("cloud"), light }
}

fn compare(
    bench: &Bench,
    name: &str,
    effects: Vec<(Effect, EffectAsset)>,
    emitters: u32,
) -> Outcome {
    println!("\n## {} × {name}\n", effects.len() as u32 * emitters);
    let (ours, theirs): (Vec<_>, _) = effects.into_iter().unzip();
    let mut stage = Stage::new(Msaa::Off);
    let empty = empty_frames(bench, &mut stage);
    // Many effects take minutes to compile, so both sides do that at once.
    let scene = std::thread::scope(|scope| {
        let scene = scope.spawn(|| Scene::of_many(&bench.gpu, &ours, emitters));
        stage.play_in_hanabi(theirs, emitters);
        scene.join().expect("it has reported its panic")
    });
    let theirs = of_stage(bench, &mut stage, empty);
    drop(stage);
    let mut scene = scene?;
    let ours = of_particles(bench, &mut scene);
    bench.print_stages(&mut scene);
    scene.view.compute_raster_limit = 0;
    let hardware = of_particles(bench, &mut scene);

    println!("Alive: {} here, {} in Hanabi.", ours.alive, theirs.alive);
    println!(
        "Mean light in the picture: {:.4} here, {:.4} without the compute rasteriser, {:.4} in Hanabi.",
        ours.light, hardware.light, theirs.light
    );
    println!("\n{HEADING}");
    let rows = [
        ("Simulate", ours.step, theirs.step),
        ("Simulate and draw", ours.frame, theirs.frame),
        ("The same without the compute rasteriser", hardware.frame, theirs.frame),
    ];
    for (work, ours, theirs) in rows {
        print_row(&format!("{work}, GPU wait"), ours.wait, theirs.wait);
        print_row(&format!("{work}, whole frame"), ours.whole, theirs.whole);
    }
    [ours, hardware].iter().for_each(|ours| ours.assert_like(&theirs));
    Ok(())
}

impl Performance {
    fn assert_like(&self, other: &Self) {
        // Lives are random, so a small count strays by about its square root.
        let chance = 4.0 / (self.alive as f64).sqrt();
        let is_near = |a: f64, b: f64, share: f64| (a / b - 1.0).abs() < share.max(chance);
        assert!(
            is_near(self.alive as f64, other.alive as f64, 0.02),
            "{} are alive, and {}",
            self.alive,
            other.alive
        );
        assert!(
            is_near(self.light, other.light, 0.05),
            "the pictures' light is {}, and {}",
            self.light,
            other.light
        );
    }
}

fn print_row(work: &str, ours: f64, theirs: f64) {
    // Noise can outweigh the work, and a driver that blocks in its submit leaves no wait to measure.
    let measured = ours > 0.0 && theirs > 0.0;
    let ratio = if measured { format!("{:.1}×", theirs / ours) } else { "not measurable".into() };
    println!("| {work} | {ours:.3} ms | {theirs:.3} ms | {ratio} |");
}
