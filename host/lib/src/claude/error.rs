//! Why Claude gave no strategy.

use std::time::Duration;

use crate::Error;

/// What went wrong in asking Claude. Each prints as a whole message, which never holds the key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClaudeError {
    /// `ANTHROPIC_API_KEY` is not set.
    #[error(
        "Claude is off; to turn it on, set the environment variable ANTHROPIC_API_KEY to a key \
         for Anthropic's API"
    )]
    NoKey,
    /// A setting or the request is not acceptable, and nothing was sent.
    #[error("{0}")]
    Input(String),
    /// The service does not know the key.
    #[error("the API key was not accepted ({0}); check ANTHROPIC_API_KEY")]
    WrongKey(String),
    /// The account may not, or cannot pay.
    #[error("the account may not make this call ({0}); check its billing, limits and permissions")]
    Account(String),
    /// The model or the address is unknown.
    #[error(
        "the model or the address was not found ({0}); check the model's name and the base URL"
    )]
    NotFound(String),
    /// Too many requests.
    #[error("Claude's rate limit was reached ({0}); try again later")]
    RateLimit(String),
    /// The service failed or is overloaded.
    #[error("Claude is overloaded or out of order ({0}); try again later")]
    Unavailable(String),
    /// The service refused the request as it stands.
    #[error("the request was rejected ({0})")]
    Rejected(String),
    /// No connection, or a broken one.
    #[error("cannot reach Claude ({0}); check the network and the base URL")]
    Unreachable(String),
    /// No whole reply came in this time.
    #[error("Claude timed out: no reply came within {} s; try again, or allow longer", .0.as_secs_f64())]
    TimedOut(Duration),
    /// The reply ended early, for this reason. No part of it is used.
    #[error("Claude's reply was cut off ({0}), so it was not used; ask for something simpler")]
    CutOff(String),
    /// Claude would not answer.
    #[error("Claude refused this request; word it another way")]
    Refused,
    /// The reply is not one of the Messages API.
    #[error("Claude's reply could not be read ({0}); check the base URL")]
    Unreadable(String),
    /// A strategy still had these errors when no repair was left.
    #[error("Claude's strategy does not compile, and no repair is left:\n{0}")]
    DoesNotCompile(String),
    /// The search was cancelled.
    #[error("cancelled")]
    Cancelled,
}

impl ClaudeError {
    /// Whether asking again is useless until the caller changes a setting.
    pub fn is_lasting(&self) -> bool {
        use ClaudeError::*;
        matches!(self, NoKey | Input(_) | WrongKey(_) | Account(_) | NotFound(_))
    }
}

impl From<ClaudeError> for Error {
    fn from(error: ClaudeError) -> Self {
        match error {
            ClaudeError::Cancelled => Self::Cancelled,
            _ if error.is_lasting() => Self::Input(error.to_string()),
            _ => Self::System(error.to_string()),
        }
    }
}
