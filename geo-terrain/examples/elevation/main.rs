//! Reads a list of places on standard input, and prints `lon,lat,height_m,zoom` and the list's other columns, from the
//! finest data of a source or of several layers.
//!
//! `echo -112.1071,36.0608 | cargo run -p geo-terrain --example elevation -- generated`

mod points;

use geo_terrain::{ElevationService, Placement, SourceOptions, TerrainSource};
use points::{Point, Points};
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, mpsc};

/// Points that may wait for their answers.
const READ_AHEAD: usize = 65_536;
const USAGE: &str = "usage: elevation SOURCE... [--encoding terrarium|terrain-rgb] [--offline] [--cache DIR]
       [--crs EPSG:CODE] [--placement LON,LAT,WIDTH[,LENGTH]] [--height-range LOW,HIGH] [--height-unit METRES] [--no-data NUMBER]";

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

fn open() -> Result<TerrainSource, Box<dyn Error>> {
    let (mut sources, mut options, mut arguments) =
        (Vec::new(), SourceOptions::default(), std::env::args().skip(1));
    let numbers = |text: String| {
        text.split(',').map(|it| it.trim().parse()).collect::<Result<Vec<f64>, _>>().or(Err(USAGE))
    };
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(USAGE);
        match argument.as_str() {
            "--encoding" => options.encoding = Some(value()?.parse()?),
            "--cache" => options.cache_dir = Some(value()?.into()),
            "--offline" => options.offline = true,
            "--crs" => options.crs = Some(value()?),
            "--placement" => {
                let [lon, lat, width, ref rest @ ..] = numbers(value()?)?[..] else {
                    return Err(USAGE.into());
                };
                options.placement.insert(Placement::new(lon, lat, width)).length =
                    rest.first().copied();
            }
            "--height-range" => {
                options.height_range = Some(numbers(value()?)?.try_into().or(Err(USAGE))?)
            }
            "--height-unit" => options.height_unit = Some(value()?.parse().or(Err(USAGE))?),
            "--no-data" => options.no_data = Some(value()?.parse().or(Err(USAGE))?),
            flag if flag.starts_with("--") => return Err(USAGE.into()),
            _ => sources.push(argument),
        }
    }
    if sources.is_empty() {
        return Err(USAGE.into());
    }
    let layers = sources.iter().map(|source| TerrainSource::open(source, &options));
    Ok(TerrainSource::layered(layers.collect::<Result<Vec<_>, _>>()?)?)
}

/// Each after a comma, and quoted if need be.
fn other_columns(fields: &[String]) -> Result<Vec<u8>, Box<dyn Error>> {
    if fields.is_empty() {
        return Ok(b"\n".into());
    }
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record([""].into_iter().chain(fields.iter().map(String::as_str)))?;
    Ok(writer.into_inner()?)
}

fn run() -> Result<(), Box<dyn Error>> {
    let source = open()?;
    if let Some(notice) = &source.info().notice {
        eprintln!("elevation: notice: {notice}");
    }
    let service = Arc::new(ElevationService::new(source)?);

    // Queries that wait together share their tiles, so the reading runs ahead of the answers.
    let (asked, queries) = mpsc::sync_channel(READ_AHEAD);
    let asker = service.clone();
    std::thread::spawn(move || {
        let ask = |point: Point| (asker.request(point.lon, point.lat), point);
        Points::new(io::stdin().lock()).try_for_each(|point| asked.send(point.map(ask)).or(Err(())))
    });
    let mut bad_rows = 0;
    let mut refuse = |cause: String| {
        eprintln!("elevation: {cause}");
        bad_rows += 1;
    };
    for query in queries {
        let Ok((answer, Point { line, text, others, .. })) = query.map_err(&mut refuse) else {
            continue;
        };
        let found = match answer.wait() {
            Ok(found) => found,
            Err(fault @ geo_terrain::Error::Invalid { .. }) => {
                refuse(format!("line {line}: {fault}"));
                continue;
            }
            Err(fault) => return Err(format!("line {line}: {fault}").into()),
        };
        if let Some(fault) = found.as_ref().and_then(|found| found.fault.as_ref()) {
            eprintln!("elevation: warning: line {line} has coarser data: {fault}");
        }
        let height =
            found.map_or(",".into(), |found| format!("{:.3},{}", found.height, found.zoom));
        io::stdout().write_all(
            &[format!("{text},{height}").into_bytes(), other_columns(&others)?].concat(),
        )?;
    }
    if let Some(emptiness) = service.error() {
        eprintln!("elevation: warning: {emptiness}");
    }
    match bad_rows {
        0 => Ok(()),
        1 => Err("1 row was left out".into()),
        count => Err(format!("{count} rows were left out").into()),
    }
}
