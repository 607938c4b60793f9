//! What can never decode is asked for once.

use crate::fixtures::*;
use crate::host::*;
use crate::server::*;
use geo_terrain::*;
use std::time::Duration;

/// How often the one tile of a source is asked for, by a scene that revisits at once and by two queries.
fn requests_for(body: Vec<u8>, extension: &str) -> usize {
    let (server, mut options) = (Server::new(move |_| reply(200, FRESH, &body)), options());
    (options.retry, options.max_zoom) = (eager(12), Some(0));
    options.retry.revisit_after = Duration::ZERO;
    let source =
        TerrainSource::open(&server.template().replace("png", extension), &options).unwrap();
    let mut host = Host::of(source.clone());
    (0..40).for_each(|_| host.update());
    for _ in 0..2 {
        let answer = elevation(&source, LON, LAT);
        assert!(answer.is_err(), "{answer:?}");
    }
    server.requests().iter().filter(|request| request.path.starts_with("/0/0/0.")).count()
}

#[test]
fn a_whole_file_that_is_no_tile_is_asked_for_once() {
    let hill = |lon, lat| colour_of(hills(lon, lat), Encoding::Terrarium);
    let mut oblong = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(32, 16, |x, _| [130, x as u8, 0].into())
        .write_to(&mut oblong, image::ImageFormat::Png)
        .unwrap();
    for (body, extension) in [
        (oblong.get_ref().clone(), "png"),
        (gzip(oblong.get_ref()), "png"),
        (png(&pixels(Tiling::WebMercator, here(9), 23, hill)), "png"),
        (png(&[[30, 90, 20, 255]; SIZE * SIZE]), "png"),
        (b"II*\0 a GeoTIFF".to_vec(), "png"),
        (b"no picture at all".to_vec(), "png"),
        (vec![0xff; 300], "terrain"),
        (gzip(&[0xff; 300]), "terrain"),
    ] {
        assert_eq!(requests_for(body.clone(), extension), 1, "{body:?}");
    }
}

#[test]
fn a_file_that_is_cut_off_on_the_server_is_given_up_for_good() {
    let (image, mesh) = (level_png(5.0), crate::layers::level_mesh(5.0));
    for (body, extension) in
        [(&image[..60], "png"), (&gzip(&image)[..30], "png"), (&mesh[..100], "terrain")]
    {
        assert_eq!(requests_for(body.to_vec(), extension), 5);
    }
}

#[test]
fn a_services_report_of_its_own_trouble_is_a_passing_fault() {
    for page in [&br#"{"error":{"code":500}}"#[..], b"<?xml version='1.0'?><Error/>"] {
        let server = Server::new(move |request| match request.repeat {
            0..8 => reply(200, FRESH, page),
            _ => reply(200, FRESH, &level_png(5.0)),
        });
        let mut options = options();
        (options.retry, options.max_zoom) = (eager(12), Some(0));
        let source = TerrainSource::open(&server.template(), &options).unwrap();
        assert_eq!(elevation(&source, LON, LAT), Ok(Some((5.0, 0))));
    }
}

#[test]
fn a_manifest_that_is_no_manifest_is_asked_for_once() {
    let (server, mut options) = (Server::new(|_| reply(200, "", b"{tiles: []}")), options());
    options.retry = eager(12);
    let refusal = TerrainSource::open(&format!("{}/tiles.json", server.url), &options);
    assert!(matches!(refusal, Err(Error::Malformed { .. })) && server.requests().len() == 1);
}
