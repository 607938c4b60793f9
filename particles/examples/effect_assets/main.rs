//! Makes the textures and meshes of the shipped effects, in `effects/assets`.

mod clouds;
mod glb;
mod leaves;
mod meshes;
mod noise;
mod picture;
mod sprites;

use std::path::Path;

use self::picture::Picture;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("effects/assets");
    let write = |name: &str, bytes: Vec<u8>| {
        println!("{name}: {} bytes", bytes.len());
        let file = folder.join(name);
        std::fs::write(&file, bytes).map_err(|error| format!("{}: {error}", file.display()))
    };
    let pictures = [
        ("beam.png", Picture::paint(64, sprites::beam)),
        ("flare.png", Picture::paint(128, sprites::flare)),
        ("ring.png", Picture::paint(256, sprites::ring)),
        ("swirl.png", Picture::paint(256, sprites::swirl)),
        ("flames.png", Picture::sheet(2, 128, sprites::flame)),
        ("mist.png", Picture::sheet(2, 96, sprites::mist)),
        ("spray.png", Picture::sheet(2, 128, sprites::spray)),
        ("leaves.png", Picture::sheet(2, 96, leaves::leaf)),
        ("smoke.png", clouds::smoke()),
        ("fireball.png", clouds::fireball()),
    ];
    for (name, picture) in pictures {
        write(name, picture.to_png()?)?;
    }
    write("figure.glb", glb::encode(&meshes::figure()))?;
    write("flake.glb", glb::encode(&meshes::flake()))?;
    write("rock.glb", glb::encode(&meshes::rock()))?;
    Ok(())
}
