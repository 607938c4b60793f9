//! The part of a run's JSON account that every game has. `docs/demo.md` says what each key means.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::Game;
use crate::app::App;
use crate::times::{JOBS, percentile};

pub fn to_json<G: Game>(app: &mut App<G>) -> Result<Value> {
    app.collect_gpu_times();
    let own = app.game.report(app.loaded_after_s)?;
    let tiles = app.game.scene().stats();
    let renderer = app.game.renderer();
    let (triangles, passes) = (renderer.stats(), renderer.timings());
    let passes = passes.iter().map(|pass| (pass.name.to_owned(), json!(pass.milliseconds)));
    let (cpu, gpu) = app.times.as_ref().map(|times| (times.cpu(), &*times.gpu)).unwrap_or_default();
    let jobs = JOBS.into_iter().enumerate().map(|(index, name)| {
        let times = app.times.as_ref().map(|times| times.job(index)).unwrap_or_default();
        (name.to_owned(), json!({ "p50": percentile(&times, 50), "p99": percentile(&times, 99) }))
    });
    let mut report = json!({
        "adapter": app.gpu.name(),
        "terrain": app.sources.terrain.info().name,
        "imagery": app.sources.imagery.as_ref().map(|imagery| &imagery.info().name),
        "frames": app.frames,
        "frames_drawn": app.frames_drawn,
        "tiles": {
            "loaded": tiles.loaded, "failed": tiles.failed, "absent": tiles.absent,
            "drawn": tiles.drawn, "max_zoom": tiles.max_zoom,
        },
        "triangles": { "view": triangles.triangles, "shadows": triangles.shadow_triangles },
        "frame_ms": {
            "cpu_p50": percentile(&cpu, 50),
            "cpu_p99": percentile(&cpu, 99),
            "cpu_max": percentile(&cpu, 100),
            "gpu_p50": percentile(gpu, 50),
            "gpu_p99": percentile(gpu, 99),
        },
        "job_ms": jobs.collect::<Map<_, _>>(),
        "last_pass_ms": passes.collect::<Map<_, _>>(),
    });
    for (key, value) in own.as_object().into_iter().flatten() {
        report[key] = value.clone();
    }
    Ok(report)
}
