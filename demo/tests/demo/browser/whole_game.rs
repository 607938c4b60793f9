//! The game itself: its download, its terrain, its qualities and its tour.

use serde_json::json;

use super::tab::{SITE, Tab};
use crate::tour_checks;

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn the_tour_plays_on_the_real_canyon_as_it_does_on_the_desktop() {
    let mut tab = Tab::new([320, 180]);
    tab.before_each_page(
        "globalThis.shares = [];
        setInterval(() => {
            const bar = document.querySelector('progress');
            if (bar?.checkVisibility() && bar.value !== shares.at(-1)) shares.push(bar.value);
        }, 20);",
    );
    let imagery = tab.data.url("mather-point/imagery/tiles.json");
    let tour = format!("imagery={imagery}&quality=low&rain=3000&script=tour");
    tab.play(&format!("{tour}&seconds=40"));
    let report = tab.report();
    tour_checks::report(&report);
    assert!(report["frames_drawn"].as_u64().unwrap() > 10, "{report:#}");
    assert!(tab.number("spy.jobs") > report["tiles"]["loaded"].as_f64().unwrap());
    let shares: Vec<f64> = serde_json::from_value(tab.browser.eval("shares")).unwrap();
    assert!(shares.is_sorted() && shares.len() > 5 && shares[0] <= 0.3, "{shares:?}");
    assert!(shares[shares.len() - 1] > 0.8, "{shares:?}");
    tab.assert_no_console_error();

    // The ball is soon over the edge, so the picture is of a run that ends before that.
    tab.play(&format!("{tour}&seconds=0.8"));
    tab.report();
    tour_checks::picture(&tab.picture());
    tab.assert_no_console_error();
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn the_better_qualities_draw_too_and_another_fox_is_downloaded() {
    let mut tab = Tab::new([192, 108]);
    let fox = tab.data.url("models/Fox.glb");
    let triangles = ["medium", "high"].map(|quality| {
        tab.play(&format!("quality={quality}&rain=3000&script=idle&seconds=0.1&fox={fox}"));
        let report = tab.report();
        tour_checks::picture(&tab.picture());
        report["triangles"]["shadows"].as_u64().unwrap()
    });
    assert_ne!(triangles[0], triangles[1]);
    tab.assert_no_console_error();
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn with_the_service_out_of_reach_the_generated_canyon_stands_in() {
    let mut tab = Tab::new([320, 180]);
    // On top of the browser's own rule, by which no name resolves.
    tab.browser.call("Network.enable", json!({}));
    tab.browser.call("Network.setBlockedURLs", json!({ "urls": ["https://*"] }));
    tab.open("script=idle&seconds=0.1");
    assert_eq!(tab.report()["terrain"], "generated");
    tour_checks::picture(&tab.picture());
    let lines = json!(tab.browser.events("Runtime.consoleAPICalled")).to_string();
    assert!(lines.contains("out of reach") && lines.contains("a generated canyon"), "{lines}");
    tab.assert_no_console_error();
}

#[test]
#[ignore = "needs the site"]
fn the_download_is_at_most_five_megabytes_from_a_host_that_compresses_nothing() {
    let page = std::fs::read_to_string(SITE.join("index.html")).unwrap();
    let build = &page[page.find("build-").unwrap()..];
    let files = SITE.join(&build[..build.find('/').unwrap()]).read_dir().unwrap();
    let bytes: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!((1_000_000..=5_000_000).contains(&(bytes + page.len() as u64)), "{bytes}");
}
