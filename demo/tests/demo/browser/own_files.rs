//! GeoTIFFs and archives, at a URL and dropped on the page.

use serde_json::json;

use super::tab::Tab;
use crate::{rig, tour_checks};

const FLAGS: &str = "quality=low&rain=3000&script=idle&seconds=0.1";

#[track_caller]
fn assert_on_the_rim(tab: &mut Tab) -> serde_json::Value {
    let report = tab.report();
    assert!((report["fox"]["height_m"].as_f64().unwrap() - 2160.0).abs() < 40.0, "{report:#}");
    tour_checks::picture(&tab.picture());
    report
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn an_archive_plays_from_a_url_and_dropped_files_take_its_place() {
    let mut tab = Tab::new([192, 108]);
    let archive = tab.data.url("own-files/terrarium.pmtiles");
    tab.open(&format!("terrain={archive}&{FLAGS}"));
    assert_on_the_rim(&mut tab);

    let files = ["utm-float-cog.tif", "imagery-utm-jpeg.tif"]
        .map(|name| rig::data(&format!("own-files/{name}")));
    for kind in ["dragEnter", "dragOver", "drop"] {
        let data = json!({ "items": [], "files": files, "dragOperationsMask": 1 });
        tab.browser.call(
            "Input.dispatchDragEvent",
            json!({ "type": kind, "x": 60, "y": 60, "data": data }),
        );
    }
    tab.wait_for("foxrain.report?.terrain === 'utm-float-cog.tif'");
    assert_eq!(assert_on_the_rim(&mut tab)["imagery"], "imagery-utm-jpeg.tif");
    tab.assert_no_console_error();
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn a_cog_plays_from_a_url() {
    let mut tab = Tab::new([192, 108]);
    let [terrain, imagery] = ["utm-float-cog", "imagery-utm-jpeg"]
        .map(|name| tab.data.url(&format!("own-files/{name}.tif")));
    tab.open(&format!("terrain={terrain}&imagery={imagery}&{FLAGS}"));
    assert_on_the_rim(&mut tab);
    tab.assert_no_console_error();
}
