//! The demo's whole frame, with the defaults for the GPU at hand.
//!
//! It plays the tour, in which tiles stream in, and prints the frames' percentiles beside their
//! targets. Criterion then times frames of the fox at rest. The terrain is Mather Point from the
//! folder that `FOXRAIN_TEST_DATA` names, or else the generated canyon.

#[path = "../demo/fox/game/mod.rs"]
#[allow(dead_code, unused_imports, reason = "what only the binary and the tests call")]
mod game;

use clap::Parser;
use criterion::{Criterion, criterion_group, criterion_main};
use game::{CommandLine, FoxInTheRain};
use shell::{Headless, JOBS, percentile};

/// A run that draws every frame.
fn start(script: &str, seconds: &str) -> Headless<FoxInTheRain> {
    let line = ["demo", "--offline", "--headless", "--draw-every", "1"];
    let CommandLine { shell: mut flags, game } =
        CommandLine::parse_from(line.into_iter().chain(["--script", script, "--seconds", seconds]));
    let data = std::env::var("FOXRAIN_TEST_DATA").ok();
    let pyramid = |name| data.as_ref().map(|data| format!("{data}/mather-point/{name}"));
    flags.terrain = vec![pyramid("terrain").unwrap_or("generated".into())];
    flags.imagery = pyramid("imagery").into_iter().collect();
    Headless::timed(flags, &game).unwrap()
}

fn print_row(name: &str, samples: &[f64], target: &str) {
    let [median, high, longest] = [50, 99, 100]
        .map(|percent| percentile(samples, percent).map_or("-".into(), |ms| format!("{ms:.2}")));
    println!("{name:<14}{median:>8}{high:>8}{longest:>8}  {target}");
}

fn tour() {
    let mut run = start("tour", "40");
    while run.frame().unwrap() {}
    let times = run.times().unwrap();
    println!("The tour's {} frames on {}:", times.jobs.len(), run.adapter().name);
    println!("{:<14}{:>8}{:>8}{:>8}  Target on an H100", "ms", "median", "p99", "longest");
    print_row("GPU", &times.gpu, "median under 6");
    print_row("frame thread", &times.cpu(), "p99 under 2, longest under 8");
    for (index, name) in JOBS.into_iter().enumerate() {
        print_row(&format!("  {name}"), &times.job(index), "");
    }
    println!("The gate opened after {:.1} s; the target is 4.\n", run.loaded_after_s().unwrap());
}

fn whole_frame(criterion: &mut Criterion) {
    // Criterion calls the routine only if its filter lets the name through.
    let mut run = None;
    criterion.bench_function("whole frame", |b| {
        let run = run.get_or_insert_with(|| {
            tour();
            let mut run = start("idle", "0");
            while run.frame().unwrap() {}
            run
        });
        b.iter(|| run.frame().unwrap());
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20);
    targets = whole_frame
}
criterion_main!(benches);
