//! A player's keys, mouse and fingers, and the window around the page.

use std::time::Duration;

use glam::DVec2;
use serde_json::{Value, json};

use super::tab::Tab;

/// The view, as `P` puts it into the address.
#[derive(Debug)]
struct View {
    /// In metres east and north, roughly.
    place: DVec2,
    yaw: f64,
    pitch: f64,
    distance: f64,
    query: String,
}

impl Tab {
    fn key(&mut self, kind: &str, code: &str, key: &str) {
        self.browser
            .call("Input.dispatchKeyEvent", json!({ "type": kind, "code": code, "key": key }));
    }

    pub(super) fn press(&mut self, code: &str, key: &str) {
        self.key("keyDown", code, key);
        self.key("keyUp", code, key);
        self.settle();
    }

    /// Until the page has taken in its events.
    fn settle(&mut self) {
        self.browser.eval("(async () => { for (const _ of [0, 1, 2]) await new Promise(requestAnimationFrame); })()");
    }

    fn mouse(&mut self, kind: &str, [x, y]: [f64; 2]) {
        let button = if kind == "mouseWheel" { "none" } else { "left" };
        let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1, "deltaX": 0, "deltaY": 120 });
        self.browser.call("Input.dispatchMouseEvent", event);
    }

    fn click(&mut self, at: [f64; 2]) {
        ["mouseMoved", "mousePressed", "mouseReleased"]
            .iter()
            .for_each(|kind| self.mouse(kind, at));
        self.settle();
    }

    fn touch(&mut self, kind: &str, fingers: &[[f64; 2]]) {
        let point = |(id, [x, y]): (usize, &[f64; 2])| json!({ "id": id, "x": x, "y": y });
        let points: Vec<Value> = fingers.iter().enumerate().map(point).collect();
        self.browser
            .call("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points }));
    }

    fn swipe(&mut self, from: &[[f64; 2]], to: &[[f64; 2]], pictures: u32) {
        self.touch("touchStart", from);
        self.touch("touchMove", to);
        self.wait_for_pictures(pictures);
        self.touch("touchEnd", &[]);
        self.wait_for_pictures(2);
    }

    fn view(&mut self) -> View {
        self.browser
            .eval("history.replaceState(null, '', location.search.replace(/&camera=[^&]*/, ''))");
        self.press("KeyP", "p");
        self.wait_for("location.search.includes('camera=')");
        let mut numbers = |name: &str| -> Vec<f64> {
            let text = self.text(&format!("new URLSearchParams(location.search).get('{name}')"));
            text.split(',').map(|number| number.parse().unwrap()).collect()
        };
        let (at, camera) = (numbers("at"), numbers("camera"));
        let place = DVec2::new(at[0] * 90e3, at[1] * 111e3);
        let query = self.text("location.search");
        View { place, yaw: camera[0], pitch: camera[1], distance: camera[2], query }
    }

    /// Whether the GPU is given nothing for three seconds, once it has caught up.
    fn is_resting(&mut self) -> bool {
        self.browser.eval("spy.device.queue.onSubmittedWorkDone()");
        std::thread::sleep(Duration::from_secs(1));
        let before = self.number("spy.submits");
        std::thread::sleep(Duration::from_secs(3));
        self.number("spy.submits") == before
    }

    fn set_window(&mut self, state: &str) {
        let window = self.browser.call("Browser.getWindowForTarget", json!({}))["windowId"].clone();
        let bounds = json!({ "windowId": window, "bounds": { "windowState": state } });
        self.browser.call_browser("Browser.setWindowBounds", bounds);
    }

    fn brightness(&mut self) -> f64 {
        let picture = self.picture();
        // From the sky to the ground, clear of the help and the panel.
        let strip =
            picture.enumerate_pixels().filter(|(x, y, _)| *x < 100 && (100..360).contains(y));
        strip.map(|(.., pixel)| f64::from(pixel.0[1])).sum::<f64>() / 26_000.0
    }
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn keys_and_the_mouse_play_and_the_address_restores_the_view() {
    let mut tab = Tab::new([320, 180]);
    tab.play("size=96x54&time=17:40");
    let start = tab.view();
    tab.mouse("mousePressed", [20.0, 60.0]);
    tab.mouse("mouseMoved", [100.0, 80.0]);
    tab.mouse("mouseReleased", [100.0, 80.0]);
    tab.mouse("mouseWheel", [100.0, 80.0]);
    tab.key("keyDown", "KeyS", "s");
    tab.wait_for_pictures(30);
    tab.press("Enter", "Enter");
    let paused = tab.view();
    assert!(((paused.yaw - start.yaw).rem_euclid(360.0) - 20.0).abs() < 0.2, "{paused:?}");
    assert!(
        (paused.pitch - start.pitch - 5.0).abs() < 0.2 && paused.distance > 1.1 * start.distance
    );
    let (sin, cos) = paused.yaw.to_radians().sin_cos();
    assert!(
        (paused.place - start.place).dot(DVec2::new(sin, cos)) < -0.5,
        "{start:?} to {paused:?}"
    );
    // The key is still down.
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(tab.view().place, paused.place);
    tab.key("keyUp", "KeyS", "s");

    tab.press("KeyR", "r");
    tab.wait_for_pictures(2);
    let again = tab.view();
    assert!(again.place.distance(start.place) < 0.1, "{start:?} and {again:?}");
    assert_eq!((again.yaw, again.pitch, again.distance), (start.yaw, start.pitch, start.distance));

    assert!(paused.query.contains("time=17:40"), "{paused:?}");
    tab.open(&format!("{}&seconds=3", &paused.query[1..]));
    tab.wait_for("foxrain.state !== 'loading'");
    // With the panel shut, Tab takes no key from the game.
    tab.press("Tab", "Tab");
    tab.press("Space", " ");
    let fox = &tab.report()["fox"];
    assert_eq!(fox["jumps"], 1);
    let shared = tab.view();
    assert!(shared.place.distance(paused.place) < 0.3 && shared.yaw == paused.yaw, "{shared:?}");
    tab.assert_no_console_error();
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn a_stick_moves_a_drag_orbits_and_a_pinch_zooms() {
    let mut tab = Tab::new([400, 300]);
    tab.browser.call(
        "Emulation.setTouchEmulationEnabled",
        json!({ "enabled": true, "maxTouchPoints": 5 }),
    );
    tab.play("size=96x72");
    let start = tab.view();
    tab.swipe(&[[180.0, 70.0]], &[[260.0, 70.0]], 1);
    tab.swipe(&[[180.0, 70.0], [220.0, 70.0]], &[[160.0, 70.0], [240.0, 70.0]], 1);
    let turned = tab.view();
    assert!(((turned.yaw - start.yaw).rem_euclid(360.0) - 20.0).abs() < 0.2, "{turned:?}");
    assert!((turned.distance / start.distance - 0.5).abs() < 0.01, "{turned:?}");
    assert!(turned.place.distance(start.place) < 0.05);

    tab.swipe(&[[80.0, 204.0]], &[[80.0, 270.0]], 20);
    tab.wait_for_pictures(30);
    let moved = tab.view();
    assert!(moved.place.distance(start.place) > 1.0 && moved.yaw == turned.yaw, "{moved:?}");
    tab.wait_for_pictures(10);
    assert!(tab.view().place.distance(moved.place) < 0.05, "the stick is still held");
    tab.assert_no_console_error();
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn it_follows_the_window_and_rests_while_hidden_or_paused() {
    let mut tab = Tab::new([160, 90]);
    // By day, since the night's sky is as dark under the help as a bar would be.
    tab.play("quality=low&time=12:00");
    tab.resize([60, 100], 2.0);
    tab.wait_for("game.width === 120 && game.height === 200");
    tab.wait_for_pictures(4);
    let picture = tab.picture();
    assert_eq!(picture.dimensions(), (120, 200));
    assert!(picture.pixels().take(120 * 10).all(|pixel| pixel.0[2] > 10), "bars above the picture");

    tab.key("keyDown", "KeyS", "s");
    tab.wait_for_pictures(10);
    let (before, pictures) = (tab.view(), tab.number("spy.pictures"));
    tab.set_window("minimized");
    tab.wait_for("document.hidden");
    assert!(tab.is_resting());
    tab.set_window("normal");
    tab.wait_for_pictures(2);
    let moved = tab.view().place.distance(before.place);
    // A picture stands for 8/60 s at most, and the fox trots at 2.2 m/s.
    let frames = tab.number("spy.pictures") - pictures;
    assert!(moved < (0.3 * (frames + 3.0)).min(8.0), "{moved} m in {frames} frames");
    assert!(!tab.is_resting());

    tab.press("Enter", "Enter");
    assert!((0..10).any(|_| tab.is_resting()), "it is paused, and its help has faded");
    tab.assert_no_console_error();
}

#[test]
#[ignore = "needs Chromium and FOXRAIN_TEST_DATA"]
fn the_panel_sets_time_rain_and_quality_and_a_place_without_tiles_leads_back() {
    let mut tab = Tab::new([400, 400]);
    tab.play("size=64x64");
    let night = tab.brightness();
    tab.click([365.0, 20.0]);
    for button in [NOON, DRY, MEDIUM] {
        tab.click(button);
    }
    tab.wait_for_pictures(12);
    assert!(tab.brightness() > 1.5 * night, "{night} and {}", tab.brightness());
    let start = tab.view();
    for flag in ["time=12:", "rain=0", "quality=medium"] {
        assert!(start.query.contains(flag), "{start:?}");
    }

    tab.click(LOW);
    tab.click(YOSEMITE);
    tab.wait_for("foxrain.state === 'loading'");
    tab.wait_for("foxrain.state === 'playing'");
    let lines = json!(tab.browser.events("Runtime.consoleAPICalled")).to_string();
    assert!(lines.contains("That place could not be loaded"), "{lines}");
    let back = tab.view();
    assert!(back.place.distance(start.place) < 1.0 && back.query.contains("rain=0"), "{back:?}");
    tab.assert_no_console_error();
}

// The panel's controls, in a window 400 points wide.
const NOON: [f64; 2] = [265.0, 79.0];
const DRY: [f64; 2] = [153.0, 128.0];
const LOW: [f64; 2] = [207.0, 177.0];
const MEDIUM: [f64; 2] = [267.0, 177.0];
const YOSEMITE: [f64; 2] = [274.0, 226.0];
