//! From a row of a block to numbers.

use super::codec::Codec;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float,
}

/// What was done to each row before it was compressed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Predictor {
    None,
    /// TIFF 6.0, section 14.
    Horizontal,
    /// Adobe's TIFF Technical Note 3.
    FloatingPoint,
}

/// How the samples of one plane are stored.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Coding {
    pub codec: Codec,
    pub predictor: Predictor,
    pub number: Number,
    pub bits: u8,
    /// Samples in a pixel.
    pub bands: u16,
    pub is_big_endian: bool,
}

impl Coding {
    /// For one band, little-endian.
    pub fn plain(codec: Codec, number: Number, bits: u8) -> Self {
        Self { codec, predictor: Predictor::None, number, bits, bands: 1, is_big_endian: false }
    }

    fn has_whole_words(&self) -> bool {
        matches!(self.bits, 8 | 16 | 32 | 64)
    }

    pub fn is_readable(&self) -> bool {
        match self.number {
            Number::Float => matches!(self.bits, 16 | 32 | 64),
            _ if self.has_whole_words() => true,
            number => {
                number == Number::Unsigned
                    && (1..32).contains(&self.bits)
                    && self.predictor == Predictor::None
            }
        }
    }

    pub fn row_bytes(&self, width: u32) -> u64 {
        (u64::from(width) * u64::from(self.bands) * u64::from(self.bits)).div_ceil(8)
    }

    /// Undoes the predictor, and makes words little-endian. The result is `row` itself or lies in `scratch`.
    pub fn restore<'a>(&self, row: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        if !self.has_whole_words() || self.predictor == Predictor::None && !self.is_big_endian {
            return row;
        }
        match self.bits {
            8 => self.restore_words::<1>(row, scratch),
            16 => self.restore_words::<2>(row, scratch),
            32 => self.restore_words::<4>(row, scratch),
            _ => self.restore_words::<8>(row, scratch),
        }
        &scratch[..row.len()]
    }

    fn restore_words<const N: usize>(&self, row: &[u8], scratch: &mut Vec<u8>) {
        scratch.resize(2 * row.len(), 0);
        let (restored, planes) = scratch.split_at_mut(row.len());
        let bands = usize::from(self.bands);
        if self.predictor == Predictor::FloatingPoint {
            // The most significant bytes of all words come first, whatever the file's byte order.
            planes.copy_from_slice(row);
            if bands == 1 {
                accumulate_bytes(planes)
            } else {
                accumulate::<1>(planes.as_chunks_mut().0, bands)
            }
            let words = restored.as_chunks_mut::<N>().0;
            let count = words.len();
            let planes: [&[u8]; N] =
                std::array::from_fn(|byte| &planes[(N - 1 - byte) * count..][..count]);
            if let [a, b, c, d] = planes[..] {
                // Spelled out, the usual case is vectorised.
                for ((((word, &a), &b), &c), &d) in words.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    word.copy_from_slice(&[a, b, c, d]);
                }
                return;
            }
            for (index, word) in words.iter_mut().enumerate() {
                *word = std::array::from_fn(|byte| planes[byte][index]);
            }
            return;
        }
        restored.copy_from_slice(row);
        let words = restored.as_chunks_mut::<N>().0;
        if self.is_big_endian {
            words.iter_mut().for_each(|word| word.reverse());
        }
        if self.predictor == Predictor::Horizontal {
            accumulate(words, bands);
        }
    }

    /// Fills `out` with one band of every `step`th pixel of a restored row, from pixel `first` on.
    pub fn read(&self, row: &[u8], band: u16, first: usize, step: usize, out: &mut [f32]) {
        let bands = usize::from(self.bands);
        let picks = Picks { row, first: first * bands + usize::from(band), step: step * bands };
        match (self.number, self.bits) {
            (Number::Unsigned, 8) => picks.read(out, |word| u8::from_le_bytes(word).into()),
            (Number::Unsigned, 16) => picks.read(out, |word| u16::from_le_bytes(word).into()),
            (Number::Unsigned, 32) => picks.read(out, |word| u32::from_le_bytes(word) as f32),
            (Number::Unsigned, 64) => picks.read(out, |word| u64::from_le_bytes(word) as f32),
            (Number::Unsigned, bits) => picks.read_bits(out, bits.into()),
            (Number::Signed, 8) => picks.read(out, |word| i8::from_le_bytes(word).into()),
            (Number::Signed, 16) => picks.read(out, |word| i16::from_le_bytes(word).into()),
            (Number::Signed, 32) => picks.read(out, |word| i32::from_le_bytes(word) as f32),
            (Number::Signed, _) => picks.read(out, |word| i64::from_le_bytes(word) as f32),
            (Number::Float, 16) => picks.read(out, |word| half::f16::from_le_bytes(word).into()),
            (Number::Float, 32) => picks.read(out, f32::from_le_bytes),
            (Number::Float, _) => picks.read(out, |word| f64::from_le_bytes(word) as f32),
        }
    }
}

/// Turns each band's differences between little-endian words into sums.
fn accumulate<const N: usize>(words: &mut [[u8; N]], bands: usize) {
    for band in 0..bands.min(words.len()) {
        let mut sum = 0u64;
        for pixel in words[band..].chunks_mut(bands) {
            let mut wide = [0; 8];
            wide[..N].copy_from_slice(&pixel[0]);
            sum = sum.wrapping_add(u64::from_le_bytes(wide));
            pixel[0].copy_from_slice(&sum.to_le_bytes()[..N]);
        }
    }
}

/// [`accumulate`] for one band of bytes, eight at a time: a multiplication sums four pairs of them, 16 bits apart.
fn accumulate_bytes(bytes: &mut [u8]) {
    const ONES: u64 = 0x0001_0001_0001_0001;
    const LOW: u64 = 0xff * ONES;
    let ((words, rest), mut sum) = (bytes.as_chunks_mut::<8>(), 0u8);
    for word in words {
        let [even, odd] = [0, 8].map(|shift| u64::from_le_bytes(*word) >> shift & LOW);
        let own = (even + odd).wrapping_mul(ONES);
        let sums = own + u64::from(sum) * ONES;
        *word = ((sums - odd) & LOW | (sums & LOW) << 8).to_le_bytes();
        sum = sum.wrapping_add((own >> 48) as u8);
    }
    for byte in rest {
        sum = sum.wrapping_add(*byte);
        *byte = sum;
    }
}

/// Samples of a row, counted in samples.
struct Picks<'a> {
    row: &'a [u8],
    first: usize,
    step: usize,
}

impl Picks<'_> {
    fn read<const N: usize>(&self, out: &mut [f32], number: impl Fn([u8; N]) -> f32) {
        let words = &self.row.as_chunks::<N>().0[self.first..];
        if self.step == 1 {
            out.iter_mut().zip(words).for_each(|(out, &word)| *out = number(word));
        } else {
            out.iter_mut()
                .zip(words.iter().step_by(self.step))
                .for_each(|(out, &word)| *out = number(word));
        }
    }

    /// The most significant bit comes first.
    fn read_bits(&self, out: &mut [f32], bits: usize) {
        for (out, sample) in out.iter_mut().zip((self.first..).step_by(self.step)) {
            let bit = |at: usize| u32::from(self.row[at / 8] >> (7 - at % 8) & 1);
            *out = (sample * bits..(sample + 1) * bits).fold(0, |number, at| number << 1 | bit(at))
                as f32;
        }
    }
}
