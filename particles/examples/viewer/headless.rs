//! A run without a window.

use std::io::{BufWriter, Write};
use std::path::Path;

use harness::Gpu;
use particles::glam::UVec2;
use particles::{Effect, Particle};

use crate::stage::{Orbit, Stage, new_texture};
use crate::{Arguments, Result};

const SIZE: UVec2 = UVec2::new(960, 720);

pub fn run(arguments: &Arguments) -> Result<()> {
    let gpu = Gpu::with_everything();
    let mut stage = Stage::load(&gpu.device, &gpu.queue, &arguments.effect)?;
    stage.advance(arguments.steps, arguments.dt)?;
    for layer in &stage.effect.layers {
        let it = stage.particles.counters(stage.emitter, &layer.name)?;
        let counts = format!("{} alive, {} born, {} dropped", it.alive, it.born, it.dropped);
        writeln!(std::io::stdout(), "{}: {counts}, contacts {:?}", layer.name, it.contacts)?;
    }
    if arguments.dump.is_none() && arguments.screenshot.is_none() {
        return Ok(());
    }

    let layers = stage.read()?;
    if let Some(file) = &arguments.dump {
        dump(file, &stage.effect, &layers)
            .map_err(|error| format!("{}: {error}", file.display()))?;
    }
    if let Some(file) = &arguments.screenshot {
        let target = new_texture(&gpu.device, SIZE);
        stage
            .run(|stage, encoder| stage.draw(encoder, &target, Orbit::around(&layers.concat())))?;
        let (pixels, color) = (gpu.read_texture(&target), image::ColorType::Rgba8);
        image::save_buffer_with_format(
            file,
            &pixels,
            SIZE.x,
            SIZE.y,
            color,
            image::ImageFormat::Png,
        )
        .map_err(|error| format!("{}: {error}", file.display()))?;
    }
    Ok(())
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
