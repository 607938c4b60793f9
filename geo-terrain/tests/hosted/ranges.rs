//! Byte ranges through a host's fetcher.

use crate::fixtures::*;
use crate::host::Host;
use crate::page::*;
use geo_terrain::*;
use std::ops::Range;

const FILE: &[u8] = b"0123456789";

fn read(page: &mut Page, range: Range<u64>) -> Result<Vec<u8>, Error> {
    page.finish(RangeReader::open(&format!("{SITE}/valley.tif"), &page.options)?.start_read(range))
}

fn part(span: &str, body: &[u8]) -> FetchResult {
    Ok(FetchResponse::new(206, body.into()).with_header("Content-Range", format!("bytes {span}")))
}

#[test]
fn a_range_is_the_same_whether_or_not_the_server_honours_it() {
    let honouring = Page::new(|request| {
        let Range { start, end } = request.range.clone().unwrap();
        assert!(request.headers.contains(&("range", format!("bytes={start}-{}", end - 1))));
        let (start, end) = (start as usize, FILE.len().min(end as usize));
        if start < end {
            part(&format!("{start}-{}/10", end - 1), &FILE[start..end])
        } else {
            status(416)
        }
    });
    for mut page in [honouring, Page::new(|_| found(FILE))] {
        for (range, expected) in [(2..5, "234"), (8..20, "89"), (10..12, ""), (3..3, "")] {
            assert_eq!(read(&mut page, range).unwrap(), expected.as_bytes());
        }
    }
}

#[test]
fn a_reply_that_is_not_the_range_is_an_error() {
    for (reply, cause) in [
        (part("0-2/10", b"012"), "another range"),
        (part("2-3/10", b"23"), "another range"),
        (part("2-4/10", b"23"), "cut off"),
        (part("nonsense", b"234"), "another range"),
        (Ok(FetchResponse::new(206, FILE.into())), "another range"),
        (Err(FetchError::TooLarge), "ignores ranges"),
        (status(404), "no such file"),
    ] {
        let fault = read(&mut Page::new(move |_| reply.clone()), 2..5).unwrap_err();
        assert!(fault.to_string().contains(cause), "{fault}");
    }
}

#[test]
fn a_range_that_is_backwards_or_past_the_limit_is_not_asked_for() {
    let mut page = Page::new(|_| found(FILE));
    assert!(matches!(read(&mut page, Range { start: 5, end: 2 }), Err(Error::Invalid { .. })));
    assert!(matches!(read(&mut page, 0..u64::MAX), Err(Error::TooLarge { .. })));
    assert!(page.sent.is_empty());
}

/// One byte for each zoom, which is the height of all its tiles.
struct Archive(RangeReader);

impl AsyncTileSource for Archive {
    type Tile = TerrainTile;

    fn info(&self) -> SourceInfo {
        SourceInfo::new("archive", 9)
    }

    async fn load(&self, tile: TileId) -> Result<Option<TerrainTile>, Error> {
        let start = u64::from(tile.zoom);
        let height = f32::from(self.0.read_async(start..start + 1).await?[0]);
        Ok(Some(TerrainTile::Raster(HeightRaster::new(SIZE, vec![height; SIZE * SIZE])?)))
    }
}

#[test]
fn an_archive_streams_through_ranges_on_one_thread() {
    let mut page = Page::new(|request| {
        let start = request.range.clone().unwrap().start as usize;
        part(&format!("{start}-{start}/10"), &FILE[start..=start])
    });
    let reader = RangeReader::open(&format!("{SITE}/valley.bin"), &page.options).unwrap();
    let terrain = TerrainSource::new_async(Archive(reader)).unwrap();
    let mut host = Host::of(terrain.with_job_runner(page.options.job_runner.clone().unwrap()));
    host = host.with_point(30.0);
    page.settle(&mut host);
    let ground = host.scene.height_at(LON, LAT).unwrap();
    assert!((ground.height - f64::from(b'9')).abs() < 0.1, "{ground:?}");
    assert_eq!(host.scene.stats().failed, 0);
}
