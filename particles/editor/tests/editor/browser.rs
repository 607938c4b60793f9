//! The editor's page, in Chromium. `FOXRAIN_SITE` names the folder that `cargo xtask web` wrote.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use harness::Chromium;
use particles::Effect;

use crate::rig::*;

/// On loopback, until the test ends.
fn serve() -> String {
    let site = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(std::env::var_os("FOXRAIN_SITE").expect("FOXRAIN_SITE"));
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = format!("http://{}/editor/", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let path = request.url().split('?').next().unwrap().to_owned();
            let path = if path.ends_with('/') { path + "index.html" } else { path };
            let kind = if path.ends_with(".js") { "text/javascript" } else { "text/html" };
            let response = tiny_http::Response::from_data(
                std::fs::read(site.join(&path[1..])).unwrap_or_default(),
            );
            drop(request.respond(
                response.with_header(tiny_http::Header::from_bytes("content-type", kind).unwrap()),
            ));
        }
    });
    address
}

#[track_caller]
fn wait_for(browser: &mut Chromium, script: &str) -> Value {
    let start = Instant::now();
    loop {
        match browser.eval(script) {
            Value::Null | Value::Bool(false) => {
                assert!(start.elapsed().as_secs() < 240, "{script}: {:?}", browser.console_errors())
            }
            value => return value,
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn press_with_control(browser: &mut Chromium, letter: &str) {
    for kind in ["rawKeyDown", "keyUp"] {
        browser.call("Input.dispatchKeyEvent", json!({ "type": kind, "modifiers": 2, "key": letter, "code": format!("Key{}", letter.to_uppercase()) }));
    }
}

/// Of the pixels in the preview.
fn fiery_share(browser: &mut Chromium) -> f32 {
    let picture = image::load_from_memory(&browser.screenshot()).unwrap().into_rgb8();
    let preview =
        image::imageops::crop_imm(&picture, 240, 60, picture.width() - 610, picture.height() - 150)
            .to_image();
    preview.pixels().filter(|it| it[0] > 200 && it[1] > 150 && it[2] < it[1] - 20).count() as f32
        / preview.pixels().len() as f32
}

#[test]
#[ignore = "needs Chromium and the site"]
fn a_shipped_effect_plays_and_an_edit_outlasts_a_reload_and_is_downloaded() {
    let (address, mut browser) = (serve(), Chromium::start());
    browser.call(
        "Emulation.setDeviceMetricsOverride",
        json!({ "width": 1000, "height": 560, "deviceScaleFactor": 1, "mobile": false }),
    );
    // The question about unsaved work would hold up the reload.
    let source = "addEventListener('beforeunload', it => it.stopImmediatePropagation())";
    browser.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
    browser.open(&format!("{address}?effect=fire"));
    wait_for(&mut browser, "document.title.startsWith('fire.json')");
    let start = Instant::now();
    while fiery_share(&mut browser) < 0.002 {
        assert!(start.elapsed().as_secs() < 240, "no fire shows: {:?}", browser.console_errors());
    }

    press_with_control(&mut browser, "d");
    wait_for(&mut browser, "location.hash.startsWith('#draft=')");
    let draft = browser.eval("location.href");
    browser.open("about:blank");
    browser.open(draft.as_str().unwrap());
    wait_for(&mut browser, "document.title.startsWith('*fire.json')");

    browser.eval("void (URL.createObjectURL = blob => (blob.text().then(text => window.downloaded = text), 'javascript:'))");
    press_with_control(&mut browser, "s");
    let saved =
        Effect::from_json(wait_for(&mut browser, "window.downloaded ?? null").as_str().unwrap())
            .unwrap();
    assert_eq!(saved.layers.len(), Effect::load("../effects/fire.json").unwrap().layers.len() + 1);
    wait_for(&mut browser, "localStorage.length == 0");
    assert_eq!(browser.console_errors(), [""; 0]);
}
