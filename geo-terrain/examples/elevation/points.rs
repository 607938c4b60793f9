//! A list of places as people type it and spreadsheets save it.

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{BufRead, BufReader, Read};

/// In bytes. There is no limit on the number of lines, since they are not kept.
const LONGEST_LINE: usize = 1 << 20;
/// In order of preference: where there are tabs or semicolons, a comma may be a decimal one.
const SEPARATORS: [char; 3] = ['\t', ';', ','];
const NAMES: [&[&str]; 2] = [&["longitude", "lon", "long", "lng", "x"], &["latitude", "lat", "y"]];

#[derive(Debug, PartialEq)]
pub struct Point {
    pub line: usize,
    pub lon: f64,
    pub lat: f64,
    /// `lon,lat` with the digits that were given.
    pub text: String,
}

/// The points of a text. Above the first there may be a title, and a header that names the columns.
pub struct Points<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    /// Where the latest record starts.
    line: usize,
    line_breaks: usize,
    last_byte: u8,
    /// Of longitude and latitude.
    columns: [usize; 2],
    /// The header's, if there is one.
    separator: Option<char>,
    /// The line of what may be a header in other words, whose columns could stand in any order.
    unknown_header: Option<usize>,
    has_begun: bool,
}

/// Splits a line outside quotation marks.
fn split(line: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let fields = line.split(|character| {
        is_quoted ^= character == '"';
        !is_quoted && is_separator(character)
    });
    fields.map(|field| field.trim().trim_matches('"').trim()).collect()
}

fn number(field: &str) -> Option<(f64, String)> {
    let text = field.replace(',', ".").replace('−', "-");
    Some((text.parse().ok()?, text))
}

impl<R: Read> Points<R> {
    pub fn new(input: R) -> Self {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(input);
        Self {
            input: BufReader::new(text),
            line: 0,
            line_breaks: 0,
            last_byte: b'\n',
            columns: [0, 1],
            separator: None,
            unknown_header: None,
            has_begun: false,
        }
    }

    /// A line that ends in LF, CR or both. A quoted field may hold line breaks.
    fn read_record(&mut self) -> Result<Option<String>, String> {
        let (mut record, mut is_quoted) = (Vec::new(), false);
        self.line = self.line_breaks + 1;
        loop {
            let buffer = self.input.fill_buf().map_err(|fault| fault.to_string())?;
            let byte = match buffer.first() {
                Some(&byte) => byte,
                None if is_quoted => return Err("a quotation mark is never closed".into()),
                None if record.is_empty() => return Ok(None),
                None => break,
            };
            self.input.consume(1);
            match (std::mem::replace(&mut self.last_byte, byte), byte) {
                (b'\r', b'\n') => continue,
                (_, b'\r' | b'\n') => {
                    self.line_breaks += 1;
                    if !is_quoted {
                        break;
                    }
                }
                // Within a field, as in 5" or 36°3'39", the mark opens nothing.
                (last, b'"') => is_quoted = !is_quoted && b"\r\n\t;, \"".contains(&last),
                _ => {}
            }
            if record.len() == LONGEST_LINE {
                return Err(format!("it is over the limit of {LONGEST_LINE} bytes"));
            }
            record.push(byte);
        }
        Ok(Some(String::from_utf8_lossy(&record).into_owned()))
    }

    /// `None` for a line that holds no point.
    fn parse(&mut self, line: &str) -> Result<Option<Point>, String> {
        let line = line.trim_end();
        let divides = |&separator: &char| split(line, |other| other == separator).len() > 1;
        let separator = self.separator.or_else(|| SEPARATORS.into_iter().find(divides));
        let fields = match separator {
            Some(separator) => split(line, |other| other == separator),
            None => line.split_whitespace().collect(),
        };
        if fields.iter().all(|field| field.is_empty()) {
            return Ok(None);
        }
        let numbers = self.columns.map(|column| fields.get(column).and_then(|field| number(field)));
        if let [Some((lon, lon_text)), Some((lat, lat_text))] = numbers {
            if let Some(header) = self.unknown_header {
                return Err(format!("line {header} names no columns `lon` and `lat`"));
            }
            self.has_begun = true;
            return Ok(Some(Point {
                line: self.line,
                lon,
                lat,
                text: format!("{lon_text},{lat_text}"),
            }));
        }
        // A title is a phrase, in which a year may stand.
        let is_phrase = separator.is_none() && number(fields[0]).is_none();
        let has_number = !is_phrase && fields.iter().any(|field| number(field).is_some());
        // A point that cannot be read, such as 112°W, must not pass for a title or a row of units.
        let is_meant_as_point = self.columns.iter().all(|&column| match fields.get(column) {
            Some(field) if !field.is_empty() => field
                .trim_start_matches(['-', '−', 'N', 'E', 'S', 'W'])
                .starts_with(char::is_numeric),
            _ => self.separator.is_some(),
        });
        if self.has_begun || has_number || is_meant_as_point {
            let start: String = line.chars().take(80).collect();
            return Err(format!("`{start}` is not lon,lat"));
        }
        // A unit may follow a name, as in `Latitude (°)` or `lat_deg`.
        let is_named = |field: &str, name| {
            let first_word = field.split(|character: char| !character.is_alphabetic()).next();
            first_word.is_some_and(|word| word.eq_ignore_ascii_case(name))
        };
        let column = |&name: &&'static str| fields.iter().position(|field| is_named(field, name));
        match NAMES.map(|names| names.iter().find_map(column)) {
            [Some(lon), Some(lat)] => {
                (self.columns, self.separator) = ([lon, lat], separator);
                self.unknown_header = None;
            }
            _ if separator.is_some()
                && fields.iter().filter(|field| !field.is_empty()).count() > 1 =>
            {
                self.unknown_header = Some(self.line).filter(|_| self.separator.is_none());
            }
            _ => {}
        }
        Ok(None)
    }

    fn read_point(&mut self) -> Result<Option<Point>, String> {
        loop {
            let Some(line) = self.read_record()? else { return Ok(None) };
            if let Some(point) = self.parse(&line)? {
                return Ok(Some(point));
            }
        }
    }
}

impl<R: Read> Iterator for Points<R> {
    type Item = Result<Point, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_point().map_err(|cause| format!("line {}: {cause}", self.line)).transpose()
    }
}
