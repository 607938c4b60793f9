//! The `rover` binary, as a user runs it.

use std::process::Command;

use image::RgbImage;
use serde_json::Value;
use tempfile::TempDir;

/// Runs headless, small and offline, and returns the report and the last picture.
fn rover(flags: &[&str]) -> (Value, RgbImage) {
    let folder = TempDir::new().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_rover"))
        .args([
            "--offline",
            "--cache",
            "cache",
            "--headless",
            "--quality",
            "low",
            "--size",
            "320x180",
        ])
        .args(["--screenshot", "shot.png", "--report", "report.json"])
        .args(flags)
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report =
        serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    (report, image::open(folder.path().join("shot.png")).unwrap().into_rgb8())
}

#[test]
fn it_drives_itself_through_checkpoints_on_green_ground() {
    let (report, picture) =
        rover(&["--terrain", "generated", "--seconds", "45", "--time", "12:00"]);
    let (distance, checkpoints) =
        (report["distance_m"].as_f64().unwrap(), report["checkpoints"].as_f64().unwrap());
    assert!(distance > 5.0 * 45.0 && checkpoints >= 1.0 && report["rescues"] == 0, "{report}");
    assert!((distance / 150.0 - checkpoints).abs() < 1.5, "{report}");
    let near_ground = picture.enumerate_pixels().filter(|(x, y, _)| *x < 120 && *y > 100);
    let green = near_ground.filter(|(.., it)| it[1] > it[0] && it[1] > it[2]).count();
    assert!(green > 120 * 80 / 2, "{green} pixels of green");
}
