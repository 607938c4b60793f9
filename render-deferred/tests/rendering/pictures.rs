//! Whole pictures against references. `BLESS=1 cargo test` writes new ones, to be looked at.

use render_deferred::glam::{Mat3, Vec3};
use render_deferred::*;

use crate::stage::*;
use crate::{canyon, gallery};

const WIDTH: u32 = 384;
const HEIGHT: u32 = 216;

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

/// How two pictures differ, pixel by pixel.
#[derive(Debug)]
struct Difference {
    /// Shows a slight change all over: blur, a shift, a tint.
    mean: f32,
    /// The most pixels that differ noticeably in any 8 by 8 window. Shows a fault in one place, such
    /// as a fringe, and lets pass the lone glints and edge pixels on which GPUs disagree.
    densest: usize,
}

impl Difference {
    const NOTICEABLE: f32 = 0.03;

    fn between(a: &Picture, b: &Picture) -> Self {
        assert_eq!(a.pixels.len(), b.pixels.len());
        let distances: Vec<_> =
            a.pixels.iter().zip(&b.pixels).map(|(&a, &b)| oklab(a).distance(oklab(b))).collect();
        let noticeable_from = |(x, y): (u32, u32)| {
            let window = (0..64).map(|at| distances[((y + at / 8) * WIDTH + x + at % 8) as usize]);
            window.filter(|&distance| distance > Self::NOTICEABLE).count()
        };
        let corners = (0..=HEIGHT - 8)
            .step_by(4)
            .flat_map(|y| (0..=WIDTH - 8).step_by(4).map(move |x| (x, y)));
        Self {
            mean: distances.iter().sum::<f32>() / distances.len() as f32,
            densest: corners.map(noticeable_from).max().unwrap(),
        }
    }

    fn is_slight(&self) -> bool {
        self.mean < 0.004 && self.densest <= 12
    }
}

/// Each picture has a renderer of its own, so that it owes nothing to the others.
fn shoot(fill: impl FnOnce(&mut Stage)) -> Stage {
    let mut stage = Stage::new(WIDTH, HEIGHT, Settings::preset(Quality::Medium));
    fill(&mut stage);
    stage.draw(6);
    stage
}

/// Compares with the reference, and returns it.
fn check(name: &str, stage: &Stage) -> Picture {
    let path = format!("tests/rendering/references/{name}.png");
    if std::env::var_os("BLESS").is_some() {
        let bytes = stage.gpu.read_texture(&stage.output);
        let image = image::RgbaImage::from_raw(WIDTH, HEIGHT, bytes).unwrap();
        image::DynamicImage::from(image).into_rgb8().save(&path).unwrap();
    }
    let reference = Picture::from_bytes(WIDTH, &image::open(&path).unwrap().into_rgba8());
    let picture = stage.shown();
    let difference = Difference::between(&picture, &reference);
    println!("{name}: {difference:?}");
    assert!(difference.is_slight(), "{name}: {difference:?}");

    let resampled = |source: &dyn Fn(u32, u32) -> Vec3| Picture {
        width: WIDTH,
        pixels: picture.each().map(|(at, _)| source(at.x, at.y)).collect(),
    };
    let half = picture.shrunk(2);
    let blurred = resampled(&|x, y| half.at([x / 2, y / 2]));
    assert_caught(name, "half the resolution", &blurred, &reference);
    let shifted = resampled(&|x, y| picture.at([x, y.saturating_sub(1)]));
    assert_caught(name, "a shift of one pixel", &shifted, &reference);
    reference
}

fn assert_caught(name: &str, fault: &str, picture: &Picture, reference: &Picture) {
    let difference = Difference::between(picture, reference);
    println!("{name} with {fault}: {difference:?}");
    assert!(!difference.is_slight(), "{name}: the tolerance hides {fault}");
}

#[test]
fn the_canyon_looks_as_it_should_at_noon_sunset_and_night() {
    type Fault = (&'static str, fn(&mut Scene));
    let no_fog: Fault = ("lost fog", |scene| scene.environment.fog.density = 0.0);
    let no_shadow: Fault =
        ("a lost shadow", |scene| scene.draws[canyon::BALL].casts_shadow = false);
    let times = [
        ("noon", 12.0, no_shadow),
        ("sunset", 17.8, no_fog),
        ("night", TimeOfDay::DUSK_HOURS, no_fog),
    ];
    for (name, hours, (fault, spoil)) in times {
        let mut stage =
            shoot(|stage| stage.scene = canyon::scene(stage.renderer.assets(), hours, 128));
        let reference = check(name, &stage);
        spoil(&mut stage.scene);
        stage.renderer.reset_history();
        assert_caught(name, fault, &stage.draw(6).shown(), &reference);
    }
}

#[test]
fn a_gallery_of_gltf_materials_looks_as_it_should() {
    let stage = shoot(|stage| stage.scene = gallery::scene(stage.renderer.assets(), |_| {}));
    let reference = check("gallery", &stage);
    let spoil = |material: &mut MaterialData| {
        if let Some(map) = &mut material.normal_map {
            map.transform.translation.x += 0.05;
        }
    };
    let spoilt = shoot(|stage| stage.scene = gallery::scene(stage.renderer.assets(), spoil));
    assert_caught("gallery", "a misplaced normal map", &spoilt.shown(), &reference);
}
