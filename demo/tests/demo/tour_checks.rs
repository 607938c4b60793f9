//! What the tour promises, on the desktop and in a browser alike.

use image::RgbImage;
use serde_json::Value;

use crate::rig;

/// Of 40 s in 3,000 drops.
pub fn report(report: &Value) {
    let number = |key: &str| {
        report
            .pointer(key)
            .and_then(Value::as_f64)
            .unwrap_or_else(|| panic!("no {key} in {report:#}"))
    };
    let counts = "/tiles/loaded /tiles/drawn /rain/ground_hits /rain/ball_hits /rain/splashes /scatter/plants /foot_splashes /ripples /ball/pushes /fox/distance_m /frame_ms/cpu_p50 /frame_ms/cpu_p99";
    for key in counts.split(' ') {
        assert!(number(key) > 0.0, "{key} in {report:#}");
    }
    for key in [
        "/fox/rescues",
        "/ball/rescues",
        "/tiles/failed",
        "/rain/dropped",
        "/reanchors",
        "/sinkings",
    ] {
        assert_eq!(number(key), 0.0, "{key} in {report:#}");
    }
    assert_eq!(number("/gate/releases"), 1.0);
    assert!(number("/gate/waited_s") >= 2.0);
    assert_eq!(number("/frames"), 2400.0 + (number("/gate/waited_s") * 60.0).round());
    assert!(number("/ball/descent_m") > 100.0, "{report:#}");
    assert!(
        number("/fox/min_clearance_m").min(number("/ball/min_clearance_m"))
            >= rig::LEAST_CLEARANCE.into(),
        "{report:#}"
    );
    assert!((number("/rain/alive") / 3000.0 - 1.0).abs() < 0.2, "{report:#}");
    assert!(
        (number("/fox/height_m") - 2165.0).abs() < 20.0
            && (number("/fox/lat") - 36.0608).abs() < 0.002
    );
}

/// Of a moment before the ball has gone over.
pub fn picture(picture: &RgbImage) {
    let share = |is: fn([f32; 3]) -> bool| {
        picture.pixels().filter(|p| is(p.0.map(f32::from))).count() as f32
            / picture.pixels().len() as f32
    };
    assert!(share(|[r, _, b]| b > r + 10.0) > 0.25, "no blue night");
    assert!(share(|[r, g, b]| r > 1.6 * b && g > 1.3 * b && g > 50.0) > 0.01, "no yellow ball");
}
