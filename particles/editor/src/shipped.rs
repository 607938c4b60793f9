//! The effects that come with the library, and their assets.

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_bytes!(concat!("../../effects/", $name)))),*] };
}

/// In the order of [`GALLERY`].
pub const EFFECTS: &[(&str, &[u8])] = files![
    "explosion.json" "fireworks.json" "muzzle_flash.json" "portal.json"
    "tornado.json" "leaves.json" "welding.json" "lightning.json"
    "dissolve.json" "rocket.json" "waterfall.json" "fire.json"
    "rain.json" "snow.json" "sparks.json" "swarm.json"
];

pub const ASSETS: &[(&str, &[u8])] = files![
    "assets/beam.png" "assets/fireball.png" "assets/flames.png" "assets/flare.png" "assets/leaves.png"
    "assets/mist.png" "assets/ring.png" "assets/smoke.png" "assets/spray.png" "assets/swirl.png"
    "assets/figure.glb" "assets/flake.glb" "assets/rock.glb"
];

/// A picture of each, in rows.
pub const GALLERY: &[u8] = include_bytes!("../../gallery.jpg");
pub const GALLERY_COLUMNS: usize = 4;

/// `name` may lack its ending, and be in any letter case.
pub fn effect(name: &str) -> Option<(&'static str, &'static [u8])> {
    let stem = |name: &str| name.to_lowercase().trim_end_matches(".json").replace([' ', '-'], "_");
    EFFECTS.iter().copied().find(|it| stem(it.0) == stem(name))
}
