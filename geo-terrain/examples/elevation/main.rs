//! Reads `lon,lat` lines on standard input and prints `lon,lat,height_m,zoom` from the finest data of a source.
//!
//! `echo -112.1071,36.0608 | cargo run -p geo-terrain --example elevation -- generated`

mod points;

use geo_terrain::{ElevationService, SourceOptions, TerrainSource};
use points::{Point, Points};
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, mpsc};

/// Points that may wait for their answers.
const READ_AHEAD: usize = 65_536;
const USAGE: &str =
    "usage: elevation SOURCE [--encoding terrarium|terrain-rgb] [--offline] [--cache DIR]";

fn main() -> ExitCode {
    match run() {
        Err(fault)
            if fault
                .downcast_ref::<io::Error>()
                .is_none_or(|fault| fault.kind() != io::ErrorKind::BrokenPipe) =>
        {
            eprintln!("elevation: {fault}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let (mut source, mut options, mut arguments) =
        (None, SourceOptions::default(), std::env::args().skip(1));
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--encoding" => options.encoding = Some(arguments.next().ok_or(USAGE)?.parse()?),
            "--cache" => options.cache_dir = Some(arguments.next().ok_or(USAGE)?.into()),
            "--offline" => options.offline = true,
            flag if flag.starts_with("--") || source.is_some() => return Err(USAGE.into()),
            _ => source = Some(argument),
        }
    }
    let source = TerrainSource::open(&source.ok_or(USAGE)?, &options)?;
    if let Some(notice) = &source.info().notice {
        eprintln!("elevation: notice: {notice}");
    }
    let service = Arc::new(ElevationService::new(source)?);

    // Queries that wait together share their tiles, so the reading runs ahead of the answers.
    let (asked, queries) = mpsc::sync_channel(READ_AHEAD);
    let asker = service.clone();
    std::thread::spawn(move || {
        let ask = |point: Point| (asker.request(point.lon, point.lat), point);
        for query in Points::new(io::stdin().lock()).map(|point| point.map(ask)) {
            let is_last = query.is_err();
            if asked.send(query).is_err() || is_last {
                break;
            }
        }
    });
    for query in queries {
        let (answer, Point { line, text, .. }) = query?;
        match answer.wait().map_err(|fault| format!("line {line}: {fault}"))? {
            Some(found) => {
                if let Some(fault) = &found.fault {
                    eprintln!("elevation: warning: line {line} has coarser data: {fault}");
                }
                writeln!(io::stdout(), "{text},{:.3},{}", found.height, found.zoom)?
            }
            None => writeln!(io::stdout(), "{text},,")?,
        }
    }
    if let Some(emptiness) = service.error() {
        eprintln!("elevation: warning: {emptiness}");
    }
    Ok(())
}
