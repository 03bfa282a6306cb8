//! The library's one error type.

use data::Message;
use dsl::space::SpaceError;
use dsl::timeline::Unfit;

use engine::EngineError;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each prints as a whole message for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A strategy or an expression has errors: all of them, rendered with their lines.
    #[error("{0}")]
    Compile(String),
    /// A setting, a param or a file is not acceptable.
    #[error("{0}")]
    Input(String),
    /// The same, and the message names options that can put it right.
    #[error("{0}")]
    Options(Message),
    /// The work cannot be cut small enough for the memory limit.
    #[error("{0}")]
    MemoryLimit(String),
    /// A result or the work does not fit in what is left. The engine is as it was.
    #[error("{0}")]
    OutOfMemory(String),
    /// No GPU can be used, or the one in use failed.
    #[error("{0}")]
    Gpu(String),
    /// The disk or the operating system failed.
    #[error("{0}")]
    System(String),
    /// [`Progress::cancel`](crate::Progress::cancel) stopped work that has no partial result.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Whether the caller can put it right by changing the input.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Compile(_) | Self::Input(_) | Self::Options(_) | Self::MemoryLimit(_))
    }
}

impl From<data::Error> for Error {
    fn from(error: data::Error) -> Self {
        match error {
            data::Error::Input(message) => Self::Input(message),
            data::Error::Options(message) => Self::Options(message),
            _ => Self::System(error.to_string()),
        }
    }
}

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        data::Error::from(message).into()
    }
}

#[doc(hidden)]
impl From<SpaceError> for Error {
    fn from(error: SpaceError) -> Self {
        error.message().into()
    }
}

#[doc(hidden)]
impl From<Unfit> for Error {
    fn from(error: Unfit) -> Self {
        error.0.into()
    }
}

impl From<EngineError> for Error {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Cancelled => Self::Cancelled,
            EngineError::MemoryLimit { .. } => Self::MemoryLimit(error.to_string()),
            EngineError::OutOfMemory(why) => Self::OutOfMemory(why),
            EngineError::Unfit(unfit) => unfit.into(),
            EngineError::Gpu(..) => Self::Gpu(error.to_string()),
            _ => Self::System(error.to_string()),
        }
    }
}

/// Formats an [`Error::Input`].
macro_rules! input {
    ($($message:tt)*) => { $crate::Error::Input(format!($($message)*)) };
}
pub(crate) use input;

/// The name that `typed` is a slip for, or else all that there are.
pub(crate) fn suggestion<'a>(typed: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    match dsl::words::closest(typed, names.clone()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected {}", dsl::words::either(&names.collect::<Vec<_>>())),
    }
}
