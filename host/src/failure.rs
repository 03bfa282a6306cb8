//! Why a command stopped, and the exit status that says so.

use std::io;
use std::process::ExitCode;

use crate::console;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// The user can put it right by changing a flag or a file.
    Input(String),
    /// A strategy's errors, each already under a heading of its own.
    Diagnostics(String),
    System(String),
    /// Ctrl-C, with what became of the work.
    Interrupted(String),
    /// The reader has all that it wants, as with `| head`.
    ClosedPipe,
}

impl Failure {
    pub fn report(self) -> ExitCode {
        let (text, status) = match self {
            Self::Input(message) => (format!("error: {message}"), 2),
            Self::Diagnostics(rendered) => (rendered, 2),
            Self::System(message) => (format!("error: {message}"), 1),
            Self::Interrupted(message) => (format!("interrupted: {message}"), 1),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        console::aside(text.trim_end());
        ExitCode::from(status)
    }

    /// A failure to write to `place`.
    pub fn writing(place: impl AsRef<std::path::Path>, cause: &io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => warpsweep::data::Error::io("write", place.as_ref(), cause).into(),
        }
    }
}

impl From<warpsweep::Error> for Failure {
    fn from(error: warpsweep::Error) -> Self {
        match error {
            warpsweep::Error::Compile(rendered) => Self::Diagnostics(rendered),
            warpsweep::Error::Cancelled => Self::Interrupted("nothing was finished".into()),
            _ if error.is_input() => Self::Input(error.to_string()),
            _ => Self::System(error.to_string()),
        }
    }
}

impl From<warpsweep::data::Error> for Failure {
    fn from(error: warpsweep::data::Error) -> Self {
        warpsweep::Error::from(error).into()
    }
}

/// Formats a [`Failure::Input`].
macro_rules! input {
    ($($message:tt)*) => { $crate::failure::Failure::Input(format!($($message)*)) };
}
pub(crate) use input;
