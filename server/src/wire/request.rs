//! Reading a job's request. Its shape is checked here, and its values by the job.

use std::collections::BTreeMap;

use app::Kind;
use app::keys::{Key, Takes, Word};
use dsl::words::{clip, either};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::from_json;
use super::shape::{Shape, json_key};
use crate::fault::{Result, fault};

pub struct Request {
    pub kind: Kind,
    pub words: Vec<Word>,
    /// The words that say which bars it is on.
    pub data: Vec<Word>,
    /// The strategy's, or a search's starts.
    pub sources: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ParamRange {
    lo: f64,
    hi: f64,
    step: Option<f64>,
}

impl Request {
    pub fn read(text: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `kind`")]
        struct Tagged {
            kind: Kind,
        }
        let (Tagged { kind }, mut object) = (from_json(text)?, from_json::<Map<_, _>>(text)?);
        let (Shape { keys, sections }, mut words, mut data) =
            (Shape::of(kind), Vec::new(), Vec::new());
        object.remove("kind");
        for section in sections {
            let Some(inner) = object.remove(section.key) else { continue };
            let prefix = format!("{}.", section.key);
            let own = words_of(&section.keys, &typed(section.key, &inner)?, &prefix)?;
            data.extend(own.iter().filter(|_| section.key == "data").cloned());
            words.extend(own);
        }
        words.extend(words_of(&keys, &object, "")?);
        // The job gets a strategy's name, and asks for its source by that.
        let named = words.iter_mut().filter(|(key, _)| key == "strategy" || key == "starts");
        let sources = named.zip(1..).map(|((_, word), number)| {
            std::mem::replace(word, format!("start {number}").into()).to_string_lossy().into_owned()
        });
        Ok(Self { kind, sources: sources.collect(), words, data })
    }

    pub fn word(&self, key: &str) -> Option<&str> {
        self.words.iter().find(|(own, _)| own == key)?.1.to_str()
    }
}

fn words_of(keys: &[Key], object: &Map<String, Value>, prefix: &str) -> Result<Vec<Word>> {
    let names: Vec<_> = keys.iter().map(|key| json_key(&key.name)).collect();
    if let Some(unknown) = object.keys().find(|key| !names.contains(&key.as_str())) {
        let (unknown, known) = (clip(unknown), either(&names));
        return Err(fault!(Input, "`{prefix}{unknown}`: unknown field, expected {known}"));
    }
    let mut words = Vec::new();
    for (key, name) in keys.iter().zip(names) {
        match object.get(name).filter(|value| !value.is_null()) {
            Some(value) => {
                let texts = texts(key, &format!("{prefix}{name}"), value)?;
                words.extend(texts.into_iter().map(|text| (key.name.clone(), text.into())));
            }
            None if key.is_required => {
                return Err(fault!(Input, "the body: missing field `{name}`"));
            }
            None => {}
        }
    }
    Ok(words)
}

/// A value as it would be typed after its flag, once for each item.
fn texts(key: &Key, place: &str, value: &Value) -> Result<Vec<String>> {
    Ok(match key.takes {
        Takes::Switch => vec![typed::<bool>(place, value)?.to_string()],
        Takes::Whole => vec![typed::<u64>(place, value)?.to_string()],
        Takes::Number => vec![typed::<f64>(place, value)?.to_string()],
        Takes::Text | Takes::Path if key.is_list => typed(place, value)?,
        Takes::Text | Takes::Path => vec![typed(place, value)?],
        Takes::Params => {
            let word = |(name, value): (String, f64)| match (value as f32).is_finite() {
                true => Ok(format!("{name}={value}")),
                false => Err(fault!(Input, "`{place}.{}`: number out of range", clip(&name))),
            };
            typed::<BTreeMap<_, _>>(place, value)?.into_iter().map(word).collect::<Result<_>>()?
        }
        Takes::Ranges => {
            let word = |(name, ParamRange { lo, hi, step }): (String, _)| {
                format!(
                    "{name}={lo}:{hi}{}",
                    step.map(|step| format!(":{step}")).unwrap_or_default()
                )
            };
            typed::<BTreeMap<_, _>>(place, value)?.into_iter().map(word).collect()
        }
    })
}

fn typed<T: DeserializeOwned>(place: &str, value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let within: String = error.path().iter().map(|step| format!(".{step}")).collect();
        fault!(Input, "`{place}{within}`: {}", error.inner())
    })
}
