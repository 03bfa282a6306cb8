//! Reading bars from CSV with a header, plain or gzipped.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::bars::STANDARD_NAMES;
use crate::error::input;
use crate::{Bars, Error, Result, parse_time};

/// What the user says about a file. Start from `default()`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {}

/// Bars, and what the user should hear about how they were read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    pub bars: Bars,
    /// What was done to the rows, for standard error.
    pub notes: Vec<String>,
    /// What may make a backtest wrong, for standard error.
    pub warnings: Vec<String>,
}

/// Reads the bars of a file.
pub fn read(path: impl AsRef<Path>, _options: &ReadOptions) -> Result<Loaded> {
    let path = path.as_ref();
    let failed = |cause| Error::io("read", path, &cause);
    let mut file = BufReader::new(File::open(path).map_err(failed)?);
    let bars = if file.fill_buf().map_err(failed)?.starts_with(b"\x1f\x8b") {
        read_csv(flate2::bufread::MultiGzDecoder::new(file))
    } else {
        read_csv(file)
    };
    let bars = bars.map_err(|error| error.at(path.display()))?;
    Ok(Loaded { bars, notes: Vec::new(), warnings: Vec::new() })
}

fn read_csv(text: impl Read) -> Result<Bars> {
    let mut reader = csv::Reader::from_reader(text);
    let header = reader.headers().map_err(|cause| input!("{cause}"))?.clone();
    let find = |name: &str| header.iter().position(|found| found.eq_ignore_ascii_case(name));
    let places: Vec<_> = STANDARD_NAMES[1..].iter().map(|name| find(name)).collect();
    if let Some(absent) = places[..4].iter().position(Option::is_none) {
        return Err(input!("line 1: expected a column named `{}`", STANDARD_NAMES[1 + absent]));
    }
    let (mut time, mut values) = (Vec::new(), <[Vec<f32>; 5]>::default());
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record).map_err(|cause| input!("{cause}"))? {
        let line = record.position().map_or(0, csv::Position::line);
        time.push(match record[0].parse::<i64>() {
            Ok(seconds @ ..100_000_000_000) => seconds.saturating_mul(1_000_000),
            Ok(millis @ ..100_000_000_000_000) => millis * 1_000,
            Ok(micros) => micros,
            Err(_) => parse_time(&record[0]).map_err(|error| error.at(format!("line {line}")))?,
        });
        for (values, place) in values.iter_mut().zip(&places) {
            let Some(cell) = place.map(|place| &record[place]) else { continue };
            let refusal = |_| input!("line {line}: expected a number, found `{cell}`");
            values.push(cell.parse().map_err(refusal)?);
        }
    }
    let [open, high, low, close, volume] = values;
    Bars::new(time, open, high, low, close, places[4].map(|_| volume))
}
