//! Times the particles crate beside bevy_hanabi and a bare kernel, and prints Markdown.
//!
//! Arguments choose among the `SECTIONS`. By default all run.

mod alone;
mod bare;
mod hanabi;
mod rivalry;
#[path = "../../../particles/benches/gpu/scenes.rs"]
mod scenes;
mod stage;
mod timing;

use std::process::ExitCode;

use harness::{Gpu, wgpu};
use scenes::Scene;
use timing::{FrameTime, median};

type Outcome = Result<(), particles::Error>;
type Section = fn(&Bench) -> Outcome;

const SECTIONS: [(&str, Section); 11] = [
    ("cloud", rivalry::cloud),
    ("emitters", rivalry::emitters),
    ("effects", rivalry::effects),
    ("ribbons", rivalry::ribbons),
    ("smoke", rivalry::smoke),
    ("plugin", rivalry::plugin),
    ("sorted", alone::sorted),
    ("limit", alone::limit),
    ("rain", alone::rain),
    ("empty", alone::empty),
    ("sparse", alone::sparse),
];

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

    fn print_stages(&self, scene: &mut Scene) {
        let [simulate, prepare, both] = [Scene::simulate, Scene::prepare, Scene::draw]
            .map(|stage| self.stamped(|encoder| stage(scene, encoder)));
        let (draw, all) = (both - prepare, simulate + both);
        println!(
            "By timestamps: simulate {simulate:.3} ms, prepare_view {prepare:.3} ms, draw {draw:.3} ms; {all:.3} ms in all."
        );
    }
}
