//! MBTiles: tiles in an SQLite database.

use super::{Archive, Loaded, Metadata};
use crate::task::lock;
use crate::tiling::MAX_ZOOM;
use crate::{Error, Limits, RangeReader, TileId, Tiling};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::json;
use std::sync::Mutex;

struct MbTiles {
    database: Mutex<Connection>,
    /// The specification says that they count from the south, but some tools note that theirs do not.
    rows_from_north: bool,
    name: String,
    limits: Limits,
}

fn explain(name: &str, fault: rusqlite::Error) -> Error {
    Error::malformed(name, format!("as MBTiles: {fault}"))
}

pub(super) fn open(
    file: &RangeReader,
    limits: Limits,
) -> Result<(Box<dyn Archive>, Metadata), Error> {
    let name = file.name();
    let fail = |fault| explain(&name, fault);
    let database = Connection::open_with_flags(file.place(), OpenFlags::SQLITE_OPEN_READ_ONLY)
        .map_err(fail)?;
    // The table is required, and yet the tiles tell all that matters.
    let mut metadata = read_metadata(&database).unwrap_or_default();
    let rows_from_north = metadata.remove("scheme").is_some_and(|scheme| scheme == "xyz");
    let Some((zooms, bounds)) = survey(&database, rows_from_north).map_err(fail)? else {
        return Err(Error::NoTiles { what: name, cause: "its table of tiles is empty".into() });
    };
    let stated = metadata.get("bounds").and_then(|text| {
        let numbers = text.as_str()?.split(',').map(|number| number.trim().parse().ok());
        <[f64; 4]>::try_from(numbers.collect::<Option<Vec<_>>>()?).ok()
    });
    // Many tools state the whole world.
    let bounds = stated.filter(|[west, _, east, _]| east - west < 359.0).unwrap_or(bounds);
    let facts =
        [("minzoom", json!(zooms[0])), ("maxzoom", json!(zooms[1])), ("bounds", json!(bounds))];
    metadata.extend(facts.map(|(key, value)| (key.into(), value)));
    Ok((
        Box::new(MbTiles { database: Mutex::new(database), rows_from_north, name, limits }),
        metadata,
    ))
}

fn read_metadata(database: &Connection) -> rusqlite::Result<Metadata> {
    let mut query = database.prepare(
        "SELECT lower(name), CAST(value AS TEXT) FROM metadata
         WHERE lower(name) IN ('attribution', 'bounds', 'encoding', 'format', 'scheme') AND value IS NOT NULL",
    )?;
    query.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?.into())))?.collect()
}

/// The least and greatest zoom, and the bounds of the coarsest tiles. `None` if there are none.
fn survey(
    database: &Connection,
    rows_from_north: bool,
) -> rusqlite::Result<Option<([u8; 2], [f64; 4])>> {
    let zoom = |order: &str| {
        let query = format!(
            "SELECT zoom_level FROM tiles WHERE zoom_level BETWEEN 0 AND ?1 ORDER BY zoom_level {order} LIMIT 1"
        );
        database.query_row(&query, [MAX_ZOOM], |row| row.get::<_, u8>(0)).optional()
    };
    let Some((least, greatest)) = zoom("ASC")?.zip(zoom("DESC")?) else { return Ok(None) };
    let query = "SELECT min(tile_column), min(tile_row), max(tile_column), max(tile_row) FROM tiles WHERE zoom_level = ?1";
    let (left, first, right, last): (f64, f64, f64, f64) =
        database.query_row(query, [least], |row| row.try_into())?;
    let span = TileId::new(least, 0, 0).span();
    let [west, east] = [left, right + 1.0].map(|x| Tiling::WebMercator.lon(x * span));
    let [upper, lower] = [first, last + 1.0].map(|y| Tiling::WebMercator.lat(y * span));
    let bounds =
        if rows_from_north { [west, lower, east, upper] } else { [west, -upper, east, -lower] };
    Ok(Some(([least, greatest], bounds)))
}

impl MbTiles {
    fn tile(&self, tile: TileId) -> Result<Option<Vec<u8>>, Error> {
        let query = "SELECT CASE WHEN length(tile_data) <= ?4 THEN tile_data END FROM tiles
                     WHERE zoom_level = ?1 AND tile_column = ?2 AND tile_row = ?3 AND length(tile_data) > 0";
        let row = if self.rows_from_north { tile.y } else { tile.tms_row() };
        let address =
            (tile.zoom, tile.x, row, i64::try_from(self.limits.bytes).unwrap_or(i64::MAX));
        let found =
            lock(&self.database).query_row(query, address, |row| row.get::<_, Option<Vec<u8>>>(0));
        let too_large = || {
            Error::too_large(format!("tile {tile} of {}", self.name), self.limits.bytes, "bytes")
        };
        found
            .optional()
            .map_err(|fault| explain(&self.name, fault))?
            .map(|bytes| bytes.ok_or_else(too_large))
            .transpose()
    }
}

impl Archive for MbTiles {
    fn read(&self, tile: TileId) -> Loaded<'_, Vec<u8>> {
        Box::pin(async move { self.tile(tile) })
    }
}
