//! What went wrong with a request or a job, as the client is told it.

use std::fmt;
use std::path::Path;

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, ResponseError};
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::Error;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// The flags that the library's messages name, and that requests have as keys.
const FLAGS: [&str; 24] = [
    "adjust",
    "bars-per-year",
    "by",
    "columns",
    "date-format",
    "decimal",
    "folds",
    "from",
    "gap",
    "interval",
    "market",
    "min-trades",
    "points",
    "random",
    "range",
    "repair",
    "resample",
    "sheet",
    "symbol",
    "test",
    "timezone",
    "to",
    "train",
    "where",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = FaultKind)]
pub enum Kind {
    Compile,
    Input,
    Denied,
    NotFound,
    Conflict,
    Gone,
    Busy,
    System,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Fault {
    pub kind: Kind,
    pub message: String,
    /// The request's options that the message names.
    pub asks: Vec<Ask>,
    #[serde(skip)]
    status: StatusCode,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Ask {
    option: String,
    /// Any that the message offers.
    values: Vec<String>,
}

/// The body of every answer that is no success.
#[derive(Serialize, ToSchema)]
pub struct Refusal {
    error: Fault,
}

impl Fault {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        let status = match kind {
            Kind::Compile | Kind::Input => StatusCode::BAD_REQUEST,
            Kind::Denied => StatusCode::FORBIDDEN,
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::Conflict => StatusCode::CONFLICT,
            Kind::Gone => StatusCode::GONE,
            Kind::Busy => StatusCode::TOO_MANY_REQUESTS,
            Kind::System => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { kind, message: message.into(), asks: Vec::new(), status }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// A failure to `verb` one of the server's own files.
    pub fn io(verb: &str, path: &Path, cause: &std::io::Error) -> Self {
        Self::new(Kind::System, format!("cannot {verb} {}: {cause}", path.display()))
    }

    /// Names the option whose value was at fault.
    pub fn of_option(mut self, option: &str) -> Self {
        self.message = format!("`{option}`: {}", self.message);
        self.asks.insert(0, Ask { option: option.into(), values: Vec::new() });
        self
    }
}

/// Formats a [`Fault`] of some kind.
macro_rules! fault {
    ($kind:ident, $($message:tt)*) => {
        $crate::fault::Fault::new($crate::fault::Kind::$kind, format!($($message)*))
    };
}
pub(crate) use fault;

/// A message of the library with a request's keys in place of flags, and what it asks for.
pub fn reworded(message: &str) -> (String, Vec<Ask>) {
    let mut pieces = message.split("--");
    let (mut text, mut asks) = (pieces.next().unwrap_or_default().to_owned(), Vec::<Ask>::new());
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(piece.len());
        let (flag, rest) = piece.split_at(end);
        if !FLAGS.contains(&flag) {
            text.extend(["--", piece]);
            continue;
        }
        let option = flag.replace('-', "_");
        text.extend(["`", &option, "`", rest]);
        // A choice is offered as `--decimal comma for the second`.
        let offered = match rest.split(' ').collect::<Vec<_>>()[..] {
            ["", value, "for", ..] if !value.contains("NAME") => Some(value.to_owned()),
            _ => None,
        };
        match asks.iter_mut().find(|ask| ask.option == option) {
            Some(ask) => ask.values.extend(offered),
            None => asks.push(Ask { option, values: offered.into_iter().collect() }),
        }
    }
    (text, asks)
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Compile(rendered) => Self::new(Kind::Compile, rendered),
            _ if error.is_input() => {
                let (message, asks) = reworded(&error.to_string());
                Self { asks, ..Self::new(Kind::Input, message) }
            }
            _ => Self::new(Kind::System, error.to_string()),
        }
    }
}

impl From<warpsweep::data::Error> for Fault {
    fn from(error: warpsweep::data::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<warpsweep::ClaudeError> for Fault {
    fn from(error: warpsweep::ClaudeError) -> Self {
        Error::from(error).into()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault.kind {
            Kind::System => Self::System(fault.message),
            _ => Self::Input(fault.message),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl ResponseError for Fault {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        HttpResponse::build(self.status).json(Refusal { error: self.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_become_keys_and_their_choices_are_listed() {
        let (text, asks) = reworded(
            "`1--2` is unclear; pass --date-format dmy for A or --date-format mdy for B, or --repair",
        );
        assert_eq!(
            text,
            "`1--2` is unclear; pass `date_format` dmy for A or `date_format` mdy for B, or `repair`"
        );
        let asks: Vec<_> = asks.iter().map(|ask| (&*ask.option, ask.values.join(" "))).collect();
        assert_eq!(asks, [("date_format", "dmy mdy".into()), ("repair", String::new())]);
    }
}
