//! A list of places as people type it and spreadsheets save it.

use csv::{ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, BufRead, BufReader, Cursor, Read};

/// In bytes. There is no limit on the number of rows, since they are not kept.
const LONGEST_ROW: usize = 1 << 20;
/// In order of preference: where there are tabs or semicolons, a comma may be a decimal one.
const SEPARATORS: [u8; 4] = *b"\t;, ";
const NAMES: [&[&str]; 2] = [&["longitude", "lon", "long", "lng", "x"], &["latitude", "lat", "y"]];

#[derive(Debug, PartialEq)]
pub struct Point {
    pub line: usize,
    pub lon: f64,
    pub lat: f64,
    /// `lon,lat` with the digits that were given.
    pub text: String,
    /// The row's other fields.
    pub others: Vec<String>,
}

/// The points of a text, or why a row is none. Above the first there may be a title, and a header that names the columns.
pub struct Points<'a> {
    /// Until the header or the first point has told the separator, the text is read line by line.
    state: Option<State<'a>>,
    /// Those that were read that way.
    lines: usize,
    layout: Layout,
}

enum State<'a> {
    Preamble(Lines<'a>),
    Table(Box<csv::Reader<io::Chain<Cursor<String>, Lines<'a>>>>),
}

struct Layout {
    /// Of longitude and latitude.
    columns: [usize; 2],
    separator: u8,
    /// How many fields the header has, if there is one.
    header: Option<usize>,
    has_begun: bool,
}

/// A text with every kind of line break as LF, and one at its end. Reading fails once a row is too long.
struct Lines<'a> {
    text: Box<dyn BufRead + 'a>,
    last: u8,
    /// Bytes since the row began.
    row: usize,
    has_ended: bool,
}

/// It gives a byte at a time, so that what has been read is what has been parsed.
impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row > LONGEST_ROW {
            return Err(io::Error::other(format!("it is over the limit of {LONGEST_ROW} bytes")));
        }
        let next = self.text.by_ref().bytes().next().transpose()?;
        buffer[0] = match (std::mem::replace(&mut self.last, next.unwrap_or(b'\n')), next) {
            (b'\r', Some(b'\n')) => return self.read(buffer),
            (b'\r' | b'\n', None) => {
                self.has_ended = true;
                return Ok(0);
            }
            (_, Some(b'\r') | None) => b'\n',
            (_, Some(byte)) => byte,
        };
        self.row += 1;
        Ok(1)
    }
}

fn reader<R: Read>(input: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(input)
}

fn fields(record: &StringRecord, separator: u8) -> Vec<String> {
    // Spaces come in runs. And a quotation mark after one opens no field, though it was meant to.
    let fields =
        record.iter().map(str::trim).filter(|field| separator != b' ' || !field.is_empty());
    let unquoted = |field: &str| {
        field.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(field).to_owned()
    };
    fields.map(unquoted).collect()
}

/// With the first separator that divides it.
fn split(line: &str) -> (u8, Vec<String>) {
    let by = |separator| {
        let record = reader(line.trim_end().as_bytes(), separator).records().next();
        (separator, fields(&record.and_then(Result::ok).unwrap_or_default(), separator))
    };
    SEPARATORS.into_iter().map(by).find(|(_, fields)| fields.len() > 1).unwrap_or_else(|| by(b' '))
}

fn number(field: &str) -> Option<(f64, String)> {
    let text = field.replace(',', ".").replace('−', "-");
    Some((text.parse().ok()?, text))
}

/// A point that cannot be read, such as 112°W, must not pass for a title or a row of units.
fn is_meant_as_number(field: &str) -> bool {
    field.trim_start_matches(['-', '−', 'N', 'E', 'S', 'W']).starts_with(char::is_numeric)
}

/// The columns of longitude and latitude. A unit may follow a name, as in `Latitude (°)` or `lat_deg`.
fn named_columns(fields: &[String]) -> Option<[usize; 2]> {
    let column = |name: &&str| {
        let is_first_word = |field: &String| {
            field
                .split(|it: char| !it.is_alphabetic())
                .next()
                .is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        fields
            .iter()
            .position(|field| field.eq_ignore_ascii_case(name))
            .or_else(|| fields.iter().position(is_first_word))
    };
    Some([NAMES[0].iter().find_map(column)?, NAMES[1].iter().find_map(column)?])
}

impl Layout {
    /// `None` for a row that is empty, or holds the columns' units.
    fn point(&mut self, mut fields: Vec<String>, line: usize) -> Result<Option<Point>, String> {
        // Without a header, each line may be typed in its own way.
        if let ([only], None) = (&fields[..], self.header) {
            fields = split(only).1;
        }
        let given = self.columns.map(|column| fields.get(column).map_or("", String::as_str));
        let [Some((lon, lon_text)), Some((lat, lat_text))] = given.map(number) else {
            let is_units = !self.has_begun
                && given.iter().all(|it| !it.is_empty() && !is_meant_as_number(it))
                && !fields.iter().any(|it| number(it).is_some());
            if is_units || fields.iter().all(String::is_empty) {
                return Ok(None);
            }
            return Err(format!(
                "`{:.80}` is not lon,lat",
                fields.join(&char::from(self.separator).to_string())
            ));
        };
        self.has_begun = true;
        let width = self.header.unwrap_or(2);
        let used = fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1);
        if used > width
            && self.header.is_some()
            && self.separator == b','
            && self.columns.iter().any(|&it| !fields[it].contains('.'))
        {
            return Err(format!(
                "it has {used} fields and the header {width}; a decimal comma needs quotation marks or semicolons"
            ));
        }
        fields.resize(used.max(width), String::new());
        let others =
            fields.into_iter().enumerate().filter(|(column, _)| !self.columns.contains(column));
        Ok(Some(Point {
            line,
            lon,
            lat,
            text: format!("{lon_text},{lat_text}"),
            others: others.map(|it| it.1).collect(),
        }))
    }
}

impl<'a> Points<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(input);
        let lines =
            Lines { text: Box::new(BufReader::new(text)), last: b'\n', row: 0, has_ended: false };
        let layout = Layout { columns: [0, 1], separator: b',', header: None, has_begun: false };
        Self { state: Some(State::Preamble(lines)), lines: 0, layout }
    }

    /// Reads up to the header or the first point. `None` if there is neither.
    fn find_table(&mut self, mut lines: Lines<'a>) -> Result<Option<State<'a>>, String> {
        // What may be a header in other words, whose columns could stand in any order.
        let (mut unknown_header, mut has_text) = (None, false);
        loop {
            let mut line = String::new();
            (lines.row, self.lines) = (0, self.lines + 1);
            if BufReader::with_capacity(1, &mut lines)
                .read_line(&mut line)
                .map_err(|fault| fault.to_string())?
                == 0
            {
                return if has_text {
                    Err("the list ends without a header or a point".into())
                } else {
                    Ok(None)
                };
            }
            let (separator, fields) = split(&line);
            has_text |= fields.iter().any(|field| !field.is_empty());
            // A title is a phrase, in which a year may stand.
            let is_phrase =
                separator == b' ' && fields.first().is_some_and(|word| !is_meant_as_number(word));
            let is_point = !is_phrase && fields.iter().any(|field| number(field).is_some())
                || fields.len() > 1 && fields[..2].iter().all(|field| is_meant_as_number(field));
            match named_columns(&fields).filter(|_| !is_point) {
                Some(columns) => {
                    let width = fields
                        .iter()
                        .rposition(|field| !field.is_empty())
                        .map_or(0, |last| last + 1);
                    (self.layout.columns, self.layout.header) = (columns, Some(width));
                    line.clear();
                }
                None if is_point => {
                    unknown_header.map_or(Ok(()), |header| {
                        Err(format!("line {header} names no columns `lon` and `lat`"))
                    })?;
                    self.lines -= 1;
                }
                None => {
                    let has_columns = separator != b' '
                        && fields.iter().filter(|field| !field.is_empty()).count() > 1;
                    unknown_header = has_columns.then_some(self.lines).or(unknown_header);
                    continue;
                }
            }
            self.layout.separator = separator;
            return Ok(Some(State::Table(
                reader(Cursor::new(line).chain(lines), separator).into(),
            )));
        }
    }
}

impl Iterator for Points<'_> {
    type Item = Result<Point, String>;

    /// It ends after a fault that leaves the rest unreadable.
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut table = match self.state.take()? {
                State::Table(table) => table,
                State::Preamble(lines) => match self.find_table(lines) {
                    Ok(table) => {
                        self.state = table;
                        continue;
                    }
                    Err(cause) => return Some(Err(format!("line {}: {cause}", self.lines))),
                },
            };
            let mut record = csv::ByteRecord::new();
            table.get_mut().get_mut().1.row = 0;
            let read = table.read_byte_record(&mut record);
            let has_ended = table.get_ref().get_ref().1.has_ended;
            // The reader has passed the row's own line breaks, and any empty lines before it.
            let breaks = record.as_slice().iter().filter(|&&byte| byte == b'\n').count()
                + usize::from(!has_ended && read.is_ok());
            let line = self.lines + table.position().line() as usize - breaks;
            let point = match read {
                Ok(false) => return None,
                Ok(true) if has_ended => Err("a quotation mark is never closed".into()),
                Ok(true) => {
                    self.state = Some(State::Table(table));
                    let record = StringRecord::from_byte_record_lossy(record);
                    self.layout.point(fields(&record, self.layout.separator), line)
                }
                Err(fault) => Err(fault.to_string()),
            };
            if let Some(point) = point.map_err(|cause| format!("line {line}: {cause}")).transpose()
            {
                return Some(point);
            }
        }
    }
}
