//! A place as people write it.

#[cfg(not(target_family = "wasm"))]
use std::ffi::OsString;

const FORM: &str =
    "expected longitude and latitude in degrees, such as -112.1071,36.0608 or 36.06N 112.11W";

/// A place on Earth, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// East of Greenwich.
    pub lon: f64,
    /// North of the equator.
    pub lat: f64,
}

/// Longitude and then latitude or, with their hemispheres before or after them, in either order.
pub fn parse(text: &str) -> Result<Place, String> {
    let text = text.to_uppercase().replace('−', "-");
    let hemispheres: Vec<_> = text.chars().filter(|letter| "NSEW".contains(*letter)).collect();
    let words = text
        .split(|it: char| it.is_whitespace() || "NSEW,;°º".contains(it))
        .filter(|word| !word.is_empty());
    let numbers: Option<Vec<f64>> =
        words.map(|word| word.parse().ok().filter(|it: &f64| it.is_finite())).collect();
    let [first, second] = numbers.and_then(|numbers| numbers.try_into().ok()).ok_or(FORM)?;
    let signed = |number: f64, hemisphere| if "SW".contains(hemisphere) { -number } else { number };
    let (lon, lat) = match hemispheres[..] {
        [] => (first, second),
        _ if first < 0.0 || second < 0.0 => return Err("give either a sign or a hemisphere".into()),
        [a @ ('E' | 'W'), b @ ('N' | 'S')] => (signed(first, a), signed(second, b)),
        [a @ ('N' | 'S'), b @ ('E' | 'W')] => (signed(second, b), signed(first, a)),
        _ => return Err(FORM.into()),
    };
    if lat.abs() > 90.0 {
        let hint = if hemispheres.is_empty() {
            "; the two look swapped, and longitude comes first"
        } else {
            ""
        };
        return Err(format!("latitude {lat} is not within -90 to 90{hint}"));
    }
    if lon.abs() > 180.0 {
        return Err(format!("longitude {lon} is not within -180 to 180"));
    }
    Ok(Place { lon, lat })
}

/// Joins the words of `--at` that a shell has split at their spaces. A command line has no other loose words.
#[cfg(not(target_family = "wasm"))]
pub fn rejoin(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut words, mut joined) = (words.peekable(), Vec::new());
    let is_loose = |word: &OsString| {
        word.to_str().is_some_and(|it| !it.starts_with("--") && !matches!(it, "-h" | "-V"))
    };
    while let Some(word) = words.next() {
        let (is_alone, has_value) =
            (word == "--at", word.to_str().is_some_and(|it| it.starts_with("--at=")));
        joined.push(word);
        joined.extend(words.next_if(|word| is_alone && is_loose(word)));
        while let (Some(more), Some(place)) =
            (words.next_if(|word| (is_alone || has_value) && is_loose(word)), joined.last_mut())
        {
            place.extend([" ".into(), more]);
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_reads_the_same_however_it_is_written() {
        for text in [
            "-112.11,36.06",
            "-112.11, 36.06",
            "−112.11 36.06",
            "36.06N 112.11W",
            "112.11w,36.06n",
            "N36.06 W112.11",
            "36.06° N, 112.11° W",
        ] {
            assert_eq!(parse(text), Ok(Place { lon: -112.11, lat: 36.06 }), "{text}");
        }
        assert_eq!(parse("33.9S18.4E"), Ok(Place { lon: 18.4, lat: -33.9 }));
        for (text, cause) in [
            ("36N 112N", "expected"),
            ("36N -112W", "either a sign"),
            ("36N 112", "expected"),
            ("95N 7E", "latitude 95"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn a_place_needs_no_quotes() {
        let words = |line: &str| rejoin(line.split(' ').map(OsString::from));
        assert_eq!(
            words("demo --at 7.6, -45.9 --offline"),
            ["demo", "--at", "7.6, -45.9", "--offline"]
        );
        assert_eq!(words("--at=36.06 N 112.11 W -h"), ["--at=36.06 N 112.11 W", "-h"]);
        assert_eq!(words("--at --time 12:00 x"), ["--at", "--time", "12:00", "x"]);
    }
}
