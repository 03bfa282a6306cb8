//! What went wrong with a request or a job, as the client is told it.

use std::fmt;
use std::path::Path;

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, ResponseError};
use app::args::EngineArgs;
use app::{Failure, Mention, Message, Offer, keys};
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::Error;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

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

/// The key of a request that an option is. The engine's are flags of `host serve`, and have none.
fn key_of(mention: &Mention) -> Option<String> {
    let key = keys::key_of(&mention.option);
    (!keys::names::<EngineArgs>().contains(&key)).then(|| crate::wire::json_key(&key).into())
}

/// An option as a request has it.
pub fn spell(mention: &Mention) -> String {
    match (key_of(mention), &mention.value) {
        (None, _) => mention.to_string(),
        (Some(key), Offer::On) if mention.option.starts_with("no_") => format!("`{key}` false"),
        (Some(key), Offer::Choice(value) | Offer::Example(value)) => format!("`{key}` {value}"),
        (Some(key), _) => format!("`{key}`"),
    }
}

fn asks(message: &Message) -> Vec<Ask> {
    let mut asks = Vec::<Ask>::new();
    for mention in message.mentions() {
        let Some(option) = key_of(mention) else { continue };
        let offered = mention.value.text().filter(|_| matches!(mention.value, Offer::Choice(_)));
        let turns_off = mention.value == Offer::On && mention.option.starts_with("no_");
        let offered = offered.or(turns_off.then_some("false")).map(String::from);
        match asks.iter_mut().find(|ask| ask.option == option) {
            Some(ask) => ask.values.extend(offered),
            None => asks.push(Ask { option, values: offered.into_iter().collect() }),
        }
    }
    asks
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        let kind = match failure {
            Failure::Diagnostics(_) => Kind::Compile,
            Failure::Input(_) => Kind::Input,
            Failure::NotFound(_) => Kind::NotFound,
            _ => Kind::System,
        };
        let message = failure.message();
        Self { asks: asks(&message), ..Self::new(kind, message.worded(spell)) }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Failure::from(error).into()
    }
}

impl From<data::Error> for Fault {
    fn from(error: data::Error) -> Self {
        Failure::from(error).into()
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault.kind {
            Kind::NotFound => Self::NotFound(fault.message),
            _ => Error::from(fault).into(),
        }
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
    fn options_become_keys_and_their_choices_are_listed() {
        let [dmy, mdy] = ["dmy", "mdy"].map(|order| Mention::choice("date_format", order));
        let [set, memory] = ["set", "memory"].map(Mention::named);
        let fault = Fault::from(app::input!("`--to`: ", dmy, ", ", mdy, ", ", set, " or ", memory));
        assert_eq!(
            fault.message,
            "`--to`: `date_format` dmy, `date_format` mdy, `params` or --memory"
        );
        let asks: Vec<_> =
            fault.asks.iter().map(|ask| (&*ask.option, ask.values.join(" "))).collect();
        assert_eq!(asks, [("date_format", "dmy mdy".into()), ("params", String::new())]);
    }
}
