//! The `demo` binary, as a user runs it.

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::server::{Service, TileServer};
use crate::{rig, tour_checks};

/// Runs small and offline in a folder of its own, with no display.
fn demo(flags: &[&str]) -> (Output, TempDir) {
    let folder = TempDir::new().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_demo"))
        .args([
            "--offline",
            "--cache",
            "cache",
            "--quality",
            "low",
            "--size",
            "320x180",
            "--rain",
            "3000",
        ])
        .args(flags)
        .current_dir(&folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    (output, folder)
}

fn log(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Plays the tour, checks all that it promises, and returns the log.
fn tour(flags: &[&str]) -> String {
    let outputs = [
        "--headless",
        "--seconds",
        "40",
        "--screenshot",
        "shot.png",
        "--report",
        "out/report.json",
    ];
    let (output, folder) = demo(&[&outputs, flags].concat());
    assert!(output.status.success(), "{}", log(&output));
    let report: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("out/report.json")).unwrap())
            .unwrap();
    tour_checks::report(&report);
    assert!(report["frame_ms"]["gpu_p50"].is_null(), "no frame of the run itself was drawn");

    let picture = image::open(folder.path().join("shot.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (320, 180));
    tour_checks::picture(&picture);
    log(&output)
}

#[test]
fn offline_with_no_cache_the_tour_plays_on_the_generated_canyon() {
    assert!(tour(&[]).contains("showing a generated canyon"));
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_tour_plays_on_the_real_canyon() {
    tour(&[
        "--terrain",
        &rig::data("mather-point/terrain"),
        "--imagery",
        &rig::data("mather-point/imagery"),
    ]);
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_tour_plays_over_http_with_another_fox() {
    let server = TileServer::start(
        &rig::data("mather-point"),
        Service { latency_ms: [80.0; 2], missing: 0.0, seed: 0 },
    );
    let (terrain, imagery) = (server.url("terrain/tiles.json"), server.url("imagery/tiles.json"));
    tour(&["--terrain", &terrain, "--imagery", &imagery, "--fox", &rig::data("models/Fox.glb")]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_and_writes_pictures() {
    let (output, folder) = demo(&[
        "--terrain",
        "generated",
        "--seconds",
        "0.5",
        "--draw-every",
        "50",
        "--frames",
        "frames",
    ]);
    assert!(output.status.success() && log(&output).contains("no display"), "{}", log(&output));
    assert!(image::open(folder.path().join("target/foxrain.png")).is_ok());
    assert!(folder.path().join("frames").read_dir().unwrap().count() >= 4);
}

#[test]
#[ignore = "slow"]
fn a_roam_moves_the_anchor_and_the_rain_keeps_falling() {
    let flags = "--headless --terrain generated --script roam --seconds 380 --report report.json";
    let (output, folder) = demo(&flags.split(' ').collect::<Vec<_>>());
    assert!(output.status.success(), "{}", log(&output));
    let report = std::fs::read(folder.path().join("report.json")).unwrap();
    let report: Value = serde_json::from_slice(&report).unwrap();
    let rain = |key: &str| report["rain"][key].as_f64().unwrap();
    assert!(report["reanchors"] == 1 && report["sinkings"] == 0, "{report:#}");
    assert!((rain("alive") / 3000.0 - 1.0).abs() < 0.2 && rain("dropped") == 0.0, "{report:#}");
}

#[test]
fn a_source_that_only_fails_ends_the_run_with_its_fault() {
    let server = TileServer::answering(503, &[]);
    let (output, _folder) = demo(&["--headless", "--terrain", &server.url("{z}/{x}/{y}.png")]);
    let log = log(&output);
    let last = log.lines().last().unwrap_or_default();
    assert!(last.starts_with("error: cannot load the terrain") && last.contains("503"), "{log}");
}

#[test]
#[cfg(target_os = "linux")]
fn it_plays_without_a_default_cache_that_cannot_be_made_but_not_without_a_named_one() {
    let under_a_file = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml/cache");
    let run = |flags: &[&str]| {
        Command::new(env!("CARGO_BIN_EXE_demo"))
            .args("--headless --offline --quality low --size 64x36 --seconds 0".split(' '))
            .args(flags)
            .env("XDG_CACHE_HOME", under_a_file)
            .output()
            .unwrap()
    };
    let default = run(&[]);
    let says_so = log(&default).contains("Playing without a tile cache");
    assert!(default.status.success() && says_so, "{}", log(&default));
    let named = run(&["--cache", under_a_file]);
    assert!(!named.status.success() && log(&named).contains(under_a_file), "{}", log(&named));
}

#[test]
fn a_mistake_gets_one_line_that_names_it() {
    let empty = TempDir::new().unwrap();
    let nothing = TileServer::start(&empty.path().to_string_lossy(), Service::PERFECT);
    let not_a_model = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let unwritable = format!("{not_a_model}/report.json");
    for (flags, cause) in [
        (["--terrain", "no-such-folder"], "no-such-folder"),
        (["--terrain", "aws"], "--terrain aws"),
        (["--terrain", &nothing.url("{z}/{x}/{y}.png")], "cannot load the terrain"),
        (["--imagery", "no-such-folder"], "--imagery"),
        (["--fox", "no-such.glb"], "no-such.glb"),
        (["--fox", not_a_model], "Cargo.toml"),
        (["--report", &unwritable], "--report: cannot write"),
        (["--screenshot=a", "--report=a"], "the same file"),
        (["--screenshot=a.png", "--screenshot-at=30"], "raise --seconds"),
    ] {
        let (output, _folder) = demo(&[&["--headless"], &flags[..]].concat());
        let log = log(&output);
        let last = log.lines().last().unwrap_or_default();
        assert!(
            output.status.code() == Some(1) && last.starts_with("error: ") && last.contains(cause),
            "{flags:?}: {log}"
        );
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_tour_plays_on_layers_of_a_users_own_files() {
    let [sheets, cell, picture] = ["two-sheets", "N36W113.hgt.zip", "imagery-utm-jpeg.tif"]
        .map(|name| rig::data(&format!("own-files/{name}")));
    let log = tour(&["--terrain", &sheets, "--terrain", &cell, "--imagery", &picture]);
    assert!(log.contains("two-sheets over") && !log.contains("failed"), "{log}");
}

#[test]
fn a_heightmap_starts_at_its_own_middle_and_a_place_outside_it_is_refused() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("hill.r16").to_str().unwrap().to_owned();
    std::fs::write(
        &file,
        (0..65 * 65).flat_map(|at: u16| (at % 65 * 1000).to_le_bytes()).collect::<Vec<_>>(),
    )
    .unwrap();
    let run = |more: &[&str]| {
        demo(
            &[&["--terrain", &file, "--script", "idle", "--seconds", "0.1", "--headless"], more]
                .concat(),
        )
    };
    assert!(log(&run(&[]).0).contains("--placement"));
    let placed = ["--placement", "7.6,45.9,2000", "--height-range", "1000,1100"];
    let (output, _) = run(&[&placed[..], &["--at", "45.9,", "7.6"]].concat());
    assert!(!output.status.success() && log(&output).contains("look swapped"), "{}", log(&output));

    let (output, folder) = run(&[&placed[..], &["--report", "report.json"]].concat());
    assert!(output.status.success(), "{}", log(&output));
    let report: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    let [lon, height] = ["lon", "height_m"].map(|key| report["fox"][key].as_f64().unwrap());
    assert!(
        (lon - 7.6).abs() < 0.01 && (height - 1048.8 - (lon - 7.6) * 3790.0).abs() < 0.5,
        "{lon}, {height}"
    );
}
