//! Rows of params from a CSV file.

use std::fs::File;
use std::path::Path;

use dsl::space::Overrides;
use dsl::words::{clip, closest};
use warpsweep::{Metric, Strategy};

use crate::{Caller, Failure, Mention, Result, input, message, text};

/// Every param's value, in one row after another.
pub fn read(
    caller: &dyn Caller,
    path: &Path,
    strategy: &Strategy,
    overrides: &Overrides,
) -> Result<Vec<f32>> {
    let defaults = strategy.defaults()?;
    let in_file = |message: String| input!(message).at(path.display());
    let file = File::open(path).map_err(|cause| data::Error::io("read", path, &cause))?;
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::Headers).from_reader(file);
    let header = reader.headers().map_err(|error| unreadable(path, &error))?;

    let params = strategy.params();
    let mut columns = find_columns(caller, header, &params).map_err(in_file)?;
    for (column, name) in columns.iter_mut().zip(&params) {
        if overrides.set.iter().any(|(set, _)| set == name) && column.take().is_some() {
            caller.note(message!(Mention::named("set"), " takes the place of the column `{name}`"));
        }
    }

    let (mut values, mut record) = (Vec::new(), csv::StringRecord::new());
    while reader.read_record(&mut record).map_err(|error| unreadable(path, &error))? {
        for ((column, name), &default) in columns.iter().zip(&params).zip(&defaults) {
            values
                .push(column.map_or(Ok(default), |at| value(&record, at, name)).map_err(in_file)?);
        }
    }
    if values.is_empty() {
        return Err(in_file("expected one or more rows below the header, found none".into()));
    }
    Ok(values)
}

/// Each param's column, if it has one.
fn find_columns(
    caller: &dyn Caller,
    header: &csv::StringRecord,
    params: &[&str],
) -> Result<Vec<Option<usize>>, String> {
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
        caller.warn(format!("ignoring columns that name no param: {}", ignored.join(", ")));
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
        csv::ErrorKind::Io(cause) => return data::Error::io("read", path, cause).into(),
        csv::ErrorKind::UnequalLengths { expected_len, len, .. } => {
            format!(
                "expected {}, as in the header, found {len}",
                text::counted(*expected_len, "cell")
            )
        }
        _ => "expected CSV in UTF-8".into(),
    };
    let line = error.position().map_or(1, csv::Position::line);
    input!("line {line}: {what}").at(path.display())
}
