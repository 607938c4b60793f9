//! What each Cargo feature brings into a host's build, and what its lack is answered with.

use crate::fixtures::*;
use crate::page::*;
use geo_terrain::*;
use std::collections::HashMap;
use std::process::Command;

/// The packages that a host of this crate alone builds, each with its features.
fn dependencies(flags: &[&str]) -> HashMap<String, Vec<String>> {
    let output = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION")
        .args(["tree", "--offline", "--edges=normal", "--prefix=none", "--format={p} [{f}]"])
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let package = |line: &str| {
        let features = line.rsplit_once('[')?.1.split_once(']')?.0.split(',');
        Some((line.split_once(' ')?.0.into(), features.map(Into::into).collect()))
    };
    String::from_utf8_lossy(&output.stdout).lines().filter_map(package).collect()
}

#[test]
fn without_the_http_feature_there_is_no_client_and_no_tls() {
    let packages = dependencies(&["--no-default-features", "--features=fs,threads"]);
    assert!(packages.contains_key("image"));
    assert!(["reqwest", "rustls", "tokio"].iter().all(|name| !packages.contains_key(*name)));
}

/// With `ring` on, a host that uses rustls's defaults has two providers, and rustls panics for want of a choice.
#[cfg(feature = "http")]
#[test]
fn the_client_leaves_the_provider_to_the_host_and_reads_the_systems_proxy() {
    let packages = dependencies(&[]);
    let has = |package: &str, feature: &str| packages[package].iter().any(|name| name == feature);
    assert!(has("rustls", "std") && !has("rustls", "ring") && !has("rustls", "aws_lc_rs"));
    assert!(has("reqwest", "system-proxy"));
}

#[test]
fn what_a_missing_feature_would_do_is_refused_with_its_name() {
    let (folder, mut with_cache) =
        (tempfile::tempdir().unwrap(), Page::new(|_| status(404)).options);
    write(folder.path(), "0/0/0.png", level_png(5.0));
    with_cache.cache_dir = Some(folder.path().join("cache"));
    for (opened, has_feature, feature) in [
        (open(folder.path()), cfg!(feature = "fs"), "`fs` feature"),
        (TerrainSource::open(&template(), &with_cache), cfg!(feature = "fs"), "`fs` feature"),
        (TerrainSource::open(&template(), &options()), cfg!(feature = "http"), "`http` feature"),
    ] {
        let refusal = opened.err().map(|fault| fault.to_string().contains(feature));
        assert_eq!(refusal, (!has_feature).then_some(true));
    }
}

#[cfg(not(feature = "threads"))]
#[test]
fn without_the_threads_feature_updates_and_polls_do_the_work() {
    let mut settings = crate::host::settings();
    settings.workers = 2;
    let mut host = crate::host::Host::new(hill_source(), None, settings).with_point(30.0);
    Page::new(|_| status(404)).settle(&mut host);
    let (height, _) = elevation(&hill_source(), LON, LAT).unwrap().unwrap();
    assert!((host.scene.height_at(LON, LAT).unwrap().height - height).abs() < 1.0);
}
