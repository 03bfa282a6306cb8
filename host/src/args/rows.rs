//! Which rows a sweep tries: the grid, a random sample, or those of a file.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::Args;
use warpsweep::support::Overrides;
use warpsweep::support::words::{clip, closest};
use warpsweep::{Metric, Rows, Strategy};

use super::units;
use crate::console;
use crate::failure::{Failure, Result, input};
use crate::output::text;

#[derive(Args)]
#[command(next_help_heading = "Rows")]
pub struct RowArgs {
    /// Draw so many rows from the params' ranges, in place of the grid
    #[arg(long, value_name = "N", value_parser = units::count::<u64>)]
    random: Option<u64>,
    /// Draw them as a Latin hypercube, which covers each range evenly
    #[arg(long, requires = "random")]
    latin: bool,
    /// The seed of the random rows [default: 0]
    #[arg(long, value_name = "S", requires = "random", value_parser = units::whole::<u64>)]
    seed: Option<u64>,
    /// Take the rows from a CSV file with a column a param, such as a sweep's own output
    #[arg(long, value_name = "FILE", conflicts_with = "random")]
    rows: Option<PathBuf>,
}

impl RowArgs {
    pub fn path(&self) -> Option<&Path> {
        self.rows.as_deref()
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    /// The rows, and how many of them there are. `overrides` are those that `strategy` was given.
    pub fn load(&self, strategy: &Strategy, overrides: &Overrides) -> Result<(Rows, u64)> {
        let Some(path) = &self.rows else {
            let draw = if self.latin { Rows::latin } else { Rows::random };
            let rows = self.random.map_or_else(Rows::grid, |count| draw(count, self.seed()));
            let count = strategy.count(&rows)?;
            note_left_out(self.random.unwrap_or(count) - count, "the hypercube");
            return Ok((rows, count));
        };
        if !overrides.ranges.is_empty() || overrides.points.is_some() {
            return Err(input!(
                "--rows gives every row, so --range and --points cannot go with it"
            ));
        }
        let defaults = strategy.defaults()?;
        let in_file = |message| input!("{}: {message}", path.display());
        let file =
            File::open(path).map_err(|cause| warpsweep::data::Error::io("read", path, &cause))?;
        let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::Headers).from_reader(file);
        let header = reader.headers().map_err(|error| unreadable(path, &error))?;

        let params = strategy.params();
        let mut columns = find_columns(header, &params).map_err(in_file)?;
        for (column, name) in columns.iter_mut().zip(&params) {
            if overrides.set.iter().any(|(set, _)| set == name) && column.take().is_some() {
                console::note(format_args!("--set takes the place of the column `{name}`"));
            }
        }

        let (mut values, mut record) = (Vec::new(), csv::StringRecord::new());
        while reader.read_record(&mut record).map_err(|error| unreadable(path, &error))? {
            for ((column, name), &default) in columns.iter().zip(&params).zip(&defaults) {
                values.push(
                    column.map_or(Ok(default), |at| value(&record, at, name)).map_err(in_file)?,
                );
            }
        }

        let listed = (values.len() / params.len()) as u64;
        if listed == 0 {
            return Err(in_file("expected one or more rows below the header, found none".into()));
        }
        let rows = Rows::given(params, values);
        let count = strategy.count(&rows).map_err(|refusal| in_file(refusal.to_string()))?;
        note_left_out(listed - count, path.display());
        Ok((rows, count))
    }
}

fn note_left_out(rows: u64, source: impl std::fmt::Display) {
    if rows > 0 {
        let rows = text::counted(rows, "row");
        console::note(format_args!("left out {rows} of {source} for failing `require`"));
    }
}

/// Each param's column, if it has one.
fn find_columns(header: &csv::StringRecord, params: &[&str]) -> Result<Vec<Option<usize>>, String> {
    let place = |name: &&str| header.iter().position(|column| column == *name);
    let columns: Vec<_> = params.iter().map(place).collect();
    let absent = || params.iter().copied().filter(|name| place(name).is_none());
    let mut ignored = Vec::new();
    for (at, name) in header.iter().enumerate() {
        // A sweep's own file has the metrics after the params, and a param may share a name with one.
        if columns.contains(&Some(at)) || name.parse::<Metric>().is_ok() {
            continue;
        }
        if params.contains(&name) {
            return Err(format!("line 1: two columns are named `{name}`"));
        }
        if let Some(meant) = closest(name, absent()) {
            return Err(format!(
                "line 1: there is no param `{}`; did you mean `{meant}`?",
                clip(name)
            ));
        }
        ignored.push(format!("`{}`", clip(name).escape_debug()));
    }
    if columns.iter().all(Option::is_none) {
        return Err(match params {
            [] => "the strategy has no params for rows to set".into(),
            _ => format!("line 1: expected a header that names some of {}", params.join(", ")),
        });
    }
    if !ignored.is_empty() {
        console::warn(format_args!("ignoring columns that name no param: {}", ignored.join(", ")));
    }
    Ok(columns)
}

fn value(record: &csv::StringRecord, column: usize, name: &str) -> Result<f32, String> {
    let cell = record[column].trim();
    cell.parse().ok().filter(|value: &f32| value.is_finite()).ok_or_else(|| {
        let (line, cell) = (record.position().map_or(0, csv::Position::line), clip(cell));
        format!(
            "line {line}: expected a finite number for `{name}`, found `{}`",
            cell.escape_debug()
        )
    })
}

fn unreadable(path: &Path, error: &csv::Error) -> Failure {
    let what = match error.kind() {
        csv::ErrorKind::Io(cause) => return warpsweep::data::Error::io("read", path, cause).into(),
        csv::ErrorKind::UnequalLengths { expected_len, len, .. } => {
            format!(
                "expected {}, as in the header, found {len}",
                text::counted(*expected_len, "cell")
            )
        }
        _ => "expected CSV in UTF-8".into(),
    };
    input!("{}: line {}: {what}", path.display(), error.position().map_or(1, csv::Position::line))
}
