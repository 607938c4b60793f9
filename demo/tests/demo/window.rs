//! The demo in a real window, on an X server of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, MapState};
use x11rb::rust_connection::RustConnection;

/// Ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "{what} did not happen");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_hidden_window_draws_nothing_until_it_is_shown_again() {
    let xvfb = Command::new("Xvfb").args(["-displayfd", "1"]).stdout(Stdio::piped()).spawn();
    let mut server = Process(xvfb.expect("Xvfb is not installed"));
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let display = format!(":{number}");
    let (connection, screen) = RustConnection::connect(Some(&display)).unwrap();

    let frames = TempDir::new().unwrap();
    let demo = Command::new(env!("CARGO_BIN_EXE_demo"))
        .args("--offline --terrain generated --quality low --size 64x36 --frames".split(' '))
        .arg(frames.path())
        .env("DISPLAY", &display)
        .env_remove("WAYLAND_DISPLAY")
        .spawn();
    let _demo = Process(demo.unwrap());
    let drawn = || frames.path().read_dir().unwrap().count();
    wait_until("the first frames", || drawn() > 3);

    let root = connection.setup().roots[screen].root;
    let windows = connection.query_tree(root).unwrap().reply().unwrap().children;
    let is_shown = |&window: &u32| {
        let attributes = connection.get_window_attributes(window).unwrap().reply().unwrap();
        attributes.map_state == MapState::VIEWABLE
    };
    let window = windows.into_iter().find(is_shown).unwrap();
    connection.unmap_window(window).unwrap().check().unwrap();
    let before = drawn();
    std::thread::sleep(Duration::from_secs(4));
    let hidden = drawn();
    assert!(hidden <= before + 1, "{} frames were drawn for nobody", hidden - before);

    connection.map_window(window).unwrap().check().unwrap();
    wait_until("more frames", || drawn() > hidden + 3);
}
