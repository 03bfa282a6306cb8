//! A search's state as a file, and the check that it is resumed on the same terms.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ground::Ground;
use super::{EvolveOptions, Search, State};
use crate::error::{Result, input};
use crate::{EngineKind, Settings};

/// It rises when the layout changes. Every earlier version must still resume: see `tests/stored`.
const VERSION: u32 = 1;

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
}

pub(super) fn terms(ground: &Ground, options: &EvolveOptions, starts: &[u64]) -> Terms {
    let Settings { cash, fee, slippage, warmup, bars_per_year, .. } = ground.within(&ground.bars);
    let is_reference = ground.market.engine().kind() == EngineKind::Reference;
    let starts: Vec<_> = starts.iter().map(|key| format!("{key:016x}")).collect();
    let terms = [
        ("the bars searched", format!("{:?}", ground.bars)),
        ("the fingerprint of the bars", ground.market.fingerprint()),
        ("the cash", cash.to_string()),
        ("the fee", fee.to_string()),
        ("the slippage", slippage.to_string()),
        ("the warm-up", warmup.map_or("each row's own".into(), |bar| bar.to_string())),
        ("the bars a year", bars_per_year.unwrap_or_default().to_string()),
        ("the population", options.population.to_string()),
        ("the rows for each strategy", options.rows_each.to_string()),
        ("the periods", options.periods.to_string()),
        ("the least trades", options.min_trades.to_string()),
        ("the seed", options.seed.to_string()),
        ("the strategies to start from", format!("[{}]", starts.join(", "))),
        ("breeding", if options.breeding { "on" } else { "off" }.into()),
        ("the engine", if is_reference { "reference" } else { "cpu or gpu" }.into()),
    ];
    terms.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

impl State {
    pub(crate) fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(serde_json::to_vec(self).expect("it is plain data")))
    }
}

impl Search<'_> {
    /// Writes a checkpoint, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (terms, state) = (&self.terms, &self.state);
        let file = File { version: VERSION, terms, state, sha256: state.digest() };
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
        let changes = self.terms.iter().filter_map(|(term, now)| {
            let then = file.terms.get(term).map_or("absent", String::as_str);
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
        self.state = file.state;
        Ok(())
    }
}
