//! The JSON account of a run. `docs/demo.md` says what each key means.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::times::{FrameTimes, percentile};
use crate::stage::Counts;
use crate::world::{Ball, Fox, World};

pub struct Report<'a> {
    pub adapter: &'a str,
    pub terrain: &'a str,
    pub frames: u64,
    pub frames_drawn: u64,
    pub loaded_after_s: Option<f64>,
    pub world: &'a World,
    pub counts: Counts,
    pub times: &'a FrameTimes,
    pub renderer: &'a render_deferred::Renderer,
}

impl Report<'_> {
    pub fn to_json(&self) -> Result<Value> {
        let World { physics, frame, .. } = self.world;
        let cast =
            self.world.cast.as_ref().context("the world had not loaded, so there is no report")?;
        let (fox, ball) = (physics.body(cast.fox.body)?, physics.body(cast.ball.body)?);
        let (fox_at, ball_at) = (frame.to_geodetic(fox.position), frame.to_geodetic(ball.position));
        let tiles = self.world.scene.stats();
        let cpu = self.times.cpu();
        let passes = self.renderer.timings();
        let passes = passes.iter().map(|pass| (pass.name.to_owned(), json!(pass.milliseconds)));
        Ok(json!({
            "adapter": self.adapter,
            "terrain": self.terrain,
            "frames": self.frames,
            "frames_drawn": self.frames_drawn,
            "tiles": {
                "loaded": tiles.loaded, "failed": tiles.failed, "absent": tiles.absent,
                "drawn": tiles.drawn, "max_zoom": tiles.max_zoom,
            },
            "triangles": {
                "view": self.renderer.stats().triangles,
                "shadows": self.renderer.stats().shadow_triangles,
            },
            "gate": {
                "releases": self.world.releases,
                "waited_s": self.world.gate.waited(),
                "wall_s": self.loaded_after_s,
            },
            "fox": {
                "lon": fox_at.lon, "lat": fox_at.lat, "height_m": fox_at.height - f64::from(Fox::RADIUS),
                "distance_m": cast.fox.distance,
                "min_clearance_m": cast.fox.min_clearance, "rescues": fox.rescues,
            },
            "ball": {
                "lon": ball_at.lon, "lat": ball_at.lat, "height_m": ball_at.height - f64::from(Ball::RADIUS),
                "descent_m": cast.ball.home.height - ball_at.height,
                "moved_m": frame.to_world(cast.ball.home).distance(ball.position),
                "pushes": cast.ball.pushes,
                "min_clearance_m": cast.ball.min_clearance, "rescues": ball.rescues,
            },
            "rain": self.counts.rain,
            "foot_splashes": self.counts.foot_splashes,
            "ripples": self.counts.ripples,
            "reanchors": self.world.reanchors,
            "sinkings": self.world.sinkings,
            "frame_ms": {
                "cpu_p50": percentile(&cpu, 50),
                "cpu_p99": percentile(&cpu, 99),
                "cpu_max": percentile(&cpu, 100),
                "gpu_p50": percentile(&self.times.gpu, 50),
                "gpu_p99": percentile(&self.times.gpu, 99),
            },
            "last_pass_ms": passes.collect::<serde_json::Map<_, _>>(),
        }))
    }
}
