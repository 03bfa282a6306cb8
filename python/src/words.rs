//! Keywords, as the text that their flags would have.

use std::collections::BTreeMap;
use std::ffi::OsString;

use app::keys::{self, Word};
use app::{Form, Mention, Offer};
use dsl::words::clip;
use pyo3::prelude::*;

use crate::failure::Result;

#[derive(FromPyObject)]
pub struct Words(BTreeMap<String, Texts>);

#[derive(FromPyObject)]
enum Texts {
    One(OsString),
    Many(Vec<OsString>),
}

impl Words {
    pub fn list(self) -> Vec<Word> {
        let words = self.0.into_iter().flat_map(|(keyword, texts)| {
            let texts = match texts {
                Texts::One(text) => vec![text],
                Texts::Many(texts) => texts,
            };
            texts.into_iter().map(move |text| (keyword.trim_end_matches('_').into(), text))
        });
        words.collect()
    }

    pub fn parse<T: clap::Args>(self) -> Result<T> {
        Ok(keys::parse(Form::Python, &self.list())?)
    }
}

/// An option as a keyword.
pub fn spell(mention: &Mention) -> String {
    let key = keys::key_of(&mention.option);
    let keyword = match key.as_str() {
        "from" => "from_",
        "data" => "bars",
        key => key,
    };
    let text = mention.value.text().unwrap_or_default();
    let pair = text.split_once('=').filter(|_| ["params", "range"].contains(&keyword));
    match (&mention.value, pair) {
        (Offer::On, _) if mention.option.starts_with("no_") => format!("{keyword}=False"),
        (Offer::On, _) => format!("{keyword}=True"),
        (Offer::Given(_), Some((name, value))) => format!("{keyword}[{name:?}]={:?}", clip(value)),
        (Offer::Given(_), None) if keyword == "out" || keyword == "report" => {
            format!("{keyword}={text:?}")
        }
        (Offer::Given(_), None) => format!("{keyword}={:?}", clip(text)),
        (_, Some((name, value))) if keyword == "params" => format!("params={{{name:?}: {value}}}"),
        (_, Some((name, span))) => format!("range={{{name:?}: ({})}}", span.replace(':', ", ")),
        _ if text == "N" || text.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("{keyword}={text}")
        }
        _ => format!("{keyword}={text:?}"),
    }
}
