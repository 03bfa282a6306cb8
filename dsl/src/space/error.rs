//! Why a set of rows is refused. Each of these is the input's fault.

use data::Message;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", self.message())]
pub enum SpaceError {
    GridTooLarge(Message),
    /// Every row fails `require`.
    NoRowLeft(Message),
    Other(Message),
}

impl SpaceError {
    pub fn message(&self) -> Message {
        let (Self::GridTooLarge(message) | Self::NoRowLeft(message) | Self::Other(message)) = self;
        message.clone()
    }
}

/// Joins a [`SpaceError::Other`], as [`data::message`] does.
macro_rules! refuse {
    ($($parts:tt)+) => { SpaceError::Other(data::message!($($parts)+)) };
}
pub(super) use refuse;
