//! How a result is shown: as a web page, or as JSON.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::output::{InUse, check_writable, write_whole};
use crate::{Caller, Mention, Outcome, Result, input};

#[derive(Args)]
pub struct JsonArg {
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

#[derive(Args)]
pub struct ReportArg {
    /// Write the result, with charts, as one self-contained web page
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    report: Option<PathBuf>,
    #[command(flatten)]
    pub json: JsonArg,
}

impl ReportArg {
    pub fn check(&self, in_use: &mut InUse) -> Result {
        self.report.as_ref().map_or(Ok(()), |path| check(path, in_use))
    }

    /// Writes the page, if one was asked for.
    pub fn write(&self, caller: &dyn Caller, outcome: &dyn Outcome) -> Result {
        let Some(path) = &self.report else { return Ok(()) };
        // Ctrl-C waits for the file, and so leaves no draft behind.
        let write = || write_report(outcome, path, &caller.command(), || caller.catch_interrupts());
        caller.timed("report", write)
    }
}

/// Refuses a name that is no page's, cannot be written or is in use.
fn check(path: &Path, in_use: &mut InUse) -> Result {
    let what = Mention::given("report", path.display());
    in_use.claim(what.clone(), path)?;
    let extension = path.extension().map(|text| text.to_string_lossy().to_lowercase());
    if let Some(other) = extension.filter(|found| found != "html" && found != "htm") {
        return Err(input!(what, ": expected a name that ends in .html, found .{other}"));
    }
    check_writable(path)
}

/// `command` repeats the result. `ready` is called once the page is made.
pub fn write_report(
    outcome: &dyn Outcome,
    path: &Path,
    command: &str,
    ready: impl FnOnce(),
) -> Result {
    let backtest = outcome.backtest().ok_or_else(|| input!("this result has no report"))?;
    check(path, &mut backtest.inputs.clone())?;
    let html = outcome.page(backtest.report(command))?;
    ready();
    write_whole(path, html.as_bytes())
}
