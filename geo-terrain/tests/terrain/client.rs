//! The crate's own HTTP client and files, inside the programs and systems that hosts have.

use crate::fixtures::*;
use crate::https::{IN_2049, LOOPBACK, ask, server};
use crate::server::*;
use geo_terrain::*;
use rustls::crypto::{CryptoProvider, GetRandomFailed, SecureRandom};
use std::process::Command;

/// Set in a process that runs one test again, to what the first process has for it.
const INNER: &str = "GEO_TERRAIN_TEST_INNER";

/// Runs the calling test again in a process of its own, since the environment and rustls's default are the whole process's.
fn run_again(with: &str, variables: &[(&str, &str)]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    for name in ["all_proxy", "http_proxy", "https_proxy", "no_proxy", "ssl_cert_dir"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.args(["--exact", std::thread::current().name().unwrap()]);
    let output = command.env(INNER, with).envs(variables.iter().copied()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
}

fn height(url: &str) -> Result<Option<(f64, u8)>, Error> {
    let mut options = options();
    (options.offline, options.max_zoom) = (false, Some(0));
    elevation(&TerrainSource::open(url, &options)?, 0.0, 0.0)
}

#[test]
fn a_source_is_opened_used_and_dropped_inside_a_tokio_runtime() {
    let server = Server::new(|request| match &*request.path {
        "/tiles.json" => reply(200, "", br#"{"tiles":["{z}/{x}/{y}.png"],"maxzoom":0}"#),
        _ => reply(200, "", &level_png(321.0)),
    });
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let source =
            TerrainSource::open(&format!("{}/tiles.json", server.url), &options()).unwrap();
        assert_eq!(source.probe(LON, LAT, options().timeout), Ok(Reach::Live));
        assert_eq!(elevation(&source, LON, LAT), Ok(Some((321.0, 0))));
    });
}

/// Elsewhere the system's store is not a file that a test could stand in for.
#[cfg(target_os = "linux")]
#[test]
fn the_systems_certificates_are_trusted() {
    if let Ok(url) = std::env::var(INNER) {
        return assert_eq!(height(&url), Ok(Some((321.0, 0))));
    }
    let ((server, certificate), folder) = (server(LOOPBACK, IN_2049), tempfile::tempdir().unwrap());
    assert!(ask(&server, None).is_err());
    write(folder.path(), "roots.pem", certificate);
    let store = folder.path().join("roots.pem");
    run_again(&server.template(), &[("SSL_CERT_FILE", store.to_str().unwrap())]);
}

#[test]
fn the_systems_proxy_is_used_for_all_but_loopback() {
    if let Ok(url) = std::env::var(INNER) {
        assert_eq!(height(&url), Ok(Some((1.0, 0))));
        // The crate takes this name for another host, though it too leads to the test's server.
        return assert_eq!(
            height(&url.replace("127.0.0.1", "tiles.localhost")),
            Ok(Some((2.0, 0)))
        );
    }
    let server = Server::new(|_| reply(200, "", &level_png(1.0)));
    let proxy = Server::new(|_| reply(200, "", &level_png(2.0)));
    run_again(&server.template(), &[("HTTP_PROXY", &proxy.url)]);
    assert!(proxy.requests()[0].path.starts_with("http://tiles.localhost:"));
}

#[test]
fn the_hosts_provider_comes_first_and_none_is_installed_for_it() {
    #[derive(Debug)]
    struct NoRandomness;

    impl SecureRandom for NoRandomness {
        fn fill(&self, _: &mut [u8]) -> Result<(), GetRandomFailed> {
            Err(GetRandomFailed)
        }
    }

    if std::env::var(INNER).is_err() {
        return run_again("", &[]);
    }
    let (server, certificate) = server(LOOPBACK, IN_2049);
    assert_eq!(ask(&server, Some(&certificate)), Ok(Some((321.0, 0))));
    let provider =
        CryptoProvider { secure_random: &NoRandomness, ..rustls_graviola::default_provider() };
    assert!(provider.install_default().is_ok());
    let fault = ask(&server, Some(&certificate)).unwrap_err();
    assert!(fault.to_string().contains("random"), "{fault}");
}

#[test]
fn ranges_are_read_from_a_server_and_from_a_file() {
    let server = Server::new(|request| match request.headers.contains("range: bytes=2-4") {
        true => reply(206, "Content-Range: bytes 2-4/10\r\n", b"234"),
        false => reply(416, "", b""),
    });
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "valley.tif", "0123456789");
    for place in [&server.url, folder.path().to_str().unwrap()] {
        let file = RangeReader::open(&format!("{place}/valley.tif"), &options()).unwrap();
        assert_eq!(file.read(2..5).unwrap(), b"234");
        assert_eq!(file.start_read(12..15).wait().unwrap(), b"");
    }
}
