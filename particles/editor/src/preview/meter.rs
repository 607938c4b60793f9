//! What each layer holds, and what it costs.

use particles::{Counters, Layer, wgpu};

use super::player::Player;
use super::readback::Readback;

/// Two for the step of each of an effect's 64 layers at most, and then three around two pictures.
const FIRST_DRAW_QUERY: u32 = 128;
const QUERIES: u32 = FIRST_DRAW_QUERY + 3;
/// The share of a new time in the mean that is shown.
const SMOOTHING: f32 = 0.3;
/// What a suggested capacity has beyond the most that was needed.
const HEADROOM: f64 = 1.15;

#[derive(Clone, Default)]
pub struct Reading {
    pub counters: Counters,
    pub most_alive: u64,
    /// Milliseconds.
    pub step_time: Option<f32>,
    pub draw_time: Option<f32>,
}

impl Reading {
    /// With two digits that matter.
    pub fn fitting_capacity(&self, layer: &Layer) -> Option<u32> {
        let Counters { born, dropped, .. } = self.counters;
        // A trail keeps its place after its particle has died.
        let trail = layer.render.trail.clone().unwrap_or_default().lifetime;
        let life = layer.initial.lifetime.min.midpoint(layer.initial.lifetime.max);
        let lingering = if layer.render.geometry == particles::Geometry::Trail {
            1.0 + f64::from(trail / life)
        } else {
            1.0
        };
        let needed = match dropped {
            0 => (self.most_alive as f64 * lingering * HEADROOM).min(layer.capacity.into()),
            _ => {
                f64::from(layer.capacity) * (born + dropped) as f64 / born.max(1) as f64 * HEADROOM
            }
        };
        let unit = 10f64.powf(needed.log10().floor() - 1.0).max(1.0);
        (needed >= 1.0).then(|| ((needed / unit).ceil() * unit) as u32)
    }
}

#[derive(Default)]
pub struct Meter {
    /// For each layer of the effect that plays.
    pub readings: Vec<Reading>,
    queries: Option<wgpu::QuerySet>,
    /// The layer whose drawing is timed in the measurement that is on its way, and its ticks once they are here.
    awaited: Option<(usize, Readback)>,
    next_layer: usize,
}

impl Meter {
    pub fn can_time(player: &Player) -> bool {
        player.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    pub fn reset(&mut self) {
        (self.readings, self.awaited) = Default::default();
    }

    /// Takes in what has arrived.
    pub fn read(&mut self, player: &Player) {
        let layers = player.effect.as_ref().map_or(&[][..], |it| &it.layers);
        self.readings.resize(layers.len(), Reading::default());
        for (reading, layer) in self.readings.iter_mut().zip(layers) {
            let arrived = player
                .particles
                .counters(player.emitter, &layer.name)
                .ok()
                .filter(|it| it.step > 0);
            reading.counters = arrived.unwrap_or(std::mem::take(&mut reading.counters));
            reading.most_alive = reading.most_alive.max(reading.counters.alive);
        }
        let arrived =
            self.awaited.as_ref().and_then(|(layer, ticks)| Some((*layer, ticks.take()?)));
        let Some((drawn, bytes)) = arrived else { return };
        let ticks: Vec<u64> =
            bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it)).collect();
        let period = player.gpu.queue.get_timestamp_period() * 1e-6;
        let span = |first: usize| ticks[first + 1].saturating_sub(ticks[first]) as f32 * period;
        let blend = |mean: &mut Option<f32>, time: f32| {
            *mean = Some(mean.map_or(time, |mean| mean + (time - mean) * SMOOTHING))
        };
        let pictures = FIRST_DRAW_QUERY as usize;
        for (index, reading) in self.readings.iter_mut().enumerate() {
            blend(&mut reading.step_time, span(2 * index));
            if index == drawn {
                blend(&mut reading.draw_time, (span(pictures + 1) - span(pictures)).max(0.0));
            }
        }
        self.awaited = None;
    }

    /// Has the next step timed, unless a measurement is on its way. If so, [`Self::time_drawing`] must follow the step.
    pub fn time_step(&mut self, player: &mut Player) -> bool {
        if self.awaited.is_some() || self.readings.is_empty() || !Self::can_time(player) {
            return false;
        }
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: QUERIES,
        };
        let queries =
            self.queries.get_or_insert_with(|| player.gpu.device.create_query_set(&descriptor));
        player.particles.time_layers(player.handle, queries).is_ok()
    }

    /// Times a picture with no layer, and one with the next layer alone.
    pub fn time_drawing(
        &mut self,
        player: &mut Player,
        encoder: &mut wgpu::CommandEncoder,
        mut draw: impl FnMut(&mut Player, &mut wgpu::CommandEncoder) -> effect_stage::Result<()>,
    ) -> effect_stage::Result<()> {
        let Some(queries) = &self.queries else { return Ok(()) };
        let layer = (self.next_layer + 1) % self.readings.len();
        self.next_layer = layer;
        let stamp = |encoder: &mut wgpu::CommandEncoder, nth: u32| {
            let writes = wgpu::ComputePassTimestampWrites {
                query_set: queries,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(FIRST_DRAW_QUERY + nth),
            };
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: None,
                timestamp_writes: Some(writes),
            });
        };
        stamp(encoder, 0);
        for (nth, shown) in [(1, None), (2, Some(layer))] {
            player.show_layers(|index, _| Some(index) == shown)?;
            draw(player, encoder)?;
            stamp(encoder, nth);
        }
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let size = u64::from(QUERIES * wgpu::QUERY_SIZE);
        let resolved = player.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        encoder.resolve_query_set(queries, 0..2 * self.readings.len() as u32, &resolved, 0);
        encoder.resolve_query_set(
            queries,
            FIRST_DRAW_QUERY..QUERIES,
            &resolved,
            u64::from(FIRST_DRAW_QUERY * wgpu::QUERY_SIZE),
        );
        let ticks = Readback::new(&player.gpu.device, encoder, size, |encoder, to| {
            encoder.copy_buffer_to_buffer(&resolved, 0, to, 0, size)
        });
        self.awaited = Some((layer, ticks));
        Ok(())
    }
}
