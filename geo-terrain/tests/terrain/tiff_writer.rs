//! GeoTIFFs of made-up ground.

use crate::fixtures::{LAT, LON};
use std::collections::BTreeMap;
use std::io::Write;

pub const DEFLATE: u16 = 8;
/// Degrees in a pixel, by default: about 10 m.
pub const PIXEL: f64 = 1e-4;

#[derive(Clone)]
pub enum Field {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(String),
}

#[derive(Clone)]
pub struct Tiff {
    pub size: [usize; 2],
    /// Strips, if it is as wide as the image.
    pub block: [usize; 2],
    /// 1 for unsigned, 2 for signed and 3 for floats, and the bits.
    pub number: (u16, usize),
    pub bands: usize,
    pub compression: u16,
    pub predictor: u16,
    pub is_big_endian: bool,
    /// Its north-west corner, and a pixel's width.
    pub place: [f64; 3],
    pub keys: Vec<(u16, u16)>,
    pub fields: Vec<(u16, Field)>,
    pub overviews: u32,
}

impl Tiff {
    /// Floats in degrees, with its middle at [`LON`] and [`LAT`].
    pub fn new(size: usize) -> Self {
        let half = size as f64 * PIXEL / 2.0;
        Self {
            size: [size; 2],
            block: [32, 16],
            number: (3, 32),
            bands: 1,
            compression: DEFLATE,
            predictor: 1,
            is_big_endian: false,
            place: [LON - half, LAT + half, PIXEL],
            keys: vec![(1024, 2), (2048, 4326)],
            fields: Vec::new(),
            overviews: 0,
        }
    }

    pub fn with(mut self, tag: u16, text: &str) -> Self {
        self.fields.push((tag, Field::Text(text.into())));
        self
    }

    fn word(&self, number: u64, bytes: usize, out: &mut Vec<u8>) {
        let little = &number.to_le_bytes()[..bytes];
        if self.is_big_endian { out.extend(little.iter().rev()) } else { out.extend(little) }
    }

    fn row(&self, numbers: impl Iterator<Item = f64>) -> Vec<u8> {
        let bits = |number: f64| match self.number {
            (3, 32) => (number as f32).to_bits().into(),
            (3, _) => number.to_bits(),
            _ => number.round() as i64 as u64,
        };
        let (mut words, bytes, mut row): (Vec<u64>, _, _) =
            (numbers.map(bits).collect(), self.number.1 / 8, Vec::new());
        if self.predictor == 3 {
            row.extend(
                (0..bytes)
                    .rev()
                    .flat_map(|byte| words.iter().map(move |word| (word >> (8 * byte)) as u8)),
            );
            (self.bands..row.len())
                .rev()
                .for_each(|at| row[at] = row[at].wrapping_sub(row[at - self.bands]));
            return row;
        }
        for at in (self.bands..words.len()).rev().filter(|_| self.predictor == 2) {
            words[at] = words[at].wrapping_sub(words[at - self.bands]);
        }
        words.into_iter().for_each(|word| self.word(word, bytes, &mut row));
        row
    }

    fn compress(&self, bytes: Vec<u8>) -> Vec<u8> {
        match self.compression {
            5 => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
                .encode(&bytes)
                .unwrap(),
            DEFLATE => {
                let mut encoder =
                    flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(&bytes).unwrap();
                encoder.finish().unwrap()
            }
            32773 => {
                let pack = |run: &[u8]| match run {
                    [a, b] if a == b => vec![255, *a],
                    _ => [&[128, run.len() as u8 - 1], run].concat(),
                };
                bytes.chunks(2).flat_map(pack).collect()
            }
            50000 => ruzstd::encoding::compress_to_vec(
                &*bytes,
                ruzstd::encoding::CompressionLevel::Fastest,
            ),
            _ => bytes,
        }
    }

    /// `at` gives each band's number at a pixel's centre, in the file's coordinates.
    pub fn bytes(&self, at: impl Fn(f64, f64, usize) -> f64) -> Vec<u8> {
        let mut file =
            Vec::from(if self.is_big_endian { *b"MM\0*\0\0\0\0" } else { *b"II*\0\0\0\0\0" });
        let (mut link, [west, north, pixel]) = (4, self.place);
        for level in 0..=self.overviews {
            let ([width, height], step) =
                (self.size.map(|side| side >> level), pixel * f64::from(1 << level));
            let is_striped = self.block[0] >= self.size[0];
            let across = if is_striped { width } else { self.block[0] };
            let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
            for top in (0..height).step_by(self.block[1]) {
                for left in (0..width).step_by(across) {
                    let rows = (top..top + self.block[1])
                        .filter(|&y| !is_striped || y < height)
                        .flat_map(|y| {
                            let samples = (left..left + across)
                                .flat_map(|x| (0..self.bands).map(move |band| (x, band)));
                            self.row(samples.map(|(x, band)| {
                                at(
                                    west + (x as f64 + 0.5) * step,
                                    north - (y as f64 + 0.5) * step,
                                    band,
                                )
                            }))
                        });
                    let block = self.compress(rows.collect());
                    offsets.push(file.len() as u32);
                    lengths.push(block.len() as u32);
                    file.extend(block);
                }
            }
            let (short, long) = (
                |it: usize| Field::Shorts(vec![it as u16]),
                |it: usize| Field::Longs(vec![it as u32]),
            );
            let mut keys = self.keys.clone();
            keys.sort_unstable();
            let keys = [1, 1, 0, keys.len() as u16]
                .into_iter()
                .chain(keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]));
            let mut fields = BTreeMap::from([
                (254, long((level > 0).into())),
                (256, long(width)),
                (257, long(height)),
                (258, Field::Shorts(vec![self.number.1 as u16; self.bands])),
                (259, short(self.compression.into())),
                (262, short(if self.bands >= 3 { 2 } else { 1 })),
                (277, short(self.bands)),
                (317, short(self.predictor.into())),
                (339, Field::Shorts(vec![self.number.0; self.bands])),
                (33550, Field::Doubles(vec![pixel, pixel, 0.0])),
                (33922, Field::Doubles(vec![0.0, 0.0, 0.0, west, north, 0.0])),
                (34735, Field::Shorts(keys.collect())),
            ]);
            let (offsets, lengths) = (Field::Longs(offsets), Field::Longs(lengths));
            fields.extend(match is_striped {
                true => vec![(273, offsets), (278, long(self.block[1])), (279, lengths)],
                false => vec![
                    (322, long(across)),
                    (323, long(self.block[1])),
                    (324, offsets),
                    (325, lengths),
                ],
            });
            fields.extend(self.fields.clone());
            link = self.add_directory(&mut file, fields, link);
        }
        file
    }

    /// Writes its offset at `link`, and returns where that of the next goes.
    fn add_directory(
        &self,
        file: &mut Vec<u8>,
        fields: BTreeMap<u16, Field>,
        link: usize,
    ) -> usize {
        let mut directory = Vec::new();
        self.word(fields.len() as u64, 2, &mut directory);
        for (tag, field) in fields {
            let (kind, size, numbers): (_, _, Vec<u64>) = match field {
                Field::Text(text) => (2, 1, text.bytes().chain([0]).map(u64::from).collect()),
                Field::Shorts(numbers) => (3, 2, numbers.into_iter().map(u64::from).collect()),
                Field::Longs(numbers) => (4, 4, numbers.into_iter().map(u64::from).collect()),
                Field::Doubles(numbers) => (12, 8, numbers.into_iter().map(f64::to_bits).collect()),
            };
            for (number, bytes) in [(tag.into(), 2), (kind, 2), (numbers.len() as u64, 4)] {
                self.word(number, bytes, &mut directory);
            }
            let mut value = Vec::new();
            numbers.into_iter().for_each(|number| self.word(number, size, &mut value));
            if value.len() > 4 {
                self.word(file.len() as u64, 4, &mut directory);
                file.extend(value);
            } else {
                directory.extend(value.into_iter().chain([0; 4]).take(4));
            }
        }
        let mut offset = Vec::new();
        self.word(file.len() as u64, 4, &mut offset);
        file[link..link + 4].copy_from_slice(&offset);
        file.extend(directory.into_iter().chain([0; 4]));
        file.len() - 4
    }
}

/// Ground that rises 3 m a pixel to the east and 2 m to the north, so that a shift of any part of a pixel shows.
pub fn slope(lon: f64, lat: f64) -> f64 {
    2000.5 + (3.0 * (lon - LON) + 2.0 * (lat - LAT)) / PIXEL
}
