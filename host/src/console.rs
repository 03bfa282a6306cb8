//! Results go to standard output and everything else to standard error.
//!
//! `println!` panics on a closed pipe, so nothing in this program uses it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use app::output::table::json;
use app::{Failure, Result};
use serde::Serialize;

/// Prints a result, and ends the line.
pub fn print(text: impl Display) -> Result {
    to_stdout(|out| writeln!(out, "{text}"))
}

/// Prints a result as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result {
    to_stdout(|out| json::write(&mut *out, value).and_then(|()| writeln!(out)))
}

fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = io::BufWriter::new(io::stdout().lock());
    write(&mut out)
        .and_then(|()| out.flush())
        .map_err(|cause| Failure::writing("to standard output", &cause))
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn aside(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn note(text: impl Display) {
    aside(format_args!("note: {text}"));
}

pub fn warn(text: impl Display) {
    aside(format_args!("warning: {text}"));
}

/// Says why a command stopped, and gives the exit status for that.
pub fn report(failure: Failure) -> ExitCode {
    let (label, status) = match failure {
        Failure::ClosedPipe => return ExitCode::SUCCESS,
        Failure::Diagnostics(_) => ("", 2),
        Failure::Input(_) => ("error: ", 2),
        Failure::Interrupted(_) => ("interrupted: ", 1),
        _ => ("error: ", 1),
    };
    aside(format!("{label}{}", failure.message()).trim_end());
    ExitCode::from(status)
}
