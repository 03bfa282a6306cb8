//! Why a job stopped. Options are data in the message, and each front end spells them its own way.

use std::io;
use std::path::Path;

use warpsweep::Error;

use crate::{Mention, Message, message};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum Failure {
    /// The user can put it right by changing an option or a file.
    Input(Message),
    /// A strategy's errors, each already under a heading of its own.
    Diagnostics(String),
    /// Bars that the IDE does not have.
    NotFound(String),
    OutOfMemory(String),
    Gpu(String),
    System(String),
    /// It was cancelled, and this became of the work.
    Interrupted(Message),
    /// The reader has all that it wants, as with `| head`.
    ClosedPipe,
}

impl Failure {
    /// A failure to write to `place`.
    pub fn writing(place: impl AsRef<Path>, cause: &io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => data::Error::io("write", place.as_ref(), cause).into(),
        }
    }

    pub fn message(self) -> Message {
        match self {
            Self::Input(message) | Self::Interrupted(message) => message,
            Self::Diagnostics(text)
            | Self::NotFound(text)
            | Self::OutOfMemory(text)
            | Self::Gpu(text)
            | Self::System(text) => text.into(),
            Self::ClosedPipe => "the pipe was closed".into(),
        }
    }

    /// Puts a place in front of an input's fault.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Input(message) => crate::input!("{place}: ", message),
            other => other,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Compile(rendered) => Self::Diagnostics(rendered),
            Error::Input(text) => Self::Input(text.into()),
            Error::Options(message) => Self::Input(message),
            Error::MemoryLimit(text) => {
                let memory = Mention::named("memory");
                Self::Input(message!("{text}; raise ", memory, ", or shorten the longest window"))
            }
            Error::OutOfMemory(text) => Self::OutOfMemory(text),
            Error::Gpu(text) => Self::Gpu(text),
            Error::Cancelled => Self::Interrupted("nothing was finished".into()),
            _ => Self::System(error.to_string()),
        }
    }
}

impl From<data::Error> for Failure {
    fn from(error: data::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<warpsweep::ClaudeError> for Failure {
    fn from(error: warpsweep::ClaudeError) -> Self {
        Error::from(error).into()
    }
}

/// A [`Failure::Input`] from the parts that [`message!`] takes.
#[macro_export]
macro_rules! input {
    ($($parts:tt)+) => { $crate::Failure::Input($crate::message!($($parts)+)) };
}
