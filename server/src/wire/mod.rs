//! The JSON of requests and answers. A job's own keys are those of its flags.

mod chart;
mod request;
mod schema;
mod shape;

use app::output::table::json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

pub use chart::*;
pub use request::Request;
pub use shape::json_key;

use crate::fault::{Result, fault};

/// With the numbers as the command line writes them.
pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut text = Vec::new();
    json::write(&mut text, value).expect("the answers have only text for keys");
    text
}

/// The same, to be put into other answers as it is.
pub fn to_raw(value: &impl Serialize) -> Box<RawValue> {
    let text = String::from_utf8(to_json(value)).expect("JSON is UTF-8");
    RawValue::from_string(text).expect("it is JSON")
}

/// An error names the key at fault.
pub fn from_json<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_slice(text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        match error.path().iter().next() {
            Some(Segment::Map { .. }) => fault!(Input, "`{}`: {}", error.path(), error.inner()),
            _ => fault!(Input, "the body: {}", error.inner()),
        }
    })?;
    reader.end().map_err(|error| fault!(Input, "the body: {error}"))?;
    Ok(value)
}
