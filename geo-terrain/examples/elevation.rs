//! Reads `lon,lat` lines on standard input and prints `lon,lat,height_m,zoom` from the finest data of a source.
//!
//! `echo -112.1071,36.0608 | cargo run -p geo-terrain --example elevation -- generated`

use geo_terrain::{ElevationService, SourceOptions, TerrainSource};
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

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
    let service = ElevationService::new(TerrainSource::open(&source.ok_or(USAGE)?, &options)?)?;

    for (index, line) in io::stdin().lines().enumerate() {
        let line = line.map_err(|fault| format!("line {}: {fault}", index + 1))?;
        // Spreadsheets start a file with a byte-order mark.
        let line = line.trim_start_matches('\u{feff}');
        let mut fields = line.split(',').map(str::trim);
        let (lon, lat) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
        if line.trim().is_empty()
            || index == 0 && matches!(&*lon.to_ascii_lowercase(), "lon" | "longitude")
        {
            continue;
        }
        let (Ok(x), Ok(y)) = (lon.parse(), lat.parse()) else {
            return Err(format!("line {}: `{line}` is not lon,lat", index + 1).into());
        };
        match service
            .request(x, y)
            .wait()
            .map_err(|fault| format!("line {}: {fault}", index + 1))?
        {
            Some(found) => {
                if let Some(fault) = &found.fault {
                    eprintln!("elevation: warning: line {} has coarser data: {fault}", index + 1);
                }
                writeln!(io::stdout(), "{lon},{lat},{:.3},{}", found.height, found.zoom)?
            }
            None => writeln!(io::stdout(), "{lon},{lat},,")?,
        }
    }
    if let Some(emptiness) = service.error() {
        eprintln!("elevation: warning: {emptiness}");
    }
    Ok(())
}
