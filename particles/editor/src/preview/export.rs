//! Pictures of the effect, as files.

use std::io::Cursor;

use effect_stage::{Backdrop, FORMAT, Floor, new_texture};
use eframe::egui::{DragValue, Grid, Ui};
use particles::glam::{UVec2, Vec4};
use particles::{View, wgpu};

use super::clock::{LONGEST, STEP};
use super::player::Player;
use super::readback::Readback;

/// Pixels along a side of a file. Its pixels then fit WebGPU's smallest largest buffer.
const LONGEST_SIDE: u32 = 8192;

#[derive(Clone, Copy)]
pub struct Export {
    /// Of one frame.
    pub size: UVec2,
    /// Columns and rows, and the seconds of the first frame and of the last. Without it, the present moment.
    pub flipbook: Option<(UVec2, [f64; 2])>,
    pub is_transparent: bool,
}

/// A picture on its way from the GPU.
pub struct Developing {
    size: UVec2,
    pixels: Readback,
}

impl Export {
    pub fn edit(&mut self, ui: &mut Ui) {
        Grid::new("export").num_columns(3).show(ui, |ui| {
            let mut pair = |label: &str, [first, second]: [DragValue; 2]| {
                ui.label(label);
                ui.add(first).accessible_name(format!("{label}, first"));
                ui.add(second).accessible_name(format!("{label}, second"));
                ui.end_row();
            };
            let grid = self.flipbook.map_or(UVec2::ONE, |it| it.0);
            let (UVec2 { x, y }, most) = (&mut self.size, LONGEST_SIDE / grid);
            pair(
                "Pixels",
                [DragValue::new(x).range(1..=most.x), DragValue::new(y).range(1..=most.y)],
            );
            if let Some((UVec2 { x, y }, [from, to])) = &mut self.flipbook {
                pair(
                    "Columns and rows",
                    [x, y].map(|it| DragValue::new(it).range(1..=16).speed(0.05)),
                );
                let latest = *to;
                pair(
                    "Seconds",
                    [
                        DragValue::new(from).range(0.0..=latest).speed(0.01),
                        DragValue::new(to).range(0.0..=LONGEST).speed(0.01),
                    ],
                );
            }
        });
        ui.checkbox(&mut self.is_transparent, "Transparent background");
    }

    /// A flipbook leaves the player at its last frame.
    pub fn record(
        &self,
        player: &mut Player,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        backdrop: Backdrop,
    ) -> effect_stage::Result<Developing> {
        let backdrop = if self.is_transparent {
            Backdrop { sky: Vec4::ZERO, floor: Floor::None }
        } else {
            backdrop
        };
        let (device, grid) =
            (player.gpu.device.clone(), self.flipbook.map_or(UVec2::ONE, |it| it.0));
        let (frame, size, frames) =
            (new_texture(&device, FORMAT, self.size), self.size * grid, grid.element_product());
        let mut outcome = self.flipbook.map_or(Ok(()), |_| player.restart().map_err(Into::into));
        let pixels = Readback::new(
            &device,
            encoder,
            u64::from(row_bytes(size)) * u64::from(size.y),
            |encoder, sheet| {
                let mut shoot = |nth: u32| {
                    if let Some((_, [from, to])) = self.flipbook {
                        let time =
                            from + (to - from) * f64::from(nth) / f64::from(frames.max(2) - 1);
                        let steps = ((time - player.time) / STEP).ceil().max(1.0);
                        let dt = ((time - player.time) / steps).max(0.0) as f32;
                        (0..steps as u32).try_for_each(|_| player.step(encoder, dt))?;
                    }
                    player.draw(encoder, view, backdrop, &frame)?;
                    let corner = self.size * UVec2::new(nth % grid.x, nth / grid.x);
                    let offset =
                        u64::from(corner.y) * u64::from(row_bytes(size)) + 4 * u64::from(corner.x);
                    let layout = wgpu::TexelCopyBufferLayout {
                        offset,
                        bytes_per_row: Some(row_bytes(size)),
                        rows_per_image: None,
                    };
                    let texture = frame.texture();
                    encoder.copy_texture_to_buffer(
                        texture.as_image_copy(),
                        wgpu::TexelCopyBufferInfo { buffer: sheet, layout },
                        texture.size(),
                    );
                    Ok(())
                };
                outcome = std::mem::replace(&mut outcome, Ok(()))
                    .and_then(|()| (0..frames).try_for_each(&mut shoot));
            },
        );
        outcome.map(|()| Developing { size, pixels })
    }
}

fn row_bytes(size: UVec2) -> u32 {
    (4 * size.x).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Developing {
    /// The PNG file, once its pixels are here.
    pub fn png(&self) -> Option<effect_stage::Result<Vec<u8>>> {
        let (padded, mut file) = (self.pixels.take()?, Cursor::new(Vec::new()));
        let rows: Vec<_> = padded
            .chunks(row_bytes(self.size) as usize)
            .map(|row| &row[..4 * self.size.x as usize])
            .collect();
        let written = image::write_buffer_with_format(
            &mut file,
            &rows.concat(),
            self.size.x,
            self.size.y,
            image::ColorType::Rgba8,
            image::ImageFormat::Png,
        );
        Some(written.map(|()| file.into_inner()).map_err(Into::into))
    }
}
