//! A run without a window.

use std::io::{BufWriter, Write};
use std::path::Path;

use effect_stage::{Camera, FORMAT, in_file, new_texture};
use harness::Gpu;
use image::{GenericImage, RgbaImage};
use particles::glam::UVec2;
use particles::{Effect, Particle};

use crate::Result;
use crate::arguments::Arguments;
use crate::stage::Stage;

const SIZE: UVec2 = UVec2::new(960, 720);
/// In a whole contact sheet.
const MAX_PIXELS: u64 = 1 << 27;

pub fn run(gpu: &Gpu, arguments: &Arguments) -> Result<()> {
    let mut stage = Stage::load(&gpu.device, &gpu.queue, &arguments.scene)?;
    if let Some(file) = &arguments.screenshot {
        let picture = film(gpu, &mut stage, arguments)?;
        in_file(file, picture.save_with_format(file, image::ImageFormat::Png))?;
    } else {
        stage.advance(arguments.steps, arguments.dt)?;
    }
    for layer in &stage.effect.layers {
        let it = stage.particles.counters(stage.emitter, &layer.name)?;
        let counts = format!("{} alive, {} born, {} dropped", it.alive, it.born, it.dropped);
        writeln!(std::io::stdout(), "{}: {counts}, contacts {:?}", layer.name, it.contacts)?;
    }
    if let Some(file) = &arguments.dump {
        let layers = stage.read()?;
        in_file(file, dump(file, &stage.effect, &layers))?;
    }
    Ok(())
}

/// Runs all the steps, and gives the frames in rows from the top left.
pub fn film(gpu: &Gpu, stage: &mut Stage, arguments: &Arguments) -> Result<RgbaImage> {
    let &Arguments { steps, dt, frames, .. } = arguments;
    let size = arguments.size.unwrap_or(SIZE);
    if frames > steps.max(1) {
        return Err(
            format!("--frames {frames} needs as many --steps, and there are {steps}").into()
        );
    }
    let columns = f64::from(frames).sqrt().ceil() as u32;
    let whole = size * UVec2::new(columns, frames.div_ceil(columns));
    if u64::from(whole.x) * u64::from(whole.y) > MAX_PIXELS {
        let problem = format!("the sheet would be {whole} pixels, and may have {MAX_PIXELS}");
        return Err(format!("{problem}: lower --size or --frames").into());
    }
    let steps_until = |frame: u32| (u64::from(steps) * u64::from(frame) / u64::from(frames)) as u32;
    let stretches: Vec<_> = (0..frames).map(|it| steps_until(it + 1) - steps_until(it)).collect();

    let camera = match arguments.camera {
        Some(camera) => camera,
        None if frames == 1 => {
            let camera = stage.rehearse(&stretches, dt)?;
            return photograph(gpu, stage, camera, size);
        }
        // On a stage of its own, which leaves the counters to the run that is shown.
        None => Stage::load(&gpu.device, &gpu.queue, &arguments.scene)?.rehearse(&stretches, dt)?,
    };
    let mut sheet = RgbaImage::new(whole.x, whole.y);
    for (frame, steps) in (0..).zip(stretches) {
        stage.advance(steps, dt)?;
        let corner = size * UVec2::new(frame % columns, frame / columns);
        sheet.copy_from(&photograph(gpu, stage, camera, size)?, corner.x, corner.y)?;
    }
    Ok(sheet)
}

fn photograph(gpu: &Gpu, stage: &mut Stage, camera: Camera, size: UVec2) -> Result<RgbaImage> {
    let picture = new_texture(&gpu.device, FORMAT, size);
    stage.run(|stage, encoder| stage.draw(encoder, &picture, camera))?;
    let pixels = gpu.read_texture(picture.texture());
    Ok(RgbaImage::from_raw(size.x, size.y, pixels).ok_or("the picture could not be read back")?)
}

fn dump(file: &Path, effect: &Effect, layers: &[Vec<Particle>]) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::fs::File::create(file)?);
    writeln!(out, "layer,x,y,z,vx,vy,vz,age,lifetime,size,rotation,r,g,b,a,stuck")?;
    for (layer, particles) in effect.layers.iter().zip(layers) {
        let name = match layer.name.contains([',', '"', '\n', '\r']) {
            true => format!("\"{}\"", layer.name.replace('"', "\"\"")),
            false => layer.name.clone(),
        };
        for it in particles {
            let scalars = [it.age, it.lifetime, it.size, it.rotation];
            let groups: [&[f32]; 4] =
                [it.position.as_ref(), it.velocity.as_ref(), &scalars, it.color.as_ref()];
            write!(out, "{name}")?;
            groups.into_iter().flatten().try_for_each(|number| write!(out, ",{number}"))?;
            writeln!(out, ",{}", u8::from(it.stuck))?;
        }
    }
    out.flush()
}
