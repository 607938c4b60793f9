//! Whole pictures against references. `BLESS=1 cargo test` writes new ones, to be looked at.

use render_deferred::glam::{Mat3, Vec3};
use render_deferred::*;

use crate::canyon;
use crate::stage::*;

/// Oklab (Ottosson 2020), in which a distance of about 0.02 is just noticeable.
fn oklab(code: Vec3) -> Vec3 {
    let to_cones = Mat3::from_cols_array_2d(&[
        [0.4122, 0.2119, 0.0883],
        [0.5363, 0.6807, 0.2817],
        [0.0514, 0.1074, 0.63],
    ]);
    let to_lab = Mat3::from_cols_array_2d(&[
        [0.2105, 1.978, 0.0259],
        [0.7936, -2.4286, 0.7828],
        [-0.0041, 0.4506, -0.8087],
    ]);
    to_lab * (to_cones * (code / 255.0).powf(2.2)).powf(1.0 / 3.0)
}

/// The mean and the 99th percentile of the distance, over blocks that hide single glints.
fn perceptual_distance(a: &Picture, b: &Picture) -> (f32, f32) {
    let (a, b) = (a.shrunk(4), b.shrunk(4));
    let mut distances: Vec<_> =
        a.pixels.iter().zip(&b.pixels).map(|(&a, &b)| oklab(a).distance(oklab(b))).collect();
    distances.sort_by(f32::total_cmp);
    (distances.iter().sum::<f32>() / distances.len() as f32, distances[distances.len() * 99 / 100])
}

fn resembles(a: &Picture, b: &Picture) -> bool {
    let (mean, worst) = perceptual_distance(a, b);
    mean < 0.008 && worst < 0.05
}

#[test]
fn the_canyon_looks_as_it_should_at_noon_sunset_and_night() {
    let mut stage = Stage::new(192, 108, Settings::preset(Quality::Medium));
    for (name, hours) in [("noon", 12.0), ("sunset", 17.8), ("night", TimeOfDay::DUSK_HOURS)] {
        stage.scene = canyon::scene(stage.renderer.assets(), hours, 128);
        stage.renderer.reset_history();
        let picture = stage.draw(8).shown();
        let path = format!("tests/rendering/references/{name}.png");
        if std::env::var_os("BLESS").is_some() {
            let bytes = stage.gpu.read_texture(&stage.output);
            image::save_buffer(&path, &bytes, 192, 108, image::ColorType::Rgba8).unwrap();
        }
        let reference = Picture::from_bytes(192, &image::open(&path).unwrap().into_rgba8());
        assert!(
            resembles(&picture, &reference),
            "{name}: {:?}",
            perceptual_distance(&picture, &reference)
        );

        stage.scene.environment.fog.density = 0.0;
        stage.renderer.reset_history();
        assert!(
            !resembles(&stage.draw(8).shown(), &reference),
            "{name}: the tolerance hides lost fog"
        );
    }
}
