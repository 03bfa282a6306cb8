//! The crate's one error type.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::{Message, message};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A whole message for the user, and whose fault it is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The user can put it right by changing a file or a flag: exit status 2.
    #[error("{0}")]
    Input(String),
    /// The same, and the message names options that can put it right.
    #[error("{0}")]
    Options(Message),
    /// The disk or the network failed: exit status 1.
    #[error("{0}")]
    System(String),
}

impl Error {
    /// Whether the input is at fault.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Options(_))
    }

    /// A failure to `verb` a path. A wrong path or damaged content is the input's fault.
    #[doc(hidden)]
    pub fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        Self::from_io(cause).at(format_args!("cannot {verb} {}", path.display()))
    }

    pub(crate) fn from_io(cause: &io::Error) -> Self {
        match cause.kind() {
            ErrorKind::NotFound => Self::Input("no such file or folder".into()),
            ErrorKind::PermissionDenied
            | ErrorKind::IsADirectory
            | ErrorKind::NotADirectory
            | ErrorKind::InvalidFilename
            | ErrorKind::InvalidInput
            | ErrorKind::InvalidData
            | ErrorKind::UnexpectedEof => Self::Input(cause.to_string()),
            _ => Self::System(cause.to_string()),
        }
    }

    /// Puts the name of a file within a folder or an archive in front, if there is one.
    pub(crate) fn within(self, label: &str) -> Self {
        if label.is_empty() { self } else { self.at(label) }
    }

    /// Puts a place in front of the message.
    pub(crate) fn at(self, place: impl Display) -> Self {
        match self {
            Self::Input(message) => Self::Input(format!("{place}: {message}")),
            Self::Options(message) => Self::Options(message!("{place}: ", message)),
            Self::System(message) => Self::System(format!("{place}: {message}")),
        }
    }
}

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        let names_options = message.mentions().next().is_some();
        if names_options { Self::Options(message) } else { Self::Input(message.to_string()) }
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        match error {
            Error::Options(message) => message,
            Error::Input(text) | Error::System(text) => text.into(),
        }
    }
}

/// An [`Error`] from the parts that [`message!`] takes.
macro_rules! refusal {
    ($($parts:tt)+) => { $crate::Error::from($crate::message!($($parts)+)) };
}
pub(crate) use refusal;

/// Formats an [`Error::Input`].
macro_rules! input {
    ($($message:tt)*) => { $crate::Error::Input(format!($($message)*)) };
}
pub(crate) use input;
