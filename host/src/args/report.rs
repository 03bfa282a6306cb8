//! `--report`: the result as a web page.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use warpsweep::support::AtomicFile;

use crate::failure::{Failure, Result, input};
use crate::output::file::refuse_overwrite;
use crate::timings::Timings;
use crate::watch;

#[derive(Args)]
pub struct ReportArg {
    /// Write the result, with charts, as one self-contained web page
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    report: Option<PathBuf>,
}

impl ReportArg {
    /// Refuses, before the work, a name that is no page's, cannot be written or is `taken`.
    pub fn check(&self, taken: &[Option<&Path>]) -> Result {
        let Some(path) = &self.report else { return Ok(()) };
        refuse_overwrite("--report", path, &taken.iter().copied().flatten().collect::<Vec<_>>())?;
        let extension = path.extension().map(|text| text.to_string_lossy().to_lowercase());
        if let Some(other) = extension.filter(|found| found != "html" && found != "htm") {
            let path = path.display();
            return Err(input!(
                "--report {path}: expected a name that ends in .html, found .{other}"
            ));
        }
        // Opening and closing a pipe would tell its reader that the output had ended.
        if !path.exists() || path.is_file() || path.is_dir() {
            AtomicFile::create(path)?;
        }
        Ok(())
    }

    /// Writes the page, if one was asked for. `page` is given the command that repeats this one.
    pub fn write(
        &self,
        timings: &Timings,
        page: impl FnOnce(&str) -> warpsweep::Result<String>,
    ) -> Result {
        let Some(path) = &self.report else { return Ok(()) };
        timings.time("report", || {
            let html = page(&command_line())?;
            // Ctrl-C now waits for the file, and so leaves no draft behind.
            watch::interruptible();
            let mut file = AtomicFile::create(path)?;
            file.write_all(html.as_bytes()).map_err(|cause| Failure::writing(path, &cause))?;
            Ok(file.commit()?)
        })
    }
}

/// Quoted for a POSIX shell, and without the folder that the program is in.
fn command_line() -> String {
    let mut words = env::args_os();
    let program = PathBuf::from(words.next().unwrap_or_default());
    let words = program.file_stem().map(Into::into).into_iter().chain(words);
    let words: Vec<_> = words.map(|word| word.to_string_lossy().into_owned()).collect();
    shlex::try_join(words.iter().map(String::as_str)).expect("an argument cannot hold a NUL")
}
