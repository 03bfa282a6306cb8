//! A search's state as a file, and the check that it is resumed on the same terms.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::split::HoldoutSplit;
use super::{EvolveOptions, Search, State};
use crate::error::{Result, input};
use crate::{EngineKind, Settings};

/// It rises when an earlier release could not read the layout. Every earlier version must still resume: see `tests/stored`.
const VERSION: u32 = 1;
const CLOCK: &str = "the clock of the bars";

/// All that the generations depend on, by the name that a refusal gives it.
pub(super) type Terms = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct File<T, S> {
    version: u32,
    terms: T,
    state: S,
    /// Of the state, so that damage which leaves valid JSON is noticed.
    sha256: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    holdout_shown_after: Option<usize>,
}

pub(super) fn terms(split: &HoldoutSplit, options: &EvolveOptions, starts: &[u64]) -> Terms {
    let is_reference = split.market.engine().kind() == EngineKind::Reference;
    let starts: Vec<_> = starts.iter().map(|key| format!("{key:016x}")).collect();
    let terms = [
        ("the bars searched", format!("{:?}", split.bars)),
        ("the fingerprint of the bars", split.market.fingerprint()),
        (CLOCK, split.market.bars().calendar().to_string()),
        ("the strategies to start from", format!("[{}]", starts.join(", "))),
        ("the engine", if is_reference { "reference" } else { "cpu or gpu" }.into()),
    ];
    // The bars searched stand for `from` and `to`, however those were spelt.
    let settings = Settings { from: None, to: None, ..split.settings.clone() };
    let terms = terms.into_iter().map(|(name, value)| (name.into(), value));
    let mut terms: Terms = terms.chain(fields(&settings)).chain(fields(options)).collect();
    // Fitness is not annualised.
    terms.remove("the bars per year");
    terms
}

/// Every serialised field as a term, so that a new setting or option needs no edit here.
fn fields(of: &impl Serialize) -> Terms {
    let Ok(Value::Object(fields)) = serde_json::to_value(of) else { unreachable!("a struct") };
    let term = |(field, value): (String, Value)| {
        let name = match &field[..] {
            "warmup" => "the warm-up".into(),
            "rows_each" => "the rows for each strategy".into(),
            "min_trades" => "the least trades".into(),
            "breeding" => "breeding".into(),
            other => format!("the {}", other.replace('_', " ")),
        };
        let text = match (value.as_f64().filter(|_| value.is_f64()), value) {
            (Some(number), _) => number.to_string(),
            (_, Value::Null) if field == "warmup" => "each row's own".into(),
            (_, Value::Bool(on)) => if on { "on" } else { "off" }.into(),
            (_, other) => other.to_string(),
        };
        (name, text)
    };
    fields.into_iter().map(term).collect()
}

impl State {
    pub fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(serde_json::to_vec(self).expect("it is plain data")))
    }
}

impl Search<'_> {
    /// Writes a checkpoint, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (terms, state, holdout_shown_after) = (&self.terms, &self.state, self.shown_after);
        let file =
            File { version: VERSION, terms, state, sha256: state.digest(), holdout_shown_after };
        Ok(data::write_atomically(path, |out| {
            serde_json::to_writer(&mut *out, &file)?;
            writeln!(out)
        })?)
    }

    /// Goes on from a checkpoint, to the result that an unbroken search would have. The bars,
    /// settings and options must be the same, but there may be more generations.
    pub fn resume(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let (path, name) = (path.as_ref(), path.as_ref().display());
        let bytes = std::fs::read(path).map_err(|cause| data::Error::io("read", path, &cause))?;
        let damaged = |why: &dyn std::fmt::Display| {
            input!("{name} is damaged, or is no checkpoint: {why}; start the search afresh")
        };
        let Header { version } = serde_json::from_slice(&bytes).map_err(|why| damaged(&why))?;
        if version != VERSION {
            return Err(input!(
                "{name}: expected a checkpoint of version {VERSION}, found {version}; resume it \
                 with the release that wrote it, or start afresh"
            ));
        }
        let file: File<Terms, State> = serde_json::from_slice(&bytes).map_err(|e| damaged(&e))?;
        if file.sha256 != file.state.digest() {
            return Err(damaged(&"it does not match its checksum"));
        }
        // A checkpoint that is older than a setting was written with its default.
        let mut terms = fields(&Settings::default());
        terms.insert(CLOCK.into(), self.terms[CLOCK].clone());
        terms.extend(fields(&EvolveOptions::default()).into_iter().chain(file.terms));
        let changes = self.terms.iter().filter_map(|(term, now)| {
            let then = terms.get(term).map_or("absent", String::as_str);
            (then != now).then(|| format!("{term}: {} then, {now} now", then.escape_debug()))
        });
        let changes: Vec<_> = changes.collect();
        if !changes.is_empty() {
            return Err(input!(
                "{name} is of another search ({}); resume it as it was begun, or start afresh",
                changes.join("; ")
            ));
        }
        let (done, wanted) = (file.state.generations.len(), self.options.generations);
        if done > wanted {
            return Err(input!(
                "{name} has had {done} generations, and only {wanted} are asked for; ask for \
                 {done} or more"
            ));
        }
        (self.state, self.shown_after) = (file.state, file.holdout_shown_after);
        Ok(())
    }
}
